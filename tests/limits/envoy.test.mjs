// The filter's counters in real Envoy: in `sailcheck serve`, and in the process.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { parseAllDocuments } from "yaml";
import { root } from "../support/environment.mjs";
import { skipWithoutEnvoy, serve as startServer } from "../support/envoy.mjs";
import { envoyWith } from "./front-ends.mjs";
import {
  assertCountedByBoth,
  assertTrueRetryAfter,
  BURST,
  bundleOf,
  CONFIG,
  flood,
  newAddress,
  serving,
  sumOf,
  until,
  visit,
  withoutFallback,
} from "./site.mjs";
import { skipWithout, startStore } from "./stores.mjs";

const warnings = (envoy) => envoy.warnings().filter((warning) => warning.startsWith("counting"));

async function fallbacksOf(fronts) {
  // Envoy's statistics lag by half a second.
  await sleep(700);
  return sumOf(fronts, (front) => front.fallbacks());
}

describe("the filter", { skip: skipWithoutEnvoy(), concurrency: 2 }, () => {
  test("alone, holds a limit for all four threads, and counts by status and observed rule", async (t) => {
    const envoy = await envoyWith(t, { plugin: { bundle: { inline: bundleOf(CONFIG).toString("base64") } } });
    assert.equal(await flood([envoy]), BURST);
    await assertCountedByBoth(envoy);
    const expected = {
      "statuses.plugin.sailcheck.outcome.unconfirmed.service.SlowBot.category.other.rule.slow.status.429": 256 - BURST,
      "statuses.plugin.sailcheck.outcome.unconfirmed.service.WatchedBot.category.other.rule.watched.status.429": 1,
      "observed.plugin.sailcheck.service.WatchedBot.rule.trial": 2,
    };
    await assertTrueRetryAfter(envoy);
    assert.deepEqual(await envoy.statistics("(statuses|observed).*(Slow|Watched)|fallbacks"), expected);
  });

  test("in two Envoys, on two replicas and the Valkey of examples/istio, passes the burst in all", {
    skip: skipWithout("valkey"),
  }, async (t) => {
    const [deployment] = parseAllDocuments(readFileSync(join(root, "examples/istio/valkey.yaml"), "utf8"));
    const store = await startStore(t, "valkey", { flags: deployment.toJS().spec.template.spec.containers[0].args });
    const serves = [await serving(t, { store }), await serving(t, { store })];
    const envoys = await Promise.all(serves.map((serve) => envoyWith(t, { bundlePort: serve.port })));
    const shared = (attempt) => withoutFallback(() => fallbacksOf([...serves, ...envoys]), attempt);
    assert.equal(await shared(() => flood(envoys)), BURST);
    await assertCountedByBoth(envoys[0]);
    await assertTrueRetryAfter(envoys[1]);
    assert.deepEqual(Object.values(await envoys[0].statistics("requests.*WatchedBot")), [3]);
  });

  test("keeps the limit while serve hangs or is down, and asks nothing about a spent counter", async (t) => {
    const serve = await serving(t);
    const envoy = await envoyWith(t, { bundlePort: serve.port });
    const spent = newAddress();
    await flood([envoy], spent);
    await sleep(200);
    const asked = await serve.metric(/counts_total/);
    assert.equal(await flood([envoy], spent), 0);
    assert.equal(await serve.metric(/counts_total/), asked);

    await serve.hang();
    assert.equal(await flood([envoy]), BURST);
    await assertCountedByBoth(envoy);
    await serve.stop();
    assert.equal(await flood([envoy]), BURST);
    assert.equal(await flood([envoy], spent), 0);

    const restarted = await serving(t, { port: serve.port });
    await until("the filter to ask again", async () => {
      assert.equal((await visit(envoy, { ip: newAddress() })).status, 200);
      return restarted.metric(/counts_total/);
    });
    assert.ok((await fallbacksOf([envoy])) >= 2 * BURST);
    assert.equal(warnings(envoy).length, 1);
  });

  test("counts in the process if a static server has the bundle, and says so", async (t) => {
    const bundle = bundleOf(CONFIG);
    const files = await startServer((_, response) => response.end(bundle));
    t.after(files.stop);
    const envoy = await envoyWith(t, { bundlePort: files.port });
    assert.equal(await flood([envoy]), BURST);
    await until("the warning", () => warnings(envoy).some((it) => it.includes("is not `sailcheck serve`")));
  });

  test("counts a request that has waited for DNS", async (t) => {
    const config = `${CONFIG}\n[[hosts]]\norigin = "example.org"\nservices = ["HostBot"]\npatterns = ["example.org"]`;
    const serve = await serving(t, { config: config.replace('services = ["SlowBot"]', 'services = ["HostBot"]') });
    const envoy = await envoyWith(t, { bundlePort: serve.port });
    const statuses = await withoutFallback(
      () => fallbacksOf([envoy]),
      async () => {
        const [ip, userAgent] = [newAddress(), "HostBot"];
        for (let sent = 1; sent < BURST; sent++) await visit(serve, { ip, userAgent });
        const next = async (host) => (await visit(envoy, { ip: ip.replace(/1$/, host), userAgent })).status;
        return [await next("2"), await next("3")];
      },
    );
    assert.deepEqual(statuses, [200, 429]);
    assert.notDeepEqual(await envoy.statistics("dns_lookups"), {});
  });
});
