//! The Compare tab: some sources or a time range as the baseline, and the rest as the run in
//! question.

use std::collections::BTreeSet;
use std::rc::Rc;

use futures::future::pending;
use yew::prelude::*;

use super::{around, patterns};
use crate::engine::analysis::compare::{Comparison, FindingChange, LatencyShift, PatternChange};
use crate::engine::base::units::{Unit, format_count};
use crate::engine::report::Anchor;
use crate::engine::session::compare::{self, Side};
use crate::ui::app::{App, use_app, use_query, use_selector, use_zone};
use crate::ui::hooks::use_work;
use crate::ui::providers::use_scope;
use crate::ui::state::{Action, Baseline};
use crate::ui::widgets::ListColumn::{Left, Right};
use crate::ui::widgets::{Message, RestOfList, Toggle, count, level, list, number, outcome};

const SHOWN_PATTERNS: usize = 100;
const SHOWN_OPERATIONS: usize = 10;
const SHOWN_SOURCES: usize = 40;

const HOW_TO_CHOOSE: &str = "Mark the sources of a good run above, or drag over a good stretch of \
    the timeline and mark that. The rest is compared with it.";

struct Compared {
    comparison: Comparison,
    base: Rc<Side>,
    with: Rc<Side>,
}

#[component]
pub fn CompareTab() -> Html {
    let app = use_app();
    let session = app.session();
    let inputs = (use_scope(), use_query(), use_selector(|state| state.baseline.clone()));
    let compared = use_work(inputs, |(scope, query, baseline)| async move {
        let [base, with] = match &baseline {
            Baseline::Sources(ids) if !ids.is_empty() => Side::by_source(&scope, &query, ids)?,
            Baseline::Range(range) => Side::by_time(&scope, &query, *range)?,
            _ => return Ok(None),
        };
        if !scope.snapshot.complete {
            return pending().await;
        }
        let comparison = compare::compare(&session, &base, &with).await?;
        Ok(Some(Compared { comparison, base: Rc::new(base), with: Rc::new(with) }))
    });
    let content = outcome(&compared, "Comparing…", |found| match &**found {
        Some(found) => differences(&app, found),
        None if compared.pending => html! { <Message title="Comparing…" /> },
        None => html! { <Message title="Choose a baseline" detail={HOW_TO_CHOOSE} /> },
    });
    html! { <><BaselineChoice />{ content }</> }
}

#[component]
fn BaselineChoice() -> Html {
    let app = use_app();
    let scope = use_scope();
    let zone = use_zone();
    let baseline = use_selector(|state| state.baseline.clone());
    let choose = |baseline| app.on_click(Action::SetBaseline(baseline));

    let marked = match &baseline {
        Baseline::Sources(ids) => ids.clone(),
        _ => BTreeSet::new(),
    };
    let mut offered: Vec<_> = scope.snapshot.open_sources().collect();
    offered.retain(|source| marked.contains(&source.id) || !scope.hidden.contains(&source.id));
    let toggled = |id| Baseline::Sources(&marked ^ &BTreeSet::from([id]));
    html! {
        <div class="toolbar">
            <span class="dim">{ "Baseline" }</span>
            <div class="choices">
                for source in offered.iter().take(SHOWN_SOURCES) {
                    <Toggle
                        label={source.label.to_string()}
                        pressed={marked.contains(&source.id)}
                        onclick={choose(toggled(source.id))}
                    />
                }
                <RestOfList
                    all={offered.len()}
                    shown={SHOWN_SOURCES}
                    noun="source"
                    advice="; hide others to reach them"
                />
            </div>
            if let Baseline::Range(range) = baseline {
                <Toggle
                    label={Anchor::Range(range).describe(zone)}
                    pressed=true
                    onclick={choose(Baseline::None)}
                />
            } else if let Some(range) = scope.range {
                <Toggle
                    label="the selected time range"
                    pressed=false
                    onclick={choose(Baseline::Range(range))}
                />
            }
        </div>
    }
}

/// The title and the detail of what is shown in place of differences, if there are none.
fn why_empty(comparison: &Comparison) -> Option<(&'static str, &'static str)> {
    let Comparison { patterns, latency, findings, records, .. } = comparison;
    match records {
        [0, _] => Some((
            "The baseline has no records",
            "The query, the time range or the hidden sources leave none of them.",
        )),
        [_, 0] => Some((
            "Nothing is left to compare with the baseline",
            "Every record that is shown is in it. Mark less, or add the logs of another run.",
        )),
        _ if patterns.is_empty() && latency.is_empty() && findings.is_empty() => {
            Some(("No differences", "Both sides have the same patterns, at about the same rates."))
        }
        _ => None,
    }
}

fn differences(app: &App, compared: &Compared) -> Html {
    if let Some((title, detail)) = why_empty(&compared.comparison) {
        return html! { <Message {title} {detail} /> };
    }
    let Comparison { patterns, latency, findings, patterns_left_out, .. } = &compared.comparison;
    let base = Right("baseline");
    let run = Right("run");
    let finding_list = list(
        &[Left("change"), base, run, Left("severity"), Left("finding")],
        findings.iter().map(|change| finding_row(app, change)),
    );
    let latency_list = list(
        &[Left("operation"), base, run, Right("p50"), Right("p99")],
        latency.iter().take(SHOWN_OPERATIONS).map(|shift| latency_row(app, compared, shift)),
    );
    let pattern_list = list(
        &[Left("change"), base, run, Left("level"), Left("pattern")],
        patterns.iter().take(SHOWN_PATTERNS).map(|change| pattern_row(app, compared, change)),
    );
    html! {
        <>
            if !findings.is_empty() { <h2 class="padded">{ "Findings" }</h2>{ finding_list } }
            if !latency.is_empty() { <h2 class="padded">{ "Latency" }</h2>{ latency_list } }
            <RestOfList all={latency.len()} shown={SHOWN_OPERATIONS} noun="operation" />
            if !patterns.is_empty() { <h2 class="padded">{ "Patterns" }</h2>{ pattern_list } }
            <RestOfList
                all={patterns.len() + patterns_left_out}
                shown={SHOWN_PATTERNS}
                noun="pattern"
            />
        </>
    }
}

fn finding_row(app: &App, change: &FindingChange) -> Vec<Html> {
    let finding = &change.finding;
    let show = app.show_on_click(&finding.query, finding.interval().map(around));
    vec![
        html! { <span class="badge">{ change.change.name() }</span> },
        count(change.base),
        count(change.with),
        level(Some(finding.severity.level())),
        html! { <button class="link" onclick={show}>{ &finding.title }</button> },
    ]
}

fn latency_row(app: &App, compared: &Compared, shift: &LatencyShift) -> Vec<Html> {
    let from_to = |from, to| {
        number(format!("{} → {}", Unit::Milliseconds.format(from), Unit::Milliseconds.format(to)))
    };
    vec![
        html! { <span class="code">{ &shift.operation }</span> },
        count_on_side(app, &compared.base, shift.base.count, &shift.query),
        count_on_side(app, &compared.with, shift.with.count, &shift.query),
        from_to(shift.base.p50, shift.with.p50),
        from_to(shift.base.p99, shift.with.p99),
    ]
}

fn pattern_row(app: &App, compared: &Compared, change: &PatternChange) -> Vec<Html> {
    let term = patterns::term(&change.pattern);
    vec![
        html! { <span class="badge">{ change.change.name() }</span> },
        count_on_side(app, &compared.base, change.base, &term),
        count_on_side(app, &compared.with, change.with, &term),
        level(change.level),
        patterns::text(&change.pattern),
    ]
}

/// A count that leads to the records of its own side.
fn count_on_side(app: &App, side: &Rc<Side>, records: u64, term: &str) -> Html {
    if records == 0 {
        return count(0);
    }
    let side = side.clone();
    let term = term.to_owned();
    let onclick = app.callback(move |_| Action::Show(side.records(&term)));
    html! { <button class="link number counted" {onclick}>{ format_count(records) }</button> }
}
