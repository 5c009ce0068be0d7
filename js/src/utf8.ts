// Writes text into a module's memory. Under the condition `node`, the build takes utf8.node.ts in its place.

const encoder = new TextEncoder();

export type View = Uint8Array;

export function viewOf(memory: ArrayBuffer, start: number, size: number): View {
  return new Uint8Array(memory, start, size);
}

/** Returns the number of bytes written. */
export function writeUtf8(view: View, text: string, at: number): number {
  return encoder.encodeInto(text, at === 0 ? view : view.subarray(at)).written;
}
