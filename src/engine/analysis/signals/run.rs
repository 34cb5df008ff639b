//! Runs: signals of one kind and subject, in one source, that follow each other closely.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Watch;
use crate::engine::base::scan::clip;
use crate::engine::base::time::{Duration, Span};
use crate::engine::base::{RecordId, SourceId};
use crate::engine::index::Block;

const EVIDENCE: usize = 6;
const MOST_NAMES: usize = 64;
/// Past this many runs, the least of them are dropped.
const MOST_RUNS: usize = 40_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Pointer {
    pub id: RecordId,
    pub line: u64,
}

impl Pointer {
    pub fn to(block: &Block, at: usize) -> Self {
        Self { id: block.id(at), line: block.line(at) }
    }
}

/// What one record says. Text that it does not give is empty.
#[derive(Default)]
pub struct Signal<'a> {
    /// Signals with different subjects never share a run.
    pub subject: Cow<'a, str>,
    /// A few words that explain it.
    pub detail: Cow<'a, str>,
    pub client: &'a str,
    pub resource: &'a str,
    /// A storage key, or any other name to be listed.
    pub key: &'a str,
    pub size: u64,
    /// How long it lasted, where that is not the record's duration.
    pub duration: Option<Duration>,
}

impl<'a> Signal<'a> {
    pub fn about(subject: impl Into<Cow<'a, str>>) -> Self {
        Self { subject: subject.into(), ..Self::default() }
    }
}

/// How often each name occurred, for the names that sort first. Unlike the commonest, those merge exactly.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Names(pub BTreeMap<String, u64>);

impl Names {
    pub fn add(&mut self, name: &str, count: u64) {
        let beyond = self.0.len() == MOST_NAMES
            && self.0.last_key_value().is_some_and(|(last, _)| name > last.as_str());
        if name.is_empty() || beyond {
            return;
        }
        match self.0.get_mut(name) {
            Some(known) => *known += count,
            None => _ = self.0.insert(name.to_owned(), count),
        }
        if self.0.len() > MOST_NAMES {
            self.0.pop_last();
        }
    }

    fn absorb(&mut self, other: &Self) {
        other.0.iter().for_each(|(name, count)| self.add(name, *count));
    }

    /// Commonest first.
    pub fn ranked(&self) -> Vec<&str> {
        let mut names: Vec<_> = self.0.iter().collect();
        names.sort_by_key(|(_, count)| Reverse(**count));
        names.into_iter().map(|(name, _)| name.as_str()).collect()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    pub watch: String,
    pub source: SourceId,
    pub subject: String,
    /// From the first start to the last end, both included. An operation is logged when it ends.
    pub span: Span,
    pub count: u64,
    pub total_duration: Duration,
    pub size: u64,
    pub clients: Names,
    pub resources: Names,
    pub keys: Names,
    /// The longest signals, and of equals the earliest. `detail` is that of the first.
    pub evidence: Vec<(Reverse<Duration>, Pointer)>,
    pub detail: String,
}

impl Run {
    pub fn is(&self, watch: &Watch) -> bool {
        self.watch == watch.name
    }

    pub fn longest(&self) -> Duration {
        self.evidence.first().map_or(Duration::ZERO, |(duration, _)| duration.0)
    }

    fn cite(&mut self, item: (Reverse<Duration>, Pointer), detail: &str) {
        let at = self.evidence.partition_point(|known| *known < item);
        if at == 0 {
            clip(detail, 300).clone_into(&mut self.detail);
        }
        if at < EVIDENCE {
            self.evidence.insert(at, item);
            self.evidence.truncate(EVIDENCE);
        }
    }

    pub fn absorb(&mut self, other: &Self) {
        (self.span, self.count, self.size) =
            (self.span.union(other.span), self.count + other.count, self.size.max(other.size));
        self.total_duration += other.total_duration;
        self.clients.absorb(&other.clients);
        self.resources.absorb(&other.resources);
        self.keys.absorb(&other.keys);
        other.evidence.iter().for_each(|item| self.cite(*item, &other.detail));
    }

    /// All of `runs` as one.
    pub fn sum<'r>(runs: impl IntoIterator<Item = &'r Self>) -> Option<Self> {
        let mut runs = runs.into_iter();
        let mut sum = runs.next()?.clone();
        runs.for_each(|run| sum.absorb(run));
        Some(sum)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Runs(Vec<Run>);

impl Runs {
    pub fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
        if self.0.len() > 2 * MOST_RUNS {
            self.0 = std::mem::take(self).joined();
            // What is rare (a crash, an election) has no duration, and is kept before the slow operations.
            self.0.sort_by_key(|run| {
                (run.total_duration.is_positive(), Reverse(run.total_duration), Reverse(run.count))
            });
            self.0.truncate(MOST_RUNS);
        }
    }

    /// The runs in order of time, with those that block edges had cut joined again.
    pub fn joined(mut self) -> Vec<Run> {
        self.0.sort_by(|a, b| {
            (&a.watch, a.source, &a.subject, a.span.start).cmp(&(
                &b.watch,
                b.source,
                &b.subject,
                b.span.start,
            ))
        });
        let gaps: BTreeMap<&str, Duration> =
            super::watches().map(|watch| (watch.name, watch.gap)).collect();
        self.0.dedup_by(|later, run| {
            let alike = (&later.watch, later.source, &later.subject)
                == (&run.watch, run.source, &run.subject);
            let joins = alike
                && run
                    .span
                    .widened(gaps.get(&*run.watch).copied().unwrap_or_default())
                    .touches(later.span);
            if joins {
                run.absorb(later);
            }
            joins
        });
        self.0.sort_by_key(|run| run.span.start);
        self.0
    }
}

/// Collects one block's signals.
#[derive(Default)]
pub(super) struct Builder {
    runs: Vec<Run>,
    /// The latest run of each watch and subject, by their hash.
    latest: rustc_hash::FxHashMap<u64, usize>,
}

impl Builder {
    pub fn add(
        &mut self,
        watch: &'static Watch,
        signal: &Signal,
        pointer: Pointer,
        duration: Duration,
    ) {
        let (duration, subject) = (signal.duration.unwrap_or(duration), clip(&signal.subject, 200));
        let span = Span::ending(pointer.id.time, duration);
        let key = xxhash_rust::xxh3::xxh3_64_with_seed(
            subject.as_bytes(),
            std::ptr::from_ref(watch).addr() as u64,
        );
        let open = self
            .latest
            .get(&key)
            .copied()
            .filter(|at| self.runs[*at].span.widened(watch.gap).touches(span));
        let at = open.unwrap_or_else(|| {
            let (names, watch, subject) =
                (Names::default, watch.name.to_owned(), subject.to_owned());
            let (source, evidence, detail) = (pointer.id.source, Vec::new(), String::new());
            self.runs.push(Run {
                watch,
                source,
                subject,
                span,
                count: 0,
                total_duration: Duration::ZERO,
                size: 0,
                clients: names(),
                resources: names(),
                keys: names(),
                evidence,
                detail,
            });
            self.latest.insert(key, self.runs.len() - 1);
            self.runs.len() - 1
        });
        let run = &mut self.runs[at];
        (run.span, run.count, run.size) =
            (run.span.union(span), run.count + 1, run.size.max(signal.size));
        run.total_duration += duration;
        run.clients.add(clip(signal.client, 100), 1);
        run.resources.add(clip(signal.resource, 100), 1);
        run.keys.add(clip(signal.key, 200), 1);
        run.cite((Reverse(duration), pointer), &signal.detail);
    }

    pub fn finish(self) -> Runs {
        Runs(self.runs)
    }
}
