//! The timeline: volume by level, slow operations, findings and notes, over one axis.

mod lanes;

use web_sys::Element;
use yew::prelude::*;

use self::lanes::Axis;
use super::app::App;
use super::hooks::{use_app, use_size, use_work};
use super::state::{Action, Dialog};
use super::widgets::{button, group, level_class, span, when};
use crate::engine::analysis::latency::{Marks, Plot};
use crate::engine::analysis::phases::Phase;
use crate::engine::jobs::Buckets;
use crate::engine::level::{Level, LevelCounts};
use crate::engine::report::Anchor;
use crate::engine::session::{Priority, Scope};
use crate::engine::time::Span;
use crate::engine::units::{format_count, format_duration};

const PIXELS_PER_BAR: f64 = 6.0;
/// A shorter drag is a click.
const LEAST_DRAG: f64 = 4.0;

#[function_component]
pub fn Timeline() -> Html {
    let (app, node) = (use_app(), use_node_ref());
    let (width, _) = use_size(&node);
    let drag = use_state_eq(|| None::<(f64, f64)>);
    let selection = app.view.as_ref().filter(|_| app.searching.is_none()).map(|view| view.select.selection.clone());
    let bars = ((width / PIXELS_PER_BAR) as usize).next_multiple_of(40).max(40);

    let (counting, plotting) = (app.session(), app.session());
    let volume = use_work((app.scope.clone(), selection.clone(), bars), |(scope, selection, bars)| async move {
        let Some(selection) = selection else { return futures::future::pending().await };
        let Some(buckets) = scope.span().map(|span| Buckets::over(span, bars)) else { return Ok(None) };
        Ok(Some((buckets, counting.volume(&scope, selection, buckets).await?)))
    });
    // The phases of traces and the findings each take a reading of the text, and the findings go first.
    let priority =
        if app.scope.snapshot.has_traces() && app.diagnosis.is_none() { Priority::Idle } else { Priority::Background };
    let latency = use_work((Scope { priority, ..(*app.scope).clone() }, selection), |(scope, selection)| async move {
        let Some((selection, span)) = selection.zip(scope.span()) else { return futures::future::pending().await };
        plotting.run(Plot { selection, span }, scope.blocks().filter(|block| block.durations > 0), scope.priority).await
    });

    let x_of = {
        let node = node.clone();
        move |event: &PointerEvent| {
            f64::from(event.client_x())
                - node.cast::<Element>().map_or(0.0, |element| element.get_bounding_client_rect().left())
        }
    };
    let axis = app.scope.span().map(|span| Axis { span, width: width.max(200.0), zone: app.zone() });
    let onpointerdown = {
        let (drag, x_of) = (drag.clone(), x_of.clone());
        move |event: PointerEvent| drag.set((event.button() == 0).then(|| (x_of(&event), x_of(&event))))
    };
    let onpointermove = {
        let drag = drag.clone();
        move |event: PointerEvent| {
            let moved = drag.filter(|_| event.buttons() == 1).map(|(from, _)| (from, x_of(&event)));
            // Capturing only once it is a drag leaves a click to the mark under it.
            if moved.is_some_and(|(from, to)| (to - from).abs() > LEAST_DRAG) {
                let _ = event
                    .target_unchecked_into::<Element>()
                    .closest(".plot")
                    .map(|plot| plot.map(|plot| plot.set_pointer_capture(event.pointer_id())));
            }
            drag.set(moved);
        }
    };
    let dragged =
        drag.filter(|(from, to)| (to - from).abs() > LEAST_DRAG).map(|(from, to)| (from.min(to), from.max(to)));
    let onpointerup = {
        let (drag, zoom) = (drag.clone(), app.act_on(Action::Range));
        move |_| {
            dragged.zip(axis).into_iter().for_each(|((from, to), axis)| zoom.emit(Some(axis.span_between(from, to))));
            drag.set(None);
        }
    };

    let counts = volume.value.as_deref().and_then(Option::as_ref);
    let has_durations = app.scope.snapshot.blocks.iter().any(|block| block.durations > 0);
    let marks = latency.value.as_deref().filter(|_| has_durations);
    html! {
        <section class="timeline" aria-label="Timeline" aria-busy={volume.pending.to_string()}>
            {legend(&app, counts.map_or(&[], |(_, counts)| counts), marks)}
            <div class="plot" ref={node} {onpointerdown} {onpointermove} {onpointerup}>
                {axis.map_or_else(|| when(app.scope.snapshot.complete, || span("dim", "These records have no times.")), |axis| lanes::draw(&app, axis, counts, has_durations.then_some(marks)))}
                if let Some((from, to)) = dragged { <div class="brush" style={format!("left:{from}px;width:{}px", to - from)}/> }
            </div>
        </section>
    }
}

fn legend(app: &App, counts: &[LevelCounts], marks: Option<&Marks>) -> Html {
    let key = |class: &'static str, text: String, term: String| html! { <button class="quiet key" data-tip={format!("Filter: {term}")} onclick={app.act(Action::Narrow(term))}><i {class}/>{text}</button> };
    let levels = (0..7_u8).rev().filter_map(|code| {
        let (level, total) =
            (Level::from_code(code), counts.iter().map(|counts| counts[usize::from(code)]).sum::<u64>());
        let term = level.map_or("-level=*".to_owned(), |level| format!("level={}", level.name()));
        (total > 0).then(|| {
            key(level_class(level), format!("{} {}", level.map_or("no level", Level::name), format_count(total)), term)
        })
    });
    let traced = app.scope.snapshot.has_traces();
    let phases = Phase::ALL
        .into_iter()
        .filter(|phase| traced && marks.is_some_and(|marks| marks.keys().any(|(.., own)| own == phase)));
    let phases: Vec<Html> = phases
        .map(|phase| key(phase.name(), phase.name().to_owned(), format!("trace.phase={}", phase.name())))
        .collect();
    group(
        "div",
        "legend",
        [
            levels.collect(),
            when(!phases.is_empty(), || {
                group("span", "phases", [span("dim", "time went to"), phases.into_iter().collect()])
            }),
            span("spacer", ""),
            app.scope
                .range
                .zip(app.scope.span())
                .map_or_else(|| span("dim hint", "Drag to zoom"), |(range, shown)| range_controls(app, range, shown)),
        ],
    )
}

fn range_controls(app: &App, range: Span, shown: Span) -> Html {
    let text = format!("{} + {}", app.zone().format(shown.start, "%H:%M:%S%.3f"), format_duration(shown.length()));
    group(
        "span",
        "range",
        [
            span("number", text),
            button("quiet", "What is different here?", app.act(Action::Dialog(Some(Dialog::Difference)))),
            html! { <button id="note-range" class="quiet" onclick={app.act(Action::Dialog(Some(Dialog::Note(Anchor::Range(range)))))}>{"Note"}</button> },
            button("quiet", "Zoom out", app.act(Action::Range(None))),
        ],
    )
}
