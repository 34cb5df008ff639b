//! Finding the level among the parts of a header.

use crate::engine::base::level::Level;
use crate::engine::base::scan::Cursor;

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
            if let Some(level) = cursor.attempt(|cursor| read_letter(cursor, like_logcat)) {
                return Some((level, origin));
            }
            if let Some(inside) = cursor.bracketed() {
                origin.note_bracketed(inside);
                continue;
            }
            if let Some((logger, level)) = cursor.attempt(logger_with_level) {
                return Some((level, Origin { logger, ..origin }));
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

fn is_part_of_header(word: &str, after: &str) -> bool {
    let set_apart = [" - ", " | ", "|", "\t"].iter().any(|mark| after.starts_with(mark));
    set_apart || (is_logger(word) && !word.ends_with(':'))
}

/// logcat writes `E/` or, in its usual place, `E `. Telegraf writes `E!`.
fn read_letter(cursor: &mut Cursor, like_logcat: bool) -> Option<Level> {
    let letter = cursor.one_of(b"VDIWEF")?;
    cursor.one_of(if like_logcat { b"/! " } else { b"/!" })?;
    Level::from_letter(letter)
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
    let bracketed = cursor.one_of(b"[<(").is_some();
    if bracketed {
        cursor.take_while(|byte| byte == b' ');
    }
    let word = cursor.take_while(|byte| byte.is_ascii_alphanumeric() || b"._".contains(&byte));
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
        cursor.one_of(b"]>)")?;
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
