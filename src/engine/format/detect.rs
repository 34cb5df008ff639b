//! Choosing a source's [`Dialect`] from its first lines.

use crate::engine::base::units::format_count;
use crate::engine::base::{Guess, Result};

use super::dialect::leading_level;
use super::general::General;
use super::json::{self, Json};
use super::logfmt::Logfmt;
use super::table::TableFormat;
use super::{CustomFormat, Dialect, FormatId, stack};

/// Enough lines to tell formats apart, and few enough to do so for thousands of files.
const FIRST_LINES: usize = 400;

/// A record may dump a page of text. With more lines than this for each header, though, the headers
/// are chance lines in plain text.
const MOST_LOOSE_LINES_PER_HEADER: usize = 50;

/// What the user has said about a source's format.
#[derive(Clone, Copy)]
pub enum Choice<'a> {
    Detect,
    Named(&'a str),
    Custom(&'a CustomFormat),
}

pub struct Detection {
    pub dialect: Dialect,
    /// The format's name, or that of the program that is known to write it, such as `etcd`.
    pub name: &'static str,
    pub reason: String,
}

/// Which formats claim the lines of a sample.
#[derive(Default)]
struct Claims {
    /// The format of each line that has a header.
    headers: Vec<FormatId>,
    /// Lines that have no header, and do not look like part of a stack trace either.
    loose: usize,
}

impl Claims {
    fn of(lines: &[&str], dialect: &Dialect) -> Self {
        let mut claims = Self::default();
        claims.add(lines, dialect);
        claims
    }

    fn add(&mut self, lines: &[&str], dialect: &Dialect) {
        for line in lines {
            match dialect.header("", line) {
                Some((id, _)) => self.headers.push(id),
                None if stack::continues(line) => {}
                None => self.loose += 1,
            }
        }
    }

    fn count(&self, format: FormatId) -> usize {
        self.headers.iter().filter(|id| **id == format).count()
    }

    /// Of formats that claim equally many lines, the more general is taken.
    fn commonest(&self) -> FormatId {
        FormatId::all().max_by_key(|id| self.count(*id)).unwrap_or_default()
    }

    fn has_enough_headers(&self) -> bool {
        !self.headers.is_empty() && self.headers.len() * MOST_LOOSE_LINES_PER_HEADER >= self.loose
    }
}

/// `lines` are free of wrappers; `syslog` says that some kept their syslog header.
pub fn detect(lines: &[&str], choice: Choice, syslog: bool) -> Result<Detection> {
    let mut given = Dialect { syslog, ..Dialect::default() };
    let chosen = match choice {
        Choice::Detect => None,
        Choice::Named(name) => Some(FormatId::from_name(name)?),
        Choice::Custom(custom) => {
            given.custom = Some(custom.clone());
            Some(FormatId::CUSTOM)
        }
    };
    let lines: Vec<&str> = lines.iter().copied().filter(|line| !line.trim().is_empty()).collect();
    let first_lines = &lines[..lines.len().min(FIRST_LINES)];
    let detection = detect_from(first_lines, given.clone(), chosen);
    if !detection.dialect.headed && lines.len() > FIRST_LINES {
        // A long banner or stack dump can hide a log that starts further down.
        return Ok(detect_from(&lines, given, chosen));
    }
    Ok(detection)
}

fn detect_from(lines: &[&str], mut dialect: Dialect, chosen: Option<FormatId>) -> Detection {
    dialect.table = match chosen {
        None => TableFormat::detect(lines),
        Some(FormatId::TABLE) => TableFormat::detect_any(lines),
        Some(_) => None,
    };
    dialect.json = Json::detect(lines);
    dialect.logfmt = Logfmt::detect(lines);

    let claims = match chosen {
        Some(format) => read_only_as(format, lines, &mut dialect),
        None if dialect.table.is_some() => read_only_as(FormatId::TABLE, lines, &mut dialect),
        None => read_as_any(lines, &mut dialect),
    };
    let has_headers = claims.has_enough_headers();
    if has_headers && !dialect.exclusive {
        dialect.primary = claims.commonest();
    }
    dialect.headed = has_headers && dialect.primary.runs_on();

    let name = match (dialect.primary, &dialect.table) {
        (FormatId::JSON, _) => json::writer(lines),
        (FormatId::TABLE, Some(table)) => table.name(),
        (primary, _) => primary.name(),
    };
    let reason = if chosen.is_some() {
        Guess::CHOSEN.to_owned()
    } else if has_headers {
        let claimed = format_count(claims.count(dialect.primary) as u64);
        let seen = format_count(lines.len() as u64);
        format!("{claimed} of the first {seen} lines start this way")
    } else {
        "few or none of its first lines start with a time or a level".to_owned()
    };
    Detection { dialect, name, reason }
}

/// Sets `dialect` up to read nothing but `format`.
fn read_only_as(format: FormatId, lines: &[&str], dialect: &mut Dialect) -> Claims {
    dialect.primary = format;
    dialect.exclusive = true;
    if format == FormatId::GENERAL {
        dialect.general = General::detect(lines, true);
    }
    Claims::of(lines, dialect)
}

/// Sets `dialect` up for a source in which each line may be of any format.
fn read_as_any(lines: &[&str], dialect: &mut Dialect) -> Claims {
    // The general reader learns only from the lines that no particular format claims.
    let mut claims = Claims::default();
    let mut remaining = Vec::new();
    for line in lines {
        match dialect.header("", line) {
            Some((id, _)) if id != FormatId::GENERAL => claims.headers.push(id),
            _ => remaining.push(*line),
        }
    }
    let is_most_of_source = remaining.len() * 2 > lines.len();
    dialect.general = General::detect(&remaining, is_most_of_source);
    claims.add(&remaining, dialect);

    if claims.headers.is_empty() {
        let with_level = lines.iter().filter(|line| leading_level(line).is_some()).count();
        if with_level * 2 > claims.loose {
            dialect.levelled = true;
            return Claims::of(lines, dialect);
        }
    }
    claims
}
