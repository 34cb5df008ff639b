//! Following requests across sources: one of them whole, or all of them in outline.

use super::{Scope, Session, Snapshot};
use crate::engine::analysis::requests::{Choice, Gather, Sampling, Survey, TakeSurvey, Waterfall};
use crate::engine::base::Result;
use crate::engine::base::scan::first_line;
use crate::engine::base::time::MINUTE;
use crate::engine::format::{Dialect, request_id};
use crate::engine::index::SourceInfo;
use crate::engine::query::jobs::Row;
use crate::engine::query::{Query, Reach, edit};

fn has_ids(source: &SourceInfo) -> bool {
    source.layout.as_ref().is_some_and(|layout| layout.dialect.has_requests)
}

fn sources_with_ids(scope: &Scope) -> impl Iterator<Item = &SourceInfo> {
    scope
        .snapshot
        .open_sources()
        .filter(|source| has_ids(source) && !scope.hidden.contains(&source.id))
}

pub fn are_in(scope: &Scope) -> bool {
    sources_with_ids(scope).next().is_some()
}

/// The share of the scope's requests that fits in memory.
pub fn sampling(scope: &Scope) -> Sampling {
    Sampling::for_records(sources_with_ids(scope).map(|source| source.records).sum())
}

/// The requests with a record that matches `query`: those of the scope's range, beside the rest.
pub async fn survey(session: &Session, scope: &Scope, query: &Query) -> Result<Survey> {
    let mut scope = scope.clone();
    let range = scope.range.take();
    scope.reach = Reach::Inside;
    let without_ids = scope.snapshot.open_sources().filter(|source| !has_ids(source));
    scope.hidden.extend(without_ids.map(|source| source.id));

    let mut sampling = sampling(&scope);
    if let Some(range) = range {
        // Requests that start in the range may end after it.
        let near = range.widened(MINUTE);
        let nearby = Scope { range: Some(near), ..scope.clone() };
        sampling.look_closer(near, session.view(&nearby, &Query::default()).await?.total);
    }
    let selection = session.select(&scope, query).await?.selection;
    let job = Gather { selection, choice: Choice::Sampled(sampling) };
    let sample = session.run(job, scope.blocks(), scope.priority).await?;
    session.scheduler.compute(TakeSurvey { sample, range, whole: scope.whole_span() }).await
}

/// The `@request` of `row`.
pub fn id_of(snapshot: &Snapshot, row: &Row) -> Option<String> {
    let dialect = &snapshot.source(row.id.source)?.layout.as_ref()?.dialect;
    let line = first_line(&row.raw);
    let (format, _) = dialect.header("", line).unwrap_or_else(|| Dialect::headless(line));
    let mut id = String::new();
    request_id::read(dialect, dialect.format(format), &row.raw, &mut id);
    if id.is_empty() { None } else { Some(id) }
}

/// The request with this id, from every source that mentions it.
pub async fn waterfall(session: &Session, scope: &Scope, id: &str) -> Result<Waterfall> {
    let mentions = Query::parse(&edit::quoted(id))?;
    let selection = session.select(scope, &mentions).await?.selection;
    let job = Gather { selection, choice: Choice::One(id.to_owned()) };
    Ok(Waterfall::of(id, session.run(job, scope.blocks(), scope.priority).await?))
}
