//! The blocks that one worker holds, and its answers to requests about them.

use std::any::TypeId;
use std::ops::Range;

use crate::engine::base::Result;
use crate::engine::index::{Attempt, Block, Context, Files, Job, Store, Weigh};
use crate::engine::protocol::{
    JobVisitor, Reached, Request, Target, decode, encode, encode_answer,
};
use crate::engine::query::MarkStore;
use crate::engine::systems;

/// After reading this much for one request, a worker answers with what it has.
const BYTES_PER_REQUEST: u64 = 3 << 20;
/// A block with fewer is as quick to count again, and a bundle has thousands of those.
const RECORDS_WORTH_CACHING: usize = 500;

pub struct Shard<F> {
    pub files: F,
    store: Store,
    cache_bytes: usize,
}

impl<F: Files> Shard<F> {
    pub fn new(files: F, cache_bytes: usize) -> Self {
        Self { files, store: Store::new(Context::new(systems::derive_field)), cache_bytes }
    }

    pub async fn answer(&mut self, request: &[u8]) -> Vec<u8> {
        encode_answer(self.handle(request).await)
    }

    async fn handle(&mut self, request: &[u8]) -> Result<Vec<u8>> {
        let store = &mut self.store;
        match decode(request)? {
            Request::Add(plan) => return Ok(encode(&store.add(plan, &mut self.files).await?)),
            Request::Reclock(block, clock) => {
                return Ok(encode(&store.reclock(block, clock, &mut self.files).await?));
            }
            Request::Run(job, targets) => return self.run(&mut *job.accept(Start), &targets).await,
            Request::Compute(task) => return Ok(task.compute()),
            Request::Remove(blocks) => store.remove(&blocks),
            Request::UseLayout(blocks, layout) => store.use_layout(&blocks, &layout),
            Request::UseTemplates(templates) => store.use_templates(templates),
            Request::UseSecrets(secrets) => store.context.attach(secrets),
            Request::KeepMarks(stored, marks) => {
                store.context.attachment_mut::<MarkStore>().keep(&stored, marks);
            }
            Request::ForgetMarks(stored) => {
                store.context.attachment_mut::<MarkStore>().forget(&stored);
            }
        }
        Ok(encode(&()))
    }

    async fn run(&mut self, job: &mut dyn Running, targets: &[Target]) -> Result<Vec<u8>> {
        let loaded_before = self.store.loaded;
        let mut reached = Reached { targets: 0, paused: false };
        for Target { place, positions } in targets {
            if reached.paused || job.has_enough() {
                break;
            }
            let records = job.records_needed(positions);
            let mut step = |block: &Block| job.step(block, positions);
            self.store.run(place, records, &mut self.files, &mut step).await?;
            self.store.cache.trim(self.cache_bytes);
            reached.targets += 1;
            reached.paused =
                self.store.loaded - loaded_before >= BYTES_PER_REQUEST || job.fills_an_answer();
        }
        Ok(job.answer(reached))
    }
}

/// A job with its output so far. This keeps the loop above from being compiled once for each job.
trait Running {
    /// The records whose text the job needs, if it does not need them all.
    fn records_needed(&self, positions: &[u32]) -> Option<Range<usize>>;
    fn step(&mut self, block: &Block, positions: &[u32]) -> Attempt<()>;
    fn has_enough(&self) -> bool;
    fn fills_an_answer(&self) -> bool;
    fn answer(&self, reached: Reached) -> Vec<u8>;
}

struct Started<J: Job> {
    job: J,
    output: J::Output,
}

/// A job's output for one block. Encoded, it is small and its size is known.
struct CachedOutput(Vec<u8>);

impl Weigh for CachedOutput {
    fn bytes(&self) -> usize {
        self.0.capacity()
    }
}

impl<J: Job> Started<J> {
    fn output_of(&self, block: &Block, positions: &[u32]) -> Attempt<J::Output> {
        let run = || self.job.run(block, positions);
        if !self.job.is_repeated() || block.len() < RECORDS_WORTH_CACHING {
            return run();
        }
        let key = (TypeId::of::<J>(), encode(&self.job));
        let cached = block.cached(&key, false, || Ok(CachedOutput(encode(&run()?))))?;
        Ok(decode(&cached.0).expect("it was encoded from this type"))
    }
}

impl<J: Job> Running for Started<J> {
    fn records_needed(&self, positions: &[u32]) -> Option<Range<usize>> {
        if !J::READS_POSITIONS {
            return None;
        }
        let first = *positions.iter().min()? as usize;
        let last = *positions.iter().max()? as usize;
        Some(first..last + 1)
    }

    fn step(&mut self, block: &Block, positions: &[u32]) -> Attempt<()> {
        let part = self.output_of(block, positions)?;
        self.job.merge(&mut self.output, part);
        Ok(())
    }

    fn has_enough(&self) -> bool {
        self.job.has_enough(&self.output)
    }

    fn fills_an_answer(&self) -> bool {
        self.job.fills_an_answer(&self.output)
    }

    fn answer(&self, reached: Reached) -> Vec<u8> {
        encode(&(reached, &self.output))
    }
}

struct Start;

impl JobVisitor for Start {
    type Output = Box<dyn Running>;

    fn visit<J: Job>(self, job: J) -> Box<dyn Running> {
        Box::new(Started { job, output: J::Output::default() })
    }
}
