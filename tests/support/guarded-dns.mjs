// What every guard must do with DNS. `start(suite)` gives a function that sends a case to a new guard for that site.

import assert from "node:assert/strict";
import { answered, assertDenialsFail, denied, stalled } from "../conformance/dns/cases.mjs";
import { assertAnswer } from "./cases.mjs";

/** `isCloudflare` says that the server stands in for Cloudflare's resolver, which a guard does not test. */
export async function assertDnsCases(dns, start, { isCloudflare = false } = {}) {
  const ask = await start(answered);
  dns.takeQueries();
  const crowded = answered.cases.find(({ verdict, queries }) => verdict.evidence === "dns" && queries?.length === 2);
  for (const answer of await Promise.all(Array.from({ length: 100 }, () => ask(crowded))))
    assertAnswer(answer, crowded);
  assert.deepEqual(dns.takeQueries(), crowded.queries, "a hundred requests share one lookup");

  for (const each of answered.cases.filter((other) => other !== crowded)) {
    assertAnswer(await ask(each), each);
    const queries = [...new Set(dns.takeQueries())];
    if (each.queries) assert.deepEqual(queries, each.queries, each.name);
    assert.ok(queries.length <= 4, each.name);
  }
  for (const each of answered.cases.filter(({ verdict }) => verdict.evidence === "dns"))
    assertAnswer(await ask(each), each);
  assert.deepEqual(dns.takeQueries(), [], "successes are kept");
  assert.deepEqual(dns.takeHealthTests(), [], "a resolver that has named a public address is not tested");

  const askAnew = await start(denied);
  if (isCloudflare) {
    const impostor = answered.cases.find(({ verdict }) => verdict.outcome === "refuted");
    assertAnswer(await askAnew(impostor), impostor);
    assert.deepEqual(dns.takeHealthTests(), []);
  } else {
    await assertDenialsFail(dns, async (each) => assertAnswer(await askAnew(each), each));
  }

  const askStalled = await start(stalled);
  for (const each of stalled.cases) assertAnswer(await askStalled(each), each);
}
