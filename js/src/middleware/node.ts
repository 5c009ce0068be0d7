// `sailcheck/node`: middleware for Node's `http` and for Express.

import type { IncomingMessage, ServerResponse } from "node:http";
import { rejection, type Verdict, verdictHeader } from "../verdict.ts";
import { type Framework, Gate, type GateOptions } from "./gate.ts";
import { labelIncoming } from "./incoming.ts";

export type { Verdict };

export type GuardOptions<Request = IncomingMessage> = GateOptions<Request>;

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

const node: Framework<ExpressRequest> = {
  proxyAdvice: "set Express's `trust proxy` to its addresses, or give the guard an `address` function",
  // `headers` keeps only the first of several.
  userAgent: (request) => request.headersDistinct?.["user-agent"] ?? request.headers["user-agent"],
  source(request) {
    const trusted = request.app?.get?.("trust proxy");
    if (trusted === true) throw new Error("`trust proxy` is `true`, which lets any client choose its address");
    // Other middleware sets `ip` too, from whichever header is there. Only Express's own is believed.
    return { address: trusted ? request.ip : request.socket.remoteAddress };
  },
  path: (request) => request.originalUrl ?? request.url,
};

const verdicts = new WeakMap<object, Verdict>();

/**
 * Makes middleware that verifies each request, and then either rejects it or hands it on with `Sailcheck-Verdict`.
 * No fault of the bundle's file or server reaches a visitor. Call it once: it keeps the bundle.
 */
export function guard<Request extends IncomingMessage = IncomingMessage>(
  options: GuardOptions<Request>,
): Guard<Request> {
  const gate = new Gate<Request>(node, options);

  function middleware(request: Request, response: ServerResponse, next: () => void): void | Promise<void> {
    const proceed = (verdict: Verdict) => {
      const rejected = rejection(label(request, verdict));
      if (!rejected) next();
      // Something else, such as a timeout, may have answered while the request waited for the bundle.
      else if (!response.headersSent) response.writeHead(rejected.status, rejected.headers).end(rejected.body);
    };
    const pending = gate.verdict(request);
    return pending instanceof Promise ? pending.then(proceed) : proceed(pending);
  }

  return Object.assign(middleware, { label: async (request: Request) => label(request, await gate.verdict(request)) });
}

/** The verdict on a request that has passed the guard. */
export function verdictOf(request: IncomingMessage): Verdict {
  const verdict = verdicts.get(request);
  if (!verdict) throw new TypeError("sailcheck: this request has not passed the guard; put the guard before the route");
  return verdict;
}

function label(request: IncomingMessage, verdict: Verdict): Verdict {
  labelIncoming(request, verdictHeader(verdict));
  verdicts.set(request, verdict);
  return verdict;
}
