//! Times in a layout that a format states in strftime's notation.

use chrono::format::{Item, Parsed, StrftimeItems};
use chrono::{Datelike, Timelike};

use crate::engine::base::time::{DAY, Date, Duration, Instant, SECOND, Stamp};
use crate::engine::base::{Error, Result};

pub fn check(layout: &str) -> Result<()> {
    if StrftimeItems::new(layout).any(|item| item == Item::Error) {
        return Err(Error::new(format!(
            "`{layout}` is not a time layout; write one such as %d.%m.%Y %H:%M:%S%.f"
        )));
    }
    Ok(())
}

/// Without a layout, the usual forms are recognised.
pub fn read(text: &str, layout: Option<&str>) -> Option<Stamp> {
    let Some(layout) = layout else { return Stamp::from_value(text) };
    let mut parsed = Parsed::new();
    chrono::format::parse(&mut parsed, text, StrftimeItems::new(layout)).ok()?;
    if let Some(seconds) = parsed.timestamp() {
        let whole = Instant::from_nanos(seconds.checked_mul(SECOND.as_nanos())?);
        let fraction = Duration::nanos(parsed.nanosecond().unwrap_or(0).into());
        return whole.checked_add(fraction).map(Stamp::from_instant);
    }
    let date = match (parsed.to_naive_date(), parsed.month(), parsed.day()) {
        (Ok(date), _, _) => Date::ymd(date.year(), date.month(), date.day())?,
        (_, Some(month), Some(day)) => Date::month_day(month, day)?,
        _ => Date::Absent,
    };
    let clock = parsed.to_naive_time().unwrap_or_default();
    let time = Duration::seconds(clock.num_seconds_from_midnight().into())
        + Duration::nanos(clock.nanosecond().into());
    let offset = parsed.offset().filter(|seconds| Duration::few_seconds(*seconds).abs() < DAY);
    Some(Stamp { date, time, offset })
}
