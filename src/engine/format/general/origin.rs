//! The process, thread, logger and request that a header names.

use crate::engine::base::scan::Cursor;
use crate::engine::format::ids::Ids;

use super::{HEADER_PARTS, skip_separators};

/// What stands in the place of a request's id on lines that belong to none.
const NO_REQUEST: &str = "[-] ";

/// What the header does not name is empty.
#[derive(Clone, Copy, Default)]
pub struct Origin<'a> {
    pub pid: &'a str,
    pub thread: &'a str,
    pub logger: &'a str,
    pub ids: Option<Ids<'a>>,
    /// The `key=value` pairs before the level.
    pub pairs: &'a str,
}

impl<'a> Origin<'a> {
    /// The first number in brackets is the process, and anything but ids the thread.
    pub fn note_bracketed(&mut self, inside: &'a str) {
        if let Some(ids) = Ids::in_brackets(inside) {
            self.ids = Some(ids);
        } else if self.pid.is_empty() && inside.bytes().all(|byte| byte.is_ascii_digit()) {
            self.pid = inside;
        } else {
            self.thread = inside.trim();
        }
    }

    /// Reads those that come between the level and the message.
    pub fn read_after_level(&mut self, cursor: &mut Cursor<'a>) {
        for _ in 0..HEADER_PARTS {
            skip_separators(cursor);
            if let Some(pid) = cursor.attempt(spring_pid) {
                self.pid = pid;
            } else if let Some(ids) =
                cursor.attempt(|cursor| Ids::in_brackets(brackets_before_message(cursor)?))
            {
                self.ids = Some(ids);
            } else if cursor.eat_str(NO_REQUEST) {
                continue;
            } else if self.thread.is_empty()
                && self.ids.is_none()
                && let Some(inside) = cursor.attempt(brackets_before_message)
            {
                self.note_bracketed(inside);
            } else if self.logger.is_empty()
                && let Some(logger) = cursor.attempt(logger_before_message)
            {
                self.logger = logger;
            } else {
                return;
            }
        }
    }
}

/// Spring Boot writes `41 ---`.
fn spring_pid<'a>(cursor: &mut Cursor<'a>) -> Option<&'a str> {
    let pid = cursor.take_digits();
    cursor.expect_str(" ---")?;
    Some(pid)
}

/// Brackets with nothing after them are the message itself.
fn brackets_before_message<'a>(cursor: &mut Cursor<'a>) -> Option<&'a str> {
    let inside = cursor.bracketed()?;
    if cursor.rest().is_empty() { None } else { Some(inside) }
}

/// A word that is set apart from the message, or that looks like a logger and is closed off.
fn logger_before_message<'a>(cursor: &mut Cursor<'a>) -> Option<&'a str> {
    let word = cursor.until([b' ', b'\t', b'\n']);
    if !word.starts_with(char::is_alphabetic) {
        return None;
    }
    let after = cursor.rest().trim_start_matches(' ');
    let set_apart = after.starts_with("- ") || after.starts_with(": ") || after.starts_with("| ");
    let closed = word.ends_with([':', ']']) || after.starts_with('[');
    if set_apart || (closed && is_logger(word)) {
        Some(word.trim_end_matches([':', ']']))
    } else {
        None
    }
}

/// `app.db`, `app::db` or `main.go:12`, but not an address, a path or the end of a sentence.
pub fn is_logger(word: &str) -> bool {
    let name = word.trim_end_matches([':', ']']);
    let qualified =
        name.contains('.') || name.contains("::") || (word.ends_with(']') && !word.contains('['));
    qualified
        && name.starts_with(char::is_alphabetic)
        && !name.ends_with('.')
        && !name.contains(['/', '=', '(', '"'])
}
