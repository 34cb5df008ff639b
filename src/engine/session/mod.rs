//! The coordinator. It has the workers read files ([`Loader`]), gives them jobs ([`Scheduler`]) and
//! merges what they return.
//!
//! [`Session`] answers queries. Each question that takes several jobs has a module of its own,
//! whose functions take the session. All work is a future, and dropping the future cancels it.

pub mod analysis;
pub mod census;
pub mod compare;
pub mod early;
pub mod export;
pub mod follow;
pub mod hints;
mod in_flight;
pub mod links;
mod loading;
mod marks;
mod outline;

pub mod preview;
pub mod report;
pub mod requests;
mod scheduler;
mod scope;
mod select;
mod settled;
mod setup;
mod snapshot;
mod table;
pub mod timeline;
mod view;

use std::rc::Rc;

use futures::future::LocalBoxFuture;
use futures::stream::LocalBoxStream;

pub use self::in_flight::Busy;
pub use self::loading::{Growth, Input, LiveFile, Loader, Options, Progress};
use self::scheduler::{Partial, Work};
pub use self::scheduler::{Priority, Scheduler};
pub use self::scope::Scope;
pub use self::setup::{Entry, NamedQuery, SETUP_BYTES, Section, Setup};
pub use self::snapshot::{BlockInfo, SavedReport, Snapshot};
pub use self::view::View;
use crate::engine::base::{RecordId, Result};
use crate::engine::index::Job;
use crate::engine::protocol::{AnyJob, Event, OpenRequest};
use crate::engine::query::jobs::{
    BucketSeries, Levels, Locate, Matches, Row, Rows, Select, Volume,
};
use crate::engine::query::{Query, Selection};

/// What the page and the CLI each provide: workers, and a way to reach them.
pub trait Host {
    fn workers(&self) -> usize;

    /// One for long computations, which holds no blocks if the host can afford that.
    fn spare_worker(&self) -> usize {
        0
    }

    /// Gives back the spare worker's memory, unless it is at work.
    fn end_spare_worker(&self) {}

    /// Sends an encoded request at once. `file` is one that the worker is about to need.
    fn call(
        &self,
        worker: usize,
        request: Vec<u8>,
        file: Option<u32>,
    ) -> LocalBoxFuture<'static, Result<Vec<u8>>>;

    /// Opens each file in turn, somewhere that may block. Dropping the stream stops it.
    ///
    /// Where there are several, each has a size, and they fit in memory together.
    fn open(&self, requests: Vec<OpenRequest>) -> LocalBoxStream<'static, Event>;

    /// Background work waits while `busy` is kept. One question is often followed by another at
    /// once, so a host that has such work and a clock keeps it for a moment.
    fn linger(&self, _busy: Busy) {}
}

pub struct Session {
    pub loader: Rc<Loader>,
    pub scheduler: Rc<Scheduler>,
    memo: analysis::Memo,
    marks: marks::Memo,
}

impl Session {
    pub fn new(host: Rc<dyn Host>, options: Options) -> Rc<Self> {
        Self::with(Loader::new(Scheduler::new(host), options))
    }

    /// Another session on the same workers, with no sources.
    pub fn scratch(&self) -> Rc<Self> {
        Self::with(self.loader.scratch())
    }

    fn with(loader: Rc<Loader>) -> Rc<Self> {
        Rc::new(Self {
            scheduler: loader.scheduler.clone(),
            loader,
            memo: analysis::Memo::default(),
            marks: marks::Memo::default(),
        })
    }

    /// What has been read so far.
    pub fn snapshot(&self) -> Rc<Snapshot> {
        self.loader.snapshot()
    }

    /// Everything, once all files added so far have been read.
    pub async fn loaded(&self) -> Rc<Snapshot> {
        self.scheduler.loads.idle().await;
        self.snapshot()
    }

    pub async fn run<'s, J: Job + Into<AnyJob>>(
        &self,
        job: J,
        blocks: impl IntoIterator<Item = &'s BlockInfo>,
        priority: Priority,
    ) -> Result<J::Output> {
        let work = blocks.into_iter().map(Work::whole).collect();
        self.run_watched(job, work, priority, &|_, _| ()).await
    }

    /// Runs a job on chosen positions, for someone who is waiting.
    async fn run_at<J: Job + Into<AnyJob>>(
        &self,
        job: J,
        work: Vec<Work<'_>>,
    ) -> Result<J::Output> {
        self.run_watched(job, work, Priority::Urgent, &|_, _| ()).await
    }

    async fn run_watched<J: Job + Into<AnyJob>>(
        &self,
        job: J,
        work: Vec<Work<'_>>,
        priority: Priority,
        partial: &Partial<'_, J::Output>,
    ) -> Result<J::Output> {
        let output = self.scheduler.run(job, work, priority, partial).await;
        if let Some(file) = output.as_ref().err().and_then(|error| error.changed_file) {
            self.loader.mark_changed(file);
        }
        output
    }

    pub async fn view(&self, scope: &Scope, query: &Query) -> Result<View> {
        self.view_of(scope, self.select(scope, query).await?).await
    }

    pub async fn view_of(&self, scope: &Scope, select: Select) -> Result<View> {
        self.watch_view(scope, select, &|_, _| ()).await
    }

    /// `partial` sees the matches so far, and the share of the work that is done.
    pub async fn watch_view(
        &self,
        scope: &Scope,
        select: Select,
        partial: &Partial<'_, Matches>,
    ) -> Result<View> {
        let work = scope.blocks().map(Work::whole).collect();
        let chunks = self.run_watched(select.clone(), work, scope.priority, partial).await?;
        Ok(View::new(scope.snapshot.clone(), select, chunks))
    }

    pub async fn volume(
        &self,
        scope: &Scope,
        selection: Selection,
        buckets: impl Into<BucketSeries>,
    ) -> Result<Levels> {
        let buckets = buckets.into();
        let count = buckets.count();
        let mut levels =
            self.run(Volume { selection, buckets }, scope.blocks(), scope.priority).await?;
        levels.by_bucket.resize(count, Default::default());
        Ok(levels)
    }

    /// One record, by its number in its source. The time in `id` plays no part.
    pub async fn record(
        &self,
        snapshot: &Snapshot,
        id: RecordId,
        job: Rows,
    ) -> Result<Option<Row>> {
        let Some(work) = self.locate(snapshot, id).await? else { return Ok(None) };
        Ok(self.run_at(job, vec![work]).await?.pop())
    }

    async fn locate<'s>(&self, snapshot: &'s Snapshot, id: RecordId) -> Result<Option<Work<'s>>> {
        let blocks = snapshot.blocks.iter().filter(|block| block.may_hold(id));
        let found = self.run(Locate(id.record), blocks, Priority::Urgent).await?;
        let Some((block, position)) = found else { return Ok(None) };
        Ok(snapshot.block(block).map(|block| Work { block, positions: vec![position] }))
    }
}
