//! What a worker does: the requests that it takes, and its answers.
//!
//! Both travel as postcard bytes, between threads as between web workers. A worker answers one request at a time and
//! cannot be interrupted, so [`Request::Run`] returns after a few blocks' worth of reading. The session then sends the
//! rest, unless the work has been cancelled or something more urgent has come.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::analysis::patterns::Patterns;
use super::index::{Block, BlockId, Files, Placement, Plan, Step, Store};
use super::jobs::{AnyJob, AnyTask, Job};
use super::report::Known;
use super::time::Clock;
use super::{Error, Result};

/// After reading this much for one request, a worker answers with what it has.
const BYTES_PER_REQUEST: u64 = 3 << 20;

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Index a block and keep it. Answered with its summary.
    Add(Plan),
    /// Read a block's times again. Answered with its summary.
    Reclock(BlockId, Clock),
    Remove(Vec<BlockId>),
    UsePatterns(Patterns),
    /// The values that redaction is to replace wherever they stand.
    UseSecrets(Known),
    /// Answered with [`Reached`], and the job's merged output up to there.
    Run(AnyJob, Vec<Target>),
    /// Work that needs no blocks, but is too long for the page's thread.
    Compute(AnyTask),
}

/// A block, and the positions in it that a job is about.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Target {
    pub place: Placement,
    pub positions: Vec<u32>,
}

/// How far a worker came with a job's targets.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Reached {
    pub targets: usize,
    /// It read as much as one request may.
    pub paused: bool,
}

// A browser compiles a function whole when any of it is first used, and again when any of it is hot. So large code that
// has one caller is kept out of that caller.
#[inline(never)]
pub fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(message).expect("messages hold only what postcard can write")
}

#[inline(never)]
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(|error| Error::new(format!("A worker's message was damaged: {error}.")))
}

/// The last byte of an answer says whether the rest is an error.
pub fn decode_answer(bytes: &[u8]) -> Result<&[u8]> {
    match bytes.split_last() {
        Some((0, answer)) => Ok(answer),
        _ => Err(decode(bytes)?),
    }
}

pub struct Shard<F> {
    pub files: F,
    store: Store,
    cache_bytes: usize,
}

impl<F: Files> Shard<F> {
    pub fn new(files: F, cache_bytes: usize) -> Self {
        Self { files, store: Store::default(), cache_bytes }
    }

    pub async fn answer(&mut self, request: &[u8]) -> Vec<u8> {
        let (mut answer, failed) = match self.handle(request).await {
            Ok(answer) => (answer, 0),
            Err(error) => (encode(&error), 1),
        };
        answer.push(failed);
        answer
    }

    async fn handle(&mut self, request: &[u8]) -> Result<Vec<u8>> {
        Ok(match decode(request)? {
            Request::Add(plan) => encode(&self.store.add(plan, &mut self.files).await?),
            Request::Reclock(block, clock) => encode(&self.store.reclock(block, clock, &mut self.files).await?),
            Request::Remove(blocks) => encode(&blocks.into_iter().for_each(|block| self.store.remove(block))),
            Request::UsePatterns(patterns) => {
                self.store.patterns = patterns;
                encode(&self.store.cache.invalidate(None))
            }
            Request::UseSecrets(secrets) => {
                self.store.secrets = secrets;
                encode(&())
            }
            Request::Run(job, targets) => self.run(&mut *job.start(), &targets).await?,
            Request::Compute(task) => task.compute(),
        })
    }

    async fn run(&mut self, job: &mut dyn Running, targets: &[Target]) -> Result<Vec<u8>> {
        let (start, mut done) = (self.store.loaded, 0);
        while done < targets.len() && self.store.loaded - start < BYTES_PER_REQUEST && !job.has_enough() {
            let Target { place, positions } = &targets[done];
            let ends = positions.iter().min().zip(positions.iter().max()).filter(|_| job.reads_positions());
            let records = ends.map(|(first, last)| *first as usize..*last as usize + 1);
            self.store.run(place, records, &mut self.files, &mut |block| job.step(block, positions)).await?;
            self.store.cache.trim(self.cache_bytes);
            done += 1;
        }
        Ok(job.answer(Reached { targets: done, paused: self.store.loaded - start >= BYTES_PER_REQUEST }))
    }
}

/// A job with its output so far. This keeps the loop above from being compiled once for each job.
pub trait Running {
    fn reads_positions(&self) -> bool;
    fn step(&mut self, block: &Block, positions: &[u32]) -> Step<()>;
    fn has_enough(&self) -> bool;
    fn answer(&self, reached: Reached) -> Vec<u8>;
}

impl<J: Job> Running for (J, J::Output) {
    fn reads_positions(&self) -> bool {
        J::READS_POSITIONS
    }

    fn step(&mut self, block: &Block, positions: &[u32]) -> Step<()> {
        self.0.run(block, positions).map(|output| self.0.merge(&mut self.1, output))
    }

    fn has_enough(&self) -> bool {
        self.0.has_enough(&self.1)
    }

    fn answer(&self, reached: Reached) -> Vec<u8> {
        encode(&(reached, &self.1))
    }
}
