//! Writing a note. It is saved as it is typed, so no way of leaving the dialog or the page loses it.

use yew::prelude::*;

use crate::ui::browser;
use crate::ui::hooks::use_app;
use crate::ui::state::{Action, Dialog};
use crate::ui::widgets::{button, group, span, text_area, when};

#[derive(Properties, PartialEq)]
pub struct Props {
    /// One of the two about notes.
    pub dialog: Dialog,
}

#[function_component]
pub fn NoteForm(Props { dialog }: &Props) -> Html {
    let app = use_app();
    let original =
        if let Dialog::Note(placed) = dialog { placed.note.text.clone() } else { String::new() };
    let text = use_state(|| original.clone());
    let new_id = use_memo((), |()| format!("{:016x}", browser::random() as u64));
    let write = {
        let (app, dialog, text) = (app.clone(), dialog.clone(), text.setter());
        Callback::from(move |typed: String| {
            let kept = if typed.trim().is_empty() { String::new() } else { typed.clone() };
            match &dialog {
                Dialog::NewNote(subject) => {
                    app.notebook().add_note(&app.scope.snapshot, (*new_id).clone(), subject, kept)
                }
                Dialog::Note(placed) => app.notebook().edit_note(&app.scope.snapshot, placed, kept),
                _ => {}
            }
            text.set(typed);
            app.reread_notes.emit(());
        })
    };
    let close = app.act(Action::Dialog(None));
    let close_with = |text: String| {
        let write = write.clone();
        close.reform(move |click| {
            write.emit(text.clone());
            click
        })
    };
    let buttons = [
        button("primary", "Save note", close.clone()),
        when(*text != original, || button("", "Discard changes", close_with(original.clone()))),
        when(!original.is_empty(), || button("", "Delete", close_with(String::new()))),
        span("dim", "Escape saves it too."),
    ];
    group(
        "div",
        "form writing",
        [text_area("Text", "", &text, write.clone()), group("div", "buttons", buttons)],
    )
}
