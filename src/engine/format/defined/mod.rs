//! Formats that are data: how a [`Definition`] reads a record.

mod definition;
mod line_regex;
mod parts;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

pub use self::definition::Definition;
use self::definition::has_group;
use self::line_regex::LineRegex;
use self::parts::{Groups, Keyed, Parts, Row};
use super::dialect::level_in_capitals;
use super::durations::DurationKey;
use super::http_names::visit_with_usual_names;
use super::{Expected, Flow, Format, Header, MORE, Visit, free_text, keys, pairs, time_layout};
use crate::engine::base::level::Level;
use crate::engine::base::scan::{clip, first_line};
use crate::engine::base::time::{Duration, TimeIs};
use crate::engine::base::{Error, Result};

/// The groups of a message's expression that bear on the header.
const HEADER_GROUPS: [&str; 3] = ["level", "status", "duration"];
/// Enough of a sample to tell it from the others in an error.
const QUOTED_SAMPLE_BYTES: usize = 60;

/// Only its definition travels. Each worker compiles that when it is first used.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct DefinedFormat {
    definition: Arc<Definition>,
    #[serde(skip)]
    compiled: OnceLock<Compiled>,
}

#[derive(Clone, Debug)]
struct Compiled {
    regexes: Vec<Arc<LineRegex>>,
    message_regexes: Vec<Arc<LineRegex>>,
    /// Those of the message's expressions that the index needs.
    header_regexes: Vec<Arc<LineRegex>>,
    /// The message is free text, in which the format does not say where a duration is.
    guesses_duration: bool,
}

impl Compiled {
    /// An expression fails only if it came from a damaged report, and then matches nothing.
    fn new(definition: &Definition) -> Self {
        let compile = |source: &String| LineRegex::cached(source).ok();
        let in_message = &definition.message_regexes;
        let bears_on_header =
            |source: &&String| HEADER_GROUPS.iter().any(|name| has_group(source, name));
        let states_duration = !definition.duration_fields.is_empty()
            || definition.may_have_field("duration")
            || in_message.iter().any(|source| has_group(source, "duration"));
        Self {
            regexes: definition.regexes.iter().filter_map(compile).collect(),
            message_regexes: in_message.iter().filter_map(compile).collect(),
            header_regexes: in_message.iter().filter(bears_on_header).filter_map(compile).collect(),
            guesses_duration: !states_duration && definition.columns.is_empty(),
        }
    }
}

impl PartialEq for DefinedFormat {
    fn eq(&self, other: &Self) -> bool {
        self.definition == other.definition
    }
}

impl DefinedFormat {
    /// Checks `definition`, and tries it on its samples.
    pub fn new(definition: Definition) -> Result<Self> {
        definition.check()?;
        let format = Self::unchecked(definition.clone());
        let is_read = |sample: &&String| sample.lines().any(|line| format.header(line).is_some());
        if let Some(sample) = definition.samples.iter().find(|sample| !is_read(sample)) {
            let start = clip(first_line(sample), QUOTED_SAMPLE_BYTES);
            return Err(Error::new(format!(
                "it does not match its sample `{start}`, or cannot read the time there"
            )));
        }
        Ok(format)
    }

    /// The samples are dropped. They may be lines of a private log, and a report holds its formats.
    pub(super) fn unchecked(definition: Definition) -> Self {
        let definition = Arc::new(Definition { samples: Vec::new(), ..definition });
        Self { definition, compiled: OnceLock::new() }
    }

    pub fn definition(&self) -> &Definition {
        &self.definition
    }

    pub fn name(&self) -> &str {
        &self.definition.name
    }

    fn compiled(&self) -> &Compiled {
        self.compiled.get_or_init(|| Compiled::new(&self.definition))
    }

    fn is_keyed(&self) -> bool {
        !self.definition.keys.is_empty()
    }

    fn row<'t>(&self, record: &'t str) -> Row<'_, 't> {
        let Definition { columns, delimiter, .. } = &*self.definition;
        Row { columns, delimiter: delimiter.byte(), record }
    }

    /// Passes the parts of `record` to `read`, if it is a record of this format.
    fn with_parts<'t, T>(
        &self,
        record: &'t str,
        read: impl FnOnce(&dyn Parts<'t>) -> T,
    ) -> Option<T> {
        let line = first_line(record);
        if self.is_keyed() {
            return Some(read(&self.keyed(line)?));
        }
        let found = self.compiled().regexes.iter().find_map(|regex| regex.match_start(line))?;
        if self.has_cells() {
            Some(read(&self.row(record)))
        } else {
            Some(read(&Groups { found, line }))
        }
    }

    fn keyed<'t>(&self, line: &'t str) -> Option<Keyed<'t>> {
        let whole = Keyed::of(line)?;
        if self.definition.keys.iter().any(|key| whole.value(key).is_none()) {
            return None;
        }
        match &self.definition.root {
            Some(root) => Keyed::of(whole.value(root)?.text),
            None => Some(whole),
        }
    }

    fn read_header(&self, parts: &dyn Parts) -> Option<Header> {
        let definition = &*self.definition;
        let mut header = parts.header();
        // The built-in reader has read the usual keys, so only those that are named are looked up.
        let names_time = definition.time_field.is_some() || definition.time_layout.is_some();
        if (names_time || !self.is_keyed())
            && let Some(time) = parts.get(definition.time_field())
        {
            header.stamp = Some(time_layout::read(&time, definition.time_layout.as_deref())?);
        }
        if definition.utc
            && let Some(stamp) = &mut header.stamp
        {
            stamp.offset = stamp.offset.or(Some(0));
        }
        if definition.time_is == TimeIs::Start {
            header.time_is = TimeIs::Start;
        }
        if !self.is_keyed() || definition.level_field.is_some() || !definition.levels.is_empty() {
            header.level = self.level(parts, definition.level_field()).or(header.level);
        }
        header.duration = self.duration(parts).or(header.duration);
        self.read_message(parts, &mut header);
        header.level = header.level.or(definition.default_level);
        Some(header)
    }

    /// Adds what the message says to `header`.
    fn read_message(&self, parts: &dyn Parts, header: &mut Header) {
        let Compiled { header_regexes, guesses_duration, .. } = self.compiled();
        if header_regexes.is_empty() && !guesses_duration {
            return;
        }
        let message = self.message_of(parts);
        let line = first_line(&message);
        for found in header_regexes.iter().filter_map(|regex| regex.match_anywhere(line)) {
            let groups = Groups { found, line };
            header.level = self
                .stated_level(&groups, "level")
                .or(header.level)
                .or_else(|| status_level(&groups));
            header.duration = header.duration.or_else(|| self.duration_in(&groups, "duration"));
        }
        if *guesses_duration {
            header.level = header.level.or_else(|| level_in_capitals(line));
            free_text::complete(header, line);
        }
    }

    fn level(&self, parts: &dyn Parts, field: &str) -> Option<Level> {
        self.stated_level(parts, field).or_else(|| status_level(parts))
    }

    fn stated_level(&self, parts: &dyn Parts, field: &str) -> Option<Level> {
        let word = parts.get(field)?;
        let listed = self.definition.levels.get(&*word).copied();
        listed.or_else(|| Level::from_word(&word)).or_else(|| keys::status_level(&word))
    }

    /// The sum of the duration's parts, if each is known.
    fn duration(&self, parts: &dyn Parts) -> Option<Duration> {
        let fields = &self.definition.duration_fields;
        if fields.is_empty() {
            return self.duration_in(parts, "duration");
        }
        let mut sum = 0_i64;
        for field in fields {
            sum = sum.checked_add(self.duration_in(parts, field)?.as_nanos())?;
        }
        Some(Duration::nanos(sum))
    }

    fn duration_in(&self, parts: &dyn Parts, field: &str) -> Option<Duration> {
        let mut text = parts.get(field)?;
        // Programs that follow the locale write a decimal comma.
        if text.contains(',') {
            text = text.replace(',', ".").into();
        }
        DurationKey { unit: self.definition.duration_unit.map(|unit| unit.length()) }
            .read(&text, None)
    }

    fn message_of<'t>(&self, parts: &dyn Parts<'t>) -> Cow<'t, str> {
        let fields = self.definition.message_fields.iter().filter_map(|field| parts.get(field));
        let present = fields.filter(|text| !matches!(&**text, "" | "-"));
        present
            .reduce(|start, more| format!("{start} {more}").into())
            .unwrap_or_else(|| parts.message())
    }

    fn visit_fields(&self, record: &str, parts: &dyn Parts, visit: &mut Visit) -> Flow {
        if self.is_keyed() {
            parts.visit(visit)?;
        } else {
            visit_with_usual_names(visit, |visit| parts.visit(visit))?;
        }
        let regexes = &self.compiled().message_regexes;
        let is_free_text = !self.is_keyed() && !self.has_cells();
        if regexes.is_empty() && !is_free_text {
            return MORE;
        }
        let message = self.message_of(parts);
        let line = first_line(&message);
        for found in regexes.iter().filter_map(|regex| regex.match_anywhere(line)) {
            Groups { found, line }.visit(visit)?;
        }
        if !is_free_text {
            return MORE;
        }
        pairs::visit(record, visit)?;
        free_text::visit_request_and_ids(line, visit)
    }
}

fn status_level(parts: &dyn Parts) -> Option<Level> {
    keys::status_level(&parts.get("status")?)
}

impl Format for DefinedFormat {
    fn header(&self, line: &str) -> Option<Header> {
        self.with_parts(line, |parts| self.read_header(parts))?
    }

    fn finish(&self, record: &str, header: &mut Header) {
        *header = self.header(record).unwrap_or(*header);
    }

    fn message<'a>(&self, record: &'a str) -> Cow<'a, str> {
        self.with_parts(record, |parts| self.message_of(parts)).unwrap_or(first_line(record).into())
    }

    fn fields(&self, record: &str, visit: &mut Visit) -> Flow {
        self.with_parts(record, |parts| self.visit_fields(record, parts, visit)).unwrap_or(MORE)
    }

    fn written_fields(&self, record: &str, visit: &mut Visit) -> Flow {
        if self.has_cells() {
            self.row(record).visit_written(visit)
        } else {
            self.fields(record, visit)
        }
    }

    fn expected(&self) -> Expected {
        let definition = &*self.definition;
        let has_level = definition.default_level.is_some()
            || definition.always_has_field(definition.level_field())
            || definition.always_has_field("status");
        match (definition.always_has_field(definition.time_field()), has_level) {
            (true, true) => Expected::TimeAndLevel,
            (true, false) => Expected::Time,
            (false, _) => Expected::Neither,
        }
    }

    fn runs_on(&self) -> bool {
        !self.definition.one_line
    }

    fn may_wrap(&self) -> bool {
        self.definition.wraps || self.is_keyed()
    }

    fn has_cells(&self) -> bool {
        !self.definition.columns.is_empty()
    }
}
