//! Runs: signals of one name, subject and component, in one source, that follow each other closely.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{About, NameCounts, Pointer, Signal, SignalName, Subject};
use crate::engine::base::SourceId;
use crate::engine::base::scan::clip;
use crate::engine::base::time::{Duration, Span, TimeIs};

/// A finding cites a few records of each of several runs.
const MOST_CITATIONS: usize = 6;
/// Past this many runs, the least of them are dropped, which bounds their memory.
const MOST_RUNS: usize = 40_000;
/// So few are not worth joining before the end.
const FEW_RUNS: usize = 128;
/// Each record may have a key of its own, so a run keeps only so many. Its clients are all counted.
const MOST_KEYS: usize = 512;

// Text from a log may be of any length, so it is clipped to about a line of a finding.
const SUBJECT_BYTES: usize = 200;
const DETAIL_BYTES: usize = 300;
const NAME_BYTES: usize = 100;
const KEY_BYTES: usize = 200;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Citation {
    pub duration: Duration,
    pub pointer: Pointer,
}

impl Citation {
    fn rank(&self) -> (Reverse<Duration>, Pointer) {
        (Reverse(self.duration), self.pointer)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    pub signal: SignalName,
    pub source: SourceId,
    pub subject: Subject,
    pub namespace: String,
    pub component: String,
    pub instances: NameCounts,
    pub nodes: NameCounts,
    /// It held when the logs were collected.
    pub is_current: bool,
    gap: Duration,
    /// From the first start to the last end, both included. An operation is logged when it ends.
    pub span: Span,
    pub count: u64,
    pub total_duration: Duration,
    pub greatest_size: u64,
    pub greatest_lag: Duration,
    pub clients: NameCounts,
    pub resources: NameCounts<MOST_KEYS>,
    pub keys: NameCounts<MOST_KEYS>,
    /// The longest signals, and of equals the earliest. There is at least one.
    pub citations: Vec<Citation>,
    /// That of the first citation.
    pub detail: String,
}

impl Run {
    /// A run that is ready to take `signal` as its first.
    fn starting_with(signal: &Signal, about: &About, source: SourceId, span: Span) -> Self {
        Self {
            signal: signal.name.clone(),
            source,
            subject: Subject::new(clip(&signal.subject, SUBJECT_BYTES)),
            namespace: clip(&about.namespace, SUBJECT_BYTES).to_owned(),
            component: clip(&about.component, SUBJECT_BYTES).to_owned(),
            instances: NameCounts::default(),
            nodes: NameCounts::default(),
            is_current: false,
            gap: signal.gap,
            span,
            count: 0,
            total_duration: Duration::ZERO,
            greatest_size: 0,
            greatest_lag: Duration::ZERO,
            clients: NameCounts::default(),
            resources: NameCounts::default(),
            keys: NameCounts::default(),
            citations: Vec::new(),
            detail: String::new(),
        }
    }

    pub fn is(&self, signal: &SignalName) -> bool {
        self.signal == *signal
    }

    pub fn is_about(&self, subject: &str) -> bool {
        self.subject.as_str() == subject
    }

    pub fn is_of_same_process(&self, other: &Self) -> bool {
        self.source == other.source && self.component == other.component
    }

    pub fn longest(&self) -> Duration {
        self.citations.first().map_or(Duration::ZERO, |citation| citation.duration)
    }

    pub fn mean_duration(&self) -> Duration {
        self.total_duration / self.count.max(1) as i64
    }

    /// All of `runs` as one.
    pub fn sum<'r>(runs: impl IntoIterator<Item = &'r Self>) -> Option<Self> {
        let mut runs = runs.into_iter();
        let mut sum = runs.next()?.clone();
        for run in runs {
            sum.merge(run);
        }
        Some(sum)
    }

    /// Only runs that agree in this can be joined.
    fn identity(&self) -> (&SignalName, SourceId, &Subject, &str, &str) {
        (&self.signal, self.source, &self.subject, &self.namespace, &self.component)
    }

    fn reaches(&self, span: Span) -> bool {
        self.span.widened(self.gap).touches(span)
    }

    fn add(&mut self, signal: &Signal, about: &About, citation: Citation, span: Span) {
        self.span = self.span.union(span);
        self.count = self.count.saturating_add(signal.times);
        self.is_current |= signal.is_current;
        self.instances.add(clip(&about.instance, SUBJECT_BYTES), 1);
        self.nodes.add(clip(&about.node, SUBJECT_BYTES), 1);
        self.total_duration += citation.duration;
        self.greatest_size = self.greatest_size.max(signal.size);
        self.greatest_lag = self.greatest_lag.max(signal.lag);
        self.clients.add(clip(signal.client, NAME_BYTES), 1);
        self.resources.add(clip(signal.resource, NAME_BYTES), 1);
        self.keys.add(clip(&signal.key, KEY_BYTES), 1);
        self.cite(citation, &signal.detail);
    }

    fn merge(&mut self, other: &Self) {
        self.span = self.span.union(other.span);
        self.count = self.count.saturating_add(other.count);
        self.is_current |= other.is_current;
        self.instances.merge(&other.instances);
        self.nodes.merge(&other.nodes);
        self.total_duration += other.total_duration;
        self.greatest_size = self.greatest_size.max(other.greatest_size);
        self.greatest_lag = self.greatest_lag.max(other.greatest_lag);
        self.clients.merge(&other.clients);
        self.resources.merge(&other.resources);
        self.keys.merge(&other.keys);
        for citation in &other.citations {
            self.cite(*citation, &other.detail);
        }
    }

    fn cite(&mut self, citation: Citation, detail: &str) {
        let place = self.citations.partition_point(|known| known.rank() < citation.rank());
        if place == 0 {
            clip(detail, DETAIL_BYTES).clone_into(&mut self.detail);
        }
        if place < MOST_CITATIONS {
            self.citations.insert(place, citation);
            self.citations.truncate(MOST_CITATIONS);
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Runs {
    list: Vec<Run>,
    /// How many there were when they were last joined.
    joined_count: usize,
}

impl Runs {
    fn new(list: Vec<Run>) -> Self {
        Self { list, joined_count: 0 }
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.list.extend(other.list);
        // Each piece of a long run has its own lists of names, so the pieces must not pile up.
        if self.list.len() <= 2 * self.joined_count.max(FEW_RUNS) {
            return;
        }
        let mut list = std::mem::take(self).joined();
        if list.len() > MOST_RUNS {
            // What is rare, such as a crash, has no duration, and is kept before slow operations.
            list.sort_by_key(|run| {
                (run.total_duration.is_positive(), Reverse(run.total_duration), Reverse(run.count))
            });
            list.truncate(MOST_RUNS);
        }
        *self = Self { joined_count: list.len(), list };
    }

    /// Of each signal, the `most` runs that lasted longest or else came most often.
    pub fn gravest(&self, most: usize) -> Self {
        let mut by_signal: BTreeMap<&SignalName, Vec<&Run>> = BTreeMap::new();
        for run in &self.list {
            by_signal.entry(&run.signal).or_default().push(run);
        }
        let mut gravest = Vec::new();
        for mut runs in by_signal.into_values() {
            runs.sort_by_key(|run| Reverse((run.total_duration, run.count)));
            gravest.extend(runs.into_iter().take(most).cloned());
        }
        Self::new(gravest)
    }

    /// The runs in order of time, with those that block edges had cut joined again.
    pub fn joined(mut self) -> Vec<Run> {
        self.list.sort_by(|a, b| (a.identity(), a.span.start).cmp(&(b.identity(), b.span.start)));
        let mut joined: Vec<Run> = Vec::new();
        for run in self.list {
            match joined.last_mut() {
                Some(last) if last.identity() == run.identity() && last.reaches(run.span) => {
                    last.merge(&run);
                }
                _ => joined.push(run),
            }
        }
        joined.sort_by_cached_key(|run| run.span.start);
        joined
    }
}

/// Makes runs of one block's signals.
#[derive(Default)]
pub(super) struct RunBuilder {
    runs: Vec<Run>,
    /// Where the latest run of each identity is, by its hash.
    latest: FxHashMap<u64, usize>,
}

impl RunBuilder {
    pub fn add(
        &mut self,
        signal: &Signal,
        about: &About,
        pointer: Pointer,
        record_duration: Option<Duration>,
        time_is: TimeIs,
    ) {
        let duration = signal.duration.or(record_duration).unwrap_or_default();
        let span = time_is.operation(pointer.id.time, duration);
        let mut hash = xxh3_64(signal.name.as_str().as_bytes());
        for part in [&*signal.subject, &about.namespace, &about.component] {
            hash = xxh3_64_with_seed(clip(part, SUBJECT_BYTES).as_bytes(), hash);
        }
        let place = match self.latest.get(&hash) {
            Some(&place) if self.runs[place].reaches(span) => place,
            _ => {
                let place = self.runs.len();
                self.runs.push(Run::starting_with(signal, about, pointer.id.source, span));
                self.latest.insert(hash, place);
                place
            }
        };
        self.runs[place].add(signal, about, Citation { duration, pointer }, span);
    }

    pub fn finish(self) -> Runs {
        Runs::new(self.runs)
    }
}
