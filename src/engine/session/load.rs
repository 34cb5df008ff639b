//! Adding, reopening and removing sources.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use futures::future::{AbortHandle, Abortable};

use super::catalog::{Catalog, File, Source};
use super::{Session, Snapshot, Status};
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
        let changed = self.apply_settings(vec![(id, settings)]);
        self.reopen(&changed)
    }

    /// Returns the sources that must be read again.
    fn apply_settings(&self, settings: Vec<(SourceId, Settings)>) -> Vec<SourceId> {
        self.change(|catalog| {
            let mut changed = Vec::new();
            for (id, settings) in settings {
                if catalog.settings(id).is_some_and(|old| old.reads_differently_from(&settings)) {
                    changed.push(id);
                }
                if let Some(file) = catalog.files.get_mut(&id.file) {
                    file.order.member_settings.insert(id.member, settings);
                }
            }
            changed
        })
    }

    /// `recall` is asked after each load for the settings that the user gave to these sources on an earlier visit.
    pub fn recall_settings_with(&self, recall: impl Fn(&Snapshot) -> Vec<(SourceId, Settings)> + 'static) {
        self.recall_settings.replace(Some(Box::new(recall)));
    }

    /// Applies the earlier settings of the sources in `files`, and gives the orders to read again what those change.
    fn recall_settings(&self, files: &[u32]) -> Vec<Order> {
        let recall = self.recall_settings.borrow();
        let Some(recall) = recall.as_ref() else { return Vec::new() };
        let mut recalled = recall(&self.snapshot());
        let catalog = self.catalog.borrow();
        let is_set = |id: &SourceId| catalog.files[&id.file].order.member_settings.contains_key(&id.member);
        recalled.retain(|(id, _)| files.contains(&id.file) && !is_set(id));
        drop(catalog);
        self.orders_for(&self.apply_settings(recalled))
    }

    /// One order for each file that holds any of `sources`.
    fn orders_for(&self, sources: &[SourceId]) -> Vec<Order> {
        let mut members = BTreeMap::<u32, BTreeSet<u32>>::new();
        for source in sources {
            members.entry(source.file).or_default().insert(source.member);
        }
        let catalog = self.catalog.borrow();
        let order = |(file, only)| Some(Order { only: Some(only), ..catalog.files.get(&file)?.order.clone() });
        members.into_iter().filter_map(order).collect()
    }

    /// Reads `sources` again, even if they have been removed.
    pub fn reopen(self: &Rc<Self>, sources: &[SourceId]) -> impl Future<Output = ()> + use<> {
        self.load(self.orders_for(sources))
    }

    /// Reads again the sources that had blocks in a worker which has been replaced.
    pub fn recover(self: &Rc<Self>, worker: usize) -> impl Future<Output = ()> + use<> {
        self.reopen(&self.sources_where(|source| source.blocks.iter().any(|slot| slot.worker == Some(worker))))
    }

    /// A copy that was left closed is opened in place of its original.
    pub fn remove(self: &Rc<Self>, ids: &[SourceId]) -> impl Future<Output = ()> + use<> {
        self.change(|catalog| {
            for id in ids {
                self.release(catalog, *id, 0);
                catalog.sources.remove(id);
            }
        });
        self.reopen(&self.sources_where(|source| source.copy_of.is_some_and(|original| ids.contains(&original))))
    }

    fn sources_where(&self, test: impl Fn(&Source) -> bool) -> Vec<SourceId> {
        self.catalog.borrow().sources.iter().filter(|(_, source)| test(source)).map(|(id, _)| *id).collect()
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
            let reading = async {
                session.read(orders).await;
                session.read(session.recall_settings(&files)).await;
            };
            let _ = Abortable::new(reading, registration).await;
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
