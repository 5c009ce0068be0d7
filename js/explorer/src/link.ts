// The page's state as the fragment of a link, which browsers never send to a server.

import { MAX_FILE_SIZE, readAtMost } from "./files.ts";
import { isSame } from "./overlap.ts";
import { type Bytes, NO_TEXT, newState, type State, settings } from "./state.ts";
import { LAST_STEP } from "./time-axis.ts";

/** Chromium opens no URL beyond 2 MiB. */
const MAX_FRAGMENT_LENGTH = 2_000_000;

/** Returns `undefined` if the state is too large for a link. The fields' names are format 1, and must not change. */
export async function toFragment(state: State): Promise<string | undefined> {
  const { document, old, origin, exampleMode, request, timeStep, tab, automatic } = state;
  const fields = new URLSearchParams({ v: "1", origin, tab });
  if (automatic.length > 0) fields.set("borrowed", automatic.join("."));
  if (state.isOriginForNext) fields.set("next", "1");
  if (exampleMode) fields.set("example", "1");
  if (request) fields.set("address", request.address);
  if (request) fields.set("agent", request.userAgent);
  if (timeStep !== undefined) fields.set("step", String(timeStep));
  if (!old || !isSame(old.text, document)) fields.set("old", await pack(old?.text ?? NO_TEXT));
  if (old?.isChosen) fields.set("chosen", "1");
  fields.set("document", await pack(document));
  const fragment = `#${fields}`;
  return fragment.length <= MAX_FRAGMENT_LENGTH ? fragment : undefined;
}

/** Returns `undefined` if the fragment is not an explorer's link. Throws if it is one but cannot be read. */
export async function fromFragment(fragment: string): Promise<State | undefined> {
  const fields = new URLSearchParams(fragment.slice(1));
  if (!fields.has("v")) return undefined;
  if (fields.get("v") !== "1") throw new Error("it was made by a later release");
  const [old, address] = [fields.get("old"), fields.get("address")];
  const step = Number.parseInt(fields.get("step") ?? "", 10);
  // A link that names no tab has an old version only if it was made on the comparison.
  const isCompared = fields.has("tab") ? fields.get("tab") === "comparison" : old !== null;
  return newState(await unpack(fields.get("document") ?? ""), "the document in the link", {
    ...(old !== null && { old: oldVersion(await unpack(old), fields.has("chosen")) }),
    origin: fields.get("origin") ?? "",
    isOriginForNext: fields.has("next"),
    exampleMode: fields.has("example"),
    request: address === null ? undefined : { address, userAgent: fields.get("agent") ?? "" },
    timeStep: step >= 0 && step <= LAST_STEP ? step : undefined,
    tab: isCompared ? "comparison" : "diagrams",
    automatic: settings.filter((setting) => fields.get("borrowed")?.split(".").includes(setting)),
  });
}

const oldVersion = (text: Bytes, isChosen: boolean) =>
  text.length > 0 ? { text, source: "the one that came with the link", isChosen } : undefined;

/** Compressing a large text blocks the page, and most changes leave the document or the old version as it was. */
const cache = new WeakMap<Bytes, string>();

async function pack(bytes: Bytes): Promise<string> {
  let text = cache.get(bytes);
  if (text === undefined) {
    const packed = await new Response(new Blob([bytes]).stream().pipeThrough(new CompressionStream("deflate"))).bytes();
    text = packed.toBase64({ alphabet: "base64url", omitPadding: true });
    cache.set(bytes, text);
  }
  return text;
}

async function unpack(text: string): Promise<Bytes> {
  let bytes: Bytes | undefined;
  try {
    const packed = inSlices(Uint8Array.fromBase64(text, { alphabet: "base64url" }));
    bytes = await readAtMost(packed.pipeThrough(new DecompressionStream("deflate")), MAX_FILE_SIZE);
  } catch {
    throw new Error("it is damaged or cut short");
  }
  if (!bytes) throw new Error("its document is larger than 4 MiB");
  return bytes;
}

/** A browser inflates a whole chunk at once, and the result can be a thousand times as large. */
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
