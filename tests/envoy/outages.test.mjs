// The bundle's server fails in every way, and traffic flows.

import assert from "node:assert/strict";
import { test } from "node:test";
import { listener, sailcheckFilter, skipWithoutEnvoy, startEnvoy, until } from "../support/envoy.mjs";
import {
  CONFIRMED,
  EXPIRED,
  GENUINE,
  IMPOSTOR,
  makeBundle,
  NO_BUNDLE,
  never,
  plainly,
  REFUTED,
  startBundleServer,
  tagged,
} from "./bundles.mjs";

const skip = skipWithoutEnvoy();

const MAX_BUNDLE_SIZE = 8 << 20;

const measure = async (envoy, name) => Object.values(await envoy.statistics(`sailcheck.${name}`))[0] ?? 0;

async function untilFailed(envoy, times) {
  const count = (await measure(envoy, "polls.*failed")) + times;
  await until(`${times} failed polls`, async () => (await measure(envoy, "polls.*failed")) >= count);
}

async function assertAnswers(envoy, request, expected) {
  for (let count = 0; count < 12; count++) {
    const { status, verdict } = await envoy.request(request);
    assert.deepEqual([status, verdict], expected);
  }
}

test("the server is down at the start, and is found long before the period ends", { skip }, async (t) => {
  const answer = plainly(makeBundle({ mode: "enforce" }));
  const server = await startBundleServer(answer);
  await server.stop();
  const plugin = { bundle: { cluster: "sailcheck", poll_seconds: 86_400 } };
  const envoy = await startEnvoy({ bundlePort: server.port, plugin });
  t.after(envoy.stop);

  await untilFailed(envoy, 3);
  await assertAnswers(envoy, { ...IMPOSTOR, headers: { "sailcheck-verdict": [CONFIRMED, CONFIRMED] } }, [
    200,
    NO_BUNDLE,
  ]);
  assert.deepEqual(await envoy.statistics("sailcheck.bundle_loaded"), { "bundle_loaded.plugin.sailcheck": 0 });
  assert.equal(envoy.warnings().length, 1);
  assert.match(envoy.warnings()[0], /^\/bundle at cluster sailcheck: the server cannot be reached .* is indeterminate/);

  t.after((await startBundleServer(answer, server.port)).stop);
  await envoy.untilVerdict(IMPOSTOR, REFUTED);
});

test("the cluster is unknown, or has no host", { skip }, async (t) => {
  const site = (name) => listener(name, [sailcheckFilter({ bundle: { cluster: name } }, name)]);
  const envoy = await startEnvoy({ listeners: [site("unknown"), site("empty")], clusters: [{ name: "empty" }] });
  t.after(envoy.stop);

  await until("both warnings", () => envoy.warnings().length === 2);
  await untilFailed(envoy, 2);
  assert.match(envoy.log(), /cluster unknown: the proxy has no such cluster/);
  assert.match(envoy.log(), /cluster empty: the cluster has no host/);
  for (const to of ["unknown", "empty"]) await assertAnswers(envoy, { ...GENUINE, to }, [200, NO_BUNDLE]);
});

test("whatever the server sends, the last good bundle stays", { skip }, async (t) => {
  const good = makeBundle();
  const other = makeBundle({ prefix: "198.51.100.128/25" });
  const half = other.subarray(0, other.length >> 1);
  const altered = (place, byte) => Buffer.from(other).fill(byte, place, place + 1);

  const server = await startBundleServer(plainly(good));
  t.after(server.stop);
  const plugin = { bundle: { cluster: "sailcheck", poll_seconds: 0.1, timeout_seconds: 2 } };
  const envoy = await startEnvoy({ bundlePort: server.port, plugin });
  t.after(envoy.stop);
  await envoy.untilVerdict(GENUINE, CONFIRMED);

  const breakOff = (_, response) =>
    response.setHeader("content-length", other.length).write(half, () => response.destroy());
  for (const [about, answer, complaint] of [
    ["status 500, with a bundle", (_, response) => response.writeHead(500).end(other), "with status 500"],
    ["HTML", tagged(Buffer.from("<!doctype html><title>Sign in</title>")), "this is not a sailcheck bundle"],
    ["half a bundle", tagged(half), `it has ${half.length} bytes, and its header says ${other.length}`],
    ["nothing", plainly(""), "this is not a sailcheck bundle"],
    ["an unknown version", plainly(altered(8, 99)), "format version 99"],
    ["a damaged bundle", plainly(altered(other.length - 1, 0xee)), "its checksum does not match"],
    ["8 MiB, which is read", plainly(Buffer.concat([other], MAX_BUNDLE_SIZE)), `it has ${MAX_BUNDLE_SIZE} bytes`],
    ["8 MiB and a byte", plainly(Buffer.alloc(MAX_BUNDLE_SIZE + 1)), "larger than the limit of 8 MiB"],
    ["a redirect", (_, response) => response.writeHead(302, { location: "/" }).end(), "with status 302"],
    ["304 unasked", (_, response) => response.writeHead(304).end(), "with status 304"],
    ["an answer that breaks off", breakOff, "the response was cut off"],
    ["no answer", never, "no answer within `bundle.timeout_seconds`"],
  ]) {
    await t.test(about, async () => {
      const seen = envoy.warnings().length;
      server.answer = answer;
      await until(complaint, () => envoy.warnings().slice(seen).join().includes(complaint));
      if (answer !== never) await untilFailed(envoy, 1);
      await assertAnswers(envoy, GENUINE, [200, CONFIRMED]);
    });
  }

  await t.test("a good bundle again, whose ETag is sent back only if it is text of at most 256 bytes", async () => {
    for (const [etag, sentBack] of [
      ['"\xff"', false],
      [`"${"a".repeat(254)}"`, true],
      [`"${"a".repeat(255)}"`, false],
    ]) {
      server.answer = (_, response) => response.setHeader("etag", etag).end(other);
      await server.untilPolled(2);
      assert.equal(server.polls.at(-1).headers["if-none-match"], sentBack ? etag : undefined);
    }
    await envoy.untilVerdict(GENUINE, REFUTED);
    assert.match(envoy.log(), /polls succeed again/);
  });
});

test("the server dies, and the bundle's source still expires on time", { skip }, async (t) => {
  const server = await startBundleServer(never);
  t.after(server.stop);
  const plugin = { bundle: { cluster: "sailcheck", poll_seconds: 0.1, timeout_seconds: 0.5 } };
  const envoy = await startEnvoy({ bundlePort: server.port, plugin });
  t.after(envoy.stop);

  // On a slow machine the bundle may expire before it is in place. Then it is given longer.
  let expires;
  for (let life = 4_000; !(Date.now() < expires - 1_000); life *= 2) {
    expires = Date.now() + life;
    server.answer = plainly(makeBundle({ mode: "enforce", expires }));
    await envoy.untilVerdict(IMPOSTOR, { test: (verdict) => verdict === REFUTED || Date.now() > expires });
  }
  await server.stop();

  await until("the expiry", async () => {
    const sent = Date.now();
    const { status, verdict } = await envoy.request(IMPOSTOR);
    if (sent >= expires) assert.deepEqual([status, verdict], [200, EXPIRED]);
    if (Date.now() < expires) assert.deepEqual([status, verdict], [403, REFUTED]);
    return sent >= expires;
  });
  await assertAnswers(envoy, GENUINE, [200, EXPIRED]);
  await until(
    "the gauges",
    async () => (await measure(envoy, "lapsed_sources")) && (await measure(envoy, "seconds_since_good_poll")),
  );
  assert.equal(await measure(envoy, "seconds_until_expiry"), 0);
});
