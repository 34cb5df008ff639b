//! The one error type that leaves the engine.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A sentence for the user, and what it is about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Error {
    pub message: String,
    /// The bytes of the query that are at fault.
    pub span: Option<Range<usize>>,
    /// The host's number for a file that is no longer what was opened.
    pub changed_file: Option<u32>,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), span: None, changed_file: None }
    }

    pub fn at(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { span: Some(span), ..Self::new(message) }
    }

    pub fn file_changed(file: u32) -> Self {
        Self {
            changed_file: Some(file),
            ..Self::new(
                "it changed or disappeared after it was opened. Make a copy of it, and open the copy",
            )
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::new(error.to_string())
    }
}
