//! The sources and blocks at one moment. Queries run on one of these, so loading can go on meanwhile.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::catalog::{Catalog, Source};
use super::{SavedReport, Session, Status, names};
use crate::engine::index::{BlockId, Placement, UNTIMED};
use crate::engine::input::{Identity, Layout};
use crate::engine::level::LevelCounts;
use crate::engine::settings::{Guess, Settings};
use crate::engine::time::Span;
use crate::engine::units::format_bytes;
use crate::engine::{SourceId, limits};

#[derive(Clone, Debug, PartialEq)]
pub struct SourceInfo {
    pub id: SourceId,
    pub name: Arc<str>,
    pub identity: Identity,
    pub status: Status,
    /// It was left closed because this source is identical.
    pub copy_of: Option<SourceId>,
    /// Its file has changed since it was read.
    pub changed: bool,
    pub format: Option<String>,
    pub layout: Option<Arc<Layout>>,
    pub bytes: u64,
    pub records: u64,
    pub levels: LevelCounts,
    /// The earliest and latest time, both included.
    pub span: Option<Span>,
    pub warnings: Vec<String>,
    pub guesses: Vec<Guess>,
    pub settings: Settings,
}

impl SourceInfo {
    pub fn is_open(&self) -> bool {
        matches!(self.status, Status::Open | Status::Reading)
    }

    /// See [`Layout::fingerprint`].
    pub fn fingerprint(&self) -> Option<u64> {
        self.layout.as_ref().map(|layout| layout.fingerprint)
    }
}

#[derive(Clone, Debug)]
pub struct BlockInfo {
    pub worker: usize,
    pub place: Placement,
    pub records: u64,
    pub traces: u64,
    pub durations: u64,
    pub longest_duration: i64,
    pub untimed: u64,
    /// The times by which its records are sorted, both included.
    pub span: Span,
}

#[derive(Debug, Default)]
pub struct Snapshot {
    /// Equal versions have the same records.
    pub version: u64,
    /// No load is under way.
    pub complete: bool,
    pub sources: Vec<SourceInfo>,
    /// Earliest first, so that the first results are the first rows.
    pub blocks: Vec<BlockInfo>,
    /// The reports that any of the sources came in.
    pub reports: Vec<SavedReport>,
    positions: FxHashMap<BlockId, usize>,
}

impl PartialEq for Snapshot {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Snapshot {
    pub fn block(&self, id: BlockId) -> Option<&BlockInfo> {
        self.positions.get(&id).map(|at| &self.blocks[*at])
    }

    pub fn source(&self, id: SourceId) -> Option<&SourceInfo> {
        self.sources.binary_search_by_key(&id, |source| source.id).ok().map(|at| &self.sources[at])
    }

    pub fn open_sources(&self) -> impl Iterator<Item = &SourceInfo> + Clone {
        self.sources.iter().filter(|source| source.is_open())
    }

    /// The report that a source came in.
    pub fn report_of(&self, source: SourceId) -> Option<&SavedReport> {
        self.reports.iter().find(|report| report.sources.iter().any(|(_, id)| *id == source))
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
        let span = self
            .sources
            .iter()
            .filter(|source| shown(source.id))
            .filter_map(|source| source.span)
            .reduce(Span::union)?;
        Some(Span::new(span.start, span.end + 1))
    }

    fn of(catalog: &Catalog, complete: bool) -> Self {
        let mut snapshot = Self { version: catalog.version, complete, ..Self::default() };
        // A report's query names its sources, so their closed copies in a reply must not change those names.
        let mut paths = Vec::new();
        for (id, source) in &catalog.sources {
            let gives_way = source.copy_of.is_some() && catalog.is_saved(*id);
            paths.push((&*source.member.path, if gives_way { 0 } else { source.member.name_start }));
        }
        let names = names::unique(paths);
        for ((id, source), name) in catalog.sources.iter().zip(names) {
            snapshot.add(*id, source, name.into(), catalog.settings(*id).cloned().unwrap_or_default());
        }
        for (first, report) in &catalog.reports {
            let is_arriving = report.sources.is_empty() && !complete;
            let mut ids = report.sources.iter().map(|(_, id)| id).chain([first]);
            if is_arriving || ids.any(|id| catalog.sources.contains_key(id)) {
                snapshot.reports.push(report.clone());
            }
        }
        snapshot.blocks.sort_by_key(|block| block.span.start);
        snapshot.positions = snapshot.blocks.iter().enumerate().map(|(at, block)| (block.place.block, at)).collect();
        snapshot
    }

    fn add(&mut self, id: SourceId, source: &Source, name: Arc<str>, settings: Settings) {
        let status = match &source.status {
            Status::Failed(cause) => Status::Failed(format!("{name} cannot be read: {}.", cause.trim_end_matches('.'))),
            other => other.clone(),
        };
        let layout = source.layout.as_ref();
        let mut info = SourceInfo {
            id,
            name: name.clone(),
            identity: source.member.identity.clone(),
            status,
            copy_of: source.copy_of,
            changed: source.changed,
            format: layout.map(|layout| layout.format.clone()),
            layout: layout.cloned(),
            bytes: source.bytes,
            records: 0,
            levels: LevelCounts::default(),
            span: None,
            warnings: [&source.warnings[..], &source.settled.warnings].concat(),
            guesses: layout.iter().flat_map(|layout| &layout.guesses).chain(&source.settled.guesses).cloned().collect(),
            settings,
        };
        let mut lines = source.lines_before;
        let mut leading_time = source.ready().find_map(|(_, summary)| summary.ends).map_or(UNTIMED, |(first, _)| first);
        for (slot, summary) in source.ready() {
            let records_before = if summary.numbered { 0 } else { info.records };
            let place = Placement {
                block: slot.id,
                source: id,
                source_name: name.clone(),
                records_before,
                lines_before: lines,
                leading_time,
            };
            let leading =
                (summary.untimed_start || summary.span.is_none()).then_some(Span::new(leading_time, leading_time));
            if let (Some(worker), Some(span), 1..) =
                (slot.worker, summary.span.into_iter().chain(leading).reduce(Span::union), summary.records)
            {
                self.blocks.push(BlockInfo {
                    worker,
                    place,
                    records: summary.records,
                    traces: summary.traces,
                    durations: summary.durations,
                    longest_duration: summary.longest_duration,
                    untimed: summary.untimed,
                    span,
                });
            }
            (info.records, lines) = (info.records + summary.records, lines + summary.lines);
            info.levels.iter_mut().zip(summary.levels).for_each(|(sum, count)| *sum += count);
            info.span = info.span.into_iter().chain(summary.span).reduce(Span::union);
            leading_time = summary.ends.map_or(leading_time, |(_, last)| last);
        }
        if source.ready().any(|(_, summary)| summary.forced) {
            info.warnings.push(format!(
                "A record longer than {} was cut into several. None of its text is lost.",
                format_bytes(limits::RECORD_BYTES as u64)
            ));
        }
        self.sources.push(info);
    }
}

impl Session {
    /// What has been read so far.
    pub fn snapshot(&self) -> Rc<Snapshot> {
        let (mut catalog, complete) = (self.catalog.borrow_mut(), self.loads.is_idle());
        let current = catalog.snapshot.take().filter(|snapshot| snapshot.complete == complete);
        let snapshot = current.unwrap_or_else(|| Rc::new(Snapshot::of(&catalog, complete)));
        catalog.snapshot.insert(snapshot).clone()
    }
}
