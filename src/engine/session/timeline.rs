//! What the timeline asks beside the volume of records: when there are any, and whose they are.

use super::{BlockInfo, Scope, Session, Snapshot};
use crate::engine::base::Result;
use crate::engine::base::level::Level;
use crate::engine::base::time::{Duration, Span};
use crate::engine::index::UNTIMED;
use crate::engine::query::jobs::{
    BucketSeries, ComponentBuckets, ComponentCounts, ComponentVolume, CountComponents, Counts,
    FindPeriods, Period, SHORTEST_GAP,
};
use crate::engine::query::{Query, Selection};

/// Over a long time only longer gaps are looked for, so that there are at most so many.
const MOST_GAPS: i64 = 5000;

fn timed_blocks(scope: &Scope) -> impl Iterator<Item = &BlockInfo> {
    scope.blocks().filter(|block| block.span.start < UNTIMED)
}

fn whole_block(block: &BlockInfo) -> Period {
    Period { span: block.span, records: block.records }
}

/// The periods that can be told without asking a worker. They miss the gaps inside a block.
pub fn rough_periods(scope: &Scope) -> Vec<Period> {
    timed_blocks(scope).map(whole_block).collect()
}

/// In the order of time.
pub async fn periods(session: &Session, scope: &Scope) -> Result<Vec<Period>> {
    let length = scope.whole_span().map_or(Duration::ZERO, Span::length);
    let least_gap = SHORTEST_GAP.max(length / MOST_GAPS);
    // The blocks of a busy log are too short to hold a gap, so most of a large one is not visited.
    let (short, long): (Vec<_>, Vec<_>) =
        timed_blocks(scope).partition(|block| block.span.length() < least_gap);
    let mut periods = session.run(FindPeriods { least_gap }, long, scope.priority).await?;
    periods.extend(short.into_iter().map(whole_block));
    Ok(Period::joined(periods, least_gap))
}

/// The components that can be told without asking a worker. Each source is taken to hold one.
pub fn rough_components(snapshot: &Snapshot) -> ComponentCounts {
    let mut components = ComponentCounts::new();
    for source in snapshot.open_sources().filter(|source| source.span.is_some()) {
        let errors = source.levels[Level::Error as usize..].iter().sum();
        let counts = components.entry(source.producer.component.clone()).or_default();
        counts.add(Counts { records: source.records, errors });
    }
    components
}

/// Those of the sources that have times.
pub async fn components(
    session: &Session,
    scope: &Scope,
    selection: Selection,
) -> Result<ComponentCounts> {
    session.run(CountComponents(selection), timed_blocks(scope), scope.priority).await
}

pub async fn component_volume(
    session: &Session,
    scope: &Scope,
    job: ComponentVolume,
) -> Result<ComponentBuckets> {
    session.run(job, timed_blocks(scope), scope.priority).await
}

/// When the containers of `components` that have been restarted last ended, by the state of their
/// cluster. No log is read for it.
pub async fn container_restarts(
    session: &Session,
    scope: &Scope,
    buckets: BucketSeries,
    components: Vec<String>,
) -> Result<ComponentBuckets> {
    let mut scope = scope.clone();
    for source in scope.snapshot.open_sources() {
        if !source.layout.as_ref().is_some_and(|layout| layout.is_snapshot()) {
            scope.hidden.insert(source.id);
        }
    }
    let query = Query::parse("entry=termination restarts>0")?;
    let selection = session.select(&scope, &query).await?.selection;
    component_volume(session, &scope, ComponentVolume { selection, buckets, components }).await
}
