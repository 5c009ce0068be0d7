// Where a guard's bundle comes from: a file, a URL or the site's own function.

import type { Bytes } from "../bytes.ts";
import { MAX_BUNDLE_BYTES_READ } from "../engine.ts";
import { type CounterStore, serveCounters } from "../limits/stores.ts";

/** The timeout for downloading a bundle. Requests wait only for the first part of this time. */
const FETCH_TIMEOUT_MS = 10_000;

/** The bytes of a bundle, or nothing where there is none yet. */
export type StoredBundle = Bytes | null | undefined;

/** A file's path, a `file:`, `http:` or `https:` URL, or a function that reads the bundle from somewhere else. */
export type BundleOption<Context> = string | URL | ((context: Context) => StoredBundle | Promise<StoredBundle>);

/** @internal */
export interface Store<Context> {
  /** What a warning calls it. */
  name: string;
  read(context: Context): StoredBundle | Promise<StoredBundle>;
  /** Called when the bytes from `read` turn out to be damaged. */
  forget?(): void;
  /** Is set once the server has proved to be `sailcheck serve`. */
  counters?: CounterStore | undefined;
}

/** @internal */
export function storeOf<Context>(bundle: BundleOption<Context> | undefined): Store<Context> {
  if (typeof bundle === "function") return { name: "the `bundle` function", read: bundle };
  if (!bundle || !(typeof bundle === "string" || bundle instanceof URL)) {
    throw new TypeError("sailcheck: the guard's `bundle` must be a file's path, a URL or a function");
  }
  if (typeof bundle === "string" && !bundle.includes("://")) return fileStore(bundle);
  if (!URL.canParse(String(bundle))) throw new TypeError("sailcheck: the guard's `bundle` is not a valid URL");
  const url = new URL(bundle);
  if (url.protocol === "file:") return fileStore(url);
  if (!/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new TypeError("sailcheck: the URL in `bundle` must be file:, http: or https:, with no user name or password");
  }
  return httpStore(url);
}

function fileStore(path: string | URL): Store<unknown> {
  // A static import would stop bundlers from building `sailcheck/hono` for platforms without a file system.
  const fs = globalThis.process?.getBuiltinModule?.("node:fs");
  if (!fs) throw new TypeError("sailcheck: a `bundle` in a file needs Node.js 20.16 or later, Deno or Bun");
  // Reads that piled up on a hung file system would take every thread that the application has for files and DNS.
  let reading: Promise<Uint8Array> | undefined;
  return {
    name: `the file ${path}`,
    read() {
      reading ??= collect(fs.createReadStream(path)).finally(() => {
        reading = undefined;
      });
      return reading;
    },
  };
}

function httpStore(url: URL): Store<unknown> {
  let held: { etag: string; bytes: Uint8Array } | undefined;
  return {
    // The query may hold a signature, which does not belong in a log.
    name: url.origin + url.pathname,
    async read() {
      const asked = held;
      const headers: HeadersInit = asked ? { "if-none-match": asked.etag } : {};
      const response = await fetch(url, { headers, signal: AbortSignal.timeout(FETCH_TIMEOUT_MS) }).catch(throwCause);
      if (response.ok || response.status === 304) {
        const isServe = response.headers.has("sailcheck-counts");
        this.counters = isServe ? (this.counters ?? serveCounters(new URL("count", url))) : undefined;
      }
      if (response.status === 304 && asked) return asked.bytes;
      if (response.status !== 200 || !response.body) {
        await response.body?.cancel();
        throw new Error(`status ${response.status}`);
      }
      const bytes = await collect(response.body);
      const etag = response.headers.get("etag");
      held = etag ? { etag, bytes } : undefined;
      return bytes;
    },
    // Keeping the ETag of a damaged download would stop the server from ever sending the intact bundle.
    forget() {
      held = undefined;
    },
  };
}

/** Node says only "fetch failed", and keeps the reason in `cause`. */
function throwCause(error: Error): never {
  throw error.cause instanceof Error && error.cause.message ? error.cause : error;
}

/** Stops reading once the data is too large for a bundle. The core then reports the error. */
async function collect(stream: AsyncIterable<Uint8Array<ArrayBuffer>>): Promise<Uint8Array> {
  const chunks = [];
  let size = 0;
  for await (const chunk of stream) {
    chunks.push(chunk);
    size += chunk.length;
    if (size >= MAX_BUNDLE_BYTES_READ) break;
  }
  return new Uint8Array(await new Blob(chunks).arrayBuffer());
}
