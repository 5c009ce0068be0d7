// `sailcheck/node`: middleware for Node's `http`, Express and Next.js.

import type { IncomingMessage, ServerResponse } from "node:http";
import { signatureAgentHeader, signatureInputHeader } from "../dist/wasm/constants.js";
import { labelIncoming, userAgentsOf } from "./adapters/incoming.ts";
import { keepPrivate } from "./adapters/outgoing.ts";
import { type Adapter, Gate, type GateOptions } from "./gate/gate.ts";
import { type BundleOption, storeOf } from "./gate/stores.ts";
import { privacyOf, rejection, type Verdict, verdictHeader } from "./verdict.ts";

export { forwardedFor } from "./gate/forwarded-for.ts";
export type { Verdict };

export interface GuardOptions<Request = IncomingMessage> extends GateOptions<[request: Request], [request: Request]> {
  /** Where the bundle is: the file that `sailcheck sync` writes, or the `/bundle` URL of `sailcheck serve`. */
  bundle: BundleOption<Request>;
}

export interface Guard<Request = IncomingMessage> {
  /** Answers a rejected request itself, and calls `next` for any other. */
  (request: Request, response: ServerResponse, next: () => void): void | Promise<void>;
  /** Only sets the header and gives the verdict, for a request that has no response, such as an `upgrade`. */
  label(request: Request): Promise<Verdict>;
}

/** What Express adds to a request. */
interface ExpressRequest extends IncomingMessage {
  ip?: string;
  originalUrl?: string;
  app?: { get?(setting: string): unknown };
}

const targetOf = (request: ExpressRequest) => request.originalUrl ?? request.url;

const hostOf = ({ headers }: IncomingMessage) => headers[":authority"] ?? headers.host;

const adapter = <Request extends ExpressRequest>(): Adapter<Request, [Request], [Request]> => ({
  userAgent: userAgentsOf,
  message(request) {
    const { method, headers, rawHeaders, socket } = request;
    if (headers[signatureInputHeader] === undefined && headers[signatureAgentHeader] === undefined) return undefined;
    const scheme = "encrypted" in socket ? "https" : "http";
    return { method, scheme, authority: hostOf(request), target: targetOf(request), headers: rawHeaders };
  },
  host: hostOf,
  path: targetOf,
  peer: (request) => ({ address: request.socket.remoteAddress }),
  client(request) {
    const trusted = request.app?.get?.("trust proxy");
    if (trusted === true) throw new Error("`trust proxy` is `true`, which lets any client choose its address");
    // Other middleware sets `ip` too, from whichever header is there. Only Express's own is believed.
    return { address: trusted ? request.ip : request.socket.remoteAddress };
  },
  addressArguments: (request) => [request],
  reportArguments: (request) => [request],
  keepAlive() {},
  proxyAdvice:
    "behind a proxy, set Express's `trust proxy` to its addresses, or give the guard `address: forwardedFor({ hops })`",
});

/** Where a request keeps its verdict. A `WeakMap` would make each garbage collection slower. */
const VERDICT = Symbol("sailcheck verdict");

type Judged = IncomingMessage & { [VERDICT]?: Verdict };

/**
 * Makes middleware that verifies each request, and then either rejects it or hands it on with `Sailcheck-Verdict`.
 * No fault of the bundle's store or of DNS reaches a visitor. Call it once: it keeps the bundle.
 */
export function guard<Request extends IncomingMessage = IncomingMessage>(
  options: GuardOptions<Request>,
): Guard<Request> {
  const gate = new Gate(adapter<Request>(), options ?? {}, () => storeOf(options?.bundle));

  function label(request: Request, verdict: Verdict): Verdict {
    labelIncoming(request, verdictHeader(verdict));
    (request as Judged)[VERDICT] = verdict;
    gate.report(request, verdict);
    return verdict;
  }

  function middleware(request: Request, response: ServerResponse, next: () => void): void | Promise<void> {
    const proceed = (verdict: Verdict) => {
      const rejected = rejection(label(request, verdict));
      const privacy = privacyOf(verdict);
      if (privacy) keepPrivate(response, privacy);
      if (!rejected) next();
      // Something else, such as a timeout, may have answered while the request waited.
      else if (!response.headersSent) response.writeHead(rejected.status, rejected.headers).end(rejected.body);
    };
    const pending = gate.verdict(request);
    return pending instanceof Promise ? pending.then(proceed) : proceed(pending);
  }

  return Object.assign(middleware, { label: async (request: Request) => label(request, await gate.verdict(request)) });
}

/** The verdict on a request that has passed the guard. */
export function verdictOf(request: IncomingMessage): Verdict {
  const verdict = (request as Judged)[VERDICT];
  if (!verdict) throw new TypeError("sailcheck: this request has not passed the guard; put the guard before the route");
  return verdict;
}
