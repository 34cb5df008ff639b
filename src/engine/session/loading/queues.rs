//! Sharing out the work of a load: small files in batches, and large ones in runs of blocks.

use std::cell::Cell;
use std::ops::{Range, RangeInclusive};

use futures::channel::mpsc::{self, UnboundedReceiver, UnboundedSender};

use crate::engine::base::SourceId;
use crate::engine::base::limits::MIB;
use crate::engine::index::Plan;
use crate::engine::input::OpenRequest;
use crate::engine::input::edges::planned_length;

const BATCH_FILES: usize = 64;
const BATCH_BYTES: u64 = 4 * MIB as u64;
/// The sizes of the files that share a batch. A file that has gone seems empty, and only reading it
/// alone tells why.
const SMALL_FILE_BYTES: RangeInclusive<u64> = 1..=MIB as u64;

/// Small files are opened together, since a browser takes longer to start on a file than to read a
/// small one.
pub fn batches(requests: Vec<OpenRequest>) -> Vec<Vec<OpenRequest>> {
    let mut batches: Vec<Vec<OpenRequest>> = Vec::new();
    let mut room = 0;
    for request in requests {
        let size = match request.size {
            Some(size) if SMALL_FILE_BYTES.contains(&size) => size,
            _ => BATCH_BYTES,
        };
        // Batches start small, because the first rows wait for the first batch.
        let most = BATCH_FILES.min(batches.len());
        match batches.last_mut() {
            Some(batch) if size <= room && batch.len() < most => batch.push(request),
            _ => {
                batches.push(vec![request]);
                room = BATCH_BYTES;
            }
        }
        room -= size;
    }
    batches
}

/// A file's blocks, in runs of up to `run_blocks` that share the file evenly among the workers.
pub fn runs(
    text: Range<u64>,
    block_bytes: u64,
    run_blocks: usize,
    workers: usize,
) -> Vec<Vec<Range<u64>>> {
    let mut blocks = Vec::new();
    let mut start = text.start;
    while start < text.end {
        let length = planned_length(start - text.start, block_bytes);
        blocks.push(start..text.end.min(start + length));
        start += length;
    }

    let text_bytes = text.end - text.start;
    let rounds = text_bytes.div_ceil(block_bytes * (run_blocks * workers) as u64);
    let run_count = rounds * workers as u64;
    let run_of = |block: &Range<u64>| (block.start - text.start) / text_bytes.div_ceil(run_count);
    blocks.chunk_by(|a, b| run_of(a) == run_of(b)).map(<[_]>::to_vec).collect()
}

/// The blocks that wait to be indexed, by worker.
pub struct Queues<'s> {
    senders: Vec<UnboundedSender<(SourceId, Plan)>>,
    /// Bytes that each worker has been given, in this load and earlier ones.
    assigned: &'s [Cell<u64>],
}

impl<'s> Queues<'s> {
    pub fn new(assigned: &'s [Cell<u64>]) -> (Self, Vec<UnboundedReceiver<(SourceId, Plan)>>) {
        let (senders, receivers) = assigned.iter().map(|_| mpsc::unbounded()).unzip();
        (Self { senders, assigned }, receivers)
    }

    /// Gives `plans` to the worker that has had the least.
    pub fn push(&self, source: SourceId, plans: impl IntoIterator<Item = Plan>) {
        let queues = self.senders.iter().zip(self.assigned);
        let least_loaded = queues.min_by_key(|(_, assigned)| assigned.get());
        let Some((sender, assigned)) = least_loaded else { return };
        for plan in plans {
            assigned.set(assigned.get() + plan.backing.bytes());
            let _ = sender.unbounded_send((source, plan));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_cover_the_text_and_share_it_evenly() {
        let runs = runs(7..7 + (10 << 30), 4 << 20, 32, 3);
        let blocks = runs.concat();
        assert!(blocks.windows(2).all(|pair| pair[0].end == pair[1].start));
        assert_eq!((blocks[0].start, blocks[blocks.len() - 1].end), (7, 7 + (10 << 30)));
        assert!(
            runs.len().is_multiple_of(3)
                && runs[1..].iter().all(|run| (31..=32).contains(&run.len()))
        );
    }
}
