//! Exports of the current result.

use futures::FutureExt;
use yew::prelude::*;

use crate::engine::Result;
use crate::engine::output::{Shape, markdown};
use crate::engine::session::{Priority, Scope};
use crate::ui::app::App;
use crate::ui::browser::download::Download;
use crate::ui::hooks::{Task, use_app};
use crate::ui::state::Action;
use crate::ui::widgets::{button, group, span, tag, when};

/// The shape is `None` for the findings.
const EXPORTS: [(&str, &str, Option<Shape>, &str); 5] = [
    ("Text", "logfall.log", Some(Shape::Raw), "The records as they were written."),
    ("NDJSON", "logfall.ndjson", Some(Shape::Ndjson), "One object to a line, for jq, DuckDB or ClickHouse."),
    ("CSV", "logfall.csv", Some(Shape::Csv), "For a spreadsheet. Cells that it would run stay text."),
    (
        "Chrome trace",
        "logfall-trace.json",
        Some(Shape::ChromeTrace),
        "Records with a duration, and their steps, for Perfetto.",
    ),
    ("Findings", "findings.md", None, "Markdown, for a ticket."),
];

async fn export(app: App, name: &str, shape: Option<Shape>) -> Result<()> {
    let (session, download) = (app.session(), Download::default());
    let scope = Scope { snapshot: session.loaded().await, ..(*app.scope).clone() };
    match shape {
        Some(shape) => _ = session.write(&scope, &app.query.0, shape, None, &mut |text| download.write(text)).await?,
        None => {
            let diagnosis = session.diagnosis(&scope.snapshot, Priority::Urgent).await?;
            download.write(&markdown::findings(
                &diagnosis.findings.iter().filter(|finding| finding.is_in(&scope)).cloned().collect::<Vec<_>>(),
            ))?;
        }
    }
    download.save(name)
}

/// Runs `saving` while the dialog stays open, and closes the dialog after it.
pub fn save(app: &App, running: &UseStateHandle<Option<Task>>, saving: impl Future<Output = Result<()>> + 'static) {
    let state = app.state.dispatcher();
    let work = saving.map(move |saved| {
        saved.err().into_iter().for_each(|error| state.dispatch(Action::Notice(error.message)));
        state.dispatch(Action::Dialog(None));
    });
    running.set(Some(Task::spawn(work.boxed_local())));
}

#[function_component]
pub fn Export() -> Html {
    let (app, running) = (use_app(), use_state(|| None));
    let choice = |(label, name, shape, about): (&'static str, &'static str, _, &'static str)| {
        let (app, running) = (app.clone(), running.clone());
        group(
            "div",
            "choice",
            [
                button("", label, Callback::from(move |_| save(&app, &running, export(app.clone(), name, shape)))),
                span("dim", about),
            ],
        )
    };
    group(
        "div",
        "form",
        [
            tag("p", "", "Each holds the current result: the query, in the time range, of the sources that are shown."),
            Html::from_iter(EXPORTS.map(choice)),
            when(running.is_some(), || span("dim", "Writing… Close this dialog to cancel.")),
        ],
    )
}
