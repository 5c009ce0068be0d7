// How the engine reads a request. It asks for no more of one than the verdict needs.

/**
 * Each value is text, or counts as absent. No method may throw.
 *
 * @internal
 */
export interface Reader<Request> {
  readonly hasResolver: boolean;
  /** Whether a limit counts the request. */
  readonly counts: boolean;
  userAgent(request: Request): unknown;
  /** What a signature can cover, or nothing if the request has neither `Signature-Input` nor `Signature-Agent`. */
  message(request: Request): Message | undefined;
  client(request: Request): Client;
  /** The host that the server routes by. Nothing, where `path` gives the whole URL. */
  host(request: Request): unknown;
  /** The target as sent, or the whole URL. */
  path(request: Request): unknown;
  /** In milliseconds since the epoch. */
  now(request: Request): number;
}

/** @internal */
export interface Message {
  method: unknown;
  /** Without one, the target is the whole URL. */
  scheme?: string;
  authority?: unknown;
  target: unknown;
  /** Names and values in turn. */
  headers: readonly unknown[];
}

/** @internal */
export interface Client {
  address: unknown;
  /** Where the address is from a forwarding header: the other end of the connection, if that is known. */
  peer?: unknown;
  /** Only on Cloudflare, where the address is `CF-Connecting-IP`: `CF-Connecting-IPv6`, which may be empty. */
  connectingIpv6?: string;
}
