//! Row N of a filtered and merged view, without ever listing its rows.
//!
//! Each block keeps its matches in order and reports them as a few dozen chunks. Sorted by their first keys, the chunks
//! place any row to within a few of them. Only those are listed and merged.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::run::Work;
use super::{Priority, Session, Snapshot};
use crate::engine::arrange::Arrange;
use crate::engine::index::BlockId;
use crate::engine::jobs::{Chunk, ChunkKeys, Hit, Job, Locate, Row, Rows, Select};
use crate::engine::query::Key;
use crate::engine::{RecordId, Result, SourceId};

/// Records further apart than this are read one by one, not with the text between them.
const NEARBY_RECORDS: u32 = 100;

pub struct View {
    pub snapshot: Rc<Snapshot>,
    pub select: Select,
    pub total: u64,
    chunks: Vec<Chunk>,
    /// How many rows the chunks before each one hold. At most that many rows come before its first.
    rows_before: Vec<u64>,
    /// The rows last listed, and the number of the first. Scrolling asks for their neighbours next.
    listed: RefCell<(u64, Rc<[Hit]>)>,
}

impl PartialEq for View {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl View {
    pub fn new(snapshot: Rc<Snapshot>, select: Select, mut chunks: Vec<Chunk>) -> Self {
        chunks.arrange_by(|a, b| a.first.cmp(&b.first));
        let (mut total, mut rows_before) = (0, Vec::with_capacity(chunks.len()));
        for chunk in &chunks {
            rows_before.push(total);
            total += u64::from(chunk.rows);
        }
        Self { snapshot, select, total, chunks, rows_before, listed: RefCell::default() }
    }

    pub fn rows_by_block(&self) -> FxHashMap<BlockId, u64> {
        let mut rows = FxHashMap::default();
        self.chunks.iter().for_each(|chunk| *rows.entry(chunk.block).or_default() += u64::from(chunk.rows));
        rows
    }

    /// Lists exactly the rows from the start of chunk `from` to the start of chunk `to`, and says which row is first.
    async fn list(&self, session: &Session, from: usize, to: usize) -> Result<(u64, Rc<[Hit]>)> {
        let start = &self.chunks[from].first;
        let straddling: Vec<&Chunk> = self.chunks[..from].iter().filter(|chunk| chunk.last >= *start).collect();
        let mut numbers = BTreeMap::<BlockId, Vec<u32>>::new();
        straddling
            .iter()
            .copied()
            .chain(&self.chunks[from..to])
            .for_each(|chunk| numbers.entry(chunk.block).or_default().push(chunk.number));
        let work =
            numbers.into_iter().filter_map(|(block, numbers)| Some((self.snapshot.block(block)?, numbers))).collect();
        let mut hits = session.run_on(ChunkKeys(self.select.clone()), work, Priority::Urgent, &|_, _| ()).await?;
        let earlier = hits.iter().filter(|hit| hit.key < *start).count() as u64;
        hits.retain(|hit| hit.key >= *start && self.chunks.get(to).is_none_or(|end| hit.key < end.first));
        hits.arrange_by(|a, b| a.key.cmp(&b.key));
        let first =
            self.rows_before[from] - straddling.iter().map(|chunk| u64::from(chunk.rows)).sum::<u64>() + earlier;
        Ok((first, hits.into()))
    }

    pub async fn hits(&self, session: &Session, rows: Range<u64>) -> Result<Vec<Hit>> {
        let rows = rows.start..rows.end.min(self.total);
        if rows.is_empty() {
            return Ok(Vec::new());
        }
        let (mut first, mut hits) = self.listed.borrow().clone();
        if rows.start < first || rows.end > first + hits.len() as u64 {
            let from = self.rows_before.partition_point(|before| *before <= rows.start) - 1;
            let mut to = self.rows_before.partition_point(|before| *before < rows.end);
            // Chunks that reach past the start of chunk `to` may have none of their rows before it.
            let surely_before = |to: usize| {
                self.chunks[..to]
                    .iter()
                    .filter(|chunk| chunk.last < self.chunks[to].first)
                    .map(|chunk| u64::from(chunk.rows))
                    .sum::<u64>()
            };
            let mut stride = 1;
            while to < self.chunks.len() && surely_before(to) < rows.end {
                (to, stride) = ((to + stride).min(self.chunks.len()), stride * 2);
            }
            (first, hits) = self.list(session, from, to).await?;
            self.listed.replace((first, hits.clone()));
        }
        Ok(hits.iter().skip((rows.start - first) as usize).take((rows.end - rows.start) as usize).cloned().collect())
    }

    /// How many rows come before `key`.
    pub async fn rank(&self, session: &Session, key: &Key) -> Result<u64> {
        let to = self.chunks.partition_point(|chunk| chunk.first < *key);
        let Some(from) = to.checked_sub(1) else { return Ok(0) };
        let (first, hits) = self.list(session, from, to).await?;
        Ok(first + hits.partition_point(|hit| hit.key < *key) as u64)
    }

    /// Runs `job` on the records of `hits`, and gives its items in their order.
    pub(super) async fn read<T, J: Job<Output = Vec<T>>>(
        &self,
        session: &Session,
        hits: &[Hit],
        job: J,
        id: fn(&T) -> RecordId,
    ) -> Result<Vec<T>> {
        let mut places: Vec<(BlockId, u32)> = hits.iter().map(|hit| (hit.block, hit.position)).collect();
        places.arrange();
        let runs = places.chunk_by(|a, b| a.0 == b.0 && b.1 - a.1 <= NEARBY_RECORDS);
        let work: Vec<Work> = runs
            .filter_map(|run| Some((self.snapshot.block(run[0].0)?, run.iter().map(|(_, at)| *at).collect())))
            .collect();
        let items = session.run_on(job, work, Priority::Urgent, &|_, _| ()).await?;
        let mut items: FxHashMap<RecordId, T> = items.into_iter().map(|item| (id(&item), item)).collect();
        Ok(hits.iter().filter_map(|hit| items.remove(&hit.key.id)).collect())
    }

    pub async fn rows(&self, session: &Session, rows: Range<u64>, job: Rows) -> Result<Vec<Row>> {
        self.read(session, &self.hits(session, rows).await?, job, |row| row.id).await
    }
}

impl Session {
    /// One record, by its number in its source.
    pub async fn record(&self, snapshot: &Snapshot, source: SourceId, record: u64, job: Rows) -> Result<Option<Row>> {
        let holds = |before: u64, records: u64| before == 0 || (before + 1..=before + records).contains(&record);
        let blocks = snapshot
            .blocks
            .iter()
            .filter(|block| block.place.source == source && holds(block.place.records_before, block.records));
        let found = self.run(Locate(record), blocks, Priority::Urgent).await?;
        let work = found.and_then(|(block, at)| Some((snapshot.block(block)?, vec![at])));
        Ok(self.run_on(job, work.into_iter().collect(), Priority::Urgent, &|_, _| ()).await?.pop())
    }
}
