//! Adding, reopening and removing sources.

use std::collections::BTreeMap;
use std::rc::Rc;

use futures::future::{AbortHandle, Abortable};

use super::catalog::{Catalog, File, Source};
use super::{Session, Status};
use crate::engine::input::Order;
use crate::engine::settings::Settings;
use crate::engine::shard::{Request, encode};
use crate::engine::{Error, SourceId};

/// A file that the host can read.
#[derive(Clone, Debug)]
pub struct Input {
    /// The host's number for it. Later files have higher ones.
    pub file: u32,
    pub path: String,
    /// Where in `path` its name starts.
    pub name_start: usize,
    pub size: Option<u64>,
    pub modified: i64,
    /// The number of the first file of its folder, if it came in one.
    pub folder: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Progress {
    pub read: u64,
    pub total: u64,
}

impl Session {
    /// Reads `inputs`. They count as under way from this call on, not from when the future is first polled.
    pub fn add(self: &Rc<Self>, inputs: Vec<Input>) -> impl Future<Output = ()> + use<> {
        let mut sizes = BTreeMap::<_, usize>::new();
        inputs.iter().for_each(|input| *sizes.entry((input.folder, input.size)).or_default() += 1);
        let order = |Input { file, path, name_start, size, modified, folder }: Input| {
            let order = Order {
                file,
                path,
                name_start,
                size,
                modified,
                in_folder: folder.is_some(),
                maybe_copy: folder.is_some() && sizes[&(folder, size)] > 1,
                settings: self.options.settings.clone(),
                member_settings: BTreeMap::new(),
                only: None,
                block_bytes: self.options.block_bytes,
                copied_bytes: self.options.copied_bytes,
            };
            self.catalog
                .borrow_mut()
                .files
                .insert(file, File { order: order.clone(), bundle: folder.unwrap_or(file), progress: None });
            order
        };
        self.load(inputs.into_iter().map(order).collect())
    }

    /// Gives a source new settings, and reads again as much as they call for.
    pub fn configure(self: &Rc<Self>, id: SourceId, settings: Settings) -> impl Future<Output = ()> + use<> {
        let order = self.change(|catalog| {
            let reopen = catalog.settings(id)?.reads_differently_from(&settings);
            let order = &mut catalog.files.get_mut(&id.file)?.order;
            order.member_settings.insert(id.member, settings);
            reopen.then(|| Order { only: Some(id.member), ..order.clone() })
        });
        self.load(order.into_iter().collect())
    }

    /// Reads again the sources that had blocks in a worker which has been replaced.
    pub fn recover(self: &Rc<Self>, worker: usize) -> impl Future<Output = ()> + use<> {
        let catalog = self.catalog.borrow();
        let lost =
            catalog.sources.iter().filter(|(_, source)| source.blocks.iter().any(|slot| slot.worker == Some(worker)));
        let mut orders: Vec<Order> = lost
            .filter_map(|(id, _)| Some(Order { only: Some(id.member), ..catalog.files.get(&id.file)?.order.clone() }))
            .collect();
        // An archive that lost several members is read once, whole.
        orders.dedup_by(|later, first| {
            first.only = first.only.filter(|_| later.file != first.file);
            later.file == first.file
        });
        drop(catalog);
        self.load(orders)
    }

    pub fn remove(self: &Rc<Self>, ids: &[SourceId]) -> impl Future<Output = ()> + use<> {
        self.change(|catalog| {
            for id in ids {
                self.release(catalog, *id, 0);
                catalog.sources.remove(id);
            }
        });
        self.load(Vec::new())
    }

    /// Stops every load, and keeps what has been read.
    pub fn cancel(&self) {
        self.catalog.borrow_mut().running.drain(..).for_each(|load| load.abort());
    }

    pub fn progress(&self) -> Option<Progress> {
        let catalog = self.catalog.borrow();
        let files = catalog.files.values().filter_map(|file| Some((file.progress?, file.order.size.unwrap_or(0))));
        let sum = files.fold(Progress::default(), |sum, (read, size)| Progress {
            read: sum.read + read.min(size),
            total: sum.total + size,
        });
        (!self.loads.is_idle()).then_some(sum)
    }

    /// The investigation that came with the report last opened, once.
    pub fn take_investigation(&self) -> Option<(u32, String)> {
        self.catalog.borrow_mut().investigation.take()
    }

    fn load(self: &Rc<Self>, orders: Vec<Order>) -> impl Future<Output = ()> + use<> {
        let (session, busy) = (self.clone(), self.loads.begin());
        let (handle, registration) = AbortHandle::new_pair();
        self.change(|catalog| {
            catalog.running.push(handle);
            orders
                .iter()
                .for_each(|order| _ = catalog.files.entry(order.file).and_modify(|file| file.progress = Some(0)));
        });
        async move {
            let _turn = session.loading.lock().await;
            let files: Vec<u32> = orders.iter().map(|order| order.file).collect();
            let _ = Abortable::new(session.read(orders), registration).await;
            session.change(|catalog| files.iter().for_each(|file| _ = session.finish(catalog, *file)));
            session.close_copies();
            session.settle().await;
            drop(busy);
            session.change(|catalog| catalog.running.retain(|_| !session.loads.is_idle()));
        }
    }

    /// Marks what a cancelled load has left unread.
    fn finish(&self, catalog: &mut Catalog, file: u32) -> Option<()> {
        const CANCELLED: &str = "reading it was cancelled. Add it again to read it";
        let entry = catalog.files.get_mut(&file)?;
        entry.progress = None;
        let (member, size) = (entry.order.member(), entry.order.size);
        let ids = catalog.sources_of(file);
        if ids.is_empty() {
            catalog.sources.insert(
                SourceId { file, member: 0 },
                Source::new(member, Status::Skipped(CANCELLED.to_owned()), size.unwrap_or(0)),
            );
        }
        for id in ids {
            let source = catalog.sources.get_mut(&id)?;
            let ready = source.ready().count();
            if source.status == Status::Reading || ready < source.blocks.len() {
                source.status = if ready > 0 { Status::Open } else { Status::Skipped(CANCELLED.to_owned()) };
                source.warnings.extend((ready > 0).then(|| {
                    "Only its first part is open, because reading was cancelled. Add it again to read it all."
                        .to_owned()
                }));
                self.release(catalog, id, ready);
            }
        }
        Some(())
    }

    pub(super) fn fail(&self, catalog: &mut Catalog, id: SourceId, cause: Error) -> Option<()> {
        self.release(catalog, id, 0);
        let source = catalog.sources.get_mut(&id)?;
        (source.status, source.changed) = (Status::Failed(cause.message), cause.changed_file.is_some());
        Some(())
    }

    /// Drops a source's blocks but for the first `keep`, here and in the workers.
    pub(super) fn release(&self, catalog: &mut Catalog, id: SourceId, keep: usize) {
        let mut held = vec![Vec::new(); self.host.workers()];
        for slot in catalog.sources.get_mut(&id).into_iter().flat_map(|source| source.blocks.split_off(keep)) {
            catalog.records -= slot.summary.map_or(0, |summary| summary.records);
            catalog.stored_bytes -= slot.stored_bytes;
            catalog.version += 1;
            slot.worker.into_iter().for_each(|worker| held[worker].push(slot.id));
        }
        for (worker, blocks) in held.into_iter().enumerate().filter(|(_, blocks)| !blocks.is_empty()) {
            drop(self.host.call(worker, encode(&Request::Remove(blocks)), None));
        }
    }
}
