//! Once everything has been read, working out what each source's times leave unsaid, and having the
//! blocks that guessed wrong read again.

use std::cmp::Reverse;

use futures::{StreamExt, stream};

use super::inventory::Inventory;
use super::{Loader, Options};
use crate::engine::base::SourceId;
use crate::engine::base::time::{Clock, Span, settle};
use crate::engine::index::{BlockId, BlockSummary};
use crate::engine::protocol::Request;

/// The order of dates decides the months, the months the years, and a source's years those of its
/// neighbours.
const PASSES: usize = 4;
const REQUESTS_PER_WORKER: usize = 2;

struct Correction {
    source: SourceId,
    block: BlockId,
    worker: usize,
    clock: Clock,
}

pub async fn settle_clocks(loader: &Loader) {
    for _ in 0..PASSES {
        let corrections = loader.change(|inventory| {
            settle_sources(inventory, &loader.options);
            corrections(inventory)
        });
        if corrections.is_empty() {
            return;
        }
        let at_once = loader.assigned.len() * REQUESTS_PER_WORKER;
        stream::iter(corrections)
            .for_each_concurrent(at_once, |correction| correct(loader, correction))
            .await;
    }
}

/// Sources that know their dates go first, and lend them to the others.
#[inline(never)]
fn settle_sources(inventory: &mut Inventory, options: &Options) {
    let ids: Vec<SourceId> = inventory.sources.keys().copied().collect();
    let mut certain: Vec<Span> = Vec::new();
    let mut borrowing = Vec::new();
    for id in ids {
        settle_source(inventory, options, id, &[]);
        let source = &inventory.sources[&id];
        if source.settled.borrowed_dates {
            borrowing.push(id);
        } else {
            certain.extend(source.span());
        }
    }
    // A bundle has thousands of sources, and few different days.
    let days = |span: &Span| (span.start.day(), span.end.day());
    certain.sort_by_key(|span| (days(span), Reverse(span.end)));
    certain.dedup_by_key(|span| days(span));
    for id in borrowing {
        settle_source(inventory, options, id, &certain);
    }
}

fn settle_source(inventory: &mut Inventory, options: &Options, id: SourceId, others: &[Span]) {
    let Some(context) = inventory.clock_context(id, options, others) else { return };
    let Some(source) = inventory.sources.get_mut(&id) else { return };
    let Some(layout) = &source.layout else { return };
    let notes: Vec<_> = source.ready().map(|(_, summary)| &summary.notes).collect();
    source.settled = settle::settle(&notes, &layout.hints, &context);
}

fn corrections(inventory: &Inventory) -> Vec<Correction> {
    let mut corrections = Vec::new();
    for (id, source) in &inventory.sources {
        for ((slot, summary), clock) in source.ready().zip(&source.settled.clocks) {
            if let Some(worker) = slot.worker
                && settle::matters(&summary.notes, slot.clock, *clock)
            {
                corrections.push(Correction { source: *id, block: slot.id, worker, clock: *clock });
            }
        }
    }
    corrections
}

async fn correct(loader: &Loader, Correction { source, block, worker, clock }: Correction) {
    let answer =
        loader.scheduler.call::<BlockSummary>(worker, &Request::Reclock(block, clock), None).await;
    loader.change(|inventory| {
        inventory.version += 1;
        let Some(slot) = inventory.slot(source, block) else { return };
        match answer {
            Ok(summary) => {
                slot.clock = clock;
                slot.summary = Some(summary);
            }
            Err(error) => inventory.fail(source, error),
        }
    });
}
