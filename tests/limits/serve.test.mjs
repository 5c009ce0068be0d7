// The counters of `sailcheck serve`, in its memory and in real stores.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { freePort, send } from "../proxies/servers.mjs";
import { command, program, scratch, skipUnless } from "../support/environment.mjs";
import {
  assertCountedByBoth,
  assertTrueRetryAfter,
  BROWSER,
  BURST,
  CONFIG,
  flood,
  newAddress,
  serving,
  sumOf,
  until,
  visit,
  withoutFallback,
} from "./site.mjs";
import { skipWithout, startStore } from "./stores.mjs";

const withRedis = { skip: skipWithout("redis") };
const warnings = (serve) => serve.log().match(/warning: Redis.*/g) ?? [];
const sharedFlood = (serves) =>
  withoutFallback(
    () => sumOf(serves, (serve) => serve.fallbacks()),
    () => flood(serves),
  );

test("in memory, exactly the burst passes, and the metrics tell by status, limit and observed rule", async (t) => {
  const serve = await serving(t);
  assert.equal(await flood([serve]), BURST);
  await assertCountedByBoth(serve);
  assert.equal(await serve.metric(/statuses_total.*rule="slow",status="429"/), 256 - BURST);
  assert.equal(await serve.metric(/requests_total.*rule="watched"/), 3);
  assert.equal(await serve.metric(/observed_total.*service="WatchedBot".*rule="trial"/), 2);
  assert.equal(await serve.metric(/counts_total.store="memory",result="within"/), BURST + 3);
  await assertTrueRetryAfter(serve);
});

for (const name of ["redis", "valkey"]) {
  test(`two replicas on one ${name} pass the burst between them`, { skip: skipWithout(name) }, async (t) => {
    const store = await startStore(t, name);
    const serves = [await serving(t, { store }), await serving(t, { store })];
    assert.equal(await sharedFlood(serves), BURST);
    await assertCountedByBoth(serves[0]);
    await assertTrueRetryAfter(serves[1]);
    const [, keys, expiring] = (await store.ask("info", "keyspace")).match(/keys=(\d+),expires=(\d+)/);
    assert.equal(expiring, keys);
  });
}

test("Redis is not asked about a browser, a crawler without a limit or a spent counter", withRedis, async (t) => {
  const serve = await serving(t, { store: await startStore(t, "redis") });
  const ip = newAddress();
  await flood([serve], ip);
  const asked = () => serve.metric(/store="(redis|fallback)"/);
  const before = await asked();
  const statuses = [BROWSER, "FreeBot", "SlowBot"].map(
    async (userAgent) => (await visit(serve, { userAgent, ip })).status,
  );
  assert.deepEqual(await Promise.all(statuses), [200, 200, 429]);
  assert.equal(await asked(), before);
});

const OUTAGES = {
  stopped: [(store) => store.stop(), (store, t) => startStore(t, "redis", { port: store.port })],
  hung: [(store) => store.hang(), (store) => store.wake()],
  full: [
    (store) => store.ask("config", "set", "maxmemory", "1"),
    (store) => store.ask("config", "set", "maxmemory", "0"),
  ],
};

for (const [state, [begin, end]] of Object.entries(OUTAGES)) {
  test(`while Redis is ${state}, each process keeps the limit, and later they share again`, withRedis, async (t) => {
    const store = await startStore(t, "redis");
    const serves = [await serving(t, { store }), await serving(t, { store })];
    const spent = newAddress();
    await flood([serves[0]], spent);
    await begin(store);
    for (const serve of serves) assert.equal(await flood([serve]), BURST);
    assert.equal(await flood([serves[0]], spent), 0);
    for (const serve of serves) await serve.untilRedis(false);

    await end(store, t);
    for (const serve of serves) await serve.untilRedis(true);
    assert.equal(await sharedFlood(serves), BURST);
    assert.equal(await flood([serves[0]], spent), 0);
    for (const serve of serves) assert.equal(warnings(serve).length, 1);
    if (state === "hung") assert.match(warnings(serves[1])[0], /no answer within 100 ms/);
  });
}

test("it starts before Redis does", withRedis, async (t) => {
  const port = await freePort();
  const serve = await serving(t, { store: { url: `redis://127.0.0.1:${port}` }, isUp: false });
  assert.equal(await flood([serve]), BURST);
  await startStore(t, "redis", { port });
  await serve.untilRedis(true);
});

const withTls = { skip: withRedis.skip || skipUnless(program("openssl"), "openssl") };

test("TLS checks the certificate, and no password is printed", withTls, async (t) => {
  const [cwd, port] = [scratch(), await freePort()];
  const request = `req -x509 -newkey ed25519 -nodes -subj /CN=redis -keyout key -out certificate
    -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:false`;
  execFileSync("openssl", request.split(/\s+/), { cwd, stdio: "pipe" });
  const [certificate, key] = [join(cwd, "certificate"), join(cwd, "key")];
  const tls = ["--tls-port", port, "--tls-cert-file", certificate, "--tls-key-file", key, "--tls-auth-clients", "no"];
  // The user of docs/guides/counters.md.
  const user = "--user sailcheck on >hunter/2 ~sailcheck:* +evalsha +script|load +time +get +set +select".split(" ");
  await startStore(t, "redis", { flags: [...tls, ...user] });
  const url = (password) => `rediss://sailcheck:${password}@127.0.0.1:${port}/3`;

  const untrusting = await serving(t, { store: { url: url("hunter%2F2") }, isUp: false });
  process.env.SSL_CERT_FILE = certificate;
  t.after(() => delete process.env.SSL_CERT_FILE && delete process.env.SAILCHECK_REDIS);
  const mistaken = await serving(t, { store: { url: url("hunter3") }, isUp: false });
  process.env.SAILCHECK_REDIS = `${url("hunter%2F2")}\n`;
  const serve = await serving(t);
  await serve.untilRedis(true);
  assert.equal(await sharedFlood([serve]), BURST);
  assert.match(await until("a warning", () => warnings(untrusting)[0]), /certificate/);
  assert.match(await until("a warning", () => warnings(mistaken)[0]), /WRONGPASS/);
  const help = execFileSync(command, ["serve", "--help"], { encoding: "utf8" });
  assert.doesNotMatch([help, untrusting.log(), mistaken.log(), serve.log()].join(), /hunter/);
});

test("a bad URL is refused, and not repeated", () => {
  const cwd = scratch();
  writeFileSync(join(cwd, "sailcheck.toml"), CONFIG);
  const passwords = ["1/hunter", "1#hunter", "1?hunter", "hunter/2"].map((it) => `redis://127.0.0.1:${it}@127.0.0.1:1`);
  for (const url of [...passwords, "hunter", "http://:hunter@127.0.0.1:1", "rediss://:hunter@127.0.0.1:1#insecure"]) {
    const args = ["serve", "--listen", "0", "--redis", url];
    const { status, stderr } = spawnSync(command, args, { cwd, encoding: "utf8", timeout: 30_000 });
    assert.equal(status, 2, url);
    assert.match(stderr, /--redis .* takes a URL/);
    assert.doesNotMatch(stderr, /hunter/);
  }
});

test("/count takes only the counters of the server's rules, at their own rates", withRedis, async (t) => {
  const store = await startStore(t, "redis");
  const serve = await serving(t, { store });
  const key = await until("a counter", async () => {
    await visit(serve, { ip: newAddress() });
    return (await store.ask("keys", "sailcheck:*")).match(/(?<=:)(?!0{16})\w{16}/)?.[0];
  });
  const count = (counter, method = "POST") =>
    send(serve.port, { method, path: "/count", headers: [["sailcheck-counter", counter]] });
  const counter = `${key}00010000000c0000/1/1000000`;

  assert.equal((await count(counter, "GET")).status, 405);
  for (const bad of ["", key, `${counter}/1`, "é/1/1", `${counter},`]) assert.equal((await count(bad)).status, 400);
  for (const unknown of [`1${counter.slice(16)}`, `${key}8${"0".repeat(15)}/1/1`, `${counter},1/1/1`]) {
    assert.equal((await count(unknown)).status, 409);
  }
  for (let sent = 1; sent < BURST; sent++) assert.equal((await count(counter)).body, "0");
  const otherNetwork = `${key}00010000000d0000/1/1`;
  assert.match((await count([counter, counter, otherNetwork].join())).body, /^0,3[56]\d{5},0$/);
  assert.equal((await visit(serve, { ip: "12.0.0.7" })).status, 429);
});

test("the alerts on limits fire", { skip: skipUnless(program("promtool"), "promtool") }, () => {
  const { status, stdout, stderr } = spawnSync("promtool", [
    "test",
    "rules",
    join(import.meta.dirname, "alerts.test.yml"),
  ]);
  assert.equal(status, 0, `${stdout}${stderr}`);
});
