//! Byte scanning for the inner loops of parsing.
//!
//! Most spans in a log line are shorter than 32 bytes, where calling `memchr` costs more than the search. These
//! functions are inlined and compare 16 bytes at once.

use wide::u8x16;

pub const LANES: usize = 16;

#[inline(always)]
pub fn load(bytes: &[u8], at: usize) -> Option<u8x16> {
    bytes.get(at..)?.first_chunk().map(|chunk| u8x16::from_array(*chunk))
}

/// The lanes that hold one of `wanted`. It is written out, because a build for size unrolls no loop.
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

/// Where the line that holds `from` ends. Lines are long enough to be worth four vectors at a time.
#[inline(always)]
pub fn line_end(bytes: &[u8], from: usize) -> usize {
    let (mut at, newline) = (from, u8x16::splat(b'\n'));
    while let Some(chunk) = bytes.get(at..).and_then(<[u8]>::first_chunk::<64>) {
        let (lanes, _) = chunk.as_chunks::<LANES>();
        let hits = |lane: usize| u8x16::from_array(lanes[lane]).simd_eq(newline);
        let (a, b, c, d) = (hits(0), hits(1), hits(2), hits(3));
        if (a | b | c | d).to_bitmask() != 0 {
            let mask = |hits: u8x16, lane: usize| u64::from(hits.to_bitmask()) << (lane * LANES);
            return at + (mask(a, 0) | mask(b, 1) | mask(c, 2) | mask(d, 3)).trailing_zeros() as usize;
        }
        at += chunk.len();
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

/// The position after the bracket that balances the one at `from`. Brackets within quotes do not count.
pub fn after_brackets(bytes: &[u8], from: usize) -> Option<usize> {
    let (mut start, mut depth, mut quoted, mut escaped) = (from, 0_usize, false, usize::MAX);
    while start < bytes.len() {
        let (base, chunk) = if let Some(chunk) = load(bytes, start) { (start, chunk) } else { last_vector(bytes) };
        // Square brackets differ from braces by one bit.
        let marks = any_of(chunk, [b'"', b'\\']) | any_of(chunk | u8x16::splat(0x20), [b'{', b'}']);
        let mut marks = marks.to_bitmask() >> (start - base);
        while marks != 0 {
            let at = start + marks.trailing_zeros() as usize;
            marks &= marks - 1;
            let mark = bytes[at];
            if quoted {
                quoted = mark != b'"' || at == escaped;
                escaped = if mark == b'\\' && at != escaped { at + 1 } else { escaped };
            } else if mark == b'"' {
                quoted = true;
            } else if mark | 0x20 == b'{' {
                depth += 1;
            } else if mark != b'\\' {
                let Some(outer @ 1..) = depth.checked_sub(1) else { return Some(at + 1) };
                depth = outer;
            }
        }
        start = base + LANES;
    }
    None
}

#[inline(never)]
fn padded(short: &[u8]) -> u8x16 {
    let mut lanes = [0; LANES];
    lanes.iter_mut().zip(short).for_each(|(lane, byte)| *lane = *byte);
    u8x16::from_array(lanes)
}

#[inline]
pub fn first_line(text: &str) -> &str {
    &text[..line_end(text.as_bytes(), 0)]
}

/// The parts of `text` between each `separator`, which is ASCII. `str::split` takes several times as long on short parts.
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

#[inline(always)]
pub fn is_blank(line: &[u8]) -> bool {
    line.first().is_none_or(|first| *first <= b' ' && line.trim_ascii().is_empty())
}

/// The text after the first `phrase`. `str::find` has no vector path in WebAssembly.
#[inline]
pub fn after<'a>(text: &'a str, phrase: &str) -> Option<&'a str> {
    let (bytes, first) = (text.as_bytes(), *phrase.as_bytes().first()?);
    let mut at = find_any(bytes, 0, [first]);
    while !bytes.get(at..at + phrase.len())?.eq(phrase.as_bytes()) {
        at = find_any(bytes, at + 1, [first]);
    }
    text.get(at + phrase.len()..)
}

/// At most `bytes` bytes from the start of `text`, ending on a character.
pub fn clip(text: &str, bytes: usize) -> &str {
    let end = (0..=bytes.min(text.len())).rev().find(|&end| text.is_char_boundary(end));
    &text[..end.unwrap_or(0)]
}

#[cold]
fn short_word(bytes: &[u8], start: usize) -> u64 {
    bytes.iter().skip(start).rfold(0, |word, byte| word << 8 | u64::from(*byte))
}

/// A position in a text. It only steps over ASCII or up to ASCII, so it always stands between two characters.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Cursor<'a> {
    #[inline(always)]
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    #[inline(always)]
    pub fn position(&self) -> usize {
        self.at
    }

    #[inline(always)]
    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    #[inline(always)]
    pub fn peek(&self) -> Option<u8> {
        self.peek_at(0)
    }

    #[inline(always)]
    pub fn peek_at(&self, ahead: usize) -> Option<u8> {
        self.text.as_bytes().get(self.at + ahead).copied()
    }

    /// The eight bytes from `ahead` on, with the first in the lowest bits, and zeros past the end.
    #[inline(always)]
    pub fn word(&self, ahead: usize) -> u64 {
        let (bytes, start) = (self.text.as_bytes(), self.at + ahead);
        match bytes.last_chunk() {
            Some(last) if start + 8 > bytes.len() => {
                u64::from_le_bytes(*last).checked_shr(8 * (start + 8 - bytes.len()) as u32).unwrap_or(0)
            }
            _ => match bytes.get(start..).and_then(<[u8]>::first_chunk) {
                Some(word) => u64::from_le_bytes(*word),
                None => short_word(bytes, start),
            },
        }
    }

    #[inline(always)]
    pub fn advance(&mut self, bytes: usize) {
        self.at += bytes;
    }

    /// Steps over `byte` if it is next.
    #[inline(always)]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    #[inline(always)]
    pub fn expect(&mut self, byte: u8) -> Option<()> {
        self.eat(byte).then_some(())
    }

    #[inline]
    pub fn eat_str(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text);
        self.at += if found { text.len() } else { 0 };
        found
    }

    #[inline(always)]
    pub fn one_of(&mut self, bytes: &[u8]) -> Option<u8> {
        let next = self.peek().filter(|next| *next == bytes[0] || bytes.iter().any(|byte| byte == next))?;
        self.at += 1;
        Some(next)
    }

    #[inline(always)]
    pub fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a str {
        let start = self.at;
        while self.peek().is_some_and(&wanted) {
            self.at += 1;
        }
        &self.text[start..self.at]
    }

    /// The text up to the first of `ends`, or all that is left.
    #[inline(always)]
    pub fn until<const N: usize>(&mut self, ends: [u8; N]) -> &'a str {
        let start = self.at;
        self.at = find_any(self.text.as_bytes(), start, ends);
        &self.text[start..self.at]
    }

    /// Steps over spaces, tabs and the no-break spaces of text from a web page, and says whether there were any.
    #[inline(always)]
    pub fn spaces(&mut self) -> bool {
        let start = self.at;
        loop {
            self.at += match self.peek() {
                Some(b' ' | b'\t') => 1,
                Some(0xC2) if self.peek_at(1) == Some(0xA0) => 2,
                _ => break,
            };
        }
        self.at > start
    }

    /// A number written with `least` to `most` digits; `most` is at most nine.
    #[inline(always)]
    pub fn digits(&mut self, least: usize, most: usize) -> Option<u32> {
        let (mut number, mut count) = (0, 0);
        while count < most
            && let Some(digit @ b'0'..=b'9') = self.peek_at(count)
        {
            number = number * 10 + u32::from(digit - b'0');
            count += 1;
        }
        (count >= least).then(|| {
            self.at += count;
            number
        })
    }

    /// The content of a double-quoted string, with its escapes still in it.
    #[inline(always)]
    pub fn quoted(&mut self) -> Option<&'a str> {
        (self.peek()? == b'"').then_some(())?;
        let start = self.at + 1;
        let end = closing_quote(self.text.as_bytes(), start)?;
        self.at = end + 1;
        Some(&self.text[start..end])
    }

    /// The content of square brackets, which may nest.
    pub fn bracketed(&mut self) -> Option<&'a str> {
        (self.peek()? == b'[').then_some(())?;
        let start = self.at + 1;
        let end = after_brackets(self.text.as_bytes(), self.at)?;
        self.at = end;
        Some(&self.text[start..end - 1])
    }

    /// Runs `parse`, and moves only if it succeeds.
    #[inline(always)]
    pub fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        let found = parse(&mut ahead)?;
        *self = ahead;
        Some(found)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The same, a byte at a time.
    fn plainly_after_brackets(bytes: &[u8]) -> Option<usize> {
        let (mut at, mut depth) = (0, 0);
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
        fn brackets_balance_across_vectors(before in "a{0,20}", text in r#"\[[\[\]{}"\\abcdef]{0,50}"#) {
            let wanted = plainly_after_brackets(text.as_bytes()).map(|end| before.len() + end);
            prop_assert_eq!(after_brackets(format!("{before}{text}").as_bytes(), before.len()), wanted);
        }
    }
}
