// The guard on workerd while KV is empty, failing, slow or damaged. The test plays KV, and holds the Worker's clock.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startWorkers } from "../support/workerd.mjs";
import { BOT, BROWSER, bundleWith, compile, configWith, damaged, IN, LIFETIME_MS, OUT, until } from "./site.mjs";

const [REFRESH_INTERVAL_MS, URGENT_INTERVAL_MS, WAIT_LIMIT_MS] = [60_000, 5000, 1000];
const NO_BUNDLE = 'indeterminate;reasons="no-bundle"';

let answerRead;

// A request with `x-hold-timer` gets a wait limit that never runs out, so that a slow machine changes no result.
const site = await startWorkers({
  env: { STORE: { type: "fetcher", handler: () => answerRead() } },
  script: `import { guard } from "sailcheck/workers";
    let guarded, now, reads, settled, warnings, waits, holdTimer;
    Date.now = () => now;
    console.warn = (...parts) => warnings.push(parts.join(" "));
    const timer = setTimeout;
    globalThis.setTimeout = (run, limit) => (waits.push(limit), timer(run, holdTimer ? 120_000 : limit));
    async function get(store) {
      reads++;
      const response = await store.fetch("https://store.example/");
      if (response.status === 500) throw new Error("KV GET failed: 500");
      return response.ok ? response.arrayBuffer() : null;
    }
    export default { fetch(request, env, context) {
      if (request.method === "DELETE") {
        [reads, settled, warnings, waits] = [0, 0, [], []];
        guarded = guard((request) => new Response(request.headers.get("sailcheck-verdict")));
      }
      if (request.method !== "GET") return Response.json({ reads, settled, warnings, waits });
      now = Number(request.headers.get("x-now"));
      holdTimer = request.headers.has("x-hold-timer");
      const bindings = request.headers.has("x-unbound") ? {} : { SAILCHECK: { get: () => get(env.STORE) } };
      return guarded(request, bindings, { waitUntil: (work) => context.waitUntil(work.then(() => settled++)) });
    } };`,
});
after(site.stop);

const START = Date.now();
const first = bundleWith({ received: START });
const moved = bundleWith({ received: START, prefix: "203.0.113.0/24" });

const holding = (bytes) => () => new Response(bytes);
const FAULTS = {
  empty: [() => new Response(null, { status: 404 }), /holds no bundle/],
  failing: [() => new Response(null, { status: 500 }), /KV GET failed/],
  damaged: [holding(damaged(first)), /checksum/],
};

/** Makes KV hang, and returns the function that lets it answer. */
function hang() {
  const { promise, resolve } = Promise.withResolvers();
  answerRead = () => promise;
  return (bytes) => resolve(new Response(bytes));
}

const state = async (method = "POST") => (await site.fetch("/", { method })).json();

async function restart(answer) {
  answerRead = answer;
  await state("DELETE");
}

async function verdictAt(elapsed, { address = IN, userAgent = BOT, more = { "x-hold-timer": "1" } } = {}) {
  const headers = { "cf-connecting-ip": address, "user-agent": userAgent, "sailcheck-verdict": "confirmed;forged" };
  const response = await site.fetch("/", { headers: { ...headers, "x-now": `${START + elapsed}`, ...more } });
  assert.equal(response.status, 200);
  return (await response.text()).replace(/;origin=.*;service="\w+"/, "");
}

const readsSettled = (count) => until(async () => (await state()).settled === count);

test("concurrent first requests share one read", async () => {
  await restart();
  const release = hang();
  const verdicts = Promise.all(Array.from({ length: 5 }, () => verdictAt(0)));
  await until(async () => (await state()).waits.length === 5);
  release(first);
  assert.deepEqual(await verdicts, Array(5).fill("confirmed"));
  assert.deepEqual(await state(), { reads: 1, settled: 1, warnings: [], waits: Array(5).fill(WAIT_LIMIT_MS) });
});

test("a warm request waits for nothing, and a new bundle arrives in the background", async () => {
  await restart(holding(first));
  await verdictAt(0);
  const release = hang();
  assert.equal(await verdictAt(REFRESH_INTERVAL_MS - 1), "confirmed");
  assert.equal((await state()).reads, 1);
  assert.equal(await verdictAt(REFRESH_INTERVAL_MS), "confirmed");
  assert.equal(await verdictAt(REFRESH_INTERVAL_MS + 1), "confirmed");
  release(moved);
  await readsSettled(2);
  assert.equal(await verdictAt(REFRESH_INTERVAL_MS + 2, { address: OUT }), "confirmed");
  const { reads, waits } = await state();
  assert.deepEqual([reads, waits.length], [2, 1]);
});

for (const [name, [fault, cause]] of Object.entries(FAULTS)) {
  test(`KV ${name} from the start: no-bundle, one warning, few reads, then recovery`, async () => {
    await restart(fault);
    for (const elapsed of [0, 1, URGENT_INTERVAL_MS - 1, URGENT_INTERVAL_MS]) {
      assert.equal(await verdictAt(elapsed, { address: OUT }), NO_BUNDLE);
    }
    await readsSettled(2);
    const { reads, warnings } = await state();
    assert.deepEqual([reads, warnings.length], [2, 1]);
    assert.match(warnings[0], cause);
    answerRead = holding(first);
    await verdictAt(2 * URGENT_INTERVAL_MS);
    await readsSettled(3);
    assert.equal(await verdictAt(2 * URGENT_INTERVAL_MS), "confirmed");
  });

  test(`KV ${name} later: the last good bundle stays, with one warning`, async () => {
    await restart(holding(first));
    await verdictAt(0);
    answerRead = fault;
    for (const round of [1, 2, 3]) {
      assert.equal(await verdictAt(round * REFRESH_INTERVAL_MS), "confirmed");
      await readsSettled(round + 1);
    }
    const { warnings } = await state();
    assert.equal(warnings.length, 1);
    assert.match(warnings[0], cause);
    assert.match(warnings[0], /last good bundle/);
  });
}

test("KV slow: a request waits only until the limit, and the late answer is used", async () => {
  await restart();
  const release = hang();
  for (const elapsed of [0, WAIT_LIMIT_MS - 1, WAIT_LIMIT_MS]) {
    assert.equal(await verdictAt(elapsed, { more: {} }), NO_BUNDLE);
  }
  const { reads, waits, warnings } = await state();
  assert.deepEqual([reads, waits, warnings.length], [1, [WAIT_LIMIT_MS, 1], 1]);
  release(first);
  await readsSettled(1);
  assert.equal(await verdictAt(WAIT_LIMIT_MS + 1), "confirmed");
});

test("with no bundle and a hanging store, only the first read is waited for", async () => {
  await restart();
  const release = hang();
  for (const round of [0, 1, 2, 3]) {
    assert.equal(await verdictAt(round * URGENT_INTERVAL_MS, { userAgent: BROWSER, more: {} }), NO_BUNDLE);
  }
  const { reads, waits } = await state();
  assert.deepEqual([reads, waits], [4, [WAIT_LIMIT_MS]]);
  release(first);
  await readsSettled(4);
});

test("a bundle that has lost its copy brings its policy, and takes no source in force away", async () => {
  await restart(holding(first));
  await verdictAt(0);
  answerRead = holding(compile(configWith().replace('["ExampleBot"]', '["ExampleBot"], category = "search"')).bundle);
  await verdictAt(REFRESH_INTERVAL_MS);
  await readsSettled(2);
  assert.equal(await verdictAt(REFRESH_INTERVAL_MS), 'confirmed;category="search"');
  assert.match(await verdictAt(LIFETIME_MS), /^indeterminate/);
});

test("a read that hangs neither blocks the next nor undoes it", async () => {
  await restart(holding(first));
  await verdictAt(0);
  let asked = false;
  const release = hang();
  const hanging = answerRead;
  answerRead = () => {
    asked = true;
    return hanging();
  };
  await verdictAt(REFRESH_INTERVAL_MS);
  await until(() => asked);
  answerRead = holding(moved);
  await verdictAt(2 * REFRESH_INTERVAL_MS);
  await readsSettled(2);
  release(first);
  await readsSettled(3);
  assert.equal(await verdictAt(2 * REFRESH_INTERVAL_MS, { address: OUT }), "confirmed");
});

test("only a claim on an expired source waits for KV, and not at every request", async () => {
  await restart(holding(first));
  await verdictAt(LIFETIME_MS - 1);
  assert.equal(await verdictAt(LIFETIME_MS, { userAgent: BROWSER }), "no-claim");
  assert.equal((await state()).reads, 1);
  for (const elapsed of [0, 1, URGENT_INTERVAL_MS - 1]) {
    assert.equal(await verdictAt(LIFETIME_MS + elapsed, { address: OUT }), 'indeterminate;reasons="expired"');
  }
  assert.equal((await state()).reads, 2);
  answerRead = holding(bundleWith({ received: START + LIFETIME_MS, prefix: "203.0.113.0/24" }));
  assert.equal(await verdictAt(LIFETIME_MS + URGENT_INTERVAL_MS, { address: OUT }), "confirmed");
});

test("a clock that is set back does not stop the reading", async () => {
  await restart(holding(first));
  await verdictAt(LIFETIME_MS / 2);
  await verdictAt(0);
  assert.equal((await state()).reads, 2);
});

test("a missing binding is named, and the site stays up", async () => {
  await restart();
  assert.equal(await verdictAt(0, { more: { "x-unbound": "1" } }), NO_BUNDLE);
  assert.match((await state()).warnings[0], /no KV namespace bound as SAILCHECK/);
});
