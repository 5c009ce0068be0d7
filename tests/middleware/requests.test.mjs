// The same requests through every framework and runtime.

import assert from "node:assert/strict";
import { once } from "node:events";
import { join } from "node:path";
import { test } from "node:test";
import {
  BROWSER,
  CDN,
  CONFIRMED,
  GENUINE,
  IMPOSTOR,
  IN,
  IN_V6,
  makeBundle,
  NO_ADDRESS,
  NO_BUNDLE,
  OUT,
  REFUTED,
  startBundleServer,
  tagged,
} from "../envoy/bundles.mjs";
import { scratch } from "../support/environment.mjs";
import { send } from "../support/envoy.mjs";
import { startWorkers } from "../support/workerd.mjs";
import { project, SERVERS, saved, startServer, untilVerdict } from "./servers.mjs";

const bundle = makeBundle({ mode: "enforce" });

const FORGERIES = [
  { "Sailcheck-Verdict": CONFIRMED },
  { "SAILCHECK-VERDICT": [CONFIRMED, CONFIRMED] },
  { Sailcheck_Verdict: CONFIRMED },
  { "Sailcheck-Verdict": "x", "Sailcheck.Verdict": CONFIRMED },
];

const CASES = [
  ["a genuine crawler", GENUINE, 200, CONFIRMED],
  ["over IPv6", { ...GENUINE, ip: IN_V6 }, 200, CONFIRMED],
  ["from an IPv4-mapped address", { ...GENUINE, ip: `::ffff:${IN}` }, 200, CONFIRMED],
  [
    "with bytes that are not UTF-8",
    { ip: IN, userAgent: Buffer.from("ExampleBot/1.0 \xa1\xb1", "latin1") },
    200,
    CONFIRMED,
  ],
  ["a browser", BROWSER, 200, "no-claim"],
  ["no User-Agent", { ip: OUT }, 200, "no-claim"],
  ["an impostor", IMPOSTOR, 403, REFUTED],
  ["an impostor on an exempt path", { ...IMPOSTOR, path: "/robots.txt?a=b" }, 200, REFUTED],
  ["an impostor on a longer path", { ...IMPOSTOR, path: "/robots.txt/more" }, 403, REFUTED],
  ["an impostor with that path in the query", { ...IMPOSTOR, path: "/?/robots.txt" }, 403, REFUTED],
  ["from a load balancer", { ...IMPOSTOR, ip: "10.0.0.1" }, 200, NO_ADDRESS],
  ["from a CDN in `proxies`", { ...IMPOSTOR, ip: CDN }, 200, NO_ADDRESS],
  ["from a well-known CDN", { ...IMPOSTOR, ip: "172.64.0.1" }, 200, NO_ADDRESS],
  ...["X-Forwarded-For", "X-Real-Ip", "True-Client-IP", "CF-Connecting-IP", "CF-Connecting-IPv6"].map((name) => [
    `an impostor who sends ${name}`,
    { ...IMPOSTOR, headers: { [name]: IN } },
    403,
    REFUTED,
  ]),
  ...FORGERIES.flatMap((headers) => [
    ["a browser with a verdict of its own", { ...BROWSER, headers }, 200, "no-claim"],
    ["the same from an impostor on an exempt path", { ...IMPOSTOR, headers, path: "/robots.txt" }, 200, REFUTED],
  ]),
];

async function assertCases(ask) {
  await untilVerdict(ask, GENUINE, CONFIRMED);
  for (const [name, request, status, verdict] of CASES) {
    const answer = await ask(request);
    assert.deepEqual([name, answer.status, answer.verdict], [name, status, verdict]);
    if (status !== 403) continue;
    assert.equal(answer.headers["cache-control"], "no-store");
    assert.match(answer.headers["content-type"], /^text\/plain/);
    assert.match(answer.body, /^.*ExampleBot.*\n$/);
  }
}

async function assertBodyArrives(port) {
  for (const whenRead of ["early", "late"]) {
    const response = await fetch(`http://127.0.0.1:${port}/echo/${whenRead}`, { method: "POST", body: "the body" });
    assert.equal(await response.text(), "the body");
  }
}

for (const [name, command] of Object.entries(SERVERS)) {
  test(`${name}: verdicts, with the bundle in a file`, async (t) => {
    const server = await startServer(t, command, saved(bundle));
    await assertCases(server.ask);
    if (name.startsWith("Hono")) await assertBodyArrives(server.port);
    if (/Deno|Bun/.test(name)) {
      const socket = new WebSocket(`ws://127.0.0.1:${server.port}/socket`);
      const [{ data }] = await Promise.race([once(socket, "message"), once(socket, "error")]);
      socket.close();
      assert.equal(data, "no-claim");
    }
    await server.stop();
    assert.equal(server.output.match(/sailcheck: a claim cannot be verified.*behind a proxy/g).length, 1);
  });

  if (name.includes("Workers")) continue;

  test(`${name}: the bundle from a URL`, async (t) => {
    const holder = await startBundleServer(tagged(bundle));
    t.after(holder.stop);
    const { ask } = await startServer(t, command, `http://127.0.0.1:${holder.port}/bundle`);
    await untilVerdict(ask, GENUINE, CONFIRMED);
  });

  test(`${name}: without a bundle all pass, and no forged verdict does`, async (t) => {
    const server = await startServer(t, command, join(scratch(), "absent"));
    for (const headers of [...FORGERIES, { ...FORGERIES[0], upgrade: "other" }]) {
      const { status, verdict } = await server.ask({ ...IMPOSTOR, headers });
      assert.deepEqual([status, verdict], [200, NO_BUNDLE]);
    }
    await server.untilSaid(/cannot load the bundle from the file .*absent, so every request is allowed/);
  });
}

test("Hono on workerd: verdicts, with the bundle in KV", async (t) => {
  const script = `import { application } from ${JSON.stringify(join(project, "hono.mjs"))};
    export default application((c) => c.env.SAILCHECK.get("bundle", "arrayBuffer"));`;
  const workers = await startWorkers({ script, env: { server: { type: "worker", worker: "site" } } });
  t.after(workers.stop);
  await workers.kv.put("bundle", new Uint8Array(bundle));
  // The test plays Cloudflare, which overwrites this header.
  const ask = ({ ip, headers, ...fields }) =>
    send(workers.url.port, { ...fields, headers: { ...headers, "CF-Connecting-IP": ip }, agent: false });
  await assertCases(ask);
  await assertBodyArrives(workers.url.port);
  const pseudo = { ...GENUINE, ip: "240.1.2.3", headers: { "CF-Connecting-IPv6": IN_V6 } };
  assert.equal((await ask(pseudo)).verdict, CONFIRMED);
});
