// What the filter does to a request, however odd.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { listener, sailcheckFilter, send, skipWithoutEnvoy, startEnvoy, typed, until } from "../support/envoy.mjs";
import { BROWSER, CONFIRMED, GENUINE, IMPOSTOR, IN, IN_V6, inline, makeBundle, OUT, REFUTED } from "./bundles.mjs";
import { connectingFrom, proxyProtocol, sendOverHttp2 } from "./clients.mjs";

const logOfFilterState = {
  name: "stdout",
  typed_config: typed("envoy.extensions.access_loggers.stream.v3.StdoutAccessLog", {
    log_format: {
      text_format_source: { inline_string: "%REQ(:PATH)% %FILTER_STATE(wasm.sailcheck_verdict:PLAIN)%\n" },
    },
  }),
};

describe("requests", { skip: skipWithoutEnvoy() }, () => {
  let envoy;
  before(async () => {
    const bundle = makeBundle({ mode: "enforce" });
    const common = {
      access_log: [logOfFilterState],
      max_request_headers_kb: 96,
    };
    const site = listener("site", [sailcheckFilter(inline(bundle))], common);
    const stateful = listener("stateful", [sailcheckFilter(inline(bundle, { filter_state: true }))], common);
    envoy = await startEnvoy({
      listeners: [{ ...site, listener_filters: [proxyProtocol] }, stateful, listener("bare", [])],
    });
  });
  after(() => envoy?.stop());

  for (const [protocol, sender] of [
    ["HTTP/1.1", send],
    ["HTTP/2", sendOverHttp2],
  ]) {
    const verdictOn = async (request) => (await sender(envoy.port, request)).verdict;

    test(`${protocol}: User-Agent is missing, empty, repeated, not UTF-8 or 60 KB long`, async () => {
      const bytes = (text) => Buffer.from(text, "latin1");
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

    test(`${protocol}: the filter alone replaces a forged verdict, sent once or twice`, async () => {
      for (const forged of [CONFIRMED, [CONFIRMED, CONFIRMED]]) {
        assert.equal(await verdictOn({ ...BROWSER, headers: { "Sailcheck-Verdict": forged } }), "no-claim");
      }
    });
  }

  test("a forged verdict among the trailers is removed", async () => {
    const request = { ...BROWSER, trailers: { "sailcheck-verdict": CONFIRMED } };
    assert.equal((await sendOverHttp2(envoy.ports.bare, request)).verdict, CONFIRMED);
    assert.equal((await sendOverHttp2(envoy.port, request)).verdict, "no-claim");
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
