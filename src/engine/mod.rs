//! Bytes and queries in, plain data out. Nothing here knows of a browser, a file system or the time
//! of day.
//!
//! The modules are layers, listed from the bottom up. Each uses only those listed before it, and
//! `tests/layers.rs` holds them to that.

pub mod base;

pub mod format;

pub mod input;

pub mod index;

pub mod query;

pub mod analysis;

pub mod systems;

pub mod output;

pub mod report;

pub mod protocol;

pub mod shard;

pub mod session;

pub mod notebook;

#[cfg(any(test, feature = "fuzz"))]
pub mod testing;

#[cfg(test)]
mod tests;
