//! What the user chose for a source, in place of what logfall would guess.

use serde::{Deserialize, Serialize};

use super::Encoding;
use crate::engine::base::time::settle::Chosen;
use crate::engine::base::time::{DateOrder, Duration, Zone};
use crate::engine::base::units::parse_span;
use crate::engine::base::{Error, Result};
use crate::engine::format::{Choice, CustomFormat, FormatId};

/// The user's choices for one source. What is `None` is detected.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// One of [`crate::engine::format::names`].
    pub format: Option<String>,
    pub custom: Option<CustomFormat>,
    pub encoding: Option<Encoding>,
    /// The year of the last record.
    pub year: Option<i32>,
    pub zone: Option<Zone>,
    pub date_order: Option<DateOrder>,
    /// It is added to every time.
    pub shift: Duration,
    /// Open it although it is in a bundle and does not look like a log, or is a copy.
    pub force_open: bool,
}

impl Settings {
    pub fn format_choice(&self) -> Choice<'_> {
        match (&self.custom, &self.format) {
            (Some(custom), _) => Choice::Custom(custom),
            (None, Some(name)) => Choice::Named(name),
            (None, None) => Choice::Detect,
        }
    }

    /// A user's own expression was written for the lines as they see them, and "plain" means what
    /// it says. Then no wrapper is taken off, and no line is rearranged.
    pub fn takes_lines_as_they_are(&self) -> bool {
        self.custom.is_some() || self.format.as_deref() == FormatId::PLAIN.built_in_name()
    }

    pub fn clock(&self) -> Chosen {
        Chosen { year: self.year, zone: self.zone, date_order: self.date_order, shift: self.shift }
    }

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

pub fn parse_shift(text: &str) -> Result<Duration> {
    parse_span(text.trim_start_matches('+'))
        .ok_or_else(|| Error::new("Write the shift as a duration, such as 1.5s or -2m."))
}
