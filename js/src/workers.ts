// `sailcheck/workers`: the guard in front of a `fetch` handler.

import { CurrentBundle, type StoredBundle } from "./current-bundle.ts";
import type { Engine } from "./engine.ts";
import { Warnings } from "./log.ts";
import { textOf } from "./text.ts";
import { LOOKALIKE_HEADER, NO_CLAIM, rejection, VERDICT_HEADER, type Verdict, verdictHeader } from "./verdict.ts";

export type { Verdict };

/** What the guard needs of a Worker's bindings: the KV namespace that holds `bundle`. */
export interface GuardEnv {
  SAILCHECK: { get(key: string, type: "arrayBuffer"): Promise<ArrayBuffer | null> };
}

/** What the guard uses of a Worker's context. */
export interface GuardContext {
  waitUntil(work: Promise<unknown>): void;
}

/** The site's own handler. Its request carries `Sailcheck-Verdict`, and no copy of that header from the client. */
export type GuardedHandler<Env = GuardEnv, Context = GuardContext> = (
  request: Request,
  env: Env,
  context: Context,
  verdict: Verdict,
) => Response | Promise<Response>;

export interface GuardOptions<Env = GuardEnv, Context = GuardContext> {
  /**
   * The client's address, required where the platform is not Cloudflare. Take it from the platform, or from a header
   * that your own proxy overwrites. It is asked for only where a request makes a claim.
   */
  address?: ((request: Request, env: Env, context: Context) => string | null | undefined) | undefined;
  /** Reads the bundle, in place of the key `bundle` of the KV binding `SAILCHECK`. */
  bundle?: ((env: Env) => StoredBundle | Promise<StoredBundle>) | undefined;
}

const NOT_CLOUDFLARE =
  "this request did not come from Cloudflare, so its claim cannot be tested; give the guard an `address` function";

const NO_CLIENT =
  "a claim cannot be tested, since its source address is missing, private or a proxy's (see `proxies` in " +
  "sailcheck.toml); behind a proxy, give the guard an `address` function that returns the client's";

/**
 * Wraps a `fetch` handler: each request is verified, and then either rejected or handed on with its verdict.
 * No fault of KV or of the bundle reaches a visitor. Call it once, at module scope: it keeps the bundle.
 */
export function guard<Env = GuardEnv, Context = GuardContext>(
  handler: GuardedHandler<Env, Context>,
  options: GuardOptions<Env, Context> = {},
): (request: Request, env: Env, context: Context) => Promise<Response> {
  const { address, bundle = readFromKv } = options;
  for (const [name, value] of Object.entries({ handler, bundle, ...(address && { address }) })) {
    if (typeof value !== "function") throw new TypeError(`sailcheck: the guard's \`${name}\` must be a function`);
  }
  const current = new CurrentBundle(options.bundle ? "the `bundle` function" : "KV (SAILCHECK, key `bundle`)");
  const warnings = new Warnings();

  function siteAddress(request: Request, env: Env, context: Context): string {
    try {
      return textOf(address?.(request, env, context));
    } catch (error) {
      warnings.once(NO_CLIENT, error);
      return "";
    }
  }

  function judgeClaims(engine: Engine, now: number, request: Request, env: Env, context: Context): Verdict {
    const { headers } = request;
    // Any client can send the CF-Connecting headers, but only the platform can give a request `cf`.
    const fromCloudflare = !address && Boolean((request as { cf?: unknown }).cf);
    const ip = fromCloudflare ? textOf(headers.get("cf-connecting-ip")) : siteAddress(request, env, context);
    const ipv6 = fromCloudflare ? textOf(headers.get("cf-connecting-ipv6")) : undefined;
    const verdict = engine.judge(ip, "", now, ipv6);
    if (verdict.reasons[0] === "no-address") warnings.once(address || fromCloudflare ? NO_CLIENT : NOT_CLOUDFLARE);
    return verdict.action === "reject" ? engine.judge(ip, textOf(new URL(request.url).pathname), now, ipv6) : verdict;
  }

  return async (received, env, context) => {
    // The received request is immutable. Reading from the copy too spares the runtime a second `Headers` object.
    const request = new Request(received);
    const { headers } = request;
    const pending = current.verdict({
      judge: (engine, now) =>
        engine.scan(textOf(headers.get("user-agent"))) ? judgeClaims(engine, now, received, env, context) : NO_CLAIM,
      read: () => bundle(env),
      keepAlive: (work) => (context as Partial<GuardContext> | undefined)?.waitUntil?.(work),
    });
    const verdict = pending instanceof Promise ? await pending : pending;

    const rejected = rejection(verdict);
    if (rejected) return new Response(rejected.body, rejected);

    headers.set(VERDICT_HEADER, verdictHeader(verdict));
    headers.delete(LOOKALIKE_HEADER);
    return handler(request, env, context, verdict);
  };
}

function readFromKv(env: unknown): Promise<StoredBundle> {
  const kv = (env as Partial<GuardEnv> | undefined)?.SAILCHECK;
  if (!kv) throw new Error("the Worker has no KV namespace bound as SAILCHECK");
  return kv.get("bundle", "arrayBuffer");
}
