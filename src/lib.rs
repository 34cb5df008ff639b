//! logfall: drop logs on a page and see what went wrong.
//!
//! This crate is a program, not a library: it exports only the entry points of its two binaries.
//! See `docs/architecture.md` for a map.

// Each binary uses only part of the engine. Dead code is found by the build that has both.
#![cfg_attr(not(all(feature = "cli", feature = "page")), allow(dead_code, unused_imports))]

#[cfg(feature = "cli")]
mod cli;
mod engine;
#[cfg(feature = "page")]
mod ui;
#[cfg(feature = "page")]
mod worker;

#[cfg(feature = "cli")]
pub use cli::run as run_cli;

#[cfg(feature = "fuzz")]
#[doc(hidden)]
pub use engine::testing::{checks, with_extreme};

/// The page and its workers are one WebAssembly module, so it is downloaded and compiled once.
#[cfg(feature = "page")]
pub fn run_in_browser() {
    if web_sys::window().is_some() { ui::run() } else { worker::run() }
}
