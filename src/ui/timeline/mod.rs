//! The timeline: volume by level, slow operations, findings and notes, and a lane for each
//! component, over one axis.
//!
//! Thousands of elements would take too long to draw, so bars and marks are a few paths, and each
//! lane works out what the pointer is on.

mod axis;
mod crowd;
mod flags;
mod lanes;
mod latency;
mod legend;
mod pointer;
mod ticks;
mod volume;

use std::rc::Rc;

use futures::future::pending;
use web_sys::Element;
use yew::prelude::*;

use self::axis::Axis;
use self::flags::Flags;
use self::lanes::{LanePicture, use_lanes};
use self::latency::LatencyLane;
use self::legend::Legend;
use self::pointer::PointerState;
use self::volume::VolumeLane;
use super::app::{use_app, use_selector, use_zone};
use super::browser::tooltip;
use super::charts::svg::{self, Point, Rect};
use super::hooks::{Outcome, Size, use_size, use_work};
use super::providers::{use_diagnosis, use_results, use_scope, use_time_scale};
use super::state::Action;
use super::widgets::set_on;
use crate::engine::base::RecordId;
use crate::engine::base::scan::clip;
use crate::engine::query::jobs::{BucketSeries, Rows};
use crate::engine::query::{FoldedTime, Selection};
use crate::engine::session::{Priority, Scope, analysis};
use crate::engine::systems::kubernetes::phases::Phase;
use crate::engine::systems::latency::Marks;

const PIXELS_PER_BAR: f64 = 6.0;
/// The number of bars is a multiple of this, so that a small change of width counts nothing again.
const BARS_PER_STEP: usize = 40;
/// It is drawn this wide until it has been measured.
const LEAST_WIDTH: f64 = 200.0;
const GAP: f64 = 4.0;
const LATENCY_TOP: f64 = volume::HEIGHT + 2.0 * GAP;
// A tip has a line or two of its record's message, for which the record's start is enough.
const TIP_BYTES: usize = 160;
const TIP_RECORD_BYTES: usize = 300;

/// What the pointer is on.
struct Spot {
    rect: Rect,
    tip: String,
    /// A click opens it.
    record: Option<RecordId>,
}

#[component]
pub fn Timeline() -> Html {
    let app = use_app();
    let scope = use_scope();
    let zone = use_zone();
    let node = use_node_ref();
    let width = use_size(&node).width.max(LEAST_WIDTH);
    let scale = use_time_scale();
    let diagnosis = use_diagnosis();

    let bar_count = ((width / PIXELS_PER_BAR) as usize).next_multiple_of(BARS_PER_STEP);
    let buckets = scale.as_ref().map(|scale| scale.buckets(bar_count));
    let selection = use_results().finished_view().map(|view| view.select.selection.clone());
    let volume = use_volume(selection.clone(), buckets.clone());
    let lanes = use_lanes(selection.clone(), buckets, width);
    let marks = use_marks(selection);

    let axis = scale.map(|scale| Axis { scale, left: lanes.margin(width), width, zone });
    let findings = diagnosis.findings();
    let top = flags_top(&scope) + flags::HEIGHT + GAP;
    let lane_picture =
        axis.as_ref().map(|axis| LanePicture { lanes: &lanes, axis, scope: &scope, findings, top });
    // Moving the pointer must not draw any of these again.
    let inputs = (axis.clone(), lanes.clone(), scope.clone(), diagnosis.triage.clone());
    let drawn_lanes =
        use_memo(inputs, |_| lane_picture.as_ref().map(LanePicture::draw).unwrap_or_default());
    let bars = use_memo((axis.clone(), volume.value.clone()), |inputs| match inputs {
        (Some(axis), Some(volume)) => volume.draw(axis),
        _ => Html::default(),
    });
    let latency = use_memo((axis.clone(), marks.value.clone()), |inputs| match inputs {
        (Some(axis), Some(marks)) => LatencyLane::new(axis, marks, LATENCY_TOP),
        _ => LatencyLane::default(),
    });

    let pointer = use_state_eq(|| None::<PointerState>);
    let dragged = pointer.and_then(PointerState::dragged);
    let spot = match (*pointer, &axis) {
        (Some(PointerState { at, .. }), Some(axis)) if dragged.is_none() => {
            let on_volume = || volume.value.as_ref()?.spot(axis, at);
            let on_lane = || lane_picture.as_ref()?.spot(at);
            latency.spot(at).or_else(on_volume).or_else(on_lane)
        }
        _ => None,
    };
    let record = spot.as_ref().and_then(|spot| spot.record);
    let tip = use_tip(spot.as_ref());

    let is_pressed = pointer.is_some_and(|pointer| pointer.pressed_at.is_some());
    let on_release = match (&dragged, &axis, record) {
        (Some(stretch), Some(axis), _) => {
            Some(Action::SetRange(Some(axis.span_between(stretch.start, stretch.end))))
        }
        (.., Some(record)) if is_pressed => Some(Action::Select(record)),
        _ => None,
    };
    let follow = follow_pointer(node.clone(), pointer.clone());
    let onpointerup = follow.reform({
        let app = app.clone();
        move |event| {
            if let Some(action) = &on_release {
                app.dispatch(action.clone());
            }
            event
        }
    });

    let levels = volume.value.as_ref().map(|volume| volume.totals()).unwrap_or_default();
    let phases = match &marks.value {
        Some(marks) if scope.snapshot.has_traces() => phases_among(marks),
        _ => Vec::new(),
    };
    let has_lanes = axis.is_some().then_some(!lanes.shown.is_empty());
    let is_busy = volume.pending || diagnosis.is_pending() || (axis.is_some() && lanes.is_pending);
    let layers =
        html! { <>{ (*bars).clone() }{ latency.picture.clone() }{ (*drawn_lanes).clone() }</> };
    html! {
        <section
            class={classes!("timeline", volume.pending.then_some("counting"))}
            aria-label="Timeline"
            aria-busy={is_busy.to_string()}
        >
            <Legend {levels} {phases} {has_lanes} />
            <div
                class={classes!("plot", record.map(|_| "on-record"))}
                ref={node}
                data-tip={tip}
                onpointerdown={&follow}
                onpointermove={&follow}
                {onpointerup}
                onpointerleave={set_on(&pointer, None)}
            >
                if let Some(lanes) = &lane_picture {
                    { picture(lanes.axis, flags_top(&scope), lanes.bottom(), layers) }
                    { lanes.names(&app) }
                    { lanes.more_and_fewer(&app) }
                } else if scope.snapshot.complete {
                    <span class="dim">{ "These records have no times." }</span>
                }
                if let Some(spot) = spot { <div class="spot" style={spot.rect.style()} /> }
                if let Some(stretch) = dragged {
                    <div
                        class="brush"
                        style={format!("left:{}px;width:{}px", stretch.start, stretch.end - stretch.start)}
                    />
                }
            </div>
        </section>
    }
}

/// `selection` is `None` while a search runs.
#[hook]
fn use_volume(selection: Option<Selection>, buckets: Option<BucketSeries>) -> Outcome<VolumeLane> {
    let session = use_app().session();
    let scope = use_scope();
    use_work((scope, selection, buckets), |(scope, selection, buckets)| async move {
        let Some(selection) = selection else { return pending().await };
        let Some(buckets) = buckets else { return Ok(VolumeLane::default()) };
        let counts = session.volume(&scope, selection, buckets.clone()).await?;
        Ok(VolumeLane { buckets, counts })
    })
}

#[hook]
fn use_marks(selection: Option<Selection>) -> Outcome<Marks> {
    let session = use_app().session();
    let scope = use_scope();
    let diagnosis = use_diagnosis();
    // The phases of traces and the findings each take a reading of the text, and the findings go
    // first.
    let must_wait = scope.snapshot.has_traces() && diagnosis.is_pending();
    let priority = if must_wait { Priority::Idle } else { Priority::Background };
    let scope = Scope { priority, ..(*scope).clone() };
    let scale: Option<FoldedTime> = use_time_scale().map(Rc::unwrap_or_clone);
    use_work((scope, selection, scale), |(scope, selection, scale)| async move {
        let Some(selection) = selection else { return pending().await };
        let Some(scale) = scale else { return Ok(Marks::default()) };
        analysis::operations(&session, &scope, selection, scale).await
    })
}

fn phases_among(marks: &Marks) -> Vec<Phase> {
    Phase::ALL.into_iter().filter(|phase| marks.keys().any(|cell| cell.phase == *phase)).collect()
}

/// The spot's tip, with its record's message once that has been read.
#[hook]
fn use_tip(spot: Option<&Spot>) -> Option<String> {
    let session = use_app().session();
    let snapshot = use_scope().snapshot.clone();
    let record = spot.and_then(|spot| spot.record);
    let row = use_work(record, |record| async move {
        let Some(id) = record else { return pending().await };
        session.record(&snapshot, id, Rows::clipped_to(TIP_RECORD_BYTES)).await
    });
    let tip = spot.map(|spot| match row.current().map(|row| &**row) {
        Some(Some(row)) => format!("{}\n{}", spot.tip, clip(&row.message, TIP_BYTES)),
        _ => spot.tip.clone(),
    });
    // The message may come while the pointer is at rest.
    use_effect_with(record.and(tip.clone()), |tip| {
        if let Some(tip) = tip {
            tooltip::set_text(tip);
        }
    });
    tip
}

fn follow_pointer(
    plot: NodeRef,
    pointer: UseStateHandle<Option<PointerState>>,
) -> Callback<PointerEvent> {
    Callback::from(move |event: PointerEvent| {
        let Some(plot) = plot.cast::<Element>() else { return };
        let now = PointerState::after(&event, &plot, *pointer);
        // Capturing only once it is a drag leaves a click to the flag under it.
        if now.dragged().is_some() {
            plot.set_pointer_capture(event.pointer_id()).ok();
        }
        pointer.set(Some(now));
    })
}

/// Findings come late. Their strip is there from the start, or the rows would move under the
/// pointer.
fn flags_top(scope: &Scope) -> f64 {
    let latency_height = if scope.snapshot.has_durations() { latency::HEIGHT + GAP } else { 0.0 };
    LATENCY_TOP + latency_height
}

/// The `lanes` end at `bottom`.
fn picture(axis: &Axis, flags_top: f64, bottom: f64, lanes: Html) -> Html {
    let layers = html! {
        <>
            { ticks::draw(axis, bottom) }
            { lanes }
            { ticks::breaks(axis, bottom) }
            <Flags axis={axis.clone()} top={flags_top} />
            <SelectedTime axis={axis.clone()} {bottom} />
        </>
    };
    let size = Size { width: axis.width, height: bottom + ticks::HEIGHT };
    svg::picture("Records, slow operations and findings over time", size, layers)
}

#[derive(Properties, PartialEq)]
struct SelectedTimeProps {
    axis: Axis,
    bottom: f64,
}

/// A line at the time of the open record.
#[component]
fn SelectedTime(SelectedTimeProps { axis, bottom }: &SelectedTimeProps) -> Html {
    let selected = use_selector(|state| state.place.selected);
    let Some(record) = selected.filter(|record| axis.span().contains(record.time)) else {
        return Html::default();
    };
    let x = axis.x_of(record.time);
    svg::line("cursor", Point { x, y: 0.0 }, Point { x, y: *bottom })
}
