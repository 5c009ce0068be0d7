// The conformance table through the command.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { command, scratch } from "../support/environment.mjs";
import { describeClaim, documents, suites } from "./table.mjs";

const run = (args, input) => execFileSync(command, args, { input, encoding: "utf8", stdio: "pipe" });

for (const suite of suites) {
  test(`check: ${suite.name}`, { skip: suite.skip }, () => {
    const folder = scratch();
    const bundle = join(folder, "bundle");
    run(["compile", "--config", suite.writeSite(folder, Date.now()), "--out", bundle]);

    const batch = suite.cases.map(({ ip, userAgent, path }) => JSON.stringify({ ip, userAgent, path })).join("\n");
    const [explanations, headers] = ["json", "text"].map((format) =>
      run(["check", "--bundle", bundle, "--batch", "-", "--format", format], batch).trimEnd().split("\n"),
    );
    assert.equal(explanations.length, suite.cases.length);
    for (const [index, expected] of suite.cases.entries()) {
      const { claims, ...verdict } = JSON.parse(explanations[index]);
      assert.deepEqual({ name: expected.name, ...verdict }, { name: expected.name, ...expected.verdict });
      assert.equal(headers[index], expected.header, expected.name);
      if (expected.claims) assert.deepEqual(claims.map(describeClaim), expected.claims, expected.name);
    }
  });
}

test("lint: documents", () => {
  for (const { name, text, example, valid, codes } of documents) {
    const args = ["lint", "-", "--format", "json", ...(example ? ["--example"] : [])];
    const { status, stdout } = spawnSync(command, args, { input: text });
    const report = JSON.parse(stdout);
    assert.deepEqual([name, status, report.valid], [name, valid ? 0 : 1, valid]);
    const found = report.diagnostics.map(({ code }) => code);
    for (const code of codes) assert.ok(found.includes(code), `${name}: ${code} is not among ${found}`);
  }
});
