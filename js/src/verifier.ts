import { signatureAgentHeader, signatureInputHeader } from "../dist/wasm/constants.js";
import { isSigned } from "./adapters/fetch.ts";
import { asBytes, type Bytes } from "./bytes.ts";
import { Engine } from "./engine.ts";
import type { Reader } from "./reader.ts";
import { textOf } from "./text.ts";
import { type Explanation, NO_BUNDLE, type Verdict } from "./verdict.ts";

/** `User-Agent` as a server gives it. Repeated headers are read as one. */
export type UserAgent = string | readonly string[] | Uint8Array | null | undefined;

/** A request's headers: `Headers`, pairs of a name and a value, or an object such as Node's. */
export type HeaderFields =
  Iterable<readonly [string, string]> | Readonly<Record<string, string | readonly string[] | undefined>>;

export interface VerifyOptions {
  /** The current time in milliseconds since the epoch. Default: `Date.now()`. */
  now?: number | undefined;
  /** The request's path and query, for rules and exempt paths. Default: the path and query of `url`. */
  path?: string | null | undefined;
  /** For signatures: the method. By default, `GET`. */
  method?: string | undefined;
  /** The whole URL, as the client asked for it. Rules take the host and the query from it, and a signature needs it. */
  url?: string | URL | undefined;
  /** For signatures: all headers. */
  headers?: HeaderFields | undefined;
}

/** Gives verdicts from one bundle. To use a newer bundle, create a new `Verifier`. */
export class Verifier {
  readonly #engine = new Engine();

  private constructor(bundle: Bytes) {
    const bytes = asBytes(bundle);
    if (!bytes) throw new TypeError("a bundle must be bytes: an ArrayBuffer or a Uint8Array");
    this.#engine.load(bytes, Date.now());
  }

  /** Validates a bundle and loads a copy of it. If the bundle is damaged, throws an error that names the cause. */
  static fromBundle(bundle: Bytes): Verifier {
    return new Verifier(bundle);
  }

  /**
   * Checks a request's claims against its IP address and its signatures. The call is synchronous: it makes no DNS
   * lookup, and does not count the request towards a rate limit. It never throws.
   *
   * @param address The client's IP address from the platform. Never take it from a header that the client can set.
   */
  verify(address: string | null | undefined, userAgent: UserAgent, options?: VerifyOptions): Verdict {
    return this.#engine.begin(calls, { address, userAgent, options }) ?? NO_BUNDLE;
  }

  /** Like `verify`, but also returns each claim and its evidence. It is much slower than `verify`. */
  explain(address: string | null | undefined, userAgent: UserAgent, options?: VerifyOptions): Explanation {
    this.verify(address, userAgent, options);
    return this.#engine.explain();
  }
}

interface Call {
  address: unknown;
  userAgent: unknown;
  options: VerifyOptions | undefined;
}

const calls: Reader<Call> = {
  hasResolver: false,
  counts: false,
  userAgent: (call) => call.userAgent,
  message({ options }) {
    const headers = options?.headers;
    if (!headers || (headers instanceof Headers && !isSigned(headers))) return undefined;
    const lines = linesOf(headers);
    if (!lines.some(([name]) => [signatureInputHeader, signatureAgentHeader].includes(name.toLowerCase())))
      return undefined;
    return { method: options.method ?? "GET", target: urlOf(options), headers: lines.flat() };
  },
  client: ({ address }) => ({ address }),
  host: ({ options }) => (options?.path && options.url ? hostOf(urlOf(options)) : undefined),
  path: ({ options }) => options?.path ?? urlOf(options),
  now({ options }) {
    const given: unknown = options?.now;
    const now = given instanceof Date ? given.getTime() : given;
    return typeof now === "number" && !Number.isNaN(now) ? now : Date.now();
  },
};

const urlOf = (options: VerifyOptions | undefined) => (options?.url instanceof URL ? options.url.href : options?.url);

/** The authority as it is spelt, since the core decides what an odd one means. */
const hostOf = (url: unknown) => /^[a-z]+:\/\/([^/?#]*)/i.exec(textOf(url))?.[1];

function linesOf(headers: HeaderFields): [name: string, value: string][] {
  try {
    const fields = Symbol.iterator in headers ? [...headers] : Object.entries(headers);
    return fields.flatMap(([name, values]) =>
      [values ?? []].flat().map((value): [string, string] => [textOf(name), textOf(value)]),
    );
  } catch {
    return [];
  }
}
