// Publisher → TLS → `sailcheck serve` → the filter, in one Envoy that is never restarted.

import assert from "node:assert/strict";
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer as createProxy } from "node:http";
import { createServer } from "node:https";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { document } from "../refresher/rig.mjs";
import { command, program, scratch, skipUnless } from "../support/environment.mjs";
import { serve, skipWithoutEnvoy, startEnvoy } from "../support/envoy.mjs";

/** Public by the draft, and allocated to nobody. It is never dialled: the proxy hands every tunnel to the publisher. */
const HOST = "3000::1";

/** Gives the port of the proxy, and leaves the publisher's certificate in the folder. */
async function startPublisher(t, folder, body) {
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem -subj /CN=test
    -addext subjectAltName=IP:${HOST} -addext basicConstraints=critical,CA:FALSE`;
  execFileSync("openssl", request.split(/\s+/), { cwd: folder, stdio: "pipe" });
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => readFileSync(join(folder, name)));
  const publisher = createServer({ key, cert }, async (_, response) => response.end(await body()));
  const proxy = createProxy().on("connect", (_, socket) => {
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    publisher.emit("connection", socket);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  t.after(() => proxy.close());
  return proxy.address().port;
}

const skip = skipWithoutEnvoy() || skipUnless(program("openssl"), "openssl");

test("a publisher changes its document, and the verdict changes in Envoy", { skip }, async (t) => {
  const folder = scratch();
  let published = document("192.0.2.0/24");
  const proxyPort = await startPublisher(t, folder, () => published);
  writeFileSync(
    join(folder, "sailcheck.toml"),
    `example = true
     policy.mode = "enforce"
     fetch.proxy = "http://127.0.0.1:${proxyPort}"
     publishers = [{ origin = "https://[${HOST}]", services = ["ExampleBot"] }]`,
  );
  const options = { cwd: folder, env: { ...process.env, SSL_CERT_FILE: join(folder, "cert.pem") } };
  // The first copy is old enough to be due, and the publisher holds its second answer back until Envoy has the first.
  await promisify(execFile)(command, ["sync", "--now", new Date(Date.now() - 2000_000).toISOString()], options);
  const change = Promise.withResolvers();
  published = change.promise;

  const free = await serve(() => {});
  const envoy = await startEnvoy({ bundlePort: free.port });
  t.after(() => envoy.stop());
  await free.stop();
  const holder = spawn(command, ["serve", "--listen", String(free.port)], { ...options, stdio: "ignore" });
  t.after(() => holder.kill("SIGKILL"));

  const [before, after] = ["192.0.2.1", "203.0.113.1"].map((ip) => ({ ip, userAgent: "ExampleBot/1.0" }));
  await envoy.untilVerdict(before, /^confirmed/);
  assert.equal((await envoy.request(after)).status, 403);
  change.resolve(document("203.0.113.0/24"));
  await envoy.untilVerdict(after, /^confirmed/);
  assert.equal((await envoy.request(before)).status, 403);

  holder.kill("SIGTERM");
  assert.deepEqual(await once(holder, "exit"), [0, null]);
  assert.match((await envoy.request(after)).verdict, /^confirmed/);
});
