//! Round steps of time, for buckets and axes.

use super::{Span, Zone};
use crate::engine::units::{DAY, HOUR, MICROSECOND, MILLISECOND, MINUTE, SECOND};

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
    let mut steps = families.iter().flat_map(|(unit, factors)| factors.iter().map(move |factor| factor * unit));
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
        _ => "%Y-%m-%d",
    };
    let local_start = span.start.saturating_add(zone.offset_at(span.start));
    let first = span.start.saturating_add((step - local_start.rem_euclid(step)) % step);
    let times = std::iter::successors(Some(first), |time| time.checked_add(step));
    times.take_while(|time| *time < span.end).map(|time| (time, zone.format(time, layout))).collect()
}
