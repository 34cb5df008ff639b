//! Running a job on many blocks.

use std::cell::RefCell;

use futures::future::try_join_all;
use serde::de::DeserializeOwned;

use super::Session;
use super::snapshot::BlockInfo;
use crate::engine::Result;
use crate::engine::jobs::{AnyJob, Job, Task};
use crate::engine::shard::{Request, Target, decode, decode_answer, encode};

/// Two lanes to a worker keep it busy while an answer is on its way.
const LANES_PER_WORKER: usize = 2;
const FIRST_BATCH: usize = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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

/// Takes an answer, and says how many targets it covers and whether that is enough.
type Absorb<'a> = dyn Fn(&[u8]) -> Result<(usize, bool)> + 'a;

impl Session {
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
        let absorb = |answer: &[u8]| {
            let (count, part): (usize, J::Output) = decode(answer)?;
            let (output, done) = &mut *state.borrow_mut();
            job.merge(output, part);
            *done += count;
            partial(output, *done as f64 / total as f64);
            Ok((count, job.has_enough(output)))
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
        let mut lanes = vec![Vec::new(); self.host.workers() * per_worker];
        let mut dealt = vec![0; self.host.workers()];
        for (block, positions) in work {
            lanes[block.worker * per_worker + dealt[block.worker] % per_worker]
                .push(Target { place: block.place.clone(), positions });
            dealt[block.worker] += 1;
        }
        let lanes = lanes
            .iter()
            .enumerate()
            .map(|(lane, targets)| self.lane(lane / per_worker, &job, targets, priority, absorb));
        try_join_all(lanes).await.map(drop)
    }

    async fn lane(
        &self,
        worker: usize,
        job: &AnyJob,
        mut targets: &[Target],
        priority: Priority,
        absorb: &Absorb<'_>,
    ) -> Result<()> {
        let mut batch = FIRST_BATCH;
        while !targets.is_empty() {
            let ahead = [&self.loads, &self.urgent, &self.background];
            let ahead = &ahead[..[0, 2, 3][priority as usize]];
            while let Some(busy) = ahead.iter().find(|activity| !activity.is_idle()) {
                busy.idle().await;
            }
            let request = Request::Run(job.clone(), targets[..batch.min(targets.len())].to_vec());
            let (done, enough) = absorb(decode_answer(&self.host.call(worker, encode(&request), None).await?)?)?;
            (targets, batch) = (if enough { &[] } else { &targets[done..] }, done * 4);
        }
        Ok(())
    }
}
