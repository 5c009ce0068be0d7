// The bundle that a server works with: loaded on the first request, and replaced in the background.

import { asBytes, type Bytes } from "./bytes.ts";
import { Engine } from "./engine.ts";
import { Warnings } from "./log.ts";
import { NO_BUNDLE, type Verdict } from "./verdict.ts";

/** How often to look for a new bundle. KV caches a value this long anyway. */
const REFRESH_INTERVAL_MS = 60_000;

/** How often requests may make us read because there is no bundle, or a claimed source has expired in it. */
const URGENT_INTERVAL_MS = 5000;

/** How long after the start of such a read requests still wait for it. */
const WAIT_LIMIT_MS = 1000;

/** The bytes of a bundle, or nothing where there is none yet. */
export type StoredBundle = Bytes | null | undefined;

/**
 * One request, as a front end presents it.
 *
 * @internal
 */
export interface Visit {
  /** The verdict on it by a bundle. It must not throw. */
  judge(engine: Engine, now: number): Verdict;
  /** Reads the bundle from where it is stored. */
  read(): StoredBundle | Promise<StoredBundle>;
  /** Keeps work alive past the response, on a platform that would end it. */
  keepAlive?(work: Promise<void>): void;
}

interface Reading {
  started: number;
  /** Never rejects. It may never settle either: a Worker's I/O ends with the request that began it. */
  done: Promise<void>;
  isDone: boolean;
}

/** @internal */
export class CurrentBundle {
  readonly #store: string;
  readonly #warnings = new Warnings();
  #loaded: { engine: Engine; bytes: Uint8Array } | undefined;
  #lastReadAt = Number.NEGATIVE_INFINITY;
  #urgent: Reading | undefined;
  #readsBegun = 0;
  #newestReadTaken = 0;

  /** `store` says in a warning where the bundle is read from. */
  constructor(store: string) {
    this.#store = store;
  }

  /** The verdict on a request. It is a promise only where the request has to wait for the store. It never fails. */
  verdict(visit: Visit): Verdict | Promise<Verdict> {
    const now = Date.now();
    const verdict = this.#judge(visit, now);
    if (verdict === NO_BUNDLE || (verdict.outcome === "indeterminate" && verdict.reasons[0] === "expired")) {
      if (!this.#urgent || hasPassed(URGENT_INTERVAL_MS, this.#urgent.started, now)) {
        this.#urgent = this.#beginReading(visit, now);
      }
      const { started, done, isDone } = this.#urgent;
      if (isDone || hasPassed(WAIT_LIMIT_MS, started, now)) return verdict;
      return this.#waitFor(done, started + WAIT_LIMIT_MS - now).then(() => this.#judge(visit, Date.now()));
    }
    if (hasPassed(REFRESH_INTERVAL_MS, this.#lastReadAt, now)) this.#beginReading(visit, now);
    return verdict;
  }

  #judge(visit: Visit, now: number): Verdict {
    return this.#loaded ? visit.judge(this.#loaded.engine, now) : NO_BUNDLE;
  }

  /** The read may be another request's. In workerd, only a promise of our own brings us back to where our timer is. */
  #waitFor(done: Promise<void>, limit: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(() => {
        this.#warn(`${this.#store} gave no answer within ${WAIT_LIMIT_MS} ms`);
        resolve(undefined);
      }, limit);
      new Promise((settle) => done.then(settle)).then(() => {
        clearTimeout(timer);
        resolve(undefined);
      });
    });
  }

  #beginReading(visit: Visit, now: number): Reading {
    this.#lastReadAt = now;
    const done = this.#read(visit).then(() => {
      reading.isDone = true;
    });
    const reading = { started: now, done, isDone: false };
    visit.keepAlive?.(done);
    return reading;
  }

  async #read(visit: Visit): Promise<void> {
    const turn = ++this.#readsBegun;
    try {
      const stored = await visit.read();
      // A slow answer must not undo a newer one.
      if (turn < this.#newestReadTaken) return;
      if (stored === null || stored === undefined) return this.#warn(`${this.#store} holds no bundle`);
      this.#take(stored);
      this.#newestReadTaken = turn;
      this.#warnings.reset();
    } catch (error) {
      this.#warn(`cannot load the bundle from ${this.#store}`, error);
    }
  }

  #take(stored: Bytes): void {
    const bytes = asBytes(stored);
    if (!bytes) throw new TypeError("it is not bytes");
    if (this.#loaded && areEqual(this.#loaded.bytes, bytes)) return;
    this.#loaded = { engine: new Engine(bytes), bytes: bytes.slice() };
    this.#urgent = undefined;
  }

  #warn(fault: string, cause?: unknown): void {
    const effect = this.#loaded ? "the last good bundle stays in use" : "every request is allowed as `no-bundle`";
    this.#warnings.once(`${fault}, so ${effect}`, cause);
  }
}

/** A clock that was set back counts too, or it would stop all reading. */
function hasPassed(interval: number, since: number, now: number): boolean {
  return now - since >= interval || now < since;
}

function areEqual(first: Uint8Array, second: Uint8Array): boolean {
  if (first.length !== second.length) return false;
  for (let at = 0; at < first.length; at++) if (first[at] !== second[at]) return false;
  return true;
}
