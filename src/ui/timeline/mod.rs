//! The timeline: volume by level, slow operations, findings and notes, over one axis.
//!
//! Thousands of elements would take too long to draw, so bars and marks are a few paths, and each lane works out what
//! the pointer is on.

mod axis;
mod flags;
mod latency;
mod legend;
mod volume;

use web_sys::Element;
use yew::prelude::*;

use self::axis::{Axis, LABELS_HEIGHT};
use self::latency::Latency;
use self::volume::Volume;
use super::app::App;
use super::browser::tooltip;
use super::charts::svg::{self, Rect};
use super::hooks::{Outcome, use_app, use_size, use_work};
use super::state::Action;
use super::widgets::{set_to, span, when};
use crate::engine::base::RecordId;
use crate::engine::base::scan::clip;
use crate::engine::query::jobs::{Buckets, Levels, Rows};
use crate::engine::session::{Priority, Scope, analysis};
use crate::engine::systems::latency::Marks;

const PIXELS_PER_BAR: f64 = 6.0;
/// A shorter drag is a click.
const LEAST_DRAG: f64 = 4.0;
const GAP: f64 = 4.0;
const LATENCY_TOP: f64 = volume::HEIGHT + 2.0 * GAP;

/// What the pointer is on.
struct Spot {
    rect: Rect,
    tip: String,
    /// A click opens it.
    record: Option<RecordId>,
}

#[derive(Clone, Copy, PartialEq)]
struct Pointer {
    at: (f64, f64),
    /// How far across it was when its button went down, while that is held.
    pressed_at: Option<f64>,
}

impl Pointer {
    fn dragged(self) -> Option<(f64, f64)> {
        let (from, to) = (self.pressed_at?, self.at.0);
        ((to - from).abs() > LEAST_DRAG).then(|| (from.min(to), from.max(to)))
    }
}

#[hook]
fn use_counts(app: &App, width: f64) -> (Outcome<Volume>, Outcome<Marks>) {
    let selection = app
        .view
        .as_ref()
        .filter(|_| app.searching.is_none())
        .map(|view| view.select.selection.clone());
    let bars = ((width / PIXELS_PER_BAR) as usize).next_multiple_of(40).max(40);
    let (counting, plotting) = (app.session(), app.session());
    let volume = use_work(
        (app.scope.clone(), selection.clone(), bars),
        |(scope, selection, bars)| async move {
            let Some(selection) = selection else { return futures::future::pending().await };
            let Some(buckets) = scope.span().map(|span| Buckets::over(span, bars)) else {
                return Ok(Volume::default());
            };
            Ok(Volume { buckets, counts: counting.volume(&scope, selection, buckets).await? })
        },
    );
    // The phases of traces and the findings each take a reading of the text, and the findings go first.
    let priority = if app.scope.snapshot.has_traces() && app.diagnosis.is_none() {
        Priority::Idle
    } else {
        Priority::Background
    };
    let marks = use_work(
        (Scope { priority, ..(*app.scope).clone() }, selection),
        |(scope, selection)| async move {
            let Some(selection) = selection else { return futures::future::pending().await };
            analysis::operations(&plotting, &scope, selection).await
        },
    );
    (volume, marks)
}

/// The spot's tip, with its record's message once that has been read.
#[hook]
fn use_tip(app: &App, spot: Option<&Spot>) -> Option<String> {
    let (session, snapshot, record) =
        (app.session(), app.scope.snapshot.clone(), spot.and_then(|spot| spot.record));
    let message = use_work(record, |record| async move {
        let Some(id) = record else { return futures::future::pending().await };
        let row = session.record(&snapshot, id, Rows::clipped_to(300)).await?;
        Ok(row.map(|row| format!("\n{}", clip(&row.message, 160))).unwrap_or_default())
    });
    let message = message.value.as_deref().filter(|_| !message.pending).map_or("", String::as_str);
    let tip = spot.map(|spot| spot.tip.clone() + message);
    use_effect_with(tip.clone().filter(|_| record.is_some()), |tip| {
        tip.iter().for_each(|tip| tooltip::reword(tip))
    });
    tip
}

#[function_component]
pub fn Timeline() -> Html {
    let (app, node, pointer) = (use_app(), use_node_ref(), use_state_eq(|| None::<Pointer>));
    let (width, _) = use_size(&node);
    let (volume, marks) = use_counts(&app, width);
    let axis =
        app.scope.span().map(|span| Axis { span, width: width.max(200.0), zone: app.zone() });
    let bars = use_memo(axis.zip(volume.value.clone()), |inputs| {
        inputs.as_ref().map(|(axis, volume)| volume.draw(*axis)).unwrap_or_default()
    });
    let latency = use_memo(axis.zip(marks.value.clone()), |inputs| {
        inputs
            .as_ref()
            .map(|(axis, marks)| Latency::new(*axis, marks, LATENCY_TOP))
            .unwrap_or_default()
    });

    let dragged = pointer.and_then(Pointer::dragged);
    let spot = pointer.filter(|_| dragged.is_none()).and_then(|Pointer { at, .. }| {
        latency.spot(at).or_else(|| volume.value.as_ref()?.spot(axis?, at))
    });
    let record = spot.as_ref().and_then(|spot| spot.record);
    let tip = use_tip(&app, spot.as_ref());
    let follow = {
        let (node, pointer) = (node.clone(), pointer.clone());
        Callback::from(move |event: PointerEvent| {
            let Some(plot) = node.cast::<Element>() else { return };
            let bounds = plot.get_bounding_client_rect();
            let at = (
                f64::from(event.client_x()) - bounds.left(),
                f64::from(event.client_y()) - bounds.top(),
            );
            let pressed_at = if event.type_() == "pointerdown" {
                Some(at.0)
            } else {
                pointer.and_then(|was| was.pressed_at)
            };
            let now = Pointer { at, pressed_at: pressed_at.filter(|_| event.buttons() == 1) };
            // Capturing only once it is a drag leaves a click to the flag under it.
            now.dragged().iter().for_each(|_| _ = plot.set_pointer_capture(event.pointer_id()));
            pointer.set(Some(now));
        })
    };
    let zoom = dragged
        .zip(axis)
        .map(|((from, to), axis)| Action::Range(Some(axis.span_between(from, to))));
    let is_pressed = pointer.is_some_and(|pointer| pointer.pressed_at.is_some());
    let action = zoom.or(record.filter(|_| is_pressed).map(|record| Action::Select(Some(record))));
    let release = {
        let state = app.state.dispatcher();
        follow.reform(move |event| {
            action.iter().for_each(|action| state.dispatch(action.clone()));
            event
        })
    };

    let content = match axis {
        Some(axis) => picture(&app, axis, [(*bars).clone(), latency.picture.clone()]),
        None => when(app.scope.snapshot.complete, || span("dim", "These records have no times.")),
    };
    let brush = dragged.map(|(from, to)| format!("left:{from}px;width:{}px", to - from));
    let outline = spot.map(|spot| spot.rect.style());
    html! {
        <section class="timeline" aria-label="Timeline" aria-busy={volume.pending.to_string()}>
            {legend::draw(&app, volume.value.as_ref().map_or(&Levels::default(), |volume| &volume.counts), marks.value.as_deref())}
            <div class={classes!("plot", record.map(|_| "on-record"))} ref={node} data-tip={tip}
                onpointerdown={&follow} onpointermove={follow} onpointerup={release} onpointerleave={set_to(&pointer, None)}>
                {content}
                if let Some(style) = outline { <div class="spot" {style}/> }
                if let Some(style) = brush { <div class="brush" {style}/> }
            </div>
        </section>
    }
}

fn picture(app: &App, axis: Axis, lanes: [Html; 2]) -> Html {
    let flags_top =
        LATENCY_TOP + if app.scope.snapshot.has_durations() { latency::HEIGHT + GAP } else { 0.0 };
    // Findings come late. Their strip is there from the start, or the rows would move under the pointer.
    let bottom = flags_top + flags::HEIGHT;
    let selected = app
        .state
        .place
        .selected
        .filter(|id| axis.span.contains(id.time))
        .map(|id| axis.x_of(id.time));
    let layers = [
        axis.draw(bottom),
        Html::from_iter(lanes),
        Html::from_iter(flags::draw(app, axis, flags_top)),
        selected.map(|x| svg::line("cursor", (x, 0.0), (x, bottom))).unwrap_or_default(),
    ];
    let label = "Records, slow operations and findings over time";
    svg::picture(label, axis.width, bottom + LABELS_HEIGHT, Html::from_iter(layers))
}
