//! Trying a set of rules on the records of a block.

use super::{RuleSet, words};
use crate::engine::analysis::signals::{Signal, SignalName};
use crate::engine::index::{Attempt, Bits, Block, Record};

pub struct Matcher<'a> {
    set: &'a RuleSet,
    block: &'a Block<'a>,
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
    /// For the `selected` records of `block`.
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
        Ok(Matcher { set: self, block, unphrased, candidates: Vec::new() })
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
        for found in self.set.phrases.find_overlapping_iter(record.text) {
            let rule = self.set.rule_of_phrase[found.pattern().as_usize()];
            let is_new = self.candidates.iter().all(|known| known.rule != rule);
            let is_own = self.set.rules[rule].is_own;
            if is_new && (is_own || words::are_whole(record.text, found.range())) {
                self.candidates.push(Candidate { rule, offset: found.start() });
            }
        }
        for (rule, passing) in &self.unphrased {
            if passing.contains(at) {
                self.candidates.push(Candidate { rule: *rule, offset: 0 });
            }
        }
        self.candidates.sort();
    }
}
