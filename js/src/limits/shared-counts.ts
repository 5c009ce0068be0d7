// Counting a request in a shared store, and in this instance where the store is not needed, fails or is late.

import { counterTimeLimitMs } from "../../dist/wasm/constants.js";
import type { Warnings } from "../gate/warnings.ts";
import { within } from "../gate/within.ts";
import type { Counters } from "./counters.ts";
import type { CounterStore } from "./stores.ts";

/** How long a server that has failed is left alone. Then one request tries it. */
const PAUSE_MS = 1000;

/**
 * What one request has asked of the store.
 *
 * @internal
 */
export interface Asked {
  /** A request that is counted twice has one time limit for both. */
  since?: number;
  /** By counter. A request begins anew if the bundle changes during its wait, and the store must not count it again. */
  answers?: Map<string, number | undefined>;
}

/** @internal */
export class SharedCounts {
  readonly #warnings: Warnings;
  /** While the server fails: when it was last tried. */
  #lastTry: number | undefined;

  constructor(warnings: Warnings) {
    this.#warnings = warnings;
  }

  /**
   * The wait of the request at hand, or nothing if this instance must count it. After a promise, call this again.
   * The promise never rejects.
   */
  count(
    store: CounterStore,
    counters: Counters,
    asked: Asked,
    keepAlive: (work: Promise<void>) => void,
  ): number | undefined | Promise<void> {
    const counter = counters.needed();
    if (asked.answers?.has(counter)) return asked.answers.get(counter);
    const now = Date.now();
    const knownWait = counters.knownWait(now);
    if (knownWait) return knownWait;

    asked.since ??= now;
    const timeLeft = counterTimeLimitMs - Math.abs(now - asked.since);
    if (timeLeft <= 0) return undefined;
    if (store.isOneServer && this.#lastTry !== undefined) {
      if (Math.abs(now - this.#lastTry) < PAUSE_MS) return undefined;
      this.#lastTry = now;
    }

    asked.answers ??= new Map();
    const { answers } = asked;
    let cause: unknown = `(no answer within ${counterTimeLimitMs} ms)`;
    const answer = store
      .count(counter)
      .then((waitMs) => {
        // After the time limit this instance has counted the request itself, so a late pass is not recorded again.
        // A late refusal is recorded: with a distant store, every refusal is late.
        if (waitMs > 0 || !answers.has(counter)) counters.record(counter, waitMs, Date.now());
        return waitMs;
      })
      .catch((error) => {
        cause = error?.cause ?? error;
        return undefined;
      });
    keepAlive(answer.then(() => {}));
    return within(timeLeft, answer).then((waitMs) => {
      answers.set(counter, waitMs);
      this.#lastTry = waitMs === undefined ? Date.now() : undefined;
      if (waitMs === undefined)
        this.#warnings.once(`${store.name} did not count, so this guard counts alone meanwhile`, cause);
    });
  }
}
