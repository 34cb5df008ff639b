//! One load: from the openers' events to indexed blocks.

use std::rc::Rc;
use std::sync::Arc;

use futures::future::join_all;
use futures::{StreamExt, stream};

use super::catalog::{Catalog, SavedReport, Slot, Source};
use super::deal::{self, Queues};
use super::{Session, Status};
use crate::engine::index::{Backing, Plan, Summary};
use crate::engine::input::{Event, Member, Order};
use crate::engine::shard::Request;
use crate::engine::time::settle;
use crate::engine::units::{format_bytes, format_count};
use crate::engine::{Error, SourceId};

/// A second request waits in each worker's queue, so that it never idles between two.
const REQUESTS_PER_WORKER: usize = 2;

impl Session {
    /// Openers find the blocks, and the workers index them.
    pub(super) async fn read(&self, orders: Vec<Order>) {
        let (queues, waiting) = Queues::new(&self.dealt);
        let opening = async move {
            let batches = stream::iter(deal::batches(orders));
            batches.for_each_concurrent(self.host.workers(), |orders| self.open(orders, &queues)).await
        };
        let indexing = waiting.into_iter().enumerate().map(|(worker, plans)| {
            plans.for_each_concurrent(REQUESTS_PER_WORKER, move |(source, plan)| async move {
                self.index(source, plan, worker).await;
            })
        });
        futures::join!(opening, join_all(indexing));
    }

    async fn open(&self, orders: Vec<Order>, queues: &Queues<'_>) {
        let mut events = self.host.open(orders.clone());
        for order in orders {
            let file = order.file;
            self.change(|catalog| {
                for id in catalog.sources_of(file).into_iter().filter(|id| order.wants(id.member)) {
                    self.release(catalog, id, 0);
                }
            });
            let mut current = None;
            while let Some(event) = events.next().await.filter(|event| !matches!(event, Event::Done)) {
                self.change(|catalog| self.apply(catalog, file, &mut current, event, queues));
            }
        }
    }

    #[inline(never)]
    fn apply(
        &self,
        catalog: &mut Catalog,
        file: u32,
        current: &mut Option<SourceId>,
        event: Event,
        queues: &Queues,
    ) -> Option<()> {
        let mut begin = |member: Member, status, bytes| {
            let id = SourceId { file, member: member.number };
            self.release(catalog, id, 0);
            catalog.sources.insert(id, Source::new(member, status, bytes));
            id
        };
        match event {
            Event::Skipped { member, bytes, reason } => *current = Some(begin(member, Status::Skipped(reason), bytes)),
            Event::Failed { member, bytes, cause } => *current = Some(begin(member, Status::Failed(cause), bytes)),
            Event::Source { member, layout, in_file, lines_before } => {
                let id = *current.insert(begin(member, Status::Reading, in_file.as_ref().map_or(0, |text| text.end)));
                let source = catalog.sources.get_mut(&id)?;
                (source.layout, source.lines_before) = (Some(Arc::new(*layout)), lines_before);
                let text = in_file?;
                for run in deal::runs(
                    text.clone(),
                    self.options.block_bytes as u64,
                    self.options.run_blocks,
                    self.host.workers(),
                ) {
                    let backings = run.into_iter().map(|range| Backing::File { file, text: text.clone(), range });
                    queues.push(id, backings.filter_map(|backing| self.plan(catalog, id, backing)));
                }
            }
            Event::Block(stored) => {
                let id = (*current)?;
                queues.push(id, self.plan(catalog, id, Backing::Stored(Box::new(stored))).into_iter());
            }
            Event::End { bytes, hash, warnings } => {
                let source =
                    catalog.sources.get_mut(current.as_ref()?).filter(|source| source.status == Status::Reading)?;
                (source.status, source.bytes, source.hash) = (Status::Open, bytes, hash);
                source.warnings.extend(warnings);
            }
            Event::Progress(read) => catalog.files.get_mut(&file)?.progress = Some(read),
            Event::Report { investigation, first } => {
                let investigation = Rc::new(serde_json::from_str(&investigation).unwrap_or_default());
                let report = SavedReport { investigation, sources: Vec::new() };
                catalog.reports.entry(SourceId { file, member: first }).or_insert(report);
            }
            Event::Saved(name) => {
                let source = (name, (*current)?);
                let sources = &mut catalog.report_before(source.1)?.sources;
                if !sources.contains(&source) {
                    sources.push(source);
                }
            }
            Event::Done => {}
        }
        Some(())
    }

    fn plan(&self, catalog: &mut Catalog, id: SourceId, backing: Backing) -> Option<Plan> {
        let source = catalog.sources.get(&id).filter(|source| source.status == Status::Reading)?;
        let layout = source.layout.clone()?;
        let clock = settle::first_clock(layout.hints, &self.context(catalog, id, &[])?);
        let stored_bytes = if let Backing::Stored(stored) = &backing { stored.lz4.len() as u64 } else { 0 };
        if catalog.stored_bytes + stored_bytes > self.options.most_stored_bytes {
            let limit = format_bytes(self.options.most_stored_bytes);
            let cause = format!(
                "unpacked logs may take {limit} of memory, and that is used up. Remove a source, or unpack this one and open the plain file"
            );
            self.fail(catalog, id, Error::new(cause));
            return None;
        }
        let block = catalog.next_block;
        (catalog.next_block, catalog.stored_bytes) = (block + 1, catalog.stored_bytes + stored_bytes);
        catalog.sources.get_mut(&id)?.blocks.push(Slot { id: block, clock, stored_bytes, worker: None, summary: None });
        Some(Plan { block, layout, clock, backing })
    }

    async fn index(&self, id: SourceId, plan: Plan, worker: usize) -> Option<()> {
        let block = plan.block;
        // Rows that someone is waiting for must not queue behind more blocks.
        if self.catalog.borrow().sources.get(&id)?.blocks.first()?.id != block {
            self.urgent.idle().await;
        }
        self.catalog.borrow_mut().sources.get_mut(&id)?.slot(block)?.worker = Some(worker);
        let read = if let Backing::File { range, .. } = &plan.backing { range.end - range.start } else { 0 };
        let answer = self.call::<Summary>(worker, &Request::Add(plan), (read > 0).then_some(id.file)).await;
        self.change(|catalog| {
            let slot = catalog.sources.get_mut(&id)?.slot(block)?;
            match answer {
                Ok(summary) if catalog.records + summary.records > self.options.most_records => {
                    let limit = format_count(self.options.most_records);
                    let cause = format!(
                        "the page holds at most {limit} records, and it would pass that. Remove a source, or use the command line"
                    );
                    self.fail(catalog, id, Error::new(cause))
                }
                Ok(summary) => {
                    (catalog.records, catalog.version) = (catalog.records + summary.records, catalog.version + 1);
                    slot.summary = Some(summary);
                    *catalog.files.get_mut(&id.file)?.progress.as_mut()? += read;
                    Some(())
                }
                Err(error) => self.fail(catalog, id, error),
            }
        })
    }
}
