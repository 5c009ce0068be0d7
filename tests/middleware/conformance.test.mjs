// The conformance cases through the middleware: all of them in Node, and DNS, signatures and rules on every runtime.

import assert from "node:assert/strict";
import { test } from "node:test";
import { answered, startResolver } from "../conformance/dns/cases.mjs";
import { signed } from "../conformance/signatures/cases.mjs";
import { suites } from "../conformance/table.mjs";
import { assertAnswer, fitsHttp, sendCase } from "../support/cases.mjs";
import { serve } from "../support/envoy.mjs";
import { assertDnsCases } from "../support/guarded-dns.mjs";
import { importInstalled } from "../support/package.mjs";
import { SERVERS, saved, startServer, untilVerdict } from "./servers.mjs";

const { compile } = await importInstalled("sailcheck/compile");
const { guard } = await importInstalled("sailcheck/node");

const bundleOf = (suite) => compile(suite.config, suite.sources(Date.now())).bundle;

async function startHere(t, suite, resolver) {
  t.mock.method(console, "warn", () => {});
  const bundle = bundleOf(suite);
  const check = guard({ bundle: () => bundle, address: ({ headers }) => headers["test-peer"], resolver });
  const { port, stop } = await serve((request, response) =>
    check(request, response, () => response.end(request.headers["sailcheck-verdict"])),
  );
  t.after(stop);
  return (each) => sendCase(port, each, "test-peer");
}

for (const suite of suites) {
  test(`Node: ${suite.name}`, { skip: suite.skip }, async (t) => {
    const ask = await startHere(t, suite, false);
    for (const each of suite.cases.filter(fitsHttp)) assertAnswer(await ask(each), each);
  });
}

async function withDns(t, run, options) {
  const dns = await startResolver();
  t.after(dns.stop);
  await assertDnsCases(dns, (suite) => run(suite, dns), options);
}

for (const form of ["address", "url"]) {
  test(`Node: reverse DNS, with a \`resolver\` by its ${form}`, { skip: answered.skip }, (t) =>
    withDns(t, (suite, dns) => startHere(t, suite, dns[form])),
  );
}

for (const [name, command] of Object.entries(SERVERS)) {
  async function start(t, suite, env) {
    const server = await startServer(t, command, saved(bundleOf(suite)), env);
    await untilVerdict(server.ask, {}, "no-claim");
    return (each) => sendCase(server.port, each, "test-peer");
  }

  test(`${name}: signatures and rules`, async (t) => {
    const ask = await start(t, signed);
    for (const each of signed.cases) assertAnswer(await ask(each), each);
  });

  if (!["Node's http", "Hono on Deno", "Hono on Bun"].includes(name)) continue;
  test(`${name}: reverse DNS, by the platform's resolver`, { skip: answered.skip }, (t) =>
    withDns(t, (suite, dns) => start(t, suite, { RESOLVER: dns.address, RESOLVER_URL: dns.url }), {
      isCloudflare: name.endsWith("Deno"),
    }),
  );
}

test("Deno: a server that is asked through node:dns confirms, and its outage refutes nobody", {
  skip: answered.skip,
}, async (t) => {
  const dns = await startResolver();
  t.after(dns.stop);
  const command = SERVERS["The guard of Workers on Deno"].toSpliced(2, 0, "--allow-sys=networkInterfaces");
  const server = await startServer(t, command, saved(bundleOf(answered)), { SERVER: dns.address });
  await untilVerdict(server.ask, {}, "no-claim");
  const cases = answered.cases.filter(({ name }) => /SERVFAIL|CIDRAM 637/.test(name));
  assert.ok(cases.length >= 2);
  for (const each of cases) assertAnswer(await sendCase(server.port, each, "test-peer"), each);
});
