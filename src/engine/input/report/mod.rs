//! The data of a saved report, which is opened like any other input.

pub mod format;
mod frames;
mod read;

pub use self::frames::frames;
pub use self::read::{is_report, open};
