//! Trying a set of rules on the records of a block.

use std::iter::Peekable;
use std::vec::IntoIter;

use super::phrases::Occurrence;
use super::{RuleSet, words};
use crate::engine::analysis::signals::{Signal, SignalName};
use crate::engine::index::{Attempt, Bits, Block, Record};

pub struct Matcher<'a> {
    set: &'a RuleSet,
    block: &'a Block<'a>,
    /// The phrases in the block's text, from the record that was last read on.
    occurrences: Peekable<IntoIter<Occurrence>>,
    /// Each rule that has no phrase to look for, and the records that pass its filter.
    unphrased: Vec<(usize, Bits)>,
    /// The rules to try on one record. It is kept from one to the next to save allocating it.
    candidates: Vec<Candidate>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    rule: usize,
    /// Where in the record its phrase starts.
    offset: usize,
}

impl RuleSet {
    /// For the `selected` records of `block`, which are to be read in their order.
    pub fn matcher<'a>(&'a self, block: &'a Block<'a>, selected: &Bits) -> Attempt<Matcher<'a>> {
        let mut unphrased = Vec::new();
        for (number, rule) in self.rules.iter().enumerate() {
            let is_ruled_out = rule.needs_snapshot() && !block.layout.is_snapshot();
            if !is_ruled_out && rule.filter.phrases().is_none() {
                let passing = rule.filter.select(block, selected)?;
                if !passing.is_empty() {
                    unphrased.push((number, passing));
                }
            }
        }
        let occurrences = self.phrases.find(block.text()?.as_bytes()).into_iter().peekable();
        Ok(Matcher { set: self, block, occurrences, unphrased, candidates: Vec::new() })
    }
}

impl Matcher<'_> {
    /// Notes the signals of the record at position `at`. Of rules that give the same signal, the
    /// first that matches counts.
    #[inline]
    pub fn read(
        &mut self,
        record: &Record,
        at: usize,
        note: &mut dyn FnMut(Signal),
    ) -> Attempt<()> {
        self.find_candidates(record, at);
        let mut noted: Vec<&SignalName> = Vec::new();
        for candidate in &self.candidates {
            let rule = &self.set.rules[candidate.rule];
            if !noted.contains(&&rule.signal) && rule.matches(self.block, at)? {
                note(rule.signal_of(self.block, at, candidate.offset)?);
                noted.push(&rule.signal);
            }
        }
        Ok(())
    }

    #[inline]
    fn find_candidates(&mut self, record: &Record, at: usize) {
        self.candidates.clear();
        let start = self.block.index.bytes_of(at..at + 1).start;
        let end = start + record.text.len();
        while let Some(found) = self.occurrences.next_if(|found| found.range.end <= end) {
            // It is in a record that was passed over.
            if found.range.start < start {
                continue;
            }
            let range = found.range.start - start..found.range.end - start;
            let rule = self.set.rule_of_phrase[found.phrase];
            let is_new = self.candidates.iter().all(|known| known.rule != rule);
            let is_own = self.set.rules[rule].is_own;
            if is_new && (is_own || words::are_whole(record.text, range.clone())) {
                self.candidates.push(Candidate { rule, offset: range.start });
            }
        }
        for (rule, passing) in &self.unphrased {
            if passing.contains(at) {
                self.candidates.push(Candidate { rule: *rule, offset: 0 });
            }
        }
        self.candidates.sort_unstable();
    }
}
