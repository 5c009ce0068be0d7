// The scale that the slider and the time line share. It has a step at the exact moment of expiry.

import type { Lifetime } from "#answers";
import { DAY, HOUR } from "./format.ts";

export const EXPIRY_STEP = 100;
export const LAST_STEP = 125;

export const hasExpired = ({ effectiveExpiry, received }: Lifetime) => effectiveExpiry <= received;

export class TimeAxis {
  /** The time of receipt, or an earlier time if the document has already expired. */
  readonly start: number;
  readonly expiry: number;
  readonly now: number;
  readonly #end: number;

  constructor({ modified, received, effectiveExpiry: expiry }: Lifetime) {
    this.now = received;
    this.expiry = expiry;
    this.start = received < expiry ? received : Math.min(Math.max(modified, expiry - 30 * DAY), expiry - HOUR);
    this.#end = received > expiry ? received : this.start + ((expiry - this.start) * LAST_STEP) / EXPIRY_STEP;
  }

  get hasExpired(): boolean {
    return this.expiry <= this.now;
  }

  timeAt(step: number): number {
    return Math.round(
      step <= EXPIRY_STEP
        ? this.start + ((this.expiry - this.start) * step) / EXPIRY_STEP
        : this.expiry + ((this.#end - this.expiry) * (step - EXPIRY_STEP)) / (LAST_STEP - EXPIRY_STEP),
    );
  }

  /** Beyond `LAST_STEP` for a time past the end. */
  stepAt(time: number): number {
    return time <= this.expiry
      ? (EXPIRY_STEP * (time - this.start)) / (this.expiry - this.start)
      : EXPIRY_STEP + ((LAST_STEP - EXPIRY_STEP) * (time - this.expiry)) / (this.#end - this.expiry);
  }
}
