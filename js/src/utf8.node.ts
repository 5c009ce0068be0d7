// utf8.ts for Node, where `Buffer` writes a header in less than half the time of `TextEncoder`.

import { Buffer } from "node:buffer";

export type View = Buffer;

export function viewOf(memory: ArrayBuffer, start: number, size: number): View {
  return Buffer.from(memory, start, size);
}

/** Returns the number of bytes written. */
export function writeUtf8(view: View, text: string, at: number): number {
  return at === 0 ? view.write(text) : view.write(text, at);
}
