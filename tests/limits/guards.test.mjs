// The counters of the guards: in the process, in `sailcheck serve`, and in Durable Objects on workerd.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { root } from "../support/environment.mjs";
import { serve as startServer } from "../support/envoy.mjs";
import { importInstalled } from "../support/package.mjs";
import { GUARDED, nodeWith, workerdWith } from "./front-ends.mjs";
import {
  assertCountedByBoth,
  assertTrueRetryAfter,
  BROWSER,
  BURST,
  bundleOf,
  CONFIG,
  flood,
  newAddress,
  serving,
  until,
  untilLoaded,
  visit,
} from "./site.mjs";

const bundle = bundleOf(CONFIG);

/** Gathers the guards' warnings. */
function warningsOf(t) {
  const warn = t.mock.method(console, "warn", () => {});
  return () => warn.mock.calls.map((call) => call.arguments.join(" "));
}

const loaded = async (starting) => untilLoaded(await starting);

describe("in Node", () => {
  test("a guard with a function counts in the process", async (t) => {
    const node = await loaded(nodeWith(t, () => bundle));
    assert.equal(await flood([node]), BURST);
    await assertCountedByBoth(node);
    await assertTrueRetryAfter(node);
  });

  test("two guards that poll serve pass the burst between them", async (t) => {
    const [warnings, serve] = [warningsOf(t), await serving(t)];
    const start = () => loaded(nodeWith(t, `http://127.0.0.1:${serve.port}/bundle`));
    const [node, other] = [await start(), await start()];
    // On a busy machine serve may be late, and a guard then rightly counts alone. So its timer is stopped.
    t.mock.timers.enable({ apis: ["setTimeout"] });
    assert.equal(await flood([node, other]), BURST);
    t.mock.timers.reset();
    assert.deepEqual(warnings(), []);
    await assertCountedByBoth(node);
    await assertTrueRetryAfter(node);
  });

  test("a guard keeps the limit while serve hangs or is down, and asks nothing about a spent counter", async (t) => {
    const [warnings, serve] = [warningsOf(t), await serving(t)];
    const node = await loaded(nodeWith(t, `http://127.0.0.1:${serve.port}/bundle`));
    const spent = newAddress();
    await flood([node], spent);
    await sleep(200);
    const asked = await serve.metric(/counts_total/);
    assert.equal(await flood([node], spent), 0);
    for (const userAgent of [BROWSER, "FreeBot"])
      assert.equal((await visit(node, { userAgent, ip: spent })).status, 200);
    assert.equal(await serve.metric(/counts_total/), asked);

    await serve.hang();
    assert.equal(await flood([node]), BURST);
    await assertCountedByBoth(node);
    await serve.stop();
    assert.equal(await flood([node]), BURST);
    const restarted = await serving(t, { port: serve.port });
    await until("the guard to ask again", async () => {
      assert.equal((await visit(node, { ip: newAddress() })).status, 200);
      return restarted.metric(/counts_total/);
    });
    assert.equal(warnings().length, 1);
    assert.match(warnings()[0], /\/count did not count/);
  });

  test("a request waits 100 ms for all its counts, and the next does not wait", async (t) => {
    const [warnings, serve] = [warningsOf(t), await serving(t)];
    const { guard } = await importInstalled("sailcheck/node");
    const check = guard({ bundle: `http://127.0.0.1:${serve.port}/bundle`, address: newAddress, resolver: false });
    const label = (userAgent) => check.label({ headers: { "user-agent": userAgent }, rawHeaders: [], url: "/" });
    await until("the bundle", async () => (await label(BROWSER)).outcome === "no-claim");
    await serve.hang();

    t.mock.timers.enable({ apis: ["setTimeout", "Date"], now: Date.now() });
    const settled = (promise) => Promise.race([promise, new Promise((resolve) => setImmediate(resolve))]);
    const waiting = label("WatchedBot");
    t.mock.timers.tick(99);
    assert.equal(await settled(waiting), undefined);
    t.mock.timers.tick(1);
    assert.equal((await settled(waiting))?.rule, "watched");
    assert.equal((await settled(label("SlowBot")))?.rule, "slow");
    t.mock.timers.reset();
    assert.match(warnings().at(-1), /no answer within 100 ms/);
  });

  test("a static server of the bundle is never asked to count", async (t) => {
    const methods = new Set();
    const files = await startServer(({ method }, response) => methods.add(method) && response.end(bundle));
    t.after(files.stop);
    assert.equal(await flood([await loaded(nodeWith(t, `http://127.0.0.1:${files.port}/bundle`))]), BURST);
    assert.deepEqual([...methods], ["GET"]);
  });

  test("a million networks stay within 20 MB, and evict no service's counter", async (t) => {
    const memories = [];
    const { Instance } = WebAssembly;
    t.mock.property(
      WebAssembly,
      "Instance",
      class extends Instance {
        constructor(...parts) {
          super(...parts);
          memories.push(this.exports.memory);
        }
      },
    );
    const { guard } = await importInstalled("sailcheck/node");
    const daily = bundleOf(CONFIG.replace("30/minute", "1/day"));
    const check = guard({ bundle: () => daily, address: ({ ip }) => ip, resolver: false });
    const from = (userAgent, ip) => ({ headers: { "user-agent": userAgent }, rawHeaders: [], url: "/", ip });
    const label = (userAgent, ip) => check.label(from(userAgent, ip));
    assert.equal((await label("QuickBot", "11.0.0.1")).rule, "quick");
    const before = memories.at(-1).buffer.byteLength;
    for (let network = 0; network < 1e6; network++) {
      const ip = `2a00:${(network >> 16).toString(16)}:${(network & 0xffff).toString(16)}::1`;
      check(from("SlowBot", ip), {}, () => {});
    }
    const grown = memories.at(-1).buffer.byteLength - before;
    assert.ok(grown > 2e6 && grown < 20e6, `${grown} bytes`);
    assert.equal((await label("QuickBot", "11.0.0.1")).status, 429);
  });
});

describe("on workerd", () => {
  const HONO = `import { Hono } from ${JSON.stringify(import.meta.resolve("hono").replace("file://", ""))};
    import { guard } from "sailcheck/hono";
    const bundle = (c) => c.env.SAILCHECK.get("bundle", "arrayBuffer");
    export default new Hono().use(guard({ bundle, resolver: false })).get("*", (c) => c.text(c.req.header("sailcheck-verdict")));`;

  const warnings = (site) => site.logs.filter(({ level }) => level === "warn").map(({ message }) => message);

  test("three isolates pass the burst between them, with the example's object", async (t) => {
    const example = join(root, "examples/worker");
    const binding = /"name": "SAILCHECK_COUNTER", "class_name": "SailcheckCounter"/;
    assert.match(readFileSync(join(example, "wrangler.jsonc"), "utf8"), binding);
    const counter = `export { SailcheckCounter } from ${JSON.stringify(join(example, "index.ts"))};`;
    // On a busy machine an object is often late, and an isolate then rightly counts alone. So these wait longer.
    const patient =
      "const { setTimeout } = globalThis; globalThis.setTimeout = (call, ms) => setTimeout(call, 100 * ms);";
    const scripts = [GUARDED, GUARDED, HONO].map((script) => patient + script);
    const site = await loaded(workerdWith(t, bundle, { counter, scripts }));
    assert.equal(await flood([site]), BURST);
    assert.deepEqual(warnings(site), []);
    await assertTrueRetryAfter(site);
  });

  test("a counter outlives its object's eviction, and is deleted once it is idle", async (t) => {
    const counter = `import { SailcheckCounter as Counter } from "sailcheck/workers";
      export class SailcheckCounter extends Counter {
        constructor(state) { super(state); this.storage = state.storage; }
        async fetch(request) {
          const later = request.headers.get("alarm-in-ms");
          if (!later) return super.fetch(request);
          const { now } = Date;
          Date.now = () => now() + Number(later);
          await this.alarm().finally(() => (Date.now = now));
          return Response.json([(await this.storage.list()).size, await this.storage.getAlarm()]);
        }
      }`;
    const { miniflare } = await workerdWith(t, bundle, { counter, scripts: [GUARDED] });
    const namespace = await miniflare.getDurableObjectNamespace("SAILCHECK_COUNTER", "counter");
    const ask = async (name, headers) =>
      (await namespace.get(namespace.idFromName(name)).fetch("https://counter.invalid/", { headers })).text();
    const hourly = { "sailcheck-counter": "1/3600000000/1" };
    assert.equal(await ask("hourly", hourly), "0");
    await miniflare.unsafeEvictDurableObject("counter", "SailcheckCounter", { name: "hourly" });
    assert.match(await ask("hourly", hourly), /^3[56]\d{5}$/);

    const [stored, alarm] = JSON.parse(await ask("hourly", { "alarm-in-ms": "1" }));
    assert.ok(stored === 1 && alarm > Date.now() + 3_500_000 && alarm < Date.now() + 3_700_000);
    assert.match(await ask("hourly", { "alarm-in-ms": "3600001" }), /^\[0,/);
    assert.match(await ask("brief", { "sailcheck-counter": "nonsense" }), /must name a counter/);
  });

  const FAULTS = {
    "is not bound": [false, /no Durable Object is bound as SAILCHECK_COUNTER/],
    hangs: ["export class SailcheckCounter { fetch = () => scheduler.wait(5000); }", /no answer within 100 ms/],
    fails: ["export class SailcheckCounter { fetch() { throw new Error('reset'); } }", /did not count/],
  };
  for (const [fault, [counter, warning]] of Object.entries(FAULTS)) {
    test(`an isolate keeps the limit if the object ${fault}, and warns once`, async (t) => {
      const site = await loaded(workerdWith(t, bundle, { counter, scripts: [GUARDED] }));
      assert.equal((await visit(site, { userAgent: "FreeBot", ip: newAddress() })).status, 200);
      assert.deepEqual(warnings(site), []);
      assert.equal(await flood([site]), BURST);
      await assertCountedByBoth(site);
      assert.equal(warnings(site).length, 1);
      assert.match(warnings(site)[0], warning);
    });
  }
});
