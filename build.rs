//! The catalog is compiled in, and Cargo would not otherwise notice a new file in it.

fn main() {
    println!("cargo::rerun-if-changed=src/catalog");
}
