//! One entry of the list: a finding with its recurrences, and its symptoms folded beneath.

use yew::prelude::*;

use super::actions::FindingActions;
use super::evidence::{Quotes, chain, ways_to_records};
use crate::engine::analysis::findings::{Finding, distinct};
use crate::engine::base::Guess;
use crate::engine::base::time::Zone;
use crate::engine::base::units::plural;
use crate::engine::session::Snapshot;
use crate::ui::app::{use_app, use_selector, use_zone};
use crate::ui::links::CopyLinkButton;
use crate::ui::providers::{is_trouble, use_diagnosis, use_scope};
use crate::ui::state::{Action, Target};
use crate::ui::text::{self, start_and_length};
use crate::ui::widgets::{facts, level};

/// The name of the fold with the findings that are no trouble.
pub const ROUTINE: &str = "routine";
/// About as many as fit beside the count of symptoms.
const NAMED_VICTIMS: usize = 4;

#[derive(Properties, PartialEq)]
pub struct EntryProps {
    /// The worst first.
    pub occurrences: Vec<Finding>,
    /// Each with its recurrences.
    #[prop_or_default]
    pub symptoms: Vec<Vec<Finding>>,
    /// It stands beneath its root, which names the suspect and the cause.
    #[prop_or_default]
    pub is_beneath_root: bool,
    #[prop_or_default]
    pub open_at_first: bool,
}

#[component]
pub fn Entry(props: &EntryProps) -> Html {
    let EntryProps { occurrences, symptoms, is_beneath_root, open_at_first } = props;
    let zone = use_zone();
    let snapshot = use_scope().snapshot.clone();
    let worst = &occurrences[0];
    let (open, onclick) = use_opening(entry_name(worst), *open_at_first);
    let suspect = worst.suspects.first().filter(|_| !is_beneath_root);
    html! {
        <div class={classes!("entry", worst.severity.level().name())}>
            <details class="finding" {open}>
                <summary data-group={worst.group.clone()} {onclick}>
                    { level(Some(worst.severity.level())) }
                    <span class="name">{ &worst.title }</span>
                    <span class="particulars">
                        if worst.ongoing { <span class="badge ongoing">{ "ongoing" }</span> }
                        if let Some(suspect) = suspect {
                            <span class="suspect">{ "Suspect " }<b>{ &suspect.name }</b></span>
                        }
                        <span
                            class="number"
                        >
                            { time(worst, &snapshot, zone) }
                        </span>
                        if occurrences.len() > 1 {
                            <span class="badge">{ format!("{}×", occurrences.len()) }</span>
                        }
                    </span>
                </summary>
                if open {
                    <Details occurrences={occurrences.clone()} is_beneath_root={*is_beneath_root} />
                }
            </details>
            <FindingActions occurrences={occurrences.clone()} />
            if !symptoms.is_empty() {
                <Fold name={symptoms_name(worst)} title={describe_symptoms(symptoms)}>
                    for group in symptoms {
                        <Entry
                            key={group[0].id.as_str()}
                            occurrences={group.clone()}
                            is_beneath_root=true
                        />
                    }
                </Fold>
            }
        </div>
    }
}

/// Symptoms of one group may stand beneath several roots.
fn entry_name(finding: &Finding) -> String {
    format!("{} {}", finding.group, finding.caused_by.as_deref().unwrap_or_default())
}

fn symptoms_name(root: &Finding) -> String {
    format!("symptoms {}", root.group)
}

/// The names of all that must be open for `finding` to be seen.
pub fn folds_around(finding: &Finding, findings: &[Finding]) -> Vec<String> {
    let mut names = vec![entry_name(finding)];
    let root = finding.cause_among(findings);
    names.extend(root.map(symptoms_name));
    if !is_trouble(root.unwrap_or(finding)) {
        names.push(ROUTINE.to_owned());
    }
    names
}

/// `3 symptoms, in cart and web`.
fn describe_symptoms(symptoms: &[Vec<Finding>]) -> String {
    let count = plural(symptoms.len() as u64, "symptom");
    let victims = distinct(symptoms.iter().flatten().flat_map(|finding| &finding.components));
    if victims.is_empty() {
        return count;
    }
    let named: Vec<&str> = victims.iter().take(NAMED_VICTIMS).map(|name| name.as_str()).collect();
    match victims.len() - named.len() {
        0 => format!("{count}, in {}", named.join(", ")),
        others => format!("{count}, in {} and {others} more", named.join(", ")),
    }
}

fn time(finding: &Finding, snapshot: &Snapshot, zone: Zone) -> String {
    let Some(span) = finding.interval() else { return String::new() };
    let time = start_and_length(span, zone, "%H:%M:%S");
    let source = snapshot.source(finding.source());
    let guesses = source.map_or(&[][..], |source| &source.guesses);
    let is_from_ages = guesses.iter().any(|guess| guess.about == Guess::AGES);
    if is_from_ages { text::estimate(&time) } else { time }
}

#[derive(Properties, PartialEq)]
struct DetailsProps {
    occurrences: Vec<Finding>,
    is_beneath_root: bool,
}

#[component]
fn Details(DetailsProps { occurrences, is_beneath_root }: &DetailsProps) -> Html {
    let app = use_app();
    let zone = use_zone();
    let snapshot = use_scope().snapshot.clone();
    let diagnosis = use_diagnosis();
    let worst = &occurrences[0];

    let mut about = Vec::new();
    if !is_beneath_root {
        // Its root may lie outside the range.
        let cause = worst.cause_among(diagnosis.findings());
        about.extend(cause.map(|cause| ("Caused by", cause.title.clone())));
        for (position, suspect) in worst.suspects.iter().enumerate() {
            let label = if position == 0 { "Suspect" } else { "Or else" };
            about.push((label, format!("{}: {}", suspect.name, suspect.why)));
        }
    }
    about.extend(worst.affected.describe());
    about.push(("Check next", worst.advice.replace('`', "")));

    let occurrence = |finding: &Finding| {
        html! {
            <div class="occurrence">
                <p>{ format!("{}: {}", time(finding, &snapshot, zone), finding.title) }</p>
                { ways_to_records(&app, finding) }
            </div>
        }
    };
    let mut others: Vec<&Finding> = occurrences[1..].iter().collect();
    others.sort_by_cached_key(|finding| finding.span.start);
    html! {
        <div>
            <p>{ &worst.explanation }</p>
            { chain(&app, &worst.chain) }
            <Quotes evidence={worst.evidence.clone()} />
            { facts(&about) }
            <div class="occurrence">
                { ways_to_records(&app, worst) }
                <CopyLinkButton target={Target::Finding(worst.id.clone())} />
            </div>
            if !others.is_empty() {
                <Fold
                    name={format!("others {}", worst.id)}
                    title={plural(others.len() as u64, "other occurrence")}
                >
                    for finding in &others { { occurrence(finding) } }
                </Fold>
            }
        </div>
    }
}

#[derive(Properties, PartialEq)]
pub struct FoldProps {
    /// The state remembers by this whether it is open.
    pub name: AttrValue,
    pub title: AttrValue,
    #[prop_or_default]
    pub open_at_first: bool,
    pub children: Html,
}

/// Some entries behind one line.
#[component]
pub fn Fold(FoldProps { name, title, open_at_first, children }: &FoldProps) -> Html {
    let (open, onclick) = use_opening(name.to_string(), *open_at_first);
    html! {
        <details class="folded" {open}>
            <summary {onclick}>{ title }</summary>
            if open { <div>{ children.clone() }</div> }
        </details>
    }
}

/// Whether the `details` of this name is open, and what a click on its summary does.
#[hook]
fn use_opening(name: String, open_at_first: bool) -> (bool, Callback<MouseEvent>) {
    let app = use_app();
    let choices = use_selector(|state| state.place.open_findings.clone());
    let open = choices.get(&name).copied().unwrap_or(open_at_first);
    let onclick = app.callback(move |click: MouseEvent| {
        // The state opens it, and not the browser, so that the two cannot disagree.
        click.prevent_default();
        Action::OpenFinding { group: name.clone(), open: !open }
    });
    (open, onclick)
}
