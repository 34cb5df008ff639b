//! Choosing the records from which a census is taken.

use std::collections::{BTreeMap, BTreeSet};

use super::{BlockInfo, Priority, Session, View};
use crate::engine::Result;
use crate::engine::index::BlockId;
use crate::engine::jobs::{Census, Sampling, TakeCensus};
use crate::engine::query::Named;

/// The list of fields must come quickly, so it reads about so many blocks of full size, and so many records in them.
const QUICK_BLOCKS: u64 = 8;
const QUICK_RECORDS: u64 = 6000;
const FULL_BLOCK_RECORDS: u64 = 20_000;
/// So many sources are looked at however small they are, since each may have fields of its own.
const QUICK_SOURCES: usize = 32;
/// A small block gives at least about so many records, or all that it has.
const LEAST_FROM_BLOCK: u64 = 4;
/// With so many records, a share is known to within a percentage point.
const THOROUGH_RECORDS: u64 = 20_000;

impl Session {
    /// The fields of a view's records; of a sample that is spread over its sources and its time, if there are many.
    pub async fn census(&self, view: &View, extracted: &[Named], priority: Priority) -> Result<Census> {
        let blocks = view.blocks();
        let records: u64 = blocks.iter().map(|(block, _)| block.records).sum();
        let step = (records / FULL_BLOCK_RECORDS / QUICK_BLOCKS).max(1) as usize;

        // Each chosen block, its rows, and those together with the rows of the blocks after it that are passed over.
        let mut chosen: Vec<(&BlockInfo, u64, u64)> = Vec::new();
        let mut sources = BTreeSet::new();
        for (at, (block, rows)) in blocks.into_iter().enumerate() {
            let is_new_source = sources.len() < QUICK_SOURCES && sources.insert(block.place.source);
            match chosen.last_mut() {
                Some((.., stands_for)) if !is_new_source && at % step != 0 => *stands_for += rows,
                _ => chosen.push((block, rows, rows)),
            }
        }
        let one_in = chosen.iter().map(|(_, rows, _)| rows).sum::<u64>().div_ceil(QUICK_RECORDS);
        let sampling = |&(block, rows, stands_for): &(&BlockInfo, u64, u64)| {
            (block.place.block, Sampling { one_in: one_in.min(rows / LEAST_FROM_BLOCK).max(1), stands_for })
        };
        self.take_census(view, extracted, chosen.iter().map(sampling).collect(), false, priority).await
    }

    /// Every value and pattern of a sample in which each of the view's records has the same chance, as a test of
    /// significance needs. It reads all of their blocks.
    pub async fn thorough_census(&self, view: &View, extracted: &[Named], priority: Priority) -> Result<Census> {
        let one_in = view.total.div_ceil(THOROUGH_RECORDS).max(1);
        let sampling = |(block, rows): (&BlockInfo, u64)| (block.place.block, Sampling { one_in, stands_for: rows });
        self.take_census(view, extracted, view.blocks().into_iter().map(sampling).collect(), true, priority).await
    }

    async fn take_census(
        &self,
        view: &View,
        extracted: &[Named],
        sampling: BTreeMap<BlockId, Sampling>,
        thorough: bool,
        priority: Priority,
    ) -> Result<Census> {
        let blocks: Vec<&BlockInfo> = sampling.keys().filter_map(|block| view.snapshot.block(*block)).collect();
        let job =
            TakeCensus { selection: view.select.selection.clone(), extracted: extracted.to_vec(), sampling, thorough };
        let mut census = self.run(job, blocks, priority).await?;
        census.sampled = census.records < view.total;
        Ok(census)
    }
}
