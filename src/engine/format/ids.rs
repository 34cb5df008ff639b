//! The ids of requests, traces and spans, where a line gives them without a `key=`.

use super::{Flow, MORE, Visit};
use crate::engine::base::scan::{Cursor, first_line};
use crate::engine::base::value::Raw;

const REQUEST: &str = "request_id";
const TRACE: &str = "trace_id";
const SPAN: &str = "span_id";

/// Shorter runs of hexadecimal digits are also threads and addresses in memory.
const SHORTEST_BARE_ID: usize = 16;
const SPAN_DIGITS: usize = 16;
const ULID_LETTERS: usize = 26;
/// A label leaves no doubt about what is an id, except that prose may follow it.
const SHORTEST_LABELLED_ID: usize = 4;
/// Tagged loggers put a few brackets before the message.
const MOST_LEADING_BRACKETS: usize = 4;

/// The ends of labels, in small letters and without separators.
const LABELS: [(&str, &str); 5] = [
    ("traceid", TRACE),
    ("spanid", SPAN),
    ("requestid", REQUEST),
    ("reqid", REQUEST),
    ("correlationid", REQUEST),
];

/// What stands in a header's brackets.
#[derive(Clone, Copy)]
pub enum Ids<'a> {
    Request(&'a str),
    Span { trace: &'a str, span: &'a str },
}

impl<'a> Ids<'a> {
    /// `ID`, `req-ID …`, `TRACE-SPAN` or `app,TRACE,SPAN`.
    #[inline]
    pub fn in_brackets(inside: &'a str) -> Option<Self> {
        if inside.len() < SHORTEST_BARE_ID && !inside.starts_with("req") {
            return None;
        }
        let mut parts =
            inside.split([',', '-', '/', ' ', ':']).skip_while(|part| !is_long_hex(part));
        if let (Some(trace), Some(span)) = (parts.next(), parts.next())
            && span.len() == SPAN_DIGITS
            && is_long_hex(span)
        {
            return Some(Self::Span { trace, span });
        }
        let first_word = inside.split(' ').next()?;
        let after_prefix =
            first_word.strip_prefix("req-").or_else(|| first_word.strip_prefix("req_"));
        if after_prefix.is_some_and(is_labelled_id) {
            return Some(Self::Request(first_word));
        }
        if is_bare_id(inside) { Some(Self::Request(inside)) } else { None }
    }

    pub fn visit(self, visit: &mut Visit) -> Flow {
        match self {
            Self::Request(id) => visit(REQUEST, Raw::text(id)),
            Self::Span { trace, span } => {
                visit(TRACE, Raw::text(trace))?;
                visit(SPAN, Raw::text(span))
            }
        }
    }
}

fn is_long_hex(word: &str) -> bool {
    word.len() >= SHORTEST_BARE_ID && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Hexadecimal digits, a UUID or a ULID. Digits alone are a thread or a time.
pub(super) fn is_bare_id(word: &str) -> bool {
    let is_hex = word.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    let is_ulid = word.len() == ULID_LETTERS
        && word.starts_with('0')
        && word.bytes().all(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase());
    (is_hex || is_ulid) && word.contains(|c: char| c.is_ascii_alphabetic())
}

pub(super) fn is_labelled_id(word: &str) -> bool {
    word.len() >= SHORTEST_LABELLED_ID && word.contains(|c: char| c.is_ascii_digit())
}

/// The ids in the brackets that `message` starts with, and those after a label such as `TraceID:`.
pub fn visit(message: &str, visit: &mut Visit) -> Flow {
    let line = first_line(message);
    let mut cursor = Cursor::new(line);
    for _ in 0..MOST_LEADING_BRACKETS {
        let Some(inside) = cursor.bracketed() else { break };
        if let Some(ids) = Ids::in_brackets(inside) {
            ids.visit(visit)?;
        }
        cursor.spaces();
    }
    for colon in memchr::memchr_iter(b':', line.as_bytes()) {
        let Some(name) = name_of_label(&line[..colon]) else { continue };
        let mut cursor = Cursor::new(&line[colon + 1..]);
        cursor.spaces();
        let id = cursor.take_while(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        if is_labelled_id(id) {
            visit(name, Raw::text(id))?;
        }
    }
    MORE
}

/// The field that the label at the end of `text` stands for.
fn name_of_label(text: &str) -> Option<&'static str> {
    if !text.ends_with(['d', 'D']) {
        return None;
    }
    LABELS.into_iter().find(|(label, _)| ends_with_label(text, label)).map(|(_, name)| name)
}

/// `label` is in small letters and without separators. `text` may have any of either.
pub(super) fn ends_with_label(text: &str, label: &str) -> bool {
    let letters = text.bytes().rev().filter(|byte| !matches!(byte, b' ' | b'_' | b'-' | b'.'));
    let last_letters = letters.take(label.len()).map(|letter| letter.to_ascii_lowercase());
    last_letters.eq(label.bytes().rev())
}
