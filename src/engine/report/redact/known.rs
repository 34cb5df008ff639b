//! The secrets that have been seen, so that each is found again where nothing else gives it away.
//!
//! A log can hold millions of session ids, and an automaton for that many takes gigabytes in each worker. So only
//! their hashes are kept, and a text is searched by the first bytes at each of its positions.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::names::Secret;
use super::{Found, Kind, plain_form};
use crate::engine::base::to_json;

/// A shorter value, such as the `1` of `pass=1`, stands all over a log by chance.
const SHORTEST: usize = 4;
/// From this length on, a value is no part of another word by chance; from the second, not even if it is all letters.
const DISTINCT_MIXED: usize = 8;
const DISTINCT: usize = 14;

const ESCAPED_IN_URLS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// All in lower case, because a search for a secret need not have its letter case.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Known {
    /// The lengths of the values that start with these bytes.
    lengths: FxHashMap<[u8; SHORTEST], Vec<u32>>,
    kinds: FxHashMap<u64, Kind>,
}

impl Known {
    /// Learns `written` in each spelling that a log may give it.
    pub(super) fn learn(&mut self, written: &str, kind: Kind) {
        self.insert(written, kind);
        if written.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte)) {
            return;
        }
        let plain = plain_form(written);
        self.insert(&plain, kind);
        self.insert(to_json(&plain).trim_matches('"'), kind);
        self.insert(&utf8_percent_encode(&plain, ESCAPED_IN_URLS).to_string(), kind);
        // Where a value without quotes ends is a guess, and the secret may have been only its first word.
        if let Some((first, _)) =
            written.split_once([' ', ',', ';', '&']).filter(|_| kind == Kind::Secret)
        {
            self.insert(first, kind);
        }
    }

    fn insert(&mut self, value: &str, kind: Kind) {
        let lower = value.to_ascii_lowercase();
        let Some(start) = lower.as_bytes().first_chunk() else { return };
        // With `password=password`, every field of that name would lose its name.
        if lower.bytes().all(|byte| byte.is_ascii_lowercase())
            && lower.len() <= "passphrase".len()
            && Secret::named(&lower).is_some()
        {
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

    fn add_kind(&mut self, hash: u64, kind: Kind) {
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

    pub(super) fn find(&self, text: &str, found: &mut Vec<Found>) {
        if self.kinds.is_empty() {
            return;
        }
        let lower = text.as_bytes().to_ascii_lowercase();
        for (start, bytes) in lower.windows(SHORTEST).enumerate() {
            for length in self.lengths.get(bytes).into_iter().flatten() {
                let range = start..start + *length as usize;
                let Some(kind) =
                    lower.get(range.clone()).and_then(|value| self.kinds.get(&xxh3_64(value)))
                else {
                    continue;
                };
                if is_no_accident(&lower[..start], &lower[range.clone()], &lower[range.end..]) {
                    found.push(Found { range, kind: *kind });
                }
            }
        }
    }
}

/// Whether `value` is the secret here, and not a piece of a longer word, number or time.
fn is_no_accident(before: &[u8], value: &[u8], after: &[u8]) -> bool {
    let is_number = value.iter().all(u8::is_ascii_digit);
    let is_mixed = !is_number && !value.iter().all(u8::is_ascii_alphabetic);
    if value.len() >= DISTINCT || (is_mixed && value.len() >= DISTINCT_MIXED) {
        return true;
    }
    let follows_escape = matches!(before, [.., b'\\', _] | [.., b'%', _, _]);
    let starts_word = follows_escape || !before.last().is_some_and(u8::is_ascii_alphanumeric);
    let ends_word = !after.first().is_some_and(u8::is_ascii_alphanumeric);
    let is_in_time = matches!(before, [.., b'0'..=b'9' | b'a'..=b'z', b'-' | b'.' | b'/'])
        || matches!(after, [b'-' | b':' | b'.' | b'/', b'0'..=b'9', ..]);
    starts_word && ends_word && !(is_number && value.len() < DISTINCT_MIXED && is_in_time)
}
