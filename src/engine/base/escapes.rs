//! The escapes in strings of JSON and of Go.

use std::borrow::Cow;
use std::string::FromUtf8Error;

use super::scan::{self, LANES};

/// An escape that neither knows is kept as written.
pub fn unescape(text: &str) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    if memchr::memchr(b'\\', bytes).is_none() {
        return Cow::Borrowed(text);
    }
    // No escape is shorter than what it stands for.
    let mut out = vec![0; bytes.len()];
    let mut read = 0;
    let mut written = 0;
    while read < bytes.len() {
        let plain = copy_plain(&bytes[read..], &mut out[written..]);
        read += plain;
        written += plain;
        if bytes.get(read) == Some(&b'\\') {
            let escape = write_escape(&text[read + 1..], &mut out[written..]);
            read += 1 + escape.read;
            written += escape.written;
        }
    }
    out.truncate(written);
    // Go escapes single bytes, which need not add up to characters.
    let lossy = |error: FromUtf8Error| String::from_utf8_lossy(error.as_bytes()).into_owned();
    Cow::Owned(String::from_utf8(out).unwrap_or_else(lossy))
}

/// Copies some of what comes before the next backslash, and returns how much.
///
/// Escaped JSON has a backslash every few bytes. Copying a whole vector, of which only the start
/// counts, is several times faster than copying each stretch exactly.
#[inline(always)]
fn copy_plain(bytes: &[u8], out: &mut [u8]) -> usize {
    match (scan::load(bytes, 0), out.first_chunk_mut()) {
        (Some(vector), Some(room)) => {
            *room = vector.to_array();
            let backslashes = scan::any_of(vector, [b'\\']).to_bitmask();
            LANES.min(backslashes.trailing_zeros() as usize)
        }
        _ => {
            out[0] = bytes[0];
            usize::from(bytes[0] != b'\\')
        }
    }
}

/// How many bytes an escape has after its backslash, and how many it stands for.
struct Lengths {
    read: usize,
    written: usize,
}

/// `text` is what follows a backslash.
#[inline(always)]
fn write_escape(text: &str, out: &mut [u8]) -> Lengths {
    if let Some(letter) = text.as_bytes().first().and_then(|letter| escaped_letter(*letter)) {
        out[0] = letter;
        return Lengths { read: 1, written: 1 };
    }
    write_coded(text, out).unwrap_or_else(|| {
        out[0] = b'\\';
        Lengths { read: 0, written: 1 }
    })
}

/// Writes the character whose code is at the start of `text`.
fn write_coded(text: &str, out: &mut [u8]) -> Option<Lengths> {
    let hex =
        |from: usize, length: usize| u32::from_str_radix(text.get(from..from + length)?, 16).ok();
    let (code, read) = match *text.as_bytes().first()? {
        b'x' => {
            out[0] = hex(1, 2)? as u8;
            return Some(Lengths { read: 3, written: 1 });
        }
        b'u' => {
            let first = hex(1, 4)?;
            let second = if text.get(5..7) == Some("\\u") { hex(7, 4) } else { None };
            match (first, second) {
                // A pair of surrogates stands for one character.
                (high @ 0xD800..0xDC00, Some(low @ 0xDC00..0xE000)) => {
                    (0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00), 11)
                }
                _ => (first, 5),
            }
        }
        b'U' => (hex(1, 8)?, 9),
        _ => return None,
    };
    let character = char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
    Some(Lengths { read, written: character.encode_utf8(out).len() })
}

#[inline(always)]
fn escaped_letter(letter: u8) -> Option<u8> {
    match letter {
        b'"' | b'\\' | b'/' | b'\'' => Some(letter),
        b'n' => Some(b'\n'),
        b't' => Some(b'\t'),
        b'r' => Some(b'\r'),
        b'a' => Some(0x07),
        b'b' => Some(0x08),
        b'v' => Some(0x0B),
        b'f' => Some(0x0C),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn what_serde_escapes_comes_back(text in r#"([a-z ]{0,20}["\\\n\x01ü📦]?){0,8}"#) {
            let quoted = serde_json::to_string(&text).unwrap();
            prop_assert_eq!(unescape(&quoted[1..quoted.len() - 1]), text);
        }
    }

    #[test]
    fn go_and_json_escapes_are_read() {
        assert_eq!(
            unescape(r#"a\"b\n\xc3\xbc\u00fc\ud83d\udce6\U0001F4E6\q\"#),
            "a\"b\nüü📦📦\\q\\"
        );
    }
}
