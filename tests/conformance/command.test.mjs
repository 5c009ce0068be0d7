// The conformance table through the command.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { command } from "../support/environment.mjs";
import { checkAll, compileSuite } from "./command.mjs";
import { describeClaim, documents, suites } from "./table.mjs";

for (const suite of suites) {
  test(`check: ${suite.name}`, { skip: suite.skip }, () => {
    const requests = suite.cases.map(({ ip, userAgent, path, url }) => ({ ip, userAgent, path, url }));
    const { explanations, headers } = checkAll(compileSuite(suite), requests);
    assert.equal(explanations.length, suite.cases.length);
    for (const [index, expected] of suite.cases.entries()) {
      const { claims, shared, limit, robots, ...verdict } = explanations[index];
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
