//! Folding the steps of a build.
//!
//! A fold is a term of the query that leaves only a step's first record. So it is in the address
//! and the history, and every count agrees with the table.

use yew::prelude::*;

use crate::engine::base::time::Duration;
use crate::engine::base::units::plural;
use crate::engine::input::build::prefix::{DURATION, FAILED, LINES, OUTCOME, STEP};
use crate::engine::query::jobs::Row;
use crate::engine::query::{Query, edit};
use crate::ui::app::{use_app, use_query};
use crate::ui::providers::use_scope;
use crate::ui::state::Action;
use crate::ui::widgets::{self, Icon, Toggle};

/// How the term starts that folds all steps. Those that are open again follow, and then a `)`.
const ALL_FOLDED: &str = "(step_lines>0";

fn folded_alone(step: &str) -> String {
    format!("(NOT {STEP}={} OR {LINES}>0)", edit::quoted(step))
}

fn open_among_folded(step: &str) -> String {
    format!(" OR {STEP}={}", edit::quoted(step))
}

fn is_open(query: &Query, step: &str) -> bool {
    let text = query.text();
    let is_folded_with_all = text.contains(ALL_FOLDED) && !text.contains(&open_among_folded(step));
    !is_folded_with_all && !text.contains(&folded_alone(step))
}

fn toggle_step(query: &Query, step: &str) -> String {
    let text = query.text();
    let (folded, open) = (folded_alone(step), open_among_folded(step));
    if text.contains(&folded) {
        without(text, &folded)
    } else if !text.contains(ALL_FOLDED) {
        query.narrow(&folded)
    } else if text.contains(&open) {
        text.replacen(&open, "", 1)
    } else {
        text.replacen(ALL_FOLDED, &format!("{ALL_FOLDED}{open}"), 1)
    }
}

fn toggle_all(query: &Query) -> String {
    let text = query.text();
    let Some(start) = text.find(ALL_FOLDED) else { return query.narrow(&format!("{ALL_FOLDED})")) };
    // A step's name may have brackets too, so the term ends at the first that completes it.
    let mut terms = text[start..].match_indices(')').map(|(end, _)| &text[start..=start + end]);
    match terms.find(|term| Query::parse(term).is_ok()) {
        Some(term) => without(text, term),
        None => text.to_owned(),
    }
}

fn without(text: &str, term: &str) -> String {
    let (before, after) = text.split_once(term).unwrap_or((text, ""));
    edit::join(&[before.trim(), after.trim()])
}

pub fn is_of_build(row: &Row) -> bool {
    row.fields.iter().any(|(name, _)| name == OUTCOME)
}

/// What stands before the first line of a step, and nothing for any other row.
pub fn heading(row: &Row) -> Html {
    let field = |name: &str| row.fields.iter().find(|(key, _)| key == name).map(|(_, value)| value);
    let (Some(step), Some(lines)) = (field(STEP), field(LINES)) else { return Html::default() };
    let millis = field(DURATION).and_then(|value| value.to_number());
    html! {
        <StepHeading
            step={step.to_text().into_owned()}
            lines={lines.to_number().unwrap_or_default() as u64}
            duration={millis.map(Duration::from_millis_f64)}
            has_failed={field(OUTCOME).is_some_and(|outcome| outcome.to_text() == FAILED)}
        />
    }
}

#[derive(Properties, PartialEq)]
struct StepHeadingProps {
    step: AttrValue,
    lines: u64,
    duration: Option<Duration>,
    has_failed: bool,
}

#[component]
fn StepHeading(props: &StepHeadingProps) -> Html {
    let app = use_app();
    let query = use_query();
    let is_open = is_open(&query, &props.step);
    let step = props.step.clone();
    let onclick = app.callback(move |click: MouseEvent| {
        // The row's own click would open the record.
        click.stop_propagation();
        Action::SetQuery(toggle_step(&query, &step))
    });
    html! {
        <button class="build-step" aria-expanded={is_open.to_string()} {onclick}>
            { Icon::chevron(is_open).html() }
            <strong>{ &props.step }</strong>
            if props.has_failed { <span class="failed">{ "failed" }</span> }
            if props.duration.is_some() { { widgets::duration(props.duration) } }
            <span class="dim">{ plural(props.lines, "line") }</span>
        </button>
    }
}

/// It shows only while the log of a build is open.
#[component]
pub fn FoldSteps() -> Html {
    let app = use_app();
    let query = use_query();
    let scope = use_scope();
    let mut layouts = scope.snapshot.open_sources().filter_map(|source| source.layout.as_ref());
    if !layouts.any(|layout| layout.is_build()) {
        return Html::default();
    }
    let pressed = query.text().contains(ALL_FOLDED);
    let onclick = app.on_click(Action::SetQuery(toggle_all(&query)));
    html! { <Toggle label="Fold steps" {pressed} {onclick} /> }
}
