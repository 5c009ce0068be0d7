// The page's state as the fragment of a link, which browsers never send to a server.

import type { Bytes } from "./editor.ts";
import { MAX_FILE_SIZE, readAtMost } from "./files.ts";
import type { Request } from "./model.ts";

export interface State {
  document: Bytes;
  /** Present while versions are compared. */
  old?: Bytes | undefined;
  origin: string;
  example: boolean;
  request?: Request | undefined;
  /** Where the slider stands, if it was moved. */
  step?: number | undefined;
}

/** Chromium opens no URL beyond 2 MiB. */
const MAX_FRAGMENT_LENGTH = 2_000_000;

/** `undefined` if it would be too long for a link. */
export async function toFragment({ document, old, origin, example, request, step }: State) {
  const fields = new URLSearchParams({ v: "1", origin });
  if (example) fields.set("example", "1");
  if (request) fields.set("address", request.address);
  if (request) fields.set("agent", request.userAgent);
  if (step !== undefined) fields.set("step", String(step));
  if (old) fields.set("old", await pack(old));
  fields.set("document", await pack(document));
  const fragment = `#${fields}`;
  return fragment.length <= MAX_FRAGMENT_LENGTH ? fragment : undefined;
}

/** `undefined` for a fragment that is not ours. Throws if it is ours and cannot be read. */
export async function fromFragment(fragment: string): Promise<State | undefined> {
  const fields = new URLSearchParams(fragment.slice(1));
  if (!fields.has("v")) return undefined;
  if (fields.get("v") !== "1") throw new Error("it was made by a later release");
  const [old, address, step] = [fields.get("old"), fields.get("address"), fields.get("step")];
  return {
    document: await unpack(fields.get("document") ?? ""),
    old: old === null ? undefined : await unpack(old),
    origin: fields.get("origin") ?? "",
    example: fields.has("example"),
    request: address === null ? undefined : { address, userAgent: fields.get("agent") ?? "" },
    step: step === null ? undefined : Number(step),
  };
}

async function pack(bytes: Bytes): Promise<string> {
  const packed = await new Response(new Blob([bytes]).stream().pipeThrough(new CompressionStream("deflate"))).bytes();
  return packed.toBase64({ alphabet: "base64url", omitPadding: true });
}

async function unpack(text: string): Promise<Bytes> {
  let bytes: Bytes | undefined;
  try {
    const packed = inSlices(Uint8Array.fromBase64(text, { alphabet: "base64url" }));
    bytes = await readAtMost(packed.pipeThrough(new DecompressionStream("deflate")), MAX_FILE_SIZE);
  } catch {
    throw new Error("it is damaged or cut short");
  }
  if (!bytes) throw new Error("its document is far too large");
  return bytes;
}

/** A browser inflates all of a chunk at once, and that can be a thousand times its size. */
function inSlices(bytes: Bytes): ReadableStream<BufferSource> {
  const size = 4096;
  let start = 0;
  return new ReadableStream({
    pull(stream) {
      if (start < bytes.length) stream.enqueue(bytes.subarray(start, start + size));
      else stream.close();
      start += size;
    },
  });
}
