/** wasm-bindgen's script. Starting it runs the Rust program's `main`. */
declare function bindings(): {
  (options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
  initSync(options: { module: WebAssembly.Module }): unknown;
};
