//! Counting the records of each pattern.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::engine::RecordId;
use crate::engine::index::{Block, Step};
use crate::engine::jobs::{Buckets, Job};
use crate::engine::level::Level;
use crate::engine::query::{Field, Selection};

const MOST_PATTERNS: usize = 20_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pattern {
    pub count: u64,
    /// The worst of its records.
    pub level: Option<Level>,
    /// Its earliest record, which serves as its example.
    pub first: RecordId,
    pub counts_over_time: Vec<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tallied {
    pub patterns: BTreeMap<String, Pattern>,
    /// Every selected record, also those of patterns beyond the limit.
    pub records: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Tally {
    pub selection: Selection,
    pub buckets: Buckets,
}

impl Job for Tally {
    type Output = Tallied;

    fn run(&self, block: &Block, _: &[u32]) -> Step<Tallied> {
        let (selected, shapes) = (self.selection.of(block)?, Field::Shape.column(block)?);
        let mut found: Vec<Option<Pattern>> = vec![None; shapes.codes()];
        for at in selected.iter() {
            let pattern = found[shapes.code(at)].get_or_insert_with(|| Pattern {
                count: 0,
                level: None,
                first: block.id(at),
                counts_over_time: vec![0; self.buckets.count],
            });
            let time = block.sort_time(at);
            pattern.count += 1;
            pattern.level = pattern.level.max(Level::from_code(block.index.level_code(at)));
            if time < pattern.first.time {
                pattern.first = block.id(at);
            }
            self.buckets.of(time).into_iter().for_each(|bucket| pattern.counts_over_time[bucket] += 1);
        }
        let mut tallied = Tallied { records: selected.count() as u64, ..Tallied::default() };
        for (code, pattern) in found.into_iter().enumerate() {
            shapes
                .raw(code)
                .zip(pattern)
                .into_iter()
                .for_each(|(shape, pattern)| tallied.add(block.patterns.of_shape(shape.text).to_owned(), pattern));
        }
        Ok(tallied)
    }

    fn merge(&self, into: &mut Tallied, part: Tallied) {
        into.records += part.records;
        part.patterns.into_iter().for_each(|(text, pattern)| into.add(text, pattern));
    }
}

impl Tallied {
    fn add(&mut self, text: String, new: Pattern) {
        if let Some(known) = self.patterns.get_mut(&text) {
            (known.count, known.level, known.first) =
                (known.count + new.count, known.level.max(new.level), known.first.min(new.first));
            known.counts_over_time.iter_mut().zip(new.counts_over_time).for_each(|(sum, count)| *sum += count);
        } else {
            self.patterns.insert(text, new);
            // Dropping by name keeps the counts of the others exact.
            if self.patterns.len() > MOST_PATTERNS {
                self.patterns.pop_last();
            }
        }
    }
}
