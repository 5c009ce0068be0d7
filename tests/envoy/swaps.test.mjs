// A hundred bundles, one after the other, under load from wrk.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { program, skipUnless } from "../support/environment.mjs";
import { skipWithoutEnvoy, startEnvoy, until } from "../support/envoy.mjs";
import { CONFIRMED, GENUINE, IN, makeBundle, plainly, REFUTED, startBundleServer } from "./bundles.mjs";

const skip = skipWithoutEnvoy() || skipUnless(program("wrk"), "wrk");

const SWAPS = 100;
const WARM_UP = 20;

const residentBytes = (pid) => 1024 * readFileSync(`/proc/${pid}/status`, "utf8").match(/RssAnon:\s*(\d+)/)[1];

test("100 swaps under load lose no request, mix no bundles and leave memory level", { skip }, async (t) => {
  // They differ in outcome and in category, so a verdict made of both would show.
  const bundles = [
    makeBundle({ category: "first", padding: 15_000 }),
    makeBundle({ category: "second", padding: 14_000, prefix: "198.51.100.128/25" }),
  ];
  const verdicts = [`${CONFIRMED};category="first"`, REFUTED.replace(";reasons", ';category="second";reasons')];

  const server = await startBundleServer(plainly(bundles[0]));
  t.after(server.stop);
  const envoy = await startEnvoy({
    bundlePort: server.port,
    plugin: { bundle: { cluster: "sailcheck", poll_seconds: 0.1 } },
  });
  t.after(envoy.stop);
  await envoy.untilVerdict(GENUINE, verdicts[0]);

  const headers = ["-H", "User-Agent: ExampleBot", "-H", `X-Forwarded-For: ${IN}`];
  const options = ["-t1", "-c16", "-d1h", "--timeout", "60s", "-s", join(import.meta.dirname, "load.lua")];
  const wrk = spawn("wrk", [...options, ...headers, `http://127.0.0.1:${envoy.port}/`]);
  t.after(() => wrk.kill());
  const report = text(wrk.stdout);

  let served = 0;
  server.answer = (_, response) => response.end(bundles[++served % 2]);
  const untilSwapped = (count) => until(`${count} swaps`, () => envoy.log().match(/took a new bundle/g).length > count);
  await untilSwapped(WARM_UP);
  const warm = residentBytes(envoy.pid);
  for (let count = WARM_UP; count <= SWAPS; count += 10) await untilSwapped(count);
  const growth = residentBytes(envoy.pid) - warm;
  wrk.kill("SIGINT");

  const answers = [...(await report).matchAll(/^answer (\d+) (.*)$/gm)];
  t.diagnostic(
    `${answers.map(([, count]) => count).join(" and ")} requests; ${bundles[0].length} bytes a bundle; memory grew by ${growth}`,
  );
  assert.deepEqual(
    answers.map(([, , answer]) => answer).sort(),
    verdicts.map((verdict) => `200 ${verdict}`),
  );
  assert.match(await report, /^lost 0$/m);
  // A quarter of what it would be if a single thread kept every bundle.
  assert.ok(growth < ((SWAPS - WARM_UP) * bundles[0].length) / 4, `memory grew by ${growth} bytes`);
});
