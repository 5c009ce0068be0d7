/** Bytes in any of the forms that platforms hand out. */
export type Bytes = ArrayBuffer | ArrayBufferView;

/**
 * A view of the bytes, or `undefined` for anything else. It goes by the tag, since a sandbox such as Jest's or
 * edge-runtime's has an `ArrayBuffer` class of its own.
 *
 * @internal
 */
export function asBytes(value: unknown): Uint8Array | undefined {
  if (ArrayBuffer.isView(value)) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  const isBuffer = Object.prototype.toString.call(value) === "[object ArrayBuffer]";
  return isBuffer ? new Uint8Array(value as ArrayBuffer) : undefined;
}
