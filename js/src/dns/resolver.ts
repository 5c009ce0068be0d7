// The option `resolver`.

import { overHttps } from "./https.ts";
import type { NodeResolver } from "./node-style.ts";
import { platformResolver } from "./platform.ts";
import type { FindServers } from "./servers.ts";

/**
 * Where to send DNS queries. One of: the URL of a DNS over HTTPS service with the JSON API; a server's address such as
 * `10.0.0.2:53` (Node, Deno and Bun only); a `Resolver` of `node:dns/promises`; or `false`, to turn DNS off.
 */
export type ResolverOption = string | URL | NodeResolver | false;

/** @internal */
export function resolverOf(option: ResolverOption | undefined): FindServers | undefined {
  if (option === false) return undefined;
  if (option instanceof URL || (typeof option === "string" && option.includes("://"))) return overHttps(option);
  if (option === undefined || typeof option === "string" || typeof option?.resolvePtr === "function") {
    return platformResolver(option);
  }
  throw new TypeError(
    "sailcheck: the guard's `resolver` must be a URL, a server's address, a Resolver of node:dns/promises or false",
  );
}
