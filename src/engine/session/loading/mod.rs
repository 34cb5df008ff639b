//! Adding, reopening and removing sources.

mod copies;
mod feeding;
mod growth;
mod inventory;
mod names;
mod queues;
mod read;
mod recurring;
mod settle;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::{Rc, Weak};

use futures::future::{AbortHandle, Abortable};

pub use self::growth::{Growth, LiveFile};
use self::inventory::{File, Inventory, Source};
use super::{Busy, Scheduler, Setup, Snapshot};
use crate::engine::base::time::{Instant, Zone};
use crate::engine::base::{SourceId, limits};
use crate::engine::index::BlockId;
use crate::engine::input::settings::Settings;
use crate::engine::protocol::{OpenRequest, Request, encode};
use crate::engine::query::partitions::Budget;

#[derive(Clone, Debug)]
pub struct Options {
    /// For every source, until it is given its own.
    pub settings: Settings,
    /// Until the loader is given another.
    pub setup: Setup,
    /// For sources that state none.
    pub year: Option<i32>,
    pub zone: Option<Zone>,
    pub block_bytes: usize,
    /// How many blocks in a row go to one worker.
    pub run_blocks: usize,
    pub copied_bytes: u64,
    /// How many records, and how many bytes of stored blocks, the workers may hold.
    pub most_records: u64,
    pub most_stored_bytes: u64,
    pub group_budget: Budget,
    /// A file that is added twice, or a report of an open log, is opened all the same. A comparison
    /// may have the same records on both of its sides.
    pub allows_repeats: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            settings: Settings::default(),
            setup: Setup::default(),
            year: None,
            zone: None,
            block_bytes: limits::BLOCK_BYTES,
            run_blocks: 1,
            copied_bytes: limits::COPIED_FILE_BYTES,
            most_records: u64::MAX,
            most_stored_bytes: u64::MAX,
            group_budget: Budget::default(),
            allows_repeats: false,
        }
    }
}

/// A file that the host can read.
#[derive(Clone, Debug)]
pub struct Input {
    /// The host's number for it. Later files have higher ones.
    pub file: u32,
    pub path: String,
    /// Where in `path` its name starts.
    pub name_start: usize,
    pub size: Option<u64>,
    pub modified: Instant,
    /// The number of the first file of its folder, if it came in one.
    pub folder: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Progress {
    pub read: u64,
    pub total: u64,
}

type RecallSettings = dyn Fn(&Snapshot) -> Vec<(SourceId, Settings)>;

pub struct Loader {
    pub(super) scheduler: Rc<Scheduler>,
    pub(super) options: Options,
    setup: RefCell<Setup>,
    inventory: RefCell<Inventory>,
    /// The last snapshot, until the inventory changes.
    snapshot: RefCell<Option<Rc<Snapshot>>>,
    /// While a file grows, the snapshot from before, so that nobody sees it half done.
    frozen: RefCell<Option<Rc<Snapshot>>>,
    /// Every snapshot that may still be in use.
    issued: RefCell<Vec<Weak<Snapshot>>>,
    /// Blocks that growth has replaced, by worker. They are kept while a snapshot has them.
    replaced: RefCell<BTreeMap<usize, Vec<BlockId>>>,
    /// Bytes that each worker has been given.
    assigned: Vec<Cell<u64>>,
    /// One load runs at a time.
    turn: futures::lock::Mutex<()>,
    running: RefCell<Vec<AbortHandle>>,
    on_change: RefCell<Option<Box<dyn Fn()>>>,
    recall_settings: RefCell<Option<Box<RecallSettings>>>,
}

impl Loader {
    pub(super) fn new(scheduler: Rc<Scheduler>, options: Options) -> Rc<Self> {
        Rc::new(Self {
            assigned: vec![Cell::new(0); scheduler.host.workers()],
            scheduler,
            setup: RefCell::new(options.setup.clone()),
            options,
            inventory: RefCell::default(),
            snapshot: RefCell::default(),
            frozen: RefCell::default(),
            issued: RefCell::default(),
            replaced: RefCell::default(),
            turn: futures::lock::Mutex::new(()),
            running: RefCell::default(),
            on_change: RefCell::default(),
            recall_settings: RefCell::default(),
        })
    }

    /// A loader on the same workers, whose blocks are numbered apart from this one's.
    pub(super) fn scratch(&self) -> Rc<Self> {
        let scratch = Self::new(Scheduler::new(self.scheduler.host.clone()), self.options.clone());
        scratch.inventory.borrow_mut().next_block = BlockId::MAX / 2;
        scratch
    }

    /// `listener` is called whenever sources or their progress change, which can be very often.
    pub fn on_change(&self, listener: impl Fn() + 'static) {
        self.on_change.replace(Some(Box::new(listener)));
    }

    /// `recall` is asked after each load for the settings that the user gave to these sources on an
    /// earlier visit.
    pub fn recall_settings_with(
        &self,
        recall: impl Fn(&Snapshot) -> Vec<(SourceId, Settings)> + 'static,
    ) {
        self.recall_settings.replace(Some(Box::new(recall)));
    }

    pub(super) fn snapshot(&self) -> Rc<Snapshot> {
        if let Some(frozen) = &*self.frozen.borrow() {
            return frozen.clone();
        }
        let complete = !self.is_loading();
        let mut last = self.snapshot.borrow_mut();
        last.take_if(|snapshot| snapshot.complete != complete);
        let take = || {
            let mut snapshot = self.inventory.borrow().snapshot(complete);
            snapshot.setup = Rc::new(self.setup().with_those_of(&snapshot.reports));
            let snapshot = Rc::new(snapshot);
            let mut issued = self.issued.borrow_mut();
            issued.retain(|earlier| earlier.strong_count() > 0);
            issued.push(Rc::downgrade(&snapshot));
            snapshot
        };
        last.get_or_insert_with(take).clone()
    }

    pub fn is_loading(&self) -> bool {
        !self.scheduler.loads.is_idle()
    }

    /// Whether a snapshot would have any.
    pub fn has_records(&self) -> bool {
        self.inventory.borrow().has_records()
    }

    pub fn progress(&self) -> Option<Progress> {
        if !self.is_loading() {
            return None;
        }
        let mut progress = Progress::default();
        for file in self.inventory.borrow().files.values() {
            let Some(read) = file.progress else { continue };
            let size = file.request.size.unwrap_or(0);
            progress.read += read.min(size);
            progress.total += size;
        }
        Some(progress)
    }

    /// Counts as a load, for files that are on their way.
    pub fn expect_files(&self) -> Busy {
        self.scheduler.loads.begin()
    }

    /// Reads `inputs`. They count as under way from this call on, not from when the future is first
    /// polled.
    pub fn add(self: &Rc<Self>, inputs: Vec<Input>) -> impl Future<Output = ()> + use<> {
        let mut files_of_size = BTreeMap::<_, usize>::new();
        for input in &inputs {
            *files_of_size.entry((input.folder, input.size)).or_default() += 1;
        }
        let mut requests = Vec::new();
        for input in inputs {
            let Input { file, folder, size, .. } = input;
            let maybe_copy = folder.is_some() && files_of_size[&(folder, size)] > 1;
            let request = OpenRequest { maybe_copy, ..self.request(input) };
            let entry = File::new(request.clone(), folder.unwrap_or(file));
            self.inventory.borrow_mut().files.insert(file, entry);
            requests.push(request);
        }
        self.load(requests)
    }

    fn request(&self, input: Input) -> OpenRequest {
        let Input { file, path, name_start, size, modified, folder } = input;
        OpenRequest {
            file,
            path,
            name_start,
            size,
            modified,
            in_folder: folder.is_some(),
            maybe_copy: false,
            settings: self.options.settings.clone(),
            member_settings: BTreeMap::new(),
            formats: self.setup().formats,
            only: None,
            block_bytes: self.options.block_bytes,
            copied_bytes: self.options.copied_bytes,
        }
    }

    /// Gives a source new settings, and reads again as much as they call for.
    pub fn configure(
        self: &Rc<Self>,
        id: SourceId,
        settings: Settings,
    ) -> impl Future<Output = ()> + use<> {
        let to_reread = self.change(|inventory| inventory.apply_settings(vec![(id, settings)]));
        self.reopen(&to_reread)
    }

    pub fn setup(&self) -> Setup {
        self.setup.borrow().clone()
    }

    /// Its formats hold for the sources that are read from now on, and all else of it at once.
    pub fn use_setup(&self, setup: Setup) {
        self.setup.replace(setup);
        self.change(|inventory| inventory.version += 1);
    }

    /// Reads `sources` again, even if they have been removed.
    pub fn reopen(self: &Rc<Self>, sources: &[SourceId]) -> impl Future<Output = ()> + use<> {
        self.load(self.requests_for(sources))
    }

    /// Reads again the sources that had blocks in a worker which has been replaced.
    pub fn recover(self: &Rc<Self>, worker: usize) -> impl Future<Output = ()> + use<> {
        let lost = self
            .sources_where(|source| source.blocks.iter().any(|slot| slot.worker == Some(worker)));
        self.reopen(&lost)
    }

    /// A copy that was left closed is opened in place of its original.
    pub fn remove(self: &Rc<Self>, ids: &[SourceId]) -> impl Future<Output = ()> + use<> {
        self.change(|inventory| {
            for id in ids {
                inventory.release(*id, 0);
                inventory.sources.remove(id);
            }
        });
        let copies = self
            .sources_where(|source| source.copy_of.is_some_and(|original| ids.contains(&original)));
        self.reopen(&copies)
    }

    /// Stops every load, and keeps what has been read.
    pub fn cancel(&self) {
        for load in self.running.take() {
            load.abort();
        }
    }

    /// Notes that a file is no longer what was indexed.
    pub(super) fn mark_changed(&self, file: u32) {
        // Only a plain file is read again, and that is its own only member.
        let id = SourceId { file, member: 0 };
        let is_news =
            self.inventory.borrow().sources.get(&id).is_some_and(|source| !source.changed);
        if is_news {
            self.change(|inventory| {
                inventory.sources.entry(id).and_modify(|source| source.changed = true);
            });
        }
    }

    /// Edits the inventory, has the workers drop the blocks that left it, and tells the listener.
    fn change<T>(&self, edit: impl FnOnce(&mut Inventory) -> T) -> T {
        let result = edit(&mut self.inventory.borrow_mut());
        let released = std::mem::take(&mut self.inventory.borrow_mut().released);
        self.snapshot.take();
        if self.frozen.borrow().is_some() {
            for (worker, blocks) in released {
                self.replaced.borrow_mut().entry(worker).or_default().extend(blocks);
            }
            return result;
        }
        for (worker, blocks) in released {
            self.drop_blocks(worker, blocks);
        }
        if let Some(listener) = &*self.on_change.borrow() {
            listener();
        }
        result
    }

    fn drop_blocks(&self, worker: usize, blocks: Vec<BlockId>) {
        // The request is sent at once, and nothing depends on its answer.
        drop(self.scheduler.host.call(worker, encode(&Request::Remove(blocks)), None));
    }

    fn sources_where(&self, test: impl Fn(&Source) -> bool) -> Vec<SourceId> {
        let inventory = self.inventory.borrow();
        inventory.sources.iter().filter(|(_, source)| test(source)).map(|(id, _)| *id).collect()
    }

    /// One request for each file that holds any of `sources`.
    fn requests_for(&self, sources: &[SourceId]) -> Vec<OpenRequest> {
        let mut members = BTreeMap::<u32, BTreeSet<u32>>::new();
        for source in sources {
            members.entry(source.file).or_default().insert(source.member);
        }
        let inventory = self.inventory.borrow();
        let mut requests = Vec::new();
        for (number, only) in members {
            if let Some(file) = inventory.files.get(&number).filter(|file| !file.is_gone) {
                let formats = self.setup().formats;
                requests.push(OpenRequest { only: Some(only), formats, ..file.request.clone() });
            }
        }
        requests
    }

    /// Applies the earlier settings of the sources in `files`, and gives the requests to read again
    /// what those change.
    fn recall_settings(&self, files: &[u32]) -> Vec<OpenRequest> {
        let mut recalled = match &*self.recall_settings.borrow() {
            Some(recall) => recall(&self.snapshot()),
            None => return Vec::new(),
        };
        let to_reread = self.change(|inventory| {
            recalled.retain(|(id, _)| files.contains(&id.file) && !inventory.has_own_settings(*id));
            inventory.apply_settings(recalled)
        });
        self.requests_for(&to_reread)
    }

    fn load(self: &Rc<Self>, requests: Vec<OpenRequest>) -> impl Future<Output = ()> + use<> {
        let busy = self.scheduler.loads.begin();
        let files: Vec<u32> = requests.iter().map(|request| request.file).collect();
        let (handle, registration) = AbortHandle::new_pair();
        self.running.borrow_mut().push(handle);
        self.change(|inventory| inventory.begin_load(&files));

        let loader = self.clone();
        async move {
            let _turn = loader.turn.lock().await;
            let reading = async {
                read::read(&loader, requests).await;
                read::read(&loader, loader.recall_settings(&files)).await;
            };
            // What a cancelled load has read is settled like any other.
            let _ = Abortable::new(reading, registration).await;
            loader.change(|inventory| {
                inventory.end_load(&files);
                copies::close_identical(inventory, &loader.options);
            });
            settle::settle_clocks(&loader).await;
            if !loader.options.allows_repeats {
                loader.change(copies::close_contained);
            }
            recurring::learn_ids(&loader).await;
            drop(busy);
            if !loader.is_loading() {
                loader.running.take();
            }
            // The listener must hear that the load has ended.
            loader.change(|_| ());
        }
    }
}
