// Starts `sailcheck serve` and the real proxies, and sends them requests.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { connect, createServer, isIPv6 } from "node:net";
import { dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { text } from "node:stream/consumers";
import { until } from "../../tools/filter/envoy.ts";
import { command, program, root, scratch, skipUnless } from "../support/environment.mjs";

// Each server that runs has a listener, which ends it.
process.setMaxListeners(50);

/** The site's load balancer, where a test asks for one. */
export const BALANCER = "10.0.0.1";

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/**
 * One request on a connection of its own. `peer` is the address in the PROXY protocol.
 * @param {number} port
 * @param {{ peer?: string, headers?: string[][], [option: string]: unknown }} options
 */
export async function send(port, { peer, method = "GET", host = "example.com", path = "/", headers = [], ...rest }) {
  const socket = connect({ port, host: "127.0.0.1", noDelay: true });
  if (peer) socket.write(`PROXY ${isIPv6(peer) ? `TCP6 ${peer} ::1` : `TCP4 ${peer} 127.0.0.1`} 1024 80\r\n`);
  const fields = ["host", host, ...(rest.userAgent ? ["user-agent", rest.userAgent] : []), ...headers.flat()];
  const outgoing = request({ method, path, headers: fields, createConnection: () => socket });
  if (rest.trailers) outgoing.addTrailers(rest.trailers);
  try {
    const [response] = await once(outgoing.end(rest.body), "response");
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  } finally {
    socket.destroy();
  }
}

/** Sends what Node's client would refuse to, and gives all that comes back until the server closes the connection. */
export function sendBytes(port, bytes) {
  const socket = connect(port, "127.0.0.1");
  socket.write(bytes);
  return text(socket);
}

/** Runs a program until `isReady` holds. If it ends before, the error has its log. */
export async function launch(file, args, { isReady, ...options }) {
  const child = spawn(file, args, { stdio: ["ignore", "pipe", "pipe"], ...options });
  const [ended, kill] = [once(child, "close"), () => child.kill("SIGCONT") && child.kill()];
  process.once("exit", kill);
  let log = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (log += chunk));
  const ask = () => (child.exitCode === null ? isReady().catch(() => false) : assert.fail("it has ended"));
  await until(file, ask).catch((error) => {
    kill();
    assert.fail(`${file}: ${error.message}\n${log}`);
  });
  async function stop() {
    process.off("exit", kill);
    kill();
    await ended;
  }
  return { child, stop, log: () => log };
}

/** The sources of a configuration that have no local copy. */
export function unfetchedUrls(config) {
  const compiled = spawnSync(command, ["compile", "--config", config, "--out", "/dev/null", "--format", "json"]);
  const { diagnostics } = JSON.parse(compiled.stdout);
  assert.ok(!diagnostics.some(({ code }) => code === "too-many-diagnostics"), "some sources are not named");
  return diagnostics.filter(({ code }) => code === "not-fetched").map(({ message }) => message.match(/https:\S+/)[0]);
}

/** A state file in which each source that has no local copy has just failed, so that none is fetched. */
function restingState(config) {
  const state = join(dirname(config), "sailcheck.db");
  execFileSync(command, ["sync", "--config", "-", "--state", state, "--out", "/dev/null"], {
    input: "",
    stdio: "pipe",
  });
  const record = JSON.stringify({ attempted: Date.now(), wait: 21_600, failure: { kind: "network", message: "" } });
  const database = new DatabaseSync(state);
  const insert = database.prepare("INSERT OR IGNORE INTO sources VALUES (?, ?)");
  for (const url of unfetchedUrls(config)) insert.run(url, record);
  database.close();
  return state;
}

/**
 * Serves a site in the shape of the conformance suites, once `ready` answers 200.
 * @param {unknown} site
 * @param {{ port?: number, flags?: string[], ready?: string, file?: string }} options
 */
export async function startServe(site, { flags = [], ready = "/readyz", file = command, ...options } = {}) {
  const port = options.port ?? (await freePort());
  const config = site.writeSite(scratch(), Date.now());
  const args = ["serve", "--config", config, "--state", restingState(config), "--listen", `${port}`, ...flags];
  const get = (path) => send(port, { path });
  const serve = await launch(file, args, { isReady: async () => (await get(ready)).status === 200 });
  /** Until SIGCONT or its end. The signal takes a moment to arrive. */
  async function hang() {
    serve.child.kill("SIGSTOP");
    await until("serve to hang", () => readFileSync(`/proc/${serve.child.pid}/stat`, "utf8").includes(") T "));
  }
  return { ...serve, port, get, hang };
}

/** An example with some of its text replaced. Each piece must be there. */
export function example(name, changes) {
  return Object.entries(changes).reduce(
    (text, [before, after]) => {
      assert.ok(text.includes(before), `${name} has no ${before}`);
      return text.replaceAll(before, () => after);
    },
    readFileSync(join(root, "examples", name), "utf8"),
  );
}

export const upstreams = ({ serve, application }) => ({
  "127.0.0.1:8080": `127.0.0.1:${serve}`,
  "127.0.0.1:3000": `127.0.0.1:${application}`,
});

/** /usr/sbin is not on every user's PATH. */
export const daemon = (name) => program(name) ?? [`/usr/sbin/${name}`].find(existsSync);

export const nginxProgram = daemon("nginx");

/** The files and arguments that run an `http` block. */
export const nginxWith = (http, workers = 1) => ({
  files: {
    "nginx.conf": `daemon off; pid nginx.pid; worker_processes ${workers}; worker_rlimit_nofile 8192;
      events { worker_connections 8192; }
      http {
        access_log off;
        ${["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`).join(" ")}
        ${http}
      }`,
  },
  args: ["-p", ".", "-c", "nginx.conf", "-e", "stderr"],
});

export const nginxExample = (ports, changes) =>
  example("nginx/sailcheck.conf", { ...upstreams(ports), "/var/cache/nginx": "cache", ...changes });

export const PROGRAMS = {
  nginx: nginxProgram,
  caddy: program("caddy"),
  traefik: program("traefik"),
  haproxy: daemon("haproxy"),
  apache: daemon("apache2"),
  envoy: program("envoy"),
};

export const skipWithout = (name) => skipUnless(PROGRAMS[name], name);

/** Runs a server in a folder of its own that holds those files. */
export function startIn(file, { files, args }, isReady) {
  const cwd = scratch();
  // nginx's workers give up root.
  chmodSync(cwd, 0o755);
  for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, name), content);
  return launch(file, args, {
    cwd,
    isReady,
    env: { ...process.env, XDG_CONFIG_HOME: cwd, XDG_DATA_HOME: cwd, FOLDER: cwd },
  });
}
