//! Masking what is plainly variable in one message: numbers, ids, addresses, dates and amounts.

use crate::engine::base::scan::{clip, first_line};

pub const WILDCARD: &str = "<*>";
/// A message is known by its start.
const LONGEST_MESSAGE: usize = 400;

/// A word of this many hexadecimal letters is an id, even without a digit.
const SHORTEST_HEX_ID: usize = 8;

/// What separates words, besides spaces and control characters.
const PUNCTUATION: &[u8] = b",;=()[]{}\"'<>|?&";

// The classes of a byte, as bits. A byte that separates words has none.
const WORD: u8 = 1;
const DIGIT: u8 = 2;
const NOT_HEX: u8 = 4;
const DOT: u8 = 8;

const CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < classes.len() {
        classes[byte] = match byte as u8 {
            ..=b' ' => 0,
            b'0'..=b'9' => WORD | DIGIT,
            b'a'..=b'f' | b'A'..=b'F' => WORD,
            b'.' => WORD | NOT_HEX | DOT,
            _ => WORD | NOT_HEX,
        };
        byte += 1;
    }
    let mut at = 0;
    while at < PUNCTUATION.len() {
        classes[PUNCTUATION[at] as usize] = 0;
        at += 1;
    }
    classes
};

fn is_calendar_word(word: &str) -> bool {
    const NAMES: &str =
        "Mon Tue Wed Thu Fri Sat Sun Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec";
    matches!(word.as_bytes(), [b'A'..=b'Z', b'a'..=b'z', _])
        && NAMES.split(' ').any(|name| name == word)
}

fn is_unit(word: &str) -> bool {
    let word = word.trim_end_matches(['.', ':']);
    matches!(word, "B" | "KB" | "kB" | "MB" | "GB" | "TB" | "KiB" | "MiB" | "GiB")
        || matches!(word, "byte" | "bytes")
        || matches!(word, "ns" | "us" | "ms" | "s" | "sec" | "secs" | "seconds")
}

/// `shop.example.com`, but not `shop.oven.Door` or `wait...done`.
fn is_host_name(word: &str) -> bool {
    word.trim_end_matches('.').matches('.').count() >= 2
        && !word.contains(char::is_uppercase)
        && !word.contains("..")
}

/// `classes` are those of all the bytes of `word`.
#[inline]
fn is_variable(word: &str, classes: u8) -> bool {
    classes & DIGIT != 0
        || (classes & NOT_HEX == 0 && word.len() >= SHORTEST_HEX_ID)
        || (classes & DOT != 0 && is_host_name(word))
        || is_calendar_word(word)
}

/// Writes the shape of `message` into `shape`. Words are separated by single spaces.
pub fn mask(message: &str, shape: &mut String) {
    shape.clear();
    let message = first_line(clip(message, LONGEST_MESSAGE)).trim_ascii();
    let bytes = message.as_bytes();
    let mut at = 0;
    // Where the last wildcard ends, while only punctuation has followed it.
    let mut wildcard_end: Option<usize> = None;
    while at < bytes.len() {
        let start = at;
        let mut classes = 0;
        while at < bytes.len() && CLASSES[usize::from(bytes[at])] != 0 {
            classes |= CLASSES[usize::from(bytes[at])];
            at += 1;
        }
        let word = &message[start..at];
        if wildcard_end == Some(shape.len()) && bytes[start..].starts_with(b" ()") {
            // Brackets after a variable are part of it, whether or not they hold anything.
            at += " ()".len();
        } else if word.is_empty() {
            // Control characters become spaces.
            let mark = bytes[at].max(b' ');
            if mark != b' ' || !shape.ends_with(' ') {
                shape.push(char::from(mark));
            }
            at += 1;
        } else if is_variable(word, classes) || (wildcard_end.is_some() && is_unit(word)) {
            at += push_variable(word, shape, wildcard_end, bytes.get(at).copied());
            wildcard_end = Some(shape.len());
        } else {
            shape.push_str(word);
            wildcard_end = None;
        }
    }
}

/// Variables in a row become one, so that a list or an amount has one shape at any length. `next`
/// is the byte after `word`. Returns how many more bytes of the message belong to the variable.
fn push_variable(
    word: &str,
    shape: &mut String,
    wildcard_end: Option<usize>,
    next: Option<u8>,
) -> usize {
    let label = label_of(word);
    if label.is_empty()
        && let Some(end) = wildcard_end
        && matches!(&shape[end..], " " | ", " | "," | " (" | "(")
    {
        // The bracket that closes `(1.2 KB)` goes with it, unless it closes an earlier one.
        let takes_bracket = next == Some(b')')
            && (is_unit(word) || shape.ends_with('('))
            && shape[..end].matches('(').count() <= shape[..end].matches(')').count();
        shape.truncate(end);
        return usize::from(takes_bracket);
    }
    // `<1` is as much a number as `1`.
    if shape.ends_with(" <") && next != Some(b'>') {
        shape.pop();
    }
    shape.push_str(label);
    shape.push_str(WILDCARD);
    0
}

/// The `size:` of `size:12`, which is kept. Most words have none, and nor has a URL.
#[inline]
fn label_of(word: &str) -> &str {
    let Some((name, value)) = word.split_once(':') else { return "" };
    let is_name =
        name.len() > 2 && name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_');
    if is_name && !value.starts_with("//") { &word[..=name.len()] } else { "" }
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
