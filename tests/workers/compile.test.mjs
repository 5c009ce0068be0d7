// `lint` and `compile` of the packed package.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratch, shared, skipWithoutShared } from "../support/environment.mjs";
import { importInstalled } from "../support/package.mjs";
import { startWorkers } from "../support/workerd.mjs";
import { BOT, compile, configWith, documentWith, IN, lint, ORIGIN, SOURCE } from "./site.mjs";

const { Verifier } = await importInstalled("sailcheck");

const received = Date.now();
const compileBody = (body, config = configWith()) => compile(config, [{ url: SOURCE, body, received }]);
const reasons = ({ bundle }) => Verifier.fromBundle(bundle).verify(IN, BOT).reasons;
const codes = ({ diagnostics }) => diagnostics.map(({ code }) => code);

test("text, bytes and a file saved on Windows give the same bundle", () => {
  const windows = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
  const expected = compileBody(documentWith());
  assert.deepEqual(reasons(expected), []);
  for (const form of [windows, Buffer.from, (text) => new TextEncoder().encode(windows(text)).buffer]) {
    assert.deepEqual(compileBody(form(documentWith()), form(configWith())), expected);
  }
});

test("an invalid source is left out, with its place", () => {
  const result = compileBody(documentWith("10.0.0.0/8"));
  const [{ severity, source, line, column }] = result.diagnostics;
  assert.deepEqual({ severity, source, line, column }, { severity: "error", source: SOURCE, line: 7, column: 18 });
  assert.deepEqual(reasons(result), ["no-document"]);
});

test("an invalid configuration gives no bundle", () => {
  const { bundle, diagnostics } = compileBody(documentWith(), configWith('mdoe = "enforce"'));
  assert.equal(bundle, null);
  assert.match(diagnostics[0].message, /`mode`/);
});

test("a copy without a credible receipt counts as expired", () => {
  for (const stamp of [undefined, null, Number.NaN, "yesterday", received + 3_600_000, 1e300]) {
    const result = compile(configWith(), [{ url: SOURCE, body: documentWith(), received: stamp }]);
    assert.deepEqual([codes(result), reasons(result)], [["receipt-unknown"], ["expired"]]);
  }
});

test("documentation prefixes need `example`", () => {
  assert.deepEqual([lint(documentWith()).valid, lint(documentWith(), { example: true }).valid], [false, true]);
});

test("an argument of the wrong kind is named", () => {
  assert.throws(() => lint(null), /the document must be a string or bytes/);
  assert.throws(() => compile({}), /the configuration must be/);
  assert.throws(() => compileBody(undefined), /the body of https:\/\/example.com/);
  assert.throws(() => compile("", [{ body: "" }]), /`url`/);
});

test("the worst documents are accepted or refused as their names say", { skip: skipWithoutShared() }, async (t) => {
  const folder = scratch();
  execFileSync("python3", [shared("tools/worst-documents.py"), folder]);
  const site = await startWorkers({
    script: `import { lint } from "sailcheck/compile";
      export default { fetch: async (request) => Response.json(lint(await request.arrayBuffer()).valid) };`,
  });
  t.after(site.stop);
  const validInWorkerd = async (body) => (await site.fetch("/", { method: "POST", body })).json();

  const files = readdirSync(folder);
  assert.ok(files.length > 0);
  const sound = documentWith("11.0.0.0/24").replace("2001:db8:1", "2600:1");
  for (const file of files) {
    const body = readFileSync(join(folder, file));
    const valid = file.startsWith("valid-");
    assert.deepEqual([file, lint(body).valid, await validInWorkerd(body)], [file, valid, valid]);

    const { bundle } = compileBody(body, `publishers = [{ origin = "${ORIGIN}", services = ["Bot"] }]`);
    assert.ok(bundle.length < 2e6, file);
    assert.equal(Verifier.fromBundle(bundle).verify("11.0.0.1", "Bot").reasons.includes("no-document"), !valid, file);
    assert.deepEqual([lint(sound).valid, await validInWorkerd(sound)], [true, true], `after ${file}`);
  }
});
