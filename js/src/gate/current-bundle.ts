// The bundle that a guard works with: loaded on the first request, and replaced in the background.

import { asBytes, type Bytes } from "../bytes.ts";
import { Engine } from "../engine.ts";
import type { Store } from "./stores.ts";
import { Warnings } from "./warnings.ts";
import { within } from "./within.ts";

/** How often to look for a new bundle. KV caches a value this long anyway. */
const REFRESH_INTERVAL_MS = 60_000;

/** The shortest interval between extra reads, which happen when there is no bundle or a claimed source has expired. */
const URGENT_INTERVAL_MS = 5000;

/** How long after the start of such a read requests still wait for it. */
const WAIT_LIMIT_MS = 1000;

interface Reading {
  started: number;
  /** Never rejects. It may never settle either: a Worker's I/O ends with the request that began it. */
  done: Promise<void>;
  isAwaited: boolean;
}

/** @internal */
export class CurrentBundle<Visit> {
  readonly #store: Store<Visit>;
  readonly #keepAlive: (visit: Visit, work: Promise<void>) => void;
  readonly #warnings = new Warnings();
  #loaded: { engine: Engine; bytes: Uint8Array } | undefined;
  #lastReadAt = Number.NEGATIVE_INFINITY;
  #urgent: Reading | undefined;
  #readsBegun = 0;
  #newestReadTaken = 0;
  /** How many bundles have been loaded. */
  generation = 0;

  constructor(store: Store<Visit>, keepAlive: (visit: Visit, work: Promise<void>) => void) {
    this.#store = store;
    this.#keepAlive = keepAlive;
  }

  /** Nothing until a bundle has been loaded. */
  get engine(): Engine | undefined {
    return this.#loaded?.engine;
  }

  /** Looks for a new bundle in the background, if it is time. */
  refresh(visit: Visit, now: number): void {
    if (hasPassed(REFRESH_INTERVAL_MS, this.#lastReadAt, now)) this.#beginReading(visit, now);
  }

  /**
   * Looks for a new bundle for a request that the current bundle cannot answer. Returns a promise if the request should
   * wait.
   */
  refreshUrgently(visit: Visit, now: number): Promise<void> | undefined {
    if (!this.#urgent || hasPassed(URGENT_INTERVAL_MS, this.#urgent.started, now)) {
      this.#urgent = this.#beginReading(visit, now);
    }
    const reading = this.#urgent;
    if (!reading.isAwaited || hasPassed(WAIT_LIMIT_MS, reading.started, now)) return undefined;
    return within(reading.started + WAIT_LIMIT_MS - now, reading.done).then(() => {
      if (reading.isAwaited) this.#warn(`${this.#store.name} gave no answer within ${WAIT_LIMIT_MS} ms`);
    });
  }

  /** Drops a WebAssembly instance that has trapped, since its state is lost. The next read creates a new instance. */
  drop(engine: Engine, cause: unknown): void {
    if (engine !== this.engine) return;
    this.#loaded = undefined;
    this.#warn("a request could not be verified", cause);
  }

  #beginReading(visit: Visit, now: number): Reading {
    // With no bundle every browser would wait, so only the very first read is awaited then.
    const isAwaited = this.#loaded !== undefined || this.#readsBegun === 0;
    this.#lastReadAt = now;
    const done = this.#read(visit).then(() => {
      reading.isAwaited = false;
    });
    const reading = { started: now, done, isAwaited };
    this.#keepAlive(visit, done);
    return reading;
  }

  async #read(visit: Visit): Promise<void> {
    const turn = ++this.#readsBegun;
    try {
      const stored = await this.#store.read(visit);
      // A slow answer must not undo a newer one.
      if (turn < this.#newestReadTaken) return;
      if (stored === null || stored === undefined) return this.#warn(`${this.#store.name} holds no bundle`);
      this.#take(stored);
      this.#newestReadTaken = turn;
      this.#warnings.reset();
    } catch (error) {
      this.#warn(`cannot load the bundle from ${this.#store.name}`, error);
    }
  }

  #take(stored: Bytes): void {
    const bytes = asBytes(stored);
    if (!bytes) throw new TypeError("it is not bytes");
    if (this.#loaded && areEqual(this.#loaded.bytes, bytes)) return;
    const engine = this.engine ?? new Engine();
    try {
      engine.load(bytes, Date.now());
    } catch (error) {
      this.#store.forget?.();
      throw error;
    }
    this.#loaded = { engine, bytes: bytes.slice() };
    this.#urgent = undefined;
    this.generation++;
  }

  #warn(fault: string, cause?: unknown): void {
    const effect = this.#loaded ? "the last good bundle stays in use" : "every request is allowed as `no-bundle`";
    this.#warnings.once(`${fault}, so ${effect}`, cause);
  }
}

/** Also true if the clock was set back, which would otherwise stop all reads. */
function hasPassed(interval: number, since: number, now: number): boolean {
  return now - since >= interval || now < since;
}

function areEqual(first: Uint8Array, second: Uint8Array): boolean {
  if (first.length !== second.length) return false;
  for (let at = 0; at < first.length; at++) if (first[at] !== second[at]) return false;
  return true;
}
