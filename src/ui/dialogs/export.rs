//! Exports of the current result.

use futures::FutureExt;
use yew::prelude::*;

use super::saving::{problem, query_problem, use_saving};
use crate::engine::base::Result;
use crate::engine::output::{Shape, markdown};
use crate::engine::query::{Query, edit};
use crate::engine::session::export::{self, write_table};
use crate::engine::session::{Priority, Scope, analysis};
use crate::ui::app::App;
use crate::ui::browser::download::Download;
use crate::ui::hooks::use_app;
use crate::ui::records::chosen_columns;
use crate::ui::state::Tab;
use crate::ui::widgets::{button, group, span, tag};

#[derive(Clone, Copy, PartialEq)]
enum Content {
    Records,
    Groups,
    Patterns,
}

impl Content {
    fn of(app: &App) -> Self {
        match app.state.place.tab {
            Some(Tab::Patterns) => Self::Patterns,
            _ if app.query.is_grouped() => Self::Groups,
            _ => Self::Records,
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Records => "records",
            Self::Groups => "groups",
            Self::Patterns => "patterns",
        }
    }
}

#[derive(Clone, Copy)]
struct Choice {
    label: &'static str,
    file: &'static str,
    /// `None` for the findings.
    shape: Option<Shape>,
    about: &'static str,
}

const CHOICES: [Choice; 5] = [
    Choice {
        label: "Text",
        file: "logfall.log",
        shape: Some(Shape::Raw),
        about: "Plain lines. Records are as they were written.",
    },
    Choice {
        label: "NDJSON",
        file: "logfall.ndjson",
        shape: Some(Shape::Ndjson),
        about: "One object to a line, for jq, DuckDB or ClickHouse.",
    },
    Choice {
        label: "CSV",
        file: "logfall.csv",
        shape: Some(Shape::Csv),
        about: "For a spreadsheet, with the columns that you chose.",
    },
    Choice {
        label: "Chrome trace",
        file: "logfall-trace.json",
        shape: Some(Shape::ChromeTrace),
        about: "Records with a duration, and their steps, for Perfetto.",
    },
    Choice {
        label: "Findings",
        file: "findings.md",
        shape: None,
        about: "The findings as Markdown, for a ticket.",
    },
];

/// With the table's columns, unless those are the usual ones: then a spreadsheet gets everything.
fn for_spreadsheet(app: &App) -> Result<Query> {
    if app.query.columns.is_some()
        || (app.state.desk.columns.is_empty() && app.query.extracted.is_empty())
    {
        return Ok((*app.query).clone());
    }
    let names: Vec<String> =
        chosen_columns(app).iter().map(|column| edit::name(&column.name)).collect();
    Query::parse(&format!("{} | fields {}", app.query.text(), names.join(", ")))
}

async fn export(app: App, choice: Choice) -> Result<()> {
    let session = app.session();
    let scope = Scope { snapshot: session.loaded().await, ..(*app.scope).clone() };
    let download = Download::default();
    let sink = &mut |text: &str| download.write(text);
    match (choice.shape, Content::of(&app)) {
        (None, _) => {
            let diagnosis =
                analysis::diagnosis(&session, &scope.snapshot, Priority::Urgent).await?;
            let findings: Vec<_> =
                diagnosis.findings.iter().filter(|finding| scope.holds(finding)).cloned().collect();
            sink(&markdown::findings(&findings))?;
        }
        (Some(shape), Content::Patterns) => write_table(
            &analysis::patterns(&session, &scope, &app.query).await?.to_table(),
            shape,
            sink,
        )?,
        (Some(shape), _) => {
            let query =
                if shape == Shape::Csv { for_spreadsheet(&app)? } else { (*app.query).clone() };
            export::write(&session, &scope, &query, shape, None, sink).await?;
        }
    }
    download.save(choice.file)
}

#[function_component]
pub fn Export() -> Html {
    let app = use_app();
    let saving = use_saving(&app);
    let (content, bad_query) = (Content::of(&app), query_problem(&app));
    let is_offered = |choice: &Choice| match choice.shape {
        None => true,
        Some(shape) => {
            bad_query.is_none() && (shape != Shape::ChromeTrace || content == Content::Records)
        }
    };
    let offer = |choice: Choice| {
        let (app, saving) = (app.clone(), saving.clone());
        let start =
            Callback::from(move |_| saving.start(export(app.clone(), choice).boxed_local()));
        group("div", "choice", [button("", choice.label, start), span("dim", choice.about)])
    };
    let about = format!(
        "The {} of the query, in the time range, from the sources that are shown.",
        content.noun()
    );
    group(
        "div",
        "form",
        [
            bad_query.as_ref().map_or_else(|| tag("p", "", about), problem),
            CHOICES.into_iter().filter(is_offered).map(offer).collect(),
            saving.status(),
        ],
    )
}
