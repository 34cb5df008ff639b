//! Instants and durations, and the way from the time as a record writes it to an instant.
//!
//! A [`Stamp`] is what was written, which may lack a year, a date or a zone. A [`Clock`] supplies
//! what is missing for one block. What a block cannot know alone, [`settle`] works out from the
//! [`Notes`] of all blocks.

mod clock;
mod duration;
mod fixed;
mod forms;
mod instant;
mod names;
pub mod settle;
mod span;
mod stamp;
mod ticks;
mod zone;

pub use self::clock::{Clock, DateOrder, Notes, READABLE, Resolver, is_newest_first};
pub use self::duration::{
    DAY, Duration, HOUR, MICROSECOND, MILLISECOND, MINUTE, NANOSECOND, SECOND,
};
pub use self::forms::{precise_time, time_of_day};
pub use self::instant::Instant;
pub use self::span::{Span, TimeIs};
pub use self::stamp::{Date, Stamp};
pub use self::ticks::{round_step, ticks};
pub use self::zone::{OFFSET_STEP, Zone, offset_between};

/// Reads a whole date, with or without a time. One that names no zone is in `zone`.
pub fn parse_instant(text: &str, zone: Zone) -> Option<Instant> {
    let stamp = Stamp::from_value(text.trim())?;
    if !matches!(stamp.date, Date::Day(_)) {
        return None;
    }
    Resolver::new(Clock { zone, ..Clock::default() }).resolve(stamp, None)
}

/// Reads a date, or a time of day on the day that someone who is looking at `near` most likely
/// means.
pub fn parse_instant_near(text: &str, zone: Zone, near: Instant, records: Span) -> Option<Instant> {
    /// Up to this far away, the same day is meant even if the day before or after is nearer.
    const SAME_DAY: Duration = Duration::hours(18);
    if let Some(instant) = parse_instant(text, zone) {
        return Some(instant);
    }
    let on_day = |days_later: i64| {
        let date = zone.format(near + days_later * DAY, "%Y-%m-%d");
        Some((days_later, parse_instant(&format!("{date} {text}"), zone)?))
    };
    let unlikeliness = |&(days_later, time): &(i64, Instant)| {
        let nearest_record = time.clamp(records.start, records.end.max(records.start));
        let is_another_day = days_later != 0 || time.distance(near) > SAME_DAY;
        (time.distance(nearest_record), is_another_day, time.distance(near))
    };
    (-1..=1).filter_map(on_day).min_by_key(unlikeliness).map(|(_, time)| time)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_of_day_is_on_the_day_in_view_or_else_where_the_records_are() {
        let at = |text| parse_instant(text, Zone::UTC).unwrap();
        let go = |text, near, end| {
            let records = Span::new(at("2025-03-07 23:50"), at(end));
            parse_instant_near(text, Zone::UTC, at(near), records).unwrap().to_string()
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
