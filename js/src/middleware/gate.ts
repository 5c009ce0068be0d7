// What the middleware of every framework does alike: keep the bundle, and ask for no more of a request than it must.

import { CurrentBundle } from "../current-bundle.ts";
import type { Engine } from "../engine.ts";
import { Warnings } from "../log.ts";
import { textOf } from "../text.ts";
import { NO_CLAIM, type Verdict } from "../verdict.ts";
import { type BundleOption, type Store, storeOf } from "./stores.ts";

export interface GateOptions<Context> {
  /** Where the bundle is: the file that `sailcheck sync` writes, or the `/bundle` URL of `sailcheck serve`. */
  bundle: BundleOption<Context>;
  /**
   * The client's address, where a proxy stands in between. Take it only from a header that your own proxy overwrites.
   * It is asked for only where a request makes a claim.
   */
  address?: ((context: Context) => string | null | undefined) | undefined;
}

/**
 * How a framework presents a request.
 *
 * @internal
 */
export interface Framework<Context> {
  /** How to tell it of a proxy, for a warning. */
  proxyAdvice: string;
  userAgent(context: Context): unknown;
  /** Throws to say why there is no address that can be trusted. */
  source(context: Context): Source;
  path(context: Context): string | undefined;
  keepAlive?(context: Context, work: Promise<void>): void;
}

interface Source {
  address: string | null | undefined;
  /** Only on Cloudflare: `CF-Connecting-IPv6`, which may be empty. */
  connectingIpv6?: string;
}

/** @internal */
export class Gate<Context> {
  readonly #framework: Framework<Context>;
  readonly #address: GateOptions<Context>["address"];
  readonly #store: Store<Context>;
  readonly #current: CurrentBundle;
  readonly #warnings = new Warnings();

  constructor(framework: Framework<Context>, options: GateOptions<Context> | undefined) {
    this.#framework = framework;
    this.#address = options?.address;
    if (this.#address !== undefined && typeof this.#address !== "function") {
      throw new TypeError("sailcheck: the guard's `address` must be a function");
    }
    this.#store = storeOf(options?.bundle);
    this.#current = new CurrentBundle(this.#store.name);
  }

  /** It is a promise only where the request has to wait for the bundle. It never fails. */
  verdict(context: Context): Verdict | Promise<Verdict> {
    return this.#current.verdict({
      judge: (engine, now) =>
        engine.scan(textOf(this.#framework.userAgent(context))) ? this.#judgeClaims(engine, now, context) : NO_CLAIM,
      read: () => this.#store.read(context),
      keepAlive: (work) => this.#framework.keepAlive?.(context, work),
    });
  }

  #judgeClaims(engine: Engine, now: number, context: Context): Verdict {
    const { address, connectingIpv6 } = this.#source(context);
    const verdict = engine.judge(textOf(address), "", now, connectingIpv6);
    if (verdict.reasons[0] === "no-address") this.#warnOfAddress();
    if (verdict.action !== "reject") return verdict;
    return engine.judge(textOf(address), textOf(this.#framework.path(context)), now, connectingIpv6);
  }

  #source(context: Context): Source {
    try {
      return this.#address ? { address: this.#address(context) } : this.#framework.source(context);
    } catch (error) {
      this.#warnOfAddress(error);
      return { address: undefined };
    }
  }

  #warnOfAddress(cause?: unknown): void {
    const fault = "a claim cannot be tested, since its source address is missing, private or a proxy's";
    this.#warnings.once(`${fault}; behind a proxy, ${this.#framework.proxyAdvice}`, cause);
  }
}
