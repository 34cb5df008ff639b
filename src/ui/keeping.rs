//! Keeping the page in step with the notebook, which other tabs write to as well.

use std::rc::Rc;

use gloo::events::EventListener;
use yew::prelude::*;

use super::hooks::use_work;
use super::state::{Action, State};
use super::workspace::Workspace;
use crate::engine::notebook::PlacedNote;
use crate::engine::session::Snapshot;

const REFUSED: &str = "This browser refuses to store your notes, so a reload would lose them. Save a report to keep them.";

/// Counts the changes to the storage.
#[derive(Default, PartialEq)]
struct Changes(u32);

impl Reducible for Changes {
    type Action = ();

    fn reduce(self: Rc<Self>, (): ()) -> Rc<Self> {
        Rc::new(Self(self.0 + 1))
    }
}

/// The notes about the open logs, and what to call when one has been written.
#[hook]
pub fn use_notebook(
    workspace: &Workspace,
    state: &UseReducerHandle<State>,
    snapshot: &Rc<Snapshot>,
) -> (Rc<Vec<PlacedNote>>, Callback<()>) {
    let changes = use_reducer(Changes::default);
    let changed = use_callback(changes.dispatcher(), |(), changes| changes.dispatch(()));
    use_memo(changed.clone(), |changed| {
        let changed = changed.clone();
        EventListener::new(&gloo::utils::window(), "storage", move |_| changed.emit(()))
    });

    let Workspace { session, notebook, .. } = workspace.clone();
    let notes = use_work((snapshot.clone(), changes.0), |(snapshot, _)| async move {
        // Finding their records would compete with a load, at each look at it.
        if !snapshot.complete {
            return futures::future::pending().await;
        }
        Ok(notebook.notes(&session, &snapshot).await)
    });

    // Reading the notes takes over what the first release stored, so the desk is read again after it.
    let inputs =
        (snapshot.clone(), changes.0, notes.pending, state.desk.clone(), state.kept_desk.clone());
    let (notebook, dispatcher) = (workspace.notebook.clone(), state.dispatcher());
    use_effect_with(inputs, move |(snapshot, .., desk, kept)| {
        notebook.keep_desk(snapshot, kept, desk);
        let has_logs = snapshot.open_sources().next().is_some();
        // What is typed before any log has come waits for one.
        if has_logs || desk == kept {
            let kept = Box::new(notebook.desk(snapshot));
            dispatcher.dispatch(Action::Recall { seen: Box::new(desk.clone()), kept });
        }
    });
    let dispatcher = state.dispatcher();
    use_effect_with(workspace.storage.has_refused(), move |has_refused| {
        if *has_refused {
            dispatcher.dispatch(Action::Notice(REFUSED.to_owned()));
        }
    });
    (notes.value.unwrap_or_default(), changed)
}
