// `sailcheck/hono`: middleware for Hono on Node, Deno, Bun and Cloudflare Workers.

import type { Context, MiddlewareHandler } from "hono";
import { LOOKALIKE_HEADER, rejection, VERDICT_HEADER, type Verdict, verdictHeader } from "../verdict.ts";
import { type Framework, Gate, type GateOptions } from "./gate.ts";
import { type Incoming, labelIncoming } from "./incoming.ts";

export type { Verdict };

export type GuardOptions = GateOptions<Context>;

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

const hono: Framework<Context> = {
  proxyAdvice: "give the guard an `address` function that returns the client's",
  userAgent: (context) => context.req.raw.headers.get("user-agent"),
  source(context) {
    const request = context.req.raw;
    // Any client can send the CF-Connecting headers, but only the platform can give a request `cf`.
    if ((request as { cf?: unknown }).cf) {
      const { headers } = request;
      return { address: headers.get("cf-connecting-ip"), connectingIpv6: headers.get("cf-connecting-ipv6") ?? "" };
    }
    const server = serverOf(context);
    return {
      address:
        server.incoming?.socket?.remoteAddress ?? server.remoteAddr?.hostname ?? server.requestIP?.(request)?.address,
    };
  },
  // Hono's own `path` is decoded, and exempt paths are compared byte for byte.
  path: ({ req }) => req.url.slice(req.url.indexOf("/", "https://".length)),
  keepAlive(context, work) {
    try {
      context.executionCtx.waitUntil(work);
    } catch {
      // Hono throws on a platform that has no such context, and there work outlives the response anyway.
    }
  },
};

/**
 * Makes middleware that verifies each request, and then either rejects it or hands it on with `Sailcheck-Verdict` and
 * `c.var.sailcheck`. No fault of the bundle's file or server reaches a visitor. Call it once: it keeps the bundle.
 */
export function guard(options: GuardOptions): MiddlewareHandler {
  const gate = new Gate(hono, options);
  return async (context, next) => {
    const verdict = await gate.verdict(context);
    context.set("sailcheck", verdict);
    const rejected = rejection(verdict);
    if (rejected) return context.body(rejected.body, rejected.status, rejected.headers);

    const header = verdictHeader(verdict);
    const { incoming } = serverOf(context);
    // On Workers `env` holds the site's bindings, and a service among them seems to have every property.
    if (incoming && Array.isArray(incoming.rawHeaders)) labelIncoming(incoming, header);
    context.req.raw = labelled(context.req.raw, header);
    return next();
  };
}

/** The same request where possible, since Bun and Deno upgrade no other to a WebSocket. */
function labelled(request: Request, header: string): Request {
  try {
    setVerdict(request.headers, header);
    return request;
  } catch {
    // Deno and workerd let nobody change a client's headers.
    const { headers } = request;
    const isForged = headers.has(VERDICT_HEADER) || headers.has(LOOKALIKE_HEADER);
    if ("Deno" in globalThis && headers.has("upgrade") && !isForged) return request;
    // Where earlier middleware has read the body, Hono keeps it, and the request cannot be copied without another.
    const copy = request.bodyUsed ? new Request(request, { body: "" }) : new Request(request);
    setVerdict(copy.headers, header);
    return copy;
  }
}

function setVerdict(headers: Headers, header: string): void {
  headers.set(VERDICT_HEADER, header);
  headers.delete(LOOKALIKE_HEADER);
}
