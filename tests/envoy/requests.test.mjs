// What the filter does to a request, however odd.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { makeSigner } from "../conformance/signatures/signer.mjs";
import { scratch } from "../support/environment.mjs";
import {
  cacheFilter,
  cluster,
  listener,
  routedTo,
  sailcheckFilter,
  send,
  skipWithoutEnvoy,
  startEnvoy,
  typed,
  until,
} from "../support/envoy.mjs";
import { skipWithoutPhp, startPhp } from "../support/php.mjs";
import {
  BROWSER,
  CONFIRMED,
  GENUINE,
  IMPOSTOR,
  IN,
  IN_V6,
  inline,
  makeBundle,
  NO_BUNDLE,
  OUT,
  REFUTED,
} from "./bundles.mjs";
import { connectingFrom, FORGED, proxyProtocol, sendOverHttp2 } from "./clients.mjs";

const logOfFilterState = {
  name: "stdout",
  typed_config: typed("envoy.extensions.access_loggers.stream.v3.StdoutAccessLog", {
    log_format: {
      text_format_source: { inline_string: "%REQ(:PATH)% %FILTER_STATE(wasm.sailcheck_verdict:PLAIN)%\n" },
    },
  }),
};

describe("requests", { skip: skipWithoutEnvoy() }, () => {
  const signer = makeSigner("https://agent.example");
  let envoy;
  let php;
  before(async () => {
    php = skipWithoutPhp() ? undefined : await startPhp();
    const keys = join(scratch(), "keys.json");
    writeFileSync(keys, signer.directory);
    const more = `
      [[signers]]
      origin = "${signer.agent}"
      agent = "${signer.agent}"
      services = ["Example-Agent"]
      file = "${keys}"
      received = "mtime"
      [[rules]]
      name = "full-text"
      paths = ["/articles/*"]
      action = "grant"`;
    const bundle = makeBundle({ mode: "enforce", more });
    const common = {
      access_log: [logOfFilterState],
      max_request_headers_kb: 96,
    };
    const site = listener("site", [sailcheckFilter(inline(bundle))], common);
    const stateful = listener("stateful", [sailcheckFilter(inline(bundle, { filter_state: true }))], common);
    const cached = listener("cached", [sailcheckFilter(inline(bundle)), cacheFilter]);
    const beforePhp = [
      listener("php", [sailcheckFilter(inline(bundle))], routedTo("php")),
      listener("empty-php", [sailcheckFilter({ bundle: { cluster: "absent" } })], routedTo("php")),
      listener("bare-php", [], routedTo("php")),
    ];
    envoy = await startEnvoy({
      listeners: [{ ...site, listener_filters: [proxyProtocol] }, stateful, listener("bare", []), cached, ...beforePhp],
      clusters: [cluster("php", php?.port ?? 0)],
    });
  });
  after(() => Promise.all([envoy?.stop(), php?.close()]));

  for (const [protocol, sender] of [
    ["HTTP/1.1", send],
    ["HTTP/2", sendOverHttp2],
  ]) {
    const verdictOn = async (request) => (await sender(envoy.port, request)).verdict;

    test(`${protocol}: User-Agent is missing, empty, repeated, not UTF-8 or 60 KB long`, async () => {
      const bytes = (characters) => Buffer.from(characters, "latin1");
      for (const [userAgent, verdict] of [
        [[], "no-claim"],
        ["", "no-claim"],
        [["ExampleBot", "Mozilla/5.0"], CONFIRMED],
        [["Mozilla/5.0", "ExampleBot"], CONFIRMED],
        [["Example", "Bot"], "no-claim"],
        [bytes("ExampleBot/1.0 \xa1\xb1"), CONFIRMED],
        [bytes("\xff\xfe\xc3"), "no-claim"],
        ["a".repeat(61_440), "no-claim"],
        [`${"word ".repeat(12_288)}ExampleBot`, CONFIRMED],
        ["ExampleBot ".repeat(5_586).trim(), CONFIRMED],
      ]) {
        assert.equal(await verdictOn({ ip: IN, userAgent }), verdict, String(userAgent).slice(0, 40));
      }
    });

    test(`${protocol}: the peer is IPv4, IPv6 or IPv4-mapped`, async () => {
      for (const [address, verdict] of [
        [IN, CONFIRMED],
        [IN_V6, CONFIRMED],
        [`::ffff:${IN}`, CONFIRMED],
        [OUT, REFUTED],
        ["2001:db8:ffff::1", REFUTED],
        [`::ffff:${OUT}`, REFUTED],
      ]) {
        const createConnection = connectingFrom(address, envoy.port);
        assert.equal(await verdictOn({ userAgent: "ExampleBot", createConnection }), verdict, address);
      }
    });

    test(`${protocol}: the filter alone replaces a forged verdict, in any spelling`, async () => {
      for (const headers of [{ "Sailcheck-Verdict": CONFIRMED }, FORGED]) {
        assert.equal(await verdictOn({ ...BROWSER, headers }), "no-claim");
      }
    });
  }

  test("a forged verdict among the trailers is removed", async () => {
    const request = { ...BROWSER, trailers: FORGED };
    assert.match((await sendOverHttp2(envoy.ports.bare, request)).verdict, /^confirmed/);
    assert.equal((await sendOverHttp2(envoy.port, request)).verdict, "no-claim");
  });

  test("PHP reads our verdict alone, also before a bundle has arrived", { skip: skipWithoutPhp() }, async () => {
    const seen = async (to, headers) => JSON.parse((await envoy.request({ ...BROWSER, to, headers })).body);
    const headers = { "Sailcheck-Verdict": "x", "Sailcheck.Verdict": CONFIRMED, "Sailcheck-Verdicts": "other" };
    assert.equal((await seen("bare-php", headers)).verdict, CONFIRMED);
    assert.equal((await seen("php", headers)).headers.HTTP_SAILCHECK_VERDICTS, "other");
    for (const forged of [headers, FORGED]) {
      assert.equal((await seen("php", forged)).verdict, "no-claim");
      assert.equal((await seen("empty-php", forged)).verdict, NO_BUNDLE);
    }
  });

  test("a signature counts for the public authority, over TLS, and no header chooses another", async () => {
    const ask = async (url, host, headers) => {
      const signature = await signer.byPackage({ method: "GET", url }, ["@target-uri", "signature-agent"]);
      return (await envoy.request({ ...BROWSER, host, headers: [...signature, ...Object.entries(headers)] })).verdict;
    };
    const overTls = { "x-forwarded-proto": "https" };
    // Signature-Agent names a configured agent, which is a claim whatever becomes of the signature.
    const claim = `unconfirmed;origin="${signer.agent}";service="Example-Agent"`;
    const [invalid, unverified] = ["invalid", "unverified"].map((status) => `${claim};signature="${status}"`);
    assert.match(await ask("https://example.com/", "Example.com:443", overTls), /^confirmed;.*evidence="signature"/);
    assert.equal(await ask("https://example.com/", "example.com", {}), invalid);
    assert.equal(await ask("https://other.example/", "other.example", overTls), unverified);
    const forwarded = { ...overTls, "x-forwarded-host": "other.example", "x-envoy-original-host": "other.example" };
    assert.equal(await ask("https://other.example/", "example.com", forwarded), invalid);
  });

  test("a cache after the filter neither keeps a granted page nor answers a granted request", async () => {
    const page = (request) => envoy.request({ ...request, to: "cached", path: "/articles/1" });
    const granted = `${CONFIRMED};rule="full-text"`;
    assert.deepEqual([(await page(GENUINE)).body, (await page(BROWSER)).body], [granted, "no-claim"]);
    await until("a hit", async () => "age" in (await page(BROWSER)).headers);
    assert.deepEqual([(await page(GENUINE)).body, (await page(BROWSER)).body], [granted, "no-claim"]);
  });

  test("a client cannot have the verdict dropped as a hop-by-hop header", async () => {
    const headers = { connection: "close, sailcheck-verdict" };
    assert.equal((await envoy.request({ ...IMPOSTOR, path: "/robots.txt", headers })).verdict, REFUTED);
  });

  test("a rejection gives its reason in one line, and no cache may keep it", async () => {
    const { status, headers, body } = await envoy.request({ ...IMPOSTOR, headers: { "sailcheck-verdict": CONFIRMED } });
    assert.deepEqual(
      [status, headers["cache-control"], headers["content-type"], headers["sailcheck-verdict"]],
      [403, "no-store", "text/plain; charset=utf-8", REFUTED],
    );
    assert.match(body, /^Refused: this request claims to be ExampleBot, but https:\/\/example\.com [^\n]+\n$/);
  });

  test("an impostor gets /robots.txt, labelled", async () => {
    const forged = { "sailcheck-verdict": [CONFIRMED, CONFIRMED] };
    const { status, verdict } = await envoy.request({ ...IMPOSTOR, path: "/robots.txt", headers: forged });
    assert.deepEqual([status, verdict], [200, REFUTED]);
  });

  test("the verdict is also filter state where that is asked for", async () => {
    await envoy.request({ ...GENUINE, to: "stateful", path: "/on" });
    await envoy.request({ ...IMPOSTOR, to: "stateful", path: "/rejected" });
    await envoy.request({ ...GENUINE, path: "/off" });
    const logged = async (path) => (await until(path, () => envoy.output().match(`(?:^|\n)${path} (.*)\n`)))[1];
    assert.deepEqual([await logged("/on"), await logged("/rejected"), await logged("/off")], [CONFIRMED, REFUTED, "-"]);
  });
});
