// The guard on workerd with DNS over HTTPS. A real server stands in for the resolver that it asks by default.

import assert from "node:assert/strict";
import { test } from "node:test";
import { answered, assertDenialsFail, denied, stalled, startResolver } from "../conformance/dns/cases.mjs";
import { asCloudflare, assertAnswer, sendCase } from "../support/cases.mjs";
import { assertDnsCases } from "../support/guarded-dns.mjs";
import { startWorkers } from "../support/workerd.mjs";
import { compile, until } from "./site.mjs";

const { skip } = answered;
const genuine = answered.cases.find(({ verdict }) => verdict.evidence === "dns" && verdict.service === "YandexBot");

async function start(t, suite, outbound, options = "{}") {
  const script = `import { guard } from "sailcheck/workers";
    export default { fetch: guard((request) => new Response(request.headers.get("sailcheck-verdict")), ${options}) };`;
  const site = await startWorkers({ script, outbound });
  t.after(site.stop);
  await site.kv.put("bundle", compile(suite.config, suite.sources(Date.now())).bundle);
  await until(async () => (await (await site.fetch("/")).text()) === "no-claim");
  return (each) => sendCase(site.url.port, each, asCloudflare);
}

async function startRelay(t, endpoint) {
  const dns = await startResolver();
  t.after(dns.stop);
  const outbound = async (request) => {
    const { origin, pathname, search } = new URL(request.url);
    assert.equal(origin + pathname, endpoint);
    const headers = { accept: request.headers.get("accept") };
    const response = await fetch(dns.url + search, { headers }).catch(() => new Response(null, { status: 502 }));
    return new Response(await response.text(), { status: response.status });
  };
  return { dns, outbound };
}

test("the cases of reverse DNS, with no setting", { skip }, async (t) => {
  const { dns, outbound } = await startRelay(t, "https://cloudflare-dns.com/dns-query");
  await assertDnsCases(dns, (suite) => start(t, suite, outbound), { isCloudflare: true });
});

test("another resolver is tested, and refutes nobody if it denies every name", { skip }, async (t) => {
  const { dns, outbound } = await startRelay(t, "https://resolver.example/resolve");
  const ask = await start(t, denied, outbound, '{ resolver: "https://resolver.example/resolve" }');
  await assertDenialsFail(dns, async (each) => assertAnswer(await ask(each), each));
});

test("a lookup outlasts its request, and serves the next", { skip }, async (t) => {
  const { dns, outbound } = await startRelay(t, "https://resolver.example/resolve");
  const ask = await start(t, stalled, outbound, '{ resolver: "https://resolver.example/resolve" }');
  dns.behave("slow");
  assert.match((await ask(genuine)).body, /^indeterminate.*no-dns/);
  dns.behave("honest");
  await until(async () => (await ask(genuine)).body === genuine.header);
  assert.deepEqual(dns.takeQueries(), genuine.queries);
});

const NO_ANSWERS = {
  "a status of 500": () => new Response("{}", { status: 500 }),
  "a page": () => new Response("<!doctype html>"),
  "JSON of another kind": () => Response.json({ error: "quota" }),
  "a truncated answer": () => Response.json({ Status: 3, TC: true }),
  "a redirect": () => Response.redirect("https://elsewhere.example/"),
};

test("what is no answer refutes nobody, and costs one subrequest", { skip }, async (t) => {
  let answer;
  let subrequests = 0;
  const ask = await start(t, answered, () => ++subrequests && answer());
  for (const [index, [name, fault]] of Object.entries(NO_ANSWERS).entries()) {
    answer = fault;
    const verdict = { action: "allow" };
    const header = 'indeterminate;origin="https://yandex.com";service="YandexBot";category="search";reasons="no-dns"';
    assertAnswer(await ask({ ...genuine, path: "/", ip: `12.${index}.0.1` }), { name, verdict, header });
    assert.equal(subrequests, index + 1, name);
  }
});
