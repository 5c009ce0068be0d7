import { byId, byIdAs, element } from "./dom.ts";
import type { Bytes } from "./state.ts";
import { toast } from "./views/toast.ts";

/** The limit for an address list. A document over its own, lower limit still opens, so that it can be shortened. */
export const MAX_FILE_SIZE = 4 * 1024 * 1024;

/** Returns `undefined` as soon as the stream exceeds the limit. */
export async function readAtMost(stream: ReadableStream<Bytes>, limit: number): Promise<Bytes | undefined> {
  const [reader, chunks] = [stream.getReader(), [] as Bytes[]];
  for (let size = 0; size <= limit; ) {
    const { done, value } = await reader.read();
    if (done) return new Uint8Array(await new Blob(chunks).arrayBuffer());
    chunks.push(value);
    size += value.length;
  }
  await reader.cancel();
  return undefined;
}

type Receiver = (bytes: Bytes, name: string) => void | Promise<void>;

async function read(file: File, receive: Receiver): Promise<void> {
  if (file.size > MAX_FILE_SIZE) return toast(`${file.name} is too large: the explorer opens at most 4 MiB.`);
  const content = await file.arrayBuffer().catch(() => toast(`${file.name} cannot be read.`));
  if (content) await receive(new Uint8Array(content), file.name);
}

/** Takes a file that is chosen through the button and its hidden input, or dropped on the zone. */
export function acceptFiles(buttonId: string, inputId: string, zone: HTMLElement, receive: Receiver): void {
  const input = byIdAs(inputId, HTMLInputElement);
  byId(buttonId).addEventListener("click", () => input.click());
  input.addEventListener("change", async () => {
    const [file] = input.files ?? [];
    if (file) await read(file, receive);
    input.value = "";
  });

  const onDrag = (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    zone.classList.toggle("drop-zone", event.type === "dragover");
    const [file] = event.dataTransfer.files;
    if (file && event.type === "drop") void read(file, receive);
  };
  for (const type of ["dragover", "dragleave", "drop"] as const) zone.addEventListener(type, onDrag);
}

export function download(bytes: Bytes, name: string): void {
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/sail+toml" }));
  element("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}
