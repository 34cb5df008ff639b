//! Reading a line from left to right.
//!
//! A parser is a list of steps. What may be there is *eaten*, which says whether it was. What must
//! be there is *expected*, which returns it or `None`, so that `?` gives up on the line:
//! `cursor.expect_str("] ")?`. A step that fails does not move the cursor, and
//! [`Cursor::attempt`] makes one such step out of several.

use super::{after_brackets, closing_quote, find_any};

/// [`Cursor::word`] for a text of fewer than eight bytes.
#[cold]
fn short_word(bytes: &[u8], start: usize) -> u64 {
    bytes.iter().skip(start).rfold(0, |word, byte| word << 8 | u64::from(*byte))
}

/// A position in a text. It only steps over ASCII or up to ASCII, so it always stands between two
/// characters.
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
        let bytes = self.text.as_bytes();
        let start = self.at + ahead;
        match bytes.last_chunk() {
            Some(last) if start + 8 > bytes.len() => {
                let bytes_past_end = (start + 8 - bytes.len()) as u32;
                u64::from_le_bytes(*last).checked_shr(8 * bytes_past_end).unwrap_or(0)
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
    #[must_use]
    pub fn expect(&mut self, byte: u8) -> Option<u8> {
        if self.eat(byte) { Some(byte) } else { None }
    }

    /// Steps over `text` if it is next.
    #[inline]
    pub fn eat_str(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text);
        if found {
            self.at += text.len();
        }
        found
    }

    #[inline(always)]
    #[must_use]
    pub fn expect_str<'t>(&mut self, text: &'t str) -> Option<&'t str> {
        if self.eat_str(text) { Some(text) } else { None }
    }

    /// Steps over the next byte if it is one of `bytes`, the likeliest of which comes first.
    #[inline(always)]
    pub fn one_of(&mut self, bytes: &[u8]) -> Option<u8> {
        let next = self.peek()?;
        // `contains` would call `memchr`, which costs more than these few comparisons.
        #[expect(clippy::manual_contains)]
        let wanted = next == bytes[0] || bytes.iter().any(|byte| *byte == next);
        if !wanted {
            return None;
        }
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

    /// Any number of digits, or none, as text.
    #[inline(always)]
    pub fn take_digits(&mut self) -> &'a str {
        self.take_while(|byte| byte.is_ascii_digit())
    }

    /// The text up to the first of `ends`, or all that is left.
    #[inline(always)]
    pub fn until<const N: usize>(&mut self, ends: [u8; N]) -> &'a str {
        let start = self.at;
        self.at = find_any(self.text.as_bytes(), start, ends);
        &self.text[start..self.at]
    }

    /// Steps over spaces, tabs and the no-break spaces of text from a web page, and says whether
    /// there were any.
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

    /// Steps over one or more [`Self::spaces`], and returns how many bytes they take.
    #[inline(always)]
    #[must_use]
    pub fn expect_spaces(&mut self) -> Option<usize> {
        let start = self.at;
        if self.spaces() { Some(self.at - start) } else { None }
    }

    /// Whether one of the [`Self::spaces`] is next.
    #[inline(always)]
    pub fn is_at_space(&self) -> bool {
        let mut ahead = *self;
        ahead.spaces()
    }

    /// A number written with `least` to `most` digits; `most` is at most nine.
    #[inline(always)]
    pub fn digits(&mut self, least: usize, most: usize) -> Option<u32> {
        let mut number = 0;
        let mut count = 0;
        while count < most
            && let Some(digit @ b'0'..=b'9') = self.peek_at(count)
        {
            number = number * 10 + u32::from(digit - b'0');
            count += 1;
        }
        if count < least {
            return None;
        }
        self.at += count;
        Some(number)
    }

    /// The content of a double-quoted string, with its escapes still in it.
    #[inline(always)]
    pub fn quoted(&mut self) -> Option<&'a str> {
        if self.peek()? != b'"' {
            return None;
        }
        let start = self.at + 1;
        let end = closing_quote(self.text.as_bytes(), start)?;
        self.at = end + 1;
        Some(&self.text[start..end])
    }

    /// The content of square brackets, which may nest.
    pub fn bracketed(&mut self) -> Option<&'a str> {
        if self.peek()? != b'[' {
            return None;
        }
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
