//! The formats of one source, and the rule for where its records start.

use serde::{Deserialize, Serialize};

use crate::engine::base::level::Level;
use crate::engine::base::scan::Cursor;

use super::general::General;
use super::json::Json;
use super::logfmt::Logfmt;
use super::plain::Plain;
use super::registry::Parser;
use super::table::TableFormat;
use super::{CustomFormat, Format, FormatId, Header, RowFinder, mysql_slow};

/// Reports store this as JSON, so its fields may be added to but not changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Dialect {
    /// The format of most records. Lines of the others are recognised too, unless `exclusive`.
    pub primary: FormatId,
    pub exclusive: bool,
    /// Whether a line without a header continues the record above. If not, only an indented one
    /// does.
    pub headed: bool,
    /// Whether syslog's header is looked for. Many a sentence after a time could pass for one.
    pub syslog: bool,
    /// It has no times, but its records start with a level.
    pub(super) levelled: bool,
    pub(super) json: Json,
    pub(super) logfmt: Logfmt,
    pub(super) general: General,
    pub(super) table: Option<TableFormat>,
    pub(super) custom: Option<CustomFormat>,
}

impl Dialect {
    #[inline(always)]
    pub fn format(&self, id: FormatId) -> &dyn Format {
        match id.parser() {
            Parser::Shared(format) => format,
            Parser::Custom => self.custom.as_ref().map_or(&Plain, |custom| custom),
            Parser::Table => self.table.as_ref().map_or(&Plain, |table| table),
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

    /// The only text that it takes from the log itself.
    pub fn column_names(&mut self) -> impl Iterator<Item = &mut String> {
        self.table.iter_mut().flat_map(|table| &mut table.columns)
    }

    pub(super) fn tries(&self, id: FormatId) -> bool {
        if self.exclusive { id == self.primary } else { id != FormatId::SYSLOG || self.syslog }
    }

    /// The format and header of `line`, if it has one. `previous` is the line above it.
    #[inline(always)]
    pub fn header(&self, previous: &str, line: &str) -> Option<(FormatId, Header)> {
        // The general reader would claim the lines of many a particular format, so it never goes
        // first.
        if self.primary != FormatId::GENERAL
            && let Some(header) = self.format(self.primary).header(line)
        {
            if self.primary == FormatId::MYSQL_SLOW && mysql_slow::follows_time(previous, line) {
                return None;
            }
            return Some((self.primary, header));
        }
        // The steps of traces are a large part of an API server's log, so they are spared the rest.
        if line.starts_with("Trace[") { None } else { self.other_header(line) }
    }

    fn other_header(&self, line: &str) -> Option<(FormatId, Header)> {
        let read = |id: FormatId| {
            if !self.tries(id) {
                return None;
            }
            Some((id, self.format(id).header(line)?))
        };
        let found = if is_indented(line) {
            // Only the general reader allows for padding, before a level.
            read(FormatId::GENERAL)
        } else if self.exclusive {
            read(self.primary)
        } else {
            FormatId::find_for_line(line, read)
        };
        if found.is_some() || !self.levelled {
            return found;
        }
        let level = leading_level(line)?;
        Some((FormatId::PLAIN, Header { level: Some(level), ..Header::default() }))
    }

    /// The format and header of the record that starts on `line`, if one does. `line` is not blank.
    #[inline(always)]
    pub fn start(&self, previous: &str, line: &str) -> Option<(FormatId, Header)> {
        match self.header(previous, line) {
            None if !self.headed && !is_indented(line) => Some(Self::headless(line)),
            found => found,
        }
    }

    /// What a record without a header says: at most a level, in capitals at its very start.
    pub fn headless(line: &str) -> (FormatId, Header) {
        (FormatId::PLAIN, Header { level: level_in_capitals(line), ..Header::default() })
    }
}

#[inline(always)]
fn is_indented(line: &str) -> bool {
    line.starts_with([' ', '\t'])
}

fn level_in_capitals(line: &str) -> Option<Level> {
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
