// Runs the core in a worker, so that a large document never blocks typing.

import type {
  Analysis,
  BlockNames,
  Comparison,
  Conversion,
  Location,
  Reasoning,
  Region,
  Senders,
  TextKind,
} from "#answers";
import { type Bindings, type Exploration, instantiate } from "../../dist/wasm/explorer/bindings.js";
import type { ConverterForm, Request } from "./state.ts";

/** The methods that the page calls through `ask`. */
function methodsOf(core: Bindings) {
  let last: Exploration | undefined;
  return {
    analyse(document: Uint8Array, origin: string, example: boolean, now: number): Analysis {
      last?.free();
      last = undefined;
      last = new core.Exploration(document, origin, example, now);
      return JSON.parse(last.analysis());
    },

    // These are about the document that was analysed last, and give `null` if it is invalid.
    senders: (search: string): Senders | null => JSON.parse(last?.senders(search) ?? "null"),
    map: (within: string | undefined): Region[] | null => JSON.parse(last?.map(within) ?? "null"),
    blockNames: (block: string): BlockNames | null => JSON.parse(last?.block_names(block) ?? "null"),
    test: ({ address, userAgent }: Request, now: number): Reasoning | null =>
      JSON.parse(last?.test(address, userAgent, now) ?? "null"),

    compare: (old: Uint8Array, current: Uint8Array, example: boolean, now: number): Comparison =>
      JSON.parse(core.compare(old, current, example, now)),
    convert: ({ list, services, labels, exhaustive, exampleMode }: ConverterForm, now: number): Conversion =>
      JSON.parse(core.convert(list, services, labels, exhaustive, exampleMode, now)),
    isValid: (document: Uint8Array, example: boolean): boolean => core.is_valid(document, example),
    recognise: (text: Uint8Array): TextKind => JSON.parse(core.recognise(text)),
    locate: (origin: string): Location => JSON.parse(core.locate(origin)),
  };
}

export type Methods = ReturnType<typeof methodsOf>;

export interface Call {
  method: keyof Methods;
  parameters: unknown[];
}

export type Answer = { value: unknown } | { failure: string };

/** Does not use streaming compilation, because some static hosts send the wrong media type for WebAssembly. */
async function start(): Promise<Methods> {
  const response = await fetch(new URL("explorer.wasm", import.meta.url));
  if (!response.ok) throw new Error(`explorer.wasm returned status ${response.status}`);
  return methodsOf(instantiate(await WebAssembly.compile(await response.arrayBuffer())));
}

const started = start();

addEventListener("message", async ({ data }: MessageEvent<Call>) => {
  let answer: Answer;
  try {
    answer = { value: Reflect.apply((await started)[data.method], undefined, data.parameters) };
  } catch (error) {
    answer = { failure: (error as Error).message };
  }
  postMessage(answer);
});
