//! Choosing a baseline and a run, and gathering what their comparison needs.

use std::collections::{BTreeMap, BTreeSet};

use super::{Scope, Session, analysis};
use crate::engine::analysis::compare::{Comparison, Latency, Observations, OperationKind};
use crate::engine::base::time::{Duration, Instant, Span};
use crate::engine::base::value::Value;
use crate::engine::base::{Result, SourceId};
use crate::engine::index::UNTIMED;
use crate::engine::query::{Query, Reach, Search, edit};

/// The baseline or the run.
#[derive(Clone, Debug, PartialEq)]
pub struct Side {
    pub scope: Scope,
    /// Says in the query language what the scope leaves out, so that the page can show the same
    /// records.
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
    pub fn by_source(
        scope: &Scope,
        query: &Query,
        baseline: &BTreeSet<SourceId>,
    ) -> Result<[Self; 2]> {
        let sources = || scope.snapshot.sources.iter();
        let names =
            sources().filter(|source| baseline.contains(&source.id)).map(|source| &*source.name);
        let in_baseline = edit::one_of("source", names);
        let side = |is_baseline: bool, term: &str| {
            let others =
                sources().map(|source| source.id).filter(|id| baseline.contains(id) != is_baseline);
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
        if baseline.start > Instant::MIN {
            other_times.push(format!("time<{}", baseline.start));
        }
        if baseline.end < UNTIMED {
            other_times.push(format!("time>={}", baseline.end));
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

pub async fn compare(session: &Session, base: &Side, with: &Side) -> Result<Comparison> {
    let diagnosis = analysis::diagnosis(session, &base.scope.snapshot, base.scope.priority).await?;
    let sample = async |side: &Side| -> Result<Observations> {
        Ok(Observations {
            patterns: analysis::patterns(session, &side.scope, &side.query).await?,
            latencies: latencies(session, side).await?,
            findings: diagnosis
                .findings
                .iter()
                .filter(|finding| side.scope.holds(finding))
                .collect(),
            length: length(&side.scope),
        })
    };
    Ok(Comparison::between(&sample(base).await?, &sample(with).await?))
}

/// How much time the scope covers.
fn length(scope: &Scope) -> Option<Duration> {
    let excluded =
        scope.range.filter(|_| scope.reach == Reach::Outside).map_or(Duration::ZERO, Span::length);
    Some(scope.span()?.length() - excluded)
}

async fn latencies(session: &Session, side: &Side) -> Result<BTreeMap<OperationKind, Latency>> {
    /// Which records are operations, and the fields that tell one kind from another.
    const KINDS: [(&str, &[&str]); 2] =
        [("trace=*", &["trace.verb", "trace.resource"]), ("-trace=* duration=*", &["pattern"])];
    let mut latencies = BTreeMap::new();
    for (filter, keys) in KINDS {
        let stats = format!("stats count(), p50(duration), p99(duration) by {}", keys.join(", "));
        let query = Query::parse(&format!("{} | {stats}", side.query.narrow(filter)))?;
        for row in session.table(&side.scope, &query).await?.rows {
            let (names, numbers) = row.split_at(keys.len());
            let terms: Vec<String> =
                keys.iter().zip(names).map(|(key, name)| edit::equals(key, name)).collect();
            let operation = OperationKind {
                name: names.iter().map(Value::to_text).collect::<Vec<_>>().join(" "),
                query: format!("{filter} {}", terms.join(" ")),
            };
            let number = |at: usize| numbers[at].to_number().unwrap_or(0.0);
            latencies.insert(
                operation,
                Latency { count: number(0) as u64, p50: number(1), p99: number(2) },
            );
        }
    }
    Ok(latencies)
}
