//! Running jobs on the workers, the most urgent first.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::{Rc, Weak};

use futures::future::try_join_all;
use serde::de::DeserializeOwned;

use super::in_flight::{Busy, InFlight};
use super::{BlockInfo, Host};
use crate::engine::base::Result;
use crate::engine::index::{Job, Task};
use crate::engine::protocol::{
    AnyJob, AnyTask, Reached, Request, Target, decode, decode_answer, encode,
};

/// With two urgent requests on their way, a worker has the next while its answer travels.
const URGENT_REQUESTS_PER_WORKER: usize = 2;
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

/// A block, and the positions in it that a job is about.
pub struct Work<'s> {
    pub block: &'s BlockInfo,
    pub positions: Vec<u32>,
}

impl<'s> Work<'s> {
    pub fn whole(block: &'s BlockInfo) -> Self {
        Self { block, positions: Vec::new() }
    }
}

/// Sees a job's output so far, and the share of the work that is done.
pub type Partial<'p, Output> = dyn Fn(&Output, f64) + 'p;

/// Merges an answer into a job's output. Says how far the worker came, and whether that is enough.
type Absorb<'a> = dyn Fn(&[u8]) -> Result<(Reached, bool)> + 'a;

pub struct Scheduler {
    pub(super) host: Rc<dyn Host>,
    /// What is under way: loads, and the kinds of work that others give way to.
    pub(super) loads: InFlight,
    pub(super) urgent: InFlight,
    lingering: InFlight,
    background: InFlight,
    /// Files grow, so urgent work comes all the time, and waiting for more would starve the rest.
    pub(super) is_following: Cell<bool>,
    /// The jobs under way, each with the share of it that is done.
    jobs: RefCell<Vec<(Priority, Weak<Cell<f64>>)>>,
}

impl Scheduler {
    pub fn new(host: Rc<dyn Host>) -> Rc<Self> {
        Rc::new(Self {
            host,
            loads: InFlight::default(),
            urgent: InFlight::default(),
            lingering: InFlight::default(),
            background: InFlight::default(),
            is_following: Cell::new(false),
            jobs: RefCell::default(),
        })
    }

    /// Holds back all but the first block of each source, so that the first rows have the processor
    /// to themselves.
    pub fn make_way(&self) -> Busy {
        self.urgent.begin()
    }

    /// Waits until nobody is waiting for any work.
    pub async fn urgent_work_done(&self) {
        self.urgent.idle().await;
    }

    /// For a moment, as the host sees fit.
    pub fn hold_back_background(&self) {
        self.host.linger(self.hold_background());
    }

    /// For as long as the result is kept.
    pub(super) fn hold_background(&self) -> Busy {
        self.lingering.begin()
    }

    /// For as long as the result is kept.
    pub(super) fn hold_idle_work(&self) -> Busy {
        self.background.begin()
    }

    /// How much of the oldest of the most urgent jobs is done, from 0 to 1.
    pub fn share_done(&self) -> Option<f64> {
        let jobs = self.jobs.borrow();
        let running =
            jobs.iter().filter_map(|(priority, done)| Some((priority, done.upgrade()?.get())));
        running.min_by_key(|(priority, _)| *priority).map(|(_, done)| done)
    }

    /// `file` is one that the worker is about to need.
    pub(super) async fn call<T: DeserializeOwned>(
        &self,
        worker: usize,
        request: &Request,
        file: Option<u32>,
    ) -> Result<T> {
        let answer = self.host.call(worker, encode(request), file).await?;
        decode(decode_answer(&answer)?)
    }

    pub(super) async fn tell_every_worker(&self, request: &Request) -> Result<()> {
        let calls = (0..self.host.workers()).map(|worker| self.call::<()>(worker, request, None));
        try_join_all(calls).await?;
        Ok(())
    }

    pub(super) async fn compute<T: Task + Into<AnyTask>>(&self, task: T) -> Result<T::Output> {
        self.compute_on(0, task).await
    }

    pub(super) async fn compute_on<T: Task + Into<AnyTask>>(
        &self,
        worker: usize,
        task: T,
    ) -> Result<T::Output> {
        self.call(worker, &Request::Compute(task.into()), None).await
    }

    /// Has each worker take one task after another, and passes their encoded outputs to `absorb`.
    pub(super) async fn compute_all(
        &self,
        tasks: Vec<AnyTask>,
        priority: Priority,
        absorb: &dyn Fn(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let _busy = (priority == Priority::Urgent).then(|| self.urgent.begin());
        let share_done = self.track(priority);
        let share_of_one = 1.0 / tasks.len() as f64;
        let tasks = RefCell::new(tasks);
        let work = async |worker: usize| -> Result<()> {
            loop {
                self.wait_for_turn(priority).await;
                let Some(task) = tasks.borrow_mut().pop() else { return Ok(()) };
                let request = encode(&Request::Compute(task));
                absorb(decode_answer(&self.host.call(worker, request, None).await?)?)?;
                share_done.set(share_done.get() + share_of_one);
            }
        };
        try_join_all((0..self.host.workers()).map(work)).await?;
        Ok(())
    }

    pub(super) async fn run<J: Job + Into<AnyJob>>(
        &self,
        job: J,
        work: Vec<Work<'_>>,
        priority: Priority,
        partial: &Partial<'_, J::Output>,
    ) -> Result<J::Output> {
        let output = RefCell::new(J::Output::default());
        let targets = work.len();
        let targets_done = Cell::new(0);
        let share_done = self.track(priority);
        let absorb = |answer: &[u8]| {
            let (reached, part): (Reached, J::Output) = decode(answer)?;
            let mut output = output.borrow_mut();
            job.merge(&mut output, part);
            targets_done.set(targets_done.get() + reached.targets);
            share_done.set(targets_done.get() as f64 / targets as f64);
            partial(&output, share_done.get());
            Ok((reached, job.has_enough(&output)))
        };
        self.dispatch(job.clone().into(), work, priority, &absorb).await?;
        Ok(output.into_inner())
    }

    /// The job counts as under way for as long as the result is kept.
    fn track(&self, priority: Priority) -> Rc<Cell<f64>> {
        let share_done = Rc::default();
        let mut jobs = self.jobs.borrow_mut();
        jobs.retain(|(_, done)| done.strong_count() > 0);
        jobs.push((priority, Rc::downgrade(&share_done)));
        share_done
    }

    async fn dispatch(
        &self,
        job: AnyJob,
        work: Vec<Work<'_>>,
        priority: Priority,
        absorb: &Absorb<'_>,
    ) -> Result<()> {
        let (_busy, requests_per_worker) = match priority {
            Priority::Urgent => (Some(self.urgent.begin()), URGENT_REQUESTS_PER_WORKER),
            Priority::Background => (Some(self.background.begin()), 1),
            Priority::Idle => (None, 1),
        };
        let mut queues = vec![RefCell::new(VecDeque::new()); self.host.workers()];
        for Work { block, positions } in work {
            let target = Target { place: block.place.clone(), positions };
            queues[block.worker].get_mut().push_back(target);
        }
        let mut drains = Vec::new();
        for _ in 0..requests_per_worker {
            for (worker, queue) in queues.iter().enumerate() {
                drains.push(self.drain(worker, &job, queue, priority, absorb));
            }
        }
        try_join_all(drains).await?;
        if priority == Priority::Urgent && !self.is_following.get() {
            self.hold_back_background();
        }
        Ok(())
    }

    /// Sends a worker one request after another. Those that run side by side take from one queue,
    /// so that it reads its blocks in order.
    async fn drain(
        &self,
        worker: usize,
        job: &AnyJob,
        queue: &RefCell<VecDeque<Target>>,
        priority: Priority,
        absorb: &Absorb<'_>,
    ) -> Result<()> {
        // Chosen records are read in small pieces, and a whole block may need reading.
        let has_positions =
            queue.borrow().front().is_some_and(|target| !target.positions.is_empty());
        let mut batch = if has_positions { BATCH_GROWTH } else { 1 };
        while !queue.borrow().is_empty() {
            self.wait_for_turn(priority).await;
            let count = batch.min(queue.borrow().len());
            let mut targets: Vec<Target> = queue.borrow_mut().drain(..count).collect();
            let request = encode(&Request::Run(job.clone(), targets.clone()));
            let answer = self.host.call(worker, request, None).await?;
            let (reached, has_enough) = absorb(decode_answer(&answer)?)?;

            let mut queue = queue.borrow_mut();
            for left in targets.drain(reached.targets..).rev() {
                queue.push_front(left);
            }
            if has_enough {
                queue.clear();
            }
            batch = if reached.paused { reached.targets } else { reached.targets * BATCH_GROWTH };
        }
        Ok(())
    }

    async fn wait_for_turn(&self, priority: Priority) {
        let ahead: &[&InFlight] = match priority {
            Priority::Urgent => &[],
            Priority::Background => &[&self.loads, &self.urgent, &self.lingering],
            Priority::Idle => &[&self.loads, &self.urgent, &self.lingering, &self.background],
        };
        while let Some(busy) = ahead.iter().find(|work| !work.is_idle()) {
            busy.idle().await;
        }
    }
}
