//! The record panel: one record's steps, fields, related records and text.

mod fields;
mod request;
mod waterfall;

use std::rc::Rc;

use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use self::request::RequestOf;
use super::app::{App, use_app, use_query, use_selector, use_zone};
use super::dialogs::NoteButton;
use super::hooks::{use_live_work, use_work};
use super::links::CopyLinkButton;
use super::providers::{use_notes, use_results, use_scope};
use super::records::{Highlighter, copy, use_highlighter};
use super::state::{Action, NoteTarget, Target};
use super::text::FULL_TIME;
use super::widgets::{Icon, IconButton, Message, duration, estimated_time, level, number, outcome};
use crate::engine::base::RecordId;
use crate::engine::base::scan::clip;
use crate::engine::base::units::format_bytes;
use crate::engine::format::stack;
use crate::engine::notebook::NoteSubject;
use crate::engine::query::edit;
use crate::engine::query::jobs::{Row, Rows};
use crate::engine::session::{Scope, links};
use crate::engine::systems::kubernetes::links::Link;

/// A browser takes too long to lay out more text than this.
const TEXT_BYTES: usize = 200_000;
// These are clipped so that the panel's other parts stay in reach. The text has all of them.
const HEADLINE_BYTES: usize = 2000;
const EXCEPTION_BYTES: usize = 600;
const LINK_BYTES: usize = 120;
/// So many records are shown on each side of a row that is expanded.
const EXPANDED_RECORDS: u64 = 5;

#[component]
pub fn RecordPanel() -> Html {
    let selected = use_selector(|state| state.place.selected);
    html! { if let Some(id) = selected { <OpenRecord {id} /> } }
}

#[derive(Properties, PartialEq)]
struct OpenRecordProps {
    id: RecordId,
}

#[component]
fn OpenRecord(&OpenRecordProps { id }: &OpenRecordProps) -> Html {
    let app = use_app();
    let session = app.session();
    let snapshot = use_scope().snapshot.clone();
    let extracted = use_selector(|state| state.query.extracted.clone());
    let mut job = Rows { extracted, ..Rows::clipped_to(TEXT_BYTES) };
    if let Some(view) = use_results().view {
        job.extracted = view.select.bound(&job.extracted);
    }
    let read = use_work((snapshot, id, job), |(snapshot, id, job)| async move {
        let row = session.record(&snapshot, id, job).await?;
        Ok(row.map(Rc::new))
    });
    let content = outcome(&read, "Reading…", |row| match &**row {
        Some(row) => html! { <RecordDetails {row} /> },
        None => html! {
            <Message
                title="This record is not here"
                detail="Its source is closed, or it was left out of the report."
            />
        },
    });
    html! {
        <aside class="record scrolls" aria-label="Record" tabindex="0">
            <span class="close">
                <IconButton
                    icon={Icon::Close}
                    label="Close the record (Esc)"
                    onclick={app.on_click(Action::CloseRecord)}
                />
            </span>
            { content }
        </aside>
    }
}

#[derive(Properties, PartialEq)]
struct RowProps {
    row: Rc<Row>,
}

#[component]
fn RecordDetails(RowProps { row }: &RowProps) -> Html {
    let app = use_app();
    let zone = use_zone();
    let notes = use_notes();
    let highlighter = use_highlighter();
    let time = match row.time {
        Some(time) if row.has_estimated_time() => {
            estimated_time(&zone.format(time, "%Y-%m-%d %H:%M:%S"))
        }
        Some(time) => number(zone.format(time, FULL_TIME)),
        None => number("no time".to_owned()),
    };
    let headline = highlighter.html(clip(&row.message, HEADLINE_BYTES), &row.message_paints);
    let mut exceptions = Vec::new();
    exceptions.extend(stack::exception(&row.raw));
    exceptions.extend(stack::root_cause(&row.raw));
    html! {
        <>
            <RecordButtons {row} />
            <div class="about">
                { level(row.level) }
                { time }
                <span class="dim" data-tip={row.source.clone()}>
                    { format!("{}, line {}", row.label, row.line) }
                </span>
                { duration(row.duration) }
            </div>
            <p class="code headline">{ headline }</p>
            for line in &exceptions {
                <p class="code exception">{ highlighter.html(clip(line, EXCEPTION_BYTES), &[]) }</p>
            }
            for placed in notes.iter().filter(|placed| placed.is_on(row.id)) {
                <p class="note">{ &placed.note.text }</p>
            }
            if let Some(trace) = &row.trace {
                <h3>{ "Where the time went" }</h3>
                { waterfall::draw(trace) }
            }
            <RequestOf
                {row}
            />
            <RelatedRecords {row} />
            if !row.fields.is_empty() { <h3>{ "Fields" }</h3>{ fields::draw(&app, &row.fields) } }
            <h3>{ "Text" }</h3>
            { text(row, &highlighter, !exceptions.is_empty()) }
            if row.source != row.label { <h3>{ "File" }</h3><p class="code dim">{ &row.source }</p> }
        </>
    }
}

#[component]
fn RecordButtons(RowProps { row }: &RowProps) -> Html {
    let app = use_app();
    let snapshot = use_scope().snapshot.clone();
    let query = use_query();
    let id = row.id;
    let expand = query.with_stage(&format!(
        "| context {EXPANDED_RECORDS} around source={} record={}",
        edit::literal(&row.source),
        id.record
    ));
    let can_expand = !query.is_grouped() && !query.records_part().is_empty();
    let copy = {
        let app = app.clone();
        move |_| spawn_local(copy::record(app.clone(), snapshot.clone(), id))
    };
    html! {
        <div class="buttons">
            <button onclick={app.on_click(Action::ShowInContext(id))}>{ "Show in context" }</button>
            if can_expand {
                <button
                    data-tip="Add the records around this one, and keep the filter"
                    onclick={app.on_click(Action::SetQuery(expand))}
                >
                    { "Expand" }
                </button>
            }
            if row.time.is_some() {
                <button onclick={app.on_click(Action::SetRelativeTo(row.time))}>
                    { "Time from here" }
                </button>
            }
            <NoteButton target={NoteTarget::Record(id)} subject={NoteSubject::of_row(row)} />
            <button onclick={copy}>{ "Copy" }</button>
            <CopyLinkButton
                target={Target::Record { source: row.source.to_string(), number: id.record }}
            />
        </div>
    }
}

#[component]
fn RelatedRecords(RowProps { row }: &RowProps) -> Html {
    let app = use_app();
    let session = app.session();
    let everything = Scope::all(use_scope().snapshot.clone());
    let links = use_live_work(&everything, row.clone(), |everything, row| async move {
        links::of(&session, &everything, &row).await
    });
    html! {
        if let Some(links) = links.current().filter(|links| !links.is_empty()) {
            <h3>{ "Related records" }</h3>
            <ul class="links">for link in links.iter() { { related_record(&app, link) } }</ul>
        }
    }
}

fn related_record(app: &App, Link { row, relation, inferred }: &Link) -> Html {
    let caveat = if *inferred { " (inferred)" } else { "" };
    let about = format!("{relation}{caveat}: {}, line {}", row.label, row.line);
    html! {
        <li>
            <span class="dim">{ about }</span>
            <button class="link code" onclick={app.on_click(Action::Select(row.id))}>
                { clip(&row.message, LINK_BYTES) }
            </button>
        </li>
    }
}

/// A stack trace scrolls sideways, because wrapped frames are hard to read.
fn text(row: &Row, highlighter: &Highlighter, is_stack_trace: bool) -> Html {
    let text = highlighter.html(&row.raw, &row.raw_paints);
    let size = format_bytes(row.bytes as u64);
    let clipped = format!("Only the start of its {size} is shown. An export has all of it.");
    html! {
        <>
            if is_stack_trace {
                <pre class="frames" tabindex="0">{ text }</pre>
            } else {
                <pre>{ text }</pre>
            }
            if row.bytes > row.raw.len() {
                <span class="dim">{ clipped }</span>
            }
        </>
    }
}
