// What the core needs of a way to reach DNS. The core chooses the server and reads the replies.

/** @internal */
export interface Question {
  name: string;
  type: "PTR" | "A" | "AAAA";
  /** An index into the servers' `names`. */
  server: number;
  transport: "udp" | "tcp" | "json";
  timeoutMs: number;
  /** The query in the wire format. */
  packet: number[];
}

/** @internal */
export interface Servers {
  kind: "udp" | "json" | "cloudflare";
  /** What a warning calls each server, in the order in which they are asked. */
  names: string[];
  /** Sends a question, and yields what comes back, unread. Over UDP that may be several datagrams. */
  ask(question: Question, signal: AbortSignal): AsyncIterable<Uint8Array>;
}

/**
 * It is called when a request first needs DNS, so that loading a guard costs nothing.
 *
 * @internal
 */
export type FindServers = () => Servers | Promise<Servers>;
