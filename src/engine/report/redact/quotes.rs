//! Quoted strings, at any depth of escaping.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::engine::base::scan::first_line;

use super::ascii_regex;

/// A quote, also as JSON in a string, a CSV cell, a URL, HTML and nginx write it.
pub const QUOTE: &str = r#"(?:\\*["']|""|%22|%27|&quot;|\\x22|\\u0022)"#;
/// White space, also as JSON escapes it.
pub const SPACE: &str = r"(?:\s|\\+[nrt])";

/// The letter is Python's mark of bytes or of a raw string. In CSV, `""` opens a string only if a
/// word follows; elsewhere it is an empty one.
static OPENING: LazyLock<Regex> =
    LazyLock::new(|| ascii_regex(&format!(r#"^[bur]?(?:("")\w|({QUOTE}))"#)));

pub struct Quoted {
    pub inside: Range<usize>,
    /// Just after the closing quote.
    pub end: usize,
}

/// The string that opens at `start`. One in a line that was cut short ends with that line.
pub fn quoted_at(text: &str, start: usize) -> Option<Quoted> {
    let groups = OPENING.captures(&text.as_bytes()[start..])?;
    let opening = groups.get(1).or(groups.get(2))?;
    let quote = &text[start..][opening.range()];
    let inside = start + opening.end();
    let line = first_line(&text[inside..]);
    Some(match closing_quote(line, quote) {
        Some(at) => Quoted { inside: inside..inside + at, end: inside + at + quote.len() },
        None => Quoted { inside: inside..inside + line.len(), end: inside + line.len() },
    })
}

fn closing_quote(line: &str, quote: &str) -> Option<usize> {
    // Each level of escaping doubles the backslashes.
    let level = quote.len() - quote.trim_start_matches('\\').len();
    let mut from = 0;
    loop {
        let at = from + line[from..].find(quote)?;
        let backslashes = at - line[..at].trim_end_matches('\\').len();
        let is_escaped = !backslashes.is_multiple_of(2 * (level + 1));
        // SQL writes a quote within a string twice.
        let is_doubled = quote == "'" && at > 0 && line[at + 1..].starts_with('\'');
        if is_doubled {
            from = at + 2;
        } else if is_escaped {
            from = at + quote.len();
        } else {
            return Some(at);
        }
    }
}
