import { asBytes, type Bytes } from "./bytes.ts";
import { Engine } from "./engine.ts";
import { textOf } from "./text.ts";
import { type Explanation, NO_CLAIM, type Verdict } from "./verdict.ts";

/** `User-Agent` as a server gives it. Repeated headers are read as one. */
export type UserAgent = string | readonly string[] | Uint8Array | null | undefined;

export interface VerifyOptions {
  /** The time in milliseconds since the epoch. By default, the clock's. */
  now?: number | undefined;
  /** The request's path, with or without its query. Without it, no path is exempt from rejection. */
  path?: string | null | undefined;
}

/** Gives verdicts from one bundle. For a newer bundle, make a new one and drop this. */
export class Verifier {
  readonly #engine: Engine;

  private constructor(bundle: Bytes) {
    const bytes = asBytes(bundle);
    if (!bytes) throw new TypeError("a bundle must be bytes: an ArrayBuffer or a Uint8Array");
    this.#engine = new Engine(bytes);
  }

  /** Checks a bundle whole and loads a copy of it. Throws an error that names the cause if it is damaged. */
  static fromBundle(bundle: Bytes): Verifier {
    return new Verifier(bundle);
  }

  /**
   * Tests what a request claims against its source address. No argument makes it throw.
   *
   * @param address The peer's address from the platform, never from a header that the client can set.
   */
  verify(address: string | null | undefined, userAgent: UserAgent, options?: VerifyOptions): Verdict {
    const engine = this.#engine;
    if (!engine.scan(textOf(userAgent))) return NO_CLAIM;
    const source = textOf(address);
    const now = timeOf(options);
    const verdict = engine.judge(source, "", now);
    return verdict.action === "reject" && options?.path ? engine.judge(source, textOf(options.path), now) : verdict;
  }

  /** The same verdict, with each claim and what it rests on. It is much slower than `verify`. */
  explain(address: string | null | undefined, userAgent: UserAgent, options?: VerifyOptions): Explanation {
    return this.#engine.explain(textOf(address), textOf(userAgent), textOf(options?.path), timeOf(options));
  }
}

function timeOf(options: VerifyOptions | undefined): number {
  const given: unknown = options?.now;
  const now = given instanceof Date ? given.getTime() : given;
  return typeof now === "number" && !Number.isNaN(now) ? now : Date.now();
}
