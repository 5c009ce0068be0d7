// Reverse DNS: Envoy asks `sailcheck serve`, which asks a real DNS server.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { answered, assertDenialsFail, denied, stalled, startResolver } from "../conformance/dns/cases.mjs";
import { reverseName } from "../support/dns.mjs";
import { command, scratch } from "../support/environment.mjs";
import { cluster, listener, sailcheckFilter, skipWithoutEnvoy, startEnvoy, until } from "../support/envoy.mjs";
import { BROWSER, compile, inline, plainly, startBundleServer } from "./bundles.mjs";
import { assertAnswers } from "./cases.mjs";
import { startServe } from "./serve.mjs";

/** A genuine YandexBot for each test, so that none meets another's answer in a cache. */
const yandex = (number) => ({ ip: `5.255.250.${number}`, userAgent: "YandexBot/3.0" });
const hostOf = (ip) => `${ip.replaceAll(".", "-")}.spider.yandex.com`;
const roundTrip = (ip, host = hostOf(ip)) => [`${ip} PTR ${host}`, `${host} A ${ip}`];

const YANDEX = 'origin="https://yandex.com";service="YandexBot";category="search"';
const GOOGLE = 'origin="https://www.google.com";service="Googlebot";category="search"';
const CONFIRMED = `confirmed;${YANDEX};evidence="dns"`;
const NO_DNS = `indeterminate;${YANDEX};reasons="no-dns"`;

/** A new site that enforces. It takes two names and a local copy of Google's list, so that nothing is fetched. */
function initSite() {
  const cwd = scratch();
  const config = join(cwd, "sailcheck.toml");
  execFileSync(command, ["init"], { cwd, stdio: "pipe" });
  const edited = readFileSync(config, "utf8")
    .replace(/^mode = "observe"/m, 'mode = "enforce"')
    .replace(/^categories = \["all"\]/m, "categories = []")
    .replace(/^names = \[\]/m, 'names = ["Googlebot", "YandexBot"]');
  assert.match(edited, /^categories = \[\]/m);
  writeFileSync(config, edited);
  const [{ url, body }] = answered.sources(Date.now());
  writeFileSync(join(cwd, "google.json"), body);
  appendFileSync(config, `[[catalogue.copies]]\nurl = "${url}"\nfile = "google.json"\nreceived = "mtime"\n`);
  execFileSync(command, ["sync"], { cwd, stdio: "pipe" });
  return { config, bundle: readFileSync(join(cwd, "sailcheck.bundle")) };
}

describe("reverse DNS", { skip: skipWithoutEnvoy() || answered.skip }, () => {
  let dns;
  let envoy;
  /** By the names of their clusters. Each has a listener and a plug-in of that name too. */
  const servers = {};

  before(async () => {
    const genuine = Array.from({ length: 20 }, (_, number) => roundTrip(yandex(number).ip));
    dns = await startResolver([...genuine.flat(), ...roundTrip("66.249.99.1", "crawl-66-249-99-1.googlebot.com")]);
    const config = answered.writeSite(scratch(), Date.now());
    const [bundle, site] = [compile(config), initSite()];
    servers[answered.name] = await startServe(config, { dns });
    servers[stalled.name] = await startServe(stalled.writeSite(scratch(), Date.now()), { dns });
    servers[denied.name] = await startServe(denied.writeSite(scratch(), Date.now()), { dns });
    servers.new = await startServe(site.config, { dns });
    servers.static = await startBundleServer(plainly(bundle));
    servers.faulty = await startBundleServer(plainly(bundle));

    const plugins = {
      ...Object.fromEntries(Object.keys(servers).map((name) => [name, { bundle: { cluster: name } }])),
      synced: inline(site.bundle, { dns: { cluster: "new" } }),
      alone: inline(bundle),
      counted: inline(bundle, { dns: { cluster: answered.name } }),
      unknown: inline(bundle, { dns: { cluster: "unknown" } }),
    };
    envoy = await startEnvoy({
      listeners: Object.entries(plugins).map(([name, plugin]) => listener(name, [sailcheckFilter(plugin, name)])),
      clusters: Object.entries(servers).map(([name, { port }]) => cluster(name, port)),
    });
    for (const to of Object.keys(servers)) await envoy.untilVerdict({ ...BROWSER, to }, "no-claim");
  });
  after(() => Promise.all([envoy, dns, ...Object.values(servers)].map((it) => it?.stop())));

  const verdictOn = async (request, to = answered.name) => (await envoy.request({ ...request, to })).verdict;
  const untilWarned = (pattern) => until(`${pattern}`, () => envoy.warnings().some((line) => pattern.test(line)));

  /** Holds the resolver's answer for an address back, until the function that this returns is called. */
  function hold({ ip }) {
    dns.takeQueries();
    dns.behave("slow", ip);
    return () => dns.behave("honest", ip);
  }
  const untilAsked = ({ ip }) => until("the query", () => dns.takeQueries().includes(reverseName(ip)));
  const untilActive = (count) =>
    until(`${count} requests to be open`, async () => {
      const name = `http.${answered.name}.downstream_rq_active`;
      return (await envoy.statistics(name))[name] === count;
    });

  test("the conformance cases, and no query when they come again", async () => {
    for (const row of answered.cases) {
      await assertAnswers(envoy, answered, row);
      const queries = [...new Set(dns.takeQueries())];
      if (row.queries) assert.deepEqual(queries, row.queries, row.name);
    }
    // A failure is kept for ten seconds only.
    for (const row of answered.cases.filter(({ verdict }) => ["confirmed", "refuted"].includes(verdict.outcome))) {
      await assertAnswers(envoy, answered, row);
      assert.deepEqual(dns.takeQueries(), [], row.name);
    }
  });

  test("a resolver that denies every name refutes nobody", () =>
    assertDenialsFail(dns, (row) => assertAnswers(envoy, denied, row)));

  test("after `init`, with `serve` or `sync`, a false Googlebot is refuted and genuine crawlers are confirmed", async () => {
    const google = (ip) => ({
      ip,
      userAgent: "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)",
    });
    for (const to of ["new", "synced"]) {
      for (const [request, status, verdict] of [
        [google("11.0.9.9"), 403, `refuted;${GOOGLE};reasons="failed-verification"`],
        [google("66.249.66.1"), 200, `confirmed;${GOOGLE}`],
        [google("66.249.99.1"), 200, `confirmed;${GOOGLE};evidence="dns"`],
        [yandex(0), 200, CONFIRMED],
      ]) {
        // On a busy machine the first answer may come after the default wait.
        await envoy.untilVerdict({ ...request, to }, verdict);
        assert.equal((await envoy.request({ ...request, to })).status, status);
      }
    }
  });

  test("a hundred requests on three threads cause one lookup, and hold nobody else up", async () => {
    const crawler = yandex(1);
    const release = hold(crawler);
    const verdicts = Promise.all(Array.from({ length: 100 }, () => verdictOn(crawler)));
    await untilActive(100);
    assert.equal(await verdictOn(BROWSER), "no-claim");
    assert.equal(await verdictOn({ ip: "66.249.66.1", userAgent: "Googlebot" }), `confirmed;${GOOGLE}`);
    release();
    assert.deepEqual(await verdicts, Array(100).fill(CONFIRMED));
    assert.deepEqual(dns.takeQueries(), [reverseName(crawler.ip), hostOf(crawler.ip)]);
  });

  test("a request that waits keeps its body, and loses its forged verdict", async () => {
    const body = Buffer.alloc(3 << 20);
    const release = hold(yandex(2));
    const headers = { "sailcheck.verdict": "forged" };
    const answer = envoy.request({ ...yandex(2), to: answered.name, method: "POST", headers, body });
    await untilAsked(yandex(2));
    release();
    const { verdict, headers: received } = await answer;
    assert.deepEqual([verdict, Number(received["body-size"])], [CONFIRMED, body.length]);
  });

  test("a client leaves while it waits, and its lookup serves the next", async () => {
    const [crawler, leaving] = [yandex(3), new AbortController()];
    const release = hold(crawler);
    const left = assert.rejects(verdictOn({ ...crawler, signal: leaving.signal }));
    await untilAsked(crawler);
    leaving.abort();
    await Promise.all([left, untilActive(0)]);
    release();
    await envoy.untilVerdict({ ...crawler, to: answered.name }, CONFIRMED);
    assert.deepEqual(dns.takeQueries(), [hostOf(crawler.ip)]);
  });

  test("lookups are counted by their results", async () => {
    dns.behave("servfail", yandex(5).ip);
    for (const request of [yandex(4), yandex(5), yandex(200), yandex(201)]) await verdictOn(request, "counted");
    const expected = {
      "dns_lookups.plugin.counted.result.passes": 1,
      "dns_lookups.plugin.counted.result.fails": 1,
      "dns_lookups.plugin.counted.result.denies": 2,
      "requests.plugin.counted.outcome.confirmed.service.YandexBot.category.search": 1,
      "requests.plugin.counted.outcome.indeterminate.service.YandexBot.category.search": 1,
      "requests.plugin.counted.outcome.refuted.service.YandexBot.category.search": 2,
      "rejections.plugin.counted.outcome.refuted.service.YandexBot.category.search": 2,
    };
    assert.deepEqual(await envoy.statistics("sailcheck.(dns_\\w+|re\\w+).plugin.counted"), expected);
  });

  test("a static server is no resolver: that is logged, and each thread asks it once", async () => {
    for (let number = 0; number < 30; number++) assert.equal(await verdictOn(yandex(number), "static"), NO_DNS);
    assert.ok(servers.static.polls.filter(({ url }) => url.startsWith("/dns")).length <= 3);
    await untilWarned(/^DNS at cluster static: the server is not `sailcheck serve`/);
  });

  test("without a server, or with a faulty one, nobody is confirmed or refuted", async () => {
    assert.equal(await verdictOn(yandex(6), "alone"), NO_DNS);
    assert.equal(await verdictOn(yandex(6), "unknown"), NO_DNS);
    await untilWarned(/^DNS at cluster unknown: the proxy has no such cluster/);

    const denial = "sailcheck-hosts/1 3600 all\nend\n";
    const breakOff = (_, response) => response.setHeader("content-length", 99).write(denial, () => response.destroy());
    for (const [number, answer, verdict] of [
      [0, plainly(denial), `refuted;${YANDEX};reasons="failed-verification"`],
      [1, (_, response) => response.writeHead(500).end(denial), NO_DNS],
      [2, (_, response) => response.destroy(), NO_DNS],
      [3, breakOff, NO_DNS],
      [4, plainly(denial.replace("end\n", "")), NO_DNS],
    ]) {
      servers.faulty.answer = answer;
      assert.equal(await verdictOn(yandex(number), "faulty"), verdict, `answer ${number}`);
    }
  });

  test("with the resolver dead, slow or lying, requests go on before their lookups end", async () => {
    for (const row of stalled.cases) await assertAnswers(envoy, stalled, row);
    const counted = (measure) => envoy.statistics(`sailcheck.${measure}.plugin.stalled_dns`);
    assert.deepEqual(await counted("dns_misses"), {
      "dns_misses.plugin.stalled_dns.result.late": stalled.cases.length,
    });
  });

  test("an answer that comes late serves the next request", async () => {
    const release = hold(yandex(7));
    assert.equal(await verdictOn(yandex(7), stalled.name), NO_DNS);
    release();
    await envoy.untilVerdict({ ...yandex(7), to: stalled.name }, CONFIRMED);
  });

  test("a flood from one network spends its budget, and a confirmed crawler stays so", async () => {
    await envoy.untilVerdict({ ...yandex(8), to: answered.name }, CONFIRMED);
    dns.takeQueries();
    const began = Date.now();
    for (let wave = 0; wave < 10; wave++) {
      const impostor = (_, number) => verdictOn({ ip: `2a00:1:2:3::${wave}:${number}`, userAgent: "YandexBot" });
      for (const verdict of await Promise.all(Array.from({ length: 50 }, impostor))) {
        assert.match(verdict, /^(refuted|indeterminate)/);
      }
    }
    // 64 lookups for a network in ten seconds.
    assert.ok(dns.takeQueries().length <= 64 * Math.ceil((Date.now() - began) / 10_000));
    await until("the counter", async () => Object.keys(await envoy.statistics("dns_misses.*spent")).length);
    assert.equal(await verdictOn(yandex(8)), CONFIRMED);
  });
});
