//! Complaints: warnings, errors and slow operations, counted by what they say and when.
//!
//! Unlike signals they need no rule, so they serve for software that the catalog does not know.
//! [`super::outages`] looks for those that are out of the ordinary.

mod callee;
mod callers;
mod exception;
mod reading;
pub mod servers;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::net::IpAddr;

use serde::{Deserialize, Serialize};

pub use self::callee::{Callee, Outcome};
pub use self::callers::ClientSamples;
pub use self::exception::Exception;
use self::reading::Reading;
use super::signals::{About, Ends, Pointer, Scale, Writers, is_long_by_nature};
use crate::engine::base::SourceId;
use crate::engine::base::level::Level;
use crate::engine::base::time::{Duration, Span};
use crate::engine::index::{Attempt, Bits, Block};

/// Past twice this many different complaints, the rarest are dropped, which bounds their memory.
const MOST_COMPLAINTS: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Sort {
    Warning,
    /// It took long for its source, and says nothing of a failure.
    Slow,
    Error,
}

/// Records of one instance that say the same, but for their numbers and ids.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Complaint {
    pub source: SourceId,
    pub about: About,
    pub sort: Sort,
    /// That of the response, if they are lines of an access log.
    pub status: Option<u16>,
    /// Whom the writer called, if that failed or took long.
    pub callee: Option<Callee>,
    /// What the first of them says.
    pub text: String,
    pub exception: Option<Exception>,
    first: Pointer,
    /// By the number of the bucket of time.
    pub tallies: BTreeMap<i64, Tally>,
}

/// Some records of a complaint.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Tally {
    pub count: u64,
    pub ends: Ends,
    /// With the time that their operations took.
    pub span: Span,
    pub longest: Duration,
    /// Those of the first record and of the last, which stand for the rest.
    pub clients: [Option<IpAddr>; 2],
}

impl Tally {
    pub fn merge(&mut self, other: &Self) {
        if other.ends.first < self.ends.first {
            self.clients[0] = other.clients[0];
        }
        if other.ends.last > self.ends.last {
            self.clients[1] = other.clients[1];
        }
        self.count += other.count;
        self.ends = self.ends.union(other.ends);
        self.span = self.span.union(other.span);
        self.longest = self.longest.max(other.longest);
    }
}

impl Complaint {
    pub fn count(&self) -> u64 {
        self.tallies.values().map(|tally| tally.count).sum()
    }

    fn add(&mut self, bucket: i64, tally: Tally) {
        self.tallies.entry(bucket).and_modify(|known| known.merge(&tally)).or_insert(tally);
    }

    fn merge(&mut self, mut other: Self) {
        if other.first < self.first {
            std::mem::swap(self, &mut other);
        }
        for (bucket, tally) in other.tallies {
            self.add(bucket, tally);
        }
    }
}

/// By their source and the hash of what they say.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Complaints(BTreeMap<(SourceId, u64), Complaint>);

impl Complaints {
    pub fn of(block: &Block, selected: &Bits, scale: Scale) -> Attempt<Self> {
        let mut complaints = Self::default();
        let mut writers = Writers::new(block);
        let mut shape = String::new();
        for at in selected.iter() {
            let duration = block.index.duration(at).unwrap_or_default();
            let Some(sort) = sort_of(block, at, duration >= scale.noticeable) else { continue };
            let Some(time) = block.index.time(at).map(|_| block.sort_time(at)) else { continue };
            let record = block.record(at)?;
            if sort == Sort::Slow && is_long_by_nature(&record) {
                continue;
            }

            let reading = Reading::of(&record, sort);
            let about = writers.of(at);
            let pointer = Pointer::to(block, at);
            let key = (pointer.id.source, reading.hash(about, &mut shape));
            let describe = || reading.to_complaint(about, pointer);
            let complaint = complaints.0.entry(key).or_insert_with(describe);
            if pointer < complaint.first {
                complaint.merge(describe());
            }
            let tally = Tally {
                count: 1,
                ends: Ends { first: pointer, last: pointer },
                span: block.index.time_is(at).operation(time, duration),
                longest: duration,
                clients: [reading.client; 2],
            };
            complaint.add(time.bucket(scale.step), tally);
        }
        Ok(complaints)
    }

    pub fn merge(&mut self, other: Self) {
        for (key, complaint) in other.0 {
            match self.0.get_mut(&key) {
                Some(known) => known.merge(complaint),
                None => _ = self.0.insert(key, complaint),
            }
        }
        if self.0.len() > 2 * MOST_COMPLAINTS {
            let mut all: Vec<_> = std::mem::take(&mut self.0).into_iter().collect();
            all.sort_by_cached_key(|(_, complaint)| Reverse(complaint.count()));
            self.0.extend(all.into_iter().take(MOST_COMPLAINTS));
        }
    }

    pub fn of_source(&self, source: SourceId) -> impl Iterator<Item = &Complaint> {
        self.0.range((source, 0)..=(source, u64::MAX)).map(|(_, complaint)| complaint)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Complaint> {
        self.0.values()
    }
}

fn sort_of(block: &Block, at: usize, is_slow: bool) -> Option<Sort> {
    match Level::from_code(block.index.level_code(at)) {
        Some(Level::Error | Level::Fatal) => Some(Sort::Error),
        _ if is_slow => Some(Sort::Slow),
        Some(Level::Warn) => Some(Sort::Warning),
        _ => None,
    }
}
