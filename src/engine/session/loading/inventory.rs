//! What the session knows of its files, their sources and their blocks.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Options, copies, names};
use crate::engine::base::level::{LevelCounts, add_counts};
use crate::engine::base::time::settle::{ClockContext, Settled};
use crate::engine::base::time::{Clock, Span};
use crate::engine::base::units::format_bytes;
use crate::engine::base::{Error, SourceId, limits};
use crate::engine::index::{
    BlockId, BlockSummary, Placement, SourceInfo, Status, UNTIMED, Understood,
};
use crate::engine::input::settings::Settings;
use crate::engine::input::{Ending, Layout, Member, OpenRequest, Producer, Tail, producer};
use crate::engine::session::{BlockInfo, SavedReport, Snapshot};

#[derive(Default)]
pub struct Inventory {
    pub files: BTreeMap<u32, File>,
    pub sources: BTreeMap<SourceId, Source>,
    /// By their first sources.
    pub reports: BTreeMap<SourceId, SavedReport>,
    pub next_block: BlockId,
    /// Rises whenever the records may have changed.
    pub version: u64,
    /// How much of that rise is due to files that grew.
    pub growth: u64,
    /// What the workers hold in all.
    pub records: u64,
    pub stored_bytes: u64,
    /// The blocks that each worker is still to be told to drop.
    pub released: BTreeMap<usize, Vec<BlockId>>,
}

pub struct File {
    pub request: OpenRequest,
    /// Files of one dropped folder share this; so do the members of one archive.
    pub bundle: u32,
    /// Bytes read by the load under way, or `None` if it is not part of one.
    pub progress: Option<u64>,
    pub ending: Option<Ending>,
    /// Once it has grown, the text of its last block.
    pub tail: Option<Tail>,
    pub has_grown: bool,
    /// Another file has taken its place, so it cannot be read again.
    pub is_gone: bool,
}

impl File {
    pub fn new(request: OpenRequest, bundle: u32) -> Self {
        Self {
            request,
            bundle,
            progress: None,
            ending: None,
            tail: None,
            has_grown: false,
            is_gone: false,
        }
    }
}

pub struct Source {
    pub member: Member,
    pub status: Status,
    /// Its file is no longer what was indexed, so only what is cached can be answered.
    pub changed: bool,
    /// Reading it stopped before its end.
    pub is_partial: bool,
    pub layout: Option<Arc<Layout>>,
    pub producer: Arc<Producer>,
    pub bytes: u64,
    /// What lies before its first block.
    pub lines_before: u64,
    pub records_before: u64,
    pub hash: Option<u64>,
    /// It was left closed because this source has all of its records.
    pub copy_of: Option<SourceId>,
    pub warnings: Vec<String>,
    pub settled: Settled,
    pub blocks: Vec<Slot>,
}

/// A block, from when it is planned.
pub struct Slot {
    pub id: BlockId,
    pub clock: Clock,
    pub stored_bytes: u64,
    /// Set when the block is sent to be indexed.
    pub worker: Option<usize>,
    pub summary: Option<BlockSummary>,
}

impl Source {
    pub fn new(member: Member, status: Status, bytes: u64) -> Self {
        Self {
            producer: Arc::new(Producer::of_path(&member.path, member.name_start)),
            member,
            status,
            changed: false,
            is_partial: false,
            layout: None,
            bytes,
            lines_before: 0,
            records_before: 0,
            hash: None,
            copy_of: None,
            warnings: Vec::new(),
            settled: Settled::default(),
            blocks: Vec::new(),
        }
    }

    /// The blocks that are indexed, up to the first that is not. Only they know their place.
    pub fn ready(&self) -> impl Iterator<Item = (&Slot, &BlockSummary)> + Clone {
        self.blocks.iter().map_while(|slot| Some((slot, slot.summary.as_ref()?)))
    }

    pub fn records(&self) -> u64 {
        self.ready().map(|(_, summary)| summary.records).sum()
    }

    /// The earliest and latest time, both included.
    pub fn span(&self) -> Option<Span> {
        self.ready().filter_map(|(_, summary)| summary.span).reduce(Span::union)
    }

    fn info(
        &self,
        id: SourceId,
        name: Arc<str>,
        label: Arc<str>,
        settings: Settings,
    ) -> SourceInfo {
        let status = match &self.status {
            Status::Failed(cause) => {
                Status::Failed(format!("{name} cannot be read: {}.", cause.trim_end_matches('.')))
            }
            other => other.clone(),
        };
        let mut levels = LevelCounts::default();
        for (_, summary) in self.ready() {
            add_counts(&mut levels, &summary.levels);
        }
        let expected = self.layout.as_ref().map(|layout| layout.expected()).unwrap_or_default();
        let understood = Understood::of(self.ready().map(|(_, summary)| summary), expected);
        let doubts = self.layout.as_ref().map_or(&[][..], |layout| &layout.warnings);
        let mut warnings = [&self.warnings, doubts, &self.settled.warnings].concat();
        if self.ready().any(|(_, summary)| summary.forced) {
            let limit = format_bytes(limits::RECORD_BYTES as u64);
            warnings.push(format!(
                "A record longer than {limit} was cut into several. None of its text is lost."
            ));
        }
        // A doubt has named the cause already.
        if doubts.is_empty() {
            warnings.extend(understood.warning());
        }
        let guesses =
            self.layout.iter().flat_map(|layout| &layout.guesses).chain(&self.settled.guesses);
        SourceInfo {
            id,
            name,
            label,
            producer: self.producer.clone(),
            identity: self.member.identity.clone(),
            status,
            copy_of: self.copy_of,
            changed: self.changed,
            format: self.layout.as_ref().map(|layout| layout.format.clone()),
            layout: self.layout.clone(),
            bytes: self.bytes,
            records: self.records(),
            levels,
            understood,
            span: self.span(),
            warnings,
            guesses: guesses.cloned().collect(),
            settings,
        }
    }

    /// The blocks that have records, each with its place among the others.
    fn placed_blocks(&self, info: &SourceInfo) -> Vec<BlockInfo> {
        let mut blocks = Vec::new();
        let mut records_before = self.records_before;
        let mut lines_before = self.lines_before;
        let first_ends = self.ready().find_map(|(_, summary)| summary.ends);
        let mut leading_time = first_ends.map_or(UNTIMED, |(first, _)| first);
        for (slot, summary) in self.ready() {
            let leading = Span::new(leading_time, leading_time);
            let span = match summary.span {
                Some(span) if summary.untimed_start => span.union(leading),
                Some(span) => span,
                None => leading,
            };
            if let Some(worker) = slot.worker
                && summary.records > 0
            {
                let place = Placement {
                    block: slot.id,
                    source: info.id,
                    source_name: info.name.clone(),
                    source_label: info.label.clone(),
                    records_before: if summary.numbered { 0 } else { records_before },
                    lines_before,
                    leading_time,
                };
                blocks.push(BlockInfo::new(worker, place, summary, span));
            }
            records_before += summary.records;
            lines_before += summary.lines;
            if let Some((_, last)) = summary.ends {
                leading_time = last;
            }
        }
        blocks
    }
}

impl Inventory {
    pub fn snapshot(&self, complete: bool) -> Snapshot {
        // A report's query names its sources, so their closed copies in a reply must not change
        // those names.
        let mut paths = Vec::new();
        for (id, source) in &self.sources {
            let gives_way = source.copy_of.is_some() && self.is_saved(*id);
            let name_start = if gives_way { 0 } else { source.member.name_start };
            paths.push((&*source.member.path, name_start));
        }
        let names = names::unique(paths);
        let labels = self.labels(&names);
        let mut sources = Vec::new();
        let mut blocks = Vec::new();
        for (((id, source), name), label) in self.sources.iter().zip(names).zip(labels) {
            let settings = self.settings(*id).cloned().unwrap_or_default();
            let info = source.info(*id, name.into(), label.into(), settings);
            blocks.extend(source.placed_blocks(&info));
            sources.push(info);
        }
        let mut reports = Vec::new();
        for (first, report) in &self.reports {
            let is_arriving = report.sources.is_empty() && !complete;
            let mut ids = report.sources.iter().map(|(_, id)| id).chain([first]);
            if is_arriving || ids.any(|id| self.sources.contains_key(id)) {
                reports.push(report.clone());
            }
        }
        let mut snapshot = Snapshot::new(self.version, complete, sources, blocks, reports);
        snapshot.edition = self.version - self.growth;
        for (number, _) in self.files.iter().filter(|(_, file)| file.has_grown) {
            snapshot.grown_files.push(*number);
        }
        if complete {
            snapshot.warn_of_overlaps(copies::overlaps(self));
        }
        snapshot
    }

    /// A file that was left closed must not make the label of an open one longer, so its own is its
    /// name.
    fn labels(&self, names: &[String]) -> Vec<String> {
        let is_open = |source: &Source| matches!(source.status, Status::Open | Status::Reading);
        let mut open = Vec::new();
        for (source, name) in self.sources.values().zip(names).filter(|(source, _)| is_open(source))
        {
            open.push((name.as_str(), &*source.producer));
        }
        let mut labels = producer::labels(&open).into_iter();
        let label = |(source, name): (&Source, &String)| {
            let short = if is_open(source) { labels.next() } else { None };
            short.unwrap_or_else(|| name.clone())
        };
        self.sources.values().zip(names).map(label).collect()
    }

    pub fn has_records(&self) -> bool {
        let mut summaries = self.sources.values().flat_map(Source::ready);
        self.records > 0 && summaries.any(|(_, summary)| summary.records > 0)
    }

    pub fn sources_of(&self, file: u32) -> Vec<SourceId> {
        let members = SourceId { file, member: 0 }..=SourceId { file, member: u32::MAX };
        self.sources.range(members).map(|(id, _)| *id).collect()
    }

    pub fn first_block(&self, source: SourceId) -> Option<BlockId> {
        Some(self.sources.get(&source)?.blocks.first()?.id)
    }

    /// `None` if the block has been released.
    pub fn slot(&mut self, source: SourceId, block: BlockId) -> Option<&mut Slot> {
        let blocks = &mut self.sources.get_mut(&source)?.blocks;
        // Blocks are numbered in order within their source.
        let at = blocks.binary_search_by_key(&block, |slot| slot.id).ok()?;
        blocks.get_mut(at)
    }

    /// The report that came last before `source` in its file, if any did.
    pub fn report_before(&mut self, source: SourceId) -> Option<&mut SavedReport> {
        let mut earlier = self.reports.range_mut(SourceId { member: 0, ..source }..=source);
        earlier.next_back().map(|(_, report)| report)
    }

    fn is_saved(&self, source: SourceId) -> bool {
        self.reports.values().flat_map(|report| &report.sources).any(|(_, id)| *id == source)
    }

    pub fn settings(&self, source: SourceId) -> Option<&Settings> {
        let request = &self.files.get(&source.file)?.request;
        Some(request.member_settings.get(&source.member).unwrap_or(&request.settings))
    }

    pub fn is_forced_open(&self, source: SourceId) -> bool {
        self.settings(source).is_some_and(|settings| settings.force_open)
    }

    pub fn has_own_settings(&self, source: SourceId) -> bool {
        self.files
            .get(&source.file)
            .is_some_and(|file| file.request.member_settings.contains_key(&source.member))
    }

    /// Returns the sources that must be read again.
    pub fn apply_settings(&mut self, settings: Vec<(SourceId, Settings)>) -> Vec<SourceId> {
        let mut to_reread = Vec::new();
        for (id, settings) in settings {
            if self.settings(id).is_some_and(|old| old.reads_differently_from(&settings)) {
                to_reread.push(id);
            }
            if let Some(file) = self.files.get_mut(&id.file) {
                file.request.member_settings.insert(id.member, settings);
            }
        }
        to_reread
    }

    /// What is known of a source's clock from outside its text. `others` are the spans of the
    /// sources whose dates are certain.
    pub fn clock_context<'a>(
        &self,
        id: SourceId,
        options: &Options,
        others: &'a [Span],
    ) -> Option<ClockContext<'a>> {
        Some(ClockContext {
            chosen: self.settings(id)?.clock(),
            default_year: options.year,
            default_zone: options.zone,
            others,
            modified: self.sources.get(&id)?.member.modified,
        })
    }

    /// Drops a source's blocks, but for the first `keep`.
    pub fn release(&mut self, id: SourceId, keep: usize) {
        let Some(source) = self.sources.get_mut(&id) else { return };
        let slots = source.blocks.split_off(keep);
        self.release_slots(slots);
    }

    /// Drops a source's first blocks. The records of the others keep their numbers.
    pub fn release_first(&mut self, id: SourceId, count: usize) {
        let Some(source) = self.sources.get_mut(&id) else { return };
        let slots: Vec<Slot> = source.blocks.drain(..count).collect();
        for summary in slots.iter().filter_map(|slot| slot.summary.as_ref()) {
            source.records_before += summary.records;
            source.lines_before += summary.lines;
        }
        self.release_slots(slots);
    }

    fn release_slots(&mut self, slots: Vec<Slot>) {
        for slot in slots {
            self.records -= slot.summary.map_or(0, |summary| summary.records);
            self.stored_bytes -= slot.stored_bytes;
            self.version += 1;
            if let Some(worker) = slot.worker {
                self.released.entry(worker).or_default().push(slot.id);
            }
        }
    }

    pub fn fail(&mut self, id: SourceId, cause: Error) {
        self.release(id, 0);
        if let Some(source) = self.sources.get_mut(&id) {
            source.changed = cause.changed_file.is_some();
            source.status = Status::Failed(cause.message);
        }
    }

    /// A block cannot be read. If that is because its file has changed, the blocks before it stay.
    pub fn fail_from(&mut self, id: SourceId, block: BlockId, cause: Error) {
        let Some(source) = self.sources.get_mut(&id) else { return };
        let earlier = source.blocks.partition_point(|slot| slot.id < block);
        if cause.changed_file.is_none() || earlier == 0 {
            return self.fail(id, cause);
        }
        if !source.changed {
            let warning = "Only its first part is open, because it changed while it was read.";
            source.warnings.push(warning.to_owned());
        }
        source.changed = true;
        source.is_partial = true;
        self.release(id, earlier);
    }

    pub fn begin_load(&mut self, files: &[u32]) {
        for number in files {
            self.files.entry(*number).and_modify(|file| file.progress = Some(0));
        }
    }

    /// Marks what the load has left unread, if it was cancelled.
    pub fn end_load(&mut self, files: &[u32]) {
        for &number in files {
            let ids = self.sources_of(number);
            let Some(file) = self.files.get_mut(&number) else { continue };
            file.progress = None;
            if ids.is_empty() {
                let unread =
                    Source::new(file.request.member(), cancelled(), file.request.size.unwrap_or(0));
                self.sources.insert(SourceId { file: number, member: 0 }, unread);
            }
            for id in ids {
                self.keep_what_is_ready(id);
            }
        }
    }

    fn keep_what_is_ready(&mut self, id: SourceId) {
        let Some(source) = self.sources.get_mut(&id) else { return };
        let ready = source.ready().count();
        if source.status != Status::Reading && ready == source.blocks.len() {
            return;
        }
        if ready == 0 {
            source.status = cancelled();
        } else {
            let warning = "Only its first part is open, because reading was cancelled. Add it \
                           again to read it all.";
            source.status = Status::Open;
            source.is_partial = true;
            source.warnings.push(warning.to_owned());
        }
        self.release(id, ready);
    }
}

fn cancelled() -> Status {
    Status::Skipped("reading it was cancelled. Add it again to read it".to_owned())
}
