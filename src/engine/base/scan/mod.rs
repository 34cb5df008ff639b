//! Byte scanning for the inner loops of parsing.
//!
//! Most spans in a log line are shorter than 32 bytes, where calling `memchr` costs more than the
//! search. These functions are inlined and compare 16 bytes at once.

mod cursor;

use wide::u8x16;

pub use self::cursor::Cursor;

pub const LANES: usize = 16;
/// Long texts are passed four vectors at a time.
pub const STRIDE: usize = 4 * LANES;

#[inline(always)]
pub fn load(bytes: &[u8], at: usize) -> Option<u8x16> {
    bytes.get(at..)?.first_chunk().map(|chunk| u8x16::from_array(*chunk))
}

/// The lanes that hold one of `wanted`. It is written out, because a build for size unrolls no
/// loop.
#[inline(always)]
pub fn any_of<const N: usize>(chunk: u8x16, wanted: [u8; N]) -> u8x16 {
    const { assert!(N <= 8) };
    #[inline(always)]
    fn is(chunk: u8x16, wanted: &[u8], at: usize) -> u8x16 {
        if at < wanted.len() { chunk.simd_eq(u8x16::splat(wanted[at])) } else { u8x16::ZERO }
    }
    let all = &wanted;
    is(chunk, all, 0)
        | is(chunk, all, 1)
        | is(chunk, all, 2)
        | is(chunk, all, 3)
        | is(chunk, all, 4)
        | is(chunk, all, 5)
        | is(chunk, all, 6)
        | is(chunk, all, 7)
}

/// The first position at or after `from` that holds one of `wanted`, or the length of `bytes`.
#[inline(always)]
pub fn find_any<const N: usize>(bytes: &[u8], from: usize, wanted: [u8; N]) -> usize {
    let mut at = from;
    while let Some(chunk) = load(bytes, at) {
        match any_of(chunk, wanted).to_bitmask() {
            0 => at += LANES,
            mask => return at + mask.trailing_zeros() as usize,
        }
    }
    if at >= bytes.len() {
        return bytes.len();
    }
    let (base, last) = last_vector(bytes);
    let found = at + (any_of(last, wanted).to_bitmask() >> (at - base)).trailing_zeros() as usize;
    found.min(bytes.len())
}

/// The last sixteen bytes and where they start, or all of fewer.
#[inline(always)]
fn last_vector(bytes: &[u8]) -> (usize, u8x16) {
    match bytes.last_chunk() {
        Some(last) => (bytes.len() - LANES, u8x16::from_array(*last)),
        None => (0, padded(bytes)),
    }
}

#[inline(always)]
pub fn lane(stride: &[u8; STRIDE], number: usize) -> u8x16 {
    u8x16::from_array(stride.as_chunks().0[number])
}

/// A bit for each byte of a stride, from what `test` gives for each of its lanes.
#[inline(always)]
pub fn hits_in_stride(test: impl Fn(usize) -> u8x16) -> u64 {
    let [a, b, c, d] = [test(0), test(1), test(2), test(3)];
    if (a | b | c | d).to_bitmask() == 0 {
        return 0;
    }
    let mask = |hits: u8x16, number: usize| u64::from(hits.to_bitmask()) << (number * LANES);
    mask(a, 0) | mask(b, 1) | mask(c, 2) | mask(d, 3)
}

/// Where the line that holds `from` ends.
#[inline(always)]
pub fn line_end(bytes: &[u8], from: usize) -> usize {
    let newline = u8x16::splat(b'\n');
    let mut at = from;
    while let Some(stride) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        match hits_in_stride(|number| lane(stride, number).simd_eq(newline)) {
            0 => at += STRIDE,
            hits => return at + hits.trailing_zeros() as usize,
        }
    }
    find_any(bytes, at, [b'\n'])
}

/// The position of the quote that closes a string whose content starts at `from`.
#[inline(always)]
pub fn closing_quote(bytes: &[u8], from: usize) -> Option<usize> {
    let mut at = from;
    loop {
        at = find_any(bytes, at, [b'"', b'\\']);
        if *bytes.get(at)? == b'"' {
            return Some(at);
        }
        at += 2;
    }
}

/// The position after the bracket that balances the one at `from`. Brackets within quotes do not
/// count.
pub fn after_brackets(bytes: &[u8], from: usize) -> Option<usize> {
    let mut start = from;
    let mut depth = 0_usize;
    let mut quoted = false;
    // The position after the last backslash that escapes something.
    let mut escaped = usize::MAX;
    while start < bytes.len() {
        let (base, chunk) = match load(bytes, start) {
            Some(chunk) => (start, chunk),
            None => last_vector(bytes),
        };
        // Square brackets differ from braces by one bit.
        let marks = any_of(chunk, [b'"', b'\\']) | any_of(chunk | u8x16::splat(0x20), [b'{', b'}']);
        let mut marks = marks.to_bitmask() >> (start - base);
        while marks != 0 {
            let at = start + marks.trailing_zeros() as usize;
            marks &= marks - 1;
            let mark = bytes[at];
            if quoted {
                quoted = mark != b'"' || at == escaped;
                if mark == b'\\' && at != escaped {
                    escaped = at + 1;
                }
            } else if mark == b'"' {
                quoted = true;
            } else if mark | 0x20 == b'{' {
                depth += 1;
            } else if mark != b'\\' {
                if depth <= 1 {
                    return Some(at + 1);
                }
                depth -= 1;
            }
        }
        start = base + LANES;
    }
    None
}

#[inline(never)]
fn padded(short: &[u8]) -> u8x16 {
    let mut lanes = [0; LANES];
    lanes[..short.len()].copy_from_slice(short);
    u8x16::from_array(lanes)
}

#[inline]
pub fn first_line(text: &str) -> &str {
    &text[..line_end(text.as_bytes(), 0)]
}

/// The parts of `text` between each `separator`, which is ASCII. `str::split` takes several times
/// as long on short parts.
#[inline(always)]
pub fn parts(text: &str, separator: u8) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest?;
        let end = find_any(text.as_bytes(), 0, [separator]);
        rest = text.get(end + 1..);
        Some(&text[..end])
    })
}

/// Like `str::split_terminator('\n')`, which has no vector path in WebAssembly.
pub fn lines(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        if text.is_empty() {
            return None;
        }
        let line = first_line(text);
        text = text.get(line.len() + 1..).unwrap_or_default();
        Some(line)
    })
}

#[inline(always)]
pub fn is_blank(line: &[u8]) -> bool {
    line.first().is_none_or(|first| *first <= b' ' && line.trim_ascii().is_empty())
}

/// The text after the first `phrase`. `str::find` has no vector path in WebAssembly.
#[inline]
pub fn after<'a>(text: &'a str, phrase: &str) -> Option<&'a str> {
    let (bytes, wanted) = (text.as_bytes(), phrase.as_bytes());
    let (first, last) = (*wanted.first()?, *wanted.last()?);
    let is_at = |at: usize| bytes[at] == first && bytes[at..].starts_with(wanted);

    // The whole phrase is compared only where both of its ends agree.
    let mut start = 0;
    while let Some(ends) = load(bytes, start + wanted.len() - 1) {
        let mut hits = (any_of(load(bytes, start)?, [first]) & any_of(ends, [last])).to_bitmask();
        while hits != 0 {
            let at = start + hits.trailing_zeros() as usize;
            if is_at(at) {
                return text.get(at + wanted.len()..);
            }
            hits &= hits - 1;
        }
        start += LANES;
    }
    let at = (start..=bytes.len().checked_sub(wanted.len())?).find(|at| is_at(*at))?;
    text.get(at + wanted.len()..)
}

/// At most `bytes` bytes from the start of `text`, ending on a character.
pub fn clip(text: &str, bytes: usize) -> &str {
    let end = (0..=bytes.min(text.len())).rev().find(|&end| text.is_char_boundary(end));
    &text[..end.unwrap_or(0)]
}

/// The words of a name in lower case, however it joins them: `http.status_code`, `X-Api-Key`,
/// `APIKey`, `passwordConfirm`.
pub fn words_of_name(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    for part in name.split(|c: char| !c.is_ascii_alphabetic()).filter(|part| !part.is_empty()) {
        let letters = part.as_bytes();
        let mut start = 0;
        for at in 1..letters.len() {
            let is_before_lower = letters.get(at + 1).is_some_and(u8::is_ascii_lowercase);
            if letters[at].is_ascii_uppercase()
                && (letters[at - 1].is_ascii_lowercase() || is_before_lower)
            {
                words.push(part[start..at].to_ascii_lowercase());
                start = at;
            }
        }
        words.push(part[start..].to_ascii_lowercase());
    }
    words
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The same, a byte at a time.
    fn plainly_after_brackets(bytes: &[u8]) -> Option<usize> {
        let mut at = 0;
        let mut depth = 0;
        loop {
            match *bytes.get(at)? {
                b'"' => at = closing_quote(bytes, at + 1)?,
                b'{' | b'[' => depth += 1,
                b'}' | b']' if depth == 1 => return Some(at + 1),
                b'}' | b']' => depth -= 1,
                _ => {}
            }
            at += 1;
        }
    }

    proptest! {
        #[test]
        fn a_phrase_is_found_wherever_it_stands(text in "[abü]{0,60}", phrase in "[abü]{1,6}") {
            prop_assert_eq!(after(&text, &phrase), text.split_once(&phrase).map(|(_, rest)| rest));
        }

        #[test]
        fn brackets_balance_across_vectors(before in "a{0,20}", text in r#"\[[\[\]{}"\\abcdef]{0,50}"#) {
            let wanted = plainly_after_brackets(text.as_bytes()).map(|end| before.len() + end);
            prop_assert_eq!(after_brackets(format!("{before}{text}").as_bytes(), before.len()), wanted);
        }
    }
}
