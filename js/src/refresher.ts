// `sailcheck/refresher`: the Worker that fetches what is due into KV, and compiles the bundle from what KV holds.

import { fullBuild } from "./full.ts";
import { prepareRuns } from "./refresher/run.ts";
import { type RefresherKV, Store } from "./refresher/store.ts";

export type { RefresherKV };

export interface RefresherOptions {
  /** The maximum number of KV writes per day (UTC). The default, 900, leaves you 100 of the free plan's 1,000. */
  writesPerDay?: number | undefined;
  /**
   * The maximum number of requests to publishers per run, including redirects. The default, 50, is the free plan's
   * limit.
   */
  subrequestsPerRun?: number | undefined;
}

/** A `scheduled` handler. Its promise rejects if KV fails. A source that fails is only logged. */
export type Refresher = (controller: unknown, env: { SAILCHECK: RefresherKV }, context?: unknown) => Promise<void>;

/**
 * How long one run blocks other runs in its isolate, in milliseconds. A run that the platform cancels never reports its
 * end.
 */
const LONGEST_RUN = 270_000;

/**
 * Makes the `scheduled` handler from the text of a `sailcheck.toml`. Run it on a cron trigger every five minutes. An
 * invalid configuration throws here, so the deployment fails and the previous deployment stays live.
 */
export function refresher(config: string, options: RefresherOptions = {}): Refresher {
  if (typeof config !== "string") throw new TypeError("sailcheck: refresher() takes the text of a sailcheck.toml");
  const bytes = new TextEncoder().encode(config);
  const limits = [limit(options, "writesPerDay"), limit(options, "subrequestsPerRun")] as const;
  const run = prepareRuns(() => new (fullBuild().RefreshSettings)(bytes, ...limits));

  const running = new WeakMap<RefresherKV, number>();
  return async (_controller, env) => {
    const kv = env?.SAILCHECK;
    if (typeof kv?.getWithMetadata !== "function") {
      throw new TypeError("sailcheck: bind a KV namespace as SAILCHECK in the refresher's wrangler configuration");
    }
    if (Math.abs(Date.now() - (running.get(kv) ?? Number.NEGATIVE_INFINITY)) < LONGEST_RUN) return;
    running.set(kv, Date.now());
    try {
      await run(new Store(kv));
    } finally {
      running.delete(kv);
    }
  };
}

function limit(options: RefresherOptions, name: keyof RefresherOptions): number | undefined {
  const value = options[name];
  if (value === undefined) return undefined;
  if (typeof value !== "number" || !(value >= 0)) throw new TypeError(`sailcheck: ${name} must be a positive number`);
  return Math.min(value, 2 ** 31);
}
