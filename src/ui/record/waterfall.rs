//! A trace's steps, each drawn where it lies in the whole.

use yew::prelude::*;

use crate::engine::base::time::{Duration, NANOSECOND};
use crate::engine::format::trace::Trace;
use crate::engine::systems::kubernetes::phases::{Phase, explain, unaccounted};
use crate::ui::widgets::{group, rest_of_list, span, tag, when};

const SHOWN_STEPS: usize = 100;

pub fn draw(trace: &Trace) -> Html {
    let bar = |class: Classes, from: Duration, to: Duration| {
        let share =
            |offset: Duration| offset.ratio(trace.total.max(NANOSECOND)).clamp(0.0, 1.0) * 100.0;
        html! { <i {class} style={format!("left:{:.1}%;width:{:.1}%", share(from), share(to) - share(from))}/> }
    };
    let line = |depth: usize, name: String, duration: String, bars: Html, sentence: String| {
        let label = html! { <div style={format!("padding-left:{}px", depth.min(6) * 12)}>{span("code", name)}{span("number", duration)}</div> };
        group("li", "", [label, tag("div", "track", bars), span("dim", sentence)])
    };
    let steps = trace.steps.iter().enumerate().take(SHOWN_STEPS).map(|(at, step)| {
        let (phase, sentence) = explain(step).unwrap_or((Phase::Other, ""));
        let known_end = if step.nested { trace.earliest_end(at) } else { Some(step.end()) };
        let bars = [
            when(step.nested, || bar(classes!("bound", phase.name()), step.offset, step.end())),
            known_end.map(|end| bar(phase.name().into(), step.offset, end)).unwrap_or_default(),
        ];
        let (prefix, suffix) = if step.nested {
            ("≤ ", " Its length is logged only as an upper bound.")
        } else {
            ("", "")
        };
        line(
            step.depth,
            step.name.clone(),
            format!("{prefix}{}", step.duration),
            Html::from_iter(bars),
            format!("{sentence}{suffix}"),
        )
    });
    let gaps = unaccounted(trace);
    let rest = when(!gaps.is_empty(), || {
        let bars = gaps.iter().map(|(from, to)| bar("gap".into(), *from, *to)).collect();
        line(
            0,
            "not accounted for".to_owned(),
            gaps.iter().map(|(from, to)| *to - *from).sum::<Duration>().to_string(),
            bars,
            "No step covers this time. Short steps are not logged.".to_owned(),
        )
    });
    let list = tag("ul", "waterfall", steps.chain([rest]).collect::<Html>());
    Html::from_iter([
        list,
        rest_of_list(trace.steps.len(), SHOWN_STEPS, "step", ", in the text below"),
    ])
}
