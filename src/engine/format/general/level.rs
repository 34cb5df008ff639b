//! Finding the level among the parts of a header.

use crate::engine::base::level::Level;
use crate::engine::base::scan::Cursor;
use crate::engine::format::logfmt;
use crate::engine::format::pairs::Pairs;

use super::origin::{Origin, is_logger};
use super::{General, HEADER_PARTS, skip_separators};

/// logcat writes its level after the ids of the process and the thread.
const PARTS_BEFORE_LOGCAT_LEVEL: usize = 2;

impl General {
    /// Reads from the time to the end of the level, and returns that with what came in between.
    pub(super) fn find_level<'a>(&self, cursor: &mut Cursor<'a>) -> Option<(Level, Origin<'a>)> {
        let mut origin = Origin::default();
        // Words that could as well be the start of the message.
        let mut plain_words = 0;
        for part in 0..HEADER_PARTS {
            let punctuated = skip_separators(cursor);
            let trusted = self.words_before_level == Some(plain_words)
                || (punctuated && part > 0 && plain_words == 0);
            if let Some(level) = cursor.attempt(|cursor| read_level(cursor, trusted)) {
                return Some((level, origin));
            }
            let like_logcat = part == PARTS_BEFORE_LOGCAT_LEVEL && !origin.pid.is_empty();
            let may_be_bare = like_logcat || (part == 0 && self.words_before_level == Some(0));
            if let Some(level) = cursor.attempt(|cursor| read_letter(cursor, may_be_bare)) {
                return Some((level, origin));
            }
            if let Some(inside) = cursor.bracketed() {
                if let Some((thread, level)) = thread_with_level(inside) {
                    return Some((level, Origin { thread, ..origin }));
                }
                origin.note_bracketed(inside);
                continue;
            }
            if let Some((logger, level)) =
                cursor.attempt(logger_with_level).or_else(|| cursor.attempt(level_and_facility))
            {
                return Some((level, Origin { logger, ..origin }));
            }

            if let Some(pairs) = cursor.attempt(read_pairs) {
                origin.pairs = pairs;
                continue;
            }

            let word = cursor.until([b' ', b'\t', b'\n', b'|']);
            if word.is_empty() {
                return None;
            }
            if word.bytes().all(|byte| byte.is_ascii_digit()) {
                if origin.pid.is_empty() {
                    origin.pid = word;
                }
                continue;
            }
            if !is_part_of_header(word, cursor.rest()) {
                plain_words += 1;
            }
            if plain_words > self.words_before_level.unwrap_or(0) {
                return None;
            }
            origin.logger = word.trim_end_matches(':');
        }
        None
    }
}

/// Reads `key=value` pairs, as many as follow each other.
fn read_pairs<'a>(cursor: &mut Cursor<'a>) -> Option<&'a str> {
    let text = cursor.rest();
    if !logfmt::starts_with_pair(text) {
        return None;
    }
    let mut end = 0;
    for pair in Pairs::new(text) {
        if pair.start > end + 1 {
            break;
        }
        end = pair.end;
    }
    cursor.advance(end);
    if end > 0 { Some(&text[..end]) } else { None }
}

fn is_part_of_header(word: &str, after: &str) -> bool {
    let set_apart = [" - ", " | ", "|", "\t"].iter().any(|mark| after.starts_with(mark));
    set_apart || (is_logger(word) && !word.ends_with(':'))
}

/// logcat writes `E/`, Telegraf `E!`, and others `[E]`. A bare `E` needs a place that is trusted.
fn read_letter(cursor: &mut Cursor, may_be_bare: bool) -> Option<Level> {
    let is_bracketed = cursor.eat(b'[');
    let letter = cursor.one_of(b"VDIWEF")?;
    let endings: &[u8] = match (is_bracketed, may_be_bare) {
        (true, _) => b"]",
        (false, true) => b"/! ",
        (false, false) => b"/!",
    };
    cursor.one_of(endings)?;
    Level::from_letter(letter)
}

/// What stands in the brackets of `[Server thread/WARN]`.
fn thread_with_level(inside: &str) -> Option<(&str, Level)> {
    let before_level = inside.trim_end_matches(|c: char| c.is_ascii_uppercase());
    let thread = before_level.strip_suffix(['/', ':', ' ', '|'])?;
    Some((thread, Level::from_word(&inside[before_level.len()..])?))
}

/// cloud-init's `util.py[WARNING]`.
fn logger_with_level<'a>(cursor: &mut Cursor<'a>) -> Option<(&'a str, Level)> {
    let logger = cursor.until([b' ', b'[', b'\n']);
    if cursor.peek() != Some(b'[') || !is_logger(logger) {
        return None;
    }
    Some((logger, read_level(cursor, false)?))
}

/// Reads a level. Unless its place is `trusted`, it must be in capitals or be set off like a label,
/// since many a sentence starts with "Error".
pub(super) fn read_level(cursor: &mut Cursor, trusted: bool) -> Option<Level> {
    let bracketed = cursor.one_of(b"[<({*").is_some();
    if bracketed {
        cursor.take_while(|byte| byte == b' ');
    }
    let word = cursor.attempt(channel_and_level).unwrap_or_else(|| {
        cursor.take_while(|byte| byte.is_ascii_alphanumeric() || b"._".contains(&byte))
    });
    let name = word.rsplit('.').next()?;
    let in_capitals = !name.bytes().any(|byte| byte.is_ascii_lowercase());
    // Only Monolog's `channel.LEVEL:` may have something before a dot.
    let has_channel = name.len() < word.len();
    if has_channel && !(in_capitals && cursor.peek() == Some(b':')) {
        return None;
    }
    let level = Level::from_word(name)?;
    if bracketed {
        cursor.spaces();
        cursor.one_of(b"]>)}*")?;
        return Some(level);
    }

    let is_label = matches!(cursor.peek(), Some(b':' | b'\t' | b'|' | b']'))
        || cursor.rest().starts_with("  ");
    let ends_here = is_label
        || cursor.is_at_space()
        || matches!(cursor.peek(), None | Some(b'\n' | b',' | b';' | b'['))
        // Celery writes `INFO/MainProcess`.
        || (in_capitals && cursor.eat(b'/'));
    if ends_here && (in_capitals || is_label || trusted) { Some(level) } else { None }
}

/// A channel whose name has hyphens, with the level after it: `my-shop.WARNING`.
fn channel_and_level<'a>(cursor: &mut Cursor<'a>) -> Option<&'a str> {
    let word = cursor.take_while(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
    if cursor.peek() == Some(b':') && word.contains('.') { Some(word) } else { None }
}

/// Icinga writes `warning/Facility:`.
fn level_and_facility<'a>(cursor: &mut Cursor<'a>) -> Option<(&'a str, Level)> {
    let level = Level::from_word(cursor.take_while(|byte| byte.is_ascii_lowercase()))?;
    cursor.expect(b'/')?;
    let facility = cursor.take_while(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
    cursor.expect(b':')?;
    Some((facility, level))
}
