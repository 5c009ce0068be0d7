// The build turns such an import into whatever gives a compiled module on each runtime.
declare module "*.wasm" {
  const module: WebAssembly.Module;
  export default module;
}
