/** wasm-bindgen's script. Starting it runs the Rust program's `main`. */
declare function bindings(): {
  (options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
  initSync(options: { module: WebAssembly.Module }): unknown;
};

/** The same for src/bin/unpacker.rs, and its WebAssembly as base64. */
declare function unpackerBindings(): {
  (options: { module_or_path: Uint8Array }): Promise<unknown>;
  unpack(xz: Uint8Array): Uint8Array<ArrayBuffer> | undefined;
};
declare const UNPACKER: string;
