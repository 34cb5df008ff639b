//! The columns that every block has, and how they are made.

use std::ops::{ControlFlow, Range};

use serde::{Deserialize, Serialize};

use super::Packed;
use crate::engine::base::level::{Level, LevelCounts};
use crate::engine::base::time::{
    Clock, Duration, Instant, NANOSECOND, Notes, Resolver, Span, TimeIs,
};
use crate::engine::base::{limits, scan};
use crate::engine::format::trace::kube;
use crate::engine::format::{Dialect, FormatId};
use crate::engine::input::Layout;
use crate::engine::input::split::{Found, split};
use crate::engine::input::{Frames, Labels, Mark, Text};

/// Where records of a source without any times are sorted: after all others.
pub const UNTIMED: Instant = Instant::from_nanos(i64::MAX - 1);

const LEVEL: u8 = 0b111;
const HAS_TIME: u8 = 1 << 3;
const HAS_DURATION: u8 = 1 << 4;
const IS_TRACE: u8 = 1 << 5;
const TIME_IS_START: u8 = 1 << 6;

#[derive(Default)]
pub struct Index {
    /// Where each record starts in the block's text, and at last where the text ends.
    starts: Packed,
    flags: Box<[u8]>,
    formats: Packed,
    /// A record without a time has that of the record before it, so that it stays beside it.
    times: Packed,
    /// How many records come before the block's first time. They take theirs from the block before.
    pub leading: usize,
    pub is_in_time_order: bool,
    durations: Packed,
    /// Each record's line and number less its position, which is often the same for all.
    lines: Packed,
    numbers: Packed,
    labels: Packed,
    pub label_sets: Vec<Labels>,
    pub summary: BlockSummary,
}

/// What the coordinator knows of a block.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BlockSummary {
    /// Before they are decoded.
    pub bytes: u64,
    pub records: u64,
    /// Line breaks; zero where the block knows its own line numbers.
    pub lines: u64,
    /// Whether record and line numbers are those of the source already.
    pub numbered: bool,
    pub levels: LevelCounts,
    pub traces: u64,
    pub durations: u64,
    pub longest_duration: Duration,
    /// Records without a time.
    pub untimed: u64,
    /// Records with both a time and a level.
    pub understood: u64,
    /// The earliest and latest time, both included.
    pub span: Option<Span>,
    /// The times of the first and last record that have one.
    pub ends: Option<(Instant, Instant)>,
    /// Its first record has no time.
    pub untimed_start: bool,
    pub notes: Notes,
    /// It starts in the middle of an overlong record.
    pub forced: bool,
}

/// Columns at full width, reused from block to block.
#[derive(Default)]
pub struct Scratch {
    starts: Vec<i64>,
    flags: Vec<u8>,
    formats: Vec<i64>,
    times: Vec<i64>,
    durations: Vec<i64>,
    lines: Vec<i64>,
    labels: Vec<i64>,
}

struct Builder<'a> {
    columns: &'a mut Scratch,
    summary: BlockSummary,
    leading: usize,
}

impl<'a> Builder<'a> {
    fn new(columns: &'a mut Scratch) -> Self {
        let Scratch { starts, flags, formats, times, durations, lines, labels } = columns;
        for column in [starts, formats, times, durations, lines, labels] {
            column.clear();
        }
        flags.clear();
        Self { columns, summary: BlockSummary::default(), leading: 0 }
    }

    #[inline(always)]
    fn push(&mut self, found: &Found, time: Option<Instant>, line: i64) {
        let Self { columns, summary, .. } = self;
        let header = &found.header;
        let level = Level::code(header.level);
        let duration =
            header.duration.filter(|nanos| (Duration::ZERO..=limits::DURATION).contains(nanos));
        let flag = |is_set: bool, flag: u8| u8::from(is_set) * flag;
        summary.levels[usize::from(level)] += 1;
        summary.understood += u64::from(time.is_some() && header.level.is_some());
        summary.traces += u64::from(header.is_trace);
        summary.durations += u64::from(duration.is_some());
        if time.is_none() && self.leading == columns.flags.len() {
            self.leading += 1;
        }
        columns.starts.push(found.start as i64);
        columns.formats.push(found.format.number() as i64);
        columns
            .times
            .push(time.map(Instant::as_nanos).or(columns.times.last().copied()).unwrap_or(0));
        columns.durations.push(duration.map_or(0, Duration::as_nanos));
        columns.lines.push(line - columns.flags.len() as i64);
        columns.labels.push(i64::from(found.labels));
        columns.flags.push(
            level
                | flag(time.is_some(), HAS_TIME)
                | flag(duration.is_some(), HAS_DURATION)
                | flag(header.is_trace, IS_TRACE)
                | flag(header.time_is == TimeIs::Start, TIME_IS_START),
        );
    }

    fn finish(self, length: usize, label_sets: Vec<Labels>) -> Index {
        let Self { columns, mut summary, leading } = self;
        let (before, timed) = columns.times.split_at_mut(leading);
        if let (Some(&first), Some(&last)) = (timed.first(), timed.last()) {
            before.fill(first);
            summary.ends = Some((Instant::from_nanos(first), Instant::from_nanos(last)));
            let spans = timed.iter().map(|nanos| Span::at(Instant::from_nanos(*nanos)));
            summary.span = spans.reduce(Span::union);
        }
        summary.records = columns.flags.len() as u64;
        summary.untimed =
            columns.flags.iter().filter(|flags| *flags & HAS_TIME == 0).count() as u64;
        summary.longest_duration =
            Duration::nanos(columns.durations.iter().copied().max().unwrap_or(0));
        summary.untimed_start = leading > 0;
        columns.starts.push(length as i64);
        Index {
            starts: Packed::new(&columns.starts),
            flags: columns.flags.as_slice().into(),
            formats: Packed::new(&columns.formats),
            times: Packed::new(&columns.times),
            leading,
            is_in_time_order: columns.times.is_sorted(),
            durations: Packed::new(&columns.durations),
            lines: Packed::new(&columns.lines),
            numbers: Packed::new(&[1]),
            labels: Packed::new(&columns.labels),
            label_sets,
            summary,
        }
    }
}

impl Index {
    /// `bytes` is what `text` was decoded from, and `line_numbers` their original numbers if they
    /// were rearranged.
    pub fn build(
        text: &Text,
        bytes: &[u8],
        line_numbers: &[u32],
        layout: &Layout,
        clock: Clock,
        scratch: &mut Scratch,
    ) -> Self {
        let mut builder = Builder::new(scratch);
        let mut resolver = Resolver::new(clock);
        let breaks = split(
            text,
            &layout.dialect,
            #[inline(always)]
            |found| {
                let time = match found.stamp() {
                    Some(stamp) => resolver.resolve(stamp, found.wrapper_stamp),
                    None => None,
                };
                if found.header.is_trace
                    && resolver.notes.anchor.is_none()
                    && let Some(date) = kube::date(scan::first_line(&text.content[found.start..]))
                {
                    resolver.anchor(date);
                }
                let line = text.true_line(found.line);
                let number =
                    line_numbers.get(line).map_or(line as i64 + 1, |number| i64::from(*number));
                builder.push(found, time, number);
                ControlFlow::Continue(())
            },
        );
        let mut index = builder.finish(text.content.len(), label_sets(text, layout));
        index.summary.notes = resolver.notes;
        if line_numbers.is_empty() {
            let counted = breaks.map(|breaks| breaks as usize - text.false_lines.len());
            index.summary.lines =
                counted.unwrap_or_else(|| memchr::memchr_iter(b'\n', bytes).count()) as u64;
        }
        index
    }

    /// For a report's block. Only the shift of `clock` applies, on top of the times as they were
    /// saved.
    pub fn from_frames(
        content: &str,
        frames: &Frames,
        dialect: &Dialect,
        clock: Clock,
        scratch: &mut Scratch,
    ) -> Self {
        let mut builder = Builder::new(scratch);
        let mut resolver = Resolver::new(frames.clock);
        let ends = frames.starts.iter().skip(1).map(|start| *start as usize).chain([content.len()]);
        for (at, (start, end)) in frames.starts.iter().zip(ends).enumerate() {
            let level = frames.levels.get(at).copied().flatten();
            let labels = frames.labels.get(at).copied().unwrap_or(0);
            let mark = Mark { offset: *start as usize, level, labels, ..Mark::default() };
            let found = Found::marked(&mark, end, content, dialect);
            let saved_time = match frames.times.get(at) {
                Some(listed) => *listed,
                None => found.stamp().and_then(|stamp| resolver.resolve(stamp, None)),
            };
            let time = saved_time.map(|time| (time + clock.shift).min(UNTIMED - NANOSECOND));
            builder.push(&found, time, frames.lines[at] as i64);
        }
        let numbers: Vec<i64> =
            frames.records.iter().zip(0..).map(|(number, at)| *number as i64 - at).collect();
        let mut index = Self {
            numbers: Packed::new(&numbers),
            ..builder.finish(content.len(), frames.label_sets.clone())
        };
        index.summary.numbered = true;
        index
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.flags.len()
    }

    /// Where the records in `records` are in the block's text.
    #[inline(always)]
    pub fn bytes_of(&self, records: Range<usize>) -> Range<usize> {
        self.starts.get(records.start) as usize..self.starts.get(records.end) as usize
    }

    /// The record that holds the byte at `offset`, which is not before record `from`.
    pub fn record_at(&self, offset: usize, from: usize) -> usize {
        self.last_record_where(from, |at| self.starts.get(at) as usize <= offset)
    }

    /// The record that holds `line`, which is counted from one. It is not before record `from`.
    pub fn record_at_line(&self, line: u64, from: usize) -> usize {
        self.last_record_where(from, |at| self.line(at) <= line)
    }

    fn last_record_where(&self, from: usize, holds: impl Fn(usize) -> bool) -> usize {
        let mut low = from;
        let mut high = self.len();
        while high - low > 1 {
            let middle = low.midpoint(high);
            if holds(middle) { low = middle } else { high = middle }
        }
        low
    }

    #[inline(always)]
    pub fn level_code(&self, at: usize) -> u8 {
        self.flags[at] & LEVEL
    }

    /// A byte for each record, and the bits of it that are its level's code.
    pub fn level_bytes(&self) -> (&[u8], u8) {
        (&self.flags, LEVEL)
    }

    #[inline(always)]
    pub fn time(&self, at: usize) -> Option<Instant> {
        (self.flags[at] & HAS_TIME != 0).then(|| Instant::from_nanos(self.times.get(at)))
    }

    /// The time of the record or, if it has none, of the nearest before it in this block.
    #[inline(always)]
    pub fn nearest_time(&self, at: usize) -> Instant {
        Instant::from_nanos(self.times.get(at))
    }

    #[inline(always)]
    pub fn duration(&self, at: usize) -> Option<Duration> {
        (self.flags[at] & HAS_DURATION != 0).then(|| Duration::nanos(self.durations.get(at)))
    }

    #[inline(always)]
    pub fn time_is(&self, at: usize) -> TimeIs {
        if self.flags[at] & TIME_IS_START != 0 { TimeIs::Start } else { TimeIs::End }
    }

    #[inline(always)]
    pub fn is_trace(&self, at: usize) -> bool {
        self.flags[at] & IS_TRACE != 0
    }

    #[inline(always)]
    pub fn format(&self, at: usize) -> FormatId {
        FormatId::from_number(self.formats.get(at) as usize)
    }

    /// From one, within the block.
    pub fn line(&self, at: usize) -> u64 {
        (self.lines.get(at) + at as i64) as u64
    }

    /// From one, within the block.
    #[inline(always)]
    pub fn number(&self, at: usize) -> u64 {
        (self.numbers.get(at) + at as i64) as u64
    }

    #[inline(always)]
    pub fn labels(&self, at: usize) -> &[(String, String)] {
        self.label_sets.get(self.labels.get(at) as usize).map_or(&[], Vec::as_slice)
    }
}

/// The labels of the text's wrappers, each set followed by the fields of the whole source.
fn label_sets(text: &Text, layout: &Layout) -> Vec<Labels> {
    let mut sets = text.labels.clone();
    if sets.is_empty() && !layout.fields.is_empty() {
        sets.push(Labels::new());
    }
    for set in &mut sets {
        set.extend_from_slice(&layout.fields);
    }
    sets
}
