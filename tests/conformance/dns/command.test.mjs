// The cases of reverse DNS through the command, against a real server.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { after, before, describe, test } from "node:test";
import { command } from "../../support/environment.mjs";
import { compileSuite } from "../command.mjs";
import { answered, assertDenialsFail, DENIALS_WARNING, denied, stalled, startResolver } from "./cases.mjs";

describe("check: reverse DNS", { skip: answered.skip }, () => {
  let dns;
  before(async () => {
    dns = await startResolver();
  });
  after(() => dns.stop());

  /** One `check --batch`, and so one cache and one budget. `ask` gives the answer to a request. */
  function startBatch(t, suite, ...options) {
    const args = ["check", "--bundle", compileSuite(suite), "--resolver", dns.address, "--batch", "-", ...options];
    const child = spawn(command, args);
    t.after(() => child.kill());
    const answers = createInterface(child.stdout)[Symbol.asyncIterator]();
    async function ask({ ip, userAgent, path }) {
      child.stdin.write(`${JSON.stringify({ ip, userAgent, path })}\n`);
      return (await answers.next()).value;
    }
    return { child, ask };
  }

  test("each case has its verdict and its queries, and sent again causes none", async (t) => {
    const { ask } = startBatch(t, answered);
    for (const expected of answered.cases) {
      await t.test(expected.name, async () => {
        const { claims, dns: found, ...verdict } = JSON.parse(await ask(expected));
        assert.deepEqual(verdict, expected.verdict);
        const queries = [...new Set(dns.takeQueries())];
        if (expected.queries) assert.deepEqual(queries, expected.queries);
        assert.equal(JSON.parse(await ask(expected)).outcome, verdict.outcome);
        assert.deepEqual(dns.takeQueries(), []);
      });
    }
  });

  test("--no-dns asks nothing, and refutes nothing by DNS", async (t) => {
    const { ask } = startBatch(t, answered, "--no-dns", "--format", "text");
    for (const request of answered.cases) assert.doesNotMatch(await ask(request), /"dns"|failed-verification/);
    assert.deepEqual(dns.takeQueries(), []);
  });

  test("a flood from one network stays within the budget, and a confirmed crawler stays confirmed", async (t) => {
    const { ask, child } = startBatch(t, answered, "--format", "text");
    const crawler = answered.cases.find(({ verdict }) => verdict.evidence === "dns");
    assert.equal(await ask(crawler), crawler.header);
    dns.takeQueries();
    const started = Date.now();
    for (let host = 1; host <= 2000; host++) await ask({ ...crawler, ip: `2600:1:2:3::${host.toString(16)}` });
    const periods = Math.ceil((Date.now() - started + 1) / 10_000);
    const queries = dns.takeQueries().length;
    assert.ok(queries >= 64 && queries <= 64 * periods, `${queries} queries in ${periods} periods`);
    assert.equal(await ask(crawler), crawler.header);
    assert.deepEqual(dns.takeQueries(), []);
    child.stdin.end();
    const [warning, [status]] = await Promise.all([text(child.stderr), once(child, "exit")]);
    assert.match(warning, new RegExp(`limit on lookups for ${2000 - queries} requests`));
    assert.equal(status, 0);
  });

  test("a resolver that denies every name refutes nobody, and the user is warned", async (t) => {
    const { ask, child } = startBatch(t, denied, "--format", "text");
    await assertDenialsFail(dns, async (each) => assert.equal(await ask(each), each.header, each.name));
    child.stdin.end();
    assert.match(await text(child.stderr), DENIALS_WARNING);
  });

  test("a resolver that gives no answer refutes and confirms nothing", async (t) => {
    const { ask } = startBatch(t, stalled, "--format", "text");
    for (const expected of stalled.cases) assert.equal(await ask(expected), expected.header, expected.name);
  });
});
