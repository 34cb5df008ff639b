//! The secrets that have been seen, so that each is found again where nothing else gives it away.
//!
//! A log can hold millions of session ids, and an automaton for that many takes gigabytes in each
//! worker. So only their hashes are kept, and a text is searched by the first bytes at each of its
//! positions.

use std::sync::LazyLock;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use regex::bytes::Regex;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::engine::base::to_json;

use super::names::SecretName;
use super::{Hit, SecretKind, ascii_regex, without_escapes};

/// A shorter value, such as the `1` of `pass=1`, stands all over a log by chance.
const SHORTEST: usize = 4;
/// From this length on, a mix of letters, digits or signs is no part of another word by chance.
const DISTINCT_MIXED: usize = 8;
/// From this length on, not even a value of letters alone or of digits alone is.
const DISTINCT: usize = 14;

const ESCAPED_IN_URLS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// The name of a field whose number was measured, so that it equals a PIN only by chance.
static ENDS_IN_MEASURE: LazyLock<Regex> = LazyLock::new(|| {
    let words = "duration|elapsed|latency|took|bytes|size|length|count|total|status|pid";
    let units = "[_.](?:ms|us|ns|seconds|time|port)";
    ascii_regex(&format!(r#"(?:{words}|{units})\w*\\?["']? ?[=:] ?\\?["']?$"#))
});

/// All is in lower case, because a search for a secret need not have its letter case.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct KnownSecrets {
    /// The lengths of the values that start with these bytes.
    lengths: FxHashMap<[u8; SHORTEST], Vec<u32>>,
    /// The kind of each value, by its hash.
    kinds: FxHashMap<u64, SecretKind>,
}

impl KnownSecrets {
    /// Learns `written` in each spelling that a log may give it.
    pub(super) fn learn(&mut self, written: &str, kind: SecretKind) {
        self.insert(written, kind);
        let has_one_spelling =
            written.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
        if has_one_spelling {
            return;
        }
        let plain = without_escapes(written);
        self.insert(&plain, kind);
        self.insert(to_json(&plain).trim_matches('"'), kind);
        self.insert(&utf8_percent_encode(&plain, ESCAPED_IN_URLS).to_string(), kind);
        // Where a value without quotes ends is a guess, and the secret may be only its first word.
        if kind == SecretKind::Secret
            && let Some((first, _)) = written.split_once([' ', ',', ';', '&', ']'])
        {
            self.insert(first, kind);
        }
    }

    fn insert(&mut self, value: &str, kind: SecretKind) {
        let lower = value.to_ascii_lowercase();
        let Some(start) = lower.as_bytes().first_chunk() else { return };
        // With `password=password`, every field of that name would lose its name.
        let is_short_word = lower.len() <= "passphrase".len()
            && lower.bytes().all(|byte| byte.is_ascii_lowercase());
        if is_short_word && SecretName::parse(&lower).is_some() {
            return;
        }
        self.add_length(*start, lower.len() as u32);
        self.add_kind(xxh3_64(lower.as_bytes()), kind);
    }

    fn add_length(&mut self, start: [u8; SHORTEST], length: u32) {
        let lengths = self.lengths.entry(start).or_default();
        if !lengths.contains(&length) {
            lengths.push(length);
        }
    }

    fn add_kind(&mut self, hash: u64, kind: SecretKind) {
        let known = self.kinds.entry(hash).or_insert(kind);
        *known = kind.min(*known);
    }

    pub fn merge(&mut self, other: Self) {
        for (start, lengths) in other.lengths {
            for length in lengths {
                self.add_length(start, length);
            }
        }
        for (hash, kind) in other.kinds {
            self.add_kind(hash, kind);
        }
    }

    pub(super) fn find(&self, text: &str, hits: &mut Vec<Hit>) {
        if self.kinds.is_empty() {
            return;
        }
        let lower = text.as_bytes().to_ascii_lowercase();
        for (start, first_bytes) in lower.windows(SHORTEST).enumerate() {
            let Some(lengths) = self.lengths.get(first_bytes) else { continue };
            for length in lengths {
                let end = start + *length as usize;
                let Some(value) = lower.get(start..end) else { continue };
                let Some(kind) = self.kinds.get(&xxh3_64(value)) else { continue };
                if !is_coincidence(&lower[..start], value, &lower[end..]) {
                    hits.push(Hit::new(start..end, *kind));
                }
            }
        }
    }
}

/// Whether `value` equals a secret by chance here: as a piece of a longer word, of a time or of
/// another number, or as a measurement.
fn is_coincidence(before: &[u8], value: &[u8], after: &[u8]) -> bool {
    let is_number = value.iter().all(u8::is_ascii_digit);
    let is_mixed = !is_number && !value.iter().all(u8::is_ascii_alphabetic);
    if value.len() >= DISTINCT || (is_mixed && value.len() >= DISTINCT_MIXED) {
        return false;
    }
    let follows_escape = matches!(before, [.., b'\\', _] | [.., b'%', _, _]);
    let starts_word = follows_escape || !before.last().is_some_and(u8::is_ascii_alphanumeric);
    let ends_word = !after.first().is_some_and(u8::is_ascii_alphanumeric);
    if !starts_word || !ends_word {
        return true;
    }
    if !is_number || value.len() >= DISTINCT_MIXED {
        return false;
    }
    let is_in_time = matches!(before, [.., b'0'..=b'9' | b'a'..=b'z', b'-' | b'.' | b'/'])
        || matches!(after, [b'-' | b':' | b'.' | b'/', b'0'..=b'9', ..]);
    is_in_time || ENDS_IN_MEASURE.is_match(before)
}
