// Where several guards share their counters: in `sailcheck serve`, or in Durable Objects. Both are asked alike.

import { counterHeader } from "../../dist/wasm/constants.js";
import { inBatches } from "./batch.ts";
import { type Answer, postTo } from "./post.ts";

/** No request waits this long. It only frees the connection. */
const ABORT_AFTER_MS = 2000;

/** @internal */
export interface CounterStore {
  /** What a warning calls it. */
  name: string;
  /** Whether one failure says that other counters would fail too. */
  isOneServer: boolean;
  /** Counts a request, and gives its wait in milliseconds. */
  count(counter: string): Promise<number>;
}

/** What the guard uses of a Durable Object's namespace. */
export interface CounterNamespace {
  idFromName(name: string): unknown;
  get(id: never): { fetch(url: string, init: { method: string; headers: Record<string, string> }): Promise<Answer> };
}

/** @internal */
export function serveCounters(url: URL): CounterStore {
  const post = postTo(url, ABORT_AFTER_MS);
  const count = inBatches(async (counters) =>
    waitsOf(await post({ [counterHeader]: counters.join() }), counters.length),
  );
  return { name: url.href, isOneServer: true, count };
}

/** @internal */
export const objectCounters = (namespace: CounterNamespace): CounterStore => ({
  name: "the Durable Object SAILCHECK_COUNTER",
  isOneServer: false,
  async count(counter) {
    // Without its rate, so that the counter outlives a change of that.
    const id = namespace.idFromName(counter.slice(0, counter.indexOf("/")));
    const init = { method: "POST", headers: { [counterHeader]: counter } };
    const [waitMs] = await waitsOf(await namespace.get(id as never).fetch("https://counter.invalid/", init), 1);
    return waitMs as number;
  },
});

async function waitsOf(answer: Answer, expected: number): Promise<number[]> {
  const waits = (await answer.text()).split(",");
  if (answer.status !== 200) throw new Error(`status ${answer.status}`);
  if (waits.length !== expected || !waits.every((wait) => /^\d{1,15}$/.test(wait)))
    throw new Error("the answer is no count");
  return waits.map(Number);
}
