//! Hooks that the panels share.

use std::rc::Rc;

use futures::FutureExt;
use futures::future::{AbortHandle, LocalBoxFuture, abortable};
use gloo::timers::callback::Interval;
use wasm_bindgen::prelude::*;
use web_sys::{Element, ResizeObserver};
use yew::prelude::*;

use super::app::App;
use crate::engine::base::{Error, Result};

#[hook]
pub fn use_app() -> App {
    use_context().expect_throw("every panel is inside the app")
}

/// The result of work in the workers. While newer work runs, it is still that of the last.
pub struct Outcome<T> {
    pub value: Option<Rc<T>>,
    pub error: Option<Error>,
    pub pending: bool,
}

/// Runs until it is dropped.
pub struct Task(AbortHandle);

impl Task {
    pub fn spawn(work: LocalBoxFuture<'static, ()>) -> Self {
        let (work, handle) = abortable(work);
        wasm_bindgen_futures::spawn_local(work.map(drop));
        Self(handle)
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.0.abort();
    }
}

/// Runs `work` whenever `inputs` change, and cancels the run before.
#[hook]
pub fn use_work<I, T, F>(inputs: I, work: impl FnOnce(I) -> F) -> Outcome<T>
where
    I: Clone + PartialEq + 'static,
    T: 'static,
    F: Future<Output = Result<T>> + 'static,
{
    let done = use_state(|| None::<(Rc<()>, Result<Rc<T>>)>);
    let running = use_memo(inputs, |inputs| {
        let (work, done, run) = (work(inputs.clone()), done.setter(), Rc::new(()));
        (
            run.clone(),
            Task::spawn(
                async move { done.set(Some((run, work.await.map(Rc::new)))) }.boxed_local(),
            ),
        )
    });
    let pending = !done.as_ref().is_some_and(|(run, _)| Rc::ptr_eq(run, &running.0));
    let result = done.as_ref().map(|(_, result)| result.clone());
    Outcome {
        value: result.clone().and_then(Result::ok),
        error: result.and_then(Result::err).filter(|_| !pending),
        pending,
    }
}

/// Draws the component again and again, for a figure that changes too often to be state.
#[hook]
pub fn use_polling() {
    let redraw = use_force_update();
    use_memo((), |()| Interval::new(250, move || redraw.force_update()));
}

/// The width and height of an element that is there from the first render on.
#[hook]
pub fn use_size(node: &NodeRef) -> (f64, f64) {
    let size = use_state_eq(|| (0.0, 0.0));
    let setter = size.setter();
    use_effect_with(node.clone(), move |node| {
        let watching = node.cast::<Element>().and_then(|element| {
            let measured = element.clone();
            let measure = Closure::<dyn Fn()>::new(move || {
                setter
                    .set((f64::from(measured.client_width()), f64::from(measured.client_height())))
            });
            let observer = ResizeObserver::new(measure.as_ref().unchecked_ref()).ok()?;
            observer.observe(&element);
            Some((observer, measure))
        });
        move || watching.into_iter().for_each(|(observer, _)| observer.disconnect())
    });
    *size
}
