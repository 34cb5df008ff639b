//! Round steps of time, for buckets and axes.

use chrono::{DateTime, Datelike, NaiveDate, NaiveTime};

use super::{Span, Zone};
use crate::engine::base::units::{DAY, HOUR, MICROSECOND, MILLISECOND, MINUTE, SECOND};

const MONTH: i64 = 30 * DAY;
const YEAR: i64 = 365 * DAY;

/// The shortest round step that covers `length` in at most `count` steps.
pub fn round_step(length: i64, count: i64) -> i64 {
    const DECIMAL: &[i64] = &[1, 2, 5, 10, 20, 50, 100, 200, 500];
    const CLOCK: &[i64] = &[1, 2, 5, 10, 15, 30];
    let families: [(i64, &[i64]); 6] = [
        (MICROSECOND, DECIMAL),
        (MILLISECOND, DECIMAL),
        (SECOND, CLOCK),
        (MINUTE, CLOCK),
        (HOUR, &[1, 2, 3, 6, 12]),
        (DAY, &[1, 2, 7, 14, 30, 91, 365, 730, 1826, 3650]),
    ];
    let least = length / count.max(1);
    let mut steps =
        families.iter().flat_map(|(unit, factors)| factors.iter().map(move |factor| factor * unit));
    steps.find(|step| *step >= least).unwrap_or(36_500 * DAY)
}

/// About `count` round times within `span`, each with its label.
pub fn ticks(span: Span, count: i64, zone: Zone) -> Vec<(i64, String)> {
    let step = round_step(span.length(), count);
    let layout = match step {
        ..MILLISECOND => "%M:%S%.6f",
        MILLISECOND..SECOND => "%H:%M:%S%.3f",
        SECOND..MINUTE => "%H:%M:%S",
        MINUTE..DAY if span.length() < DAY => "%H:%M",
        MINUTE..DAY => "%b %d %H:%M",
        DAY..MONTH => "%Y-%m-%d",
        MONTH..YEAR => "%b %Y",
        _ => "%Y",
    };
    let local_start = span.start.saturating_add(zone.offset_at(span.start));
    let first = local_start.saturating_sub(local_start.rem_euclid(step));
    let tick = |number: i64| {
        let local = match step {
            MONTH.. => start_of_months(local_start, months_in(step), number)?,
            _ => first.checked_add(step.checked_mul(number)?)?,
        };
        // Short steps keep their length when the clocks change, and long ones keep their time of day.
        let offset =
            if step > HOUR { zone.offset_of_local(local) } else { zone.offset_at(span.start) };
        local.checked_sub(offset)
    };
    // The first may lie before the earliest time there is.
    let times =
        tick(0).into_iter().chain((1..).map_while(tick)).skip_while(|time| *time < span.start);
    times
        .take_while(|time| *time < span.end)
        .map(|time| (time, zone.format(time, layout)))
        .collect()
}

fn months_in(step: i64) -> i64 {
    if step < YEAR { step / MONTH } else { step / YEAR * 12 }
}

/// With the calendar cut into periods of `months`, the start of the `later`th after the one that holds `time`.
fn start_of_months(time: i64, months: i64, later: i64) -> Option<i64> {
    let date = DateTime::from_timestamp_nanos(time);
    let month =
        ((i64::from(date.year()) * 12 + i64::from(date.month0())) / months + later) * months;
    let day = NaiveDate::from_ymd_opt((month / 12) as i32, (month % 12) as u32 + 1, 1)?;
    day.and_time(NaiveTime::MIN).and_utc().timestamp_nanos_opt()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::base::time::parse_instant;

    fn labels(from: &str, to: &str, count: i64) -> Vec<String> {
        let zone = "Europe/Berlin".parse().unwrap();
        let [start, end] = [from, to].map(|time| parse_instant(time, zone).unwrap());
        ticks(Span::new(start, end), count, zone).into_iter().map(|(_, label)| label).collect()
    }

    #[test]
    fn ticks_follow_the_calendar_and_the_wall_clock() {
        assert_eq!(labels("2016-03-02", "2023-12-30", 4), ["2018", "2020", "2022"]);
        assert_eq!(labels("2024-08-15", "2025-04-02", 3), ["Oct 2024", "Jan 2025", "Apr 2025"]);
        assert_eq!(
            labels("2025-10-25 12:00", "2025-10-28 12:00", 4),
            ["2025-10-26", "2025-10-27", "2025-10-28"]
        );
        assert_eq!(
            labels("2025-10-26 01:00", "2025-10-26 03:30", 4),
            ["01:00", "02:00", "02:00", "03:00"]
        );
        assert_eq!(ticks(Span::new(i64::MIN, i64::MAX), 5, Zone::UTC)[0].1, "1700");
    }
}
