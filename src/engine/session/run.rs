//! Running a job on many blocks.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::{Rc, Weak};

use futures::future::try_join_all;
use serde::de::DeserializeOwned;

use super::Session;
use super::snapshot::BlockInfo;
use crate::engine::jobs::{AnyJob, Job, Task};
use crate::engine::shard::{Reached, Request, Target, decode, decode_answer, encode};
use crate::engine::{Error, Result, SourceId};

/// Two lanes to a worker keep it busy while an answer is on its way.
const LANES_PER_WORKER: usize = 2;
/// Batches grow by this factor for as long as they need no reading.
const BATCH_GROWTH: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    /// Someone is waiting for it.
    #[default]
    Urgent,
    /// It gives way to loading and to urgent work, between any two blocks.
    Background,
    /// It gives way to everything else.
    Idle,
}

/// A block and the positions in it that a job is about.
pub type Work<'s> = (&'s BlockInfo, Vec<u32>);

/// Takes an answer, and says how far the worker came and whether that is enough.
type Absorb<'a> = dyn Fn(&[u8]) -> Result<(Reached, bool)> + 'a;

/// The jobs under way, each with the share of it that is done.
#[derive(Default)]
pub(super) struct Jobs(RefCell<Vec<(Priority, Weak<Cell<f64>>)>>);

impl Jobs {
    fn begin(&self, priority: Priority) -> Rc<Cell<f64>> {
        let (done, mut jobs) = (Rc::default(), self.0.borrow_mut());
        jobs.retain(|(_, done)| done.strong_count() > 0);
        jobs.push((priority, Rc::downgrade(&done)));
        done
    }
}

impl Session {
    /// How much of the oldest of the most urgent jobs is done, from 0 to 1.
    pub fn share_done(&self) -> Option<f64> {
        let jobs = self.jobs.0.borrow();
        let running = jobs.iter().filter_map(|(priority, done)| Some((priority, done.upgrade()?.get())));
        running.min_by_key(|(priority, _)| *priority).map(|(_, done)| done)
    }

    pub(super) async fn call<T: DeserializeOwned>(
        &self,
        worker: usize,
        request: &Request,
        file: Option<u32>,
    ) -> Result<T> {
        decode(decode_answer(&self.host.call(worker, encode(request), file).await?)?)
    }

    pub(crate) async fn compute<T: Task>(&self, task: T) -> Result<T::Output> {
        self.call(0, &Request::Compute(task.into()), None).await
    }

    pub(crate) async fn run<'s, J: Job>(
        &self,
        job: J,
        blocks: impl IntoIterator<Item = &'s BlockInfo>,
        priority: Priority,
    ) -> Result<J::Output> {
        self.run_on(job, blocks.into_iter().map(|block| (block, Vec::new())).collect(), priority, &|_, _| ()).await
    }

    /// `partial` sees the output so far, and the share of the work that is done.
    pub(super) async fn run_on<J: Job>(
        &self,
        job: J,
        work: Vec<Work<'_>>,
        priority: Priority,
        partial: &dyn Fn(&J::Output, f64),
    ) -> Result<J::Output> {
        let (state, total) = (RefCell::new((J::Output::default(), 0)), work.len());
        let share = self.jobs.begin(priority);
        let absorb = |answer: &[u8]| {
            let (reached, part): (Reached, J::Output) = decode(answer)?;
            let (output, done) = &mut *state.borrow_mut();
            job.merge(output, part);
            *done += reached.targets;
            share.set(*done as f64 / total as f64);
            partial(output, share.get());
            Ok((reached, job.has_enough(output)))
        };
        self.deal(job.clone().into(), work, priority, &absorb).await?;
        Ok(state.into_inner().0)
    }

    async fn deal(&self, job: AnyJob, work: Vec<Work<'_>>, priority: Priority, absorb: &Absorb<'_>) -> Result<()> {
        let _busy = match priority {
            Priority::Urgent => Some(self.urgent.begin()),
            Priority::Background => Some(self.background.begin()),
            Priority::Idle => None,
        };
        let per_worker = if priority == Priority::Urgent { LANES_PER_WORKER } else { 1 };
        let mut queues = vec![RefCell::new(VecDeque::new()); self.host.workers()];
        for (block, positions) in work {
            queues[block.worker].get_mut().push_back(Target { place: block.place.clone(), positions });
        }
        let lanes = (0..queues.len() * per_worker).map(|lane| lane % queues.len());
        try_join_all(lanes.map(|worker| self.lane(worker, &job, &queues[worker], priority, absorb))).await?;
        if priority == Priority::Urgent {
            self.hold_back_background();
        }
        Ok(())
    }

    /// Marks the source that `error` is about, if its file has changed.
    fn note_change(&self, error: &Error) {
        // Only a plain file is read again, and that is its own only member.
        let changed = error.changed_file.map(|file| SourceId { file, member: 0 });
        let is_news = |id: &SourceId| self.catalog.borrow().sources.get(id).is_some_and(|source| !source.changed);
        if let Some(id) = changed.filter(is_news) {
            self.change(|catalog| _ = catalog.sources.entry(id).and_modify(|source| source.changed = true));
        }
    }

    /// A worker's lanes take from one queue, so that it reads its blocks in order.
    async fn lane(
        &self,
        worker: usize,
        job: &AnyJob,
        queue: &RefCell<VecDeque<Target>>,
        priority: Priority,
        absorb: &Absorb<'_>,
    ) -> Result<()> {
        let ahead = &[&self.loads, &self.urgent, &self.lingering, &self.background][..[0, 3, 4][priority as usize]];
        // Chosen records are read in small pieces, and a whole block may need reading.
        let mut batch =
            if queue.borrow().front().is_some_and(|target| !target.positions.is_empty()) { BATCH_GROWTH } else { 1 };
        while !queue.borrow().is_empty() {
            while let Some(busy) = ahead.iter().find(|activity| !activity.is_idle()) {
                busy.idle().await;
            }
            let targets: Vec<Target> = std::iter::from_fn(|| queue.borrow_mut().pop_front()).take(batch).collect();
            let request = encode(&Request::Run(job.clone(), targets.clone()));
            let answer = self.host.call(worker, request, None).await?;
            let (reached, enough) = absorb(decode_answer(&answer).inspect_err(|error| self.note_change(error))?)?;
            let mut queue = queue.borrow_mut();
            targets.into_iter().skip(reached.targets).rev().for_each(|left| queue.push_front(left));
            if enough {
                queue.clear();
            }
            batch = reached.targets * if reached.paused { 1 } else { BATCH_GROWTH };
        }
        Ok(())
    }
}
