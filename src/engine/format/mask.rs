//! Masking what is plainly variable in one message: numbers, ids, addresses, dates and amounts.

use crate::engine::base::scan::{clip, first_line};

pub const WILDCARD: &str = "<*>";
/// A message is known by its start.
const LONGEST_MESSAGE: usize = 400;

const WORD: u8 = 1;
const DIGIT: u8 = 2;
const NOT_HEX: u8 = 4;
const DOT: u8 = 8;

const CLASSES: [u8; 256] = {
    let (mut classes, mut at) = ([0; 256], 0);
    while at < 256 {
        classes[at] = match at as u8 {
            b'0'..=b'9' => WORD | DIGIT,
            b'a'..=b'f' | b'A'..=b'F' => WORD,
            b'.' => WORD | NOT_HEX | DOT,
            ..=b' '
            | b','
            | b';'
            | b'='
            | b'('
            | b')'
            | b'['
            | b']'
            | b'{'
            | b'}'
            | b'"'
            | b'\''
            | b'<'
            | b'>'
            | b'|'
            | b'?'
            | b'&' => 0,
            _ => WORD | NOT_HEX,
        };
        at += 1;
    }
    classes
};

fn is_calendar_word(word: &str) -> bool {
    const NAMES: &str =
        "Mon Tue Wed Thu Fri Sat Sun Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec";
    word.len() == 3
        && word.as_bytes()[0].is_ascii_uppercase()
        && word.as_bytes()[1].is_ascii_lowercase()
        && NAMES.split(' ').any(|name| name == word)
}

fn is_unit(word: &str) -> bool {
    matches!(
        word.trim_end_matches(['.', ':']),
        "B" | "KB"
            | "kB"
            | "MB"
            | "GB"
            | "TB"
            | "KiB"
            | "MiB"
            | "GiB"
            | "byte"
            | "bytes"
            | "ns"
            | "us"
            | "ms"
            | "s"
            | "sec"
            | "secs"
            | "seconds"
    )
}

#[inline]
fn is_variable(word: &str, classes: u8) -> bool {
    let host = || {
        classes & DOT != 0
            && word.trim_end_matches('.').matches('.').count() >= 2
            && !word.contains(char::is_uppercase)
            && !word.contains("..")
    };
    classes & DIGIT != 0
        || (classes & NOT_HEX == 0 && word.len() >= 8)
        || host()
        || is_calendar_word(word)
}

/// Writes the shape of `message` into `shape`. Words are separated by single spaces.
pub fn mask(message: &str, shape: &mut String) {
    shape.clear();
    let message = first_line(clip(message, LONGEST_MESSAGE)).trim_ascii();
    let (bytes, mut at) = (message.as_bytes(), 0);
    // Where the last wildcard ends, while only punctuation has followed it.
    let mut open: Option<usize> = None;
    while at < bytes.len() {
        let (start, mut classes) = (at, 0);
        while at < bytes.len() && CLASSES[usize::from(bytes[at])] != 0 {
            classes |= CLASSES[usize::from(bytes[at])];
            at += 1;
        }
        let word = &message[start..at];
        if open == Some(shape.len()) && bytes[start..].starts_with(b" ()") {
            // Brackets after a variable are part of it, whether or not they hold anything.
            at += " ()".len();
        } else if word.is_empty() {
            let mark = bytes[at].max(b' ');
            if mark != b' ' || !shape.ends_with(' ') {
                shape.push(char::from(mark));
            }
            at += 1;
        } else if is_variable(word, classes) || (open.is_some() && is_unit(word)) {
            at += push_variable(word, shape, open, bytes.get(at).copied());
            open = Some(shape.len());
        } else {
            shape.push_str(word);
            open = None;
        }
    }
}

/// Variables in a row become one, so that a list or an amount has one shape at any length. Returns how many more
/// bytes of the message that took.
fn push_variable(word: &str, shape: &mut String, open: Option<usize>, next: Option<u8>) -> usize {
    // `size:12` keeps its name.
    let is_name = |name: &str| {
        name.len() > 2 && name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
    };
    let name = word.split_once(':').filter(|(name, rest)| is_name(name) && !rest.starts_with("//"));
    match open.filter(|_| name.is_none()).map(|end| (end, &shape[end..])) {
        Some((end, " " | ", " | "," | " (" | "(")) => {
            let closes = next == Some(b')')
                && (is_unit(word) || shape.ends_with('('))
                && shape[..end].matches('(').count() <= shape[..end].matches(')').count();
            shape.truncate(end);
            usize::from(closes)
        }
        _ => {
            // `<1` is as much a number as `1`.
            shape.truncate(shape.len() - usize::from(shape.ends_with(" <") && next != Some(b'>')));
            shape.extend(name.iter().flat_map(|(name, _)| [*name, ":"]).chain([WILDCARD]));
            0
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_ids_and_amounts_are_masked() {
        let cases = [
            ("took  12 ms for id=7f3a from 10.0.0.1:53", "took <*> for id=<*> from <*>"),
            ("sent 1234 bytes (1.2 KB) to shop.example.com", "sent <*> to <*>"),
            ("drop blocks 1, 2, 3 size:12 (of 9)", "drop blocks <*> size:<*> (of <*>)"),
            ("GET /api/cart?ref=w-12 HTTP/1.1\nmore", "GET /api/cart?ref=<*>"),
        ];
        let mut shape = String::new();
        for (message, wanted) in cases {
            mask(message, &mut shape);
            assert_eq!(shape, wanted);
        }
    }
}
