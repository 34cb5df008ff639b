//! The general reader: a timestamp, perhaps a level, then text.
//!
//! The level comes from its position. Only what is plainly part of a header (numbers, brackets,
//! logger names, separators) may stand between it and the time, unless most lines of the source
//! agree on something else.

mod level;
mod opening;
mod origin;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::engine::base::level::Level;
use crate::engine::base::scan::{Cursor, first_line};
use crate::engine::base::time::Stamp;
use crate::engine::base::value::Raw;

use self::origin::Origin;
use super::keys::{self, Role};
use super::pairs::{self, Pairs};
use super::{Flow, Format, Header, MORE, Visit, free_text, stack, visit_present};

/// How many parts of a header may come before its level, and how many after it.
const HEADER_PARTS: usize = 6;
/// A host and a program may stand before the level. More words than that are a sentence.
const MOST_WORDS_BEFORE_LEVEL: u8 = 2;
/// A place in the header is the level's if this share of the lines have one there.
const TRUSTED_PERCENT: usize = 80;

/// So many lines with both a time and a level are a log, however much other text is around them.
const LEAST_LINES_OF_INNER_LOG: usize = 5;

/// The readings that are tried when few lines start with a time, the least daring first.
const LOOSER_READINGS: [General; 5] = [
    General { doubtful_times: false, words_before_time: 1, words_before_level: None },
    General { doubtful_times: false, words_before_time: 2, words_before_level: None },
    General { doubtful_times: false, words_before_time: 3, words_before_level: None },
    General { doubtful_times: true, words_before_time: 0, words_before_level: None },
    General { doubtful_times: true, words_before_time: 1, words_before_level: None },
];

/// What a source's lines have in common that one line alone could not be trusted for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct General {
    /// Times may be epochs, or lack a date.
    doubtful_times: bool,
    /// How many words come before the time.
    words_before_time: u8,
    /// A level follows this many plain words after the time, in any letter case.
    words_before_level: Option<u8>,
}

struct Parts<'a> {
    stamp: Stamp,
    level: Option<Level>,
    origin: Origin<'a>,
    /// From the message to the end of the record.
    text: &'a str,
}

impl General {
    /// `lines` are those that no other format claims.
    pub fn detect(lines: &[&str], is_most_of_source: bool) -> Self {
        let reading = Self::reading_of_times(lines, is_most_of_source);
        let headers = reading.parts_of(lines).count();
        // One line cannot show that a word is always a level.
        if headers < 2 {
            return reading;
        }
        for words in 0..=MOST_WORDS_BEFORE_LEVEL {
            let trusting = Self { words_before_level: Some(words), ..reading };
            let with_level = trusting.parts_of(lines).filter(|parts| parts.level.is_some()).count();
            if with_level * 100 >= headers * TRUSTED_PERCENT {
                return trusting;
            }
        }
        reading
    }

    /// A looser reading is taken if it fits most of the source, or finds whole headers among other
    /// text, as where a build runs a program.
    fn reading_of_times(lines: &[&str], is_most_of_source: bool) -> Self {
        let strict = Self::default();
        let is_unread = |line: &&str| !stack::continues(line) && strict.parts(line).is_none();
        let unread: Vec<&str> = lines.iter().copied().filter(is_unread).collect();
        let could_be_headers = lines.iter().filter(|line| !stack::continues(line)).count();

        let fits_most = |looser: &Self| looser.parts_of(lines).count() * 2 > could_be_headers;
        if is_most_of_source
            && unread.len() * 2 > could_be_headers
            && let Some(looser) = LOOSER_READINGS.into_iter().find(fits_most)
        {
            return looser;
        }
        let finds_log = |looser: &Self| {
            let whole_headers = looser.parts_of(&unread).filter(|parts| parts.level.is_some());
            whole_headers.count() >= LEAST_LINES_OF_INNER_LOG
        };
        LOOSER_READINGS.into_iter().find(finds_log).unwrap_or(strict)
    }

    fn parts<'a>(&self, record: &'a str) -> Option<Parts<'a>> {
        let mut cursor = Cursor::new(record);
        let (stamp, level_before) = self.read_opening(&mut cursor)?;
        let (level, mut origin) = match cursor.attempt(|cursor| self.find_level(cursor)) {
            Some((level, origin)) => (Some(level), origin),
            None => (level_before, Origin::default()),
        };
        if level.is_some() {
            origin.read_after_level(&mut cursor);
        }
        skip_separators(&mut cursor);
        Some(Parts { stamp, level, origin, text: cursor.rest() })
    }

    fn parts_of<'a>(self, lines: &[&'a str]) -> impl Iterator<Item = Parts<'a>> {
        lines.iter().filter_map(move |line| self.parts(line))
    }
}

/// Steps over spaces and punctuation between the parts of a header, and says whether there was more
/// than a space.
fn skip_separators(cursor: &mut Cursor) -> bool {
    let mut punctuated = cursor.one_of(b":,;]|\t").is_some();
    cursor.spaces();
    while cursor.attempt(separator).is_some() {
        punctuated = true;
        cursor.spaces();
    }
    punctuated
}

/// Reads a bar, or other marks with a space after them.
fn separator<'a>(cursor: &mut Cursor<'a>) -> Option<&'a str> {
    let mut marks = cursor.take_while(|byte| b"-|:".contains(&byte));
    if marks.is_empty() {
        // A line that went through a chat or a document may have lost its hyphen for a dash.
        marks = cursor.expect_str("–")?;
    }
    if marks != "|" {
        cursor.expect_spaces()?;
    }
    Some(marks)
}

/// `level=warn`, where only pairs and punctuation come before it.
fn level_in_pairs(text: &str) -> Option<Level> {
    let mut end = 0;
    for pair in Pairs::new(text) {
        if text[end..pair.start].contains(char::is_alphanumeric) {
            return None;
        }
        if let Some(Role::Level(0 | 1)) = keys::role(pair.key) {
            return Level::from_word(pair.value.text);
        }
        end = pair.end;
    }
    None
}

impl Format for General {
    fn header(&self, line: &str) -> Option<Header> {
        let Parts { stamp, level, origin, text } = self.parts(line)?;
        let mut header = Header::new(stamp, level.or_else(|| level_in_pairs(text)));
        header.duration = pairs::duration(origin.pairs);
        free_text::complete(&mut header, text);
        Some(header)
    }

    fn message<'a>(&self, record: &'a str) -> Cow<'a, str> {
        let text = self.parts(record).map_or(record, |parts| parts.text);
        first_line(text.trim_start()).trim_end().into()
    }

    fn fields(&self, record: &str, visit: &mut Visit) -> Flow {
        let Some(Parts { origin, text, .. }) = self.parts(record) else { return MORE };
        for (name, value) in
            [("logger", origin.logger), ("thread", origin.thread), ("pid", origin.pid)]
        {
            visit_present(name, Raw::bare(value), visit)?;
        }
        if let Some(ids) = origin.ids {
            ids.visit(visit)?;
        }
        pairs::visit(origin.pairs, visit)?;
        free_text::visit(text, visit)
    }
}
