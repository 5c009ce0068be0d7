import { type Bindings, instantiate } from "../dist/wasm/full/bindings.js";
import module from "../dist/wasm/full/sailcheck-full.wasm";

/**
 * A new instance of the full build. Use one for a piece of work and drop it: its memory goes with it, and no input
 * leaves a trace for the next.
 *
 * @internal
 */
export function fullBuild(): Bindings {
  return instantiate(module);
}
