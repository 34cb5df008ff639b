//! Walking JSON without building it.
//!
//! serde_json takes ten times as long as reading the file does. These iterators allocate nothing, do not recurse,
//! and stop quietly at damage, so a line that was cut short still gives what it has.

use super::recent::{Key, RecentKeys};
use crate::engine::base::limits;
use crate::engine::base::scan::{after_brackets, closing_quote, find_any};
use crate::engine::base::value::{Raw, unescape};
use crate::engine::format::{Flow, MORE, Visit};

#[inline(always)]
fn skip_space(bytes: &[u8], mut at: usize) -> usize {
    while bytes.get(at).is_some_and(|byte| *byte <= b' ') {
        at += 1;
    }
    at
}

/// Where a value is, without its quotes. Most are only passed over, and cutting a `str` costs more than finding them.
#[derive(Clone, Copy)]
pub struct Place {
    start: usize,
    end: usize,
    quoted: bool,
}

impl Place {
    /// The value that starts at `at`.
    #[inline(always)]
    fn find(bytes: &[u8], at: usize) -> Option<Self> {
        match *bytes.get(at)? {
            b'"' => Some(Self { start: at + 1, end: closing_quote(bytes, at + 1)?, quoted: true }),
            b'{' | b'[' => Some(Self { start: at, end: after_brackets(bytes, at)?, quoted: false }),
            _ => {
                let end = find_any(bytes, at, [b',', b'}', b']']);
                (end > at).then_some(Self { start: at, end, quoted: false })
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
    let at = if *bytes.get(at)? == mark {
        at
    } else {
        Some(skip_space(bytes, at)).filter(|at| bytes.get(*at) == Some(&mark))?
    };
    Some(at + 1)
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

    /// Where the members that were read end.
    #[inline(always)]
    pub fn position(&self) -> usize {
        self.at
    }

    /// The object's length, once all its members have been read; `None` if it is damaged.
    pub fn length(&self) -> Option<usize> {
        let bytes = self.text.as_bytes();
        let at = skip_space(bytes, self.at.max(1));
        (bytes.get(at) == Some(&b'}')).then_some(at + 1)
    }

    pub fn get(mut self, name: &str) -> Option<Raw<'a>> {
        loop {
            let (key, value) = self.next_places()?;
            if key.bytes(self.text) == name.as_bytes() {
                return Some(value.raw(self.text));
            }
        }
    }

    /// The next key's name, and where its value is. `key` is the one before, and becomes this one.
    #[inline(always)]
    pub fn next_known<'k>(
        &mut self,
        recent: &'k RecentKeys,
        key: &mut &'k Key,
    ) -> Option<(&'a [u8], Place)> {
        let (bytes, at) = (self.text.as_bytes(), self.at);
        *key = match recent.recognise(bytes, at, key) {
            Some(key) if at == 0 || bytes[at] == b',' => key,
            _ => learn_key(bytes, at, recent)?,
        };
        let value = Place::find(bytes, skip_space(bytes, at + key.length.get()))?;
        self.at = value.after();
        Some((&bytes[at + key.name_start.get()..at + key.name_end.get()], value))
    }

    /// Where the next key and its value are.
    #[inline(always)]
    fn next_places(&mut self) -> Option<(Place, Place)> {
        let bytes = self.text.as_bytes();
        let (key, after_colon) = key_at(bytes, self.at)?;
        let value = Place::find(bytes, skip_space(bytes, after_colon))?;
        self.at = value.after();
        Some((key, value))
    }
}

/// The key of the member that follows `at`, and the position after its colon.
#[inline(always)]
fn key_at(bytes: &[u8], at: usize) -> Option<(Place, usize)> {
    let start = after_mark(bytes, after_mark(bytes, at, if at == 0 { b'{' } else { b',' })?, b'"')?;
    let key = Place { start, end: closing_quote(bytes, start)?, quoted: true };
    Some((key, after_mark(bytes, key.after(), b':')?))
}

#[inline(never)]
fn learn_key<'k>(bytes: &[u8], at: usize, recent: &'k RecentKeys) -> Option<&'k Key> {
    let (key, after_colon) = key_at(bytes, at)?;
    Some(recent.learn(&bytes[at..], key.start - at..key.end - at, after_colon - at))
}

impl<'a> Iterator for Members<'a> {
    type Item = (&'a str, Raw<'a>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let (key, value) = self.next_places()?;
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
        (self.at == 0 || *bytes.get(separator)? == b',').then_some(())?;
        let value = Place::find(bytes, skip_space(bytes, separator + 1))?;
        self.at = value.after();
        Some(value.raw(self.text))
    }
}

/// Visits `value` as the field `name` or, if it is an object, its members as `name.key`.
#[inline(always)]
pub fn flatten(name: &str, value: Raw, visit: &mut Visit) -> Flow {
    if value.is_object() || name == "attributes" {
        flatten_under(&mut unescape(name).into_owned(), value, 0, visit)
    } else if name.bytes().any(|byte| byte == b'\\') {
        visit(&unescape(name), value)
    } else {
        visit(name, value)
    }
}

fn flatten_under(path: &mut String, value: Raw, depth: usize, visit: &mut Visit) -> Flow {
    if !value.text.starts_with(['{', '[']) {
        return visit(path, value);
    }
    let mut members = Members::new(value.text)
        .take_while(|_| value.is_object())
        .chain(attributes(value))
        .peekable();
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
