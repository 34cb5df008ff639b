//! The tabs under the timeline.

mod compare;
mod findings;
mod gantt;
mod notes;
mod patterns;
mod requests;
mod scrolling;
mod traces;

use yew::prelude::*;

use self::compare::CompareTab;
pub use self::findings::folds_around;
use self::findings::{EarlyHeadline, FindingsTab};
use self::notes::NotesTab;
pub use self::notes::TitleAndSummary;
use self::patterns::PatternsTab;
use self::scrolling::ScrollKeeper;
use self::traces::TracesTab;
use super::app::{App, use_app, use_selector};
use super::browser;
use super::follow::FollowButton;
use super::providers::{is_trouble, use_diagnosis, use_notes, use_results, use_scope};
use super::records::RecordsTab;
use super::sources::ClosedFilesNotice;
use super::state::{Action, Tab};
use super::widgets::{meter, working};
use crate::engine::analysis::findings::incidents;
use crate::engine::base::time::{Duration, Span};
use crate::engine::base::units::{format_count, plural};
use crate::engine::query::Selection;

const LOOKING: &str = "Looking for what went wrong…";

/// A range that shows `span` with some of what came before and after.
pub fn around(span: Span) -> Span {
    const LEAST_MARGIN: Duration = Duration::seconds(2);
    span.widened(LEAST_MARGIN.max(span.length() / 4))
}

/// For the keyboard: the focus follows, since the panel that held it goes.
pub fn switch_to_tab(app: &App, tab: Tab) {
    app.dispatch(Action::OpenTab(tab));
    browser::focus(&format!("#{}", element_id(tab)));
}

fn element_id(tab: Tab) -> String {
    format!("tab-{}", tab.name())
}

#[component]
pub fn Tabs() -> Html {
    let current = use_selector(|state| state.place.tab);
    let content = match current {
        None => working(LOOKING),
        Some(Tab::Findings) => html! { <FindingsTab /> },
        Some(Tab::Records) => html! { <RecordsTab /> },
        Some(Tab::Patterns) => html! { <PatternsTab /> },
        Some(Tab::Traces) => html! { <TracesTab /> },
        Some(Tab::Compare) => html! { <CompareTab /> },
        Some(Tab::Notes) => html! { <NotesTab /> },
    };
    // The table of records scrolls by itself.
    let scrolls = current != Some(Tab::Records);
    html! {
        <div class="tabs">
            <ScrollKeeper />
            <div class="tab-bar">
                <TabList {current} />
                <Headline />
                <ClosedFilesNotice />
                <FollowButton />
                <RecordCount />
            </div>
            <div
                key={current.map_or("", Tab::name)}
                role="tabpanel"
                aria-labelledby={current.map(element_id)}
                class={scrolls.then_some("scrolls")}
                tabindex={scrolls.then_some("0")}
            >
                { content }
            </div>
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct TabListProps {
    current: Option<Tab>,
}

#[component]
fn TabList(&TabListProps { current }: &TabListProps) -> Html {
    let app = use_app();
    let diagnosis = use_diagnosis();
    let notes = use_notes();
    let incidents = incidents(diagnosis.findings());
    let troubles = incidents.iter().filter(|incident| is_trouble(incident.root())).count();
    let badge = |tab| match tab {
        Tab::Findings if diagnosis.is_pending() => Some("…".to_owned()),
        Tab::Findings if troubles > 0 => Some(troubles.to_string()),
        Tab::Notes if !notes.is_empty() => Some(notes.len().to_string()),
        _ => None,
    };
    let onkeydown = {
        let app = app.clone();
        move |event: KeyboardEvent| {
            let places = match event.key().as_str() {
                "ArrowLeft" => -1,
                "ArrowRight" => 1,
                _ => return,
            };
            switch_to_tab(&app, current.unwrap_or(Tab::Findings).neighbour(places));
        }
    };
    html! {
        <div role="tablist" aria-label="Views" {onkeydown}>
            for tab in Tab::ALL {
                <button
                    role="tab"
                    id={element_id(tab)}
                    aria-selected={(current == Some(tab)).to_string()}
                    onclick={app.on_click(Action::OpenTab(tab))}
                >
                    { tab.name() }
                    if let Some(badge) = badge(tab) { <span class="badge">{ badge }</span> }
                </button>
            }
        </div>
    }
}

/// The verdict, while the user has not seen the findings. It leaves it to them to go there.
#[component]
fn Headline() -> Html {
    let app = use_app();
    let diagnosis = use_diagnosis();
    let is_news = use_selector(|state| state.place.tab.is_some() && !state.has_seen_findings);
    if is_news && diagnosis.is_pending() {
        return html! { <EarlyHeadline /> };
    }
    if !is_news || diagnosis.value.is_none() {
        return html! { <span class="spacer" /> };
    }
    let is_calm = !diagnosis.findings().iter().any(is_trouble);
    html! {
        <button
            class={classes!("link", "headline", is_calm.then_some("calm"))}
            onclick={app.on_click(Action::OpenTab(Tab::Findings))}
        >
            { &diagnosis.triage.verdict }
        </button>
    }
}

#[component]
fn RecordCount() -> Html {
    let snapshot = use_scope().snapshot.clone();
    let results = use_results();
    let shown = results.total();
    // While files grow, the view is a moment behind the snapshot.
    let counted = results.finished_view().map_or(snapshot.clone(), |view| view.snapshot.clone());
    let all = counted.records();
    let is_partial = !snapshot.complete || results.progress.is_some();
    let is_filtered =
        results.view.as_ref().is_some_and(|view| view.select.selection != Selection::default());
    // A view of everything that is still being counted must not look filtered.
    let count = if shown == all || !snapshot.complete || (is_partial && !is_filtered) {
        plural(shown, "record")
    } else {
        format!("{} of {}", format_count(shown), plural(all, "record"))
    };
    html! {
        <>
            if let Some(done) = results.progress.filter(|done| *done > 0.0) { { meter(done) } }
            <span id="count" class="number" role="status" aria-busy={is_partial.to_string()}>
                { count }
                if is_partial { { " so far" } }
            </span>
        </>
    }
}
