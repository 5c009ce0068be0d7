// An instance's counters. The core does all arithmetic. A counter is a text, and a count is a wait in milliseconds,
// which is 0 within the limit.

import type { instantiate } from "../../dist/wasm/small/bindings.js";

interface Boundary {
  wasm: ReturnType<typeof instantiate>["exports"];
  /** Puts a text into the input buffer, and returns where it ends. */
  write(text: string): number;
  output(length: number): string;
}

/** @internal */
export class Counters {
  readonly #boundary: Boundary;

  constructor(boundary: Boundary) {
    this.#boundary = boundary;
  }

  /** The counter that the request at hand needs. */
  needed(): string {
    const { wasm, output } = this.#boundary;
    return output(wasm.needed_counter());
  }

  /** The wait if that counter is known to be spent, or else 0. */
  knownWait(now: number): number {
    return this.#boundary.wasm.known_wait(now);
  }

  /** Notes what a shared store has answered. */
  record(counter: string, waitMs: number, now: number): void {
    const { wasm, write } = this.#boundary;
    wasm.record_count(write(counter), waitMs, now);
  }

  /** Counts for a store that keeps when the counter will be idle, in microseconds. Nothing if the text is no counter. */
  countStored(counter: string, idleAt: number, now: number): [waitMs: number, idleAt: number] | undefined {
    const { wasm, write, output } = this.#boundary;
    const length = wasm.count_stored(write(counter), idleAt, now);
    return length ? JSON.parse(output(length)) : undefined;
  }
}
