//! One format of the catalog: its TOML, and how it reads a record.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Deserialize;

use crate::engine::base::level::Level;
use crate::engine::base::scan::first_line;
use crate::engine::base::time::{Duration, MICROSECOND, MILLISECOND, NANOSECOND, SECOND};
use crate::engine::base::value::Raw;
use crate::engine::base::{Error, Result};
use crate::engine::format::durations::DurationKey;
use crate::engine::format::{Flow, Format, Header, MORE, Visit, pairs, time_layout, visit_present};

use super::line_regex::{LineMatch, LineRegex};

/// A format's file, as it is written.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FormatDefinition {
    name: String,
    regexes: Vec<String>,
    time_layout: Option<String>,
    #[serde(default)]
    levels: BTreeMap<String, Level>,
    duration_regex: Option<String>,
    duration_unit: Option<DurationUnit>,
    samples: Vec<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum DurationUnit {
    Ns,
    Us,
    Ms,
    S,
}

impl DurationUnit {
    fn length(self) -> Duration {
        match self {
            Self::Ns => NANOSECOND,
            Self::Us => MICROSECOND,
            Self::Ms => MILLISECOND,
            Self::S => SECOND,
        }
    }
}

pub struct CatalogFormat {
    pub name: String,
    /// The ways in which a record may start. The first that matches counts.
    regexes: Vec<LineRegex>,
    time_layout: Option<String>,
    /// The level of each word that is not a level's usual name, or does not mean that level here.
    levels: BTreeMap<String, Level>,
    /// Finds the duration in a message.
    duration_regex: Option<LineRegex>,
    /// The unit of a duration that is a bare number.
    duration_unit: Option<Duration>,
    #[cfg(test)]
    pub samples: Vec<String>,
}

impl FormatDefinition {
    fn check(&self) -> Result<()> {
        let fits_name = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
        if self.name.is_empty() || !self.name.chars().all(fits_name) {
            return Err(Error::new("write `name` in small letters, digits and hyphens"));
        }
        if self.regexes.is_empty() {
            return Err(Error::new("`regexes` needs at least one regular expression"));
        }
        if self.samples.is_empty() {
            return Err(Error::new("`samples` needs at least one record"));
        }
        if let Some(layout) = &self.time_layout {
            time_layout::check(layout)?;
        }
        Ok(())
    }
}

fn compile_header_regex(source: String) -> Result<LineRegex> {
    let regex = LineRegex::new(source)?;
    if regex.group_names().next().is_none() {
        return Err(Error::new("one of `regexes` has no named group, such as (?<time>…)"));
    }
    Ok(regex)
}

fn compile_duration_regex(source: String) -> Result<LineRegex> {
    let regex = LineRegex::new(source)?;
    if !regex.group_names().any(|name| name == "duration") {
        return Err(Error::new("`duration_regex` has no group (?<duration>…)"));
    }
    Ok(regex)
}

impl CatalogFormat {
    pub fn from_toml(contents: &[u8]) -> Result<Self> {
        let definition: FormatDefinition =
            toml::from_slice(contents).map_err(|error| Error::new(error.to_string()))?;
        definition.check()?;
        let regexes = definition.regexes.into_iter().map(compile_header_regex);
        Ok(Self {
            name: definition.name,
            regexes: regexes.collect::<Result<_>>()?,
            time_layout: definition.time_layout,
            levels: definition.levels,
            duration_regex: definition.duration_regex.map(compile_duration_regex).transpose()?,
            duration_unit: definition.duration_unit.map(DurationUnit::length),
            #[cfg(test)]
            samples: definition.samples,
        })
    }

    pub fn regex_sources(&self) -> impl Iterator<Item = &str> {
        self.regexes.iter().map(|regex| regex.source.as_str())
    }

    fn match_line<'t>(&self, line: &'t str) -> Option<LineMatch<'_, 't>> {
        self.regexes.iter().find_map(|regex| regex.match_start(line))
    }

    fn level(&self, word: &str) -> Option<Level> {
        self.levels.get(word).copied().or_else(|| Level::from_word(word))
    }

    fn duration(&self, found: &LineMatch, body: &str) -> Option<Duration> {
        let written = match (found.text("duration"), &self.duration_regex) {
            (Some(written), _) => written,
            (None, Some(regex)) => regex.match_anywhere(body)?.text("duration")?,
            (None, None) => return pairs::duration(body),
        };
        DurationKey { unit: self.duration_unit }.read(written, None)
    }
}

/// The text from the message to the end of the record.
fn body<'t>(record: &'t str, found: &LineMatch) -> &'t str {
    let start = found.range("message").map_or(found.end(), |message| message.start);
    &record[start..]
}

impl Format for CatalogFormat {
    fn header(&self, line: &str) -> Option<Header> {
        let found = self.match_line(line)?;
        let stamp = match found.text("time") {
            Some(time) => Some(time_layout::read(time, self.time_layout.as_deref())?),
            None => None,
        };
        let level = found.text("level").and_then(|word| self.level(word));
        let duration = self.duration(&found, body(line, &found));
        Some(Header { stamp, level, duration, ..Header::default() })
    }

    fn message<'a>(&self, record: &'a str) -> Cow<'a, str> {
        let text = match self.match_line(first_line(record)) {
            Some(found) => found.text("message").unwrap_or(body(record, &found)),
            None => record,
        };
        first_line(text.trim_start()).trim_end().into()
    }

    fn fields(&self, record: &str, visit: &mut Visit) -> Flow {
        let Some(found) = self.match_line(first_line(record)) else { return MORE };
        for (name, value) in found.groups() {
            if !matches!(name, "time" | "level" | "message") {
                visit_present(name, Raw::bare(value), visit)?;
            }
        }
        pairs::visit(body(record, &found), visit)
    }
}
