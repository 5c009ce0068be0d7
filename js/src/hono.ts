// `sailcheck/hono`: middleware for Hono on Node, Deno, Bun and Cloudflare Workers.

import type { Context, MiddlewareHandler } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { cloudflareClient, messageOf, pastTheCache, stripped } from "./adapters/fetch.ts";
import { type Incoming, labelIncoming } from "./adapters/incoming.ts";
import { type Adapter, Gate, type GateOptions } from "./gate/gate.ts";
import { type BundleOption, storeOf } from "./gate/stores.ts";
import { privacyOf, rejection, VERDICT_HEADER, type Verdict, verdictHeader } from "./verdict.ts";

export { forwardedFor } from "./gate/forwarded-for.ts";
export type { Verdict };

export interface GuardOptions extends GateOptions<[context: Context], [request: Request, context: Context]> {
  /** Where the bundle is: the file that `sailcheck sync` writes, or the `/bundle` URL of `sailcheck serve`. */
  bundle: BundleOption<Context>;
}

declare module "hono" {
  interface ContextVariableMap {
    sailcheck: Verdict;
  }
}

/** What the servers of Node, Deno and Bun hand to Hono as `env`. */
interface Server {
  incoming?: Incoming & { socket?: { remoteAddress?: string } };
  remoteAddr?: { hostname?: string };
  requestIP?(request: Request): { address: string } | null;
}

const serverOf = ({ env }: Context): Server => env?.server ?? env ?? {};

function socketAddress(context: Context): string | undefined {
  const server = serverOf(context);
  return (
    server.incoming?.socket?.remoteAddress ??
    server.remoteAddr?.hostname ??
    server.requestIP?.(context.req.raw)?.address
  );
}

const adapter: Adapter<Context, [Context], [Request, Context]> = {
  userAgent: ({ req }) => req.raw.headers.get("user-agent"),
  message: ({ req }) => messageOf(req.raw),
  host: () => undefined,
  // Hono's own `path` is decoded.
  path: ({ req }) => req.url,
  peer: (context) => cloudflareClient(context.req.raw) ?? { address: socketAddress(context) },
  addressArguments: (context) => [context],
  reportArguments: (context) => [context.req.raw, context],
  keepAlive(context, work) {
    try {
      context.executionCtx.waitUntil(work);
    } catch {
      // Hono throws on a platform that has no such context, and there work outlives the response anyway.
    }
  },
  bindings: ({ env }) => env,
  proxyAdvice: "behind a proxy, give the guard `address: forwardedFor({ hops })`",
};

/**
 * Makes middleware that verifies each request. It either rejects the request, or passes it on with the header
 * `Sailcheck-Verdict` and with `c.var.sailcheck`. If the bundle's store or DNS fails, visitors see no error. Call
 * `guard` once, since the middleware caches the bundle.
 */
export function guard(options: GuardOptions): MiddlewareHandler {
  const gate = new Gate(adapter, options ?? {}, () => storeOf(options?.bundle));
  return async (context, next) => {
    const verdict = await gate.verdict(context);
    const header = verdictHeader(verdict);
    const { incoming } = serverOf(context);
    // On Workers, `env` holds the site's bindings, and a service binding appears to have every property.
    if (incoming && Array.isArray(incoming.rawHeaders)) labelIncoming(incoming, header);
    context.req.raw = stripped(context.req.raw);
    context.req.raw.headers.set(VERDICT_HEADER, header);
    context.set("sailcheck", verdict);
    gate.report(context, verdict);

    const rejected = rejection(verdict);
    if (rejected) return context.body(rejected.body, rejected.status as ContentfulStatusCode, rejected.headers);
    const privacy = privacyOf(verdict);
    if (!privacy) return next();
    context.req.raw = pastTheCache(context.req.raw);
    await next();
    if (!context.finalized || context.res.status < 200) return;
    for (const name of privacy.remove) context.header(name, undefined);
    for (const [name, value] of privacy.set) context.header(name, value);
  };
}
