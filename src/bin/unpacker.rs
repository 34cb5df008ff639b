//! The small program that a browser runs first, to unpack the page's own WebAssembly.
//!
//! A static host offers gzip at best, and xz makes the download and every report at least a fifth smaller.

use std::io::Read;

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub fn unpack(xz: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    lzma_rust2::XzReader::new(xz, false).read_to_end(&mut bytes).ok().map(|_| bytes)
}

fn main() {}
