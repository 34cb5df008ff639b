//! Exports of the current result.

use std::rc::Rc;

use futures::FutureExt;
use yew::prelude::*;

use super::Modal;
use super::saving::{problem, use_query_problem, use_saving};
use crate::engine::base::Result;
use crate::engine::notebook::{Desk, PostMortem};
use crate::engine::output::{Shape, markdown};
use crate::engine::query::{Query, edit};
use crate::engine::session::export::{self, write_table};
use crate::engine::session::{Priority, Scope, analysis};
use crate::ui::app::{App, use_app, use_selector};
use crate::ui::browser::download::Download;
use crate::ui::providers::use_scope;
use crate::ui::records::chosen_columns;
use crate::ui::state::{State, Tab};

#[derive(Clone, Copy, PartialEq)]
enum Content {
    Records,
    Groups,
    Patterns,
}

impl Content {
    fn of(state: &State) -> Self {
        match state.place.tab {
            Some(Tab::Patterns) => Self::Patterns,
            _ if state.query.is_grouped() => Self::Groups,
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
enum ExportKind {
    Result(Shape),
    Findings,
    PostMortem,
}

#[derive(Clone, Copy)]
struct ExportForm {
    label: &'static str,
    file: &'static str,
    kind: ExportKind,
    about: &'static str,
}

const FORMS: [ExportForm; 6] = [
    ExportForm {
        label: "Text",
        file: "logfall.log",
        kind: ExportKind::Result(Shape::Raw),
        about: "Plain lines. Records are as they were written.",
    },
    ExportForm {
        label: "NDJSON",
        file: "logfall.ndjson",
        kind: ExportKind::Result(Shape::Ndjson),
        about: "One object to a line, for jq, DuckDB or ClickHouse.",
    },
    ExportForm {
        label: "CSV",
        file: "logfall.csv",
        kind: ExportKind::Result(Shape::Csv),
        about: "For a spreadsheet, with the columns that you chose.",
    },
    ExportForm {
        label: "Chrome trace",
        file: "logfall-trace.json",
        kind: ExportKind::Result(Shape::ChromeTrace),
        about: "Records with a duration, and their steps, for Perfetto.",
    },
    ExportForm {
        label: "Findings",
        file: "findings.md",
        kind: ExportKind::Findings,
        about: "The findings as Markdown, for a ticket.",
    },
    ExportForm {
        label: "Post-mortem",
        file: "post-mortem.md",
        kind: ExportKind::PostMortem,
        about: "Markdown: your title, summary and notes, with the incidents in order of time.",
    },
];

#[component]
pub fn ExportDialog() -> Html {
    let app = use_app();
    let scope = use_scope();
    let saving = use_saving();
    let content = use_selector(Content::of);
    let bad_query = use_query_problem();

    let is_offered = |form: &ExportForm| match form.kind {
        ExportKind::Findings | ExportKind::PostMortem => true,
        ExportKind::Result(_) if bad_query.is_some() => false,
        ExportKind::Result(Shape::ChromeTrace) => content == Content::Records,
        ExportKind::Result(_) => true,
    };
    let start = |form: ExportForm| {
        let app = app.clone();
        let scope = scope.clone();
        let saving = saving.clone();
        move |_| saving.start(write(app.clone(), scope.clone(), form).boxed_local())
    };
    let about = format!(
        "The {} of the query, in the time range, from the sources that are shown.",
        content.noun()
    );
    html! {
        <Modal title="Export">
            <div class="form">
                if let Some(error) = &bad_query { { problem(error) } } else { <p>{ about }</p> }
                for form in FORMS.into_iter().filter(is_offered) {
                    <div class="choice">
                        <button onclick={start(form)}>{ form.label }</button>
                        <span class="dim">{ form.about }</span>
                    </div>
                }
                { saving.status() }
            </div>
        </Modal>
    }
}

async fn write(app: App, scope: Rc<Scope>, form: ExportForm) -> Result<()> {
    let state = app.current_state();
    let session = app.session();
    let scope = Scope { snapshot: session.loaded().await, ..(*scope).clone() };
    let download = Download::default();
    let sink = &mut |text: &str| download.write(text);
    match (form.kind, Content::of(&state)) {
        (ExportKind::PostMortem, _) => {
            let notes = &app.notebook().notes(&session, &scope.snapshot).await;
            let Desk { title, summary, dismissed, .. } = &state.desk;
            let post_mortem = PostMortem { title, summary, notes, dismissed, zone: state.zone };
            sink(&post_mortem.write(&session, &scope).await?)?;
        }
        (ExportKind::Findings, _) => {
            let diagnosis =
                analysis::diagnosis(&session, &scope.snapshot, Priority::Urgent).await?;
            let mut findings = diagnosis.findings.clone();
            findings.retain(|finding| scope.holds(finding));
            sink(&markdown::findings(&findings))?;
        }
        (ExportKind::Result(shape), Content::Patterns) => {
            let patterns = analysis::patterns(&session, &scope, &state.query).await?;
            write_table(&patterns.to_table(), shape, sink)?;
        }
        (ExportKind::Result(Shape::Csv), _) => {
            let query = for_spreadsheet(&state)?;
            export::write(&session, &scope, &query, Shape::Csv, None, sink).await?;
        }
        (ExportKind::Result(shape), _) => {
            export::write(&session, &scope, &state.query, shape, None, sink).await?;
        }
    }
    download.save(form.file)
}

/// With the table's columns, unless those are the usual ones: then a spreadsheet gets everything.
fn for_spreadsheet(State { query, desk, .. }: &State) -> Result<Query> {
    let has_usual_columns = desk.columns.is_empty() && query.extracted.is_empty();
    if has_usual_columns || query.columns.is_some() {
        return Ok((**query).clone());
    }
    let columns = chosen_columns(query, &desk.columns);
    let names: Vec<String> = columns.iter().map(|column| edit::name(&column.name)).collect();
    Query::parse(&format!("{} | fields {}", query.text(), names.join(", ")))
}
