//! The Notes tab: the investigation's title, summary and notes.

use yew::prelude::*;

use crate::engine::notebook::{Placed, PlacedNote};
use crate::ui::app::{use_app, use_query, use_selector, use_zone};
use crate::ui::labels::use_source_labels;
use crate::ui::providers::use_notes;
use crate::ui::state::{Action, Dialog, EditedNote};
use crate::ui::widgets::{Icon, Labelled, TextArea, TextInput};

const INVITATION: &str = "No notes yet. Open a record or select a time range, then press b. \
    Notes are kept in this browser, and go into reports.";

#[component]
pub fn NotesTab() -> Html {
    let notes = use_notes();
    let also_written = use_selector(|state| state.desk.also_written.clone());
    html! {
        <div class="notes form">
            <TitleAndSummary />
            if notes.is_empty() { <p class="dim">{ INVITATION }</p> }
            <ul>for placed in notes.iter() { <NoteItem placed={placed.clone()} /> }</ul>
            if !also_written.is_empty() {
                <details>
                    <summary>{ "Other titles and summaries of these logs" }</summary>
                    for text in &also_written { <p class="prose dim">{ text }</p> }
                </details>
            }
        </div>
    }
}

/// The report's dialog asks for these too.
#[component]
pub fn TitleAndSummary() -> Html {
    let app = use_app();
    let title = use_selector(|state| state.desk.title.clone());
    let summary = use_selector(|state| state.desk.summary.clone());
    html! {
        <>
            <Labelled label="Title">
                <TextInput
                    label="Title"
                    placeholder="What happened, in a line"
                    value={title}
                    on_input={app.callback(Action::SetTitle)}
                />
            </Labelled>
            <Labelled label="Summary">
                <TextArea
                    label="Summary"
                    placeholder="What a colleague should know first"
                    value={summary}
                    on_input={app.callback(Action::SetSummary)}
                />
            </Labelled>
        </>
    }
}

#[derive(Properties, PartialEq)]
struct NoteItemProps {
    placed: PlacedNote,
}

#[component]
fn NoteItem(NoteItemProps { placed }: &NoteItemProps) -> Html {
    let app = use_app();
    let query = use_query();
    let subject = use_source_labels().describe(&placed.note.on, use_zone());
    let go_there = match placed.placed {
        Placed::OnRange => Some(app.show_on_click(query.text(), placed.note.on.span())),
        Placed::OnRecord(record) => Some(app.on_click(Action::Select(record))),
        Placed::Nowhere => None,
    };
    let edit = Action::OpenDialog(Dialog::Note(EditedNote::Existing(placed.clone())));
    html! {
        <li>
            <div class="buttons">
                { Icon::Note.html() }
                if let Some(onclick) = go_there {
                    <button class="link" {onclick}>{ subject }</button>
                } else {
                    <span class="dim">
                        { format!("{subject}: that record is not in the open logs") }
                    </span>
                }
                <button class="quiet" onclick={app.on_click(edit)}>{ "Edit" }</button>
            </div>
            <p class="prose">{ &placed.note.text }</p>
        </li>
    }
}
