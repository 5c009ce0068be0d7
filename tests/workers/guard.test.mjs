// The guard on workerd with real KV: addresses, the header, rejections and caches.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { importInstalled } from "../support/package.mjs";
import { LOOKALIKES, skipWithoutPhp, startPhp } from "../support/php.mjs";
import { startWorkers } from "../support/workerd.mjs";
import { BOT, BROWSER, bundleWith, IN, OUT, until } from "./site.mjs";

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

test("a client's own verdict never reaches PHP", { skip: skipWithoutPhp() }, async (t) => {
  const php = await startPhp();
  t.after(php.close);
  const script = `import { guard } from "sailcheck/workers";
    export default { fetch: guard((request) => fetch(request)) };`;
  const outbound = async ({ headers }) => new Response(await (await fetch(php.url, { headers: [...headers] })).text());
  const front = await startSite(bundle, { script, outbound });
  const forged = [
    ["Sailcheck-Verdict", "x"],
    ...[...LOOKALIKES, "_sail-check..verdict"].map((name) => [name, "confirmed"]),
  ];
  for (const [path, userAgent] of Object.entries({ "/": BROWSER, "/robots.txt": BOT })) {
    const headers = [...Object.entries(from(OUT, userAgent).headers), ...forged];
    const seen = await (await front.fetch(path, { headers })).json();
    assert.match(seen.verdict, /^(no-claim|refuted)/);
    assert.doesNotMatch(JSON.stringify(seen), /confirmed/);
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
  for (const address of ["10.0.0.5", PROXY, "172.64.0.1", "250.1.2.3", "2a06:98c0:3600::103"]) {
    assert.equal(await verdictOn(from(address, BOT)), NO_ADDRESS, address);
  }
  const warnings = () => site.logs.filter(({ message }) => message.includes("a proxy's"));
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
});

test("a mistake in the options throws at once, and names the option", async () => {
  const { guard } = await importInstalled("sailcheck/workers");
  const wrong = (options) => () => guard(() => {}, options);
  assert.throws(wrong({ adress: () => IN }), /no option `adress`; it takes bundle, address, onVerdict, resolver/);
  assert.throws(wrong({ address: "x-real-ip" }), /`address` must be a function/);
  assert.throws(wrong({ onVerdict: true }), /`onVerdict` must be a function/);
  assert.throws(wrong({ resolver: "dns.example" }), /`resolver` is neither a URL nor an IP address/);
  assert.throws(wrong({ resolver: "tls://dns.example" }), /URL in `resolver`/);
  assert.throws(wrong({ resolver: {} }), /`resolver` must be/);
  assert.throws(() => guard({}), /`handler` must be a function/);
});

test("`onVerdict` hears of rejections too, and neither its failure nor its delay reaches a visitor", async () => {
  const reporting = await startSite(bundle, {
    script: `import { guard } from "sailcheck/workers";
      const heard = [];
      function onVerdict({ outcome, service }, request, env, context) {
        if (service) heard.push([outcome, request.headers.get("x-fault"), "SAILCHECK" in env, "waitUntil" in context]);
        if (request.headers.get("x-fault") === "throws") throw new Error("no dataset");
        if (request.headers.get("x-fault") === "rejects") return Promise.reject(new Error("no dataset"));
        if (request.headers.get("x-fault") === "hangs") return new Promise(() => {});
      }
      export default { fetch: guard((_, __, ___, verdict) => Response.json([verdict.outcome, heard]), { onVerdict }) };`,
  });
  const expected = [];
  for (const fault of ["throws", "rejects", "hangs"]) {
    for (const [address, status, outcome] of [
      [IN, 200, "confirmed"],
      [OUT, 403, "refuted"],
    ]) {
      assert.equal((await reporting.fetch("/", from(address, BOT, { "x-fault": fault }))).status, status);
      expected.push([outcome, fault, true, true]);
    }
  }
  assert.deepEqual((await (await reporting.fetch("/")).json())[1], expected);
  await until(() => reporting.logs.some(({ message }) => /`onVerdict` failed.*no dataset/.test(message)));
});

for (const date of ["2024-01-01", undefined]) {
  test(`a granted request passes the zone's cache by, under the compatibility date ${date ?? "of today"}`, async () => {
    const policy = 'mode = "enforce"\n[[rules]]\nname = "full-text"\npaths = ["/articles/*"]\naction = "grant"';
    const granting = await startSite(bundleWith({ policy }), {
      date,
      script: `import { guard } from "sailcheck/workers";
        export default { fetch: guard(async (request) => {
          const response = await fetch(request);
          const passes = request.cache === "no-store" || request.cf.cacheTtlByStatus?.["100-599"] < 0;
          return request.url.endsWith("?report") ? Response.json([passes, Boolean(request.cf.colo)]) : response;
        }) };`,
      outbound: ({ headers }) =>
        new Response(headers.get("sailcheck-verdict"), {
          headers: { "cache-control": "public, s-maxage=60", "cdn-cache-control": "max-age=60", "x-other": "kept" },
        }),
    });
    const seen = async (path, ...client) => {
      const { headers } = await granting.fetch(path, from(...client));
      const report = await (await granting.fetch(`${path}?report`, from(...client))).json();
      return [...["cache-control", "cdn-cache-control", "x-other"].map((name) => headers.get(name)), ...report];
    };
    const ordinary = ["public, s-maxage=60", "max-age=60", "kept", false, true];
    assert.deepEqual(await seen("/articles/1", IN, BOT), ["private, no-store", null, "kept", true, true]);
    assert.deepEqual(await seen("/articles/1", IN, BROWSER), ordinary);
    assert.deepEqual(await seen("/", IN, BOT), ordinary);
  });
}
