// `sailcheck/compile`: the full build, for work away from requests.

import { asBytes, type Bytes } from "./bytes.ts";
import { fullBuild } from "./full.ts";

/** A file's content. Prefer the bytes as they were received: text has been decoded already, which can hide a fault. */
export type Content = string | Bytes;

/** One fault. Lines and columns start at 1, and columns count Unicode characters. */
export interface Diagnostic {
  /** The stable name of this kind of fault. */
  code: string;
  /** An input with an error is ignored whole. */
  severity: "error" | "warning";
  /** What is wrong and how to mend it. */
  message: string;
  /** The section of the draft, if the rule is the draft's. */
  section: string | null;
  line: number;
  column: number;
  endLine: number;
  /** The column just past its end. */
  endColumn: number;
  /** From `compile`: the URL of the source that it is in. Absent where it is in the configuration. */
  source?: string;
}

export interface LintOptions {
  /** Admits the documentation prefixes, for demos and tests. */
  example?: boolean | undefined;
  /** The time in milliseconds since the epoch. By default, the clock's. */
  now?: number | undefined;
}

export interface LintResult {
  /** Whether no diagnostic is an error. */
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
  /** When it was received, in milliseconds since the epoch. Without it the copy counts as expired. */
  received?: number | null | undefined;
}

export interface CompileOptions {
  /** The time in milliseconds since the epoch, which only tests the times of receipt. By default, the clock's. */
  now?: number | undefined;
}

export interface CompileResult {
  /** `null` if the configuration is invalid or the bundle too large. An invalid source is only left out. */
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
