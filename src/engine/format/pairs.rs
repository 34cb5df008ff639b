//! `key=value` pairs: klog's structured bodies, logfmt, and pairs in the middle of a sentence.

use crate::engine::base::scan;
use crate::engine::base::time::Duration;
use crate::engine::base::value::Raw;

use super::durations::DurationKey;
use super::{Flow, MORE, Visit, json};

/// Bounding the search keeps a line of unclosed brackets from taking quadratic time.
const LONGEST_BRACKETED: usize = 64 << 10;
/// What ends a klog `key=<` block.
const BLOCK_END: &str = "\n >";

pub struct Pair<'a> {
    pub key: &'a str,
    pub value: Raw<'a>,
    /// Where the key starts and the value ends.
    pub start: usize,
    pub end: usize,
    /// A klog `key=<` block, whose lines each start with a tab.
    is_block: bool,
}

/// The pairs on the first line of `text`, and on the lines that their values span.
pub struct Pairs<'a> {
    text: &'a str,
    at: usize,
}

/// A value, and the position after it and its closing mark.
type ValueAndEnd<'a> = (Raw<'a>, usize);

impl<'a> Pairs<'a> {
    #[inline]
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    /// The pair whose key is from `start` to `equals`.
    #[inline]
    fn pair(&self, start: usize, equals: usize) -> Pair<'a> {
        let bytes = self.text.as_bytes();
        let from = equals + 1;
        let mut is_block = false;
        let enclosed = match bytes.get(from) {
            Some(b'"') => self.double_quoted(from),
            Some(b'\'') => self.single_quoted(from),
            Some(b'<') if bytes.get(from + 1) == Some(&b'\n') => {
                let block = self.block(from);
                is_block = block.is_some();
                block
            }
            _ => self.bracketed(from),
        };
        let (value, end) = enclosed.unwrap_or_else(|| self.bare(from));
        Pair { key: &self.text[start..equals], value, start, end, is_block }
    }

    #[inline(always)]
    fn double_quoted(&self, opening: usize) -> Option<ValueAndEnd<'a>> {
        let closing = scan::closing_quote(self.text.as_bytes(), opening + 1)?;
        Some((Raw::escaped(&self.text[opening + 1..closing]), closing + 1))
    }

    fn single_quoted(&self, opening: usize) -> Option<ValueAndEnd<'a>> {
        let bytes = self.text.as_bytes();
        let closing = scan::find_any(bytes, opening + 1, [b'\'', b'\n']);
        if *bytes.get(closing)? != b'\'' {
            return None;
        }
        Some((Raw::text(&self.text[opening + 1..closing]), closing + 1))
    }

    fn block(&self, opening: usize) -> Option<ValueAndEnd<'a>> {
        let (lines, _) = self.text[opening + 1..].split_once(BLOCK_END)?;
        Some((Raw::text(lines), opening + 1 + lines.len() + BLOCK_END.len()))
    }

    /// JSON, or Go's `{Name:a Port:80}`, `map[a:b]` and `&Pod{…}`, all of which may hold spaces.
    #[inline]
    fn bracketed(&self, start: usize) -> Option<ValueAndEnd<'a>> {
        let bytes = self.text.as_bytes();
        let opening = scan::find_any(bytes, start, [b' ', b'\n', b'{', b'[']);
        if !matches!(bytes.get(opening)?, b'{' | b'[') {
            return None;
        }
        let searched = &bytes[..bytes.len().min(opening + LONGEST_BRACKETED)];
        let end = scan::after_brackets(searched, opening)?;
        if !matches!(bytes.get(end), None | Some(b' ' | b'\n' | b',')) {
            return None;
        }
        let value = &self.text[start..end];
        let is_json =
            value.starts_with("{\"") || value.starts_with("[\"") || value.starts_with("[{\"");
        Some((if is_json { Raw::json(value) } else { Raw::text(value) }, end))
    }

    /// A word, less the punctuation of the sentence around it.
    #[inline(always)]
    fn bare(&self, start: usize) -> ValueAndEnd<'a> {
        let end = scan::find_any(self.text.as_bytes(), start, [b' ', b'\n', b'\t']);
        let mut word = self.text[start..end].trim_end_matches([',', ';']);
        if !word.contains(['(', '[']) {
            word = word.trim_end_matches([')', ']']);
        }
        (Raw::bare(word), end)
    }
}

impl<'a> Iterator for Pairs<'a> {
    type Item = Pair<'a>;

    #[inline]
    fn next(&mut self) -> Option<Pair<'a>> {
        let bytes = self.text.as_bytes();
        loop {
            let equals = scan::find_any(bytes, self.at, [b'=', b'\n']);
            if *bytes.get(equals)? != b'=' {
                return None;
            }
            let is_comparison = bytes.get(equals + 1) == Some(&b'=');
            if !is_comparison && let Some(start) = key_start(bytes, self.at, equals) {
                let pair = self.pair(start, equals);
                self.at = pair.end;
                return Some(pair);
            }
            self.at = equals + 1;
        }
    }
}

/// Where the key before `equals` starts, if it is a name that stands on its own and is not part of
/// a URL. It starts no earlier than `from`.
#[inline]
fn key_start(bytes: &[u8], from: usize, equals: usize) -> Option<usize> {
    let in_name = |byte: &&u8| {
        byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.' | b'/' | b'@')
    };
    let length = bytes[from..equals].iter().rev().take_while(in_name).count();
    let start = equals - length;
    let stands_apart =
        start == 0 || matches!(bytes[start - 1], b' ' | b'\t' | b'(' | b'[' | b'{' | b',');
    let is_name = bytes[start].is_ascii_alphabetic() || matches!(bytes[start], b'_' | b'@');
    if stands_apart && is_name { Some(start) } else { None }
}

pub fn visit(text: &str, visit: &mut Visit) -> Flow {
    for pair in Pairs::new(text) {
        if pair.is_block {
            let unindented = pair.value.text.replace("\n\t", "\n");
            visit(pair.key, Raw::text(unindented.trim_start_matches('\n')))?;
        } else if pair.value.is_object() || json::is_escaped_object(pair.value) {
            json::flatten(pair.key, pair.value, visit)?;
        } else {
            visit(pair.key, pair.value)?;
        }
    }
    MORE
}

/// The duration that a pair in `text` gives.
#[inline]
pub fn duration(text: &str) -> Option<Duration> {
    // Reading values costs more than looking at keys, and most lines have no such key.
    if !has_duration_key(text) {
        return None;
    }
    Pairs::new(text).find_map(|pair| DurationKey::of(pair.key)?.read(pair.value.text, None))
}

#[inline(always)]
fn has_duration_key(text: &str) -> bool {
    let bytes = text.as_bytes();
    let mut equals = scan::find_any(bytes, 0, [b'=']);
    while equals < bytes.len() {
        // The number may be in quotes.
        let before_number = bytes[equals + 1..].iter().take(2).any(u8::is_ascii_digit);
        if before_number
            && let Some(start) = key_start(bytes, 0, equals)
            && DurationKey::of(&text[start..equals]).is_some()
        {
            return true;
        }
        equals = scan::find_any(bytes, equals + 1, [b'=']);
    }
    false
}
