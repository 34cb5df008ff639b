//! The tabs under the timeline.

mod compare;
mod findings;
mod notes;
mod patterns;
mod scrolling;
mod traces;

use yew::prelude::*;

use super::app::App;
use super::browser;
use super::hooks::use_app;
use super::records::Records;
use super::state::{Action, Tab};
use super::widgets::{self, button, meter, span, when};
use crate::engine::analysis::findings::{Severity, fold};
use crate::engine::base::time::{SECOND, Span};
use crate::engine::base::units::{format_count, plural};
use crate::engine::query::Selection;
pub use notes::title_and_summary;

/// A range that shows `span` with some of what came before and after.
pub fn around(span: Span) -> Span {
    span.widened((span.length() / 4).max(2 * SECOND))
}

/// Findings that come while another tab is open announce themselves, and leave it to the user to go there.
fn headline(app: &App) -> Html {
    let worst = app.diagnosis.as_ref().and_then(|diagnosis| diagnosis.findings.first());
    let is_news = app.state.place.tab.is_some() && !app.state.has_seen_findings;
    match worst.filter(|worst| is_news && worst.severity > Severity::Info) {
        Some(worst) => {
            button("link headline", worst.title.clone(), app.act(Action::Tab(Tab::Findings)))
        }
        None => span("spacer", ""),
    }
}

#[function_component]
pub fn Tabs() -> Html {
    let app = use_app();
    scrolling::use_kept_scrolling(&app);
    let (current, working) =
        (app.state.place.tab, app.diagnosis.is_none() && app.diagnosis_error.is_none());
    let tab = |tab: Tab| {
        let count = match tab {
            Tab::Findings => {
                app.diagnosis.as_ref().map_or(0, |diagnosis| fold(&diagnosis.findings).len())
            }
            Tab::Notes => app.notes.len(),
            _ => 0,
        };
        html! {
            <button role="tab" id={format!("tab-{}", tab.name())} aria-selected={(Some(tab) == current).to_string()} onclick={app.act(Action::Tab(tab))}>
                {tab.name()}{when(count > 0, || span("badge", count.to_string()))}{when(working && tab == Tab::Findings, || span("badge", "…"))}
            </button>
        }
    };
    let onkeydown = Callback::from(move |event: KeyboardEvent| {
        if let Some(step) =
            ["ArrowLeft", "", "ArrowRight"].iter().position(|key| *key == event.key())
        {
            let next = format!(
                "#tab-{}",
                Tab::ALL[(current.map_or(0, |tab| tab as usize) + Tab::ALL.len() + step - 1)
                    % Tab::ALL.len()]
                .name()
            );
            browser::focus(&next);
            browser::click(&next);
        }
    });
    let (all, shown) =
        (app.scope.snapshot.records(), app.view.as_ref().map_or(0, |view| view.total));
    let partial = !app.scope.snapshot.complete || app.searching.is_some();
    let filtered =
        app.view.as_ref().is_some_and(|view| view.select.selection != Selection::default());
    // A view of everything that is still being counted must not look filtered.
    let count = if shown == all || !app.scope.snapshot.complete || (partial && !filtered) {
        plural(shown, "record")
    } else {
        format!("{} of {}", format_count(shown), plural(all, "record"))
    };
    let content = match current {
        None => widgets::working("Looking for what went wrong…"),
        Some(Tab::Findings) => html! { <findings::Findings/> },
        Some(Tab::Records) => html! { <Records/> },
        Some(Tab::Patterns) => html! { <patterns::Patterns/> },
        Some(Tab::Traces) => html! { <traces::Traces/> },
        Some(Tab::Compare) => html! { <compare::Compare/> },
        Some(Tab::Notes) => html! { <notes::Notes/> },
    };
    let scrolls = current != Some(Tab::Records);
    html! {
        <div class="tabs">
            <div class="tab-bar">
                <div role="tablist" aria-label="Views" {onkeydown}>{for Tab::ALL.map(tab)}</div>
                {headline(&app)}
                {app.searching.filter(|done| *done > 0.0).map(meter)}
                <span id="count" class="number" role="status" aria-busy={partial.to_string()}>{count}{partial.then_some(" so far")}</span>
            </div>
            <div key={current.map_or("", Tab::name)} role="tabpanel" aria-labelledby={current.map(|tab| format!("tab-{}", tab.name()))} class={scrolls.then_some("scrolls")} tabindex={scrolls.then_some("0")}>{content}</div>
        </div>
    }
}
