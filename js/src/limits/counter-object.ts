// The Durable Object that keeps one counter for all isolates.

import { counterHeader } from "../../dist/wasm/constants.js";
import { Engine } from "../engine.ts";

const KEY = "idleAt";

/** An object stays in memory for 10 seconds after its last request. A counter that is idle sooner need not be stored. */
const KEPT_IN_MEMORY_MS = 5000;

/** How long an idle counter stays stored. Without that, a steady crawler would cause an alarm for each request. */
const LINGER_MS = 60_000;

/** The answer does not wait for the write. A counter that is lost lets one more burst pass. */
const UNCONFIRMED = { allowUnconfirmed: true };

/** What it uses of a Durable Object's state. */
export interface CounterState {
  blockConcurrencyWhile(work: () => Promise<void>): unknown;
  storage: {
    get(key: string): Promise<unknown>;
    put(key: string, value: number, options: { allowUnconfirmed: boolean }): unknown;
    setAlarm(time: number, options: { allowUnconfirmed: boolean }): unknown;
    deleteAll(): unknown;
  };
}

/** For all objects of an isolate. */
let engine: Engine | undefined;

/** Counts the requests of one rate limit's counter. Export it from your Worker, and bind it as `SAILCHECK_COUNTER`. */
export class SailcheckCounter {
  readonly #storage: CounterState["storage"];
  /** When the counter will be idle, in microseconds since the epoch. */
  #idleAt = 0;
  /** If so, an alarm is set, which deletes it. */
  #isStored = false;

  constructor(state: CounterState) {
    this.#storage = state.storage;
    state.blockConcurrencyWhile(async () => {
      const stored = await state.storage.get(KEY);
      if (typeof stored === "number") [this.#idleAt, this.#isStored] = [stored, true];
    });
  }

  /** Answers as `/count` of `sailcheck serve` does. */
  fetch(request: Request): Response {
    const now = Date.now();
    engine ??= new Engine();
    const counted = engine.counters.countStored(request.headers.get(counterHeader) ?? "", this.#idleAt, now);
    if (!counted) return new Response(`The header ${counterHeader} must name a counter.\n`, { status: 400 });
    const [waitMs, idleAt] = counted;
    const hasChanged = idleAt !== this.#idleAt;
    this.#idleAt = idleAt;
    if (hasChanged && idleAt / 1000 - now > KEPT_IN_MEMORY_MS) {
      this.#storage.put(KEY, idleAt, UNCONFIRMED);
      if (!this.#isStored) this.#setAlarm();
      this.#isStored = true;
    }
    return new Response(String(waitMs));
  }

  /** Deletes an idle counter, so that networks which came once take no storage. */
  async alarm(): Promise<void> {
    if (this.#idleAt / 1000 > Date.now()) return this.#setAlarm();
    this.#isStored = false;
    await this.#storage.deleteAll();
  }

  #setAlarm(): void {
    this.#storage.setAlarm(Math.ceil(this.#idleAt / 1000) + LINGER_MS, UNCONFIRMED);
  }
}
