/**
 * Says each thing once, so that a lasting fault does not write a line for every request.
 *
 * @internal
 */
export class Warnings {
  readonly #given = new Set<string>();

  /** `message` tells one warning from another. `cause` is only added to it. */
  once(message: string, cause?: unknown): void {
    if (this.#given.has(message)) return;
    this.#given.add(message);
    const detail = cause === undefined ? [] : [cause instanceof Error ? `(${cause.message})` : cause];
    console.warn(`sailcheck: ${message}`, ...detail);
  }

  /** Call this when the fault is over, so that it is logged again if it returns. */
  reset(): void {
    this.#given.clear();
  }
}
