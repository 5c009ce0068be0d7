// The configurations in examples/envoy, as they stand but for their ports.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import * as toml from "smol-toml";
import { parse } from "yaml";
import { exampleBootstrap, exampleFiles } from "../../tools/filter/example.ts";
import { command, root } from "../support/environment.mjs";
import {
  cacheFilter,
  cluster,
  listener,
  routedTo,
  skipWithoutEnvoy,
  startApplication,
  startBootstrap,
  startEnvoy,
  until,
  WITH_TRAILERS,
} from "../support/envoy.mjs";
import { skipWithoutPhp, startPhp } from "../support/php.mjs";
import * as verdicts from "./bundles.mjs";
import { BROWSER, compile, GENUINE, IMPOSTOR, IN, makeBundle, plainly, startBundleServer } from "./bundles.mjs";
import { connectingFrom, FORGED, proxyProtocol, sendOverHttp2 } from "./clients.mjs";
import { trappingModule } from "./modules.mjs";

const skip = skipWithoutEnvoy();

const POLICY = join(root, "examples/envoy/sailcheck.toml");

/** The example's rules, with a crawler of each kind that they name in place of the catalogue. */
const makeSite = () =>
  makeBundle({
    mode: "enforce",
    category: "search",
    more: toml.stringify({
      rules: toml.parse(readFileSync(POLICY, "utf8")).rules,
      hosts: [{ origin: "https://host.example", services: ["HostBot"], patterns: [".bots.host.example"] }],
      names: ["ai-training", "ai-user", "ai-agent"].map((category) => ({
        origin: "https://ai.example",
        services: [`${category}-bot`],
        category,
      })),
    }),
  });

const inSearch = (verdict) => verdict.replace('"ExampleBot"', '$&;category="search"');
const [CONFIRMED, REFUTED, NO_ADDRESS] = [verdicts.CONFIRMED, verdicts.REFUTED, verdicts.NO_ADDRESS].map(inSearch);

/** Ways to write a path that some server reads as `/NAME/a`. */
function spellings(name) {
  const [escaped, rest] = [`%${name.charCodeAt(0).toString(16)}`, name.slice(1)];
  return [
    `/${name}`,
    `/${name}/a?b`,
    `/${name}/%ff`,
    `/${name.toUpperCase()}/a`,
    `/${escaped}${rest}/a`,
    `/${name}%2Fa`,
    `/${name}%5ca`,
    `/${name};v=1/a`,
    `//${name}/a`,
    `/./${name}/a`,
    `/x/../${name}/a`,
    `/x/..%2F${name}/a`,
    `/x/..%252f${name}/a`,
    `/x/%2e%2e/${name}/a`,
    `/x/..;/${name}/a`,
    `/x\\..\\${name}\\a`,
  ];
}

/** For each example, how a client with an address reaches it. */
const EXAMPLES = {
  "edge.yaml": ({ ip, ...request }, port) => ({ ...request, createConnection: connectingFrom(ip, port) }),
  "behind-load-balancer.yaml": ({ ip, headers = {}, ...request }) => {
    const chain = [headers["x-forwarded-for"] ?? [], ip].flat().join(", ");
    return { ...request, headers: { ...headers, "x-forwarded-for": chain } };
  },
};

async function startExample(name, { files = exampleFiles(), edit = (text) => text, workers, port } = {}) {
  const [application, server] = [await startApplication(), await startBundleServer(plainly(makeSite()))];
  const stopServers = () => Promise.all([application.stop(), server.stop()]);
  const bootstrap = parse(edit(exampleBootstrap(name, { application: port ?? application.port, bundle: server.port })));
  bootstrap.static_resources.listeners[0].listener_filters = [proxyProtocol];
  Object.assign(bootstrap.static_resources.clusters[0], WITH_TRAILERS);
  const envoy = await startBootstrap(bootstrap, { files, workers }).catch((error) =>
    stopServers().then(() => Promise.reject(error)),
  );
  const as = (request) => EXAMPLES[name](request, envoy.port);
  return { ...envoy, as, visit: (request) => envoy.request(as(request)), stop: () => envoy.stop().then(stopServers) };
}

for (const name of Object.keys(EXAMPLES)) {
  describe(name, { skip }, () => {
    let envoy;
    before(async () => {
      envoy = await startExample(name);
      await envoy.untilVerdict(envoy.as(GENUINE), CONFIRMED);
    });
    after(() => envoy?.stop());

    test("a client cannot choose its address", async () => {
      for (const header of ["x-forwarded-for", "x-real-ip", "x-envoy-external-address", "cf-connecting-ip"]) {
        for (const value of [IN, [IN, IN], `${IN},`]) {
          assert.equal((await envoy.visit({ ...IMPOSTOR, headers: { [header]: value } })).verdict, REFUTED, header);
        }
      }
    });

    test("a client cannot choose its verdict", async () => {
      assert.equal((await envoy.visit({ ...BROWSER, headers: FORGED })).verdict, "no-claim");
      assert.equal((await envoy.visit({ ...IMPOSTOR, path: "/robots.txt", headers: FORGED })).verdict, REFUTED);
    });

    test("a request from the machine itself has no address", async () => {
      assert.equal((await envoy.request({ userAgent: "ExampleBot" })).verdict, NO_ADDRESS);
    });

    test("a granted crawler skips the rate limit, and no spelling of the path does", async () => {
      const search = async (request) => (await envoy.visit({ ...request, path: "/search?q=1" })).status;
      assert.equal(await search(BROWSER), 200);
      for (let count = 0; count < 40; count++) assert.equal(await search(GENUINE), 200);
      // The bucket refills by a token every three seconds, so only a limited client meets 429 in the end.
      for (const request of [BROWSER, { ...BROWSER, headers: FORGED }, { ...IMPOSTOR, userAgent: "Other.Bot" }]) {
        await until("the limit", async () => (await search(request)) === 429);
      }
      assert.equal(await search(GENUINE), 200);
      for (const path of spellings("search")) {
        await until(`the limit on ${path}`, async () => (await envoy.visit({ ...BROWSER, path })).status === 429);
      }
    });

    test("the full text is for a granted crawler alone, in every spelling", async () => {
      const { verdict, headers } = await envoy.visit({ ...GENUINE, path: "/full-text/a" });
      assert.deepEqual([verdict, headers["cache-control"]], [`${CONFIRMED};rule="full-text"`, "private, no-store"]);
      const twice = ["/%2566ull-text/a", "/full%252Dtext/a", "/%25%36%36ull-text/a", "/%%36%36ull-text/a"];
      for (const path of [...spellings("full-text"), ...twice]) {
        assert.equal((await envoy.visit({ ...BROWSER, path, headers: FORGED })).status, 403, path);
      }
      for (const path of ["/full-text-search", "/research", "/a%2Fb", "/50%25-off", "/a%2520b", "/?a=/full-text/"]) {
        assert.equal((await envoy.visit({ ...BROWSER, path })).status, 200, path);
      }
    });

    test("the rules refuse training everywhere, and assistants in the checkout", async () => {
      const status = async (userAgent, path) => (await envoy.visit({ ...BROWSER, userAgent, path })).status;
      assert.deepEqual([await status("ai-training-bot", "/"), await status("ai-user-bot", "/")], [403, 200]);
      for (const path of spellings("api")) assert.equal(await status("ai-user-bot", path), 403, path);
    });

    test("without the module, PHP reads no verdict", { skip: skipWithoutPhp() }, async (t) => {
      const php = await startPhp();
      t.after(php.close);
      const { "sailcheck-filter.wasm": _, ...files } = exampleFiles();
      const broken = await startExample(name, { files, workers: 1, port: php.port });
      t.after(broken.stop);
      assert.equal(JSON.parse((await broken.visit({ ...BROWSER, headers: FORGED })).body).verdict, null);
    });

    test("the access log has the verdict, also of a rejection", async () => {
      await envoy.visit({ ...IMPOSTOR, path: "/logged" });
      const [line] = await until("the log", () => envoy.output().match(/.*"\/logged".*\n/));
      const { address, status, verdict } = JSON.parse(line);
      assert.deepEqual([address, status, verdict], [IMPOSTOR.ip, 403, REFUTED]);
    });

    test("Prometheus gets labels", async () => {
      await envoy.visit({ ...BROWSER, userAgent: "HostBot" });
      const page = () => envoy.admin("/stats/prometheus?filter=wasmcustom");
      await until("the counter", async () => /rejections.*no-training/.test(await page()));
      const series = [...(await page()).matchAll(/^(\w+)\{(.*)\}/gm)].map(
        ([, name, labels]) => `${name} ${labels.split(",").sort()}`,
      );
      for (const expected of [
        'sailcheck_requests outcome="no-claim",plugin="sailcheck"',
        'sailcheck_requests category="search",outcome="refuted",plugin="sailcheck",service="ExampleBot"',
        'sailcheck_rejections category="ai-training",outcome="unconfirmed",plugin="sailcheck",rule="no-training",service="ai-training-bot"',
        'sailcheck_dns_lookups plugin="sailcheck",result="fails"',
        'sailcheck_polls plugin="sailcheck",result="good"',
        'sailcheck_seconds_until_expiry plugin="sailcheck"',
      ]) {
        assert.ok(series.includes(expected), `${expected} is not among\n${series.join("\n")}`);
      }
    });

    // Envoy answers 503 to the one request on each thread that meets a trap.
    for (const [about, alter, complaint, losses = 0] of [
      ["is missing", ({ "sailcheck-filter.wasm": _, ...rest }) => rest, /Invalid path: .*sailcheck-filter\.wasm/],
      ["is damaged", (files) => ({ ...files, "sailcheck-filter.wasm": "<html>" }), /Failed to load Wasm code/],
      [
        "refuses its configuration",
        (files) => ({ ...files, "filter.yaml": files["filter.yaml"].replace("poll_seconds", "poll") }),
        /`bundle\.poll` is wrong: unknown field/,
      ],
      [
        "traps",
        (files) => ({ ...files, "sailcheck-filter.wasm": trappingModule() }),
        /proxy_on_request_headers failed/,
        1,
      ],
    ]) {
      test(`the module ${about}: traffic flows, and a forged verdict does not`, async (t) => {
        const broken = await startExample(name, { files: alter(exampleFiles()), workers: 1 });
        t.after(broken.stop);
        for (let count = 0; count < 5; count++) {
          const { status, body } = await broken.visit({ ...IMPOSTOR, headers: FORGED });
          assert.deepEqual([status, body], [count < losses ? 503 : 200, ""]);
        }
        assert.deepEqual(await sendOverHttp2(broken.port, { ...IMPOSTOR, trailers: FORGED }), {
          status: 200,
          verdict: "",
        });
        assert.equal((await broken.visit({ ...IMPOSTOR, path: "/full-text/1", headers: FORGED })).status, 403);
        await until(`${complaint} in the log`, () => complaint.test(broken.log()));
      });
    }
  });
}

describe("behind-load-balancer.yaml, with a cache in front", { skip }, () => {
  let site;
  let cache;
  before(async () => {
    // Envoy's cache appends an entry of its own to X-Forwarded-For, so it is a second hop.
    const edit = (text) => text.replace("xff_num_trusted_hops: 1", "xff_num_trusted_hops: 2");
    site = await startExample("behind-load-balancer.yaml", { edit });
    await site.untilVerdict({ ...GENUINE, ip: `${IN}, 10.0.0.1` }, CONFIRMED);
    const manager = { skip_xff_append: true, ...routedTo("site") };
    cache = await startEnvoy({
      listeners: [listener("cache", [cacheFilter], manager)],
      clusters: [cluster("site", site.port)],
      workers: 1,
    });
  });
  after(() => Promise.all([site?.stop(), cache?.stop()]));

  const status = async (request, path) => (await cache.request({ ...request, path })).status;

  test("a client that goes around the balancer is not heard", async () => {
    await assert.rejects(site.request({ ...GENUINE, createConnection: connectingFrom(IMPOSTOR.ip, site.port) }));
  });

  test("a cache keeps ordinary pages, and no rejection", async () => {
    assert.deepEqual([await status(IMPOSTOR, "/"), await status(BROWSER, "/")], [403, 200]);
    await until("a hit", async () => "age" in (await cache.request({ ...BROWSER, path: "/" })).headers);
  });

  test("a cache never gives a browser the page for a confirmed crawler, nor the crawler its refusal", async () => {
    for (let round = 0; round < 3; round++) {
      assert.deepEqual([await status(GENUINE, "/full-text/1"), await status(BROWSER, "/full-text/1")], [200, 403]);
    }
    assert.equal(await status(IMPOSTOR, "/full-text/1"), 403);
  });
});

test("the example's policy compiles", () => assert.match(compile(POLICY).toString("latin1"), /no-agents-in-checkout/));

test("the demo prints verdicts", { skip }, () => {
  const printed = execFileSync(process.execPath, [join(root, "tools/filter/demo.ts"), command], { encoding: "utf8" });
  const answers = [...printed.matchAll(/^ {2}(\d+) {2}Sailcheck-Verdict: ([\w-]+)/gm)].map(([, ...answer]) =>
    answer.join(" "),
  );
  assert.deepEqual(answers, [
    "200 confirmed",
    "403 refuted",
    "200 refuted",
    "403 refuted",
    "200 no-claim",
    "200 no-claim",
  ]);
});
