// Publisher → the example's refresher → KV → guard, in one workerd that is never restarted.

import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { CONFIG, DOCUMENT, document, FETCH_FROM_PUBLISHERS, startPublishers } from "../refresher/rig.mjs";
import { root, scratch } from "../support/environment.mjs";
import { until } from "../support/envoy.mjs";
import { importInstalled } from "../support/package.mjs";
import { startWorkers } from "../support/workerd.mjs";

const example = join(root, "examples/refresher");

/** A Worker whose clock is ahead by the seconds in the header `Ahead`. */
const ahead = (imports, handler) => `${imports}
const realNow = Date.now;
const handler = ${handler};
export default {
  fetch(request, env, context) {
    const seconds = Number(request.headers.get("ahead"));
    Date.now = () => realNow() + seconds * 1000;
    return handler(request, env, context);
  },
};`;

test("a publisher changes its document, and the verdict changes in workerd", async (t) => {
  const publishers = await startPublishers();
  t.after(publishers.stop);
  const folder = scratch();
  cpSync(example, folder, { recursive: true });
  writeFileSync(join(folder, "sailcheck.toml"), CONFIG);
  const site = ahead(
    'import { guard } from "sailcheck/workers";',
    'guard((_, __, ___, verdict) => new Response(verdict.outcome), { address: () => "192.0.2.1" })',
  );
  const cron = ahead(
    `import worker from ${JSON.stringify(join(folder, "index.ts"))};`,
    `async (_, env, context) => {
      ${FETCH_FROM_PUBLISHERS}
      await worker.scheduled({}, env, context);
      return new Response();
    }`,
  );
  const workers = await startWorkers(
    { script: site },
    { name: "refresher", script: cron, flags: ["global_fetch_strictly_public"], env: publishers.env },
  );
  t.after(workers.stop);
  const refresher = await workers.miniflare.getWorker("refresher");

  const changes = [
    [0, "192.0.2.0/24", "confirmed"],
    [2100, "203.0.113.0/24", "refuted"],
  ];
  for (const [seconds, prefix, expected] of changes) {
    publishers.replies.set(DOCUMENT, document(prefix));
    const headers = { ahead: String(seconds), "user-agent": "ExampleBot/1.0" };
    assert.equal((await refresher.fetch("https://refresher.example/", { headers })).status, 200);
    await until(expected, async () => (await (await workers.fetch("/", { headers })).text()) === expected);
  }
  assert.equal(publishers.requests.filter(({ url }) => url === DOCUMENT).length, 2);
});

test("the example's own configuration is valid", async () => {
  const { compile } = await importInstalled("sailcheck/compile");
  assert.notEqual(compile(readFileSync(join(example, "sailcheck.toml"))).bundle, null);
});
