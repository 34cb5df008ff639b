//! Writing a file from a dialog.

use std::rc::Rc;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use yew::prelude::*;

use crate::engine::base::{Error, Result};
use crate::ui::app::{App, use_app};
use crate::ui::hooks::Spawned;
use crate::ui::providers::use_query_error;
use crate::ui::state::Action;

#[derive(Clone)]
enum SavingState {
    Idle,
    /// Closing the dialog drops the work, which cancels it.
    Writing {
        _work: Rc<Spawned>,
    },
    Failed(Error),
}

/// The dialog closes once the file is written. After an error it stays as it is, and says what went
/// wrong.
#[derive(Clone)]
pub struct Saving {
    app: App,
    state: UseStateHandle<SavingState>,
}

#[hook]
pub fn use_saving() -> Saving {
    Saving { app: use_app(), state: use_state(|| SavingState::Idle) }
}

impl Saving {
    pub fn start(&self, writing: LocalBoxFuture<'static, Result<()>>) {
        let app = self.app.clone();
        let state = self.state.setter();
        let work = writing.map(move |written| match written {
            Ok(()) => app.dispatch(Action::CloseDialog),
            Err(error) => state.set(SavingState::Failed(error)),
        });
        self.state.set(SavingState::Writing { _work: Rc::new(Spawned::new(work.boxed_local())) });
    }

    pub fn status(&self) -> Html {
        match &*self.state {
            SavingState::Idle => Html::default(),
            SavingState::Writing { .. } => {
                html! { <span class="dim">{ "Writing… Close this dialog to cancel." }</span> }
            }
            SavingState::Failed(error) => problem(error),
        }
    }
}

pub fn problem(error: &Error) -> Html {
    html! { <p class="error" role="alert">{ &error.message }</p> }
}

/// While the query in the box is bad, the page shows an earlier result, and that is not what was
/// asked for.
#[hook]
pub fn use_query_problem() -> Option<Error> {
    let error = use_query_error();
    error.map(|error| Error::new(format!("{} Mend or clear the query first.", error.message)))
}
