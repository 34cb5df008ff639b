//! A user's own format: a regular expression with named groups, and a layout for its time.

use std::borrow::Cow;

use regex::Captures;
use serde::{Deserialize, Serialize};

use crate::engine::base::expression::Expression;
use crate::engine::base::scan::first_line;
use crate::engine::base::time::MILLISECOND;
use crate::engine::base::value::Raw;
use crate::engine::base::{Error, Result};

use super::durations::DurationKey;
use super::{Flow, Format, Header, MORE, Visit, keys, time_layout};

/// The groups `time`, `level`, `message` and `duration` fill those fields; any other becomes a
/// field of its name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CustomFormat {
    pub regex: Expression,
    /// In strftime's notation. Without one, the usual forms are recognised.
    pub time_layout: Option<String>,
}

impl CustomFormat {
    pub fn new(regex: &str, layout: Option<&str>) -> Result<Self> {
        let regex = Expression::new(regex)?;
        if regex.group_names().next().is_none() {
            return Err(Error::new(
                "the expression has no named group; write one as (?<time>…), (?<level>…) or \
                (?<message>…)",
            ));
        }
        if let Some(layout) = layout {
            time_layout::check(layout)?;
        }
        Ok(Self { regex, time_layout: layout.map(str::to_owned) })
    }

    fn groups<'a>(&self, line: &'a str) -> Option<Captures<'a>> {
        self.regex.regex()?.captures(line)
    }
}

impl Format for CustomFormat {
    fn header(&self, line: &str) -> Option<Header> {
        let groups = self.groups(line)?;
        let group = |name| groups.name(name).map(|found| found.as_str().trim());
        let layout = self.time_layout.as_deref();
        let stamp = group("time").and_then(|text| time_layout::read(text, layout));
        let level = group("level").and_then(|text| keys::level(b"level", text));
        let duration = self.regex.group_names().find_map(|name| {
            let key = DurationKey::of(name)?;
            key.read(group(name)?, Some(MILLISECOND))
        });
        Some(Header { stamp, level, duration, ..Header::default() })
    }

    fn message<'a>(&self, record: &'a str) -> Cow<'a, str> {
        let line = first_line(record);
        let message = self.groups(line).and_then(|groups| groups.name("message"));
        message.map_or(line, |message| message.as_str()).into()
    }

    fn fields(&self, record: &str, visit: &mut Visit) -> Flow {
        let Some(groups) = self.groups(first_line(record)) else { return MORE };
        for name in self.regex.group_names().filter(|name| *name != "message") {
            if let Some(value) = groups.name(name) {
                visit(name, Raw::bare(value.as_str()))?;
            }
        }
        MORE
    }
}
