//! The general reader: a timestamp, perhaps a level, then text.
//!
//! The level comes from its position. Only what is plainly part of a header (numbers, brackets, logger names,
//! separators) may stand between it and the time, unless most lines of the source agree on something else.

use serde::{Deserialize, Serialize};

use super::headed::{Headed, Parts, UNUSED};
use super::request::{quoted_request, visit_quoted_request};
use super::{Flow, Visit, keys, pairs, sentence};
use crate::engine::base::level::Level;
use crate::engine::base::scan::Cursor;
use crate::engine::base::time::{Date, Duration, Stamp};

/// How many parts of a header may come before its level.
const HEADER_PARTS: usize = 6;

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
    /// Looser readings are tried only if `most` of the source is left to this reader.
    pub fn detect(lines: &[&str], most: bool) -> Self {
        let count = |style: Self, test: fn(Parts) -> bool| {
            lines.iter().filter(|line| style.parts(line).is_some_and(test)).count()
        };
        let mut style = Self::default();
        let mut found = count(style, |_| true);
        let standing = lines.iter().filter(|line| !super::stack::continues(line)).count();
        let looser = [(false, 1), (false, 2), (false, 3), (true, 0), (true, 1)];
        for (doubtful_times, words_before_time) in looser.into_iter().filter(|_| most) {
            let candidate = Self { doubtful_times, words_before_time, words_before_level: None };
            if found * 2 < standing
                && let more = count(candidate, |_| true)
                && more * 2 > standing
            {
                (style, found) = (candidate, more);
            }
        }
        let with_level = |words| Self { words_before_level: Some(words), ..style };
        let trusted = (0..3).map(with_level).find(|style| {
            found >= 2 && count(*style, |parts| parts.level.is_some()) * 10 >= found * 8
        });
        trusted.unwrap_or(style)
    }

    fn stamp(&self, cursor: &mut Cursor) -> Option<Stamp> {
        let bracket = cursor.one_of(b"[(<");
        let stamp = Stamp::read(cursor)
            .or_else(|| self.doubtful_times.then(|| Stamp::read_doubtful(cursor))?)?;
        // Two bare numbers and a time could be anything; logcat and the like give seconds.
        let brief = matches!(stamp.date, Date::Numbers { third: None, .. })
            && cursor.position() < "03-07 09:15:02".len();
        (!brief && !cursor.peek().is_some_and(|next| next.is_ascii_alphanumeric())).then_some(())?;
        if let Some(open) = bracket {
            // Ruby puts the process id inside the brackets.
            cursor.attempt(|cursor| {
                cursor.eat_str(" #").then(|| cursor.take_while(|byte| byte.is_ascii_digit()))
            });
            cursor.eat(if open == b'(' { b')' } else { open + 2 });
        }
        Some(stamp)
    }

    /// Reads up to the end of the time, and returns a level that comes before it.
    fn opening(&self, cursor: &mut Cursor) -> Option<(Stamp, Option<Level>)> {
        if let Some(stamp) = cursor.attempt(|cursor| self.stamp(cursor)) {
            return Some((stamp, None));
        }
        let level_first = cursor.attempt(|cursor| {
            let padding = cursor.take_while(|byte| byte == b' ').len();
            let ruby = |cursor: &mut Cursor| {
                Level::from_letter(cursor.one_of(b"DIWEF")?).filter(|_| cursor.eat(b','))
            };
            let level =
                cursor.attempt(ruby).or_else(|| level(cursor, false)).filter(|_| padding <= 4)?;
            separators(cursor);
            // Cassandra and others name the thread in between.
            let stamp = cursor.attempt(|cursor| self.stamp(cursor)).or_else(|| {
                cursor.bracketed()?;
                separators(cursor);
                self.stamp(cursor)
            });
            Some((stamp?, Some(level)))
        });
        level_first.or_else(|| {
            (0..self.words_before_time).find_map(|_| {
                (!cursor.until([b' ', b'\t', b'\n']).is_empty() && cursor.spaces()).then_some(())?;
                Some((cursor.attempt(|cursor| self.stamp(cursor))?, None))
            })
        })
    }

    /// Looks for the level among the parts that follow the time, and notes those that it passes.
    fn level_after<'a>(&self, cursor: &mut Cursor<'a>, names: &mut Names<'a>) -> Option<Level> {
        let (mut words, mut passed) = (0, *names);
        for part in 0..HEADER_PARTS {
            let delimited = separators(cursor);
            let trusted =
                self.words_before_level == Some(words) || (delimited && part > 0 && words == 0);
            // logcat writes `E/` or `E `, and Telegraf `E!`.
            let letter = |cursor: &mut Cursor| {
                let letter = Level::from_letter(cursor.one_of(b"VDIWEF")?)?;
                (cursor.one_of(b"/!").is_some()
                    || (part == 2 && !passed.pid.is_empty() && cursor.eat(b' ')))
                .then_some(letter)
            };
            if let Some(level) =
                cursor.attempt(|cursor| level(cursor, trusted)).or_else(|| cursor.attempt(letter))
            {
                *names = passed;
                return Some(level);
            }
            if let Some(inside) = cursor.bracketed() {
                passed.note_bracket(inside);
                continue;
            }
            if let Some((logger, level)) = cursor.attempt(logger_with_level) {
                *names = Names { logger, ..passed };
                return Some(level);
            }
            let word =
                Some(cursor.until([b' ', b'\t', b'\n', b'|'])).filter(|word| !word.is_empty())?;
            if word.bytes().all(|byte| byte.is_ascii_digit()) {
                passed.pid = if passed.pid.is_empty() { word } else { passed.pid };
            } else {
                let set_apart = [" - ", " | ", "|", "\t"]
                    .iter()
                    .any(|separator| cursor.rest().starts_with(separator));
                words += u8::from(!(set_apart || (is_logger(word) && !word.ends_with(':'))));
                (words <= self.words_before_level.unwrap_or(0)).then_some(())?;
                passed.logger = word.trim_end_matches(':');
            }
        }
        None
    }
}

#[derive(Clone, Copy, Default)]
struct Names<'a> {
    pid: &'a str,
    thread: &'a str,
    logger: &'a str,
}

impl<'a> Names<'a> {
    fn note_bracket(&mut self, inside: &'a str) {
        let numeric = inside.bytes().all(|byte| byte.is_ascii_digit());
        *(if numeric && self.pid.is_empty() { &mut self.pid } else { &mut self.thread }) =
            inside.trim();
    }

    /// Reads the process id, thread and logger that come between the level and the message.
    fn read(&mut self, cursor: &mut Cursor<'a>) {
        for _ in 0..HEADER_PARTS {
            separators(cursor);
            let next = *self;
            let pid = |cursor: &mut Cursor<'a>| {
                Some(cursor.take_while(|byte| byte.is_ascii_digit()))
                    .filter(|_| cursor.eat_str(" ---"))
            };
            let logger = |cursor: &mut Cursor<'a>| {
                let word = cursor.until([b' ', b'\t', b'\n']);
                let after = cursor.rest().trim_start_matches(' ');
                let set_apart =
                    after.starts_with("- ") || after.starts_with(": ") || after.starts_with("| ");
                let closed = word.ends_with([':', ']']) || after.starts_with('[');
                (word.starts_with(char::is_alphabetic)
                    && (set_apart || (closed && is_logger(word))))
                .then(|| word.trim_end_matches([':', ']']))
            };
            if let Some(pid) = cursor.attempt(pid) {
                self.pid = pid;
            } else if let Some(inside) = cursor.attempt(|cursor| {
                cursor.bracketed().filter(|_| next.thread.is_empty() && cursor.peek().is_some())
            }) {
                self.note_bracket(inside);
            } else if let Some(logger) =
                cursor.attempt(|cursor| logger(cursor).filter(|_| next.logger.is_empty()))
            {
                self.logger = logger;
            } else {
                return;
            }
        }
    }
}

/// `app.db`, `app::db` or `main.go:12`, but not an address, a path or the end of a sentence.
fn is_logger(word: &str) -> bool {
    let name = word.trim_end_matches([':', ']']);
    let qualified =
        name.contains('.') || name.contains("::") || (word.ends_with(']') && !word.contains('['));
    qualified
        && name.starts_with(char::is_alphabetic)
        && !name.ends_with('.')
        && !name.contains(['/', '=', '(', '"'])
}

/// cloud-init's `util.py[WARNING]`.
fn logger_with_level<'a>(cursor: &mut Cursor<'a>) -> Option<(&'a str, Level)> {
    let logger = cursor.until([b' ', b'[', b'\n']);
    (cursor.peek() == Some(b'[') && is_logger(logger)).then_some(())?;
    Some((logger, level(cursor, false)?))
}

/// Steps over spaces and punctuation between the parts of a header, and says whether there was more than a space.
fn separators(cursor: &mut Cursor) -> bool {
    let mut delimited = cursor.one_of(b":,;]|\t").is_some();
    loop {
        cursor.spaces();
        let mark = cursor.attempt(|cursor| {
            let mark = cursor.take_while(|byte| b"-|:".contains(&byte));
            // A line that went through a chat or a document may have lost its hyphen for a dash.
            (mark == "|" || ((!mark.is_empty() || cursor.eat_str("–")) && cursor.spaces()))
                .then_some(())
        });
        if mark.is_none() {
            return delimited;
        }
        delimited = true;
    }
}

/// Reads a level. Unless its place is `trusted`, it must be in capitals or be set off like a label, since many a
/// sentence starts with "Error".
fn level(cursor: &mut Cursor, trusted: bool) -> Option<Level> {
    let bracket = cursor.one_of(b"[<(");
    cursor.take_while(|byte| bracket.is_some() && byte == b' ');
    // Monolog writes `channel.LEVEL:`.
    let word =
        cursor.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'.' || byte == b'_');
    let name = word
        .rsplit('.')
        .next()
        .filter(|name| name.len() == word.len() || cursor.peek() == Some(b':'))?;
    let capitals = !name.bytes().any(|byte| byte.is_ascii_lowercase());
    let level = Level::from_word(name).filter(|_| capitals || name.len() == word.len())?;
    if bracket.is_some() {
        cursor.spaces();
        return cursor.one_of(b"]>)").map(|_| level);
    }
    let labelled = matches!(cursor.peek(), Some(b':' | b'\t' | b'|' | b']'))
        || cursor.rest().starts_with("  ");
    let ends = labelled
        || { *cursor }.spaces()
        || matches!(cursor.peek(), None | Some(b' ' | b'\n' | b',' | b';' | b'['));
    // Celery writes `INFO/MainProcess`.
    let ends = ends || (capitals && cursor.eat(b'/'));
    (ends && (capitals || labelled || trusted)).then_some(level)
}

impl Headed for General {
    fn parts<'a>(&self, record: &'a str) -> Option<Parts<'a>> {
        let mut cursor = Cursor::new(record);
        let (stamp, leading) = self.opening(&mut cursor)?;
        let mut names = Names::default();
        let level = cursor.attempt(|cursor| self.level_after(cursor, &mut names)).or(leading);
        if level.is_some() {
            names.read(&mut cursor);
        }
        separators(&mut cursor);
        // A time and then a request, as Django writes them, are an access log.
        let level = level.or_else(|| {
            (cursor.peek()? == b'"').then_some(())?;
            keys::status_level(quoted_request(cursor.rest())?.1?)
        });
        let fields =
            [("logger", names.logger), ("thread", names.thread), ("pid", names.pid), UNUSED];
        Some(Parts { stamp, level, fields, text: cursor.rest() })
    }

    fn duration(&self, text: &str) -> Option<Duration> {
        pairs::duration(text).or_else(|| sentence::duration(text))
    }

    fn more_fields(&self, _record: &str, text: &str, visit: &mut Visit) -> Flow {
        pairs::visit(text, visit)?;
        visit_quoted_request(text, visit)
    }

    #[cfg(test)]
    const SAMPLES: &'static [super::Sample] = super::general_samples::SAMPLES;
}
