//! The named parts of a record, in each of the three ways that a format may take it apart.

use std::borrow::Cow;

use super::line_regex::LineMatch;
use crate::engine::base::value::{Raw, Spelling};
use crate::engine::format::http_names::without_port;
use crate::engine::format::json::{self, Json, Members};
use crate::engine::format::logfmt::{self, Logfmt};
use crate::engine::format::pairs::Pairs;
use crate::engine::format::table::cells::{CellEnd, Cells, RawCell};
use crate::engine::format::{Flow, Format, Header, MORE, Visit, visit_present};

pub trait Parts<'t> {
    fn get(&self, name: &str) -> Option<Cow<'t, str>>;

    fn visit(&self, visit: &mut Visit) -> Flow;

    /// The message, unless the format names its fields.
    fn message(&self) -> Cow<'t, str>;

    /// What is known before the format's own meanings are applied.
    fn header(&self) -> Header {
        Header::default()
    }
}

/// Visits one group or cell. These few names are no fields, since a record has them anyway.
fn visit_part(name: &str, value: Raw, visit: &mut Visit) -> Flow {
    match name {
        "time" | "level" | "message" | "duration" | "" => MORE,
        // A group's name cannot have the hyphen that these have in other formats.
        "user_agent" => visit_present("user-agent", value, visit),
        "forwarded_for" => visit_present("forwarded-for", value, visit),
        "client" => visit_present(name, Raw::text(without_port(value.text)), visit),
        _ if value.spelling == Spelling::Escaped => visit(name, value),
        _ if value.text.starts_with("{\"") => json::flatten(name, Raw::json(value.text), visit),
        _ => visit_present(name, value, visit),
    }
}

/// The groups of an expression that matched in `line`.
pub struct Groups<'r, 't> {
    pub found: LineMatch<'r, 't>,
    pub line: &'t str,
}

impl<'t> Parts<'t> for Groups<'_, 't> {
    fn get(&self, name: &str) -> Option<Cow<'t, str>> {
        self.found.value(name).map(Raw::to_text)
    }

    fn visit(&self, visit: &mut Visit) -> Flow {
        self.found.groups().try_for_each(|(name, value)| visit_part(name, value, visit))
    }

    fn message(&self) -> Cow<'t, str> {
        let rest = || self.line.get(self.found.end()..).unwrap_or_default().trim().into();
        self.get("message").or_else(|| self.get("request")).unwrap_or_else(rest)
    }
}

/// The cells of a row. Few are ever asked for, so it is split again for each.
pub struct Row<'d, 't> {
    pub columns: &'d [String],
    pub delimiter: u8,
    pub record: &'t str,
}

impl<'t> Row<'_, 't> {
    fn cells(&self) -> impl Iterator<Item = (&String, RawCell<'t>)> {
        self.columns.iter().zip(Cells::new(self.record, self.delimiter))
    }

    /// The cells as they are written, so that each can be found in the record.
    pub fn visit_written(&self, visit: &mut Visit) -> Flow {
        self.cells()
            .try_for_each(|(name, cell)| visit_present(name, Raw::bare(cell.inside()), visit))
    }
}

impl<'t> Parts<'t> for Row<'_, 't> {
    fn get(&self, name: &str) -> Option<Cow<'t, str>> {
        let column = self.columns.iter().position(|column| column == name)?;
        Some(Cells::new(self.record, self.delimiter).nth(column)?.text())
    }

    fn visit(&self, visit: &mut Visit) -> Flow {
        self.cells().try_for_each(|(name, cell)| visit_part(name, Raw::bare(&cell.text()), visit))
    }

    fn message(&self) -> Cow<'t, str> {
        self.get("message").or_else(|| self.get("request")).unwrap_or(self.record.into())
    }

    fn header(&self) -> Header {
        let may_span_lines = self.delimiter != b' ' && self.record.contains('"');
        let unfinished =
            may_span_lines && self.cells().any(|(_, cell)| cell.end == CellEnd::Unclosed);
        Header { unfinished, ..Header::default() }
    }
}

/// A JSON object, or a line of logfmt. The built-in reader knows the usual keys of each.
#[derive(Clone, Copy)]
pub struct Keyed<'t>(pub &'t str);

impl<'t> Keyed<'t> {
    pub fn of(record: &'t str) -> Option<Self> {
        if record.starts_with('{') || logfmt::starts_with_pair(record) {
            Some(Self(record))
        } else {
            None
        }
    }

    fn is_json(self) -> bool {
        self.0.starts_with('{')
    }

    fn built_in(self) -> &'static dyn Format {
        if self.is_json() { &Json::ANY_OBJECT } else { &Logfmt::ANY_PAIRS }
    }

    /// The dots in `name` may lead into nested objects.
    pub fn value(self, name: &str) -> Option<Raw<'t>> {
        if !self.is_json() {
            return Pairs::new(self.0).find(|pair| pair.key == name).map(|pair| pair.value);
        }
        Members::new(self.0).find_map(|(key, value)| match name.strip_prefix(key)? {
            "" => Some(value),
            rest if value.is_object() => Self(value.text).value(rest.strip_prefix('.')?),
            _ => None,
        })
    }
}

impl<'t> Parts<'t> for Keyed<'t> {
    fn get(&self, name: &str) -> Option<Cow<'t, str>> {
        self.value(name).filter(|value| *value != Raw::json("null")).map(Raw::to_text)
    }

    fn visit(&self, visit: &mut Visit) -> Flow {
        self.built_in().fields(self.0, visit)
    }

    fn message(&self) -> Cow<'t, str> {
        self.built_in().message(self.0)
    }

    fn header(&self) -> Header {
        let header = self.built_in().header(self.0).unwrap_or_default();
        Header { is_trace: false, unfinished: false, ..header }
    }
}
