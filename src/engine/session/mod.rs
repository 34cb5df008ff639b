//! The coordinator: it plans blocks, deals work to the workers and merges what they return.
//!
//! Every method that does work is a future, and dropping the future cancels it.

mod activity;
mod analyse;
mod catalog;
mod census;
mod deal;
mod load;
mod names;
mod outline;
mod query;
mod read;
mod run;
mod settle;
mod snapshot;
mod view;
mod write;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures::future::LocalBoxFuture;
use futures::stream::LocalBoxStream;

use self::activity::Activity;
pub use self::activity::Busy;
use self::catalog::Catalog;
pub use self::catalog::{SavedReport, Status};
pub use self::load::{Input, Progress};
pub use self::query::Scope;
pub use self::run::Priority;
pub use self::snapshot::{BlockInfo, Snapshot, SourceInfo};
pub use self::view::View;
pub use self::write::{Sink, write_table};
use super::index::BlockId;
use super::input::{Event, Order};
use super::settings::Settings;
use super::time::Zone;
use super::{Result, SourceId, limits};

/// What the page and the CLI each provide: workers, and a way to reach them.
pub trait Host {
    fn workers(&self) -> usize;

    /// Sends an encoded [`super::shard::Request`] at once. `file` is one that the worker is about to need.
    fn call(&self, worker: usize, request: Vec<u8>, file: Option<u32>) -> LocalBoxFuture<'static, Result<Vec<u8>>>;

    /// Runs [`super::input::open`] on each order in turn, somewhere that may block. Dropping the stream stops it.
    ///
    /// Where there are several, each has a size, and they fit in memory together.
    fn open(&self, orders: Vec<Order>) -> LocalBoxStream<'static, Event>;

    /// Background work waits while `busy` is kept. One question is often followed by another at once, so a host that
    /// has such work and a clock keeps it for a moment.
    fn linger(&self, _busy: Busy) {}
}

#[derive(Clone, Debug)]
pub struct Options {
    /// For every source, until it is given its own.
    pub settings: Settings,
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
}

impl Default for Options {
    fn default() -> Self {
        Self {
            settings: Settings::default(),
            year: None,
            zone: None,
            block_bytes: limits::BLOCK_BYTES,
            run_blocks: 1,
            copied_bytes: limits::COPIED_FILE_BYTES,
            most_records: u64::MAX,
            most_stored_bytes: u64::MAX,
        }
    }
}

type RecallSettings = dyn Fn(&Snapshot) -> Vec<(SourceId, Settings)>;

pub struct Session {
    host: Rc<dyn Host>,
    options: Options,
    catalog: RefCell<Catalog>,
    /// What is under way: loads, and work of the first two kinds of [`Priority`].
    loads: Activity,
    urgent: Activity,
    lingering: Activity,
    background: Activity,
    jobs: run::Jobs,
    /// Bytes that each worker has been given.
    dealt: Vec<Cell<u64>>,
    /// One load runs at a time.
    loading: futures::lock::Mutex<()>,
    analysed: analyse::Memo,
    on_change: RefCell<Option<Box<dyn Fn()>>>,
    recall_settings: RefCell<Option<Box<RecallSettings>>>,
}

impl Session {
    pub fn new(host: Rc<dyn Host>, options: Options) -> Rc<Self> {
        Rc::new(Self {
            dealt: vec![Cell::new(0); host.workers()],
            host,
            options,
            catalog: RefCell::default(),
            loads: Activity::default(),
            urgent: Activity::default(),
            lingering: Activity::default(),
            background: Activity::default(),
            jobs: run::Jobs::default(),
            loading: futures::lock::Mutex::new(()),
            analysed: analyse::Memo::default(),
            on_change: RefCell::default(),
            recall_settings: RefCell::default(),
        })
    }

    /// A session on the same workers, whose blocks are numbered apart from this one's.
    pub fn scratch(&self) -> Rc<Self> {
        let scratch = Self::new(self.host.clone(), self.options.clone());
        scratch.catalog.borrow_mut().next_block = BlockId::MAX / 2;
        scratch
    }

    /// `listener` is called whenever sources or their progress change, which can be very often.
    pub fn on_change(&self, listener: impl Fn() + 'static) {
        self.on_change.replace(Some(Box::new(listener)));
    }

    /// Edits the catalog, and tells the listener.
    fn change<T>(&self, edit: impl FnOnce(&mut Catalog) -> T) -> T {
        let result = {
            let mut catalog = self.catalog.borrow_mut();
            catalog.snapshot = None;
            edit(&mut catalog)
        };
        self.on_change.borrow().iter().for_each(|listener| listener());
        result
    }

    /// Makes [`Self::loaded`] wait, for files that are on their way.
    pub fn expect_files(&self) -> Busy {
        self.loads.begin()
    }

    /// Holds back all but the first block of each source, so that the first rows have the processor to themselves.
    pub fn make_way(&self) -> Busy {
        self.urgent.begin()
    }

    /// For a moment, as the host sees fit.
    pub fn hold_back_background(&self) {
        self.host.linger(self.lingering.begin());
    }

    pub fn is_loading(&self) -> bool {
        !self.loads.is_idle()
    }

    /// Whether a snapshot would have any.
    pub fn has_records(&self) -> bool {
        let catalog = self.catalog.borrow();
        catalog.records > 0
            && catalog.sources.values().any(|source| source.ready().any(|(_, summary)| summary.records > 0))
    }

    /// Everything, once all files added so far have been read.
    pub async fn loaded(&self) -> Rc<Snapshot> {
        self.loads.idle().await;
        self.snapshot()
    }
}
