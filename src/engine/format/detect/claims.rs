//! Which formats claim the lines of a sample, and whether their headers part it into records.

use std::collections::BTreeMap;

use crate::engine::format::dialect::leading_level;
use crate::engine::format::{Dialect, FormatId, stack};

/// With more loose lines than this for each header, the headers are chance lines in plain text.
const MOST_LOOSE_LINES_PER_HEADER: usize = 50;
/// With no more than this, the loose lines are surely the rest of records.
const USUAL_LOOSE_LINES_PER_HEADER: usize = 3;
/// In between, they are if the source starts with a header and no record dumps more than this.
const LONGEST_DUMP: usize = 60;

#[derive(Default)]
pub struct Claims {
    /// How many lines have a header of each format.
    counts: BTreeMap<FormatId, usize>,
    /// Lines that have no header, and do not look like part of a stack trace either.
    pub loose: usize,
    /// Those of them that start with a level.
    pub loose_with_level: usize,
    longest_loose_run: usize,
    starts_with_header: bool,
}

impl Claims {
    pub fn of(lines: &[&str], dialect: &Dialect) -> Self {
        Self::from_formats(lines, lines.iter().map(|line| Some(dialect.header("", line)?.0)))
    }

    /// `formats` has that of each line, if it has a header.
    pub fn from_formats(lines: &[&str], formats: impl Iterator<Item = Option<FormatId>>) -> Self {
        let mut claims = Self::default();
        let mut loose_run = 0;
        for (at, (line, format)) in lines.iter().zip(formats).enumerate() {
            if let Some(format) = format {
                *claims.counts.entry(format).or_default() += 1;
                claims.starts_with_header |= at == 0;
                loose_run = 0;
            } else if !stack::continues(line) {
                claims.loose += 1;
                claims.loose_with_level += usize::from(leading_level(line).is_some());
                loose_run += 1;
                claims.longest_loose_run = claims.longest_loose_run.max(loose_run);
            }
        }
        claims
    }

    pub fn headers(&self) -> usize {
        self.counts.values().sum()
    }

    pub fn count(&self, format: FormatId) -> usize {
        self.counts.get(&format).copied().unwrap_or(0)
    }

    /// Of formats that claim equally many lines, the later is taken.
    pub fn commonest(&self) -> FormatId {
        let counts = self.counts.iter();
        counts.max_by_key(|(_, count)| **count).map(|(format, _)| *format).unwrap_or_default()
    }

    /// Whether the source is named after its commonest format.
    pub fn has_enough_headers(&self) -> bool {
        self.headers() > 0 && self.headers() * MOST_LOOSE_LINES_PER_HEADER >= self.loose
    }

    /// Whether the lines without a header belong to the record above. A wrong "no" only gives more
    /// records, but a wrong "yes" hides a whole build in a few.
    pub fn has_whole_records(&self, is_levelled: bool) -> bool {
        let has_short_runs = self.longest_loose_run <= LONGEST_DUMP;
        // Levels without times are what a build tool prints, between the output of what it runs.
        if !self.has_enough_headers() || (is_levelled && !has_short_runs) {
            return false;
        }
        let has_few_loose_lines = self.loose <= self.headers() * USUAL_LOOSE_LINES_PER_HEADER;
        has_few_loose_lines || (self.starts_with_header && has_short_runs)
    }
}
