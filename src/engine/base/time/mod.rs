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
use super::units::{DAY, HOUR};

pub fn rfc3339(nanos: i64) -> String {
    DateTime::from_timestamp_nanos(nanos).to_rfc3339_opts(SecondsFormat::AutoSi, true)
}

/// Reads a whole date, with or without a time. One that names no zone is in `zone`.
pub fn parse_instant(text: &str, zone: Zone) -> Option<i64> {
    let stamp = Stamp::from_value(text.trim())?;
    matches!(stamp.date, Date::Day(_))
        .then(|| Resolver::new(Clock { zone, ..Clock::default() }).resolve(stamp, None))?
}

/// Reads a date, or a time of day on the day that someone who is looking at `near` most likely means.
pub fn parse_instant_near(text: &str, zone: Zone, near: i64, records: Span) -> Option<i64> {
    /// Up to this far away, the same day is meant even if the day before or after is nearer.
    const SAME_DAY: u64 = 18 * HOUR as u64;
    if let Some(instant) = parse_instant(text, zone) {
        return Some(instant);
    }
    let on_day = |days: i64| {
        let date = zone.format(near.saturating_add(days * DAY), "%Y-%m-%d");
        Some((days, parse_instant(&format!("{date} {text}"), zone)?))
    };
    let unlikeliness = |&(days, time): &(i64, i64)| {
        let outside = time.abs_diff(time.clamp(records.start, records.end.max(records.start)));
        let distance = time.abs_diff(near);
        (outside, days != 0 || distance > SAME_DAY, distance)
    };
    (-1..=1).filter_map(on_day).min_by_key(unlikeliness).map(|(_, time)| time)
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

    pub fn encloses(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(self.start.min(other.start), self.end.max(other.end))
    }

    pub fn intersection(self, other: Self) -> Self {
        Self::new(self.start.max(other.start), self.end.min(other.end))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_of_day_is_on_the_day_in_view_or_else_where_the_records_are() {
        let at = |text| parse_instant(text, Zone::UTC).unwrap();
        let go = |text, near, end| {
            let records = Span::new(at("2025-03-07 23:50"), at(end));
            rfc3339(parse_instant_near(text, Zone::UTC, at(near), records).unwrap())
        };
        assert_eq!(go("00:05", "2025-03-07 23:50", "2025-03-08 00:10"), "2025-03-08T00:05:00Z");
        assert_eq!(go("23:00:02", "2025-03-10 10:00", "2025-03-12 00:00"), "2025-03-10T23:00:02Z");
        assert_eq!(go("00:05", "2025-03-10 23:58", "2025-03-12 00:00"), "2025-03-11T00:05:00Z");
        assert_eq!(
            go("2025-03-08 09:00", "2025-03-10 23:58", "2025-03-12 00:00"),
            "2025-03-08T09:00:00Z"
        );
    }
}
