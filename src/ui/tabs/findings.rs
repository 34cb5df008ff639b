//! The Findings tab. Recurrences fold into one row.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use yew::prelude::*;

use super::{LOOKING, around};
use crate::engine::analysis::findings::{Evidence, Finding, fold};
use crate::engine::base::Result;
use crate::engine::base::time::Zone;
use crate::engine::base::units::plural;
use crate::engine::format::mask;
use crate::engine::query::jobs::{Row, Rows};
use crate::engine::session::{Session, Snapshot};
use crate::ui::app::{App, use_app, use_selector, use_zone};
use crate::ui::hooks::use_work;
use crate::ui::providers::{use_diagnosis, use_scope};
use crate::ui::state::{Action, Tab};
use crate::ui::text::{file_name, start_and_length};
use crate::ui::widgets::{Message, duration, facts, failed, level, working};

const QUOTED_RECORDS: usize = 4;
/// A quote is one line.
const QUOTED_BYTES: usize = 300;
/// An open finding fills the panel. With more groups than this, that would hide the others.
const MOST_GROUPS_TO_OPEN_FIRST: usize = 2;

const NONE_FOUND: &str = "logfall saw no stall, crash, restart, burst of errors or silence. \
    That is not proof that all was well.";

#[component]
pub fn FindingsTab() -> Html {
    let app = use_app();
    let scope = use_scope();
    let outcome = use_diagnosis();
    let open_groups = use_selector(|state| state.place.open_findings.clone());
    if let Some(error) = &outcome.error {
        return failed("The findings cannot be worked out", &error.message);
    }
    let Some(diagnosis) = &outcome.value else { return working(LOOKING) };
    let all = &diagnosis.findings;
    if all.is_empty() {
        return html! {
            <Message title="No findings" detail={NONE_FOUND}>
                <button onclick={app.on_click(Action::OpenTab(Tab::Patterns))}>
                    { "See the patterns" }
                </button>
            </Message>
        };
    }

    let groups = fold(all.iter().filter(|finding| scope.holds(finding)));
    let hidden = (fold(all).len() - groups.len()) as u64;
    let place = if scope.range.is_some() { "outside this time range" } else { "in hidden sources" };
    let zoom_out = html! {
        if scope.range.is_some() {
            <button onclick={app.on_click(Action::SetRange(None))}>{ "Zoom out" }</button>
        }
    };
    if groups.is_empty() {
        let detail = format!("{} {place}.", plural(hidden, "finding"));
        return html! { <Message title="No findings here" {detail}>{ zoom_out }</Message> };
    }

    let rows = groups.iter().enumerate().map(|(position, group)| {
        let worst = group[0];
        let opens_first = position == 0 && groups.len() <= MOST_GROUPS_TO_OPEN_FIRST;
        let open = open_groups.get(&worst.group).copied().unwrap_or(opens_first);
        let cause = worst.cause_among(all).map(|cause| cause.title.clone()).unwrap_or_default();
        let occurrences: Vec<Finding> = group.iter().copied().cloned().collect();
        html! { <FindingGroup key={worst.id.as_str()} {occurrences} {cause} {open} /> }
    });
    let left_out = diagnosis.left_out as u64;
    html! {
        <>
            if hidden > 0 {
                <p class="dim padded">
                    { format!("{} {place}. ", plural(hidden, "more finding")) }
                    { zoom_out }
                </p>
            }
            { for rows }
            if left_out > 0 {
                <p class="dim padded">
                    { format!("{} left out.", plural(left_out, "lesser finding")) }
                </p>
            }
        </>
    }
}

#[derive(Properties, PartialEq)]
struct FindingGroupProps {
    /// The worst first.
    occurrences: Vec<Finding>,
    /// The title of the finding that caused the worst, if any did.
    cause: String,
    open: bool,
}

#[component]
fn FindingGroup(FindingGroupProps { occurrences, cause, open }: &FindingGroupProps) -> Html {
    let app = use_app();
    let zone = use_zone();
    let worst = &occurrences[0];
    let recurs = occurrences.len() > 1;
    let toggle = Action::OpenFinding { group: worst.group.clone(), open: !open };
    let onclick = app.callback(move |click: MouseEvent| {
        // The state opens it, and not the browser, so that the two cannot disagree.
        click.prevent_default();
        toggle.clone()
    });

    let [clients, resources, leases] = worst.affected.describe();
    let advice = ("Check next", worst.advice.replace('`', ""));
    let about = [("Caused by", cause.clone()), clients, resources, leases, advice];
    let mut in_order: Vec<&Finding> = occurrences.iter().collect();
    in_order.sort_by_key(|finding| (finding.id != worst.id, finding.span.start));
    html! {
        <details class="finding" open={*open}>
            <summary {onclick}>
                { level(Some(worst.severity.level())) }
                <span class="name">{ &worst.title }</span>
                if recurs { <span class="badge">{ format!("{}×", occurrences.len()) }</span> }
                <span class="dim number">{ time(worst, zone) }</span>
            </summary>
            <div>
                <p>{ &worst.explanation }</p>
                { facts(&about) }
                if *open { <Quotes evidence={worst.evidence.clone()} /> }
                for finding in in_order {
                    <div class="occurrence">
                        if recurs {
                            <p>{ format!("{}: {}", time(finding, zone), finding.title) }</p>
                        }
                        { ways_to_records(&app, finding) }
                    </div>
                }
            </div>
        </details>
    }
}

fn time(finding: &Finding, zone: Zone) -> String {
    finding.interval().map(|span| start_and_length(span, zone, "%H:%M:%S")).unwrap_or_default()
}

/// A button for all of a finding's records, and a link for each line of its evidence.
fn ways_to_records(app: &App, finding: &Finding) -> Html {
    let show = app.show_on_click(&finding.query_at_any_time, finding.interval().map(around));
    let mut evidence: Vec<&Evidence> = finding.evidence.iter().collect();
    evidence.sort_by_key(|evidence| (evidence.pointer.id.source, evidence.pointer.line));
    html! {
        <>
            <button onclick={show}>{ "Show its records" }</button>
            for of_source in evidence.chunk_by(|a, b| a.source == b.source) {
                <span class="dim">
                    { format!("{}, {}", of_source[0].source, if of_source.len() > 1 { "lines" } else { "line" }) }
                </span>
                for Evidence { pointer, .. } in of_source {
                    <button class="link code" onclick={app.on_click(Action::Select(pointer.id))}>
                        { pointer.line }
                    </button>
                }
            }
        </>
    }
}

#[derive(Properties, PartialEq)]
struct QuotesProps {
    evidence: Vec<Evidence>,
}

#[component]
fn Quotes(QuotesProps { evidence }: &QuotesProps) -> Html {
    let app = use_app();
    let session = app.session();
    let snapshot = use_scope().snapshot.clone();
    let rows = use_work((snapshot, evidence.clone()), |(snapshot, evidence)| async move {
        rows_to_quote(&session, &snapshot, &evidence).await
    });
    let rows = rows.value.unwrap_or_default();
    html! {
        <div class="quotes">
            for row in rows.iter() {
                <button onclick={app.on_click(Action::Select(row.id))}>
                    { level(row.level) }
                    <span class="dim">{ format!("{}:{}", file_name(&row.source), row.line) }</span>
                    <span class="name">{ message_and_error(row) }</span>
                    { duration(row.duration) }
                </button>
            }
        </div>
    }
}

/// One record for each of the first few kinds of message in `evidence`.
async fn rows_to_quote(
    session: &Session,
    snapshot: &Snapshot,
    evidence: &[Evidence],
) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    let mut shapes = BTreeSet::new();
    for Evidence { pointer, .. } in evidence {
        let job = Rows::clipped_to(QUOTED_BYTES);
        let Some(row) = session.record(snapshot, pointer.id, job).await? else { continue };
        let mut shape = String::new();
        mask(&row.message, &mut shape);
        if shapes.insert(shape) {
            rows.push(row);
        }
    }
    // A warning says more than the traces around it.
    rows.sort_by_key(|row| Reverse(row.level));
    rows.truncate(QUOTED_RECORDS);
    Ok(rows)
}

fn message_and_error(row: &Row) -> String {
    match row.extra_fields().find(|(name, _)| name == "err" || name == "error") {
        Some((_, error)) => format!("{}: {}", row.message, error.to_text()),
        None => row.message.clone(),
    }
}
