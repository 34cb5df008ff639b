//! What the session knows of its files, their sources and their blocks.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use futures::future::AbortHandle;

use super::Snapshot;
use crate::engine::SourceId;
use crate::engine::index::{BlockId, Summary};
use crate::engine::input::{Layout, Member, Order};
use crate::engine::report::Investigation;
use crate::engine::settings::Settings;
use crate::engine::time::Clock;
use crate::engine::time::settle::Settled;

#[derive(Clone, Debug, PartialEq)]
pub enum Status {
    Reading,
    Open,
    /// Left closed on purpose, for this reason.
    Skipped(String),
    /// A message that names the file and the cause.
    Failed(String),
}

#[derive(Default)]
pub struct Catalog {
    pub files: BTreeMap<u32, File>,
    pub sources: BTreeMap<SourceId, Source>,
    pub next_block: BlockId,
    /// Rises whenever the records may have changed.
    pub version: u64,
    /// What the workers hold in all.
    pub records: u64,
    pub stored_bytes: u64,
    pub snapshot: Option<Rc<Snapshot>>,
    pub running: Vec<AbortHandle>,
    /// By their first sources.
    pub reports: BTreeMap<SourceId, SavedReport>,
}

/// A report that was opened.
#[derive(Clone, Debug, Default)]
pub struct SavedReport {
    pub investigation: Rc<Investigation>,
    /// Its sources by their names in it, also those that have been removed.
    pub sources: Vec<(String, SourceId)>,
}

pub struct File {
    pub order: Order,
    /// Files of one dropped folder share this; so do the members of one archive.
    pub bundle: u32,
    /// Bytes read by the load under way, or `None` if it is not part of one.
    pub progress: Option<u64>,
}

pub struct Source {
    pub member: Member,
    pub status: Status,
    /// Its file is no longer what was indexed, so only what is cached can be answered.
    pub changed: bool,
    pub layout: Option<Arc<Layout>>,
    pub bytes: u64,
    pub lines_before: u64,
    pub hash: Option<u64>,
    /// It was left closed because this source is identical.
    pub copy_of: Option<SourceId>,
    pub warnings: Vec<String>,
    pub settled: Settled,
    pub blocks: Vec<Slot>,
}

pub struct Slot {
    pub id: BlockId,
    pub clock: Clock,
    pub stored_bytes: u64,
    /// Set when the block is sent to be indexed.
    pub worker: Option<usize>,
    pub summary: Option<Summary>,
}

impl Source {
    pub fn new(member: Member, status: Status, bytes: u64) -> Self {
        Self {
            member,
            status,
            changed: false,
            layout: None,
            bytes,
            lines_before: 0,
            hash: None,
            copy_of: None,
            warnings: Vec::new(),
            settled: Settled::default(),
            blocks: Vec::new(),
        }
    }

    /// The blocks that are indexed, up to the first that is not. Only they know their place.
    pub fn ready(&self) -> impl Iterator<Item = (&Slot, &Summary)> + Clone {
        self.blocks.iter().map_while(|slot| Some((slot, slot.summary.as_ref()?)))
    }

    /// Blocks are numbered in order within their source.
    pub fn slot(&mut self, block: BlockId) -> Option<&mut Slot> {
        let at = self.blocks.binary_search_by_key(&block, |slot| slot.id).ok()?;
        self.blocks.get_mut(at)
    }
}

impl Catalog {
    pub fn settings(&self, source: SourceId) -> Option<&Settings> {
        let order = &self.files.get(&source.file)?.order;
        Some(order.member_settings.get(&source.member).unwrap_or(&order.settings))
    }

    /// The report that came last before `source` in its file, if any did.
    pub fn report_before(&mut self, source: SourceId) -> Option<&mut SavedReport> {
        self.reports.range_mut(SourceId { member: 0, ..source }..=source).next_back().map(|(_, report)| report)
    }

    pub fn is_saved(&self, source: SourceId) -> bool {
        self.reports.values().flat_map(|report| &report.sources).any(|(_, id)| *id == source)
    }

    pub fn sources_of(&self, file: u32) -> Vec<SourceId> {
        self.sources
            .range(SourceId { file, member: 0 }..=SourceId { file, member: u32::MAX })
            .map(|(id, _)| *id)
            .collect()
    }
}
