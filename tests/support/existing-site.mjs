// The application of a site that exists already, and clients for it. A proxy's test brings the proxy.
//
//   const site = await startExistingSite();
//   site.documentRoot   index.php, style.css and private/secret.txt
//   site.passwords      an htpasswd file, which admits the header PASSWORD
//   site.phpPort        PHP-FPM, for FastCGI
//   site.httpPort       pages, uploads and a WebSocket over HTTP/1.1
//   site.grpcPort       gRPC over HTTP/2 without TLS
//
// Each tells in JSON what reached it: `verdict`, as a careless application would read it, and `host`. PHP and the pages
// add `url`, `forwardedHost`, `site` (the header X-Site) and `served`, which is new in each response that no cache gave.
// Below /articles/ they let any cache keep the response. /missing is 404.

import { spawn } from "node:child_process";
import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { connect as connectHttp2, createServer as createHttp2Server } from "node:http2";
import { connect, createServer as createTcpServer, isIPv6 } from "node:net";
import { join } from "node:path";
import { Readable } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import { WebSocket, WebSocketServer } from "ws";
import { until } from "../../tools/filter/envoy.ts";
import { program, scratch, skipUnless } from "./environment.mjs";

/** Debian puts the version into its name. */
const phpFpm =
  program("php-fpm") ??
  (existsSync("/usr/sbin") ? readdirSync("/usr/sbin") : [])
    .filter((name) => name.startsWith("php-fpm"))
    .map((name) => join("/usr/sbin", name))[0];

export const skipWithoutExistingSite = () => skipUnless(phpFpm, "PHP-FPM");

export const PASSWORD = ["Authorization", `Basic ${btoa("editor:secret")}`];

/** The path of the one gRPC method. */
export const GRPC_PATH = "/site.Echo/Verdict";

const INDEX = `<?php
$url = $_SERVER["REQUEST_URI"];
if (str_starts_with($url, "/articles/")) header("Cache-Control: public, max-age=300");
if ($url == "/missing") http_response_code(404);
header("Content-Type: application/json");
echo json_encode([
  "verdict" => $_SERVER["HTTP_SAILCHECK_VERDICT"] ?? "",
  "host" => $_SERVER["HTTP_HOST"] ?? null,
  "forwardedHost" => $_SERVER["HTTP_X_FORWARDED_HOST"] ?? null,
  "site" => $_SERVER["HTTP_X_SITE"] ?? null,
  "url" => $url,
  "served" => bin2hex(random_bytes(8)),
]);
`;

export async function startExistingSite() {
  const folder = scratch();
  // Servers give up root.
  chmodSync(folder, 0o755);
  const [documentRoot, passwords] = [join(folder, "public"), join(folder, "passwords")];
  mkdirSync(join(documentRoot, "private"), { recursive: true });
  writeFileSync(join(documentRoot, "index.php"), INDEX);
  writeFileSync(join(documentRoot, "style.css"), "body { margin: 0 }\n");
  writeFileSync(join(documentRoot, "private/secret.txt"), "The secret.\n");
  writeFileSync(passwords, `editor:{SHA}${createHash("sha1").update("secret").digest("base64")}\n`);
  const [php, http, grpc] = await Promise.all([startPhpFpm(folder), startHttp(), startGrpc()]);
  const stop = () => Promise.all([php.stop(), http.stop(), grpc.stop()]);
  return { documentRoot, passwords, phpPort: php.port, httpPort: http.port, grpcPort: grpc.port, stop };
}

async function listen(server) {
  const sockets = new Set();
  server.on("connection", (socket) => sockets.add(socket.once("close", () => sockets.delete(socket))));
  await once(server.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }), "listening");
  function stop() {
    for (const socket of sockets) socket.destroy();
    return new Promise((resolve) => server.close(resolve));
  }
  return { port: server.address().port, stop };
}

async function startPhpFpm(folder) {
  const { port, stop } = await listen(createTcpServer());
  await stop();
  const [config, log] = [join(folder, "php-fpm.conf"), join(folder, "php-fpm.log")];
  writeFileSync(config, `error_log = ${log}\n[site]\nlisten = 127.0.0.1:${port}\npm = static\npm.max_children = 2\n`);
  const child = spawn(phpFpm, ["--nodaemonize", "--allow-to-run-as-root", "--no-php-ini", "--fpm-config", config]);
  const [ended, kill] = [once(child, "exit"), () => child.kill()];
  process.once("exit", kill);
  await until("PHP-FPM", async () => {
    if (child.exitCode !== null) throw new Error(`PHP-FPM did not start:\n${await text(child.stderr)}`);
    const socket = connect(port, "127.0.0.1");
    return once(socket, "connect").then(
      () => socket.destroy(),
      () => false,
    );
  });
  return { port, stop: () => kill() && ended };
}

/** Every value under our name in any punctuation, one a line. */
const verdictIn = (fields) =>
  fields
    .filter((_, at) => at % 2 && fields[at - 1].replaceAll(/[\W_]/g, "").toLowerCase() === "sailcheckverdict")
    .join("\n");

function startHttp() {
  const server = createServer({ keepAliveTimeout: 0 }, (incoming, response) => {
    let size = 0;
    incoming.on("data", (piece) => (size += piece.length));
    incoming.on("end", () => {
      const { url, headers, rawHeaders, rawTrailers } = incoming;
      if (url.startsWith("/articles/")) response.setHeader("cache-control", "public, max-age=300");
      response.statusCode = url === "/missing" ? 404 : 200;
      const { host, "x-forwarded-host": forwardedHost = null, "x-site": site = null } = headers;
      const verdict = verdictIn([...rawHeaders, ...rawTrailers]);
      response.end(JSON.stringify({ verdict, host, forwardedHost, site, url, size, served: randomUUID() }));
    });
  });
  new WebSocketServer({ server }).on("connection", (socket, { headers, rawHeaders }) => {
    const seen = { verdict: verdictIn(rawHeaders), host: headers.host };
    socket.on("message", (message) => socket.send(JSON.stringify({ ...seen, echo: `${message}` })));
  });
  return listen(server);
}

/** A message as gRPC frames it. Its codec is JSON. */
function frame(message) {
  const framed = Buffer.concat([Buffer.alloc(5), Buffer.from(JSON.stringify(message))]);
  framed.writeUInt32BE(framed.length - 5, 1);
  return framed;
}

function startGrpc() {
  const server = createHttp2Server().on("stream", async (stream, headers, _flags, rawHeaders) => {
    const message = await buffer(stream.on("error", () => {}).iterator({ destroyOnReturn: false })).catch(() => {});
    if (!message || stream.destroyed) return;
    stream.respond({ ":status": 200, "content-type": "application/grpc+json" }, { waitForTrailers: true });
    stream.once("wantTrailers", () => stream.sendTrailers({ "grpc-status": "0" }));
    const host = headers[":authority"] ?? headers.host;
    stream.end(frame({ verdict: verdictIn(rawHeaders), host, echo: JSON.parse(message.subarray(5)) }));
  });
  return listen(server);
}

// Each client takes a port and a visitor: `peer`, the address that it gives in the PROXY protocol, if any; `userAgent`;
// `host`; `path`; and further `headers` as pairs. It gives the `status` and, if the request passed, what was `seen`.

function dial(port, peer) {
  const socket = connect(port, "127.0.0.1");
  if (peer) socket.write(`PROXY ${isIPv6(peer) ? `TCP6 ${peer} ::1` : `TCP4 ${peer} 127.0.0.1`} 1024 80\r\n`);
  return socket;
}

const fieldsOf = ({ userAgent, headers = [] }) => Object.fromEntries([["user-agent", userAgent], ...headers]);

/** Opens a WebSocket, and sends "hello", which comes back as `echo`. */
export function openWebSocket(port, { peer, host = "example.com", path = "/socket", ...visitor }) {
  const options = { headers: fieldsOf(visitor), createConnection: () => dial(port, peer) };
  const socket = new WebSocket(`ws://${host}${path}`, options);
  return new Promise((resolve, reject) => {
    socket.on("error", reject).on("close", () => reject(new Error("the WebSocket closed without an answer")));
    socket.on("open", () => socket.send("hello"));
    socket.on("message", (message) => resolve({ status: 101, seen: JSON.parse(message) }));
    socket.on("unexpected-response", (_, response) => resolve({ status: response.statusCode }));
  }).finally(() => socket.terminate());
}

/** Calls the gRPC method with "hello", which comes back as `echo`. `grpcStatus` is from the trailers or the head. */
export async function callGrpc(port, { peer, host = "example.com", ...visitor }) {
  const socket = dial(port, peer);
  // HTTP/2 takes the socket over, and would overtake the PROXY line.
  await new Promise((resolve, reject) => socket.once("error", reject).write("", resolve));
  const session = connectHttp2(`http://${host}`, { createConnection: () => socket }).on("error", () => {});
  try {
    const head = { ":method": "POST", ":path": GRPC_PATH, "content-type": "application/grpc+json", te: "trailers" };
    let trailers;
    const stream = session.request({ ...head, ...fieldsOf(visitor) }).on("trailers", (fields) => (trailers = fields));
    const [headers] = await once(stream.end(frame("hello")), "response");
    const [status, body] = [headers[":status"], await buffer(stream)];
    const grpcStatus = (trailers ?? headers)["grpc-status"];
    return { status, grpcStatus, seen: grpcStatus === "0" ? JSON.parse(body.subarray(5)) : undefined };
  } finally {
    session.destroy();
  }
}

/** Posts that many megabytes. The application counts their bytes as `size`. */
export async function upload(port, { peer, host = "example.com", path = "/upload", megabytes = 100, ...visitor }) {
  const socket = dial(port, peer);
  const headers = { host, "content-length": megabytes * 1e6, ...fieldsOf(visitor) };
  const outgoing = request({ method: "POST", path, headers, createConnection: () => socket });
  Readable.from(Array(megabytes).fill(Buffer.alloc(1e6))).pipe(outgoing);
  try {
    const [response] = await once(outgoing, "response");
    outgoing.on("error", () => {});
    const status = response.statusCode;
    return { status, seen: status === 200 ? JSON.parse(await text(response)) : undefined };
  } finally {
    socket.destroy();
  }
}
