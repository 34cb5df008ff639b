//! Every message between the session and its workers.
//!
//! Messages travel as postcard bytes, between threads as between web workers. There are two
//! conversations:
//!
//! - A worker that opens files is given [`OpenRequest`]s, and sends back [`Event`]s.
//! - A worker that holds blocks is given one [`Request`] at a time, and answers each. It cannot be
//!   interrupted, so it returns from [`Request::Run`] after a few blocks' worth of reading. The
//!   session then sends the rest, unless the work has been cancelled or something more urgent has
//!   come.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::engine::analysis::{patterns, requests};
use crate::engine::base::time::Clock;
use crate::engine::base::{Error, Result};
use crate::engine::index::{BlockId, Job, Placement, Plan, Task, Templates};
pub use crate::engine::input::{Event, OpenRequest};
use crate::engine::input::{Layout, Resume, Tail};
use crate::engine::query::{Stored, jobs, packed_rows};
use crate::engine::{output, report, systems};

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Index a block and keep it. Answered with its summary.
    Add(Plan),
    /// Read a block's times again. Answered with its summary.
    Reclock(BlockId, Clock),
    Remove(Vec<BlockId>),
    /// A layout for these blocks, under which their indexes still hold.
    UseLayout(Vec<BlockId>, Arc<Layout>),
    UseTemplates(Templates),
    /// The values that redaction is to replace wherever they stand.
    UseSecrets(report::KnownSecrets),
    /// Packed marks for some of the worker's blocks, beside those that they have.
    KeepMarks(Stored, Vec<(BlockId, ByteBuf)>),
    ForgetMarks(Stored),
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

/// What a worker does with whichever job a request holds.
pub trait JobVisitor {
    type Output;

    fn visit<J: Job>(self, job: J) -> Self::Output;
}

/// Declares an enum with a variant for each type, so that any of them can be put into a message.
macro_rules! one_of {
    ($name:ident { $($variant:ident($type:ty),)* }) => {
        #[derive(Clone, Serialize, Deserialize)]
        pub enum $name {
            $($variant(Box<$type>),)*
        }

        $(impl From<$type> for $name {
            fn from(inner: $type) -> Self {
                Self::$variant(Box::new(inner))
            }
        })*
    };
}

macro_rules! jobs {
    ($($variant:ident($type:ty),)*) => {
        one_of!(AnyJob { $($variant($type),)* });

        impl AnyJob {
            #[inline(never)]
            pub fn accept<V: JobVisitor>(self, visitor: V) -> V::Output {
                match self {
                    $(Self::$variant(job) => visitor.visit(*job),)*
                }
            }
        }
    };
}

// A new job is added here, and nowhere else in this file.
jobs! {
    Select(jobs::Select),
    Cut(jobs::Cut),
    ChunkKeys(jobs::ChunkKeys),
    KeyOf(jobs::KeyOf),
    Rows(jobs::Rows),
    Locate(jobs::Locate),
    Volume(jobs::Volume),
    FindPeriods(jobs::FindPeriods),
    CountComponents(jobs::CountComponents),
    ComponentVolume(jobs::ComponentVolume),
    Aggregate(jobs::Aggregate),
    Scatter(jobs::Scatter),
    FindEdges(jobs::FindEdges),
    FindLabels(jobs::FindLabels),
    TakeCensus(jobs::TakeCensus),
    HasField(jobs::HasField),
    PrepareSearch(jobs::PrepareSearch),
    Shapes(patterns::Shapes),
    Tally(patterns::Tally),
    Gather(requests::Gather),
    SightIds(requests::SightIds),
    Collect(systems::Collect),
    Latency(systems::latency::Plot),
    Breakdown(systems::kubernetes::breakdown::Breakdown),
    Export(output::Export),
    Excerpt(report::Excerpt),
    LearnSecrets(report::LearnSecrets),
    Proofread(report::Proofread),
}

one_of!(AnyTask {
    Cluster(patterns::Cluster),
    Diagnose(systems::Diagnose),
    Glance(systems::Glance),
    TakeSurvey(requests::TakeSurvey),
    Judge(jobs::Judge),
    MergeGroups(packed_rows::MergeGroups),
    ReadPages(packed_rows::ReadPages),
    Resume(Resume),
});

impl Task for Resume {
    type Output = (Vec<Event>, Option<Tail>);

    fn compute(self) -> Self::Output {
        self.read()
    }
}

impl AnyTask {
    /// The task's output, encoded.
    #[inline(never)]
    pub fn compute(self) -> Vec<u8> {
        match self {
            Self::Cluster(task) => encode(&task.compute()),
            Self::Diagnose(task) => encode(&task.compute()),
            Self::Glance(task) => encode(&task.compute()),
            Self::TakeSurvey(task) => encode(&task.compute()),
            Self::Judge(task) => encode(&task.compute()),
            Self::MergeGroups(task) => encode(&task.compute()),
            Self::ReadPages(task) => encode(&task.compute()),
            Self::Resume(task) => encode(&task.compute()),
        }
    }
}

// A browser compiles a function whole when any of it is first used, and again when any of it is
// hot. So large code that has one caller is kept out of that caller.
#[inline(never)]
pub fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(message).expect("messages hold only what postcard can write")
}

#[inline(never)]
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes)
        .map_err(|error| Error::new(format!("A worker's message was damaged: {error}.")))
}

/// An answer ends in one of these. They come last, so that adding them moves no bytes.
const SUCCEEDED: u8 = 0;
const FAILED: u8 = 1;

pub fn encode_answer(answer: Result<Vec<u8>>) -> Vec<u8> {
    let (mut bytes, outcome) = match answer {
        Ok(bytes) => (bytes, SUCCEEDED),
        Err(error) => (encode(&error), FAILED),
    };
    bytes.push(outcome);
    bytes
}

pub fn decode_answer(bytes: &[u8]) -> Result<&[u8]> {
    match bytes.split_last() {
        Some((&SUCCEEDED, answer)) => Ok(answer),
        _ => Err(decode(bytes)?),
    }
}
