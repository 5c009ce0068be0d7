// A real DNS server on loopback: NSD, behind a relay that counts the queries and can misbehave.
// NSD is the root of its own small DNS, and asks nobody. src/dns.rs is the same for Rust.

import { spawn } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { connect, createServer, isIP } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import {
  aliasReply,
  emptyReply,
  filteredReply,
  query,
  readMessage,
  referralReply,
  reverseName,
  sinkholeReply,
  TYPES,
} from "./dns/message.mjs";
import { program, scratch, skipUnless } from "./environment.mjs";

export { reverseName };

const LOOPBACK = "127.0.0.1";
const HEALTH_TESTS = ["8.8.8.8", "1.1.1.1"].map(reverseName);
const nsd = program("nsd") ?? ["/usr/sbin/nsd"].find(existsSync);
const file = (name) => join(import.meta.dirname, "dns", name);
const ownerName = (owner) => (isIP(owner) ? reverseName(owner) : owner.toLowerCase());

export const skipWithoutDns = () => skipUnless(nsd, "NSD");

/**
 * Serves records such as `192.0.2.1 PTR crawl.example.org` and `crawl.example.org A 192.0.2.1`. An address as the
 * owner stands for its reverse name. The relay runs in this process, so do not block it with `execFileSync`.
 */
export async function startDns(records) {
  const behind = await startNsd(records);
  const behaviours = new Map();
  const seen = new Set();
  const queries = [];
  const healthTests = [];
  let changed = Promise.withResolvers();

  /** Counts a question, holds it back while the server is slow, and gives the behaviour that it then meets. */
  async function admit({ name, type }, id) {
    if (!seen.has(`${id} ${name} ${type}`)) (HEALTH_TESTS.includes(name) ? healthTests : queries).push(name);
    seen.add(`${id} ${name} ${type}`);
    const behaviour = () => behaviours.get(name.toLowerCase()) ?? behaviours.get("") ?? "honest";
    while (behaviour() === "slow") await changed.promise;
    return behaviour();
  }

  async function replies(behaviour, message) {
    if (behaviour === "dead") return [];
    if (behaviour === "servfail") return [emptyReply(message, 2)];
    if (behaviour === "refused") return [emptyReply(message, 5)];
    if (behaviour === "referral") return [referralReply(message)];
    if (behaviour === "no-recursion") return [emptyReply(message, 0, { recursive: false })];
    if (behaviour === "blocked-without-recursion") return [emptyReply(message, 3, { recursive: false })];
    if (behaviour === "filtered") return [filteredReply(message)];
    if (behaviour === "denying") return [emptyReply(message, 3)];
    if (behaviour.startsWith("alias ")) return [aliasReply(message, behaviour.slice("alias ".length))];
    if (behaviour === "blocking" && readMessage(message).question.type !== TYPES.PTR) return [sinkholeReply(message)];
    if (behaviour !== "lying") return [await exchange(behind.port, message)];
    const [otherId, otherQuestion] = [emptyReply(message, 3), emptyReply(message, 3)];
    otherId[0] ^= 1;
    otherQuestion.write("_", 13);
    return [otherId, otherQuestion, Buffer.concat([message.subarray(0, 2), Buffer.alloc(30, 0xff)])];
  }

  const { udp, tcp, port } = await bindBoth();
  udp.on("message", async (message, client) => {
    const behaviour = await admit(readMessage(message).question, message.readUInt16BE(0));
    for (const reply of await replies(behaviour, message)) {
      // NSD was asked over TCP. A reply that UDP cannot carry sends the client there too.
      udp.send(reply.length > 1232 ? emptyReply(message, 0, { truncated: true }) : reply, client.port, client.address);
    }
  });
  tcp.on("connection", (client) => {
    const server = connect(behind.port, LOOPBACK);
    for (const socket of [client, server]) socket.unref().on("error", () => client.destroy());
    client.pipe(server).pipe(client);
  });

  const front = createHttpServer(async (request, response) => {
    const parameters = new URL(request.url, "http://dns.test").searchParams;
    const name = parameters.get("name")?.replace(/\.$/, "");
    const type = TYPES[parameters.get("type")] ?? Number(parameters.get("type"));
    if (!name || !type || request.headers.accept !== "application/dns-json") return response.writeHead(400).end();
    const behaviour = await admit({ name, type }, Math.random());
    if (behaviour === "dead") return;
    const Answer = [{ name: "another.example", type, TTL: 60, data: type === TYPES.PTR ? "a.example." : "192.0.2.1" }];
    const { question, ...body } =
      behaviour === "lying" ? { Status: 0, Answer } : readMessage((await replies(behaviour, query(name, type)))[0]);
    response.writeHead(200, { "content-type": "application/dns-json" });
    const Comment = behaviour === "filtered" ? ["EDE(15): Blocked"] : undefined;
    response.end(JSON.stringify({ TC: false, Question: [{ name, type }], ...body, Comment }));
  });
  await once(front.listen(0, LOOPBACK), "listening");

  return {
    /** For `--resolver`, `SAILCHECK_RESOLVER` and `setServers` of node:dns. */
    address: `${LOOPBACK}:${port}`,
    /** DNS over HTTPS in its JSON form, without the TLS. */
    url: `http://${LOOPBACK}:${front.address().port}/dns-query`,
    /** The names that were asked for since the last call, in order. A query that was sent again counts once. */
    takeQueries: () => queries.splice(0),
    /** The same for the names of 8.8.8.8 and 1.1.1.1, which test the resolver. `takeQueries` leaves them out. */
    takeHealthTests: () => healthTests.splice(0),
    /**
     * Sets how queries are treated: all of them, or those for one name or address.
     *
     * `honest`; `dead`, which never answers; `slow`, which holds its answers back until it is given another behaviour;
     * `servfail`; `refused`; `blocking`, which gives 0.0.0.0 or :: for every host, as a filter does; `lying`, which
     * sends forged denials and bytes that are no message, and over HTTP the answer to another question; `referral`;
     * `alias NAME`, which gives that alias alone; `no-recursion`, an empty answer with neither RA nor AA; and three kinds
     * of NXDOMAIN: `denying`, which is plain, `filtered`, which has an extended error, and `blocked-without-recursion`.
     */
    behave(behaviour, owner = "") {
      behaviours.set(ownerName(owner), behaviour);
      changed.resolve();
      changed = Promise.withResolvers();
    },
    async stop() {
      udp.removeAllListeners("message").unref();
      tcp.close();
      front.close().closeAllConnections();
      await behind.stop();
    },
  };
}

async function startNsd(records) {
  const folder = scratch();
  const lines = records.map((record) => `${record.replace(/^\S+/, ownerName)}\n`);
  writeFileSync(join(folder, "root.zone"), readFileSync(file("root.zone"), "utf8") + lines.join(""));
  const { udp, tcp, port } = await bindBoth();
  await Promise.all([udp, tcp].map((socket) => once(socket.close(), "close")));
  const args = ["-c", readFileSync(file("run.sh"), "utf8"), nsd, port, file("nsd.conf")];
  const child = spawn("sh", args, { cwd: folder, stdio: ["pipe", "ignore", "ignore"] });
  const ended = once(child, "exit");
  const stop = () => child.stdin.end() && ended;
  for (let attempt = 0; attempt < 600; attempt++) {
    const reply = await exchange(port, query("", TYPES.SOA));
    if (readMessage(reply).Status === 0) return { port, stop };
    await sleep(50);
  }
  await stop();
  throw new Error(`NSD did not start: ${readFileSync(join(folder, "nsd.log"), "utf8")}`);
}

/** NSD's reply over TCP, or SERVFAIL while it is not there. */
async function exchange(port, message) {
  const socket = connect(port, LOOPBACK);
  socket.write(Buffer.concat([Buffer.of(message.length >> 8, message.length & 0xff), message]));
  let received = Buffer.alloc(0);
  try {
    for await (const chunk of socket) {
      received = Buffer.concat([received, chunk]);
      if (received.length > 2 && received.length >= 2 + received.readUInt16BE(0)) return received.subarray(2);
    }
  } catch {}
  return emptyReply(message, 2);
}

async function bindBoth() {
  for (;;) {
    const tcp = createServer().listen(0, LOOPBACK);
    await once(tcp, "listening");
    const { port } = tcp.address();
    const udp = createSocket("udp4").bind(port, LOOPBACK);
    try {
      await once(udp, "listening");
      return { udp, tcp, port };
    } catch {
      tcp.close();
    }
  }
}
