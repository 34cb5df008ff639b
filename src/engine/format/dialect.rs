//! The formats of one source, and the rule for where its records start.

use serde::{Deserialize, Serialize};

use crate::engine::base::level::Level;
use crate::engine::base::scan::Cursor;

use super::general::General;
use super::json::Json;
use super::logfmt::Logfmt;
use super::loose_ids::RecurringIds;
use super::nested::Nested;
use super::plain::Plain;
use super::registry::{Parser, formats_of_first_release};
use super::table::TableFormat;
use super::{
    CustomFormat, DefinedFormat, Expected, Format, FormatId, Header, RowFinder, catalog, free_text,
    java_util, mysql_slow, stack,
};

/// Reports store this as JSON, so its fields may be added to but not changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Dialect {
    /// The format of most records. Lines of the others are recognised too, unless `exclusive`.
    pub primary: FormatId,
    pub exclusive: bool,
    /// Whether a line without a header continues the record above. If not, only an indented one
    /// does, or one of a stack trace.
    pub headed: bool,
    /// Whether syslog's header is looked for. Many a sentence after a time could pass for one.
    pub syslog: bool,
    /// Some of its records have no time, and start with a level.
    pub(super) levelled: bool,
    pub(super) json: Json,
    pub(super) logfmt: Logfmt,
    pub(super) general: General,
    pub(super) table: Option<TableFormat>,
    pub(super) custom: Option<CustomFormat>,
    pub(super) nested: Option<Box<Nested>>,
    /// Those of the catalog and of the user that read any of its first lines. They are kept whole,
    /// so that a report reads the same whatever becomes of the catalog.
    #[serde(default = "formats_of_first_release")]
    pub(super) defined: Vec<DefinedFormat>,
    pub producer_keys: ProducerKeys,
    /// Some of its first records have the id of a request. Only then are all read for theirs.
    pub has_requests: bool,
    /// Its requests have ids without a name, which other sources share.
    pub recurring_ids: Option<RecurringIds>,
    /// Its times have fractions of a second, so one that is a whole second is so by chance.
    pub has_fractions: bool,
}

/// The fields in which a source's records say who wrote them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ProducerKeys {
    pub component: Option<String>,
    pub pod: Option<String>,
    pub instance: Option<String>,
}

impl Dialect {
    /// One that takes a line of any format that `lines` show.
    pub fn for_any_of(lines: &[&str], own: &[DefinedFormat]) -> Self {
        Self { defined: catalog::find(lines, own), ..Self::default() }
    }

    pub fn name(&self, id: FormatId) -> &str {
        match id.parser() {
            Parser::Defined(position) => self.defined.get(position).map_or("", DefinedFormat::name),
            _ => id.built_in_name().unwrap_or_default(),
        }
    }

    pub fn has_defined(&self, name: &str) -> bool {
        self.defined.iter().any(|format| format.name() == name)
    }

    pub fn has_spans(&self) -> bool {
        self.format(self.primary).has_spans()
    }

    pub fn expected(&self) -> Expected {
        self.format(self.primary).expected()
    }

    #[inline(always)]
    pub fn format(&self, id: FormatId) -> &dyn Format {
        match id.parser() {
            Parser::Shared(format) => format,
            Parser::Custom => self.custom.as_ref().map_or(&Plain, |custom| custom),
            Parser::Table => self.table.as_ref().map_or(&Plain, |table| table),
            Parser::Nested => self.nested.as_deref().map_or(&Plain, |nested| nested),
            Parser::Defined(position) => {
                self.defined.get(position).map_or(&Plain, |defined| defined)
            }
            Parser::Json => &self.json,
            Parser::Logfmt => &self.logfmt,
            Parser::General => &self.general,
        }
    }

    /// For a table whose quoted cells may hold line breaks. The lines within such a cell start no
    /// record, whatever they look like.
    pub fn row_finder(&self) -> Option<RowFinder> {
        self.table.as_ref()?.row_finder()
    }

    /// The only text that it takes from the log itself: the names of columns, and the cues of ids.
    pub fn words_from_log(&mut self) -> Vec<&mut String> {
        let mut names: Vec<&mut String> =
            self.table.iter_mut().flat_map(|table| &mut table.columns).collect();
        if let Some(ids) = &mut self.recurring_ids {
            names.extend(ids.cues.iter_mut().chain(&mut ids.other_cues));
        }
        if let Some(nested) = &mut self.nested {
            names.extend(nested.outer.words_from_log());
            names.extend(nested.inner.words_from_log());
        }
        names
    }

    pub(super) fn tries(&self, id: FormatId) -> bool {
        if self.exclusive { id == self.primary } else { id != FormatId::SYSLOG || self.syslog }
    }

    /// The format and header of `line`, if it has one. `previous` is the last line above it that is
    /// not blank.
    #[inline(always)]
    pub fn header(&self, previous: &str, line: &str) -> Option<(FormatId, Header)> {
        if self.tries_primary_first()
            && let Some(header) = self.format(self.primary).header(line)
        {
            let is_second_line =
                self.primary == FormatId::MYSQL_SLOW && mysql_slow::follows_time(previous, line);
            return if is_second_line { None } else { Some((self.primary, header)) };
        }
        // The steps of traces are a large part of an API server's log, so they are spared the rest.
        if line.starts_with("Trace[") { None } else { self.other_header(previous, line) }
    }

    /// A format goes first only if it cannot claim the lines of a more particular one.
    #[inline(always)]
    fn tries_primary_first(&self) -> bool {
        match self.primary.parser() {
            Parser::General => false,
            Parser::Nested | Parser::Defined(0) => true,
            _ => self.defined.is_empty(),
        }
    }

    fn other_header(&self, previous: &str, line: &str) -> Option<(FormatId, Header)> {
        let read = |id: FormatId| {
            if !self.tries(id) {
                return None;
            }
            Some((id, self.format(id).header(line)?))
        };
        let found = if self.exclusive {
            read(self.primary)
        } else if let Some(found) = self.defined_header(line) {
            Some(found)
        } else if is_indented(line) {
            // Only the general reader allows for padding, before a level.
            read(FormatId::GENERAL)
        } else {
            FormatId::all_built_in().find_map(read)
        };
        match found {
            Some((FormatId::MYSQL_SLOW, _)) if mysql_slow::follows_time(previous, line) => None,
            None if self.levelled && !java_util::is_heading(previous) => {
                Some(plain_header(line, Some(leading_level(line)?)))
            }
            found => found,
        }
    }

    /// As [`Self::header`], for the formats of the catalog and of the user alone.
    pub fn defined_header(&self, line: &str) -> Option<(FormatId, Header)> {
        let mut formats = self.defined.iter().enumerate();
        formats.find_map(|(position, format)| {
            Some((FormatId::defined(position), format.header(line)?))
        })
    }

    /// The format and header of the record that starts on `line`, if one does. `line` is not blank.
    #[inline(always)]
    pub fn start(&self, previous: &str, line: &str) -> Option<(FormatId, Header)> {
        match self.header(previous, line) {
            None if !self.continues(previous, line, self.headed || is_indented(line)) => {
                Some(Self::headless(line))
            }
            found => found,
        }
    }

    /// Whether `line`, which has no header, is part of the record above. `runs_on` says that such
    /// lines usually are.
    pub fn continues(&self, previous: &str, line: &str, runs_on: bool) -> bool {
        // An object is whole, so what follows it was written by something else, such as a crash.
        // Only an error is followed by its own exception.
        if previous.starts_with('{')
            && previous.ends_with('}')
            && let Some((_, header)) = self.header("", previous)
        {
            return header.level >= Some(Level::Error)
                && (stack::opens(line) || stack::surely_continues(line));
        }
        if runs_on || stack::follows(previous, line) {
            return true;
        }
        let may_have_trace = |(id, _): (FormatId, Header)| self.format(id).runs_on();
        stack::opens(line) && self.header("", previous).is_some_and(may_have_trace)
    }

    /// What a record without a header says: a level in capitals at its very start, or a request.
    pub fn headless(line: &str) -> (FormatId, Header) {
        plain_header(line, level_in_capitals(line))
    }
}

fn plain_header(line: &str, level: Option<Level>) -> (FormatId, Header) {
    let mut header = Header { level, ..Header::default() };
    free_text::complete_from_request(&mut header, line);
    (FormatId::PLAIN, header)
}

#[inline(always)]
fn is_indented(line: &str) -> bool {
    line.starts_with([' ', '\t'])
}

pub(super) fn level_in_capitals(line: &str) -> Option<Level> {
    let mut cursor = Cursor::new(line);
    cursor.eat(b'[');
    let word = cursor.until([b' ', b':', b']', b'\t', b'[']);
    let level = Level::from_word(word)?;
    if word.contains(char::is_lowercase) { None } else { Some(level) }
}

/// Where most lines start with a level, it may also be a label in lower case, as in `warn: cold`.
pub(super) fn leading_level(line: &str) -> Option<Level> {
    let mut cursor = Cursor::new(line);
    let label = cursor.take_while(|byte| byte.is_ascii_lowercase());
    match Level::from_word(label) {
        Some(level) if cursor.eat_str(": ") => Some(level),
        _ => level_in_capitals(line),
    }
}
