// The changelog's upgrade step, with the filter of the previous release: first the filter, then the server.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../support/environment.mjs";
import { replaceableFilter, sailcheckFilter, skipWithoutEnvoy, startEnvoy, until } from "../support/envoy.mjs";
import { previousFilter, skipWithoutPrevious } from "../support/previous.mjs";
import { BROWSER, GENUINE, makeBundle, NO_BUNDLE, never, startBundleServer, tagged } from "./bundles.mjs";

const skip = skipWithoutEnvoy() || skipWithoutPrevious(previousFilter);

test("the previous filter refuses a new bundle, and this one takes over from it", { skip }, async (t) => {
  const stored = tagged(readFileSync(join(root, "tests/fixtures/v2/sailcheck.bundle")));
  const rules = '[[rules]]\nname = "nobody"\naction = "reject"';
  const fresh = tagged(makeBundle({ mode: "enforce", more: rules }));
  const [storedVerdict, freshVerdict] = [/service="ExampleBot";category="search"/, /^confirmed;.*rule="nobody"$/];

  const server = await startBundleServer(fresh);
  t.after(server.stop);
  const plugin = { bundle: { cluster: "sailcheck", poll_seconds: 0.1, timeout_seconds: 0.5 } };
  const { listeners, replace } = replaceableFilter(sailcheckFilter(plugin, "old", previousFilter));
  const envoy = await startEnvoy({ bundlePort: server.port, listeners, workers: 1 });
  t.after(envoy.stop);
  const untilRefused = (meanwhile) =>
    until(meanwhile, () => envoy.warnings().some((line) => /format version 3/.test(line) && line.includes(meanwhile)));

  await t.test("just started, it has no bundle, passes everything, and says why", async () => {
    await untilRefused("indeterminate until a bundle arrives");
    const { status, verdict } = await envoy.request(GENUINE);
    assert.deepEqual([status, verdict], [200, NO_BUNDLE]);
  });

  await t.test("with a bundle of its own version, it keeps that", async () => {
    server.answer = stored;
    await envoy.untilVerdict(GENUINE, storedVerdict);
    server.answer = fresh;
    await untilRefused("The last good bundle stays");
    assert.match((await envoy.request(GENUINE)).verdict, storedVerdict);
  });

  await t.test("this filter starts with that bundle, under the same configuration", async () => {
    server.answer = never;
    replace(sailcheckFilter(plugin, "new"));
    await until("the new filter", async () => {
      assert.match((await envoy.request(GENUINE)).verdict, storedVerdict);
      return (await envoy.request({ ...BROWSER, headers: { "sailcheck.verdict": "x" } })).verdict === "no-claim";
    });
    assert.match((await envoy.request(GENUINE)).verdict, storedVerdict);
  });

  await t.test("and then takes the new one", async () => {
    server.answer = fresh;
    await envoy.untilVerdict(GENUINE, freshVerdict);
    assert.equal((await envoy.request(GENUINE)).status, 403);
  });
});
