// The client's address from `X-Forwarded-For`.

import { checkOptionNames } from "./options.ts";

const HEADER = "x-forwarded-for";

type Fields = { get(name: string): string | null } | Readonly<Record<string, string | string[] | undefined>>;

/** A `Request`, a request of Node's or Hono's context. */
export type Forwarded = { headers: Fields } | { req: { raw: { headers: Fields } } };

const made = new WeakSet<object>();

/**
 * Makes the `address` option for a guard behind proxies: `address: forwardedFor({ hops: 1 })`.
 *
 * `hops` is the number of your proxies. Each must append to `X-Forwarded-For`. With one proxy, the client's IP address
 * is the last entry. Entries further left are ignored, because the client can forge them.
 *
 * If the guard can see the connection, and it comes from a public address that is not a known proxy, the header is not
 * trusted. The request then has no address.
 */
export function forwardedFor(options: { hops?: number } = {}): (request: Forwarded) => string | undefined {
  checkOptionNames("forwardedFor", options, ["hops"]);
  const { hops = 1 } = options;
  if (!Number.isInteger(hops) || hops < 1) {
    throw new TypeError("sailcheck: `hops` must be the number of proxies before this server, at least 1");
  }
  const address = (request: Forwarded) => {
    const { headers } = "headers" in request ? request : request.req.raw;
    const value = typeof headers.get === "function" ? headers.get(HEADER) : Reflect.get(headers, HEADER);
    return value ? String(value).split(",").at(-hops)?.trim() : undefined;
  };
  made.add(address);
  return address;
}

/** @internal */
export function isForwardedFor(address: object): boolean {
  return made.has(address);
}
