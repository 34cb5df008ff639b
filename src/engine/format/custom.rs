//! A user's own format: a regular expression with named groups, and a layout for its time.

use std::borrow::Cow;

use chrono::format::{Item, Parsed, StrftimeItems};
use chrono::{Datelike, Timelike};
use serde::{Deserialize, Serialize};

use super::durations::DurationKey;
use super::{Flow, Format, Header, MORE, Visit, keys};
use crate::engine::base::expression::Expression;
use crate::engine::base::scan::first_line;
use crate::engine::base::time::{Date, Duration, Instant, MILLISECOND, SECOND, Stamp};
use crate::engine::base::value::Raw;
use crate::engine::base::{Error, Result};

/// The groups `time`, `level`, `message` and `duration` fill those fields; any other becomes a field of its name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CustomFormat {
    pub regex: Expression,
    /// In strftime's notation. Without one, the usual forms are recognised.
    pub time_layout: Option<String>,
}

impl CustomFormat {
    pub fn new(regex: &str, time_layout: Option<&str>) -> Result<Self> {
        let regex = Expression::new(regex)?;
        if regex.group_names().next().is_none() {
            return Err(Error::new(
                "the expression has no named group; write one as (?<time>…), (?<level>…) or (?<message>…)",
            ));
        }
        if let Some(layout) =
            time_layout.filter(|layout| StrftimeItems::new(layout).any(|item| item == Item::Error))
        {
            return Err(Error::new(format!(
                "`{layout}` is not a time layout; write one such as %d.%m.%Y %H:%M:%S%.f"
            )));
        }
        Ok(Self { regex, time_layout: time_layout.map(str::to_owned) })
    }

    fn stamp(&self, text: &str) -> Option<Stamp> {
        let Some(layout) = &self.time_layout else { return Stamp::from_value(text) };
        let mut parsed = Parsed::new();
        chrono::format::parse(&mut parsed, text, StrftimeItems::new(layout)).ok()?;
        if let Some(seconds) = parsed.timestamp() {
            let nanos = i64::from(parsed.nanosecond().unwrap_or(0));
            return Instant::from_epoch(seconds, nanos).map(Stamp::from_instant);
        }
        let date = match (parsed.to_naive_date(), parsed.month().zip(parsed.day())) {
            (Ok(date), _) => Date::ymd(date.year(), date.month(), date.day())?,
            (_, Some((month, day))) => Date::month_day(month, day)?,
            _ => Date::Absent,
        };
        let time = parsed.to_naive_time().unwrap_or_default();
        let time = i64::from(time.num_seconds_from_midnight()) * SECOND
            + Duration::nanos(time.nanosecond().into());
        Some(Stamp { date, time, offset: parsed.offset().filter(|seconds| seconds.abs() < 86_400) })
    }
}

impl Format for CustomFormat {
    fn header(&self, line: &str) -> Option<Header> {
        let groups = self.regex.regex()?.captures(line)?;
        let group = |name| groups.name(name).map(|found| found.as_str().trim());
        Some(Header {
            stamp: group("time").and_then(|text| self.stamp(text)),
            level: group("level").and_then(|text| keys::level(b"level", text)),
            duration: self
                .regex
                .group_names()
                .find_map(|name| DurationKey::of(name)?.read(group(name)?, Some(MILLISECOND))),
            ..Header::default()
        })
    }

    fn message<'a>(&self, record: &'a str) -> Cow<'a, str> {
        let line = first_line(record);
        self.regex
            .regex()
            .and_then(|regex| regex.captures(line)?.name("message"))
            .map_or(line, |found| found.as_str())
            .into()
    }

    fn fields(&self, record: &str, visit: &mut Visit) -> Flow {
        let Some(groups) = self.regex.regex().and_then(|regex| regex.captures(first_line(record)))
        else {
            return MORE;
        };
        let mut names = self.regex.group_names().filter(|name| *name != "message");
        names.try_for_each(|name| {
            groups.name(name).map_or(MORE, |found| visit(name, Raw::bare(found.as_str())))
        })
    }

    #[cfg(test)]
    fn samples(&self) -> &'static [super::Sample] {
        &[]
    }
}
