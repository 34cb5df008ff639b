//! The notes about the open logs. This keeps the page in step with the notebook, which other tabs
//! write to as well.

use std::rc::Rc;

use futures::future::pending;
use gloo::events::EventListener;
use wasm_bindgen::UnwrapThrowExt;
use yew::html::ChildrenProps;
use yew::prelude::*;

use super::use_scope;
use crate::engine::notebook::PlacedNote;
use crate::engine::session::{Scope, Snapshot};
use crate::ui::app::{use_app, use_selector};
use crate::ui::hooks::use_live_work;
use crate::ui::state::Action;

const REFUSED: &str = "This browser refuses to store your notes, so a reload would lose them. \
    Save a report to keep them.";

type PlacedNotes = Rc<Vec<PlacedNote>>;

#[hook]
pub fn use_notes() -> Rc<Vec<PlacedNote>> {
    use_context::<PlacedNotes>().expect_throw("every component is inside the notes' provider")
}

#[component]
pub fn NotesProvider(ChildrenProps { children }: &ChildrenProps) -> Html {
    let app = use_app();
    let snapshot = use_scope().snapshot.clone();
    let version = use_selector(|state| state.notebook_version);
    use_memo((), |()| {
        let app = app.clone();
        EventListener::new(&gloo::utils::window(), "storage", move |_| {
            app.dispatch(Action::NotebookChanged);
        })
    });

    let everything = Scope::all(snapshot.clone());
    let notes = use_live_work(&everything, version, |Scope { snapshot, .. }, _| {
        let app = app.clone();
        async move {
            // Finding the notes' records in every snapshot of a load would slow it down.
            if !snapshot.complete {
                return pending().await;
            }
            Ok(app.notebook().notes(&app.session(), &snapshot).await)
        }
    });
    use_stored_desk(snapshot.clone(), version, notes.pending);
    // It adds to the desk that is stored for these logs, so it waits until that has been read.
    let is_ready = snapshot.complete && !notes.pending && snapshot.open_sources().next().is_some();
    let used = use_mut_ref(Rc::default);
    use_effect_with(is_ready.then(|| snapshot.setup.clone()), {
        let app = app.clone();
        move |setup| {
            if let Some(setup) = setup
                && used.replace(setup.clone()) != *setup
            {
                app.dispatch(Action::UseSetup(setup.clone()));
            }
        }
    });
    use_effect_with(app.workspace.storage.has_refused(), move |has_refused| {
        if *has_refused {
            app.dispatch(Action::Notify(REFUSED.to_owned()));
        }
    });

    let notes = notes.value.unwrap_or_default();
    html! {
        <ContextProvider<PlacedNotes> context={notes}>
            { children.clone() }
        </ContextProvider<PlacedNotes>>
    }
}

/// Writes the user's changes to the desk, and reads back what is stored. Reading the notes migrates
/// what older versions stored, so the desk is read again after that.
#[hook]
fn use_stored_desk(snapshot: Rc<Snapshot>, version: u32, is_reading_notes: bool) {
    let app = use_app();
    let desk = use_selector(|state| state.desk.clone());
    let stored = use_selector(|state| state.stored_desk.clone());
    let inputs = (snapshot, desk, stored, version, is_reading_notes);
    use_effect_with(inputs, move |(snapshot, desk, stored, ..)| {
        app.notebook().keep_desk(snapshot, stored, desk);
        let has_logs = snapshot.open_sources().next().is_some();
        // What is typed before any log has come waits for one.
        if has_logs || desk == stored {
            app.dispatch(Action::DeskStored {
                written: Box::new(desk.clone()),
                stored: Box::new(app.notebook().desk(snapshot)),
            });
        }
    });
}
