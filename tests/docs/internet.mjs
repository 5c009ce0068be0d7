// Runs a shell script on a stand-in for the internet: node internet.mjs SCRIPT URL…
//
// It must be started in network and mount namespaces of its own. There, every host of the URLs is one TLS server, which
// answers with the real copy of a list where there is one, and otherwise with 404.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { networkInterfaces } from "node:os";
import { extname, join } from "node:path";
import { scratch, shared } from "../support/environment.mjs";

/** Public by the draft, and allocated to nobody. */
const ADDRESS = "3000::1";

const MEDIA_TYPES = { ".html": "text/html", ".json": "application/json", ".toml": "application/sail+toml" };

const [script, ...urls] = process.argv.slice(2);
const hosts = [...new Set(urls.map((url) => new URL(url).hostname))];
const folder = scratch();
const run = (line) => execFileSync("sh", ["-c", line], { cwd: folder, stdio: "pipe" });

assert.deepEqual(networkInterfaces(), {}, "this is not an empty network namespace");
writeFileSync(join(folder, "hosts"), hosts.map((host) => `${ADDRESS} ${host}\n`).join(""));
run(`ip link set lo up && ip address add ${ADDRESS} dev lo nodad && mount --bind hosts /etc/hosts`);
run(`openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem -subj /CN=test \
  -addext subjectAltName=${hosts.map((host) => `DNS:${host}`)} -addext basicConstraints=critical,CA:FALSE`);

const rows = readFileSync(shared("data/SOURCES.md"), "utf8").matchAll(/^\| `([^`]+)` \|[^|]*\| (https:\S+) /gm);
const copies = new Map([...rows].reverse().map(([, file, url]) => [url, shared(`data/${file}`)]));
const [key, cert] = ["key.pem", "cert.pem"].map((name) => readFileSync(join(folder, name)));
const server = createServer({ key, cert }, (request, response) => {
  const copy = copies.get(`https://${request.headers.host}${request.url}`);
  const type = MEDIA_TYPES[extname(copy ?? "")] ?? "text/plain";
  response.writeHead(copy ? 200 : 404, { "content-type": type }).end(copy && readFileSync(copy));
});
await once(server.listen(443, ADDRESS), "listening");

const env = { ...process.env, SSL_CERT_FILE: join(folder, "cert.pem") };
const [status] = await once(spawn("sh", ["-c", script], { stdio: "inherit", env }), "exit");
process.exit(status);
