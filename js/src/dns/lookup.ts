// One lookup inside the core: the boundary to `wasm-edge/src/verify/dns.rs`.

import type { AfterReply, ReplyKind, ResolverKind } from "../../dist/wasm/small/bindings.js";
import type { Question, Servers } from "./servers.ts";

// The types make the compiler check these numbers against the core's enums.
const KINDS: { udp: ResolverKind.Udp; json: ResolverKind.Json; cloudflare: ResolverKind.Cloudflare } = {
  udp: 0,
  json: 1,
  cloudflare: 2,
};
const BYTES: ReplyKind.Bytes = 0;
const FAILURES: { timeout: ReplyKind.Timeout; error: ReplyKind.Error } = { timeout: 1, error: 2 };
const KEEP_LISTENING: AfterReply.KeepListening = 0;
const WARN: AfterReply.Warn = 2;

/**
 * What a lookup needs of an engine.
 *
 * @internal
 */
export interface Instance {
  wasm: typeof import("../../dist/wasm/small/glue_bg.wasm.js");
  /** Puts bytes into the input buffer, and returns where they end. */
  write(bytes: Uint8Array): number;
  output(length: number): string;
}

/** @internal */
export class Lookup {
  readonly #instance: Instance;
  readonly #number: number;

  constructor(instance: Instance, number: number) {
    this.#instance = instance;
    this.#number = number;
  }

  start({ kind, names }: Servers, isIsolate: boolean): void {
    const [id = 0] = crypto.getRandomValues(new Uint16Array(1));
    this.#instance.wasm.start_lookup(this.#number, id, KINDS[kind], names.length, +isIsolate);
  }

  /** The question to send, if one is left. */
  question(): Question | undefined {
    const length = this.#instance.wasm.question(this.#number);
    return length ? JSON.parse(this.#instance.output(length)) : undefined;
  }

  /** Passes the result of the last question to the core. A datagram that does not answer that question is ignored. */
  handle(reply: Uint8Array | "timeout" | "error"): "ignored" | "taken" | "server-denies-everything" {
    const { wasm, write } = this.#instance;
    const [kind, end] = typeof reply === "string" ? [FAILURES[reply], 0] : [BYTES, write(reply)];
    const next = wasm.handle_reply(this.#number, kind, end, Date.now());
    if (next === KEEP_LISTENING) return "ignored";
    return next === WARN ? "server-denies-everything" : "taken";
  }

  /** Puts the result into the cache, and says whether DNS answered. */
  finish(): boolean {
    return Boolean(this.#instance.wasm.finish_lookup(this.#number, Date.now()));
  }
}
