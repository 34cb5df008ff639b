//! The data of a saved report, which is opened like any other input.

pub mod format;
mod read;

pub use self::read::{frames, is_report, open};
