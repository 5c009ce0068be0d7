import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { after, beforeEach, test } from "node:test";
import { gzipSync } from "node:zlib";
import { CONFIG, DOCUMENT, document, LIST, list, startRig, time } from "./rig.mjs";

const DAY = 86_400;
const rig = await startRig();
beforeEach(() => rig.reset());
after(() => rig.stop());

const redirect = (location) => (response) => response.writeHead(301, { location }).end();
const gzipped = (bytes) => (response) => response.writeHead(200, { "content-encoding": "gzip" }).end(bytes);
const cut = (headers) => (response) => response.writeHead(200, headers).write(list(150), () => response.destroy());
/** Short IPv6 rows, none beside another, so that each takes 20 bytes of a bundle. */
const sparse = (rows) =>
  Array.from(
    { length: rows },
    (_, row) => `${(0x2c00 + (row >> 11)).toString(16)}::${((row & 0x7ff) * 2).toString(16)}\n`,
  ).join("");

test("a run stores each source as it was received, and the next asks nobody and writes nothing", async () => {
  rig.replies.set(LIST, gzipped(gzipSync(list(200))));
  const first = await rig.run(0);
  assert.deepEqual([first.error, first.asked], [undefined, [DOCUMENT, LIST]]);
  assert.match(rig.requests.at(-1).headers["user-agent"], /^sailcheck\/\d/);
  for (const [url, body] of [
    [DOCUMENT, document()],
    [LIST, list(200)],
  ]) {
    const { value, metadata } = await rig.kv.getWithMetadata(`source:${url}`);
    assert.deepEqual([value, metadata], [body, { received: time(0) }]);
  }
  assert.equal(await rig.outcome(0, "ExampleBot", "192.0.2.1"), "confirmed");
  assert.deepEqual(await rig.run(1799), { asked: [], writes: [] });
  assert.deepEqual(await rig.run(2100), {
    asked: [DOCUMENT],
    writes: ["state", `source:${DOCUMENT}`, "bundle", "state"],
  });
  assert.equal(await rig.outcome(5699, "ExampleBot", "192.0.2.1"), "confirmed");
});

const badAnswers = {
  "no bytes": ["", "content"],
  "no prefixes": ['{"prefixes": []}', "content"],
  "a challenge page": ["<!DOCTYPE html><title>Just a moment...</title>", "content"],
  "status 403": [(response) => response.writeHead(403).end(list(200)), "http"],
  "status 206": [(response) => response.writeHead(206).end(list(150)), "http"],
  "a list too large for a bundle": [sparse(220_000), "content"],
  "a gzip bomb": [gzipped(gzipSync(Buffer.alloc(16 << 20, "\n"))), "content"],
  "a body cut before its length": [cut({ "content-length": 9999 }), "network"],
  "a body cut before its last chunk": [cut({}), "network"],
  "gzip without its trailer": [gzipped(gzipSync(list(200)).subarray(0, -8)), "network"],
  "a closed connection": [(response) => response.destroy(), "network"],
  "a redirect to http": [redirect("http://example.net/list.txt"), "policy"],
  "a redirect to another port": [redirect("https://example.net:8443/list.txt"), "policy"],
  "a redirect to an address that is not public": [redirect("https://192.0.2.1/list.txt"), "policy"],
};

for (const [name, [reply, kind]] of Object.entries(badAnswers)) {
  test(`${name} fails its source alone, and the held copy stays`, async () => {
    await rig.run(0);
    rig.replies.set(LIST, reply).set(DOCUMENT, document("203.0.113.0/24"));
    const { error, asked } = await rig.run(DAY);
    assert.deepEqual([error, asked], [undefined, [DOCUMENT, LIST]]);
    assert.equal((await rig.record(LIST)).failure?.kind, kind);
    assert.equal(await rig.outcome(DAY, "ListedBot", "198.51.100.199"), "confirmed");
    assert.equal(await rig.outcome(DAY, "ExampleBot", "203.0.113.1"), "confirmed");
    await rig.logged(new RegExp(`list.txt.*\\[${kind}\\]; the copy is in force`));
  });
}

test("a body that never ends runs into the time limit", async () => {
  rig.replies.set(LIST, (response) => response.write(list(9)));
  await rig.run(0, { hurry: true });
  assert.match((await rig.record(LIST)).failure.message, /timed out after 30 s/);
});

test("a document may have 512 KiB, and no byte more", async () => {
  for (const [seconds, size, kind] of [
    [0, 524_288, undefined],
    [DAY, 524_289, "content"],
  ]) {
    rig.replies.set(DOCUMENT, document().padEnd(size));
    await rig.run(seconds);
    assert.equal((await rig.record(DOCUMENT)).failure?.kind, kind);
  }
});

test("five redirects are followed and logged, and six fail", async () => {
  const hop = (number) => `https://example.org/${number}`;
  for (const number of [1, 2, 3, 4, 5]) rig.replies.set(hop(number), redirect(`/${number + 1}`));
  rig.replies
    .set(hop(6), document())
    .set(DOCUMENT, redirect(hop(2)))
    .set(LIST, redirect(hop(1)));
  await rig.run(0);
  assert.equal(await rig.outcome(0, "ExampleBot", "192.0.2.1"), "confirmed");
  assert.match((await rig.record(LIST)).failure.message, /only 5 redirects/);
  await rig.logged(/sail: redirects to https:\/\/example.org\/6/);
});

test("Retry-After is honoured", async () => {
  rig.replies.set(DOCUMENT, (response) => response.writeHead(429, { "retry-after": "900" }).end());
  await rig.run(0);
  assert.deepEqual((await rig.run(899)).asked, []);
  assert.deepEqual((await rig.run(1200)).asked, [DOCUMENT]);
});

test("a list that is held back refutes nothing, and is taken once it has stood for a day", async () => {
  await rig.run(0);
  rig.replies.set(LIST, list(20));
  for (const seconds of [DAY, DAY + 3600]) {
    assert.ok((await rig.run(seconds)).asked.includes(LIST));
    assert.equal(await rig.outcome(seconds, "ListedBot", "198.51.100.199"), "confirmed");
    assert.notEqual(await rig.outcome(seconds, "ListedBot", "203.0.113.1"), "refuted");
  }
  await rig.run(2 * DAY);
  assert.equal(await rig.outcome(2 * DAY, "ListedBot", "198.51.100.199"), "refuted");
});

test("of three lists that do not fit in one bundle, the largest fails by name", async () => {
  const config = CONFIG.replace(`"${LIST}"`, `"${LIST}", "${LIST}?2", "${LIST}?3"`);
  rig.replies.set(LIST, sparse(150_000)).set(`${LIST}?2`, sparse(140_000)).set(`${LIST}?3`, sparse(135_000));
  await rig.run(0, { config });
  assert.equal((await rig.record(LIST)).leftOut.kind, "content");
  assert.equal(await rig.outcome(0, "ListedBot", "2c00::2"), "confirmed");
  assert.equal(await rig.outcome(0, "ExampleBot", "192.0.2.1"), "confirmed");
  await rig.logged(/list.txt, .*source-too-large/);
});

test("a key directory is stored when its keys change, not when its times move, and follows no redirect", async () => {
  const url = "https://agent.example/.well-known/http-message-signatures-directory";
  const config = `policy.authorities = ["site.example"]
signers = [{ origin = "agent.example", services = ["Agent"], agent = "https://agent.example" }]`;
  const [first, second] = ["first-key", "second-key"].map((kid) => ({
    ...generateKeyPairSync("ed25519").publicKey.export({ format: "jwk" }),
    kid,
  }));
  const writesFor = async (seconds, key) => {
    rig.replies.set(url, JSON.stringify({ keys: [{ ...key, exp: time(seconds + 7 * DAY) / 1000 }] }));
    return (await rig.run(seconds, { config })).writes;
  };
  const stored = ["state", `source:${url}`, "bundle", "state"];
  assert.deepEqual(await writesFor(0, first), stored);
  await rig.logged(/has the media type/);
  assert.deepEqual(await writesFor(2100, first), ["state", "state"]);
  assert.deepEqual(await writesFor(4200, second), stored);

  rig.replies.set(url, redirect(LIST));
  assert.deepEqual((await rig.run(6300, { config })).asked, [url]);
  assert.equal((await rig.record(url)).failure.kind, "policy");
  const bundle = await rig.bundle();
  assert.deepEqual([bundle.includes(first.kid), bundle.includes(second.kid)], [false, true]);
});

test("fetches pass the cache by, and work under a compatibility date that has no `cache` option", async (t) => {
  await rig.run(0);
  assert.equal(rig.requests.at(-1).headers["cache-control"], "no-cache");
  const old = await startRig({ date: "2024-09-23" });
  t.after(old.stop);
  await old.reset();
  await old.run(0);
  assert.equal(await old.outcome(0, "ExampleBot", "192.0.2.1"), "confirmed");
});

test("sixty sources take two runs of at most fifty subrequests, or one where the plan allows more", async () => {
  let config = "example = true\n";
  for (let number = 0; number < 60; number++) {
    rig.replies.set(`${LIST}?${number}`, list(2));
    config += `[[lists]]\norigin = "example.net"\nservices = ["Bot${number}"]\nurls = ["${LIST}?${number}"]\n`;
  }
  const counts = [];
  for (const seconds of [0, 300, 600]) counts.push((await rig.run(seconds, { config })).asked.length);
  assert.deepEqual(counts, [45, 15, 0]);
  assert.equal(await rig.outcome(600, "Bot59", "198.51.100.1"), "confirmed");
  assert.equal((await rig.run(2 * DAY, { config, options: { subrequestsPerRun: 1000 } })).asked.length, 60);
});
