//! How much of a source was understood.

use super::BlockSummary;
use crate::engine::base::level::Level;
use crate::engine::format::Expected;

/// Below this share, filters by time or level miss most of a source.
const LOW_SHARE: f64 = 0.5;

/// Counts of records.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Understood {
    records: u64,
    with_time: u64,
    with_level: u64,
    with_both: u64,
    /// What a record of the source's format can have.
    expected: Expected,
}

impl Understood {
    pub fn of<'a>(blocks: impl Iterator<Item = &'a BlockSummary>, expected: Expected) -> Self {
        let mut sum = Self { expected, ..Self::default() };
        for block in blocks {
            sum.records += block.records;
            sum.with_time += block.records - block.untimed;
            sum.with_level += block.records - block.levels[usize::from(Level::code(None))];
            sum.with_both += block.understood;
        }
        sum
    }

    /// The share of records with both a time and a level, if there are any records.
    pub fn share(&self) -> Option<f64> {
        if self.records == 0 { None } else { Some(self.share_of(self.with_both)) }
    }

    fn share_of(&self, count: u64) -> f64 {
        count as f64 / self.records as f64
    }

    /// `97% have a time, and 80% a level`. Rounding never gives all or none.
    pub fn describe(&self) -> String {
        let percent = |count: u64| match count {
            0 => 0,
            _ if count == self.records => 100,
            _ => (count * 100 / self.records).max(1),
        };
        format!(
            "{}% of its records have a time, and {}% a level",
            percent(self.with_time),
            percent(self.with_level)
        )
    }

    /// A format that never writes a time, or a level, is not faulted for that.
    pub fn warning(&self) -> Option<String> {
        let (count, filters) = match self.expected {
            Expected::TimeAndLevel if self.share_of(self.with_level) >= LOW_SHARE => {
                (self.with_both, "time")
            }
            Expected::TimeAndLevel if self.share_of(self.with_time) >= LOW_SHARE => {
                (self.with_both, "level")
            }
            Expected::TimeAndLevel => (self.with_both, "time or level"),
            Expected::Time => (self.with_time, "time"),
            Expected::Neither => return None,
        };
        if self.records == 0 || self.share_of(count) >= LOW_SHARE {
            return None;
        }
        Some(format!(
            "{}, so a filter by {filters} misses the rest. If its lines state more, give it a format.",
            self.describe()
        ))
    }
}
