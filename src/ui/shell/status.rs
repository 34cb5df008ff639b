//! Under the top bar: what the user must be told for as long as it holds.

use yew::prelude::*;

use crate::engine::base::SourceId;
use crate::engine::base::units::plural;
use crate::engine::index::{SourceInfo, Status};
use crate::engine::session::Snapshot;
use crate::ui::app::{App, use_app, use_selector};
use crate::ui::providers::{use_notes, use_scope};
use crate::ui::state::{Action, Tab};
use crate::ui::widgets::{Icon, IconButton};

/// More would crowd out the logs that did open. The source list has them all.
const SHOWN_FAILURES: usize = 3;

#[derive(Properties, PartialEq)]
pub struct NoticeProps {
    #[prop_or_default]
    pub class: Classes,
    pub text: AttrValue,
    /// Its buttons.
    #[prop_or_default]
    pub children: Html,
}

#[component]
pub fn Notice(NoticeProps { class, text, children }: &NoticeProps) -> Html {
    html! {
        <div class={classes!("notice", class.clone())} role="alert">
            <span>{ text }</span>
            { children.clone() }
        </div>
    }
}

#[component]
pub fn StatusBar() -> Html {
    let app = use_app();
    let snapshot = use_scope().snapshot.clone();
    let shows_introduction = use_selector(|state| state.shows_introduction);
    let changed = snapshot.open_sources().filter(|source| source.changed);
    let about_reports = about_reports(&snapshot);
    html! {
        <section class="status" aria-label="Status">
            if shows_introduction && !snapshot.reports.is_empty() { <Introduction /> }
            { failures(&app, &snapshot) }
            for source in changed { { changed_on_disk(&app, source) } }
            if !about_reports.is_empty() { <Notice text={about_reports} /> }
        </section>
    }
}

fn failures(app: &App, snapshot: &Snapshot) -> Html {
    let mut failed = Vec::new();
    for source in &snapshot.sources {
        if let Status::Failed(reason) = &source.status {
            failed.push((source, reason));
        }
    }
    let unlisted = failed.len().saturating_sub(SHOWN_FAILURES);
    let others = plural(unlisted as u64, "other file");
    let rest = format!("{others} cannot be read either; see the source list.");
    html! {
        <>
            for (source, reason) in failed.into_iter().take(SHOWN_FAILURES) {
                <Notice class="error" text={reason.clone()}>
                    if source.changed { { open_a_copy(app, source.id) } }
                    <IconButton
                        icon={Icon::Close}
                        label="Dismiss"
                        onclick={app.remove_on_click(vec![source.id], None)}
                    />
                </Notice>
            }
            if unlisted > 0 { <Notice class="error" text={rest} /> }
        </>
    }
}

fn changed_on_disk(app: &App, source: &SourceInfo) -> Html {
    let text = format!(
        "{} changed or disappeared after it was opened, so the browser will not read it. \
        Make a copy of it, and open the copy. Your query and notes are kept.",
        source.name
    );
    html! {
        <Notice class="warn" {text}>
            { open_a_copy(app, source.id) }
            <button onclick={app.remove_on_click(vec![source.id], None)}>{ "Close it" }</button>
        </Notice>
    }
}

/// Closes a source and asks for a file. The query and the notes stay.
fn open_a_copy(app: &App, source: SourceId) -> Html {
    let remove = app.remove_on_click(vec![source], None);
    let choose_files = app.choose_files();
    let onclick = move |click: MouseEvent| {
        choose_files.emit(click.clone());
        remove.emit(click);
    };
    html! { <button {onclick}>{ "Open a copy" }</button> }
}

/// How the open reports differ from the logs that they were made of.
fn about_reports(snapshot: &Snapshot) -> String {
    let mut sentences = Vec::new();
    let mut say = |sentence: String| {
        if !sentences.contains(&sentence) {
            sentences.push(sentence);
        }
    };
    for saved in snapshot.reports.iter().map(|report| &report.investigation) {
        if let Some(how) = &saved.excerpt {
            say(format!("This report is an excerpt: {how}"));
        }
        if saved.redacted {
            say("Addresses and secrets in it were replaced with pseudonyms.".to_owned());
        }
        if !saved.tags.is_empty() {
            let tags = saved.tags.join(", ");
            say(format!("What its author's search matched is marked with {tags}."));
        }
    }
    sentences.join(" ")
}

/// What the writer of a report wants its reader to know first.
#[component]
fn Introduction() -> Html {
    let app = use_app();
    let title = use_selector(|state| state.desk.title.clone());
    let summary = use_selector(|state| state.desk.summary.clone());
    let notes = use_notes();
    if title.is_empty() && summary.is_empty() && notes.is_empty() {
        return Html::default();
    }
    let title = if title.is_empty() { "A saved report" } else { &title };
    html! {
        <div class="notice introduction">
            <div tabindex="0"><strong>{ title }</strong><p class="prose">{ summary }</p></div>
            if !notes.is_empty() {
                <button onclick={app.on_click(Action::OpenTab(Tab::Notes))}>
                    { plural(notes.len() as u64, "note") }
                </button>
            }
            <IconButton
                icon={Icon::Close}
                label="Hide the summary"
                onclick={app.on_click(Action::DismissIntroduction)}
            />
        </div>
    }
}
