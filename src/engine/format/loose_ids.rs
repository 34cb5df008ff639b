//! Words that look like ids, and stand in a line without a name that says what they are for.
//!
//! One source cannot show whether they are those of requests, of users or of files. The analysis
//! compares the sources, and gives each its [`RecurringIds`].

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

/// Longer ones are checksums and the ids of containers.
const LENGTHS: RangeInclusive<usize> = 8..=36;
/// Fewer ids of one form may be alike by chance.
pub const FEWEST_IDS: usize = 5;
/// What Docker, Calico, Cilium, OpenStack, and Amazon's and Azure's network plugins put before the
/// hash that names the network interface of a container or a machine.
const INTERFACE_PREFIXES: [&str; 6] = ["veth", "cali", "lxc", "tap", "eni", "azv"];
/// Linux allows no longer name.
const LONGEST_INTERFACE_NAME: usize = 15;

/// What the ids from one generator have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Form {
    pub length: usize,
    /// It has only hexadecimal digits and dashes, as a UUID does.
    is_hex: bool,
}

impl Form {
    /// `None` if `word` is more likely a number, a time or a name.
    pub fn of(word: &str) -> Option<Self> {
        if !LENGTHS.contains(&word.len()) || !has_digit(word) {
            return None;
        }
        let has_letter = word.contains(|c: char| c.is_ascii_alphabetic() && !"TZ".contains(c));
        let is_hex = is_hex(word);
        // `job_8f3k2a` has a prefix, but `web-5d8f7c-x2x4z` is a name.
        let is_name = !is_hex && word.matches(['-', '_']).count() > 1;
        let is_id = has_letter && !is_name && !is_interface_name(word);
        is_id.then_some(Self { length: word.len(), is_hex })
    }

    /// How many must recur before they count as requests. A short id may be the name of a device,
    /// which a few programs mention as it appears.
    pub fn needed_to_recur(self) -> usize {
        const LONG: usize = 16;
        const SHORT_IDS: usize = 50;
        if self.length >= LONG { FEWEST_IDS } else { SHORT_IDS }
    }

    /// It asks less than [`Self::of`], since some ids have no letter by chance.
    fn fits(self, word: &str) -> bool {
        word.len() == self.length && has_digit(word) && (!self.is_hex || is_hex(word))
    }
}

/// Several programs log such a name as the interface appears, so it recurs like a request's id.
fn is_interface_name(word: &str) -> bool {
    let has_hash_after = |prefix: &&str| word.strip_prefix(prefix).is_some_and(is_hex);
    word.len() <= LONGEST_INTERFACE_NAME && INTERFACE_PREFIXES.iter().any(has_hash_after)
}

fn has_digit(word: &str) -> bool {
    word.bytes().any(|byte| byte.is_ascii_digit())
}

fn is_hex(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}

/// Each word of `line`, after its cue: the word before it, or nothing if that has a digit.
pub fn cued_words(line: &str) -> impl Iterator<Item = (&str, &str)> {
    let words = line.split(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_');
    let mut previous = "";
    words.filter(|word| !word.is_empty()).map(move |word| {
        let before = std::mem::replace(&mut previous, word);
        (if has_digit(before) { "" } else { before }, word)
    })
}

/// Whether `lines` have several different ids of one form.
pub fn are_in<'a>(lines: impl Iterator<Item = &'a str>) -> bool {
    let mut ids = BTreeMap::<Form, BTreeSet<&str>>::new();
    for (_, word) in lines.flat_map(cued_words) {
        if let Some(form) = Form::of(word) {
            ids.entry(form).or_default().insert(word);
        }
    }
    ids.values().any(|of_form| of_form.len() >= FEWEST_IDS)
}

/// How to tell the id of a request from the other words of a line. Reports store this as JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecurringIds {
    pub form: Form,
    /// What such ids were seen to follow.
    pub cues: Vec<String>,
    /// What ids of the same form, but of something else, were seen to follow.
    pub other_cues: Vec<String>,
}

impl RecurringIds {
    pub fn find<'a>(&self, line: &'a str) -> Option<&'a str> {
        let mut after_new_cue = None;
        for (cue, word) in cued_words(line).filter(|(_, word)| self.form.fits(word)) {
            if self.cues.iter().any(|known| known == cue) {
                return Some(word);
            }
            // An error is often a line of a kind that was not seen. Only a hexadecimal id is plain
            // enough to be known by its form alone.
            let is_plain = self.form.is_hex && Form::of(word).is_some();
            if is_plain && !self.other_cues.iter().any(|other| other == cue) {
                after_new_cue = after_new_cue.or(Some(word));
            }
        }
        after_new_cue
    }
}
