//! Counting the records of each pattern.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::engine::base::RecordId;
use crate::engine::base::level::{self, Level, LevelCounts};
use crate::engine::base::value::Value;
use crate::engine::index::{Attempt, Block, Job};
use crate::engine::query::jobs::Buckets;
use crate::engine::query::{Field, Heading, Selection, Table};

/// Bounds the memory for a log whose every line is a pattern of its own.
const MOST_PATTERNS: usize = 20_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pattern {
    pub count: u64,
    pub levels: LevelCounts,
    /// Its earliest record, which serves as its example.
    pub first: RecordId,
    pub counts_over_time: Vec<u32>,
}

impl Pattern {
    /// The level of most of its records.
    pub fn level(&self) -> Option<Level> {
        level::commonest(&self.levels)
    }

    /// Its worst level and the share of its records that have it, if that is a warning or worse and
    /// not its usual one.
    pub fn worse_part(&self) -> Option<(Level, f64)> {
        let count = |level: Level| self.levels[level as usize];
        let worst = Level::ALL.into_iter().rfind(|level| count(*level) > 0)?;
        let stands_out = worst >= Level::Warn && Some(worst) != self.level();
        stands_out.then(|| (worst, count(worst) as f64 / self.count as f64))
    }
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

    fn run(&self, block: &Block, _: &[u32]) -> Attempt<Tallied> {
        let selected = self.selection.of(block)?;
        let shapes = Field::Shape.column(block)?;
        let mut found: Vec<Option<Pattern>> = vec![None; shapes.codes()];
        for at in selected.iter() {
            let pattern = found[shapes.code(at)].get_or_insert_with(|| Pattern {
                count: 0,
                levels: LevelCounts::default(),
                first: block.id(at),
                counts_over_time: vec![0; self.buckets.count],
            });
            let time = block.sort_time(at);
            pattern.count += 1;
            pattern.levels[usize::from(block.index.level_code(at))] += 1;
            if time < pattern.first.time {
                pattern.first = block.id(at);
            }
            if let Some(bucket) = self.buckets.of(time) {
                pattern.counts_over_time[bucket] += 1;
            }
        }
        let mut tallied = Tallied { records: selected.count() as u64, ..Tallied::default() };
        for (code, pattern) in found.into_iter().enumerate() {
            if let (Some(shape), Some(pattern)) = (shapes.raw(code), pattern) {
                tallied.add(block.context.templates.pattern_of(shape.text).to_owned(), pattern);
            }
        }
        Ok(tallied)
    }

    fn merge(&self, into: &mut Tallied, part: Tallied) {
        into.records += part.records;
        for (text, pattern) in part.patterns {
            into.add(text, pattern);
        }
    }
}

impl Tallied {
    /// Whether there are more patterns than are listed.
    pub fn is_cut(&self) -> bool {
        self.patterns.values().map(|pattern| pattern.count).sum::<u64>() < self.records
    }

    /// For an export, the most frequent first.
    pub fn to_table(&self) -> Table {
        let mut patterns: Vec<_> = self.patterns.iter().collect();
        patterns.sort_by_cached_key(|(_, pattern)| std::cmp::Reverse(pattern.count));
        let row = |(text, pattern): (&String, &Pattern)| {
            let level = pattern.level().map_or(Value::Null, |level| level.name().into());
            vec![text.as_str().into(), pattern.count.into(), level]
        };
        let heading = |name: &str| Heading { name: name.to_owned(), ..Heading::default() };
        let headings = ["pattern", "count", "level"].map(heading).into();
        Table { headings, rows: patterns.into_iter().map(row).collect(), ..Table::default() }
    }

    fn add(&mut self, text: String, new: Pattern) {
        if let Some(known) = self.patterns.get_mut(&text) {
            known.count += new.count;
            known.first = known.first.min(new.first);
            level::add_counts(&mut known.levels, &new.levels);
            for (sum, count) in known.counts_over_time.iter_mut().zip(new.counts_over_time) {
                *sum += count;
            }
        } else {
            self.patterns.insert(text, new);
            // Dropping by name keeps the counts of the others exact.
            if self.patterns.len() > MOST_PATTERNS {
                self.patterns.pop_last();
            }
        }
    }
}
