//! The Findings tab, which answers "what is wrong?": the verdict, the incidents, and the components
//! that are not well.

mod actions;
mod components;
mod early;
mod entry;
mod evidence;

use yew::prelude::*;

use self::components::UnhealthyComponents;
use self::early::EarlyFindings;
pub use self::early::EarlyHeadline;
pub use self::entry::folds_around;
use self::entry::{Entry, Fold, ROUTINE};
use super::LOOKING;
use crate::engine::analysis::findings::{Finding, Incident, incidents};
use crate::engine::base::units::plural;
use crate::engine::session::Scope;
use crate::ui::app::{App, use_app};
use crate::ui::providers::{Triage, is_trouble, use_diagnosis, use_scope};
use crate::ui::state::{Action, Tab};
use crate::ui::widgets::{Message, failed, level, single_click, working};

/// An open finding fills the panel. With more incidents than this, that would hide the others.
const MOST_INCIDENTS_TO_OPEN_FIRST: usize = 2;

const NONE_FOUND: &str = "logfall saw no stall, crash, restart, burst of errors or silence. \
    That is not proof that all was well.";

#[component]
pub fn FindingsTab() -> Html {
    let app = use_app();
    let scope = use_scope();
    let outcome = use_diagnosis();
    if let Some(error) = &outcome.error {
        return failed("The findings cannot be worked out", &error.message);
    }
    let Some(diagnosis) = &outcome.value else {
        return html! { <>{ working(LOOKING) }<EarlyFindings /></> };
    };
    let triage = &outcome.triage;

    let shown = incidents(triage.findings.iter().filter(|finding| scope.holds(finding)));
    let elsewhere = elsewhere(&app, &scope, &triage.findings, shown.is_empty());
    let (troubles, routine): (Vec<_>, Vec<_>) =
        shown.into_iter().partition(|incident| is_trouble(incident.root()));
    let opens_first = troubles.len() <= MOST_INCIDENTS_TO_OPEN_FIRST;
    let left_out = diagnosis.left_out as u64;
    html! {
        <div class="overview">
            { verdict(triage) }
            <div class="columns">
                <section class="incidents" aria-label="Incidents">
                    if diagnosis.findings.is_empty() { { none_found(&app) } }
                    { elsewhere }
                    <div>{ entries(&troubles, opens_first) }</div>
                    if !routine.is_empty() {
                        <Fold
                            name={ROUTINE}
                            title={plural(routine.len() as u64, "routine finding")}
                            open_at_first={troubles.is_empty()}
                        >
                            { entries(&routine, false) }
                        </Fold>
                    }
                    { dismissed(&app, &triage.dismissed) }
                    if left_out > 0 {
                        <p class="dim padded">
                            { format!("{} left out.", plural(left_out, "lesser finding")) }
                        </p>
                    }
                </section>
                <UnhealthyComponents />
            </div>
        </div>
    }
}

/// It is about all the open logs, whatever the range and the hidden sources.
fn verdict(triage: &Triage) -> Html {
    let worst = triage.findings.first().filter(|finding| is_trouble(finding));
    let class = worst.map_or("calm", |finding| finding.severity.level().name());
    let (lead, rest) = match triage.verdict.find(": ") {
        Some(colon) => triage.verdict.split_at(colon + 1),
        None => (triage.verdict.as_str(), ""),
    };
    html! {
        <p class={classes!("verdict", class)} aria-live="polite">
            <strong>{ lead }</strong>
            { rest }
        </p>
    }
}

fn none_found(app: &App) -> Html {
    html! {
        <Message title="No findings" detail={NONE_FOUND}>
            <button onclick={app.on_click(Action::OpenTab(Tab::Patterns))}>
                { "See the patterns" }
            </button>
        </Message>
    }
}

/// Says how many incidents the range and the hidden sources keep out of the list.
fn elsewhere(app: &App, scope: &Scope, findings: &[Finding], is_list_empty: bool) -> Html {
    let is_held = |incident: &Incident| incident.occurrences.iter().any(|root| scope.holds(root));
    let count = incidents(findings).iter().filter(|incident| !is_held(incident)).count() as u64;
    if count == 0 {
        return Html::default();
    }
    let place = if scope.range.is_some() { "outside this time range" } else { "in hidden sources" };
    let zoom_out = html! {
        if scope.range.is_some() {
            <button onclick={app.on_click(Action::SetRange(None))}>{ "Zoom out" }</button>
        }
    };
    if is_list_empty {
        let detail = format!("{} {place}.", plural(count, "finding"));
        return html! { <Message title="No findings here" {detail}>{ zoom_out }</Message> };
    }
    html! {
        <p class="dim padded">
            { format!("{} {place}. ", plural(count, "more finding")) }
            { zoom_out }
        </p>
    }
}

fn entries(incidents: &[Incident], opens_first: bool) -> Html {
    let owned = |group: &Vec<&Finding>| group.iter().copied().cloned().collect::<Vec<_>>();
    let mut entries = Vec::new();
    for (position, incident) in incidents.iter().enumerate() {
        entries.push(html! {
            <Entry
                key={incident.root().id.as_str()}
                occurrences={owned(&incident.occurrences)}
                symptoms={incident.symptoms.iter().map(owned).collect::<Vec<_>>()}
                open_at_first={opens_first && position == 0}
            />
        });
    }
    Html::from_iter(entries)
}

fn dismissed(app: &App, findings: &[Finding]) -> Html {
    let incidents = incidents(findings);
    if incidents.is_empty() {
        return Html::default();
    }
    let item = |incident: &Incident| {
        let root = incident.root();
        let ids = incident.occurrences.iter().map(|finding| finding.id.clone()).collect();
        let restore = single_click(app.on_click(Action::RestoreFindings(ids)));
        html! {
            <li>
                { level(Some(root.severity.level())) }
                <span class="name">{ &root.title }</span>
                <button onclick={restore}>{ "Restore" }</button>
            </li>
        }
    };
    html! {
        <Fold name="dismissed" title={plural(incidents.len() as u64, "dismissed finding")}>
            <ul class="dismissed">{ for incidents.iter().map(item) }</ul>
        </Fold>
    }
}
