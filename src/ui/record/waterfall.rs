//! A trace's steps, each drawn where it lies in the whole.

use yew::prelude::*;

use crate::engine::base::time::{Duration, NANOSECOND};
use crate::engine::format::trace::Trace;
use crate::engine::systems::kubernetes::phases::{Phase, explain, unaccounted};
use crate::ui::widgets::RestOfList;

const SHOWN_STEPS: usize = 100;
const INDENT_PIXELS: usize = 12;
/// Deeper steps would leave their names no room.
const MOST_INDENTS: usize = 6;

struct WaterfallLine {
    depth: usize,
    name: String,
    duration: String,
    bars: Vec<Html>,
    explanation: String,
}

pub fn draw(trace: &Trace) -> Html {
    let shown = trace.steps.len().min(SHOWN_STEPS);
    let mut lines: Vec<_> = (0..shown).map(|index| step_line(trace, index)).collect();
    lines.extend(gaps_line(trace));
    html! {
        <>
            <ul class="waterfall">for line in lines { { line_html(line) } }</ul>
            <RestOfList all={trace.steps.len()} {shown} noun="step" advice=", in the text below" />
        </>
    }
}

fn step_line(trace: &Trace, index: usize) -> WaterfallLine {
    let step = &trace.steps[index];
    let (phase, explanation) = explain(step).unwrap_or((Phase::Other, ""));
    let mut line = WaterfallLine {
        depth: step.depth,
        name: step.name.clone(),
        duration: step.duration.to_string(),
        bars: Vec::new(),
        explanation: explanation.to_owned(),
    };
    if !step.nested {
        line.bars.push(bar(trace, classes!(phase.name()), step.offset, step.end()));
        return line;
    }
    line.duration.insert_str(0, "≤ ");
    line.explanation.push_str(" Its length is logged only as an upper bound.");
    line.bars.push(bar(trace, classes!("bound", phase.name()), step.offset, step.end()));
    if let Some(end) = trace.earliest_end(index) {
        line.bars.push(bar(trace, classes!(phase.name()), step.offset, end));
    }
    line
}

fn gaps_line(trace: &Trace) -> Option<WaterfallLine> {
    let gaps = unaccounted(trace);
    if gaps.is_empty() {
        return None;
    }
    let total: Duration = gaps.iter().map(|(from, to)| *to - *from).sum();
    Some(WaterfallLine {
        depth: 0,
        name: "not accounted for".to_owned(),
        duration: total.to_string(),
        bars: gaps.iter().map(|(from, to)| bar(trace, classes!("gap"), *from, *to)).collect(),
        explanation: "No step covers this time. Short steps are not logged.".to_owned(),
    })
}

/// `from` and `to` count from the trace's start.
fn bar(trace: &Trace, class: Classes, from: Duration, to: Duration) -> Html {
    let total = trace.total.max(NANOSECOND);
    let left = from.ratio(total).clamp(0.0, 1.0) * 100.0;
    let right = to.ratio(total).clamp(0.0, 1.0) * 100.0;
    html! { <i {class} style={format!("left:{left:.1}%;width:{:.1}%", right - left)} /> }
}

fn line_html(line: WaterfallLine) -> Html {
    let indent = line.depth.min(MOST_INDENTS) * INDENT_PIXELS;
    html! {
        <li>
            <div style={format!("padding-left:{indent}px")}>
                <span class="code">{ line.name }</span>
                <span class="number">{ line.duration }</span>
            </div>
            <div class="track">{ for line.bars }</div>
            <span class="dim">{ line.explanation }</span>
        </li>
    }
}
