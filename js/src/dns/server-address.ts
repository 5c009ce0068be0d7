// A server's address, as `node:dns` writes it. Only the build for Node, Deno and Bun has this.

import { isIP } from "node:net";

const DNS_PORT = 53;

/** @internal */
export interface ServerAddress {
  host: string;
  port: number;
}

/**
 * Reads `192.0.2.53`, `192.0.2.53:5353`, `2001:db8::53` or `[2001:db8::53]:5353`.
 *
 * @internal
 */
export function serverAddress(text: string): ServerAddress | undefined {
  if (isIP(text)) return { host: text, port: DNS_PORT };
  const [, bracketed, bare, port = DNS_PORT] = text.match(/^(?:\[(.+)\]|([^:]+))(?::(\d+))?$/) ?? [];
  const host = bracketed ?? bare ?? "";
  return isIP(host) && Number(port) < 2 ** 16 ? { host, port: Number(port) } : undefined;
}
