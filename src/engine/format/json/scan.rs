//! Walking JSON without building it.
//!
//! serde_json takes ten times as long as reading the file does. These iterators allocate nothing,
//! do not recurse, and stop quietly at damage, so a line that was cut short still gives what it
//! has.

use crate::engine::base::scan::{after_brackets, closing_quote, find_any};
use crate::engine::base::value::Raw;

use super::recent::{RecentKey, RecentKeys};

#[inline(always)]
fn skip_space(bytes: &[u8], mut at: usize) -> usize {
    while bytes.get(at).is_some_and(|byte| *byte <= b' ') {
        at += 1;
    }
    at
}

/// Where a key or a value is, without its quotes. Most are only passed over, and cutting a `str`
/// costs more than finding them.
#[derive(Clone, Copy)]
pub struct Token {
    start: usize,
    end: usize,
    quoted: bool,
}

impl Token {
    /// The value that starts at `at`.
    #[inline(always)]
    fn find(bytes: &[u8], at: usize) -> Option<Self> {
        match *bytes.get(at)? {
            b'"' => Some(Self { start: at + 1, end: closing_quote(bytes, at + 1)?, quoted: true }),
            b'{' | b'[' => Some(Self { start: at, end: after_brackets(bytes, at)?, quoted: false }),
            _ => {
                let end = find_any(bytes, at, [b',', b'}', b']']);
                if end > at { Some(Self { start: at, end, quoted: false }) } else { None }
            }
        }
    }

    #[inline(always)]
    fn after(self) -> usize {
        self.end + usize::from(self.quoted)
    }

    #[inline(always)]
    pub fn bytes(self, text: &str) -> &[u8] {
        &text.as_bytes()[self.start..self.end]
    }

    #[inline(always)]
    pub fn is_object(self, text: &str) -> bool {
        !self.quoted && text.as_bytes()[self.start] == b'{'
    }

    #[inline(always)]
    pub fn raw(self, text: &str) -> Raw<'_> {
        let value = &text[self.start..self.end];
        if self.quoted { Raw::escaped(value) } else { Raw::json(value.trim_ascii_end()) }
    }
}

/// The position after `mark` and any space before it, if that is what comes at `at`.
#[inline(always)]
fn after_mark(bytes: &[u8], at: usize, mark: u8) -> Option<usize> {
    if *bytes.get(at)? == mark {
        return Some(at + 1);
    }
    let at = skip_space(bytes, at);
    if *bytes.get(at)? == mark { Some(at + 1) } else { None }
}

/// The keys and values of the object at the start of a text.
pub struct Members<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Members<'a> {
    #[inline(always)]
    pub fn new(text: &'a str) -> Self {
        let is_object = text.as_bytes().first() == Some(&b'{');
        Self { text, at: if is_object { 0 } else { text.len() } }
    }

    /// Where the members that were read end.
    #[inline(always)]
    pub fn position(&self) -> usize {
        self.at
    }

    /// The object's length, once all its members have been read; `None` if it is damaged.
    pub fn length(&self) -> Option<usize> {
        let bytes = self.text.as_bytes();
        let at = skip_space(bytes, self.at.max(1));
        if bytes.get(at) == Some(&b'}') { Some(at + 1) } else { None }
    }

    pub fn get(mut self, name: &str) -> Option<Raw<'a>> {
        loop {
            let (key, value) = self.next_tokens()?;
            if key.bytes(self.text) == name.as_bytes() {
                return Some(value.raw(self.text));
            }
        }
    }

    /// As [`Self::get`], but it gives up at the member `barrier`.
    pub fn get_before(mut self, name: &str, barrier: &str) -> Option<Raw<'a>> {
        loop {
            let (key, value) = self.next_tokens()?;
            let key = key.bytes(self.text);
            if key == name.as_bytes() {
                return Some(value.raw(self.text));
            }
            if key == barrier.as_bytes() {
                return None;
            }
        }
    }

    /// The next key's name, and where its value is. `key` is the one before, and becomes this one.
    #[inline(always)]
    pub fn next_known<'k>(
        &mut self,
        recent: &'k RecentKeys,
        key: &mut &'k RecentKey,
    ) -> Option<(&'a [u8], Token)> {
        let bytes = self.text.as_bytes();
        let at = self.at;
        *key = match recent.recognise(bytes, at, key) {
            Some(key) if at == 0 || bytes[at] == b',' => key,
            _ => learn_key(bytes, at, recent)?,
        };
        let value = Token::find(bytes, skip_space(bytes, at + key.length.get()))?;
        self.at = value.after();
        let name = &bytes[at + key.name_start.get()..at + key.name_end.get()];
        Some((name, value))
    }

    /// Where the next key and its value are.
    #[inline(always)]
    fn next_tokens(&mut self) -> Option<(Token, Token)> {
        let bytes = self.text.as_bytes();
        let (key, after_colon) = key_at(bytes, self.at)?;
        let value = Token::find(bytes, skip_space(bytes, after_colon))?;
        self.at = value.after();
        Some((key, value))
    }
}

/// The key of the member that follows `at`, and the position after its colon.
#[inline(always)]
fn key_at(bytes: &[u8], at: usize) -> Option<(Token, usize)> {
    let separator = if at == 0 { b'{' } else { b',' };
    let after_separator = after_mark(bytes, at, separator)?;
    let start = after_mark(bytes, after_separator, b'"')?;
    let key = Token { start, end: closing_quote(bytes, start)?, quoted: true };
    Some((key, after_mark(bytes, key.after(), b':')?))
}

#[inline(never)]
fn learn_key<'k>(bytes: &[u8], at: usize, recent: &'k RecentKeys) -> Option<&'k RecentKey> {
    let (key, after_colon) = key_at(bytes, at)?;
    Some(recent.learn(&bytes[at..], key.start - at..key.end - at, after_colon - at))
}

impl<'a> Iterator for Members<'a> {
    type Item = (&'a str, Raw<'a>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let (key, value) = self.next_tokens()?;
        Some((key.raw(self.text).text, value.raw(self.text)))
    }
}

/// The values of the array at the start of a text.
pub struct Elements<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Elements<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: if text.starts_with('[') { 0 } else { text.len() } }
    }
}

impl<'a> Iterator for Elements<'a> {
    type Item = Raw<'a>;

    fn next(&mut self) -> Option<Raw<'a>> {
        let bytes = self.text.as_bytes();
        let separator = skip_space(bytes, self.at);
        if self.at > 0 && *bytes.get(separator)? != b',' {
            return None;
        }
        let value = Token::find(bytes, skip_space(bytes, separator + 1))?;
        self.at = value.after();
        Some(value.raw(self.text))
    }
}
