//! Writing a note. It is saved as it is typed, so no way of leaving the dialog or the page loses
//! it.

use yew::prelude::*;

use super::Modal;
use crate::engine::notebook::{NoteSubject, PlacedNote};
use crate::engine::report::Anchor;
use crate::ui::app::{use_app, use_selector, use_zone};
use crate::ui::browser;
use crate::ui::labels::use_source_labels;
use crate::ui::providers::{use_notes, use_scope};
use crate::ui::state::{Action, Dialog, EditedNote, NoteTarget};
use crate::ui::widgets::TextArea;

#[derive(Properties, PartialEq)]
pub struct NoteButtonProps {
    #[prop_or_default]
    pub class: Classes,
    pub target: NoteTarget,
    pub subject: NoteSubject,
}

/// Opens the first note on its target, or a new one. It also answers the key that asks for that.
#[component]
pub fn NoteButton(NoteButtonProps { class, target, subject }: &NoteButtonProps) -> Html {
    let app = use_app();
    let notes = use_notes();
    let is_on_target = |placed: &&PlacedNote| match *target {
        NoteTarget::Record(id) => placed.is_on(id),
        NoteTarget::Range(range) => placed.note.on == Anchor::Range(range),
    };
    let note = match notes.iter().find(is_on_target) {
        Some(placed) => EditedNote::Existing(placed.clone()),
        None => EditedNote::New(subject.clone()),
    };
    let open = Action::OpenDialog(Dialog::Note(note));
    let onclick = app.on_click(open.clone());

    let is_requested = use_selector(|state| state.note_request) == Some(*target);
    use_effect_with(is_requested, move |is_requested| {
        if *is_requested {
            app.dispatch(open);
        }
    });
    html! { <button class={class.clone()} {onclick}>{ "Note" }</button> }
}

#[derive(Properties, PartialEq)]
pub struct NoteDialogProps {
    pub note: EditedNote,
}

#[component]
pub fn NoteDialog(NoteDialogProps { note }: &NoteDialogProps) -> Html {
    let app = use_app();
    let snapshot = use_scope().snapshot.clone();
    let zone = use_zone();
    let labels = use_source_labels();
    let (anchor, original) = match note {
        EditedNote::New(subject) => (subject.anchor(), String::new()),
        EditedNote::Existing(placed) => (placed.note.on.clone(), placed.note.text.clone()),
    };
    let text = use_state(|| original.clone());
    let new_id = use_memo((), |()| format!("{:016x}", browser::random() as u64));

    let write = {
        let app = app.clone();
        let note = note.clone();
        let text = text.setter();
        Callback::from(move |typed: String| {
            // A note without text is deleted.
            let kept = if typed.trim().is_empty() { String::new() } else { typed.clone() };
            match &note {
                EditedNote::New(subject) => {
                    app.notebook().add_note(&snapshot, (*new_id).clone(), subject, kept);
                }
                EditedNote::Existing(placed) => app.notebook().edit_note(&snapshot, placed, kept),
            }
            text.set(typed);
            app.dispatch(Action::NotebookChanged);
        })
    };
    let close_with = |text: String| {
        let write = write.clone();
        app.callback(move |_: MouseEvent| {
            write.emit(text.clone());
            Action::CloseDialog
        })
    };
    html! {
        <Modal
            title={format!("Note on {}", labels.describe(&anchor, zone))}
            on_confirm={app.callback(|()| Action::CloseDialog)}
        >
            <div class="form writing">
                <TextArea label="Text" value={(*text).clone()} on_input={&write} />
                <div class="buttons">
                    <button class="primary" onclick={app.on_click(Action::CloseDialog)}>
                        { "Save note" }
                    </button>
                    if *text != original {
                        <button onclick={close_with(original.clone())}>
                            { "Discard changes" }
                        </button>
                    }
                    if !original.is_empty() {
                        <button onclick={close_with(String::new())}>{ "Delete" }</button>
                    }
                    <span class="dim">{ "Escape saves it too." }</span>
                </div>
            </div>
        </Modal>
    }
}
