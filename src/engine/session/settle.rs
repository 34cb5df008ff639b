//! What can be decided only when everything has been read: which sources are copies, and what their clocks leave out.

use std::collections::BTreeMap;

use futures::{StreamExt, stream};

use super::catalog::Catalog;
use super::{Session, Status};
use crate::engine::SourceId;
use crate::engine::index::{BlockId, Summary};
use crate::engine::shard::Request;
use crate::engine::time::settle::{self, Context};
use crate::engine::time::{Clock, Span};
use crate::engine::units::DAY;

/// The order of dates decides the months, the months the years, and a source's years those of its neighbours.
const PASSES: usize = 4;

struct Correction {
    source: SourceId,
    block: BlockId,
    worker: usize,
    clock: Clock,
}

impl Session {
    pub(super) fn context<'a>(&self, catalog: &'a Catalog, id: SourceId, others: &'a [Span]) -> Option<Context<'a>> {
        let modified = catalog.sources.get(&id)?.member.modified;
        Some(Context {
            settings: catalog.settings(id)?,
            default_year: self.options.year,
            default_zone: self.options.zone,
            others,
            modified,
        })
    }

    /// Within a bundle, and among all reports, the first of several identical files is enough.
    pub(super) fn close_copies(&self) {
        self.change(|catalog| {
            let mut originals = BTreeMap::new();
            let mut copies = Vec::new();
            for (id, source) in catalog.sources.iter().filter(|(_, source)| source.status == Status::Open) {
                let Some(hash) = source.hash else { continue };
                let bundle = catalog.files.get(&id.file).filter(|_| !catalog.is_saved(*id)).map(|file| file.bundle);
                let (first, name) = *originals
                    .entry((bundle, hash))
                    .or_insert((*id, source.member.path.get(source.member.name_start..).unwrap_or_default()));
                if first != *id && !catalog.settings(*id).is_some_and(|settings| settings.force_open) {
                    copies.push((*id, first, format!("it is identical to {name}")));
                }
            }
            for (id, original, reason) in copies {
                self.release(catalog, id, 0);
                if let Some(source) = catalog.sources.get_mut(&id) {
                    source.status = Status::Skipped(reason);
                    source.copy_of = Some(original);
                }
            }
        });
    }

    pub(super) async fn settle(&self) {
        for _ in 0..PASSES {
            let corrections = self.change(|catalog| self.corrections(catalog));
            if corrections.is_empty() {
                return;
            }
            stream::iter(corrections)
                .for_each_concurrent(self.host.workers() * 2, async |correction| _ = self.correct(correction).await)
                .await;
        }
    }

    /// Sources that know their dates go first, and lend them to the others.
    #[inline(never)]
    fn corrections(&self, catalog: &mut Catalog) -> Vec<Correction> {
        let ids: Vec<SourceId> = catalog.sources.keys().copied().collect();
        let (mut corrections, mut certain, mut borrowing) = (Vec::new(), Vec::new(), Vec::new());
        for id in ids {
            self.settle_source(catalog, id, &[]);
            let source = &catalog.sources[&id];
            if source.settled.borrowed_dates {
                borrowing.push(id);
            } else {
                certain.extend(source.ready().filter_map(|(_, summary)| summary.span).reduce(Span::union));
            }
        }
        certain.sort_by_key(|span| (span.start / DAY, span.end / DAY, std::cmp::Reverse(span.end)));
        certain.dedup_by_key(|span| (span.start / DAY, span.end / DAY));
        borrowing.into_iter().for_each(|id| _ = self.settle_source(catalog, id, &certain));
        for (id, source) in &catalog.sources {
            let wrong = source
                .ready()
                .zip(&source.settled.clocks)
                .filter(|((slot, summary), clock)| settle::matters(&summary.notes, slot.clock, **clock));
            corrections.extend(wrong.filter_map(|((slot, _), clock)| {
                Some(Correction { source: *id, block: slot.id, worker: slot.worker?, clock: *clock })
            }));
        }
        corrections
    }

    fn settle_source(&self, catalog: &mut Catalog, id: SourceId, others: &[Span]) -> Option<()> {
        let source = catalog.sources.get(&id)?;
        let notes: Vec<_> = source.ready().map(|(_, summary)| &summary.notes).collect();
        let settled = settle::settle(&notes, source.layout.as_ref()?.hints, &self.context(catalog, id, others)?);
        catalog.sources.get_mut(&id)?.settled = settled;
        Some(())
    }

    async fn correct(&self, Correction { source, block, worker, clock }: Correction) -> Option<()> {
        let answer = self.call::<Summary>(worker, &Request::Reclock(block, clock), None).await;
        self.change(|catalog| {
            catalog.version += 1;
            let slot = catalog.sources.get_mut(&source)?.slot(block)?;
            match answer {
                Ok(summary) => (slot.clock, slot.summary) = (clock, Some(summary)),
                Err(error) => self.fail(catalog, source, error)?,
            }
            Some(())
        })
    }
}
