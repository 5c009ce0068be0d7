// platform.ts for Node, Deno and Bun.

import { overHttps, PUBLIC_RESOLVER } from "./https.ts";
import { type NodeResolver, overMethods } from "./node-style.ts";
import { serverAddress } from "./server-address.ts";
import type { FindServers, Servers } from "./servers.ts";

/** @internal */
export const IS_ISOLATE = false;

/** On Deno a UDP socket needs permission to listen, which a site may not have given. */
const SENDS_PACKETS = !("Deno" in globalThis || "WebSocketPair" in globalThis);

/** @internal */
export function platformResolver(option: string | NodeResolver | undefined): FindServers {
  if (option === undefined) return SENDS_PACKETS ? systemServers : overHttps(PUBLIC_RESOLVER);
  if (typeof option !== "string") {
    return () => (SENDS_PACKETS && option.getServers ? overSockets(option.getServers()) : overMethods(option));
  }
  if (!serverAddress(option))
    throw new TypeError("sailcheck: the guard's `resolver` is neither a URL nor an IP address");
  return () => (SENDS_PACKETS ? overSockets([option]) : overNodeDns(option));
}

async function systemServers(): Promise<Servers> {
  // Only the default export follows `dns.setServers`.
  const { default: dns } = await import("node:dns");
  return overSockets(dns.getServers());
}

async function overSockets(names: string[]): Promise<Servers> {
  return (await import("./sockets.ts")).overSockets(names);
}

async function overNodeDns(server: string): Promise<Servers> {
  const { default: dns } = await import("node:dns");
  // A lost packet is sent again within the time that a lookup has.
  const resolver = new dns.promises.Resolver({ timeout: 1000, tries: 2 });
  resolver.setServers([server]);
  return overMethods(resolver);
}
