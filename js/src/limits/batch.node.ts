// Sends the counts of one turn of the event loop together. An HTTP call costs several times as much as a verdict.

import { setImmediate } from "node:timers/promises";
import type { CountAll } from "./batch.ts";

/** This many counters make a header of about 3 KB. */
const MAX_BATCH = 64;

/** @internal */
export function inBatches(countAll: CountAll): (counter: string) => Promise<number> {
  let open: { counters: string[]; waits: Promise<number[]> } | undefined;

  async function sendSoon(counters: string[]): Promise<number[]> {
    await setImmediate();
    if (open?.counters === counters) open = undefined;
    return countAll(counters);
  }

  return (counter) => {
    if (!open || open.counters.length === MAX_BATCH) {
      const counters: string[] = [];
      open = { counters, waits: sendSoon(counters) };
    }
    const index = open.counters.push(counter) - 1;
    return open.waits.then((waits) => waits[index] as number);
  };
}
