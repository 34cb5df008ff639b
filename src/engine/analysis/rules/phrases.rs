//! Finding the phrases of all rules in one pass over a block, however many they are.

use std::ops::Range;

use aho_corasick::Anchored;
use aho_corasick::automaton::{Automaton, StateID};
use aho_corasick::dfa::DFA;

use crate::engine::base::{Error, Result};

pub struct Phrases(DFA);

/// A phrase in a text.
#[derive(Clone, Debug, PartialEq)]
pub struct Occurrence {
    /// Its place in the list that [`Phrases::new`] was given.
    pub phrase: usize,
    pub range: Range<usize>,
}

impl Phrases {
    /// The case of ASCII letters is ignored.
    pub fn new<P: AsRef<[u8]>>(phrases: impl IntoIterator<Item = P>) -> Result<Self> {
        let automaton = DFA::builder().ascii_case_insensitive(true).prefilter(false).build(phrases);
        automaton
            .map(Self)
            .map_err(|error| Error::new(format!("the rules have too many phrases: {error}")))
    }

    /// All occurrences, overlapping ones too, in the order of their ends.
    ///
    /// Each step of an automaton waits for the one before. So four walk a quarter of the text each,
    /// and the processor takes their steps side by side.
    pub fn find(&self, text: &[u8]) -> Vec<Occurrence> {
        let quarter = text.len() / 4;
        let [mut first, mut second, mut third, mut fourth] =
            [0, 1, 2, 3].map(|number| self.state_at(text, number * quarter));

        let mut found = Vec::new();
        for at in 0..quarter {
            first = self.step(first, text, at, &mut found);
            second = self.step(second, text, quarter + at, &mut found);
            third = self.step(third, text, 2 * quarter + at, &mut found);
            fourth = self.step(fourth, text, 3 * quarter + at, &mut found);
        }
        for at in 4 * quarter..text.len() {
            fourth = self.step(fourth, text, at, &mut found);
        }
        found.sort_by_key(|occurrence| occurrence.range.end);
        found
    }

    #[inline(always)]
    fn step(&self, state: StateID, text: &[u8], at: usize, found: &mut Vec<Occurrence>) -> StateID {
        let next = self.0.next_state(Anchored::No, state, text[at]);
        // Without a prefilter, the special states that it reaches are those where a phrase ends.
        if self.0.is_special(next) {
            self.note_matches(next, at + 1, found);
        }
        next
    }

    /// The state after all of `text` before `at`. It depends on no more than the longest phrase.
    fn state_at(&self, text: &[u8], at: usize) -> StateID {
        let automaton = &self.0;
        let start = automaton.start_state(Anchored::No).expect("it is built for such searches");
        let before = &text[at.saturating_sub(automaton.max_pattern_len())..at];
        before.iter().fold(start, |state, byte| automaton.next_state(Anchored::No, state, *byte))
    }

    #[cold]
    fn note_matches(&self, state: StateID, end: usize, found: &mut Vec<Occurrence>) {
        let automaton = &self.0;
        for number in 0..automaton.match_len(state) {
            let phrase = automaton.match_pattern(state, number);
            let start = end - automaton.pattern_len(phrase);
            found.push(Occurrence { phrase: phrase.as_usize(), range: start..end });
        }
    }
}

#[cfg(test)]
mod tests {
    use aho_corasick::AhoCorasick;
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn four_walks_find_what_one_does(phrases in vec("[abB]{1,6}", 0..6), text in "[aAb ]{0,40}") {
            let one_walk = AhoCorasick::builder().ascii_case_insensitive(true).build(&phrases).unwrap();
            let wanted: Vec<Occurrence> = one_walk
                .find_overlapping_iter(&text)
                .map(|found| Occurrence { phrase: found.pattern().as_usize(), range: found.range() })
                .collect();
            prop_assert_eq!(Phrases::new(&phrases).unwrap().find(text.as_bytes()), wanted);
        }
    }
}
