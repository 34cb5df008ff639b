//! From the time as a record writes it to an instant: nanoseconds since 1970, in UTC.
//!
//! A [`Stamp`] is what was written, which may lack a year, a date or a zone. A [`Clock`] supplies what is missing for
//! one block. What a block cannot know alone, [`settle`] works out from the [`Notes`] of all blocks.

mod clock;
mod fixed;
mod forms;
pub mod settle;
mod stamp;
mod ticks;
mod zone;

use chrono::{DateTime, SecondsFormat};

pub use self::clock::{Clock, DateOrder, Notes, READABLE, Resolver};
pub use self::forms::{precise_time, time_of_day};
pub use self::stamp::{Date, Stamp};
pub use self::ticks::{round_step, ticks};
pub use self::zone::{Zone, offset_between};

pub fn rfc3339(nanos: i64) -> String {
    DateTime::from_timestamp_nanos(nanos).to_rfc3339_opts(SecondsFormat::AutoSi, true)
}

/// Reads a whole date, with or without a time. One that names no zone is in `zone`.
pub fn parse_instant(text: &str, zone: Zone) -> Option<i64> {
    let stamp = Stamp::from_value(text.trim())?;
    matches!(stamp.date, Date::Day(_))
        .then(|| Resolver::new(Clock { zone, ..Clock::default() }).resolve(stamp, None))?
}

/// The instants from `start` up to, but not including, `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Span {
    pub start: i64,
    pub end: i64,
}

impl Span {
    pub fn new(start: i64, end: i64) -> Self {
        Self { start, end }
    }

    pub fn ending(end: i64, length: i64) -> Self {
        Self::new(end.saturating_sub(length), end)
    }

    pub fn length(self) -> i64 {
        self.end.saturating_sub(self.start)
    }

    #[inline(always)]
    pub fn contains(self, time: i64) -> bool {
        self.start <= time && time < self.end
    }

    /// Whether the spans overlap or meet.
    pub fn touches(self, other: Self) -> bool {
        self.start <= other.end && other.start <= self.end
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(self.start.min(other.start), self.end.max(other.end))
    }

    pub fn widened(self, by: i64) -> Self {
        Self::new(self.start.saturating_sub(by), self.end.saturating_add(by))
    }

    /// Where `time` lies, from 0 at the start to 1 at the end.
    pub fn fraction_of(self, time: i64) -> f64 {
        time.saturating_sub(self.start) as f64 / self.length().max(1) as f64
    }

    pub fn time_at(self, fraction: f64) -> i64 {
        self.start.saturating_add((self.length() as f64 * fraction) as i64)
    }
}
