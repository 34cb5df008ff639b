//! One run against a baseline: patterns, latencies and findings that differ, the most telling
//! first.

use std::cmp::{Ordering, Reverse};
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::findings::Finding;
use super::patterns::Tallied;
use super::significance::surprise;
use crate::engine::base::level::{self, Level, LevelCounts};
use crate::engine::base::time::{Duration, SECOND};

/// More than anybody reads.
const MOST_PATTERNS: usize = 300;
/// A rate has changed if it has at least doubled or halved, with a surprise that chance gives about
/// once in a hundred times.
const LEAST_FACTOR: f64 = 2.0;
const LEAST_SURPRISE: f64 = 3.0;
/// Added to the surprise of a pattern that only one side has. Even one new message is worth a look.
const NEW_BONUS: f64 = 4.0;
const GONE_BONUS: f64 = 1.0;
/// Two healthy runs often differ in latency by less than this factor.
const LEAST_LATENCY_FACTOR: f64 = 1.2;
/// Added to both latencies, so that a change from zero is not infinite.
const LATENCY_FLOOR_MS: f64 = 0.01;

/// What was seen on one side.
pub struct Observations<'f> {
    pub patterns: Tallied,
    pub latencies: BTreeMap<OperationKind, Latency>,
    pub findings: Vec<&'f Finding>,
    /// How much time it covers.
    pub length: Option<Duration>,
}

/// A kind of operation, and the query that shows it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct OperationKind {
    pub name: String,
    pub query: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    New,
    Gone,
    More,
    Fewer,
}

impl Change {
    pub fn name(self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Gone => "gone",
            Self::More => "more",
            Self::Fewer => "fewer",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PatternChange {
    pub change: Change,
    pub pattern: String,
    pub level: Option<Level>,
    pub base: u64,
    pub with: u64,
}

/// Milliseconds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Latency {
    pub count: u64,
    pub p50: f64,
    pub p99: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LatencyShift {
    pub operation: String,
    pub query: String,
    pub base: Latency,
    pub with: Latency,
}

impl LatencyShift {
    /// The logarithm of the factor by which the median or the tail has moved, whichever is larger.
    fn size(&self) -> f64 {
        let moved = |base: f64, with: f64| {
            ((with + LATENCY_FLOOR_MS) / (base + LATENCY_FLOOR_MS)).ln().abs()
        };
        moved(self.base.p50, self.with.p50).max(moved(self.base.p99, self.with.p99))
    }

    /// A shift is the surer the more operations both sides have.
    fn score(&self) -> f64 {
        self.size() * (self.base.count.min(self.with.count) as f64).sqrt()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct FindingChange {
    pub change: Change,
    /// How often it occurs on each side.
    pub base: u64,
    pub with: u64,
    /// The worst occurrence.
    pub finding: Finding,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Comparison {
    pub patterns: Vec<PatternChange>,
    pub latency: Vec<LatencyShift>,
    pub findings: Vec<FindingChange>,
    /// Lesser changes of patterns, beyond the limit.
    pub patterns_left_out: usize,
    /// How many records the baseline and the run have.
    pub records: [u64; 2],
}

impl Comparison {
    pub fn between(base: &Observations, with: &Observations) -> Self {
        let mut patterns = pattern_changes(base, with);
        let patterns_left_out = patterns.len().saturating_sub(MOST_PATTERNS);
        patterns.truncate(MOST_PATTERNS);
        Self {
            patterns,
            latency: latency_shifts(base, with),
            findings: finding_changes(base, with),
            patterns_left_out,
            records: [base.patterns.records, with.patterns.records],
        }
    }
}

/// The run's share of both sides: in records, and in time.
fn exposures(base: &Observations, with: &Observations) -> [f64; 2] {
    let share = |base: f64, with: f64| (with / (base + with)).clamp(1e-6, 1.0 - 1e-6);
    let seconds = |side: &Observations| {
        side.length.filter(|length| *length >= SECOND).map(|length| length.ratio(SECOND))
    };
    let of_records =
        share(base.patterns.records.max(1) as f64, with.patterns.records.max(1) as f64);
    match (seconds(base), seconds(with)) {
        (Some(base), Some(with)) => [of_records, share(base, with)],
        _ => [of_records; 2],
    }
}

/// How a count has changed, and how surprising that is. Either exposure can change with nothing
/// wrong, so both must agree.
fn change_of_rate(base: u64, with: u64, exposures: [f64; 2]) -> Option<(Change, f64)> {
    let total = (base + with) as f64;
    let [by_records, by_time] = exposures.map(|usual| surprise(with as f64 / total, usual, total));
    let score = by_records.min(by_time);
    let factors = exposures.map(|usual| (with as f64 / usual) / (base as f64 / (1.0 - usual)));
    if base == 0 {
        Some((Change::New, score + NEW_BONUS))
    } else if with == 0 {
        Some((Change::Gone, score + GONE_BONUS))
    } else if score < LEAST_SURPRISE {
        None
    } else if factors.iter().all(|factor| *factor >= LEAST_FACTOR) {
        Some((Change::More, score))
    } else if factors.iter().all(|factor| *factor <= 1.0 / LEAST_FACTOR) {
        Some((Change::Fewer, score))
    } else {
        None
    }
}

fn importance(level: Option<Level>) -> f64 {
    match level {
        Some(Level::Trace | Level::Debug) => 0.5,
        None | Some(Level::Info) => 1.0,
        Some(Level::Warn) => 4.0,
        Some(Level::Error) => 8.0,
        Some(Level::Fatal) => 16.0,
    }
}

fn pattern_changes(base: &Observations, with: &Observations) -> Vec<PatternChange> {
    let exposures = exposures(base, with);
    let tallies = [&base.patterns.patterns, &with.patterns.patterns];
    let texts: BTreeSet<&String> = tallies.iter().flat_map(|tally| tally.keys()).collect();
    let mut scored = Vec::new();
    for text in texts {
        let sides = tallies.map(|tally| tally.get(text));
        let [base, with] = sides.map(|pattern| pattern.map_or(0, |pattern| pattern.count));
        let Some((change, score)) = change_of_rate(base, with, exposures) else { continue };
        let mut levels = LevelCounts::default();
        for pattern in sides.into_iter().flatten() {
            level::add_counts(&mut levels, &pattern.levels);
        }
        let level = level::commonest(&levels);
        scored.push((
            score * importance(level),
            PatternChange { change, pattern: text.clone(), level, base, with },
        ));
    }
    scored.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    scored.into_iter().map(|(_, change)| change).collect()
}

fn latency_shifts(base: &Observations, with: &Observations) -> Vec<LatencyShift> {
    let mut shifts = Vec::new();
    for (operation, with) in &with.latencies {
        let Some(base) = base.latencies.get(operation) else { continue };
        let OperationKind { name, query } = operation.clone();
        shifts.push(LatencyShift { operation: name, query, base: *base, with: *with });
    }
    shifts.retain(|shift| shift.size() > LEAST_LATENCY_FACTOR.ln());
    shifts.sort_by(|a, b| b.score().total_cmp(&a.score()));
    shifts
}

fn finding_changes(base: &Observations, with: &Observations) -> Vec<FindingChange> {
    let mut groups = BTreeMap::<&str, [Vec<&Finding>; 2]>::new();
    for (side, sample) in [base, with].into_iter().enumerate() {
        for finding in &sample.findings {
            groups.entry(&finding.group).or_default()[side].push(finding);
        }
    }
    let mut changes = Vec::new();
    for [base, with] in groups.into_values() {
        let (change, worst) = match with.len().cmp(&base.len()) {
            Ordering::Equal => continue,
            Ordering::Greater if base.is_empty() => (Change::New, with[0]),
            Ordering::Greater => (Change::More, with[0]),
            Ordering::Less if with.is_empty() => (Change::Gone, base[0]),
            Ordering::Less => (Change::Fewer, with[0]),
        };
        changes.push(FindingChange {
            change,
            base: base.len() as u64,
            with: with.len() as u64,
            finding: worst.clone(),
        });
    }
    changes.sort_by_key(|change| (Reverse(change.finding.severity), change.change != Change::New));
    changes
}
