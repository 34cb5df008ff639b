//! Patterns and findings, which are worked out once for each state of the records, and what a time
//! range shows of them.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use futures::lock::{Mutex, MutexGuard};

use super::early::Early;
use super::settled::{self, Settled};
use super::{Priority, Scheduler, Scope, Session, Snapshot, census, requests};
use crate::engine::analysis::complaints::servers;
use crate::engine::analysis::difference::Standouts;
use crate::engine::analysis::findings::{Diagnosis, SourceProfile};
use crate::engine::analysis::patterns::{Cluster, Shapes, Tallied, Tally};
use crate::engine::analysis::signals::Scale;
use crate::engine::base::limits::MIB;
use crate::engine::base::time::{Duration, Instant, NANOSECOND, Stamp};
use crate::engine::base::{Guess, Result, SourceId};
use crate::engine::index::SourceInfo;
use crate::engine::protocol::Request;
use crate::engine::query::jobs::{Buckets, PrepareSearch};
use crate::engine::query::{FoldedTime, Query, Reach, Selection};
use crate::engine::report::KnownSecrets;
use crate::engine::systems::latency::{Marks, Plot};
use crate::engine::systems::{Collect, Diagnose, SYSTEMS};

const SPARKLINE_BUCKETS: usize = 32;
/// From this size on, the wait for findings is long beside the start of a worker.
const LARGE_BYTES: u64 = 256 * MIB as u64;

/// Each holds the version of the records that it was made from.
#[derive(Default)]
pub(super) struct Memo {
    patterns: Mutex<Option<u64>>,
    diagnosis: Mutex<Option<(u64, Rc<Diagnosis>)>>,
    secrets: Mutex<()>,
    pub(super) settled: RefCell<Option<Settled>>,
    pub(super) early: RefCell<Early>,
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
    // Idle work must not slip in between the steps, and hold up the last.
    let _busy = session.scheduler.hold_idle_work();
    let is_everything = *scope
        == Scope { priority: scope.priority, ..Scope::all(scope.snapshot.clone()) }
        && selection == Selection::default();
    let (signals, sources) = if is_everything {
        settled::collect(session, scope).await?
    } else {
        let (job, sources) = collector(session, scope, selection).await?;
        let signals = session.run(job, scope.blocks(), scope.priority).await?;
        (vec![signals.into()], sources)
    };
    let task = Diagnose { sources, signals, rules: scope.snapshot.setup.rules.clone() };
    compute(&session.scheduler, &scope.snapshot, task).await
}

/// Starting the spare worker takes a moment. That is worth it where new rows would wait behind the
/// task, or where the task takes much memory.
async fn compute(scheduler: &Scheduler, snapshot: &Snapshot, task: Diagnose) -> Result<Diagnosis> {
    let spare = scheduler.host.spare_worker();
    if snapshot.has_grown() {
        return scheduler.compute_on(spare, task).await;
    }
    let bytes: u64 = snapshot.open_sources().map(|source| source.bytes).sum();
    if bytes < LARGE_BYTES {
        return scheduler.compute(task).await;
    }
    let diagnosis = scheduler.compute_on(spare, task).await;
    scheduler.host.end_spare_worker();
    diagnosis
}

/// The job that gathers what findings are made from, and what they must know about each source.
pub async fn collector(
    session: &Session,
    scope: &Scope,
    selection: Selection,
) -> Result<(Collect, BTreeMap<SourceId, SourceProfile>)> {
    let medians = median_durations(session, scope).await?;
    let mut scales = BTreeMap::new();
    let mut profiles = BTreeMap::new();
    for source in scope.snapshot.open_sources() {
        let length = source.span.map_or(Duration::ZERO, |span| span.length());
        let median = medians.get(&*source.name).copied().unwrap_or_default();
        let mut scale = Scale::new(length, median);
        let profile = profile_of(source, scale.step);
        // A database logs only the queries that were slow, so their median is not the usual.
        if servers::named_in(&profile.format).is_some() {
            scale.noticeable = Scale::NEVER_SLOW;
        }
        scale.has_complaints = profile.has_complaints;
        scales.insert(source.id, scale);
        profiles.insert(source.id, profile);
    }
    let sampling = requests::sampling(scope);
    Ok((
        Collect { selection, scales, sampling, rules: scope.snapshot.setup.rules.clone() },
        profiles,
    ))
}

/// `step` is that of its scale.
pub(super) fn profile_of(source: &SourceInfo, step: Duration) -> SourceProfile {
    let mut profile = SourceProfile {
        name: source.name.clone(),
        label: source.label.clone(),
        producer: source.producer.clone(),
        format: source.format.clone().unwrap_or_default(),
        span: source.span,
        is_snapshot: source.layout.as_ref().is_some_and(|layout| layout.is_snapshot()),
        ages_from: ages_from(&source.guesses),
        step,
        has_complaints: false,
    };
    // Spans say exactly who waited for whom, so nothing need be inferred from their counts.
    let has_spans = source.layout.as_ref().is_some_and(|layout| layout.dialect.has_spans());
    profile.has_complaints = !has_spans && !SYSTEMS.iter().any(|system| system.diagnoses(&profile));
    profile
}

fn ages_from(guesses: &[Guess]) -> Option<Instant> {
    let guess = guesses.iter().find(|guess| guess.about == Guess::AGES)?;
    Stamp::from_value(&guess.value)?.instant()
}

/// By the name of the source.
async fn median_durations(session: &Session, scope: &Scope) -> Result<BTreeMap<String, Duration>> {
    let query = Query::parse("duration>=0 | stats p50(duration) by source")?;
    let mut medians = BTreeMap::new();
    for row in session.table(scope, &query).await?.rows {
        if let [source, median] = &row[..]
            && let Some(millis) = median.to_number()
        {
            medians.insert(source.to_text().into_owned(), Duration::from_millis_f64(millis));
        }
    }
    Ok(medians)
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
pub async fn operations(
    session: &Session,
    scope: &Scope,
    selection: Selection,
    scale: FoldedTime,
) -> Result<Marks> {
    let scope = Scope { reach: Reach::Overlapping, ..scope.clone() };
    let selection = Selection { reach: scope.reach, ..selection };
    let job = Plot { selection, scale: scale.rounded() };
    let blocks = scope.blocks().filter(|block| block.durations > 0);
    session.run(job, blocks, scope.priority).await
}

/// Lets later searches skip blocks. It uses only time that nothing else wants.
pub async fn prepare_search(session: &Session, snapshot: &Snapshot) -> Result<()> {
    session.run(PrepareSearch, &snapshot.blocks, Priority::Idle).await
}
