//! `key=value` pairs: klog's structured bodies, logfmt, and pairs in the middle of a sentence.

use super::durations::DurationKey;
use super::{Flow, MORE, Visit, json};
use crate::engine::base::scan;
use crate::engine::base::time::Duration;
use crate::engine::base::value::Raw;

pub struct Pair<'a> {
    pub key: &'a str,
    pub value: Raw<'a>,
    /// Where the key starts and the value ends.
    pub start: usize,
    pub end: usize,
    /// A klog `key=<` block, whose lines each start with a tab.
    block: bool,
}

/// The pairs on the first line of `text`, and on the lines that their values span.
pub struct Pairs<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Pairs<'a> {
    #[inline]
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    #[inline]
    fn value(&self, start: usize) -> (Raw<'a>, usize, bool) {
        let (text, bytes) = (self.text, self.text.as_bytes());
        let word_end = || scan::find_any(bytes, start, [b' ', b'\n', b'\t']);
        let enclosed = match bytes.get(start) {
            Some(b'"') => scan::closing_quote(bytes, start + 1)
                .map(|end| (Raw::escaped(&text[start + 1..end]), end + 1, false)),
            Some(b'<') if bytes.get(start + 1) == Some(&b'\n') => {
                text[start + 1..].find("\n >").map(|length| {
                    (Raw::text(&text[start + 1..start + 1 + length]), start + length + 4, true)
                })
            }
            Some(b'\'') => Some(scan::find_any(bytes, start + 1, [b'\'', b'\n']))
                .filter(|end| bytes.get(*end) == Some(&b'\''))
                .map(|end| (Raw::text(&text[start + 1..end]), end + 1, false)),
            _ => self.bracketed(start).map(|(value, end)| (value, end, false)),
        };
        enclosed.unwrap_or_else(|| {
            let word = text[start..word_end()].trim_end_matches([',', ';']);
            let word =
                if word.contains(['(', '[']) { word } else { word.trim_end_matches([')', ']']) };
            (Raw::bare(word), word_end(), false)
        })
    }

    /// JSON, or Go's `{Name:a Port:80}`, `map[a:b]` and `&Pod{…}`, all of which may hold spaces.
    #[inline]
    fn bracketed(&self, start: usize) -> Option<(Raw<'a>, usize)> {
        let bytes = self.text.as_bytes();
        let open = scan::find_any(bytes, start, [b' ', b'\n', b'{', b'[']);
        matches!(bytes.get(open)?, b'{' | b'[').then_some(())?;
        // Bounding the search keeps a line of unclosed brackets from taking quadratic time.
        let end = scan::after_brackets(&bytes[..bytes.len().min(open + (64 << 10))], open)?;
        let value = &self.text[start..end];
        let is_json =
            value.starts_with("{\"") || value.starts_with("[\"") || value.starts_with("[{\"");
        matches!(bytes.get(end), None | Some(b' ' | b'\n' | b','))
            .then(|| (if is_json { Raw::json(value) } else { Raw::text(value) }, end))
    }
}

impl<'a> Iterator for Pairs<'a> {
    type Item = Pair<'a>;

    #[inline]
    fn next(&mut self) -> Option<Pair<'a>> {
        let bytes = self.text.as_bytes();
        loop {
            let equals = scan::find_any(bytes, self.at, [b'=', b'\n']);
            (*bytes.get(equals)? == b'=').then_some(())?;
            let start = key_start(bytes, self.at, equals);
            self.at = equals + 1;
            if let Some(start) = start.filter(|_| bytes.get(equals + 1) != Some(&b'=')) {
                let (value, end, block) = self.value(equals + 1);
                self.at = end;
                return Some(Pair { key: &self.text[start..equals], value, start, end, block });
            }
        }
    }
}

/// Where the key before `equals` starts, if it is a name that stands on its own and is not part of a URL.
#[inline]
fn key_start(bytes: &[u8], from: usize, equals: usize) -> Option<usize> {
    let in_name = |byte: &&u8| {
        byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.' | b'/' | b'@')
    };
    let start = equals - bytes[from..equals].iter().rev().take_while(in_name).count();
    let apart = start == 0 || matches!(bytes[start - 1], b' ' | b'\t' | b'(' | b'[' | b'{' | b',');
    (apart && (bytes[start].is_ascii_alphabetic() || matches!(bytes[start], b'_' | b'@')))
        .then_some(start)
}

pub fn visit(text: &str, visit: &mut Visit) -> Flow {
    for pair in Pairs::new(text) {
        if pair.block {
            visit(
                pair.key,
                Raw::text(pair.value.text.replace("\n\t", "\n").trim_start_matches('\n')),
            )?;
        } else if pair.value.is_object() {
            json::flatten(pair.key, pair.value, visit)?;
        } else {
            visit(pair.key, pair.value)?;
        }
    }
    MORE
}

/// The duration that a pair in `text` gives, in nanoseconds.
#[inline]
pub fn duration(text: &str) -> Option<Duration> {
    let bytes = text.as_bytes();
    let mut equals = scan::find_any(bytes, 0, [b'=']);
    // Reading values costs more than looking at keys, and most lines have no such key.
    while equals < bytes.len() {
        let before_number = bytes[equals + 1..].iter().take(2).any(u8::is_ascii_digit);
        if before_number
            && key_start(bytes, 0, equals)
                .is_some_and(|start| DurationKey::of(&text[start..equals]).is_some())
        {
            return Pairs::new(text)
                .find_map(|pair| DurationKey::of(pair.key)?.read(pair.value.text, None));
        }
        equals = scan::find_any(bytes, equals + 1, [b'=']);
    }
    None
}
