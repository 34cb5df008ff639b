//! Dialogs. The browser's own element keeps the focus inside and closes on Escape.

mod export;
mod help;
mod report;
mod source;

use web_sys::HtmlDialogElement;
use yew::prelude::*;

use super::browser;
use super::hooks::{use_app, use_work};
use super::state::{Action, Dialog};
use super::widgets::{Icon, button, group, message, outcome, percent, setter, span, table, tag, text_area, when};
use crate::engine::query::edit;
use crate::engine::report::Anchor;

#[function_component]
pub fn Dialogs() -> Html {
    let (app, node) = (use_app(), use_node_ref());
    let opening = node.clone();
    use_effect_with(app.state.dialog.clone(), move |_| {
        // A dialog that is taken away, and not closed, does not give the focus back.
        let opener = opening.cast::<HtmlDialogElement>().and_then(|dialog| {
            let opener = browser::element(":focus");
            dialog.show_modal().ok()?;
            browser::focus("dialog :is(input, textarea, select)");
            opener
        });
        move || opener.iter().for_each(|opener| _ = opener.focus())
    });
    let Some(dialog) = &app.state.dialog else { return Html::default() };
    let (title, content) = match dialog {
        Dialog::Help => ("Queries and keys".to_owned(), help::help(&app)),
        Dialog::Paste => ("Paste a log".to_owned(), html! { <Writing on={None}/> }),
        Dialog::Note(anchor) => {
            (format!("Note on {}", anchor.describe(app.zone())), html! { <Writing on={anchor.clone()}/> })
        }
        Dialog::Source(id) => match app.scope.snapshot.source(*id) {
            Some(source) => (source.name.to_string(), html! { <source::Source source={source.clone()}/> }),
            None => return Html::default(),
        },
        Dialog::Report => ("Save a report".to_owned(), html! { <report::Report/> }),
        Dialog::Export => ("Export".to_owned(), html! { <export::Export/> }),
        Dialog::Difference => ("What is different here?".to_owned(), html! { <Difference/> }),
    };
    let onkeydown = |event: KeyboardEvent| {
        if event.key() == "Enter" && (event.ctrl_key() || event.meta_key()) {
            browser::click("dialog .primary");
        }
    };
    html! {
        <dialog ref={node} {onkeydown} aria-labelledby="dialog-title" class={matches!(dialog, Dialog::Help | Dialog::Difference).then_some("wide")} oncancel={app.act(Action::Dialog(None))}>
            <div class="title"><h2 id="dialog-title">{title}</h2>{Icon::Close.button("Close", app.act(Action::Dialog(None)))}</div>
            {content}
        </dialog>
    }
}

#[derive(Properties, PartialEq)]
struct WritingProps {
    /// What the note is on; `None` for a pasted log.
    on: Option<Anchor>,
}

#[function_component]
fn Writing(WritingProps { on }: &WritingProps) -> Html {
    let app = use_app();
    let existing = on.as_ref().and_then(|on| app.state.note_on(on));
    let text = use_state(|| existing.map(|note| note.text.clone()).unwrap_or_default());
    let buttons = match on {
        Some(on) => [
            button("primary", "Save note", app.act(Action::Note(on.clone(), Some((*text).clone())))),
            when(existing.is_some(), || button("", "Delete", app.act(Action::Note(on.clone(), None)))),
        ],
        None => {
            let (workspace, text) = (app.workspace.clone(), text.clone());
            [
                button(
                    "primary",
                    "Open",
                    app.act(Action::Dialog(None)).reform(move |_| workspace.add_text("pasted text", &text)),
                ),
                span("dim", "You can also paste anywhere on the page."),
            ]
        }
    };
    group("div", "form writing", [text_area("Text", "", &text, setter(&text)), group("div", "buttons", buttons)])
}

#[function_component]
fn Difference() -> Html {
    let app = use_app();
    let session = app.session();
    let standouts = use_work((app.scope.clone(), app.query.clone()), |(scope, query)| async move {
        session.standouts(&scope, &query.0).await
    });
    outcome(&standouts, "Comparing this time range with the rest…", |standouts| {
        if standouts.is_empty() {
            return message(
                "Nothing stands out",
                "No value or pattern is clearly commoner in this time range than outside it.",
                Html::default(),
            );
        }
        let rows = standouts.iter().map(|item| {
            let show = app.act(Action::Drill(edit::equals(&item.field, &item.value.as_str().into()), None));
            vec![
                span("dim code", item.field.clone()),
                button("link code", item.value.clone(), show),
                span("number", percent(item.inside)),
                span("number", percent(item.outside)),
            ]
        });
        Html::from_iter([
            tag(
                "p",
                "dim",
                "Shares of the records inside and outside the selected range, patterns first. Large logs are sampled.",
            ),
            table(&["field", "value", ">here", ">elsewhere"], rows),
        ])
    })
}
