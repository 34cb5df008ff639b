//! Walking JSON without building it.
//!
//! serde_json takes ten times as long as reading the file does. These iterators allocate nothing, do not recurse,
//! and stop quietly at damage, so a line that was cut short still gives what it has.

use crate::engine::format::{Flow, MORE, Visit};
use crate::engine::limits;
use crate::engine::scan::{after_brackets, closing_quote, find_any};
use crate::engine::value::{Raw, unescape};

#[inline(always)]
fn skip_space(bytes: &[u8], mut at: usize) -> usize {
    while bytes.get(at).is_some_and(|byte| *byte <= b' ') {
        at += 1;
    }
    at
}

/// The value that starts at `at`, and where it ends.
#[inline(always)]
fn value_at(text: &str, at: usize) -> Option<(Raw<'_>, usize)> {
    let bytes = text.as_bytes();
    match *bytes.get(at)? {
        b'"' => {
            let end = closing_quote(bytes, at + 1)?;
            Some((Raw::escaped(text.get(at + 1..end)?), end + 1))
        }
        b'{' | b'[' => {
            let end = after_brackets(bytes, at)?;
            Some((Raw::json(text.get(at..end)?), end))
        }
        _ => {
            let end = find_any(bytes, at, [b',', b'}', b']']);
            (end > at).then_some(())?;
            Some((Raw::json(text.get(at..end)?.trim_ascii_end()), end))
        }
    }
}

/// The keys and values of the object at the start of a text.
pub struct Members<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Members<'a> {
    #[inline(always)]
    pub fn new(text: &'a str) -> Self {
        Self { text, at: if text.as_bytes().first() == Some(&b'{') { 0 } else { text.len() } }
    }

    /// The object's length, once all its members have been read; `None` if it is damaged.
    pub fn length(&self) -> Option<usize> {
        let bytes = self.text.as_bytes();
        let at = skip_space(bytes, self.at.max(1));
        (bytes.get(at) == Some(&b'}')).then_some(at + 1)
    }

    pub fn get(mut self, name: &str) -> Option<Raw<'a>> {
        self.find(|(key, _)| *key == name).map(|(_, value)| value)
    }
}

impl<'a> Iterator for Members<'a> {
    type Item = (&'a str, Raw<'a>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let bytes = self.text.as_bytes();
        let separator = skip_space(bytes, self.at);
        (self.at == 0 || *bytes.get(separator)? == b',').then_some(())?;
        let quote = skip_space(bytes, separator + 1);
        (*bytes.get(quote)? == b'"').then_some(())?;
        let key_end = closing_quote(bytes, quote + 1)?;
        let colon = skip_space(bytes, key_end + 1);
        (*bytes.get(colon)? == b':').then_some(())?;
        let (value, end) = value_at(self.text, skip_space(bytes, colon + 1))?;
        self.at = end;
        Some((self.text.get(quote + 1..key_end)?, value))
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
        (self.at == 0 || *bytes.get(separator)? == b',').then_some(())?;
        let (value, end) = value_at(self.text, skip_space(bytes, separator + 1))?;
        self.at = end;
        Some(value)
    }
}

/// Visits `value` as the field `name` or, if it is an object, its members as `name.key`.
#[inline]
pub fn flatten(name: &str, value: Raw, visit: &mut Visit) -> Flow {
    if value.is_object() || name == "attributes" {
        flatten_under(&mut unescape(name).into_owned(), value, 0, visit)
    } else if name.as_bytes().contains(&b'\\') {
        visit(&unescape(name), value)
    } else {
        visit(name, value)
    }
}

fn flatten_under(path: &mut String, value: Raw, depth: usize, visit: &mut Visit) -> Flow {
    let mut members = Members::new(value.text).take_while(|_| value.is_object()).chain(attributes(value)).peekable();
    if depth == limits::NESTING || members.peek().is_none() {
        return visit(path, value);
    }
    let length = path.len();
    for (key, value) in members {
        path.truncate(length);
        path.push('.');
        path.push_str(&unescape(key));
        flatten_under(path, value, depth + 1, visit)?;
    }
    MORE
}

/// OpenTelemetry writes a map as `[{"key": "a", "value": {"stringValue": "b"}}]`.
fn attributes(value: Raw<'_>) -> impl Iterator<Item = (&str, Raw<'_>)> {
    Elements::new(value.text).map_while(|pair| {
        let (kind, value) = Members::new(Members::new(pair.text).get("value")?.text).next()?;
        let value = if kind == "intValue" { Raw::bare(value.text) } else { value };
        Some((Members::new(pair.text).get("key").filter(|_| kind.ends_with("Value"))?.text, value))
    })
}
