// Carries the core's questions to a resolver, and its answers back.

import { lookupTimeLimitMs } from "../../dist/wasm/constants.js";
import type { Engine } from "../engine.ts";
import type { Warnings } from "../gate/warnings.ts";
import { within } from "../gate/within.ts";
import type { Lookup } from "./lookup.ts";
import { IS_ISOLATE } from "./platform.ts";
import type { FindServers, Question, Servers } from "./servers.ts";

/**
 * The core starts fewer lookups than this within one timeout. The limit only removes lookups that the platform
 * cancelled silently.
 */
const MAX_RUNNING = 16_384;

/** @internal */
export class Lookups {
  readonly #findServers: FindServers;
  readonly #warnings: Warnings;
  readonly #running = new WeakMap<Engine, Map<number, Promise<void>>>();
  #servers: Servers | undefined;

  constructor(findServers: FindServers, warnings: Warnings) {
    this.#findServers = findServers;
    this.#warnings = warnings;
  }

  /**
   * Starts the lookup unless another request already has. The promise resolves when the lookup ends, and never rejects.
   */
  join(engine: Engine, lookup: number, keepAlive: (work: Promise<void>) => void): Promise<void> {
    const running = this.#running.get(engine) ?? new Map<number, Promise<void>>();
    const begun = running.get(lookup);
    if (begun) return begun;
    const work = this.#carryOut(engine.lookup(lookup))
      .catch((error) => this.#warnings.once("a DNS lookup could not be finished", error))
      .finally(() => running.delete(lookup));
    running.delete(lookup - MAX_RUNNING);
    this.#running.set(engine, running.set(lookup, work));
    keepAlive(work);
    return work;
  }

  async #carryOut(lookup: Lookup): Promise<void> {
    const deadline = Date.now() + lookupTimeLimitMs;
    let cause: unknown;
    try {
      this.#servers ??= await this.#findServers();
      lookup.start(this.#servers, IS_ISOLATE);
      for (let next = lookup.question(); next && Date.now() < deadline; next = lookup.question()) {
        const limitMs = Math.min(next.timeoutMs, deadline - Date.now());
        cause = (await this.#ask(lookup, this.#servers, next, limitMs)) ?? cause;
      }
    } catch (error) {
      cause = error;
    }
    if (!lookup.finish())
      this.#warnings.once("DNS failed for a claim, so it is checked against the address lists only", cause);
  }

  /** Sends one question, and hands the core what comes of it. Gives the error, if the server could not be reached. */
  async #ask(lookup: Lookup, servers: Servers, question: Question, limitMs: number): Promise<unknown> {
    const done = new AbortController();
    const handle = (reply: Uint8Array | "timeout" | "error") => {
      const handled = done.signal.aborted ? "ignored" : lookup.handle(reply);
      if (handled === "server-denies-everything") this.#warnOfDenials(servers.names[question.server]);
      if (handled !== "ignored") done.abort();
    };
    const listen = async () => {
      for await (const reply of servers.ask(question, done.signal)) {
        handle(reply);
        if (done.signal.aborted) break;
      }
    };
    const listening = listen().then(
      () => ({ error: undefined }),
      (error: unknown) => ({ error }),
    );
    const ended = await within(limitMs, listening);
    // This does nothing if a reply was taken.
    handle(ended ? "error" : "timeout");
    return ended?.error;
  }

  #warnOfDenials(server: string | undefined): void {
    this.#warnings.once(
      `the DNS resolver ${server} denies that 8.8.8.8 and 1.1.1.1 have names, so its negative answers are ignored; ` +
        "give the guard a `resolver` that answers reverse lookups of public addresses",
    );
  }
}
