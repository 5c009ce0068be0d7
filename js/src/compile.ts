// `sailcheck/compile`: lints documents and compiles bundles. It loads the full build, so keep it off the request path.

import { asBytes, type Bytes } from "./bytes.ts";
import { fullBuild } from "./full.ts";

/** A file's content. Prefer the bytes as they were received: decoding them to text can hide an encoding error. */
export type Content = string | Bytes;

/** One error or warning. Lines and columns start at 1, and columns count Unicode characters. */
export interface Diagnostic {
  /** The stable name of this kind of fault. */
  code: string;
  /** One error makes sailcheck ignore the whole input. */
  severity: "error" | "warning";
  /** What is wrong and how to fix it. */
  message: string;
  /** The section of the SAIL draft that sets the rule, or `null` if the rule is sailcheck's own. */
  section: string | null;
  line: number;
  column: number;
  endLine: number;
  /** The column just past its end. */
  endColumn: number;
  /** Set by `compile`: the URL of the source that has the fault. Absent if the fault is in the configuration. */
  source?: string;
}

export interface LintOptions {
  /** Allows the IP ranges reserved for documentation, such as 192.0.2.0/24. For demos and tests. */
  example?: boolean | undefined;
  /** The current time in milliseconds since the epoch. Default: `Date.now()`. */
  now?: number | undefined;
}

export interface LintResult {
  /** `true` if there are no errors. There may be warnings. */
  valid: boolean;
  diagnostics: Diagnostic[];
}

/** Validates a SAIL document. The result is what `sailcheck lint --format json` prints. */
export function lint(document: Content, options?: LintOptions): LintResult {
  const bytes = bytesOf(document, "the document");
  return JSON.parse(fullBuild().lint(bytes, options?.example === true, options?.now ?? Date.now()));
}

/** A copy of a document or a list. */
export interface HeldCopy {
  /** For a document, its origin and `/.well-known/sail`. For a list, the URL or path in the configuration. */
  url: string;
  body: Content;
  /** When the copy was received, in milliseconds since the epoch. Without this time, the copy counts as expired. */
  received?: number | null | undefined;
}

export interface CompileOptions {
  /** The current time in milliseconds since the epoch, used only to check each `received`. Default: `Date.now()`. */
  now?: number | undefined;
}

export interface CompileResult {
  /** `null` if the configuration is invalid or the bundle is too large. An invalid source is left out of the bundle. */
  bundle: Uint8Array<ArrayBuffer> | null;
  diagnostics: Diagnostic[];
}

/** Compiles a bundle from the text of a `sailcheck.toml` and the copies of its sources. Nothing is fetched. */
export function compile(config: Content, copies: Iterable<HeldCopy> = [], options?: CompileOptions): CompileResult {
  const configBytes = bytesOf(config, "the configuration");
  const compiler = new (fullBuild().Compiler)();
  for (const { url, body, received } of copies) {
    if (typeof url !== "string") throw new TypeError("sailcheck: each copy needs its `url` as a string");
    compiler.add(url, bytesOf(body, `the body of ${url}`), Number.isFinite(received) ? received : undefined);
  }
  const { bundle, diagnostics } = compiler.compile(configBytes, options?.now ?? Date.now());
  return { bundle: (bundle as Uint8Array<ArrayBuffer> | undefined) ?? null, diagnostics: JSON.parse(diagnostics) };
}

function bytesOf(content: Content, what: string): Uint8Array {
  const bytes = typeof content === "string" ? new TextEncoder().encode(content) : asBytes(content);
  if (!bytes) throw new TypeError(`sailcheck: ${what} must be a string or bytes`);
  return bytes;
}
