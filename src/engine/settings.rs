//! What logfall guessed about a source, and what the user chose instead.

use serde::{Deserialize, Serialize};

use super::format::CustomFormat;
use super::input::Encoding;
use super::time::{DateOrder, Zone};
use super::units::parse_span;
use super::{Error, Result};

/// The user's choices for one source. What is `None` is detected.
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

pub fn parse_year(text: &str) -> Result<i32> {
    let year = text.parse().ok().filter(|year| (1678..=2261).contains(year));
    year.ok_or_else(|| Error::new("The year must be from 1678 to 2261."))
}

pub fn parse_shift(text: &str) -> Result<i64> {
    parse_span(text.trim_start_matches('+'))
        .ok_or_else(|| Error::new("Write the shift as a duration, such as 1.5s or -2m."))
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
