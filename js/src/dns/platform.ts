// The resolver of a platform without sockets. Under the condition `node`, the build takes platform.node.ts in its place.

import { overHttps, PUBLIC_RESOLVER } from "./https.ts";
import { type NodeResolver, overMethods } from "./node-style.ts";
import type { FindServers } from "./servers.ts";

/**
 * Whether the guard runs in one of many small isolates, each with its own budget of lookups.
 *
 * @internal
 */
export const IS_ISOLATE = true;

/** @internal */
export function platformResolver(option: string | NodeResolver | undefined): FindServers {
  if (option === undefined) return overHttps(PUBLIC_RESOLVER);
  if (typeof option !== "string") return () => overMethods(option);
  throw new TypeError("sailcheck: on this platform, the guard's `resolver` must be the URL of DNS over HTTPS");
}
