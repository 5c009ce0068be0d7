// What the filter tells the operator: counters, gauges and the one warning.

import assert from "node:assert/strict";
import { test } from "node:test";
import { listener, sailcheckFilter, skipWithoutEnvoy, startEnvoy, until } from "../support/envoy.mjs";
import { BROWSER, CDN, GENUINE, IMPOSTOR, IN, inline, makeBundle, NO_ADDRESS, OUT } from "./bundles.mjs";

const skip = skipWithoutEnvoy();

const sum = (counters) => Object.values(counters).reduce((total, count) => total + count, 0);

test("requests are counted by outcome and service, and a client cannot add a name", { skip }, async (t) => {
  const filter = sailcheckFilter(inline(makeBundle({ mode: "enforce" })), "istio-system.shop");
  const envoy = await startEnvoy({ listeners: [listener("site", [filter])] });
  t.after(envoy.stop);

  const strangers = Array.from({ length: 20 }, (_, index) => ({ ip: OUT, userAgent: `Stranger${index}Bot/1.0` }));
  const others = [
    { ip: IN, userAgent: "eXAMPLEbOT" },
    { ...IMPOSTOR, path: "/robots.txt" },
    { ip: OUT, userAgent: "Other.Bot" },
    { userAgent: "ExampleBot" },
  ];
  for (const request of [...strangers, ...others, BROWSER, GENUINE, GENUINE, IMPOSTOR]) await envoy.request(request);

  const expected = {
    "requests.plugin.istio-system_shop.outcome.no-claim": 21,
    "requests.plugin.istio-system_shop.outcome.confirmed.service.ExampleBot": 3,
    "requests.plugin.istio-system_shop.outcome.refuted.service.ExampleBot": 2,
    "requests.plugin.istio-system_shop.outcome.indeterminate.service.ExampleBot": 1,
    "requests.plugin.istio-system_shop.outcome.unconfirmed.service.Other_Bot": 1,
    "rejections.plugin.istio-system_shop.service.ExampleBot": 1,
  };
  const counters = () => envoy.statistics("sailcheck.(requests|rejections)");
  await until("the counters", async () => sum(await counters()) >= sum(expected));
  assert.deepEqual(await counters(), expected);

  const gauges = await envoy.statistics("sailcheck.(seconds|lapsed|bundle)");
  const { "seconds_until_expiry.plugin.istio-system_shop": left, ...rest } = gauges;
  assert.ok(left > 86_000 && left <= 86_400, `${left} seconds`);
  assert.deepEqual(rest, { "bundle_loaded.plugin.istio-system_shop": 1, "lapsed_sources.plugin.istio-system_shop": 0 });
});

for (const [about, ip] of [
  ["a load balancer's private address", "10.0.0.1"],
  ["a CDN among `proxies`", CDN],
]) {
  test(`${about} is no address, and the whole proxy warns once`, { skip }, async (t) => {
    const envoy = await startEnvoy({ plugin: inline(makeBundle({ mode: "enforce" })) });
    t.after(envoy.stop);
    const untilCounted = (total) =>
      until("the counters", async () => sum(await envoy.statistics("sailcheck.requests")) === total);
    const warnings = () => envoy.log().match(/\[warning\].*sailcheck: .*/g) ?? [];

    await envoy.request({ ...BROWSER, ip });
    await untilCounted(1);
    assert.deepEqual(warnings(), []);

    for (let count = 0; count < 40; count++) {
      const { status, verdict } = await envoy.request({ ip, userAgent: "ExampleBot" });
      assert.deepEqual([status, verdict], [200, NO_ADDRESS]);
    }
    await untilCounted(41);
    await until("the warning", () => warnings().length);
    assert.equal(warnings().length, 1);
    assert.match(warnings()[0], /xff_num_trusted_hops/);
  });
}
