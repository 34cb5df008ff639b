//! A lane for each component, the worst first, so that one sees who failed first.

mod choice;
mod picture;

use std::rc::Rc;

use futures::future::pending;
use yew::prelude::*;

pub use self::picture::LanePicture;
use crate::engine::analysis::findings::Severity;
use crate::engine::query::Selection;
use crate::engine::query::jobs::{
    BucketSeries, ComponentBuckets, ComponentVolume, MOST_COMPONENTS,
};
use crate::engine::session::{Priority, Scope, timeline};
use crate::ui::app::{use_app, use_selector};
use crate::ui::hooks::{use_live_work, use_work};
use crate::ui::providers::{use_diagnosis, use_scope};

/// So many leave the findings and the records most of a laptop's screen.
pub const USUAL_LANES: usize = 6;
/// A narrower timeline is on a phone, where lanes would take half of the screen.
const WIDTH_FOR_LANES: f64 = 500.0;

#[derive(Clone, PartialEq)]
pub struct Lane {
    pub component: String,
    /// That of its worst finding, if it is not well.
    pub severity: Option<Severity>,
}

#[derive(Default, PartialEq)]
pub struct LaneCounts {
    buckets: BucketSeries,
    by_component: ComponentBuckets,
    /// Like findings, these do not follow the search.
    container_restarts: ComponentBuckets,
}

#[derive(Clone, PartialEq)]
pub struct Lanes {
    /// None while they are closed.
    pub shown: Vec<Lane>,
    /// How many components have no lane.
    left_out: usize,
    /// There are more components than were counted.
    is_count_cut: bool,
    /// Of all components, in bytes.
    longest_name: usize,
    counts: Option<Rc<LaneCounts>>,
    pub is_pending: bool,
}

/// `selection` is `None` while a search runs.
#[hook]
pub fn use_lanes(selection: Option<Selection>, buckets: Option<BucketSeries>, width: f64) -> Lanes {
    let session = use_app().session();
    let scope = Scope { priority: Priority::Background, ..(*use_scope()).clone() };
    let diagnosis = use_diagnosis();
    let asked = use_selector(|state| state.lanes);
    // Lanes come with the findings. Until then they would only slow down a large load, and move the
    // rows that the user is reading.
    let has_seen_findings = use_selector(|state| state.has_seen_findings);
    let are_due = has_seen_findings && width >= WIDTH_FOR_LANES;
    let wanted = asked.unwrap_or(if are_due { USUAL_LANES } else { 0 });
    let can_count = wanted > 0 && !diagnosis.is_pending();

    let everything = Scope { priority: scope.priority, ..Scope::all(scope.snapshot.clone()) };
    let totals = use_live_work(&everything, can_count, |everything, can_count| {
        let session = session.clone();
        async move {
            if !can_count {
                return pending().await;
            }
            timeline::components(&session, &everything, Selection::default()).await
        }
    });
    let is_ranking = can_count && totals.pending;
    let inputs = (scope.snapshot.clone(), totals.current().cloned(), diagnosis.triage.clone());
    let ranked = use_memo(inputs, |(snapshot, totals, triage)| match totals {
        Some(totals) => choice::rank(totals, &triage.components),
        None => choice::rank(&timeline::rough_components(snapshot), &triage.components),
    });

    // Where not all have room, those that have records here go first.
    let must_choose = can_count && ranked.len() > wanted;
    let present = use_live_work(&scope, (selection.clone(), must_choose), |scope, inputs| {
        let session = session.clone();
        async move {
            let (Some(selection), true) = inputs else { return pending().await };
            timeline::components(&session, &scope, selection).await
        }
    });
    // A single lane would repeat the bars above it.
    let room = if ranked.len() < 2 && asked.is_none() { 0 } else { wanted };
    let shown = choice::choose(&ranked, present.value.as_deref(), room);

    let components: Vec<String> = shown.iter().map(|lane| lane.component.clone()).collect();
    let can_count = can_count && !shown.is_empty();
    let counts =
        use_work((scope, selection, buckets, components, can_count), |inputs| async move {
            let (scope, Some(selection), Some(buckets), components, true) = inputs else {
                return pending().await;
            };
            let container_restarts =
                timeline::container_restarts(&session, &scope, buckets.clone(), components.clone())
                    .await?;
            let job = ComponentVolume { selection, buckets: buckets.clone(), components };
            let by_component = timeline::component_volume(&session, &scope, job).await?;
            Ok(LaneCounts { buckets, by_component, container_restarts })
        });
    Lanes {
        left_out: ranked.len() - shown.len(),
        is_count_cut: ranked.len() >= MOST_COMPONENTS,
        longest_name: ranked.iter().map(|lane| lane.component.len()).max().unwrap_or(0),
        is_pending: is_ranking || (!shown.is_empty() && counts.pending),
        counts: counts.value,
        shown,
    }
}
