//! The Common Event Format: `CEF:0|VENDOR|PRODUCT|VERSION|CLASS|NAME|SEVERITY|key=value …`, alone
//! or after a syslog header.

use std::borrow::Cow;

use super::{Flow, Format, Header, MORE, Visit, syslog, visit_present};
use crate::engine::base::level::Level;
use crate::engine::base::scan::{clip, first_line};
use crate::engine::base::time::Stamp;
use crate::engine::base::value::Raw;

const MARK: &str = "CEF:";
/// No syslog header is longer, and the bound spares a search of every foreign line to its end.
const LONGEST_PREFIX: usize = 120;

pub struct Cef;

struct Event<'a> {
    host: &'a str,
    /// That of the syslog header.
    stamp: Option<Stamp>,
    /// The vendor, the product, its version and the event's class.
    origin: [&'a str; 4],
    name: &'a str,
    severity: &'a str,
    extension: &'a str,
}

fn parse(record: &str) -> Option<Event<'_>> {
    let start = clip(record, LONGEST_PREFIX);
    let first_bar = memchr::memchr(b'|', start.as_bytes())?;
    let (prefix, version) = start[..first_bar].rsplit_once(MARK)?;
    version.trim_start().parse::<u8>().ok()?;

    let line = first_line(record);
    let mut rest = &line[line.len().min(first_bar + 1)..];
    let mut next = || {
        let bar = find_unescaped(rest, '|')?;
        let part = &rest[..bar];
        rest = &rest[bar + 1..];
        Some(part)
    };
    let origin = [next()?, next()?, next()?, next()?];
    let name = next()?;
    let severity = next()?;
    let header = if prefix.is_empty() { None } else { syslog::parse(line) };
    let host = header.as_ref().map_or("", |header| header.host);
    Some(Event {
        host,
        stamp: header.map(|header| header.stamp),
        origin,
        name,
        severity,
        extension: rest,
    })
}

fn find_unescaped(text: &str, wanted: char) -> Option<usize> {
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        if character == wanted {
            return Some(at);
        }
        if character == '\\' {
            characters.next();
        }
    }
    None
}

/// Keys and values. A value runs up to the next key, even across spaces.
fn pairs(mut text: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let equals = find_unescaped(text, '=')?;
        let key = text[..equals].trim();
        let rest = &text[equals + 1..];
        let end = end_of_value(rest);
        text = &rest[end..];
        Some((key, rest[..end].trim_end()))
    })
}

/// At the space before the next key. Some devices do not escape an `=` within a URL.
fn end_of_value(text: &str) -> usize {
    let mut from = 0;
    while let Some(equals) = find_unescaped(&text[from..], '=') {
        let before_key = text[..from + equals]
            .trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "_.".contains(c));
        if before_key.ends_with(' ') && before_key.len() < from + equals {
            return before_key.len();
        }
        from += equals + 1;
    }
    text.len()
}

fn unescape(text: &str) -> Cow<'_, str> {
    if !text.contains('\\') {
        return text.into();
    }
    let mut plain = String::with_capacity(text.len());
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        if character != '\\' {
            plain.push(character);
            continue;
        }
        match characters.next() {
            Some('n') => plain.push('\n'),
            Some('r') => plain.push('\r'),
            Some(escaped @ ('=' | '|' | '\\')) => plain.push(escaped),
            other => plain.extend(std::iter::once(character).chain(other)),
        }
    }
    plain.into()
}

fn level(severity: &str) -> Option<Level> {
    match (severity.parse::<u8>(), severity) {
        (Ok(0..=3), _) | (_, "Low") => Some(Level::Info),
        (Ok(4..=6), _) | (_, "Medium") => Some(Level::Warn),
        (Ok(7..=8), _) | (_, "High") => Some(Level::Error),
        (Ok(9..=10), _) | (_, "Very-High") => Some(Level::Fatal),
        _ => None,
    }
}

impl Format for Cef {
    fn header(&self, line: &str) -> Option<Header> {
        let event = parse(line)?;
        let received = pairs(event.extension).find(|(key, _)| *key == "rt");
        let stamp = received.and_then(|(_, time)| Stamp::from_value(time)).or(event.stamp);
        Some(Header { stamp, level: level(event.severity), ..Header::default() })
    }

    fn message<'a>(&self, record: &'a str) -> Cow<'a, str> {
        unescape(parse(record).map_or(record, |event| event.name))
    }

    fn fields(&self, record: &str, visit: &mut Visit) -> Flow {
        let Some(event) = parse(record) else { return MORE };
        let origin = ["vendor", "product", "version", "class"].into_iter().zip(event.origin);
        let header = origin.chain([("severity", event.severity), ("host", event.host)]);
        for (name, value) in header.chain(pairs(event.extension)) {
            visit_present(name, Raw::bare(&unescape(value)), visit)?;
        }
        MORE
    }

    fn runs_on(&self) -> bool {
        false
    }
}
