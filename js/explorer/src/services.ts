// Tells whether two texts are versions of one document: they are if they name a common service.

import type { Bytes } from "./state.ts";

/** A comment, the header of a table, the start of an inline array of tables, or a `name` key. */
const TOKENS =
  /#[^\n]*|\[\[[ \t"']*(\w+)|\b(services|prefix_sets)["']?\s*=\s*\[(?:\s|#[^\n]*\n)*\{|\bname["']?\s*=\s*(?:"([^"\n]+)"|'([^'\n]+)')/g;

const cache = new WeakMap<Bytes, string[]>();

/** Scans the text instead of asking the core, because a new version with a typo is still a version of its document. */
export function serviceNames(text: Bytes): string[] {
  let names = cache.get(text);
  if (names) return names;
  names = [];
  let table: string | undefined;
  for (const [, header, inlineArray, basic, literal] of new TextDecoder().decode(text).matchAll(TOKENS)) {
    table = header ?? inlineArray ?? table;
    const name = basic ?? literal;
    if (name && table === "services") names.push(name);
  }
  cache.set(text, names);
  return names;
}

export const hasServices = (text: Bytes) => serviceNames(text).length > 0;

export function shareService(first: Bytes, second: Bytes): boolean {
  const names = new Set(serviceNames(first).map((name) => name.toLowerCase()));
  return serviceNames(second).some((name) => names.has(name.toLowerCase()));
}
