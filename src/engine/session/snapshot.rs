//! The sources and blocks at one moment. Queries run on one of these, so loading can go on
//! meanwhile.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Setup;
use crate::engine::base::limits::COPIED_FILE_BYTES;
use crate::engine::base::time::{Duration, NANOSECOND, Span};
use crate::engine::base::{RecordId, SourceId};
use crate::engine::index::{BlockId, BlockSummary, Placement, SourceInfo};
use crate::engine::report::{Investigation, RecordSet};

/// A report that was opened.
#[derive(Clone, Debug, Default)]
pub struct SavedReport {
    pub investigation: Rc<Investigation>,
    /// Its sources by their names in it, also those that have been removed.
    pub sources: Vec<(String, SourceId)>,
}

#[derive(Clone, Debug)]
pub struct BlockInfo {
    pub worker: usize,
    pub place: Placement,
    pub records: u64,
    pub traces: u64,
    pub durations: u64,
    pub longest_duration: Duration,
    pub untimed: u64,
    /// The times by which its records are sorted, both included.
    pub span: Span,
}

impl BlockInfo {
    pub(super) fn new(worker: usize, place: Placement, summary: &BlockSummary, span: Span) -> Self {
        let BlockSummary { records, traces, durations, longest_duration, untimed, .. } = *summary;
        Self { worker, place, records, traces, durations, longest_duration, untimed, span }
    }

    /// Only the block itself knows the numbers of a report's records, which start anywhere.
    pub(super) fn may_hold(&self, id: RecordId) -> bool {
        let before = self.place.records_before;
        let numbers = before + 1..=before + self.records;
        self.place.source == id.source && (before == 0 || numbers.contains(&id.record))
    }
}

#[derive(Debug, Default)]
pub struct Snapshot {
    /// Equal versions have the same records and the same setup.
    pub version: u64,
    /// Equal editions differ only by what was appended to files.
    pub edition: u64,
    /// The files that have grown since they were opened, in order.
    pub grown_files: Vec<u32>,
    /// No load is under way.
    pub complete: bool,
    pub sources: Vec<SourceInfo>,
    /// Earliest first, so that the first results are the first rows.
    pub blocks: Vec<BlockInfo>,
    /// The reports that any of the sources came in.
    pub reports: Vec<SavedReport>,
    /// The user's, with what those reports add to it.
    pub setup: Rc<Setup>,
    /// For each source that may repeat records of another, that other one.
    overlaps: BTreeMap<SourceId, SourceId>,
    positions: FxHashMap<BlockId, usize>,
}

impl PartialEq for Snapshot {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Snapshot {
    pub(super) fn new(
        version: u64,
        complete: bool,
        sources: Vec<SourceInfo>,
        mut blocks: Vec<BlockInfo>,
        reports: Vec<SavedReport>,
    ) -> Self {
        blocks.sort_by_cached_key(|block| block.span.start);
        let positions =
            blocks.iter().enumerate().map(|(at, block)| (block.place.block, at)).collect();
        Self {
            setup: Rc::default(),
            version,
            edition: version,
            grown_files: Vec::new(),
            complete,
            sources,
            blocks,
            reports,
            overlaps: BTreeMap::new(),
            positions,
        }
    }

    pub(super) fn warn_of_overlaps(&mut self, overlaps: BTreeMap<SourceId, SourceId>) {
        self.overlaps = overlaps;
        for at in 0..self.sources.len() {
            if let Some((_, warning)) = self.overlap_of(self.sources[at].id) {
                self.sources[at].warnings.push(warning);
            }
        }
    }

    /// The source whose records `source` may repeat, and the warning that says so.
    pub(super) fn overlap_of(&self, source: SourceId) -> Option<(SourceId, String)> {
        let other = self.source(*self.overlaps.get(&source)?)?;
        let warning = format!(
            "It may hold the same records as {}, and those would be counted twice. Remove or hide \
             one of the two.",
            other.name
        );
        Some((other.id, warning))
    }

    pub fn block(&self, id: BlockId) -> Option<&BlockInfo> {
        self.positions.get(&id).map(|at| &self.blocks[*at])
    }

    pub fn source(&self, id: SourceId) -> Option<&SourceInfo> {
        let at = self.sources.binary_search_by_key(&id, |source| source.id).ok()?;
        Some(&self.sources[at])
    }

    pub fn open_sources(&self) -> impl Iterator<Item = &SourceInfo> + Clone {
        self.sources.iter().filter(|source| source.is_open())
    }

    /// The report that a source came in.
    pub fn report_of(&self, source: SourceId) -> Option<&SavedReport> {
        self.reports.iter().find(|report| report.sources.iter().any(|(_, id)| *id == source))
    }

    /// The sets that hold all the records of `source`: its own, and those that it was saved from.
    pub(super) fn sets_holding(&self, source: &SourceInfo) -> Vec<RecordSet> {
        let mut sets = vec![RecordSet::new(&source.identity, source.bytes, source.records)];
        if let Some(report) = self.report_of(source.id)
            && let Some((name, _)) = report.sources.iter().find(|(_, id)| *id == source.id)
        {
            sets.extend(report.investigation.origin_of(name));
        }
        sets
    }

    pub fn has_grown(&self) -> bool {
        self.grown_files.iter().any(|&file| self.source(SourceId { file, member: 0 }).is_some())
    }

    /// The last blocks of the files that grow, and of the large ones that yet may.
    pub(super) fn tails(&self) -> Vec<BlockId> {
        let may_grow = |source: &&SourceInfo| {
            let is_plain = source.layout.as_ref().is_some_and(|layout| layout.can_grow);
            self.grown_files.contains(&source.id.file)
                || (is_plain && source.bytes > COPIED_FILE_BYTES)
        };
        let last_block = |source: &SourceInfo| {
            let own = self.blocks.iter().filter(|block| block.place.source == source.id);
            own.map(|block| block.place.block).max()
        };
        self.open_sources().filter(may_grow).filter_map(last_block).collect()
    }

    pub fn has_traces(&self) -> bool {
        self.blocks.iter().any(|block| block.traces > 0)
    }

    pub fn has_durations(&self) -> bool {
        self.blocks.iter().any(|block| block.durations > 0)
    }

    pub fn records(&self) -> u64 {
        self.sources.iter().map(|source| source.records).sum()
    }

    /// A span that holds every record of the sources that `shown` accepts.
    pub fn span(&self, shown: impl Fn(SourceId) -> bool) -> Option<Span> {
        let sources = self.sources.iter().filter(|source| shown(source.id));
        let span = sources.filter_map(|source| source.span).reduce(Span::union)?;
        Some(Span::new(span.start, span.end + NANOSECOND))
    }
}
