//! Reading a line from left to right.

use super::{after_brackets, closing_quote, find_any};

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
            Some(last) if start + 8 > bytes.len() => u64::from_le_bytes(*last)
                .checked_shr(8 * (start + 8 - bytes.len()) as u32)
                .unwrap_or(0),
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
        let next = self
            .peek()
            .filter(|next| *next == bytes[0] || bytes.iter().any(|byte| byte == next))?;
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
