// wasm-bindgen's glue serves one instance. This writes bindings.js beside it, which makes as many as are wanted.
// Usage: bindings.ts FOLDER

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { transformSync } from "esbuild";

const [folder] = process.argv.slice(2);
if (!folder) throw new Error("usage: bindings.ts FOLDER");

const glue = transformSync(readFileSync(join(folder, "glue_bg.js")), { format: "iife", globalName: "glue" });

writeFileSync(
  join(folder, "bindings.d.ts"),
  `export type * from "./glue.js";
export type Bindings = typeof import("./glue.js");
/** It also gives the instance's own exports, for functions that take and give only numbers. */
export function instantiate(module: WebAssembly.Module): Bindings & { exports: typeof import("./glue_bg.wasm.js") };
`,
);

writeFileSync(
  join(folder, "bindings.js"),
  `export function instantiate(module) {
${glue.code}
  const raw = new WebAssembly.Instance(module, { "./glue_bg.js": glue }).exports;
  glue.__wbg_set_wasm(raw);
  raw.__wbindgen_start?.();
  return Object.create(glue, { exports: { value: raw } });
}
`,
);
