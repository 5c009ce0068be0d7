// Publisher → TLS → `sailcheck serve` → the filter, in Envoys that are never restarted.

import assert from "node:assert/strict";
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer as createProxy } from "node:http";
import { createServer } from "node:https";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { startServe } from "../envoy/serve.mjs";
import { document } from "../refresher/rig.mjs";
import { command, program, scratch, skipUnless } from "../support/environment.mjs";
import { cluster, serve, skipWithoutEnvoy, startEnvoy, until } from "../support/envoy.mjs";

/** Public by the draft, and allocated to nobody. It is never dialled: the proxy hands every tunnel to the publisher. */
const HOST = "3000::1";

/** Gives the port of the proxy, and leaves the publisher's certificate in the folder. */
async function startPublisher(t, folder, body) {
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem -subj /CN=test
    -addext subjectAltName=IP:${HOST} -addext basicConstraints=critical,CA:FALSE`;
  execFileSync("openssl", request.split(/\s+/), { cwd: folder, stdio: "pipe" });
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => readFileSync(join(folder, name)));
  const publisher = createServer({ key, cert }, async ({ url }, response) => response.end(await body(url)));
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
  const server = spawn(command, ["serve", "--listen", String(free.port)], { ...options, stdio: "ignore" });
  t.after(() => server.kill("SIGKILL"));

  const [before, after] = ["192.0.2.1", "203.0.113.1"].map((ip) => ({ ip, userAgent: "ExampleBot/1.0" }));
  await envoy.untilVerdict(before, /^confirmed/);
  assert.equal((await envoy.request(after)).status, 403);
  change.resolve(document("203.0.113.0/24"));
  await envoy.untilVerdict(after, /^confirmed/);
  assert.equal((await envoy.request(before)).status, 403);

  server.kill("SIGTERM");
  assert.deepEqual(await once(server, "exit"), [0, null]);
  assert.match((await envoy.request(after)).verdict, /^confirmed/);
});

test("two replicas of `serve`, one empty, change no verdict in three Envoys", { skip }, async (t) => {
  const [full, empty] = [scratch(), scratch()];
  let answer = (url) => (url === "/list.txt" ? "198.51.100.0/24\n" : document("192.0.2.0/24"));
  const proxyPort = await startPublisher(t, full, (url) => answer(url));
  const env = { SSL_CERT_FILE: join(full, "cert.pem") };
  function startReplica(folder) {
    writeFileSync(
      join(folder, "sailcheck.toml"),
      `example = true
       fetch.proxy = "http://127.0.0.1:${proxyPort}"
       publishers = [{ origin = "https://[${HOST}]", services = ["ExampleBot"] }]
       lists = [{ origin = "https://example.net", services = ["ListedBot"], urls = ["https://[${HOST}]/list.txt"] }]`,
    );
    return startServe(join(folder, "sailcheck.toml"), { env });
  }
  const crawlers = [
    { ip: "192.0.2.1", userAgent: "ExampleBot" },
    { ip: "198.51.100.1", userAgent: "ListedBot" },
  ];
  const isConfirmed = async ({ port }, { ip, userAgent }) => {
    const headers = { "x-forwarded-for": ip, "user-agent": userAgent };
    const response = await fetch(`http://127.0.0.1:${port}/verify`, { headers });
    return response.headers.get("sailcheck-verdict").startsWith("confirmed");
  };

  const first = await startReplica(full);
  t.after(first.stop);
  for (const crawler of crawlers) await until("the first replica", () => isConfirmed(first, crawler));

  // The second waits for both sources. Then it gets the list, and no document.
  const outage = Promise.withResolvers();
  answer = (url) => outage.promise.then(() => (url === "/list.txt" ? "198.51.100.0/24\n" : "Down for maintenance"));
  const second = await startReplica(empty);
  t.after(second.stop);
  assert.deepEqual([await first.status("/readyz"), await second.status("/readyz")], [200, 503]);

  // Envoy takes them in turn, as it would where nothing looks at /readyz.
  const clusters = [cluster("sailcheck", first.port, second.port)];
  const start = async () => {
    const envoy = await startEnvoy({ clusters, workers: 1 });
    t.after(envoy.stop);
    for (const crawler of crawlers) await envoy.untilVerdict(crawler, /^confirmed/);
    return envoy;
  };
  const envoys = await Promise.all([start(), start(), start()]);

  /** Sends both crawlers' requests through each Envoy, until a count of it has grown by three. */
  const assertSteady = (what, count) =>
    Promise.all(
      envoys.map(async (envoy) => {
        const before = await count(envoy);
        await until(what, async () => {
          for (const crawler of crawlers) assert.match((await envoy.request(crawler)).verdict, /^confirmed/);
          return (await count(envoy)) >= before + 3;
        });
      }),
    );
  await assertSteady("bundles that lack both sources", (envoy) => envoy.log().split("the server lacks 2").length);

  outage.resolve();
  await until("the second replica", () => isConfirmed(second, crawlers[1]));
  assert.equal(await isConfirmed(second, crawlers[0]), false);
  await assertSteady("bundles that lack the document", (envoy) => envoy.log().split("the server lacks 1").length);
});
