//! Writing times, shares and names for people.

use super::browser;
use crate::engine::base::time::{MILLISECOND, Span, Zone};

pub const FULL_TIME: &str = "%Y-%m-%d %H:%M:%S%.f";
pub const TIME_OF_DAY: &str = "%H:%M:%S%.3f";

/// When `span` starts and how long it is. The time is in the layout `clock`, and the year is left
/// out if it is the present one.
pub fn start_and_length(span: Span, zone: Zone, clock: &str) -> String {
    let now = browser::now();
    let is_this_year = zone.format(span.start, "%Y") == zone.format(now, "%Y");
    let date = if is_this_year { "%b %d" } else { "%Y-%m-%d" };
    let start = zone.format(span.start, &format!("{date} {clock}"));
    if span.length() < MILLISECOND {
        return start;
    }
    let unbreakable_length = format!("+ {}", span.length()).replace(' ', "\u{a0}");
    format!("{start} {unbreakable_length}")
}

/// Only nothing is written as 0%, and only the whole as 100%.
pub fn percent(share: f64) -> String {
    // Sums of estimates miss a whole by a rounding error.
    const WHOLE: f64 = 1.0 - 1e-9;
    if share > 0.0 && share < 0.01 {
        "<1%".to_owned()
    } else if share > 0.99 && share < WHOLE {
        ">99%".to_owned()
    } else {
        format!("{:.0}%", share * 100.0)
    }
}

/// Marks a time that was worked out from an age.
pub fn estimate(time: &str) -> String {
    format!("≈\u{a0}{time}")
}

/// An empty value would leave nothing to see or to click.
pub fn or_empty(text: &str) -> &str {
    if text.is_empty() { "(empty)" } else { text }
}
