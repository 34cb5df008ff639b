//! The record panel: one record's steps, fields, related records and text.

mod waterfall;

use yew::prelude::*;

use super::app::App;
use super::hooks::{use_app, use_work};
use super::records::{Marker, copy, use_marker};
use super::state::{Action, Dialog};
use super::widgets::{Icon, button, group, level, message, outcome, rest_of_list, span, tag, when};
use crate::engine::base::RecordId;
use crate::engine::base::scan::clip;
use crate::engine::base::units::format_bytes;
use crate::engine::base::value::{Raw, Spelling, Value};
use crate::engine::format::json::{Elements, Members};
use crate::engine::format::stack;
use crate::engine::notebook::{PlacedNote, Subject};
use crate::engine::query::jobs::{Row, Rows};
use crate::engine::query::{Field, edit};
use crate::engine::session::{Scope, links};
use crate::engine::systems::kubernetes::links::Link;

const SHOWN_BYTES: usize = 200_000;
const SHOWN_FIELDS: usize = 300;
const SHOWN_MEMBERS: usize = 100;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub id: RecordId,
}

#[function_component]
pub fn RecordPanel(Props { id }: &Props) -> Html {
    let app = use_app();
    let (marker, reading, linking) = (use_marker(&app), app.session(), app.session());
    let job = Rows { extracted: app.query.extracted.clone(), ..Rows::clipped_to(SHOWN_BYTES) };
    let row = use_work((app.scope.snapshot.clone(), *id, job), |(snapshot, id, job)| async move {
        reading.record(&snapshot, id, job).await
    });
    let links =
        use_work((app.scope.snapshot.clone(), row.value.clone()), |(snapshot, row)| async move {
            let Some(Some(row)) = row.as_deref() else { return Ok(Vec::new()) };
            links::of(&linking, &Scope::all(snapshot), row).await
        });
    let links = links.value.as_deref().filter(|_| !links.pending).map_or(&[][..], Vec::as_slice);
    let content = outcome(&row, "Reading…", |row| {
        row.as_ref().map_or_else(
            || {
                message(
                    "This record is not here",
                    "Its source is closed, or it was left out of the report.",
                    Html::default(),
                )
            },
            |row| record(&app, &marker, row, links),
        )
    });
    html! { <aside class="record scrolls" aria-label="Record" tabindex="0"><span class="close">{Icon::Close.button("Close the record (Esc)", app.act(Action::Select(None)))}</span>{content}</aside> }
}

fn record(app: &App, marker: &Marker, row: &Row, links: &[Link]) -> Html {
    let heading = |text: &'static str| tag("h3", "", text);
    let notes: Vec<&PlacedNote> = app.notes.iter().filter(|note| note.is_on(row.id)).collect();
    let writing = notes.first().map_or_else(
        || Dialog::NewNote(Subject::of_row(row)),
        |first| Dialog::Note((*first).clone()),
    );
    let time = row
        .time
        .map_or("no time".to_owned(), |time| app.zone().format(time, "%Y-%m-%d %H:%M:%S%.f"));
    let fields: Vec<_> = row
        .fields
        .iter()
        .take(SHOWN_FIELDS)
        .map(|(name, value)| (name.as_str(), name.as_str(), value))
        .collect();
    let exceptions: Vec<&str> =
        stack::exception(&row.raw).into_iter().chain(stack::root_cause(&row.raw)).collect();
    let text = marker.html(&row.raw, &row.raw_paints);
    let text = if exceptions.is_empty() {
        tag("pre", "", text)
    } else {
        html! { <pre class="frames" tabindex="0">{text}</pre> }
    };
    let link = |Link { row, relation, inferred }: &Link| {
        let about = format!(
            "{relation}{}: {}, line {}",
            if *inferred { " (inferred)" } else { "" },
            row.source,
            row.line
        );
        group(
            "li",
            "",
            [
                span("dim", about),
                button(
                    "link code",
                    clip(&row.message, 120).to_owned(),
                    app.act(Action::Select(Some(row.id))),
                ),
            ],
        )
    };
    Html::from_iter([
        group(
            "div",
            "about",
            [
                level(row.level),
                span("number", time),
                span("dim", format!("{}, line {}", row.source, row.line)),
                span(
                    "number",
                    row.duration.map(|duration| duration.to_string()).unwrap_or_default(),
                ),
            ],
        ),
        tag("p", "code headline", marker.html(clip(&row.message, 2000), &row.message_paints)),
        exceptions
            .iter()
            .map(|line| tag("p", "code exception", marker.html(clip(line, 600), &[])))
            .collect(),
        notes.iter().map(|placed| tag("p", "note", placed.note.text.clone())).collect(),
        group(
            "div",
            "buttons",
            [
                button("", "Show in context", app.act(Action::ShowInContext(row.id))),
                when(row.time.is_some(), || {
                    button("", "Time from here", app.act(Action::RelativeTo(row.time)))
                }),
                html! { <button id="note-record" onclick={app.act(Action::Dialog(Some(writing)))}>{"Note"}</button> },
                copy::record_button(app, row.id),
            ],
        ),
        row.trace
            .as_ref()
            .map(|trace| Html::from_iter([heading("Where the time went"), waterfall::draw(trace)]))
            .unwrap_or_default(),
        when(!links.is_empty(), || {
            Html::from_iter([
                heading("Related records"),
                tag("ul", "links", links.iter().map(link).collect::<Html>()),
            ])
        }),
        when(!fields.is_empty(), || Html::from_iter([heading("Fields"), tree(app, &fields)])),
        rest_of_list(row.fields.len(), SHOWN_FIELDS, "field", ", in the text below"),
        heading("Text"),
        text,
        when(row.bytes > row.raw.len(), || {
            span(
                "dim",
                format!(
                    "Only the start of its {} is shown. An export has all of it.",
                    format_bytes(row.bytes as u64)
                ),
            )
        }),
    ])
}

/// Each field comes as the rest of its name, its whole name and its value. Those that share a first part fold.
fn tree(app: &App, fields: &[(&str, &str, &Value)]) -> Html {
    let parent = |rest: &str| rest.split_once('.').map(|(parent, _)| parent.len());
    let branch = |siblings: &[(&str, &str, &Value)]| match (siblings, parent(siblings[0].0)) {
        ([_, _, ..], Some(length)) => {
            let children: Vec<_> = siblings
                .iter()
                .map(|(rest, name, value)| (&rest[length + 1..], *name, *value))
                .collect();
            html! { <details open={siblings.len() <= 12}><summary>{siblings[0].0[..length].to_owned()}</summary>{tree(app, &children)}</details> }
        }
        _ => field(app, siblings[0].0, siblings[0].1, siblings[0].2),
    };
    fields
        .chunk_by(|a, b| parent(a.0).is_some_and(|length| b.0.starts_with(&a.0[..=length])))
        .map(branch)
        .collect()
}

fn field(app: &App, label: &str, name: &str, value: &Value) -> Html {
    let (name, text) = (Field::own_name(name), value.to_text());
    let term = edit::equals(&name, value);
    let shown = match value {
        Value::Json(json) => nested(Raw::json(json), 0),
        _ => button("link", clip(&text, 600).to_owned(), app.act(Action::Narrow(term.clone()))),
    };
    let actions = [
        Icon::Plus.button(format!("Include {label}"), app.act(Action::Narrow(term.clone()))),
        Icon::Minus.button(format!("Exclude {label}"), app.act(Action::Narrow(format!("-{term}")))),
        Icon::Column
            .button(format!("Show {label} as a column"), app.act(Action::ToggleColumn(name))),
    ];
    group(
        "div",
        "field",
        [span("dim", label.to_owned()), tag("div", "", shown), group("span", "actions", actions)],
    )
}

fn nested(value: Raw, depth: usize) -> Html {
    let is_json = value.spelling == Spelling::Json && depth < 8;
    let members = Members::new(value.text)
        .map(|(key, value)| (format!("{key}: "), value))
        .chain(Elements::new(value.text).map(|value| (String::new(), value)));
    let members: Vec<_> = members.take_while(|_| is_json).collect();
    let size = members.len();
    let member = |(key, value)| group("div", "", [span("dim", key), nested(value, depth + 1)]);
    let children: Vec<Html> = members.into_iter().take(SHOWN_MEMBERS).map(member).collect();
    if children.is_empty() {
        return clip(&value.to_text(), 600).to_owned().into();
    }
    html! { <details open={depth == 0 && children.len() < 5}><summary>{if value.is_object() { format!("{{{size}}}") } else { format!("[{size}]") }}</summary>{children}{rest_of_list(size, SHOWN_MEMBERS, "value", "")}</details> }
}
