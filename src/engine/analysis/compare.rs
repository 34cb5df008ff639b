//! One run against a baseline: patterns, latencies and findings that differ, the most telling first.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::findings::Finding;
use super::patterns::Tallied;
use super::significance::surprise;
use crate::engine::index::UNTIMED;
use crate::engine::level::{self, Level, LevelCounts};
use crate::engine::query::{Query, Reach, Search, edit};
use crate::engine::session::{Scope, Session};
use crate::engine::time::{Span, rfc3339};
use crate::engine::value::Value;
use crate::engine::{Result, SourceId};

pub const MOST_PATTERNS: usize = 300;

/// The baseline or the run.
#[derive(Clone, Debug, PartialEq)]
pub struct Side {
    pub scope: Scope,
    /// Says in the query language what the scope leaves out, so that the page can show the same records.
    query: Query,
}

impl Side {
    pub fn whole(scope: Scope) -> Self {
        Self { scope, query: Query::default() }
    }

    fn new(scope: Scope, query: &Query, term: &str) -> Result<Self> {
        Ok(Self { scope, query: Query::parse(&query.ungrouped().restrict(term))? })
    }

    /// The sources in `baseline`, and the others.
    pub fn by_source(scope: &Scope, query: &Query, baseline: &BTreeSet<SourceId>) -> Result<[Self; 2]> {
        let sources = || scope.snapshot.sources.iter();
        let names = sources().filter(|source| baseline.contains(&source.id)).map(|source| &*source.name);
        let in_baseline = edit::one_of("source", names);
        let side = |is_baseline: bool, term: &str| {
            let others = sources().map(|source| source.id).filter(|id| baseline.contains(id) != is_baseline);
            let hidden = others.chain(scope.hidden.iter().copied()).collect();
            Self::new(Scope { hidden, ..scope.clone() }, query, term)
        };
        Ok([side(true, &in_baseline)?, side(false, &format!("-{in_baseline}"))?])
    }

    /// The range `baseline`, and the scope's range if that is another one, or else all other times.
    pub fn by_time(scope: &Scope, query: &Query, baseline: Span) -> Result<[Self; 2]> {
        let base = Self::new(Scope { range: Some(baseline), ..scope.clone() }, query, "")?;
        if scope.range.is_some_and(|range| range != baseline) {
            return Ok([base, Self::new(scope.clone(), query, "")?]);
        }
        let mut other_times = Vec::new();
        if baseline.start > i64::MIN {
            other_times.push(format!("time<{}", rfc3339(baseline.start)));
        }
        if baseline.end < UNTIMED {
            other_times.push(format!("time>={}", rfc3339(baseline.end)));
        }
        let outside = Scope { reach: Reach::Outside, ..base.scope.clone() };
        Ok([base, Self::new(outside, query, &format!("({})", other_times.join(" OR ")))?])
    }

    /// What shows those of its records that pass `term`.
    pub fn records(&self, term: &str) -> Search {
        let range = self.scope.range.filter(|_| self.scope.reach != Reach::Outside);
        Search { query: self.query.narrow(term), range }
    }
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
        ["new", "gone", "more", "fewer"][self as usize]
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

/// A rate has changed if it has doubled or halved, beyond what chance would do. `exposure` is the run's share of both
/// sides: in time, and in records. One of them can change with nothing wrong, so both must agree.
fn change(base: u64, with: u64, exposure: [f64; 2]) -> Option<(Change, f64)> {
    let total = (base + with) as f64;
    let seen = with as f64 / total;
    let score = exposure.map(|usual| surprise(seen, usual, total)).into_iter().fold(f64::MAX, f64::min);
    let odds = exposure.map(|usual| (with as f64 / usual) / (base as f64 / (1.0 - usual)));
    match (base, with) {
        (0, _) => Some((Change::New, score + 4.0)),
        (_, 0) => Some((Change::Gone, score + 1.0)),
        _ if score < 3.0 => None,
        _ if odds.iter().all(|odds| *odds >= 2.0) => Some((Change::More, score)),
        _ => odds.iter().all(|odds| *odds <= 0.5).then_some((Change::Fewer, score)),
    }
}

fn patterns(base: &Tallied, with: &Tallied, seconds: [Option<f64>; 2]) -> Vec<PatternChange> {
    let share = |base: f64, with: f64| (with / (base + with)).clamp(1e-6, 1.0 - 1e-6);
    let by_records = share(base.records.max(1) as f64, with.records.max(1) as f64);
    let exposure = [by_records, seconds[0].zip(seconds[1]).map_or(by_records, |(base, with)| share(base, with))];
    let texts: BTreeSet<&String> = base.patterns.keys().chain(with.patterns.keys()).collect();
    let compare = |text: &String| {
        let sides = [base, with].map(|side| side.patterns.get(text));
        let [base, with] = sides.map(|pattern| pattern.map_or(0, |pattern| pattern.count));
        let mut levels = LevelCounts::default();
        for pattern in sides.into_iter().flatten() {
            level::add_counts(&mut levels, &pattern.levels);
        }
        let level = level::commonest(&levels);
        let weight = [1.0, 0.5, 0.5, 1.0, 4.0, 8.0, 16.0][usize::from(Level::code(level))];
        change(base, with, exposure)
            .map(|(change, score)| (score * weight, PatternChange { change, pattern: text.clone(), level, base, with }))
    };
    let mut changes: Vec<_> = texts.into_iter().filter_map(compare).collect();
    changes.sort_by(|a, b| b.0.total_cmp(&a.0));
    changes.into_iter().map(|(_, change)| change).collect()
}

fn findings(all: &[Finding], sides: [&Scope; 2]) -> Vec<FindingChange> {
    let mut groups = BTreeMap::<&str, [Vec<&Finding>; 2]>::new();
    for (finding, (side, scope)) in
        all.iter().flat_map(|finding| sides.into_iter().enumerate().map(move |side| (finding, side)))
    {
        if finding.is_in(scope) {
            groups.entry(&finding.group).or_default()[side].push(finding);
        }
    }
    let compare = |[base, with]: [Vec<&Finding>; 2]| {
        let change = match (base.len(), with.len()) {
            (0, _) => Change::New,
            (_, 0) => Change::Gone,
            (base, with) if with > base => Change::More,
            (base, with) => (with < base).then_some(Change::Fewer)?,
        };
        Some(FindingChange {
            change,
            base: base.len() as u64,
            with: with.len() as u64,
            finding: (*with.first().or(base.first())?).clone(),
        })
    };
    let mut changes: Vec<_> = groups.into_values().filter_map(compare).collect();
    changes.sort_by_key(|change| (std::cmp::Reverse(change.finding.severity), change.change != Change::New));
    changes
}

impl Session {
    pub async fn compare(&self, base: &Side, with: &Side) -> Result<Comparison> {
        let tallies = [self.patterns(&base.scope, &base.query).await?, self.patterns(&with.scope, &with.query).await?];
        let (before, after) = (self.latencies(base).await?, self.latencies(with).await?);
        let (base, with) = (&base.scope, &with.scope);
        let seconds = |scope: &Scope| {
            let excluded = scope.range.filter(|_| scope.reach == Reach::Outside).map_or(0, Span::length);
            let length = scope.span()?.length().saturating_sub(excluded);
            Some(length as f64 / 1e9).filter(|seconds| *seconds >= 1.0)
        };
        let shift = |((operation, query), with): ((String, String), Latency)| {
            Some(LatencyShift { base: *before.get(&(operation.clone(), query.clone()))?, operation, query, with })
        };
        let size = |shift: &LatencyShift| {
            [(shift.base.p50, shift.with.p50), (shift.base.p99, shift.with.p99)]
                .map(|(a, b)| ((b + 0.01) / (a + 0.01)).ln().abs())
                .into_iter()
                .fold(0.0, f64::max)
        };
        let mut latency: Vec<LatencyShift> =
            after.into_iter().filter_map(shift).filter(|shift| size(shift) > 1.2_f64.ln()).collect();
        let score = |shift: &LatencyShift| size(shift) * (shift.base.count.min(shift.with.count) as f64).sqrt();
        latency.sort_by(|a, b| score(b).total_cmp(&score(a)));
        let findings = findings(&self.diagnosis(&base.snapshot, base.priority).await?.findings, [base, with]);
        let mut patterns = patterns(&tallies[0], &tallies[1], [seconds(base), seconds(with)]);
        let patterns_left_out = patterns.len().saturating_sub(MOST_PATTERNS);
        patterns.truncate(MOST_PATTERNS);
        Ok(Comparison { patterns, latency, findings, patterns_left_out, records: tallies.map(|tally| tally.records) })
    }

    /// By each operation's name and the query that shows it.
    async fn latencies(&self, Side { scope, query }: &Side) -> Result<BTreeMap<(String, String), Latency>> {
        let mut latencies = BTreeMap::new();
        for (kind, keys) in [("trace=*", &["trace.verb", "trace.resource"][..]), ("-trace=* duration=*", &["pattern"])]
        {
            let text =
                format!("{} | stats count(), p50(duration), p99(duration) by {}", query.narrow(kind), keys.join(", "));
            for row in self.table(scope, &Query::parse(&text)?).await?.rows {
                let (names, numbers) = row.split_at(keys.len());
                let number = |at: usize| numbers[at].to_number().unwrap_or(0.0);
                let terms: Vec<String> = keys.iter().zip(names).map(|(key, name)| edit::equals(key, name)).collect();
                let operation = names.iter().map(Value::to_text).collect::<Vec<_>>().join(" ");
                latencies.insert(
                    (operation, format!("{kind} {}", terms.join(" "))),
                    Latency { count: number(0) as u64, p50: number(1), p99: number(2) },
                );
            }
        }
        Ok(latencies)
    }
}
