//! What stays the same in a record from one request to the next.

use crate::engine::base::scan::{clip, first_line};

/// With fewer words, too many statements would read the same.
const LEAST_WORDS: usize = 2;
const MOST_WORDS: usize = 12;
const LONGEST: usize = 120;

fn has_digit(word: &str) -> bool {
    word.bytes().any(|byte| byte.is_ascii_digit())
}

/// The `Oven#41` or `oven.go:41` that `message` starts with, or nothing.
pub fn location(message: &str) -> &str {
    let first = message.split(' ').next().unwrap_or_default();
    let Some((code, line)) = first.rsplit_once(['#', ':']) else { return "" };
    let is_location = code.starts_with(char::is_alphabetic) && line.parse::<u16>().is_ok();
    if is_location && (code.contains('.') || first.contains('#')) { first } else { "" }
}

/// `message` without the location and the labelled ids that it starts with.
pub fn without_preamble(message: &str) -> &str {
    let mut rest = message[location(message).len()..].trim_start();
    while let Some((label, after_label)) = rest.split_once(": ")
        && !label.contains(' ')
        && ["id", "Id", "ID"].iter().any(|end| label.ends_with(end))
        && let Some((id, after_id)) = after_label.split_once(' ')
        && has_digit(id)
    {
        rest = after_id;
    }
    rest
}

/// The words that a line of code logs before its first value. They stand for that line.
///
/// A pattern would not do: it keeps the values that have no digit, such as names.
pub fn statement(message: &str) -> String {
    let mut words = Vec::new();
    for word in without_preamble(first_line(message)).split_ascii_whitespace() {
        let has_enough = words.len() >= LEAST_WORDS;
        let label = word.split_once([':', '=', '：']).map(|(label, _)| label);
        if has_enough && (label.is_some() || has_digit(word)) {
            words.extend(label.filter(|label| !has_digit(label)));
            break;
        }
        if !has_digit(word) && !word.starts_with('/') {
            words.push(word);
        }
        if words.len() == MOST_WORDS {
            break;
        }
    }
    clip(&words.join(" "), LONGEST).to_owned()
}

/// `/orders/*/items` for `/orders/41/items?page=2`.
pub fn route(path: &str) -> String {
    /// `v1` and `s3` are no ids.
    fn is_id(segment: &str) -> bool {
        let starts_with_digit = segment.starts_with(|c: char| c.is_ascii_digit());
        starts_with_digit || segment.bytes().filter(u8::is_ascii_digit).count() > 1
    }
    let path = clip(path.split('?').next().unwrap_or(path), LONGEST);
    let segments: Vec<&str> =
        path.split('/').map(|part| if is_id(part) { "*" } else { part }).collect();
    segments.join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_left_out() {
        assert_eq!(statement("Could not bake tray 41 for Ann"), "Could not bake tray");
        assert_eq!(statement("Oven#7 TraceID: 4f2a put in the tray=rye"), "put in the tray");
        assert_eq!(route("/v1/trays/41/loaves?page=2"), "/v1/trays/*/loaves");
    }
}
