// Runs the core away from the page, so that a large document never holds up typing.

import type { Analysis, Comparison, Conversion, Location, Reasoning, Region, Roll, Senders, TextKind } from "#answers";
import { type Bindings, type Exploration, instantiate } from "../../dist/wasm/explorer/bindings.js";
import type { Request } from "./state.ts";

/** Each takes what the page sends, and gives what the page gets. */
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
    roll: (block: string): Roll | null => JSON.parse(last?.roll(block) ?? "null"),
    test: ({ address, userAgent }: Request, now: number): Reasoning | null =>
      JSON.parse(last?.test(address, userAgent, now) ?? "null"),

    compare: (old: Uint8Array, current: Uint8Array, example: boolean, now: number): Comparison =>
      JSON.parse(core.compare(old, current, example, now)),
    convert: (
      list: Uint8Array,
      services: string,
      select: string,
      exhaustive: boolean,
      example: boolean,
      now: number,
    ): Conversion => JSON.parse(core.convert(list, services, select, exhaustive, example, now)),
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

/** It does not stream, since not every host of static files knows the media type of WebAssembly. */
async function start(): Promise<Methods> {
  const response = await fetch(new URL("explorer.wasm", import.meta.url));
  if (!response.ok) throw new Error(`explorer.wasm came with status ${response.status}`);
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
