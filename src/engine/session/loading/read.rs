//! One load: from the openers' events to indexed blocks.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use futures::channel::mpsc::UnboundedReceiver;
use futures::future::join_all;
use futures::{StreamExt, stream};

use super::Loader;
use super::inventory::{Inventory, Slot, Source};
use super::queues::{self, Queues};
use crate::engine::base::time::settle;
use crate::engine::base::units::{format_bytes, format_count};
use crate::engine::base::{Error, SourceId};
use crate::engine::index::{Backing, BlockSummary, Plan, Status};
use crate::engine::input::Member;
use crate::engine::protocol::{Event, OpenRequest, Request};
use crate::engine::session::SavedReport;

/// A second request waits in each worker's queue, so that it never idles between two.
const REQUESTS_PER_WORKER: usize = 2;

/// Openers find the blocks, and the workers index them.
pub async fn read(loader: &Loader, requests: Vec<OpenRequest>) {
    let (queues, waiting) = Queues::new(&loader.assigned);
    let opening = async move {
        let batches = stream::iter(queues::batches(requests));
        batches
            .for_each_concurrent(loader.assigned.len(), |requests| open(loader, requests, &queues))
            .await;
    };
    futures::join!(opening, index_all(loader, waiting));
}

/// The same for the events of one file that are at hand.
pub async fn read_events(loader: &Loader, file: u32, events: Vec<Event>) {
    let (queues, waiting) = Queues::new(&loader.assigned);
    let mut opening = Opening { loader, queues: &queues, current: SourceId { file, member: 0 } };
    for event in events {
        loader.change(|inventory| opening.apply(inventory, event));
    }
    drop(queues);
    index_all(loader, waiting).await;
}

/// Ends once the queues are dropped and empty.
async fn index_all(loader: &Loader, waiting: Vec<UnboundedReceiver<(SourceId, Plan)>>) {
    let indexing = waiting.into_iter().enumerate().map(|(worker, plans)| {
        plans.for_each_concurrent(REQUESTS_PER_WORKER, move |(source, plan)| {
            index(loader, source, plan, worker)
        })
    });
    join_all(indexing).await;
}

async fn open(loader: &Loader, requests: Vec<OpenRequest>, queues: &Queues<'_>) {
    let mut events = loader.scheduler.host.open(requests.clone());
    for request in requests {
        loader.change(|inventory| {
            for id in inventory.sources_of(request.file) {
                if request.wants(id.member) {
                    inventory.release(id, 0);
                }
            }
        });
        let mut opening =
            Opening { loader, queues, current: SourceId { file: request.file, member: 0 } };
        while let Some(event) = events.next().await.filter(|event| !matches!(event, Event::Done)) {
            loader.change(|inventory| opening.apply(inventory, event));
        }
    }
}

/// One file whose events are coming in.
struct Opening<'a> {
    loader: &'a Loader,
    queues: &'a Queues<'a>,
    /// The source that began last.
    current: SourceId,
}

impl Opening<'_> {
    #[inline(never)]
    fn apply(&mut self, inventory: &mut Inventory, event: Event) {
        match event {
            Event::Skipped { member, bytes, reason } => {
                self.begin(inventory, member, Status::Skipped(reason), bytes);
            }
            Event::Failed { member, bytes, cause } => {
                self.begin(inventory, member, Status::Failed(cause), bytes);
            }
            Event::Source { member, layout, in_file, lines_before } => {
                let bytes = in_file.as_ref().map_or(0, |text| text.end);
                let source = self.begin(inventory, member, Status::Reading, bytes);
                source.producer = Arc::new(layout.producer.clone());
                source.layout = Some(Arc::new(*layout));
                source.lines_before = lines_before;
                if let Some(text) = in_file {
                    self.plan_file(inventory, text);
                }
            }
            Event::Block(stored) => {
                let plan = self.plan(inventory, Backing::Stored(Box::new(stored)));
                self.queues.push(self.current, plan);
            }
            Event::End { bytes, hash, warnings } => {
                if let Some(source) = self.source_being_read(inventory) {
                    source.status = Status::Open;
                    source.bytes = bytes;
                    source.hash = hash;
                    source.warnings.extend(warnings);
                }
            }
            Event::Progress(read) => {
                if let Some(file) = inventory.files.get_mut(&self.current.file) {
                    file.progress = Some(read);
                }
            }
            Event::Report { investigation, first } => {
                let investigation =
                    Rc::new(serde_json::from_str(&investigation).unwrap_or_default());
                let report = SavedReport { investigation, sources: Vec::new() };
                let first_source = SourceId { member: first, ..self.current };
                inventory.reports.entry(first_source).or_insert(report);
            }
            Event::Saved(name) => {
                let source = (name, self.current);
                if let Some(report) = inventory.report_before(self.current)
                    && !report.sources.contains(&source)
                {
                    report.sources.push(source);
                }
            }
            Event::Ending(ending) => {
                if let Some(file) = inventory.files.get_mut(&self.current.file) {
                    file.ending = Some(ending);
                    file.tail = None;
                }
            }
            Event::Done => {}
        }
    }

    fn begin<'i>(
        &mut self,
        inventory: &'i mut Inventory,
        member: Member,
        status: Status,
        bytes: u64,
    ) -> &'i mut Source {
        self.current.member = member.number;
        inventory.release(self.current, 0);
        let source = Source::new(member, status, bytes);
        inventory.sources.remove(&self.current);
        inventory.sources.entry(self.current).or_insert(source)
    }

    /// `None` once it has failed or been removed.
    fn source_being_read<'i>(&self, inventory: &'i mut Inventory) -> Option<&'i mut Source> {
        inventory.sources.get_mut(&self.current).filter(|source| source.status == Status::Reading)
    }

    /// Plans the blocks of a source that stays in its file, where it is at `text`.
    fn plan_file(&self, inventory: &mut Inventory, text: Range<u64>) {
        let Loader { options, assigned, .. } = self.loader;
        let file = self.current.file;
        let block_bytes = options.block_bytes as u64;
        for run in queues::runs(text.clone(), block_bytes, options.run_blocks, assigned.len()) {
            let mut plans = Vec::new();
            for range in run {
                let backing = Backing::File { file, text: text.clone(), range };
                plans.extend(self.plan(inventory, backing));
            }
            self.queues.push(self.current, plans);
        }
    }

    fn plan(&self, inventory: &mut Inventory, backing: Backing) -> Option<Plan> {
        let options = &self.loader.options;
        let layout = self.source_being_read(inventory)?.layout.clone()?;
        let context = inventory.clock_context(self.current, options, &[])?;
        let clock = settle::first_clock(&layout.hints, &context);
        let stored_bytes = match &backing {
            Backing::Stored(stored) => stored.lz4.len() as u64,
            Backing::File { .. } => 0,
        };
        if inventory.stored_bytes + stored_bytes > options.most_stored_bytes {
            let limit = format_bytes(options.most_stored_bytes);
            let cause = format!(
                "unpacked logs may take {limit} of memory, and that is used up. Remove a source, or \
                 unpack this one and open the plain file"
            );
            inventory.fail(self.current, Error::new(cause));
            return None;
        }
        let block = inventory.next_block;
        inventory.next_block += 1;
        inventory.stored_bytes += stored_bytes;
        let slot = Slot { id: block, clock, stored_bytes, worker: None, summary: None };
        self.source_being_read(inventory)?.blocks.push(slot);
        Some(Plan { block, layout, clock, backing })
    }
}

async fn index(loader: &Loader, id: SourceId, plan: Plan, worker: usize) {
    let block = plan.block;
    let first_block = loader.inventory.borrow().first_block(id);
    // Rows that someone is waiting for must not queue behind more blocks.
    if first_block.is_some_and(|first| first != block) {
        loader.scheduler.urgent.idle().await;
    }
    match loader.inventory.borrow_mut().slot(id, block) {
        Some(slot) => slot.worker = Some(worker),
        None => return,
    }
    let (file, bytes_to_read) = match &plan.backing {
        Backing::File { file, range, .. } => (Some(*file), range.end - range.start),
        Backing::Stored(_) => (None, 0),
    };
    let answer = loader.scheduler.call::<BlockSummary>(worker, &Request::Add(plan), file).await;
    loader.change(|inventory| {
        let room = loader.options.most_records - inventory.records;
        let Some(slot) = inventory.slot(id, block) else { return };
        let summary = match answer {
            Ok(summary) if summary.records <= room => slot.summary.insert(summary),
            Ok(_) => return inventory.fail(id, too_many_records(loader.options.most_records)),
            Err(error) => return inventory.fail_from(id, block, error),
        };
        inventory.records += summary.records;
        inventory.version += 1;
        if let Some(file) = inventory.files.get_mut(&id.file)
            && let Some(read) = &mut file.progress
        {
            *read += bytes_to_read;
        }
    });
}

fn too_many_records(limit: u64) -> Error {
    Error::new(format!(
        "the page holds at most {} records, and it would pass that. Remove a source, or use the \
         command line",
        format_count(limit)
    ))
}
