//! Replacing addresses and secrets with pseudonyms.
//!
//! It takes two readings. The first finds secrets by what is around them, and learns their values. The second
//! replaces those values wherever they stand. A pseudonym is a keyed hash, so one value gets the same one everywhere.
//! The key is random and is not saved.

mod addresses;
mod known;
mod named;
mod names;
mod parts;
mod shapes;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use percent_encoding::percent_decode_str;
use regex::bytes::Regex;
use serde::{Deserialize, Serialize};

pub use self::known::Known;
use self::names::{Secret, is_no_secret};
use crate::engine::base::expression::Expression;
use crate::engine::base::scan::clip;
use crate::engine::base::value::unescape;
use crate::engine::base::{Error, Result};
use crate::engine::format::MORE;
use crate::engine::index::Record;

const PSEUDONYM_DIGITS: usize = 10;

/// Where a value is of two kinds, the first names its pseudonym.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Kind {
    Key,
    Email,
    Ip,
    Secret,
    /// What one of the user's own patterns matches.
    Text,
}

impl Kind {
    const ALL: [Self; 5] = [Self::Key, Self::Email, Self::Ip, Self::Secret, Self::Text];

    pub fn name(self) -> &'static str {
        match self {
            Self::Key => "key",
            Self::Email => "email",
            Self::Ip => "ip",
            Self::Secret => "secret",
            Self::Text => "text",
        }
    }
}

struct Found {
    range: Range<usize>,
    kind: Kind,
}

fn ascii_regex(source: &str) -> Regex {
    Regex::new(&format!("(?-u){source}")).expect("the rules are tested")
}

/// Of each match, the first group that took part, or else all of it.
fn first_group<'t>(regex: &'t Regex, text: &'t str) -> impl Iterator<Item = Range<usize>> + 't {
    let matches = regex.captures_iter(text.as_bytes());
    matches.filter_map(|groups| {
        Some(groups.iter().skip(1).flatten().next().or(groups.get(0))?.range())
    })
}

/// A value without the escapes of JSON, URLs and CSV.
fn plain_form(written: &str) -> String {
    percent_decode_str(&unescape(written)).decode_utf8_lossy().replace("\"\"", "\"")
}

fn is_pseudonym(value: &str) -> bool {
    let Some((kind, hash)) = value.split_once('-') else { return false };
    let is_hash =
        hash.len() == PSEUDONYM_DIGITS && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_hash && Kind::ALL.iter().any(|known| known.name() == kind)
}

/// For the preview: how many of each kind were replaced, and a few of them with their pseudonyms.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Replaced(pub BTreeMap<Kind, (u64, BTreeMap<String, String>)>);

impl Replaced {
    const EXAMPLES: usize = 4;

    fn note(
        &mut self,
        kind: Kind,
        count: u64,
        examples: impl IntoIterator<Item = (String, String)>,
    ) {
        let (total, known) = self.0.entry(kind).or_default();
        *total += count;
        let room = Self::EXAMPLES.saturating_sub(known.len());
        known.extend(examples.into_iter().take(room));
    }

    pub fn absorb(&mut self, other: Self) {
        for (kind, (count, examples)) in other.0 {
            self.note(kind, count, examples);
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Redaction {
    key: u128,
    /// The user's own.
    patterns: Vec<Expression>,
}

/// A text in which secrets are looked for, with what is known about it.
#[derive(Clone, Copy)]
pub enum Text<'t> {
    Plain(&'t str),
    /// A field's name, and the text of its value.
    Field(&'t str, &'t str),
    Record(&'t Record<'t>),
}

impl<'t> Text<'t> {
    pub fn as_str(self) -> &'t str {
        match self {
            Self::Plain(text) | Self::Field(_, text) => text,
            Self::Record(record) => record.text,
        }
    }
}

impl Redaction {
    pub fn new<'p>(key: u128, patterns: impl IntoIterator<Item = &'p str>) -> Result<Self> {
        let compile = |pattern| {
            Expression::new(pattern).map_err(|error| {
                Error::new(format!("The pattern `{pattern}` cannot be used: {error}."))
            })
        };
        Ok(Self { key, patterns: patterns.into_iter().map(compile).collect::<Result<_>>()? })
    }

    /// A number that says nothing about the key.
    pub fn salt(&self) -> u64 {
        self.hash("")
    }

    fn hash(&self, value: &str) -> u64 {
        let mut hasher = DefaultHasher::new();
        (self.key, value).hash(&mut hasher);
        hasher.finish()
    }

    fn pseudonym(&self, written: &str, kind: Kind) -> String {
        let value = match addresses::from_host_name(written) {
            Some(address) if kind == Kind::Ip => address.to_string(),
            _ => plain_form(written).to_lowercase(),
        };
        let digits = self.hash(&value) >> (64 - 4 * PSEUDONYM_DIGITS);
        format!("{}-{digits:0PSEUDONYM_DIGITS$x}", kind.name())
    }

    /// What gives itself away, in no order.
    fn find(&self, source: Text) -> Vec<Found> {
        let text = source.as_str();
        let mut found = Vec::new();
        named::find(text, &mut found);
        shapes::find(text, &mut found);
        match source {
            Text::Plain(_) => {}
            Text::Field(name, _) => {
                if let Some(secret) = Secret::named(name) {
                    named::find_in_field(text, 0..text.len(), secret, &mut found);
                }
            }
            Text::Record(record) => find_in_fields(record, &mut found),
        }
        found.retain(|found| {
            text.get(found.range.clone()).is_some_and(|value| !is_no_secret(value))
        });
        addresses::find(text, &mut found);
        self.find_own(text, &mut found);
        found
    }

    fn find_own(&self, text: &str, found: &mut Vec<Found>) {
        let matches = self
            .patterns
            .iter()
            .filter_map(Expression::regex)
            .flat_map(|regex| regex.find_iter(text));
        found.extend(
            matches
                .filter(|own| !own.is_empty())
                .map(|own| Found { range: own.range(), kind: Kind::Text }),
        );
    }

    /// The first reading.
    pub fn learn(&self, source: Text, known: &mut Known) {
        for Found { range, kind } in self.find(source) {
            // The others are found by their form, wherever they are.
            if matches!(kind, Kind::Secret | Kind::Text) {
                known.learn(&source.as_str()[range], kind);
            }
        }
    }
}

/// Finds the values of fields with secret names, which in a table are far from those names.
fn find_in_fields(record: &Record, found: &mut Vec<Found>) {
    let text = record.text;
    let mut cells = Vec::new();
    let _ = record.format.fields(text, &mut |name, value| {
        let secret = Secret::named(name)
            .filter(|_| !value.text.starts_with('/') || !name.eq_ignore_ascii_case("pwd"));
        if secret.is_none() && !record.format.has_cells() {
            return MORE;
        }
        if let Some(range) = place_of(value.text, text) {
            cells.push((range, secret));
        }
        MORE
    });
    if record.format.has_cells() {
        // The delimiter ends a value that is not in quotes.
        for Found { range, .. } in found.iter_mut() {
            if let Some((cell, _)) = cells.iter().find(|(cell, _)| cell.contains(&range.start)) {
                range.end = range.end.min(cell.end);
            }
        }
    }
    for (range, secret) in cells {
        if let Some(secret) = secret {
            named::find_in_field(text, range, secret, found);
        }
    }
}

/// Where a field's value is in its record. A format lends a part of the record, unless it has undone CSV's quoting.
fn place_of(value: &str, record: &str) -> Option<Range<usize>> {
    let offset = value.as_ptr().addr().wrapping_sub(record.as_ptr().addr());
    if offset <= record.len() && value.len() <= record.len() - offset {
        return Some(offset..offset + value.len());
    }
    let written = value.replace('"', "\"\"");
    record.find(&written).map(|start| start..start + written.len())
}

/// The second reading.
#[derive(Clone, Copy)]
pub struct Redactor<'r> {
    pub redaction: &'r Redaction,
    pub known: &'r Known,
}

impl Redactor<'_> {
    pub fn plain(self, text: &str) -> String {
        self.apply(Text::Plain(text), &mut Replaced::default()).into_owned()
    }

    pub fn field(self, name: &str, value: &str) -> String {
        self.apply(Text::Field(name, value), &mut Replaced::default()).into_owned()
    }

    /// For the source of a regular expression, in which `token=(\w+)` holds no secret and `10\.0\.0\.1` does.
    pub fn regex(self, source: &str) -> String {
        let literal = source.replace("\\.", ".").replace("\\-", "-");
        let mut found = Vec::new();
        shapes::find(&literal, &mut found);
        addresses::find(&literal, &mut found);
        self.redaction.find_own(&literal, &mut found);
        self.known.find(&literal, &mut found);
        let mut redacted = source.to_owned();
        for Found { range, kind } in merged(&literal, found) {
            let value = &literal[range];
            let pseudonym = self.redaction.pseudonym(value, kind);
            for spelling in [regex::escape(value), value.replace('.', "\\."), value.to_owned()] {
                redacted = redacted.replace(&spelling, &pseudonym);
            }
        }
        redacted
    }

    pub fn apply<'t>(self, source: Text<'t>, replaced: &mut Replaced) -> Cow<'t, str> {
        let text = source.as_str();
        let mut found = self.redaction.find(source);
        self.known.find(text, &mut found);
        let found = merged(text, found);
        if found.is_empty() {
            return text.into();
        }
        let mut redacted = String::with_capacity(text.len());
        let mut copied = 0;
        for Found { range, kind } in found {
            let value = &text[range.clone()];
            let pseudonym = self.redaction.pseudonym(value, kind);
            let quote = if is_bare_in_json(text, &range) { "\"" } else { "" };
            redacted.extend([&text[copied..range.start], quote, &pseudonym, quote]);
            replaced.note(
                kind,
                1,
                std::iter::once_with(|| (clip(value, 60).to_owned(), pseudonym)),
            );
            copied = range.end;
        }
        (redacted + &text[copied..]).into()
    }
}

/// In order, and as one where they overlap. What has been replaced in an earlier report is left alone.
fn merged(text: &str, mut found: Vec<Found>) -> Vec<Found> {
    found.retain(|found| text.get(found.range.clone()).is_some_and(|value| !is_pseudonym(value)));
    found.sort_by_key(|found| (found.range.start, Reverse(found.range.end), found.kind));
    let mut merged: Vec<Found> = Vec::new();
    for next in found {
        match merged.last_mut() {
            Some(last) if next.range.start < last.range.end => {
                last.range.end = last.range.end.max(next.range.end)
            }
            _ => merged.push(next),
        }
    }
    merged
}

/// A pseudonym in place of a number needs quotes, or the record is JSON no more.
fn is_bare_in_json(text: &str, range: &Range<usize>) -> bool {
    let before = text[..range.start].trim_end();
    before.ends_with("\":")
        && !before.ends_with("\\\":")
        && text[range.end..].trim_start().starts_with([',', '}'])
}
