// Requests and responses of the Fetch API, for Workers and Hono.

import { signatureAgentHeader, signatureInputHeader } from "../../dist/wasm/constants.js";
import type { Client, Message } from "../reader.ts";
import { uncached } from "../uncached.ts";
import { isVerdictName, VERDICT_HEADER } from "../verdict.ts";

/** Any client can send the CF-Connecting headers, but only the platform can give a request `cf`. */
const cfOf = (request: Request) => (request as { cf?: object }).cf;

/** @internal */
export function cloudflareClient(request: Request): Client | undefined {
  if (!cfOf(request)) return undefined;
  const { headers } = request;
  return { address: headers.get("cf-connecting-ip"), connectingIpv6: headers.get("cf-connecting-ipv6") ?? "" };
}

/** @internal */
export function isSigned(headers: Headers): boolean {
  return headers.has(signatureInputHeader) || headers.has(signatureAgentHeader);
}

/** @internal */
export function messageOf(request: Request): Message | undefined {
  if (!isSigned(request.headers)) return undefined;
  return { method: request.method, target: request.url, headers: [...request.headers].flat() };
}

/**
 * The request without any verdict of the client's, and with headers that can be set. It is the same request where
 * possible, since Bun and Deno upgrade no other to a WebSocket.
 *
 * @internal
 */
export function stripped(received: Request): Request {
  if (!cfOf(received) && isWritable(received.headers)) return strip(received);
  if ("Deno" in globalThis && received.headers.has("upgrade") && ![...received.headers.keys()].some(isVerdictName)) {
    return Object.defineProperty(received, "headers", { value: new Headers(received.headers) });
  }
  // Where earlier middleware has read the body, Hono keeps it, and the request cannot be copied without another.
  return strip(received.bodyUsed ? new Request(received, { body: "" }) : new Request(received));
}

function isWritable(headers: Headers): boolean {
  try {
    headers.delete(VERDICT_HEADER);
    return true;
  } catch {
    return false;
  }
}

function strip(request: Request): Request {
  const { headers } = request;
  for (const name of [...headers.keys()]) if (isVerdictName(name)) headers.delete(name);
  return request;
}

/**
 * A granted request, such that `fetch` neither takes its answer from the zone's cache nor puts it there.
 *
 * @internal
 */
export function pastTheCache(request: Request): Request {
  const cf = cfOf(request);
  return cf && !request.bodyUsed ? new Request(request, uncached(cf)) : request;
}
