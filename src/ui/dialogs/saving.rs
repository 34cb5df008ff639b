//! Writing a file from a dialog.

use std::rc::Rc;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use yew::prelude::*;

use crate::engine::base::{Error, Result};
use crate::ui::app::App;
use crate::ui::hooks::Task;
use crate::ui::state::Action;
use crate::ui::widgets::span;

#[derive(Clone)]
enum Stage {
    Idle,
    /// Closing the dialog drops the task, which cancels it.
    Writing {
        _task: Rc<Task>,
    },
    Failed(Error),
}

/// The dialog closes once the file is written. After an error it stays as it is, and says what went wrong.
#[derive(Clone)]
pub struct Saving {
    stage: UseStateHandle<Stage>,
    close: Callback<()>,
}

#[hook]
pub fn use_saving(app: &App) -> Saving {
    Saving { stage: use_state(|| Stage::Idle), close: app.act(Action::Dialog(None)) }
}

impl Saving {
    pub fn start(&self, writing: LocalBoxFuture<'static, Result<()>>) {
        let (set_stage, close) = (self.stage.setter(), self.close.clone());
        let work = writing.map(move |written| match written {
            Ok(()) => close.emit(()),
            Err(error) => set_stage.set(Stage::Failed(error)),
        });
        self.stage.set(Stage::Writing { _task: Rc::new(Task::spawn(work.boxed_local())) });
    }

    pub fn status(&self) -> Html {
        match &*self.stage {
            Stage::Idle => Html::default(),
            Stage::Writing { .. } => span("dim", "Writing… Close this dialog to cancel."),
            Stage::Failed(error) => problem(error),
        }
    }
}

pub fn problem(error: &Error) -> Html {
    html! { <p class="error" role="alert">{&error.message}</p> }
}

/// While the query in the box is bad, the page shows an earlier result, and that is not what was asked for.
pub fn query_problem(app: &App) -> Option<Error> {
    let error = app.error.as_ref()?;
    Some(Error::new(format!("{} Mend or clear the query first.", error.message)))
}
