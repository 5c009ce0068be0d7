// The guard on workerd with real KV: addresses, the header, rejections and caches.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { root, shared, skipWithoutShared } from "../support/environment.mjs";
import { importInstalled } from "../support/package.mjs";
import { startWorkers } from "../support/workerd.mjs";
import { BOT, BROWSER, bundleWith, compile, IN, OUT, until } from "./site.mjs";

const PROXY = "198.51.100.1";
const bundle = bundleWith({ policy: 'mode = "enforce"\nproxies = ["198.51.100.0/24"]' });

const from = (address, userAgent, more) => ({
  headers: { "cf-connecting-ip": address, "user-agent": userAgent, ...more },
});

/** Starts Workers and waits until the first has the bundle. */
async function startSite(bytes, ...workers) {
  const site = await startWorkers(...workers);
  after(site.stop);
  await site.kv.put("bundle", bytes);
  await until(async () => (await (await site.fetch("/", from(OUT, BROWSER))).text()).includes("no-claim"));
  return site;
}

/** The Worker passes requests on to an origin that tells what it received. */
const site = await startSite(bundle, {
  script: `import { guard } from "sailcheck/workers";
    export default { fetch: guard((request) => {
      if (!request.cf?.colo) throw new Error("the request lost its cf");
      return fetch(request);
    }) };`,
  outbound: async (request) =>
    Response.json({
      method: request.method,
      url: request.url,
      body: await request.text(),
      ...Object.fromEntries(request.headers),
    }),
});

const atOrigin = async (path, init) => (await site.fetch(path, init)).json();

async function verdictOn(init) {
  const response = await site.fetch("/", init);
  const body = await response.text();
  const header = response.ok ? JSON.parse(body)["sailcheck-verdict"] : response.headers.get("sailcheck-verdict");
  return header.replace(/;origin=.*;service="\w+"/, "");
}

const REFUTED = 'refuted;reasons="exhaustive"';
const NO_ADDRESS = 'indeterminate;reasons="no-address"';

test("the origin gets the request whole, with the verdict", async () => {
  const init = { ...from(IN, BOT, { cookie: "a=b" }), method: "POST", body: "é".repeat(100_000) };
  const { method, url, body, cookie, "sailcheck-verdict": verdict } = await atOrigin("/a?b=c", init);
  assert.deepEqual([method, url, body, cookie], ["POST", "https://site.example/a?b=c", init.body, "a=b"]);
  assert.equal(verdict, 'confirmed;origin="https://example.com";service="ExampleBot"');
});

test("an impostor gets one line that no cache may keep", async () => {
  const response = await site.fetch("/", from(OUT, BOT));
  assert.deepEqual([response.status, response.headers.get("cache-control")], [403, "no-store"]);
  assert.match(await response.text(), /^Refused: .*ExampleBot.*\n$/);
});

test("an impostor may read robots.txt, labelled", async () => {
  assert.match((await atOrigin("/robots.txt?x", from(OUT, BOT)))["sailcheck-verdict"], /^refuted/);
});

test("a client's own verdict never reaches the origin", async () => {
  const forged = ["Sailcheck-Verdict", "SAILCHECK-VERDICT", "Sailcheck_Verdict"].map((name) => [name, "confirmed"]);
  for (const [path, userAgent] of Object.entries({ "/": BROWSER, "/robots.txt": BOT })) {
    for (const copies of [1, 3]) {
      const headers = [...Object.entries(from(OUT, userAgent).headers), ...forged.slice(0, copies)];
      assert.doesNotMatch(JSON.stringify(await atOrigin(path, { headers })), /confirmed/);
    }
  }
});

test("a client cannot choose its address", async () => {
  for (const name of ["x-forwarded-for", "x-real-ip", "true-client-ip", "cf-connecting-ipv6"]) {
    assert.equal(await verdictOn(from(OUT, BOT, { [name]: IN })), REFUTED, name);
  }
});

test("Cloudflare's forms of an address", async () => {
  assert.match(await verdictOn(from(`::ffff:${IN}`, BOT)), /^confirmed/);
  assert.match(await verdictOn(from("250.1.2.3", BOT, { "cf-connecting-ipv6": "2001:db8:1::1" })), /^confirmed/);
  assert.equal(await verdictOn(from("250.1.2.3", BOT, { "cf-connecting-ipv6": "2001:db8:2::1" })), REFUTED);
});

test("a proxy's address refutes nothing, and is logged once", async () => {
  for (const address of ["10.0.0.5", PROXY, "250.1.2.3", "2a06:98c0:3600::103"]) {
    assert.equal(await verdictOn(from(address, BOT)), NO_ADDRESS, address);
  }
  const warnings = () => site.logs.filter(({ message }) => message.includes("`proxies`"));
  await until(() => warnings().length > 0);
  assert.equal(warnings().length, 1);
});

test("outside Cloudflare the address comes from the site's function alone", async (t) => {
  const { guard } = await importInstalled("sailcheck/workers");
  const warn = t.mock.method(console, "warn", () => {});
  const outcomeWith = async (address) => {
    const echo = (_request, _env, _context, verdict) => new Response(verdict.outcome);
    const handler = guard(echo, { address, bundle: () => bundle });
    const request = () => handler(new Request("https://site.example/robots.txt", from(IN, BOT)), { peer: OUT });
    await request();
    return (await request()).text();
  };
  assert.equal(await outcomeWith(undefined), "indeterminate");
  assert.equal(await outcomeWith((_request, env) => env.peer), "refuted");
  assert.equal(await outcomeWith(() => IN), "confirmed");
  assert.equal(await outcomeWith(() => null), "indeterminate");
  assert.equal(await outcomeWith(() => assert.fail("no peer")), "indeterminate");
  const warnings = warn.mock.calls.map((call) => call.arguments.join(" "));
  assert.equal(warnings.length, 3);
  assert.match(warnings[0], /not come from Cloudflare.*`address`/);
  assert.match(warnings[2], /no peer/);
  assert.throws(() => guard(() => {}, { address: "x-real-ip" }), /`address` must be a function/);
});

const example = { name: "example", file: join(root, "examples/worker/index.ts") };

test("behind a shared cache, the example gives no visitor another's answer", async () => {
  const cache = {
    env: { SITE: { type: "worker", worker: "example" } },
    script: `export default { async fetch(request, env) {
      const kept = await caches.default.match(request.url);
      if (kept) return new Response(kept.body, { status: kept.status, headers: { "x-cache": "hit" } });
      const response = await env.SITE.fetch(request);
      await caches.default.put(request.url, response.clone());
      return response;
    } };`,
  };
  const cached = await startSite(bundle, cache, example);
  const visit = async (path, ...client) => {
    const response = await cached.fetch(path, from(...client));
    await response.text();
    return `${response.status} ${response.headers.get("x-cache") ?? "miss"}`;
  };
  assert.equal(await visit("/about", OUT, BOT), "403 miss");
  assert.equal(await visit("/about", OUT, BROWSER), "200 miss");
  assert.equal(await visit("/about", OUT, BROWSER), "200 hit");

  assert.equal(await visit("/for-crawlers", IN, BOT), "200 miss");
  assert.equal(await visit("/for-crawlers", OUT, BROWSER), "403 miss");
  assert.equal(await visit("/for-crawlers", IN, BOT), "200 miss");
});

test("the example, with its configuration, on the published document", { skip: skipWithoutShared() }, async () => {
  const body = readFileSync(shared("data/sail/claude.com.toml"));
  const copy = { url: "https://claude.com/.well-known/sail", body, received: Date.now() };
  const real = await startSite(
    compile(readFileSync(join(root, "examples/worker/sailcheck.toml")), [copy]).bundle,
    example,
  );
  const outcome = async (...client) => (await (await real.fetch("/", from(...client))).json()).outcome;
  assert.equal(await outcome("34.31.25.14", "Claude-Agent/1.0"), "confirmed");
  assert.equal(await outcome("34.31.25.15", "Claude-Agent/1.0"), "refuted");
  assert.equal(await outcome("34.31.25.14", BROWSER), "no-claim");
});
