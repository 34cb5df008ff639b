//! The general reader: a timestamp, perhaps a level, then text.
//!
//! The level comes from its position. Only what is plainly part of a header (numbers, brackets,
//! logger names, separators) may stand between it and the time, unless most lines of the source
//! agree on something else.

mod level;
mod opening;
mod origin;

use serde::{Deserialize, Serialize};

use crate::engine::base::level::Level;
use crate::engine::base::scan::Cursor;
use crate::engine::base::time::Duration;

use self::origin::Origin;
use super::headed::{Headed, HeadedParts, UNUSED};
use super::request::{QuotedRequest, visit_quoted_request};
use super::{Flow, Visit, keys, pairs, sentence, stack};

/// How many parts of a header may come before its level, and how many after it.
const HEADER_PARTS: usize = 6;
/// A host and a program may stand before the level. More words than that are a sentence.
const MOST_WORDS_BEFORE_LEVEL: u8 = 2;
/// A place in the header is the level's if this share of the lines have one there.
const TRUSTED_PERCENT: usize = 80;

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

impl General {
    /// Looser readings are tried only if `lines` are most of the source.
    pub fn detect(lines: &[&str], is_most_of_source: bool) -> Self {
        let mut reading = Self::default();
        let mut headers = reading.parts_of(lines).count();
        let could_be_headers = lines.iter().filter(|line| !stack::continues(line)).count();
        if is_most_of_source && headers * 2 < could_be_headers {
            for looser in LOOSER_READINGS {
                let found = looser.parts_of(lines).count();
                if found * 2 > could_be_headers {
                    reading = looser;
                    headers = found;
                    break;
                }
            }
        }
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

    fn parts_of<'a>(self, lines: &[&'a str]) -> impl Iterator<Item = HeadedParts<'a>> {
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

/// A time and then a request, as Django writes them, are an access log.
fn level_of_request(text: &str) -> Option<Level> {
    if !text.starts_with('"') {
        return None;
    }
    keys::status_level(QuotedRequest::find(text)?.status?)
}

impl Headed for General {
    fn parts<'a>(&self, record: &'a str) -> Option<HeadedParts<'a>> {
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
        let text = cursor.rest();
        let level = level.or_else(|| level_of_request(text));
        let Origin { logger, thread, pid } = origin;
        let fields = [("logger", logger), ("thread", thread), ("pid", pid), UNUSED];
        Some(HeadedParts { stamp, level, fields, text })
    }

    fn duration(&self, text: &str) -> Option<Duration> {
        pairs::duration(text).or_else(|| sentence::duration(text))
    }

    fn more_fields(&self, _record: &str, text: &str, visit: &mut Visit) -> Flow {
        pairs::visit(text, visit)?;
        visit_quoted_request(text, visit)
    }
}
