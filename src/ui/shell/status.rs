//! Whatever the user must be told: under the top bar what lasts, and over the page what comes and goes.

use yew::prelude::*;

use crate::engine::base::SourceId;
use crate::engine::base::units::{format_bytes, plural};
use crate::engine::index;
use crate::engine::notebook::Desk;
use crate::engine::session::Progress;
use crate::ui::app::App;
use crate::ui::browser;
use crate::ui::hooks::{use_app, use_polling};
use crate::ui::state::{Action, Removal, Tab};
use crate::ui::widgets::{Icon, button, group, meter, span, tag, when};

const MOST_FAILURES: usize = 3;

pub fn notice(class: &'static str, text: String, action: Html) -> Html {
    html! { <div class={classes!("notice", class)} role="alert">{span("", text)}{action}</div> }
}

#[function_component]
pub fn Status() -> Html {
    let app = use_app();
    let snapshot = &app.scope.snapshot;
    let failed: Vec<_> = snapshot
        .sources
        .iter()
        .filter_map(|source| {
            if let index::Status::Failed(text) = &source.status {
                Some((source, text))
            } else {
                None
            }
        })
        .collect();
    let failures = failed.iter().take(MOST_FAILURES).map(|&(source, text)| {
        let again = when(source.changed, || open_again(&app, source.id));
        let dismiss = Icon::Close.button("Dismiss", app.remove(vec![source.id], None));
        notice("error", text.clone(), Html::from_iter([again, dismiss]))
    });
    let changes = snapshot.open_sources().filter(|source| source.changed).map(|source| {
        let text = format!("{} changed or disappeared after it was opened, so the browser will not read it. Your query and notes are kept.", source.name);
        notice("warn", text, Html::from_iter([open_again(&app, source.id), button("", "Close it", app.remove(vec![source.id], None))]))
    });
    let mut about = Vec::new();
    for saved in snapshot.reports.iter().map(|report| &report.investigation) {
        about.extend(saved.excerpt.as_ref().map(|how| format!("This report is an excerpt: {how}")));
        if saved.redacted {
            about.push("Addresses and secrets in it were replaced with pseudonyms.".to_owned());
        }
        if !saved.tags.is_empty() {
            about.push(format!(
                "What its author's search matched is marked with {}.",
                saved.tags.join(", ")
            ));
        }
    }
    let mut said = std::collections::BTreeSet::new();
    about.retain(|sentence| said.insert(sentence.clone()));
    html! {
        <section class="status" aria-label="Status">
            {when(app.state.introducing && !snapshot.reports.is_empty(), || introduction(&app))}
            {for failures}
            {when(failed.len() > MOST_FAILURES, || notice("error", format!("{} cannot be read either; see the source list.", plural((failed.len() - MOST_FAILURES) as u64, "other file")), Html::default()))}
            {for changes}
            {when(!about.is_empty(), || notice("", about.join(" "), Html::default()))}
        </section>
    }
}

/// These take no room of their own, so that nothing moves when one goes.
#[function_component]
pub fn Toasts() -> Html {
    let app = use_app();
    let notices = app.state.notices.iter().map(|text| {
        notice(
            "warn",
            text.clone(),
            Icon::Close.button("Dismiss", app.act(Action::Dismiss(text.clone()))),
        )
    });
    html! {
        <section class="toasts" aria-label="Notices">
            {for notices}
            {app.state.removal.as_ref().map(|removal| undo(&app, removal))}
            if !app.scope.snapshot.complete { <Loading/> }
        </section>
    }
}

fn undo(app: &App, Removal { label, sources }: &Removal) -> Html {
    let Some(label) = label else { return Html::default() };
    let (session, sources) = (app.session(), sources.clone());
    let dismiss = app.act(Action::DismissRemoval);
    let reopen = dismiss.reform(move |click| {
        wasm_bindgen_futures::spawn_local(session.loader.reopen(&sources));
        click
    });
    let actions = [button("", "Undo", reopen), Icon::Close.button("Dismiss", dismiss)];
    html! { <div class="toast" role="status">{span("", format!("Removed {label}"))}{for actions}</div> }
}

/// What the writer of a report wants its reader to know first.
fn introduction(app: &App) -> Html {
    let Desk { title, summary, .. } = &app.state.desk;
    let notes = &app.notes;
    when(!(title.is_empty() && summary.is_empty() && notes.is_empty()), || {
        let text = [
            tag("strong", "", if title.is_empty() { "A saved report" } else { title }.to_owned()),
            tag("p", "prose", summary.clone()),
        ];
        let notes = when(!notes.is_empty(), || {
            button("", plural(notes.len() as u64, "note"), app.act(Action::Tab(Tab::Notes)))
        });
        let dismiss = Icon::Close.button("Hide the summary", app.act(Action::DismissIntroduction));
        group(
            "div",
            "notice introduction",
            [html! { <div tabindex="0">{for text}</div> }, notes, dismiss],
        )
    })
}

/// Closes a source and asks for its file. The query and the notes stay.
fn open_again(app: &App, source: SourceId) -> Html {
    button(
        "",
        "Open it again",
        app.remove(vec![source], None).reform(|click| {
            browser::click("#choose-files");
            click
        }),
    )
}

#[function_component]
fn Loading() -> Html {
    let session = use_app().session();
    let started = use_memo((), |()| js_sys::Date::now());
    use_polling();
    let Progress { read, total } = session.loader.progress().unwrap_or_default();
    let rate = read as f64 / (js_sys::Date::now() - *started).max(100.0) * 1000.0;
    let text = format!(
        "Reading {} of {} at {}/s",
        format_bytes(read),
        format_bytes(total),
        format_bytes(rate as u64)
    );
    group(
        "div",
        "notice loading",
        [
            span("number", text),
            meter(read as f64 / total.max(1) as f64),
            button("", "Cancel", Callback::from(move |_| session.loader.cancel())),
        ],
    )
}
