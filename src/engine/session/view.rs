//! Row N of a filtered and merged view, without ever listing its rows.
//!
//! Each block keeps its own matches in order, and reports them as a few chunks: a first key, a last
//! key and a count. That is enough to tell which chunks may hold row N. If those hold many rows,
//! the workers split them into smaller chunks. Once they hold few, their keys are fetched and
//! sorted.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::outline::{Candidates, Outline};
use super::scheduler::Work;
use super::{BlockInfo, Session, Snapshot};
use crate::engine::base::{RecordId, Result};
use crate::engine::index::{BlockId, Job};
use crate::engine::protocol::AnyJob;
use crate::engine::query::Key;
use crate::engine::query::jobs::{Chunk, ChunkKeys, Cut, Hit, KeyOf, Row, Rows, Select};

/// Records further apart than this are read one by one, not with the text between them.
const NEARBY_RECORDS: u32 = 100;

/// Chunks with more rows than this, beyond those that are wanted, are cut finer before they are
/// listed.
const MOST_SPARE_ROWS: u64 = 4000;
/// So many rows are listed on each side of those that are wanted, since scrolling asks for them
/// next.
const MARGIN_ROWS: u64 = 150;

pub struct View {
    pub snapshot: Rc<Snapshot>,
    pub select: Select,
    pub total: u64,
    outline: Outline,
    last_listed: RefCell<Listing>,
}

/// Rows that follow each other in a view.
#[derive(Clone, Default)]
struct Listing {
    first_row: u64,
    hits: Rc<[Hit]>,
}

impl Listing {
    fn covers(&self, rows: &Range<u64>) -> bool {
        self.first_row <= rows.start && rows.end <= self.first_row + self.hits.len() as u64
    }

    /// Those of `rows` that it has.
    fn hits_at(&self, rows: &Range<u64>) -> &[Hit] {
        let index = |row: u64| self.hits.len().min(row.saturating_sub(self.first_row) as usize);
        &self.hits[index(rows.start)..index(rows.end)]
    }
}

impl PartialEq for View {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl View {
    pub fn new(snapshot: Rc<Snapshot>, select: Select, chunks: Vec<Chunk>) -> Self {
        let outline = Outline::new(chunks);
        Self { snapshot, select, total: outline.rows(), outline, last_listed: RefCell::default() }
    }

    pub fn rows_by_block(&self) -> FxHashMap<BlockId, u64> {
        let mut rows = FxHashMap::default();
        for chunk in &self.outline.chunks {
            *rows.entry(chunk.block).or_default() += chunk.rows();
        }
        rows
    }

    /// The blocks that hold its rows, in the order of the files, and how many each holds.
    pub fn blocks(&self) -> Vec<(&BlockInfo, u64)> {
        let mut blocks = Vec::new();
        for (id, rows) in self.rows_by_block() {
            if let Some(block) = self.snapshot.block(id) {
                blocks.push((block, rows));
            }
        }
        blocks.sort_by_key(|(block, _)| (block.place.source, block.place.block));
        blocks
    }

    /// Runs a job whose positions are the bounds of `chunks`.
    async fn run_on<J: Job + Into<AnyJob>>(
        &self,
        session: &Session,
        job: J,
        chunks: &[Chunk],
    ) -> Result<J::Output> {
        let mut bounds = BTreeMap::<BlockId, Vec<u32>>::new();
        for chunk in chunks {
            bounds.entry(chunk.block).or_default().extend([chunk.matches.start, chunk.matches.end]);
        }
        let work = bounds.into_iter().filter_map(|(block, positions)| self.work(block, positions));
        session.run_at(job, work.collect()).await
    }

    fn work(&self, block: BlockId, positions: Vec<u32>) -> Option<Work<'_>> {
        Some(Work { block: self.snapshot.block(block)?, positions })
    }

    /// Lists the rows of the chunks that `choose` picks, which hold about `wanted` rows of
    /// interest.
    /// `choose` is given ever finer outlines, each with the number of its first row.
    async fn list(
        &self,
        session: &Session,
        wanted: u64,
        choose: &dyn Fn(&Outline, u64) -> Candidates,
    ) -> Result<Listing> {
        let mut candidates = choose(&self.outline, 0);
        let mut before = candidates.before;
        let most_rows = wanted + MOST_SPARE_ROWS.max(wanted);
        while candidates.rows() > most_rows && candidates.chunks.iter().any(Chunk::can_be_cut) {
            let finer = self.run_on(session, Cut(self.select.clone()), &candidates.chunks).await?;
            candidates = choose(&Outline::new(finer), before);
            before += candidates.before;
        }
        let mut hits =
            self.run_on(session, ChunkKeys(self.select.clone()), &candidates.chunks).await?;
        hits.sort_by(|a, b| a.key.cmp(&b.key));
        Ok(Listing { first_row: before, hits: hits.into() })
    }

    pub async fn hits(&self, session: &Session, rows: Range<u64>) -> Result<Vec<Hit>> {
        let rows = rows.start..rows.end.min(self.total);
        if rows.is_empty() {
            return Ok(Vec::new());
        }
        if !self.last_listed.borrow().covers(&rows) {
            let listing = self.list_with_margins(session, &rows).await?;
            self.last_listed.replace(listing);
        }
        Ok(self.last_listed.borrow().hits_at(&rows).to_vec())
    }

    async fn list_with_margins(&self, session: &Session, rows: &Range<u64>) -> Result<Listing> {
        let start = rows.start.saturating_sub(MARGIN_ROWS);
        let end = self.total.min(rows.end + MARGIN_ROWS);
        let around = |outline: &Outline, before: u64| outline.around(start - before..end - before);
        let listing = self.list(session, end - start, &around).await?;
        // Beyond these rows, those of other chunks may be missing from it.
        Ok(Listing { first_row: start, hits: listing.hits_at(&(start..end)).into() })
    }

    /// How many rows come before `key`.
    pub async fn rank(&self, session: &Session, key: &Key) -> Result<u64> {
        let listing = self.list(session, 0, &|outline, _| outline.between(key, key)).await?;
        let earlier = listing.hits.partition_point(|hit| hit.key < *key);
        Ok(listing.first_row + earlier as u64)
    }

    /// A record's key, if the view holds it. The time in `id` plays no part.
    pub async fn key_of(&self, session: &Session, id: RecordId) -> Result<Option<Key>> {
        let Some(work) = session.locate(&self.snapshot, id).await? else { return Ok(None) };
        // A view has no chunks of a hidden source, though its records may pass the filter.
        if !self.outline.chunks.iter().any(|chunk| chunk.block == work.block.place.block) {
            return Ok(None);
        }
        session.run_at(KeyOf(self.select.clone()), vec![work]).await
    }

    /// A record's row, if the view holds it.
    pub async fn row_of(&self, session: &Session, id: RecordId) -> Result<Option<u64>> {
        let listing = self.last_listed.borrow().clone();
        if let Some(at) = listing.hits.iter().position(|hit| hit.key.id.is(id)) {
            return Ok(Some(listing.first_row + at as u64));
        }
        let Some(key) = self.key_of(session, id).await? else { return Ok(None) };
        self.rank(session, &key).await.map(Some)
    }

    /// Runs `job` on the records of `hits`, and gives its items in their order.
    pub(super) async fn read<T, J: Job<Output = Vec<T>> + Into<AnyJob>>(
        &self,
        session: &Session,
        hits: &[Hit],
        job: J,
        id: fn(&T) -> RecordId,
    ) -> Result<Vec<T>> {
        let mut hits_in_place: Vec<&Hit> = hits.iter().collect();
        hits_in_place.sort_by_key(|hit| (hit.block, hit.position));
        let is_near =
            |a: &&Hit, b: &&Hit| a.block == b.block && b.position - a.position <= NEARBY_RECORDS;
        let mut work = Vec::new();
        for group in hits_in_place.chunk_by(is_near) {
            let positions = group.iter().map(|hit| hit.position).collect();
            work.extend(self.work(group[0].block, positions));
        }
        let items = session.run_at(job, work).await?;
        let mut items: FxHashMap<RecordId, T> =
            items.into_iter().map(|item| (id(&item), item)).collect();
        Ok(hits.iter().filter_map(|hit| items.remove(&hit.key.id)).collect())
    }

    pub async fn rows(&self, session: &Session, rows: Range<u64>, job: Rows) -> Result<Vec<Row>> {
        let job = job.within(&self.select);
        self.read(session, &self.hits(session, rows).await?, job, |row| row.id).await
    }
}
