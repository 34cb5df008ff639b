//! Replacing addresses and secrets with pseudonyms.
//!
//! It takes two passes over the records. In the first, [`Redaction`] finds secrets by what is
//! around them, and learns their values. In the second, [`Redactor`] replaces those values wherever
//! they stand. A pseudonym is a keyed hash, so one value gets the same one everywhere. The key is
//! random and is not saved.

mod addresses;
mod cookies;
mod fields;
mod harmless;
mod headers;
mod known;
mod named;
mod names;
mod quotes;
mod redactor;
mod shapes;
mod sql;
#[cfg(test)]
mod tests;
mod urls;
mod values;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use percent_encoding::percent_decode_str;
use regex::bytes::Regex;
use serde::{Deserialize, Serialize};

use crate::engine::base::escapes::unescape;
use crate::engine::base::expression::Expression;
use crate::engine::base::{Error, Result};
use crate::engine::index::Record;

pub use self::known::KnownSecrets;
pub use self::redactor::{Redactor, Replaced};

/// With 40 bits, two of a million values are unlikely to share a pseudonym.
const PSEUDONYM_DIGITS: usize = 10;

/// Where a value is of two kinds, the first names its pseudonym.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum SecretKind {
    Key,
    Email,
    Ip,
    Secret,
    /// What one of the user's own patterns matches.
    Text,
}

impl SecretKind {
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

/// A part of a text that is to be replaced.
#[derive(Clone)]
struct Hit {
    range: Range<usize>,
    kind: SecretKind,
    /// It is probably harmless, like the `dark` of a cookie `theme=dark`. It is replaced here to be
    /// safe, but the same word elsewhere is left alone.
    is_doubtful: bool,
}

impl Hit {
    fn new(range: Range<usize>, kind: SecretKind) -> Self {
        Self { range, kind, is_doubtful: false }
    }

    fn secret(range: Range<usize>) -> Self {
        Self::new(range, SecretKind::Secret)
    }
}

/// A text in which secrets are looked for, with what is known about it.
#[derive(Clone, Copy)]
pub enum Passage<'t> {
    Plain(&'t str),
    Field { name: &'t str, value: &'t str },
    Record(&'t Record<'t>),
}

impl<'t> Passage<'t> {
    pub fn text(self) -> &'t str {
        match self {
            Self::Plain(text) => text,
            Self::Field { value, .. } => value,
            Self::Record(record) => record.text,
        }
    }
}

/// The user's request to redact a report.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Redaction {
    key: u128,
    own_patterns: Vec<Expression>,
}

impl Redaction {
    pub fn new<'p>(key: u128, patterns: impl IntoIterator<Item = &'p str>) -> Result<Self> {
        let mut own_patterns = Vec::new();
        for pattern in patterns {
            let compiled = Expression::new(pattern).map_err(|error| {
                Error::new(format!("The pattern `{pattern}` cannot be used: {error}."))
            })?;
            own_patterns.push(compiled);
        }
        Ok(Self { key, own_patterns })
    }

    /// The first pass: adds the secrets of `passage` to `known`.
    pub fn learn(&self, passage: Passage, known: &mut KnownSecrets) {
        for hit in self.find(passage) {
            // Addresses and keys are found by their form, wherever they are.
            let needs_context = matches!(hit.kind, SecretKind::Secret | SecretKind::Text);
            if needs_context && !hit.is_doubtful {
                known.learn(&passage.text()[hit.range], hit.kind);
            }
        }
    }

    /// A number that depends on the key, and says nothing about it.
    pub fn salt(&self) -> u64 {
        self.hash("")
    }

    fn hash(&self, value: &str) -> u64 {
        let mut hasher = DefaultHasher::new();
        (self.key, value).hash(&mut hasher);
        hasher.finish()
    }

    fn pseudonym(&self, written: &str, kind: SecretKind) -> String {
        let value = match addresses::from_host_name(written) {
            Some(address) if kind == SecretKind::Ip => address.to_string(),
            _ => without_escapes(written).to_lowercase(),
        };
        let digits = self.hash(&value) >> (64 - 4 * PSEUDONYM_DIGITS);
        format!("{}-{digits:0PSEUDONYM_DIGITS$x}", kind.name())
    }

    /// What gives itself away by its form, its name or its place. The hits are in no order.
    fn find(&self, passage: Passage) -> Vec<Hit> {
        let text = passage.text();
        let mut hits = Vec::new();
        named::find(text, &mut hits);
        shapes::find(text, &mut hits);
        urls::find(text, &mut hits);
        sql::find(text, &mut hits);
        match passage {
            Passage::Plain(_) => {}
            Passage::Field { name, .. } => fields::find_in_value(name, text, &mut hits),
            Passage::Record(record) => fields::find_in_record(record, &mut hits),
        }
        hits.retain(|hit| {
            text.get(hit.range.clone()).is_some_and(|value| !harmless::is_placeholder(value))
        });
        addresses::find(text, &mut hits);
        self.find_own_patterns(text, &mut hits);
        hits
    }

    fn find_own_patterns(&self, text: &str, hits: &mut Vec<Hit>) {
        for regex in self.own_patterns.iter().filter_map(Expression::regex) {
            for found in regex.find_iter(text).filter(|found| !found.is_empty()) {
                hits.push(Hit::new(found.range(), SecretKind::Text));
            }
        }
    }
}

fn is_pseudonym(value: &str) -> bool {
    let Some((kind, hash)) = value.split_once('-') else { return false };
    let is_hash =
        hash.len() == PSEUDONYM_DIGITS && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_hash && SecretKind::ALL.iter().any(|known| known.name() == kind)
}

/// A value without the escapes of JSON, URLs and CSV.
fn without_escapes(written: &str) -> String {
    percent_decode_str(&unescape(written)).decode_utf8_lossy().replace("\"\"", "\"")
}

fn ascii_regex(source: &str) -> Regex {
    Regex::new(&format!("(?-u){source}")).expect("the rules are tested")
}

/// Of each match, the first group that took part, or else all of it.
fn first_groups<'t>(regex: &'t Regex, text: &'t str) -> impl Iterator<Item = Range<usize>> + 't {
    regex.captures_iter(text.as_bytes()).filter_map(|groups| {
        let first = groups.iter().skip(1).flatten().next();
        Some(first.or(groups.get(0))?.range())
    })
}

/// Whether `word` is in a list whose words are separated by spaces, in any letter case.
fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}
