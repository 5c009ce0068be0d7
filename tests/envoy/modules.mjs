// Modules that stand in for the filter.

import binaryen from "binaryen";

/** One that loads, and traps on its first request. */
export const trappingModule = () =>
  binaryen
    .parseText(`(module
      (memory (export "memory") 1)
      (func (export "proxy_abi_version_0_2_1"))
      (func (export "malloc") (param i32) (result i32) (i32.const 0))
      (func (export "proxy_on_request_headers") (param i32 i32 i32) (result i32) (unreachable)))`)
    .emitBinary();
