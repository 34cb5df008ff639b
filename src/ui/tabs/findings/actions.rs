//! What the user can do with a finding: add it to the notes, or dismiss it.

use std::rc::Rc;

use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::engine::analysis::findings::Finding;
use crate::engine::notebook::NoteSubject;
use crate::engine::query::jobs::Rows;
use crate::engine::session::Snapshot;
use crate::ui::app::{App, use_app};
use crate::ui::browser;
use crate::ui::providers::{use_notes, use_scope};
use crate::ui::state::{Action, Dialog, Dismissal, EditedNote};
use crate::ui::widgets::{Icon, IconButton, single_click};

/// A note quotes only the start of its record.
const NOTED_BYTES: usize = 1000;

#[derive(Properties, PartialEq)]
pub struct FindingActionsProps {
    /// The worst first.
    pub occurrences: Vec<Finding>,
}

#[component]
pub fn FindingActions(FindingActionsProps { occurrences }: &FindingActionsProps) -> Html {
    let app = use_app();
    let snapshot = use_scope().snapshot.clone();
    let notes = use_notes();
    let worst = &occurrences[0];

    // The id of a finding's note starts with its own, so the note is known however it is edited.
    let note = notes.iter().find(|placed| placed.note.id.starts_with(&worst.id));
    let (note_label, on_note) = match note {
        Some(placed) => {
            let edit = Action::OpenDialog(Dialog::Note(EditedNote::Existing(placed.clone())));
            ("Edit its note", app.on_click(edit))
        }
        None => {
            let (app, worst) = (app.clone(), worst.clone());
            let add = move |_| spawn_local(add_note(app.clone(), snapshot.clone(), worst.clone()));
            ("Add to the notes", Callback::from(add))
        }
    };

    let ids = occurrences.iter().map(|finding| finding.id.clone()).collect();
    let dismissal = Dismissal { title: worst.title.clone(), ids };
    let on_dismiss = app.callback(move |_| {
        pass_focus_on();
        Action::DismissFindings(dismissal.clone())
    });
    html! {
        <span class="actions">
            <button
                class={classes!("quiet", "square", note.map(|_| "has-note"))}
                aria-label={note_label}
                data-tip={note_label}
                onclick={single_click(on_note)}
            >
                { Icon::Note.html() }
            </button>
            <IconButton
                icon={Icon::Close}
                label="Dismiss this finding"
                onclick={single_click(on_dismiss)}
            />
        </span>
    }
}

/// The entry that has the focus is about to go, so the next one takes it, or else the panel.
fn pass_focus_on() {
    let next = browser::element(".entry:has(> .actions :focus) + .entry > .finding > summary");
    if let Some(next) = next.or_else(|| browser::element("[role=tabpanel]")) {
        next.focus().ok();
    }
}

/// The note goes on the finding's most telling record.
async fn add_note(app: App, snapshot: Rc<Snapshot>, finding: Finding) {
    let Some(evidence) = finding.evidence.first() else { return };
    let job = Rows::clipped_to(NOTED_BYTES);
    let row = app.session().record(&snapshot, evidence.pointer.id, job).await;
    let Ok(Some(row)) = row else {
        app.dispatch(Action::Notify("The finding's record cannot be read.".to_owned()));
        return;
    };
    let mut text = finding.title.clone();
    if let Some(suspect) = finding.suspects.first() {
        text += &format!("\nSuspect: {}. {}", suspect.name, suspect.why);
    }
    let id = format!("{}-{:08x}", finding.id, browser::random() as u32);
    app.notebook().add_note(&snapshot, id, &NoteSubject::of_row(&row), text);
    app.dispatch(Action::NotebookChanged);
}
