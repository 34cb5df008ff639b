//! Dialogs. The browser's own element keeps the focus inside and closes on Escape.

mod difference;
mod export;
mod help;
mod note;
mod paste;
mod report;
mod saving;
mod source;

use web_sys::HtmlDialogElement;
use yew::prelude::*;

use self::note::NoteForm;
use super::browser;
use super::hooks::use_app;
use super::state::{Action, Dialog};
use super::widgets::Icon;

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
        Dialog::Paste => ("Paste a log".to_owned(), html! { <paste::Paste/> }),
        Dialog::NewNote(subject) => (
            format!("Note on {}", subject.anchor().describe(app.zone())),
            html! { <NoteForm dialog={dialog.clone()}/> },
        ),
        Dialog::Note(placed) => (
            format!("Note on {}", placed.note.on.describe(app.zone())),
            html! { <NoteForm dialog={dialog.clone()}/> },
        ),
        Dialog::Source(id) => match app.scope.snapshot.source(*id) {
            Some(source) => {
                (source.name.to_string(), html! { <source::Source source={source.clone()}/> })
            }
            None => return Html::default(),
        },
        Dialog::Report => ("Save a report".to_owned(), html! { <report::Report/> }),
        Dialog::Export => ("Export".to_owned(), html! { <export::Export/> }),
        Dialog::Difference => {
            ("What is different here?".to_owned(), html! { <difference::Difference/> })
        }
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
