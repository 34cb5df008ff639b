//! Sharing out the work of a load: small files in batches, and large ones in runs of blocks.

use std::cell::Cell;
use std::ops::Range;

use futures::channel::mpsc::{self, UnboundedReceiver, UnboundedSender};

use crate::engine::base::SourceId;
use crate::engine::base::limits::MIB;
use crate::engine::index::Plan;
use crate::engine::input::Order;
use crate::engine::input::edges::planned_length;

const BATCH_FILES: usize = 64;
const BATCH_BYTES: u64 = 4 * MIB as u64;

/// Small files are opened together, since a browser takes longer to start on a file than to read a small one.
pub fn batches(orders: Vec<Order>) -> Vec<Vec<Order>> {
    let (mut batches, mut room) = (Vec::<Vec<Order>>::new(), 0);
    for order in orders {
        // A file that has gone has no size either, and only reading it alone tells why.
        let size =
            order.size.filter(|size| (1..=BATCH_BYTES / 4).contains(size)).unwrap_or(BATCH_BYTES);
        // The first rows wait for the first batch.
        let most = BATCH_FILES.min(batches.len());
        match batches.last_mut() {
            Some(batch) if size <= room && batch.len() < most => batch.push(order),
            _ => {
                batches.push(vec![order]);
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
    usual: u64,
    run_blocks: usize,
    workers: usize,
) -> Vec<Vec<Range<u64>>> {
    let block = |start: u64| {
        (start < text.end)
            .then(|| start..text.end.min(start + planned_length(start - text.start, usual)))
    };
    let blocks: Vec<_> = std::iter::successors(block(text.start), |last| block(last.end)).collect();
    let count =
        (text.end - text.start).div_ceil(usual * (run_blocks * workers) as u64) * workers as u64;
    let run_of =
        |block: &Range<u64>| (block.start - text.start) / (text.end - text.start).div_ceil(count);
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
        let Some((sender, assigned)) =
            self.senders.iter().zip(self.assigned).min_by_key(|(_, assigned)| assigned.get())
        else {
            return;
        };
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
