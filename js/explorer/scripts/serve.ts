// Serves the explorer's files to this machine alone. Usage: serve.ts FOLDER [PORT]

import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";
import { policy } from "./policy.ts";

const [folder, port = "0"] = process.argv.slice(2);
if (!folder) throw new Error("usage: serve.ts FOLDER [PORT]");

const types: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".css": "text/css",
  ".js": "text/javascript",
  ".wasm": "application/wasm",
  ".svg": "image/svg+xml",
  ".woff2": "font/woff2",
};

const server = createServer((request, response) => {
  const name = request.url?.split("?")[0]?.slice(1) || "index.html";
  if (!readdirSync(folder).includes(name)) return response.writeHead(404).end("Not found\n");
  response.writeHead(200, {
    "content-type": types[extname(name)] ?? "text/plain; charset=utf-8",
    "content-security-policy": `${policy}; frame-ancestors 'none'`,
    "x-content-type-options": "nosniff",
    "cache-control": "no-cache",
  });
  return response.end(readFileSync(join(folder, name)));
});

server.on("error", ({ message }) => {
  console.error(`Cannot serve the explorer: ${message}`);
  process.exitCode = 2;
});
server.listen(Number(port), "127.0.0.1", () => {
  console.log(`The explorer is at http://127.0.0.1:${(server.address() as AddressInfo).port}/ (Ctrl-C stops it)`);
});
