//! Round steps of time, for buckets and axes.

use chrono::{Datelike, NaiveDate, NaiveTime};

use super::{DAY, Duration, HOUR, Instant, MICROSECOND, MILLISECOND, MINUTE, SECOND, Span, Zone};

const MONTH: Duration = Duration::days(30);
const YEAR: Duration = Duration::days(365);

const DECIMAL: &[i64] = &[1, 2, 5, 10, 20, 50, 100, 200, 500];
const SIXTIETHS: &[i64] = &[1, 2, 5, 10, 15, 30];
/// Each unit, with the multiples of it that count as round.
const ROUND_STEPS: [(Duration, &[i64]); 6] = [
    (MICROSECOND, DECIMAL),
    (MILLISECOND, DECIMAL),
    (SECOND, SIXTIETHS),
    (MINUTE, SIXTIETHS),
    (HOUR, &[1, 2, 3, 6, 12]),
    (DAY, &[1, 2, 7, 14, 30, 91, 365, 730, 1826, 3650]),
];

/// The shortest round step that covers `length` in at most `count` steps.
pub fn round_step(length: Duration, count: i64) -> Duration {
    let least = length / count.max(1);
    for (unit, factors) in ROUND_STEPS {
        if let Some(factor) = factors.iter().find(|factor| unit * **factor >= least) {
            return unit * *factor;
        }
    }
    100 * YEAR
}

/// About `count` round times within `span`, each with its label.
pub fn ticks(span: Span, count: i64, zone: Zone) -> Vec<(Instant, String)> {
    let step = round_step(span.length(), count);
    let layout = label_layout(step, span);
    let local_start = span.start + zone.offset_at(span.start);
    let tick = |number: i64| {
        let wall_clock = if step >= MONTH {
            start_of_months(local_start, months_in(step), number)?
        } else {
            local_start.floor(step).checked_add(step * number)?
        };
        // Short steps keep their length when the clocks change, and long ones their time of day.
        let offset =
            if step > HOUR { zone.offset_of_local(wall_clock) } else { zone.offset_at(span.start) };
        wall_clock.checked_add(-offset)
    };
    // The first may lie before the earliest time there is.
    let times = tick(0).into_iter().chain((1..).map_while(tick));
    times
        .skip_while(|time| *time < span.start)
        .take_while(|time| *time < span.end)
        .map(|time| (time, zone.format(time, layout)))
        .collect()
}

fn label_layout(step: Duration, span: Span) -> &'static str {
    match step {
        _ if step < MILLISECOND => "%M:%S%.6f",
        _ if step < SECOND => "%H:%M:%S%.3f",
        _ if step < MINUTE => "%H:%M:%S",
        _ if step < DAY && span.length() < DAY => "%H:%M",
        _ if step < DAY => "%b %d %H:%M",
        _ if step < MONTH => "%Y-%m-%d",
        _ if step < YEAR => "%b %Y",
        _ => "%Y",
    }
}

fn months_in(step: Duration) -> i64 {
    if step < YEAR { step / MONTH } else { step / YEAR * 12 }
}

/// With the calendar cut into periods of `months`, the start of the `later`th after the one that
/// holds `time`.
fn start_of_months(time: Instant, months: i64, later: i64) -> Option<Instant> {
    let date = time.to_date_time();
    let month_of_time = i64::from(date.year()) * 12 + i64::from(date.month0());
    let month = (month_of_time / months + later) * months;
    let day = NaiveDate::from_ymd_opt((month / 12) as i32, (month % 12) as u32 + 1, 1)?;
    day.and_time(NaiveTime::MIN).and_utc().timestamp_nanos_opt().map(Instant)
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
        assert_eq!(ticks(Span::new(Instant::MIN, Instant::MAX), 5, Zone::UTC)[0].1, "1700");
    }
}
