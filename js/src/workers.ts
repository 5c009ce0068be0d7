// `sailcheck/workers`: the guard in front of a `fetch` handler.

import { cloudflareClient, messageOf, pastTheCache, stripped } from "./adapters/fetch.ts";
import { type Adapter, Gate, type GateOptions } from "./gate/gate.ts";
import type { Store, StoredBundle } from "./gate/stores.ts";
import { type Privacy, privacyOf, rejection, VERDICT_HEADER, type Verdict, verdictHeader } from "./verdict.ts";

export { forwardedFor } from "./gate/forwarded-for.ts";
export { SailcheckCounter } from "./limits/counter-object.ts";
export type { Verdict };

/** What the guard needs of a Worker's bindings: the KV namespace that holds `bundle`. */
export interface GuardEnv {
  SAILCHECK: { get(key: string, type: "arrayBuffer"): Promise<ArrayBuffer | null> };
}

/** What the guard uses of a Worker's context. */
export interface GuardContext {
  waitUntil(work: Promise<unknown>): void;
}

/**
 * Your own handler. Its request carries the guard's `Sailcheck-Verdict`. Any such header from the client is removed.
 */
export type GuardedHandler<Env = GuardEnv, Context = GuardContext> = (
  request: Request,
  env: Env,
  context: Context,
  verdict: Verdict,
) => Response | Promise<Response>;

type Arguments<Env, Context> = [request: Request, env: Env, context: Context];

export interface GuardOptions<Env = GuardEnv, Context = GuardContext>
  extends GateOptions<Arguments<Env, Context>, Arguments<Env, Context>> {
  /** Reads the bundle, in place of the key `bundle` of the KV binding `SAILCHECK`. */
  bundle?: ((env: Env) => StoredBundle | Promise<StoredBundle>) | undefined;
}

interface Visit<Env, Context> {
  received: Request;
  /** What the handler gets. Reading from it too spares the runtime a second `Headers` object. */
  request: Request;
  env: Env;
  context: Context;
}

const adapter = <Env, Context>(): Adapter<Visit<Env, Context>, Arguments<Env, Context>, Arguments<Env, Context>> => ({
  userAgent: ({ request }) => request.headers.get("user-agent"),
  message: ({ request }) => messageOf(request),
  host: () => undefined,
  path: ({ request }) => request.url,
  peer: ({ request }) => cloudflareClient(request) ?? { address: undefined },
  addressArguments: ({ received, env, context }) => [received, env, context],
  reportArguments: ({ request, env, context }) => [request, env, context],
  keepAlive: ({ context }, work) => (context as Partial<GuardContext> | undefined)?.waitUntil?.(work),
  bindings: ({ env }) => env,
  proxyAdvice: "behind a proxy, or where requests do not come from Cloudflare, give the guard an `address`",
});

const kv: Store<{ env: unknown }> = {
  name: "KV (SAILCHECK, key `bundle`)",
  read({ env }) {
    const namespace = (env as Partial<GuardEnv> | undefined)?.SAILCHECK;
    if (!namespace) throw new Error("the Worker has no KV namespace bound as SAILCHECK");
    return namespace.get("bundle", "arrayBuffer");
  },
};

/**
 * Wraps a `fetch` handler. The guard verifies each request, and either rejects it or passes it on with its verdict. If
 * KV, the bundle, DNS or a counter fails, visitors see no error. Call `guard` once, at module scope, since it caches
 * the bundle.
 */
export function guard<Env = GuardEnv, Context = GuardContext>(
  handler: GuardedHandler<Env, Context>,
  options: GuardOptions<Env, Context> = {},
): (request: Request, env: Env, context: Context) => Promise<Response> {
  if (typeof handler !== "function") throw new TypeError("sailcheck: the guard's `handler` must be a function");
  const gate = new Gate(adapter<Env, Context>(), options, (): Store<{ env: Env }> => {
    const { bundle } = options;
    if (bundle === undefined) return kv;
    if (typeof bundle !== "function") throw new TypeError("sailcheck: the guard's `bundle` must be a function");
    return { name: "the `bundle` function", read: ({ env }) => bundle(env) };
  });

  return async (received, env, context) => {
    const request = stripped(received);
    const visit = { received, request, env, context };
    const pending = gate.verdict(visit);
    const verdict = pending instanceof Promise ? await pending : pending;
    request.headers.set(VERDICT_HEADER, verdictHeader(verdict));
    gate.report(visit, verdict);

    const rejected = rejection(verdict);
    if (rejected) return new Response(rejected.body, rejected);
    const privacy = privacyOf(verdict);
    if (!privacy) return handler(request, env, context, verdict);
    return madePrivate(await handler(pastTheCache(request), env, context, verdict), privacy);
  };
}

function madePrivate(response: Response, { set, remove }: Privacy): Response {
  // No cache keeps the start of a WebSocket, and a copy would lose the socket.
  if (!response || response.status < 200) return response;
  const copy = new Response(response.body, response);
  for (const name of remove) copy.headers.delete(name);
  for (const [name, value] of set) copy.headers.set(name, value);
  return copy;
}
