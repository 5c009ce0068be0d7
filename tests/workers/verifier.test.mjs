// `Verifier` of the packed package, on all that a caller may hand it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { signed } from "../conformance/signatures/cases.mjs";
import { importInstalled, installed } from "../support/package.mjs";
import { BOT, BROWSER, bundleWith, compile, damaged, IN, LIFETIME_MS, ORIGIN, OUT } from "./site.mjs";

const { Verifier, rejection, verdictHeader } = await importInstalled("sailcheck");

const received = Date.now();
const bundle = bundleWith({ policy: 'mode = "enforce"\nexempt_paths = ["/robots.txt"]', received });
const verifier = Verifier.fromBundle(bundle);
const outcome = (...request) => verifier.verify(...request).outcome;

test("a bundle is taken in every form of bytes, and copied", () => {
  const padded = Buffer.concat([Buffer.alloc(3), bundle, Buffer.alloc(3)]);
  const foreign = runInNewContext("Uint8Array.from(bytes).buffer", { bytes: bundle });
  const forms = [bundle.buffer, foreign, padded.subarray(3, -3), new DataView(bundle.buffer)];
  const verifiers = forms.map((form) => Verifier.fromBundle(form));
  padded.fill(0);
  for (const each of verifiers) assert.equal(each.verify(IN, BOT).outcome, "confirmed");
});

test("a bundle that cannot be used is refused with its cause, and other verifiers go on", () => {
  const limit = 8 << 20;
  for (const [bytes, cause] of [
    [damaged(bundle), /checksum/],
    [bundle.subarray(0, 50), new RegExp(`it has 50 bytes, and its header says ${bundle.length}$`)],
    [bundle.with(8, 9), /format version 9, and this release reads 1 to 3/],
    [new Uint8Array(0), /not a sailcheck bundle/],
    [new Uint8Array(limit), /not a sailcheck bundle/],
    [new Uint8Array(limit + 1), /limit of 8 MiB/],
    [new Uint8Array(8 * limit), /limit of 8 MiB/],
    ["text", /must be bytes/],
    [null, /must be bytes/],
  ]) {
    assert.throws(() => Verifier.fromBundle(bytes), cause);
  }
  assert.equal(outcome(IN, BOT), "confirmed");
});

test("no argument makes it throw", () => {
  const odd = [null, undefined, 0, 1n, Number.NaN, true, Symbol(), {}, Object.create(null), [Symbol()], () => {}];
  for (const value of [...odd, "", "\0", "\ud800", "é".repeat(100_000), "1".repeat(1e6)]) {
    for (const method of ["verify", "explain"]) {
      assert.equal(verifier[method](IN, value).outcome, "no-claim");
      assert.deepEqual(verifier[method](value, BOT).reasons, ["no-address"]);
      assert.equal(verifier[method](OUT, BOT, { path: value }).action, "reject");
      assert.equal(verifier[method](IN, BOT, { now: value }).outcome, "confirmed");
      assert.equal(verifier[method](IN, BOT, { method: value, url: value, headers: value }).outcome, "confirmed");
      assert.equal(verifier[method](IN, BOT, value).outcome, "confirmed");
    }
  }
});

test("characters beyond ASCII end a token, and never stand for a letter", () => {
  for (const character of ["é", "\xa1\xb1", "中", "😀", "\ud800", "\udfff"]) {
    assert.equal(outcome(IN, `${character.repeat(3000)}ExampleBot${character}`), "confirmed");
  }
  // The low byte of each is the letter or digit that it replaces.
  assert.equal(outcome(IN, "\u0145xampleBot"), "no-claim");
  assert.equal(outcome("192.0.2.\u0137", BOT), "indeterminate");
});

test("a header may be bytes, or repeated", () => {
  assert.equal(outcome(IN, Buffer.from("ExampleBot/1.0 \xa1\xb1", "latin1")), "confirmed");
  assert.equal(outcome(IN, [BROWSER, "ExampleBot"]), "confirmed");
});

test("a header is read to its end at every length, and leaves nothing for the next", () => {
  const fresh = Verifier.fromBundle(bundle);
  for (let length = 0; length < 6000; length++) {
    const padding = "中".repeat(length);
    assert.equal(fresh.verify(IN, `${padding}ExampleBot`).outcome, "confirmed");
    assert.equal(fresh.verify(IN, `${padding}Example`).outcome, "no-claim");
  }
});

test("text past 16 Mi characters counts as absent", () => {
  const atLimit = "ExampleBot".padStart(16 << 20);
  const fresh = Verifier.fromBundle(bundle);
  assert.equal(fresh.verify(OUT, atLimit).outcome, "refuted");
  assert.equal(fresh.verify(OUT, ` ${atLimit}`).outcome, "no-claim");
  assert.equal(fresh.verify(IN, BOT).outcome, "confirmed");
});

test("a source expires at its very millisecond", () => {
  const expiry = received + LIFETIME_MS;
  assert.equal(outcome(IN, BOT, { now: expiry - 1 }), "confirmed");
  for (const now of [expiry, new Date(expiry), Number.POSITIVE_INFINITY]) {
    assert.deepEqual(verifier.verify(IN, BOT, { now }).reasons, ["expired"]);
  }
  assert.equal(Date.parse(verifier.explain(IN, BOT).claims[0].expires), expiry);
});

test("an exempt path is allowed, whatever its query", () => {
  for (const path of ["/robots.txt", `/robots.txt?${"q".repeat(100_000)}`]) {
    assert.equal(verifier.verify(OUT, BOT, { path }).action, "allow");
  }
});

test("a signed request's headers may come in any of the usual forms, and nothing in them makes it throw", () => {
  const checking = Verifier.fromBundle(compile(signed.config, signed.sources(Date.now())).bundle);
  const { ip, userAgent, url, headers } = signed.cases.find(({ verdict }) => verdict.evidence === "signature");
  const object = Object.fromEntries(headers);
  const distinct = Object.fromEntries(headers.map(([name, value]) => [name, [value]]));
  const forms = [headers, new Headers(headers), new Map(headers), object, distinct];
  for (const options of [
    ...forms.map((form) => ({ url: new URL(url), headers: form })),
    new Request(url, { headers }),
  ]) {
    assert.equal(checking.verify(ip, userAgent, options).evidence, "signature");
  }
  for (const odd of [
    1,
    "text",
    Symbol(),
    [1],
    [[1, Symbol()]],
    { "signature-input": {} },
    { ...object, Signature: null },
  ]) {
    assert.equal(checking.verify(ip, userAgent, { url, headers: odd }).evidence, null);
    assert.equal(checking.verify(ip, userAgent, { url: odd, method: odd, headers }).outcome, "unconfirmed");
  }
});

test("a caller cannot change the verdict that the next request gets", () => {
  for (const verdict of [verifier.verify(OUT, BOT), verifier.verify(OUT, BROWSER)]) {
    assert.throws(() => Object.assign(verdict, { outcome: "confirmed" }), TypeError);
    assert.throws(() => verdict.reasons.push("expired"), TypeError);
  }
});

test("a verdict gives its header and its rejection", () => {
  const header = `refuted;origin="${ORIGIN}";service="ExampleBot";reasons="exhaustive"`;
  assert.equal(verdictHeader(verifier.verify(OUT, BOT)), header);
  assert.deepEqual(rejection(verifier.verify(OUT, BOT)), {
    status: 403,
    headers: { "cache-control": "no-store", "content-type": "text/plain; charset=utf-8", "sailcheck-verdict": header },
    body: `Refused: this request claims to be ExampleBot, but ${ORIGIN} states that it does not send from your address.\n`,
  });
  assert.equal(rejection(verifier.verify(IN, BOT)), null);
  assert.throws(() => verdictHeader({ ...verifier.verify(OUT, BOT), outcome: "confirmed" }), /the verdict object/);
});

test("memory levels off over hundreds of bundles, and over many explanations", () => {
  // Each verifier touches 2 MB, so 300 that stayed would hold 600 MB.
  const script = `import { Verifier } from "sailcheck";
    const bundle = new Uint8Array([${bundle}]);
    const header = "ExampleBot".padStart(2e6);
    const before = process.memoryUsage.rss();
    let verifier;
    for (let round = 0; round < 300; round++) {
      verifier = Verifier.fromBundle(bundle);
      verifier.verify("${IN}", header);
    }
    const external = process.memoryUsage().external;
    for (let round = 0; round < 20000; round++) verifier.explain("${IN}", "ExampleBot");
    console.log(JSON.stringify([process.memoryUsage.rss() - before, process.memoryUsage().external - external]));`;
  const output = execFileSync(process.execPath, ["--input-type=module", "--eval", script], { cwd: installed() });
  const [byBundles, byExplanations] = JSON.parse(output);
  assert.ok(byBundles < 200e6, `grew by ${byBundles} bytes`);
  assert.ok(byExplanations < 1e6, `grew by ${byExplanations} bytes`);
});
