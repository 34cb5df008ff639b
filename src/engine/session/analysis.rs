//! Patterns and findings, which are worked out once for each state of the records, and what a time
//! range shows of them.

use std::collections::BTreeMap;
use std::rc::Rc;

use futures::lock::{Mutex, MutexGuard};

use super::{Priority, Scope, Session, Snapshot, census};
use crate::engine::analysis::difference::Standouts;
use crate::engine::analysis::findings::{Diagnose, Diagnosis, Witness};
use crate::engine::analysis::patterns::{Cluster, Shapes, Tallied, Tally};
use crate::engine::analysis::signals::{Collect, Scale};
use crate::engine::base::time::{Duration, MILLISECOND, MINUTE, NANOSECOND, SECOND, round_step};
use crate::engine::base::{Result, SourceId};
use crate::engine::protocol::Request;
use crate::engine::query::jobs::{Buckets, PrepareSearch};
use crate::engine::query::{Query, Reach, Selection};
use crate::engine::report::KnownSecrets;
use crate::engine::systems::latency::{Marks, Plot};

const SPARKLINE_BUCKETS: usize = 32;

/// Each holds the version of the records that it was made from.
#[derive(Default)]
pub(super) struct Memo {
    patterns: Mutex<Option<u64>>,
    diagnosis: Mutex<Option<(u64, Rc<Diagnosis>)>>,
    secrets: Mutex<()>,
}

/// Gives every worker the templates of all the records, shown or not, so that hiding a source
/// changes no pattern.
pub async fn prepare_patterns(session: &Session, scope: &Scope) -> Result<()> {
    let mut version = session.memo.patterns.lock().await;
    if *version == Some(scope.snapshot.version) {
        return Ok(());
    }
    *version = None;
    let shapes = session.run(Shapes, &scope.snapshot.blocks, scope.priority).await?;
    let templates = session.scheduler.compute(Cluster(shapes.into_values().collect())).await?;
    session.scheduler.tell_every_worker(&Request::UseTemplates(templates)).await?;
    *version = Some(scope.snapshot.version);
    Ok(())
}

/// Gives every worker the values to redact. They stay the same for as long as the guard is kept.
pub(super) async fn share_secrets<'s>(
    session: &'s Session,
    known: &KnownSecrets,
) -> Result<MutexGuard<'s, ()>> {
    let guard = session.memo.secrets.lock().await;
    session.scheduler.tell_every_worker(&Request::UseSecrets(known.clone())).await?;
    Ok(guard)
}

pub async fn patterns(session: &Session, scope: &Scope, query: &Query) -> Result<Tallied> {
    prepare_patterns(session, scope).await?;
    let buckets = match scope.span() {
        Some(span) => Buckets::over(span, SPARKLINE_BUCKETS),
        None => Buckets { step: NANOSECOND, ..Buckets::default() },
    };
    let selection = session.select(scope, query).await?.selection;
    session.run(Tally { selection, buckets }, scope.blocks(), scope.priority).await
}

/// The findings of all the records.
pub async fn diagnosis(
    session: &Session,
    snapshot: &Rc<Snapshot>,
    priority: Priority,
) -> Result<Rc<Diagnosis>> {
    let mut memo = session.memo.diagnosis.lock().await;
    if let Some((version, diagnosis)) = &*memo
        && *version == snapshot.version
    {
        return Ok(diagnosis.clone());
    }
    let scope = Scope { priority, ..Scope::all(snapshot.clone()) };
    let diagnosis = Rc::new(diagnose(session, &scope, Selection::default()).await?);
    *memo = Some((snapshot.version, diagnosis.clone()));
    Ok(diagnosis)
}

/// The findings of the selected records alone.
pub(super) async fn diagnose(
    session: &Session,
    scope: &Scope,
    selection: Selection,
) -> Result<Diagnosis> {
    let (collect, sources) = collector(session, scope, selection).await?;
    let signals = session.run(collect, scope.blocks(), scope.priority).await?;
    session.scheduler.compute(Diagnose { sources, signals }).await
}

/// The job that gathers what findings are made from, and what they must know about each source.
pub(super) async fn collector(
    session: &Session,
    scope: &Scope,
    selection: Selection,
) -> Result<(Collect, BTreeMap<SourceId, Witness>)> {
    let medians = session
        .table(scope, &Query::parse("duration>=0 | stats p50(duration) by source")?)
        .await?
        .rows;
    let medians: BTreeMap<_, _> = medians
        .iter()
        .filter_map(|row| Some((row[0].to_text(), Duration::from_millis_f64(row[1].to_number()?))))
        .collect();
    let (mut scales, mut sources) = (BTreeMap::new(), BTreeMap::new());
    for source in scope.snapshot.open_sources() {
        let length = source.span.map_or(Duration::ZERO, |span| span.length());
        let step = round_step(length, 300).clamp(5 * SECOND, MINUTE).max(length / 50_000);
        // Ten times the median, but never under a quarter of a second, and ten seconds always are slow.
        let slow = medians
            .get(&*source.name)
            .map_or(Duration::ZERO, |median| *median * 10)
            .clamp(250 * MILLISECOND, 10 * SECOND);
        scales.insert(source.id, Scale { slow, step });
        let format = source.format.clone().unwrap_or_default();
        sources.insert(
            source.id,
            Witness { name: source.name.clone(), format, span: source.span, step },
        );
    }
    Ok((Collect { selection, scales }, sources))
}

/// "What is different here?", about the scope's range.
pub async fn standouts(session: &Session, scope: &Scope, query: &Query) -> Result<Standouts> {
    prepare_patterns(session, scope).await?;
    let census_of = async |reach| {
        let view = session.view(&Scope { reach, ..scope.clone() }, query).await?;
        census::thorough(session, &view, &query.extracted, scope.priority).await
    };
    let inside = census_of(Reach::Inside).await?;
    let outside = census_of(Reach::Outside).await?;
    Ok(Standouts::between(&inside, &outside))
}

/// The operations of `selection` that were under way in the scope's range, also those that were
/// logged after it.
pub async fn operations(session: &Session, scope: &Scope, selection: Selection) -> Result<Marks> {
    let Some(span) = scope.span() else { return Ok(Marks::default()) };
    let scope = Scope { reach: Reach::Overlapping, ..scope.clone() };
    let job = Plot { selection: Selection { reach: scope.reach, ..selection }, span };
    let blocks = scope.blocks().filter(|block| block.durations > 0);
    session.run(job, blocks, scope.priority).await
}

/// Lets later searches skip blocks. It uses only time that nothing else wants.
pub async fn prepare_search(session: &Session, snapshot: &Snapshot) -> Result<()> {
    session.run(PrepareSearch, &snapshot.blocks, Priority::Idle).await
}
