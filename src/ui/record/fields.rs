//! A record's fields, as a tree. Those whose names share a first part fold together.

use yew::prelude::*;

use crate::engine::base::scan::clip;
use crate::engine::base::value::{Raw, Spelling, Value};
use crate::engine::format::json::{Elements, Members};
use crate::engine::query::{Field, edit};
use crate::ui::app::App;
use crate::ui::state::Action;
use crate::ui::widgets::{Icon, IconButton, RestOfList};

// More than this is slow to draw and of no use to read. The record's text has all of it.
const SHOWN_FIELDS: usize = 300;
const SHOWN_MEMBERS: usize = 100;
const SHOWN_DEPTH: usize = 8;
const VALUE_BYTES: usize = 600;
// Larger groups start folded, so that they do not push the other fields off the screen.
const MOST_UNFOLDED_FIELDS: usize = 12;
const MOST_UNFOLDED_MEMBERS: usize = 4;

#[derive(Clone, Copy)]
struct TreeField<'a> {
    name: &'a str,
    /// What is left of the name below the branches that it is in.
    label: &'a str,
    value: &'a Value,
}

impl<'a> TreeField<'a> {
    fn branch(&self) -> Option<&'a str> {
        self.label.split_once('.').map(|(branch, _)| branch)
    }
}

pub fn draw(app: &App, fields: &[(String, Value)]) -> Html {
    let shown = fields.iter().take(SHOWN_FIELDS);
    let shown: Vec<_> = shown.map(|(name, value)| TreeField { name, label: name, value }).collect();
    html! {
        <>
            { tree(app, &shown) }
            <RestOfList
                all={fields.len()}
                shown={SHOWN_FIELDS}
                noun="field"
                advice=", in the text below"
            />
        </>
    }
}

fn tree(app: &App, fields: &[TreeField]) -> Html {
    let mut nodes = Vec::new();
    for siblings in fields.chunk_by(|a, b| a.branch().is_some() && a.branch() == b.branch()) {
        match siblings[0].branch() {
            Some(name) if siblings.len() > 1 => nodes.push(branch(app, name, siblings)),
            _ => nodes.push(leaf(app, siblings[0])),
        }
    }
    Html::from_iter(nodes)
}

fn branch(app: &App, name: &str, fields: &[TreeField]) -> Html {
    let mut children = fields.to_vec();
    for child in &mut children {
        child.label = &child.label[name.len() + 1..];
    }
    html! {
        <details open={fields.len() <= MOST_UNFOLDED_FIELDS}>
            <summary>{ name }</summary>
            { tree(app, &children) }
        </details>
    }
}

fn leaf(app: &App, TreeField { name, label, value }: TreeField) -> Html {
    // A field that the query made does not exist without the query.
    let is_own = app.current_state().query.extracted.iter().all(|made| made.name != name);
    let name = Field::own_name(name);
    let term = edit::equals(&name, value);
    let exclude = app.on_click(Action::Narrow(format!("-{term}")));
    let show_all = app.show_on_click(&term, None);
    let include = app.on_click(Action::Narrow(term));
    let toggle_column = app.on_click(Action::ToggleColumn(name));
    let text = value.to_text();
    html! {
        <div class="field">
            <span class="dim">{ label }</span>
            <div>
                if let Value::Json(json) = value {
                    { nested(Raw::json(json), 0) }
                } else {
                    <button class="link" onclick={&include}>{ clip(&text, VALUE_BYTES) }</button>
                }
            </div>
            <span class="actions">
                <IconButton
                    icon={Icon::Plus}
                    label={format!("Include {label}")}
                    onclick={&include}
                />
                <IconButton
                    icon={Icon::Minus}
                    label={format!("Exclude {label}")}
                    onclick={exclude}
                />
                if is_own {
                    <IconButton
                        icon={Icon::Related}
                        label={format!("All records with this {label}")}
                        onclick={show_all}
                    />
                }
                <IconButton
                    icon={Icon::Column}
                    label={format!("Show {label} as a column")}
                    onclick={toggle_column}
                />
            </span>
        </div>
    }
}

/// A JSON object or list unfolds into its members, and anything else is text.
fn nested(value: Raw, depth: usize) -> Html {
    let mut members = Vec::new();
    if value.spelling == Spelling::Json && depth < SHOWN_DEPTH {
        members.extend(Members::new(value.text).map(|(key, value)| (format!("{key}: "), value)));
        members.extend(Elements::new(value.text).map(|value| (String::new(), value)));
    }
    if members.is_empty() {
        return clip(&value.to_text(), VALUE_BYTES).to_owned().into();
    }
    let count = members.len();
    let summary = if value.is_object() { format!("{{{count}}}") } else { format!("[{count}]") };
    html! {
        <details open={depth == 0 && count <= MOST_UNFOLDED_MEMBERS}>
            <summary>{ summary }</summary>
            for (key, member) in members.into_iter().take(SHOWN_MEMBERS) {
                <div><span class="dim">{ key }</span>{ nested(member, depth + 1) }</div>
            }
            <RestOfList all={count} shown={SHOWN_MEMBERS} noun="value" />
        </details>
    }
}
