//! A finding's evidence: a few quoted records, and the ways to all of them.

use std::collections::BTreeSet;

use yew::prelude::*;

use crate::engine::analysis::findings::{Evidence, Finding, Step};
use crate::engine::base::Result;
use crate::engine::format::mask;
use crate::engine::query::jobs::{Row, Rows};
use crate::engine::session::{Session, Snapshot};
use crate::ui::app::{App, use_app};
use crate::ui::hooks::use_work;
use crate::ui::providers::use_scope;
use crate::ui::state::Action;
use crate::ui::tabs::around;
use crate::ui::widgets::{duration, level};

const QUOTED_RECORDS: usize = 4;
/// A quote is one line.
const QUOTED_BYTES: usize = 300;

/// A button for all of a finding's records, and a link for each line of its evidence.
pub fn ways_to_records(app: &App, finding: &Finding) -> Html {
    let show = app.show_on_click(&finding.query_at_any_time, finding.interval().map(around));
    let mut evidence: Vec<&Evidence> = finding.evidence.iter().collect();
    evidence.sort_by_key(|evidence| (evidence.pointer.id.source, evidence.pointer.line));
    // One object of a cluster gives several records, all with its line.
    evidence.dedup_by_key(|evidence| (evidence.pointer.id.source, evidence.pointer.line));
    html! {
        <>
            <button onclick={show}>{ "Show its records" }</button>
            for of_source in evidence.chunk_by(|a, b| a.source == b.source) {
                { lines_of_source(app, of_source) }
            }
        </>
    }
}

/// How a fault spread. Each step leads to its records.
pub fn chain(app: &App, steps: &[Step]) -> Html {
    html! {
        if !steps.is_empty() {
            <ol class="chain" aria-label="How it spread">
                for Step { component, text, query, evidence } in steps {
                    <li>
                        <button class="link" onclick={app.show_on_click(query, None)}>
                            { component }
                        </button>
                        <span>{ text }</span>
                        if let Some(Evidence { label, pointer, .. }) = evidence {
                            <button
                                class="link code"
                                onclick={app.on_click(Action::Select(pointer.id))}
                            >
                                { format!("{label}:{}", pointer.line) }
                            </button>
                        }
                    </li>
                }
            </ol>
        }
    }
}

fn lines_of_source(app: &App, evidence: &[&Evidence]) -> Html {
    let Evidence { source, label, .. } = evidence[0];
    let noun = if evidence.len() > 1 { "lines" } else { "line" };
    html! {
        <>
            <span class="dim" data-tip={source.to_string()}>{ format!("{label}, {noun}") }</span>
            for Evidence { pointer, .. } in evidence {
                <button class="link code" onclick={app.on_click(Action::Select(pointer.id))}>
                    { pointer.line }
                </button>
            }
        </>
    }
}

#[derive(Properties, PartialEq)]
pub struct QuotesProps {
    pub evidence: Vec<Evidence>,
}

#[component]
pub fn Quotes(QuotesProps { evidence }: &QuotesProps) -> Html {
    let app = use_app();
    let session = app.session();
    let snapshot = use_scope().snapshot.clone();
    let rows = use_work((snapshot, evidence.clone()), |(snapshot, evidence)| async move {
        rows_to_quote(&session, &snapshot, &evidence).await
    });
    let rows = rows.value.unwrap_or_default();
    html! {
        <div class="quotes">
            for row in rows.iter() {
                <button onclick={app.on_click(Action::Select(row.id))}>
                    { level(row.level) }
                    <span class="dim name">{ format!("{}:{}", row.label, row.line) }</span>
                    <span class="name">{ message_and_error(row) }</span>
                    { duration(row.duration) }
                </button>
            }
        </div>
    }
}

/// One record for each of the first few kinds of message in `evidence`, the most telling first.
async fn rows_to_quote(
    session: &Session,
    snapshot: &Snapshot,
    evidence: &[Evidence],
) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    let mut shapes = BTreeSet::new();
    for Evidence { pointer, .. } in evidence {
        let job = Rows::clipped_to(QUOTED_BYTES);
        let Some(row) = session.record(snapshot, pointer.id, job).await? else { continue };
        let mut shape = String::new();
        mask(&row.message, &mut shape);
        if shapes.insert(shape) {
            rows.push(row);
        }
        if rows.len() == QUOTED_RECORDS {
            break;
        }
    }
    Ok(rows)
}

fn message_and_error(row: &Row) -> String {
    match row.extra_fields().find(|(name, _)| name == "err" || name == "error") {
        Some((_, error)) => format!("{}: {}", row.message, error.to_text()),
        None => row.message.clone(),
    }
}
