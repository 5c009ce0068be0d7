// What only Node's own way to DNS can show: the order of servers, TTLs, warnings and the budget.

import assert from "node:assert/strict";
import { Resolver } from "node:dns/promises";
import { test } from "node:test";
import { answered, assertDenialsFail, DENIALS_WARNING, startResolver } from "../conformance/dns/cases.mjs";
import { assertAnswer, sendCase } from "../support/cases.mjs";
import { serve } from "../support/envoy.mjs";
import { importInstalled } from "../support/package.mjs";

const { compile } = await importInstalled("sailcheck/compile");
const { guard } = await importInstalled("sailcheck/node");

const { skip } = answered;
const caseOf = (rule) => answered.cases.find(({ name }) => name.startsWith(rule));
const [genuine, impostor] = ["a crawler without lists", "CIDRAM 544"].map(caseOf);

async function startServer(t, records) {
  const dns = await startResolver(records);
  t.after(dns.stop);
  return dns;
}

async function startGuard(t, resolver) {
  const warnings = [];
  t.mock.method(console, "warn", (warning) => warnings.push(warning));
  const { bundle } = compile(answered.config, answered.sources(Date.now()));
  const check = guard({ bundle: () => bundle, address: ({ headers }) => headers["test-peer"], resolver });
  const { port, stop } = await serve((request, response) =>
    check(request, response, () => response.end(request.headers["sailcheck-verdict"])),
  );
  t.after(stop);
  const ask = (each) => sendCase(port, each, "test-peer");
  return { ask, assertCase: async (each) => assertAnswer(await ask(each), each), warnings };
}

function resolverFor(...servers) {
  const resolver = new Resolver();
  resolver.setServers(servers.map(({ address }) => address));
  return resolver;
}

test("a server is asked only if those before it fail", { skip }, async (t) => {
  const servers = [await startServer(t), await startServer(t)];
  for (const [behaviour, queries] of Object.entries({
    honest: [2, 0],
    refused: [1, 2],
    denying: [1, 2],
    dead: [1, 2],
  })) {
    servers[0].behave(behaviour);
    await (await startGuard(t, resolverFor(...servers))).assertCase(genuine);
    const counts = servers.map((dns) => dns.takeQueries().length);
    assert.deepEqual(counts, queries, behaviour);
  }
});

test("a resolver that denies every name causes one warning", { skip }, async (t) => {
  const dns = await startServer(t);
  const { assertCase, warnings } = await startGuard(t, dns.address);
  await assertDenialsFail(dns, assertCase);
  assert.equal(warnings.filter((warning) => DENIALS_WARNING.test(warning)).length, 1);
});

test("an answer is kept for its TTL", { skip }, async (t) => {
  const dns = await startServer(t, [
    "5.255.251.1 120 PTR ttl.spider.yandex.com",
    "ttl.spider.yandex.com A 5.255.251.1",
  ]);
  const { assertCase } = await startGuard(t, dns.address);
  t.mock.timers.enable({ apis: ["Date"], now: Date.now() });
  // The zone's negative TTL is 600 seconds.
  for (const [each, seconds] of [
    [{ ...genuine, ip: "5.255.251.1" }, 120],
    [impostor, 600],
  ]) {
    const isAsked = [];
    for (const step of [0, seconds - 1, 1]) {
      t.mock.timers.tick(step * 1000);
      await assertCase(each);
      isAsked.push(dns.takeQueries().length > 0);
    }
    assert.deepEqual(isAsked, [true, false, true]);
  }
});

test("a resolver that has only the methods confirms, and its missing name refutes nobody", { skip }, async (t) => {
  const real = resolverFor(await startServer(t));
  const methods = ["resolvePtr", "resolve4", "resolve6"].map((name) => [name, real[name].bind(real)]);
  const { ask, assertCase } = await startGuard(t, Object.fromEntries(methods));
  await assertCase(genuine);
  assert.match((await ask(impostor)).body, /^unconfirmed/);
});

test("a flood from eight networks is looked up in full, and so is a new crawler", { skip }, async (t) => {
  const dns = await startServer(t);
  const { ask, assertCase } = await startGuard(t, dns.address);
  // The clock stands still, so all of it falls into one period of the budget.
  t.mock.timers.enable({ apis: ["Date"], now: Date.now() });
  for (let host = 1; host <= 64; host++) {
    await Promise.all(
      Array.from({ length: 8 }, (_, network) => ask({ ...impostor, ip: `2600:2:${network}::${host}` })),
    );
  }
  assert.equal(dns.takeQueries().length, 8 * 64);
  await assertCase(genuine);
});
