// What every guard does alike: keep the bundle, get a request's verdict, wait for DNS or a count where it must, and report.

import { Lookups } from "../dns/lookups.ts";
import { type ResolverOption, resolverOf } from "../dns/resolver.ts";
import type { Engine } from "../engine.ts";
import { type Asked, SharedCounts } from "../limits/shared-counts.ts";
import { type CounterNamespace, objectCounters } from "../limits/stores.ts";
import type { Client, Reader } from "../reader.ts";
import { NO_BUNDLE, type Verdict } from "../verdict.ts";
import { CurrentBundle } from "./current-bundle.ts";
import { isForwardedFor } from "./forwarded-for.ts";
import { checkOptionNames } from "./options.ts";
import type { Store } from "./stores.ts";
import { Warnings } from "./warnings.ts";
import { within } from "./within.ts";

/** The options that all guards share. Only the arguments that the callbacks receive differ between guards. */
export interface GateOptions<AddressArguments extends unknown[], ReportArguments extends unknown[]> {
  /**
   * Returns the client's IP address. Set this behind a proxy, to `forwardedFor({ hops })` or to your own function. Your
   * function must not read anything that a client can set. It is called only for requests that make a claim.
   */
  address?: ((...request: AddressArguments) => string | null | undefined) | undefined;
  /**
   * Called with every verdict, including rejections. The request does not wait for it. If it fails, a warning is
   * logged.
   */
  onVerdict?: ((verdict: Verdict, ...request: ReportArguments) => unknown) | undefined;
  /** The resolver for reverse DNS lookups, instead of the platform's default. */
  resolver?: ResolverOption | undefined;
}

/**
 * How a runtime or framework presents a request.
 *
 * @internal
 */
export interface Adapter<Visit, AddressArguments, ReportArguments>
  extends Omit<Reader<Visit>, "hasResolver" | "counts" | "client" | "now"> {
  /** The other end of the connection, as far as the platform tells. */
  peer(visit: Visit): Client;
  /** The client, where the framework itself knows of proxies. Throws to say why it cannot be trusted. */
  client?(visit: Visit): Client;
  addressArguments(visit: Visit): AddressArguments;
  reportArguments(visit: Visit): ReportArguments;
  /** Keeps work alive past the response, on a platform that would end it. */
  keepAlive(visit: Visit, work: Promise<void>): void;
  /** A Worker's bindings, where the platform may be Cloudflare. */
  bindings?(visit: Visit): unknown;
  /** How to tell the guard of a proxy, for a warning. */
  proxyAdvice: string;
}

const NO_COUNTER =
  "no Durable Object is bound as SAILCHECK_COUNTER, so each isolate counts rate limits separately; see docs/guides/counters.md";

/** What one request has waited for. */
interface Waits extends Asked {
  hasWaitedForDns?: boolean;
}

/** @internal */
export class Gate<Visit, AddressArguments extends unknown[], ReportArguments extends unknown[]> {
  readonly #adapter: Adapter<Visit, AddressArguments, ReportArguments>;
  readonly #options: GateOptions<AddressArguments, ReportArguments>;
  readonly #reader: Reader<Visit>;
  readonly #current: CurrentBundle<Visit>;
  readonly #warnings = new Warnings();
  readonly #lookups: Lookups | undefined;
  readonly #store: Store<Visit>;
  #sharedCounts: SharedCounts | undefined;

  constructor(
    adapter: Adapter<Visit, AddressArguments, ReportArguments>,
    options: GateOptions<AddressArguments, ReportArguments>,
    store: () => Store<Visit>,
  ) {
    checkOptionNames("the guard", options, ["bundle", "address", "onVerdict", "resolver"]);
    for (const name of ["address", "onVerdict"] as const) {
      if (options[name] !== undefined && typeof options[name] !== "function") {
        throw new TypeError(`sailcheck: the guard's \`${name}\` must be a function`);
      }
    }
    const resolver = resolverOf(options.resolver);
    const { userAgent, message, host, path, keepAlive } = adapter;
    this.#adapter = adapter;
    this.#options = { ...options };
    const client = (visit: Visit) => this.#client(visit);
    this.#reader = {
      hasResolver: resolver !== undefined,
      counts: true,
      userAgent,
      message,
      host,
      path,
      client,
      now: () => Date.now(),
    };
    this.#store = store();
    this.#current = new CurrentBundle(this.#store, keepAlive);
    this.#lookups = resolver && new Lookups(resolver, this.#warnings);
  }

  /** Returns a promise only if the request must wait for the bundle, DNS or a count. Never throws or rejects. */
  verdict(visit: Visit): Verdict | Promise<Verdict> {
    const now = Date.now();
    const verdict = this.#judge(visit);
    if (verdict === NO_BUNDLE || (!(verdict instanceof Promise) && verdict.reasons.includes("expired"))) {
      return this.#awaitBundle(visit, verdict, now);
    }
    this.#current.refresh(visit, now);
    return verdict;
  }

  /** Tells the site of a verdict, once the request carries it. */
  report(visit: Visit, verdict: Verdict): void {
    if (verdict.reasons[0] === "no-address") this.#warnOfAddress();
    const { onVerdict } = this.#options;
    if (!onVerdict) return;
    const warn = (error: unknown) => this.#warnings.once("`onVerdict` failed", error);
    try {
      const result = onVerdict(verdict, ...this.#adapter.reportArguments(visit));
      if (result) this.#adapter.keepAlive(visit, Promise.resolve(result).then(undefined, warn) as Promise<void>);
    } catch (error) {
      warn(error);
    }
  }

  /** Judges the request again only if the bundle has changed, because a rate limit would count the request twice. */
  #awaitBundle(visit: Visit, verdict: Verdict, now: number): Verdict | Promise<Verdict> {
    const current = this.#current;
    const { generation } = current;
    const judgeAgain = () => (current.generation === generation ? verdict : this.#judge(visit));
    return current.refreshUrgently(visit, now)?.then(judgeAgain) ?? verdict;
  }

  #judge(visit: Visit): Verdict | Promise<Verdict> {
    const { engine } = this.#current;
    if (!engine) return NO_BUNDLE;
    try {
      return engine.begin(this.#reader, visit) ?? this.#goOn(engine, visit, {});
    } catch (error) {
      return this.#giveUp(engine, error);
    }
  }

  /** Continues a request that needs DNS or a count, until it has a verdict. */
  #goOn(engine: Engine, visit: Visit, waits: Waits): Verdict | Promise<Verdict> {
    for (;;) {
      const found = engine.needsCount() ? this.#count(engine, visit, waits) : this.#askDns(engine, visit, waits);
      if (found) return found instanceof Promise ? this.#waitFor(found, engine, visit, waits) : found;
    }
  }

  /** Returns the verdict, a promise to wait for, or `undefined` if the request needs something else first. */
  #askDns(engine: Engine, visit: Visit, waits: Waits): Verdict | Promise<unknown> | undefined {
    if (!this.#lookups) return engine.withoutDns(this.#reader, visit);
    const found = engine.withDns(this.#reader, visit);
    if (typeof found !== "number") return found;
    const lookup = this.#lookups.join(engine, found, (work) => this.#adapter.keepAlive(visit, work));
    if (waits.hasWaitedForDns) return engine.withoutDns(this.#reader, visit);
    waits.hasWaitedForDns = true;
    return within(engine.waitMs(), lookup);
  }

  /** Like `#askDns`, for a request that needs a rate limit's count. */
  #count(engine: Engine, visit: Visit, waits: Waits): Verdict | Promise<unknown> | undefined {
    const bindings = this.#adapter.bindings?.(visit) as { SAILCHECK_COUNTER?: CounterNamespace } | undefined;
    const store = bindings?.SAILCHECK_COUNTER ? objectCounters(bindings.SAILCHECK_COUNTER) : this.#store.counters;
    if (!store) {
      if (bindings && globalThis.navigator?.userAgent === "Cloudflare-Workers") this.#warnings.once(NO_COUNTER);
      return engine.withCount(undefined, this.#reader, visit);
    }
    this.#sharedCounts ??= new SharedCounts(this.#warnings);
    const count = this.#sharedCounts.count(store, engine.counters, waits, (work) =>
      this.#adapter.keepAlive(visit, work),
    );
    return count instanceof Promise ? count : engine.withCount(count, this.#reader, visit);
  }

  async #waitFor(wait: Promise<unknown>, engine: Engine, visit: Visit, waits: Waits): Promise<Verdict> {
    try {
      const parked = engine.park();
      await wait;
      return engine.resume(parked, this.#reader, visit) ?? this.#goOn(engine, visit, waits);
    } catch (error) {
      return this.#giveUp(engine, error);
    }
  }

  #giveUp(engine: Engine, cause: unknown): Verdict {
    if (cause instanceof WebAssembly.RuntimeError) this.#current.drop(engine, cause);
    else this.#warnings.once("a request could not be read, so it is allowed as `no-bundle`", cause);
    return NO_BUNDLE;
  }

  #client(visit: Visit): Client {
    const adapter = this.#adapter;
    const { address } = this.#options;
    try {
      if (!address) return adapter.client?.(visit) ?? adapter.peer(visit);
      const peer = isForwardedFor(address) ? adapter.peer(visit).address : undefined;
      return { address: address(...adapter.addressArguments(visit)), peer };
    } catch (error) {
      this.#warnOfAddress(error);
      return { address: undefined };
    }
  }

  #warnOfAddress(cause?: unknown): void {
    const { address } = this.#options;
    const advice =
      address && isForwardedFor(address)
        ? "check `hops`, and list any proxy with a public address under `proxies` in sailcheck.toml"
        : this.#adapter.proxyAdvice;
    const fault = "a claim cannot be verified, since the client's address is missing, private or a proxy's";
    this.#warnings.once(`${fault}; ${advice}`, cause);
  }
}
