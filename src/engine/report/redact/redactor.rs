//! The second pass: putting pseudonyms in place of what was found.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::engine::base::scan::clip;

use super::{
    Hit, KnownSecrets, Passage, Redaction, SecretKind, addresses, is_pseudonym, shapes, urls,
};

/// The preview has room for so many examples of each kind, of so many bytes each.
const MOST_EXAMPLES: usize = 4;
const EXAMPLE_BYTES: usize = 60;

/// What was replaced, for the preview.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Replaced(pub BTreeMap<SecretKind, ReplacedKind>);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ReplacedKind {
    pub count: u64,
    /// A few of the values, each with its pseudonym.
    pub examples: BTreeMap<String, String>,
}

impl Replaced {
    fn add(&mut self, kind: SecretKind, value: &str, pseudonym: String) {
        let replaced = self.0.entry(kind).or_default();
        replaced.count += 1;
        if replaced.examples.len() < MOST_EXAMPLES {
            replaced.examples.insert(clip(value, EXAMPLE_BYTES).to_owned(), pseudonym);
        }
    }

    pub fn merge(&mut self, other: Self) {
        for (kind, more) in other.0 {
            let replaced = self.0.entry(kind).or_default();
            replaced.count += more.count;
            let room = MOST_EXAMPLES.saturating_sub(replaced.examples.len());
            replaced.examples.extend(more.examples.into_iter().take(room));
        }
    }
}

#[derive(Clone, Copy)]
pub struct Redactor<'r> {
    pub redaction: &'r Redaction,
    pub known: &'r KnownSecrets,
}

impl Redactor<'_> {
    /// Redacts `passage`, and counts in `replaced` what it has replaced.
    pub fn apply<'t>(self, passage: Passage<'t>, replaced: &mut Replaced) -> Cow<'t, str> {
        self.replace(passage.text(), &self.hits(passage), replaced)
    }

    pub fn plain(self, text: &str) -> String {
        self.apply(Passage::Plain(text), &mut Replaced::default()).into_owned()
    }

    pub fn field(self, name: &str, value: &str) -> String {
        self.apply(Passage::Field { name, value }, &mut Replaced::default()).into_owned()
    }

    /// Redacts the source of a regular expression. There `token=(\w+)` holds no secret, and
    /// `10\.0\.0\.1` does.
    pub fn regex(self, source: &str) -> String {
        let literal = source.replace("\\.", ".").replace("\\-", "-");
        let mut hits = Vec::new();
        shapes::find(&literal, &mut hits);
        urls::find(&literal, &mut hits);
        addresses::find(&literal, &mut hits);
        self.redaction.find_own_patterns(&literal, &mut hits);
        self.known.find(&literal, &mut hits);

        let mut redacted = source.to_owned();
        for hit in without_overlaps(&literal, hits) {
            let value = &literal[hit.range];
            let pseudonym = self.redaction.pseudonym(value, hit.kind);
            for spelling in [regex::escape(value), value.replace('.', "\\."), value.to_owned()] {
                redacted = redacted.replace(&spelling, &pseudonym);
            }
        }
        redacted
    }

    fn hits(self, passage: Passage) -> Vec<Hit> {
        let mut hits = self.redaction.find(passage);
        self.known.find(passage.text(), &mut hits);
        without_overlaps(passage.text(), hits)
    }

    fn replace<'t>(self, text: &'t str, hits: &[Hit], replaced: &mut Replaced) -> Cow<'t, str> {
        if hits.is_empty() {
            return Cow::Borrowed(text);
        }
        let mut redacted = String::with_capacity(text.len());
        let mut copied = 0;
        for Hit { range, kind, .. } in hits {
            let value = &text[range.clone()];
            let pseudonym = self.redaction.pseudonym(value, *kind);
            // A pseudonym in place of a number needs quotes, or the record is JSON no more.
            let quote = if is_bare_in_json(text, range) { "\"" } else { "" };
            redacted.extend([&text[copied..range.start], quote, &pseudonym, quote]);
            replaced.add(*kind, value, pseudonym);
            copied = range.end;
        }
        redacted.push_str(&text[copied..]);
        Cow::Owned(redacted)
    }
}

/// Sorts the hits and joins those that overlap. The pseudonyms of an earlier report are left alone.
fn without_overlaps(text: &str, mut hits: Vec<Hit>) -> Vec<Hit> {
    hits.retain(|hit| text.get(hit.range.clone()).is_some_and(|value| !is_pseudonym(value)));
    hits.sort_by_key(|hit| (hit.range.start, Reverse(hit.range.end), hit.kind));
    let mut joined: Vec<Hit> = Vec::new();
    for next in hits {
        match joined.last_mut() {
            Some(last) if next.range.start < last.range.end => {
                last.range.end = last.range.end.max(next.range.end);
            }
            _ => joined.push(next),
        }
    }
    joined
}

/// Whether `range` is a value without quotes, in a JSON object or after a string in an array.
fn is_bare_in_json(text: &str, range: &Range<usize>) -> bool {
    let before = text[..range.start].trim_end();
    let after = text[range.end..].trim_start();
    let follows = |end: &str| before.strip_suffix(end).is_some_and(|rest| !rest.ends_with('\\'));
    (follows("\":") && after.starts_with([',', '}'])) || (follows("\",") && after.starts_with(']'))
}
