//! Saving a report: what goes in, what is redacted, and how large it will be.

use std::rc::Rc;

use futures::FutureExt;
use futures::future::pending;
use yew::prelude::*;

use super::Modal;
use super::saving::{problem, use_query_problem, use_saving};
use crate::engine::base::scan::clip;
use crate::engine::base::units::{format_bytes, format_count, plural};
use crate::engine::base::{Result, limits};
use crate::engine::notebook::PlacedNote;
use crate::engine::report::{Investigation, Redaction, Replaced, Viewer};
use crate::engine::session::Scope;
use crate::engine::session::report::{self, Estimate, ReportRequest};
use crate::ui::app::{App, use_app, use_selector};
use crate::ui::browser;
use crate::ui::browser::download::Download;
use crate::ui::hooks::use_work;
use crate::ui::providers::{use_notes, use_results, use_scope};
use crate::ui::state::{Action, ReportChoices, State};
use crate::ui::tabs::TitleAndSummary;
use crate::ui::widgets::ListColumn::{Left, Right};
use crate::ui::widgets::{Checkbox, Labelled, TextArea, count, list, outcome};

/// Well within every file system's limit.
const FILE_NAME_BYTES: usize = 80;

const ABOUT: &str =
    "One HTML file that opens offline, with this viewer, the records, your query and your notes.";
const CAUTION: &str = "Redaction cannot catch everything: names, hosts and secrets in unusual \
    places stay. Open the report and check it before you send it.";
const TOO_LARGE: &str =
    "A browser may not open a file this large directly. It can still be dropped on logfall.";

#[component]
pub fn ReportDialog() -> Html {
    let app = use_app();
    let latest = use_scope();
    // The size is estimated once however the files grow. Saving takes their newest records.
    let scope = use_memo(latest.edition(), |_| Scope::clone(&latest));
    let notes = use_notes();
    let saving = use_saving();
    let view = use_selector(saved_view);
    let choices = use_selector(|state| state.report.clone());
    let key = use_memo((), |()| browser::random());
    let viewer = use_memo((), |()| browser::boot::viewer().map(Rc::new));
    let request = match use_query_problem() {
        Some(error) => Err(error),
        None => request(view, &choices, &scope, &notes, *key),
    };

    let estimate = use_work(request.clone(), |request| {
        let session = app.session();
        let viewer = (*viewer).clone();
        async move {
            let Ok(request) = request else { return pending().await };
            report::estimate(&session, &request, &*viewer?).await
        }
    });
    let on_confirm = request.clone().ok().map(|request| {
        let saving = saving.clone();
        Callback::from(move |()| {
            saving.start(save(app.clone(), request.clone(), (*viewer).clone()).boxed_local());
        })
    });
    html! {
        <Modal title="Save a report" on_confirm={on_confirm.clone()}>
            <div class="form">
                <p class="dim">{ ABOUT }</p>
                <TitleAndSummary />
                <Choices />
                { match &request {
                    Ok(request) => outcome(&estimate, "Working out its size…", |estimate| preview(request, estimate)),
                    Err(error) => problem(error),
                } }
                if let Some(on_confirm) = on_confirm {
                    <div class="buttons">
                        <button class="primary" onclick={on_confirm.reform(drop)}>
                            { "Save" }
                        </button>
                        { saving.status() }
                    </div>
                }
            </div>
        </Modal>
    }
}

/// The title and the summary are added only on saving, so that typing them estimates nothing again.
fn saved_view(state: &State) -> Investigation {
    Investigation {
        query: state.query.text().to_owned(),
        range: state.range,
        columns: state.desk.columns.clone(),
        pinned: state.desk.pinned.clone(),
        highlights: state.desk.highlights.clone(),
        tab: state.place.tab.map(|tab| tab.name().to_owned()),
        zone: state.zone,
        ..Investigation::default()
    }
}

/// `key` makes the pseudonyms, if the report is redacted.
fn request(
    view: Investigation,
    choices: &ReportChoices,
    scope: &Scope,
    notes: &[PlacedNote],
    key: u128,
) -> Result<ReportRequest> {
    let patterns = choices.patterns.lines().filter(|line| !line.trim().is_empty());
    let redaction = if choices.redact { Some(Redaction::new(key, patterns)?) } else { None };
    let hidden_sources = scope.hidden.iter().filter_map(|id| scope.snapshot.source(*id));
    let hidden = hidden_sources.map(|source| source.name.to_string()).collect();
    Ok(ReportRequest {
        investigation: Investigation { hidden, ..view },
        notes: notes.iter().map(PlacedNote::offer).collect(),
        scope: scope.clone(),
        excerpt: choices.excerpt,
        redaction,
    })
}

async fn save(app: App, mut request: ReportRequest, viewer: Result<Rc<Viewer>>) -> Result<()> {
    let desk = &app.current_state().desk;
    request.investigation.title.clone_from(&desk.title);
    request.investigation.summary.clone_from(&desk.summary);

    let session = app.session();
    let snapshot = session.loaded().await;
    let notes = app.notebook().notes(&session, &snapshot).await;
    request.notes = notes.iter().map(PlacedNote::offer).collect();
    request.investigation.deleted_notes = app.notebook().deleted_notes(&snapshot);
    request.scope.snapshot = snapshot;

    let download = Download::default();
    report::write(&session, &request, &*viewer?, &mut |text| download.write(text)).await?;
    download.save(&file_name(&request))
}

fn file_name(request: &ReportRequest) -> String {
    let title = request.investigation.title.to_lowercase();
    let words: Vec<&str> =
        title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    // A title is redacted only inside the report, so it names the file only where nothing is.
    if words.is_empty() || request.redaction.is_some() {
        return "logfall-report.html".to_owned();
    }
    format!("{}.html", clip(&words.join("-"), FILE_NAME_BYTES))
}

#[component]
fn Choices() -> Html {
    let app = use_app();
    let chosen = use_selector(|state| state.report.clone());
    let shown = plural(use_results().total(), "record");
    let all = format_count(use_scope().snapshot.records());
    html! {
        <>
            <Checkbox
                label={format!("Keep only the current filter and range: {shown} of {all}")}
                checked={chosen.excerpt}
                on_change={choose(&app, |choices| &mut choices.excerpt)}
            />
            <Checkbox
                label="Replace addresses, tokens, passwords and keys with pseudonyms"
                checked={chosen.redact}
                on_change={choose(&app, |choices| &mut choices.redact)}
            />
            if chosen.redact {
                <p class="note">{ CAUTION }</p>
                <Labelled label="Your own patterns">
                    <TextArea
                        label="Your own patterns"
                        placeholder="One regular expression to a line"
                        value={chosen.patterns}
                        on_input={choose(&app, |choices| &mut choices.patterns)}
                    />
                </Labelled>
            }
        </>
    }
}

/// A callback that sets one of the choices.
fn choose<T: 'static>(app: &App, choice: fn(&mut ReportChoices) -> &mut T) -> Callback<T> {
    let app = app.clone();
    Callback::from(move |value| {
        let mut choices = app.current_state().report.clone();
        *choice(&mut choices) = value;
        app.dispatch(Action::ChooseReport(choices));
    })
}

fn preview(request: &ReportRequest, estimate: &Estimate) -> Html {
    let size =
        format!("{}, about {}.", plural(estimate.records, "record"), format_bytes(estimate.bytes));
    let notes = estimate.notes as u64;
    let notes_left_out = (request.notes.len() as u64).saturating_sub(notes);
    let hidden_sources = if request.excerpt { 0 } else { request.scope.hidden.len() as u64 };
    html! {
        <>
            if request.redaction.is_some() { { replacements(&estimate.replaced, estimate.sampled) } }
            <p>{ size }</p>
            if notes > 0 { <p>{ format!("It holds {}.", plural(notes, "note")) }</p> }
            if notes_left_out > 0 {
                <p>
                    { format!("It leaves out {} on records that it does not hold.", plural(notes_left_out, "note")) }
                </p>
            }
            if hidden_sources > 0 {
                <p class="note">
                    { format!("It holds {} too.", plural(hidden_sources, "hidden source")) }
                </p>
            }
            if estimate.bytes > limits::REPORT_BYTES { <p class="note">{ TOO_LARGE }</p> }
        </>
    }
}

fn replacements(replaced: &Replaced, is_sampled: bool) -> Html {
    let counted = if is_sampled { "in a sample" } else { "replaced" };
    let rows = replaced.0.iter().map(|(kind, of_kind)| {
        let examples = html! {
            for (value, pseudonym) in &of_kind.examples {
                <div class="code">{ format!("{value} → {pseudonym}") }</div>
            }
        };
        vec![html! { <span>{ kind.name() }</span> }, count(of_kind.count), examples]
    });
    list(&[Left("kind"), Right(counted), Left("for example")], rows)
}
