//! Whether a phrase that was found in a record stands there as whole words.

use std::ops::Range;

/// `\u001b[1;38;5;208m` is about the longest escape that loggers write.
const LONGEST_ESCAPE: usize = 24;

/// Whether the phrase at `range` of `text` neither starts nor ends in the middle of a word.
pub fn are_whole(text: &str, range: Range<usize>) -> bool {
    let bytes = text.as_bytes();
    let starts_inside =
        is_inside_word(bytes, range.start) && !ends_in_escape(&bytes[..range.start]);
    !starts_inside && !is_inside_word(bytes, range.end)
}

/// Whether the bytes on both sides of `place` belong to a word.
fn is_inside_word(bytes: &[u8], place: usize) -> bool {
    let is_of_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let (before, after) = bytes.split_at(place);
    before.last().is_some_and(is_of_word) && after.first().is_some_and(is_of_word)
}

/// In quoted text, a line break or a colour is written with letters, which are no part of the word
/// that follows.
fn ends_in_escape(bytes: &[u8]) -> bool {
    let tail = &bytes[bytes.len().saturating_sub(LONGEST_ESCAPE)..];
    let Some(backslash) = tail.iter().rposition(|byte| *byte == b'\\') else { return false };
    match &tail[backslash + 1..] {
        [b'n' | b'r' | b't'] | [b'u', _, _, _, _] => true,
        [b'u', b'0', b'0', b'1', b'b' | b'B', b'[', colour @ .., b'm'] => {
            colour.iter().all(|byte| byte.is_ascii_digit() || *byte == b';')
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_found(phrase: &str, text: &str) -> bool {
        let start = text.find(phrase).unwrap();
        are_whole(text, start..start + phrase.len())
    }

    #[test]
    fn part_of_a_word_is_not_found() {
        for text in ["rebooting", "bootings", "poll_booting", r"C:\rebooting"] {
            assert!(!is_found("booting", text), "{text}");
        }
        assert!(!is_found("resp=429", "resp=4290"));
    }

    #[test]
    fn punctuation_and_escapes_part_words() {
        for text in
            ["booting", "(booting)", r"done\nbooting", r"\u003ebooting", r"\u001b[1mbooting"]
        {
            assert!(is_found("booting", text), "{text}");
        }
        assert!(is_found("v1.", "v1.31"));
    }
}
