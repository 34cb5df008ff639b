//! What logfall guessed about a source, and what the user chose instead.

use serde::{Deserialize, Serialize};

use super::format::CustomFormat;
use super::input::Encoding;
use super::time::{DateOrder, Zone};

/// The user's choices for one source. What is `None` is detected. Reports store this, so its JSON is a format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// One of [`super::format::names`].
    pub format: Option<String>,
    pub custom: Option<CustomFormat>,
    pub encoding: Option<Encoding>,
    /// The year of the last record.
    pub year: Option<i32>,
    pub zone: Option<Zone>,
    pub date_order: Option<DateOrder>,
    /// Nanoseconds added to every time.
    pub shift: i64,
    /// Open it although it is in a bundle and does not look like a log, or is a copy.
    pub force_open: bool,
}

impl Settings {
    /// Whether going from these settings to `other` changes more than the clock.
    pub fn reads_differently_from(&self, other: &Self) -> bool {
        (&self.format, &self.custom, self.encoding, self.force_open)
            != (&other.format, &other.custom, other.encoding, other.force_open)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Guess {
    pub about: String,
    pub value: String,
    pub reason: String,
}

impl Guess {
    pub const CHOSEN: &str = "chosen by you";

    pub fn new(about: &str, value: impl ToString, reason: impl Into<String>) -> Self {
        Self { about: about.to_owned(), value: value.to_string(), reason: reason.into() }
    }
}
