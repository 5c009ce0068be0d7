// The signed cases through the command.

import assert from "node:assert/strict";
import { test } from "node:test";
import { checkAll, compileSuite, run } from "../command.mjs";
import { signed } from "./cases.mjs";

const bundle = compileSuite(signed);

test("check: signatures", async (t) => {
  const requests = signed.cases.map(({ ip, userAgent, method, url, headers }) => ({
    ip,
    userAgent,
    method,
    url,
    headers,
  }));
  const { explanations, headers } = checkAll(bundle, requests);
  assert.equal(explanations.length, signed.cases.length);
  for (const [index, { name, verdict, header }] of signed.cases.entries()) {
    await t.test(name, () => {
      const { claims, signatures = [], ...found } = explanations[index];
      assert.deepEqual(found, verdict);
      assert.equal(headers[index], header);
      for (const { status, step } of signatures) assert.equal(step === null, status === "verified");
    });
  }
});

test("check: a signer's developer sees the step that failed, and the base", () => {
  const { url, method, headers } = signed.cases.find(({ verdict }) => verdict.evidence === "signature");
  const lines = headers.flatMap(([name, value]) => ["--header", `${name}: ${value}`]);
  const check = (...options) => run(["check", "--bundle", bundle, "--method", method, ...lines, ...options]);
  assert.match(check("--url", url), /^confirmed: .* is verified\. Its base:\n {4}"@authority": example\.com\n/s);
  const moved = check("--url", "https://www.example.com/");
  assert.match(moved, /^unconfirmed: .* is invalid, at the step `signature`: the key .* did not sign this base/s);
  assert.match(moved, /\n {4}"@authority": www\.example\.com\n.*\n {4}"@signature-params": \(/s);
  assert.match(check("--url", "https://other.example/"), /unverified, at the step `site`: .*`other\.example`/);
  assert.match(check("--url", url, "--now", "2100-01-01T00:00:00Z"), /invalid, at the step `time`: it expired/);
});
