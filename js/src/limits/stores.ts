// Where several guards share their counters: in `sailcheck serve`, or in Durable Objects. Both are asked alike.

import { counterHeader } from "../../dist/wasm/constants.js";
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
  return { name: url.href, isOneServer: true, count: (counter) => post({ [counterHeader]: counter }).then(waitOf) };
}

/** @internal */
export const objectCounters = (namespace: CounterNamespace): CounterStore => ({
  name: "the Durable Object SAILCHECK_COUNTER",
  isOneServer: false,
  async count(counter) {
    // Without its rate, so that the counter outlives a change of that.
    const id = namespace.idFromName(counter.slice(0, counter.indexOf("/")));
    const init = { method: "POST", headers: { [counterHeader]: counter } };
    return waitOf(await namespace.get(id as never).fetch("https://counter.invalid/", init));
  },
});

async function waitOf(answer: Answer): Promise<number> {
  const text = await answer.text();
  if (answer.status !== 200) throw new Error(`status ${answer.status}`);
  if (!/^\d{1,15}$/.test(text)) throw new Error("the answer is no count");
  return Number(text);
}
