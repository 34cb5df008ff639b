//! Hooks for work that takes time, and for measuring elements.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures::FutureExt;
use futures::future::{AbortHandle, LocalBoxFuture, abortable};
use gloo::timers::callback::Interval;
use wasm_bindgen::prelude::*;
use web_sys::{Element, ResizeObserver};
use yew::prelude::*;

use crate::engine::base::{Error, Result};
use crate::engine::session::Scope;

/// Often enough for a progress bar to look alive.
const POLLING_MS: u32 = 250;

/// A future that runs until this is dropped.
pub struct Spawned(AbortHandle);

impl Spawned {
    pub fn new(work: LocalBoxFuture<'static, ()>) -> Self {
        let (work, handle) = abortable(work);
        wasm_bindgen_futures::spawn_local(work.map(drop));
        Self(handle)
    }
}

impl Drop for Spawned {
    fn drop(&mut self) {
        self.0.abort();
    }
}

/// The result of [`use_work`]. While newer work runs, `value` is still that of the last.
pub struct Outcome<T> {
    pub value: Option<Rc<T>>,
    pub error: Option<Error>,
    pub pending: bool,
}

impl<T> Outcome<T> {
    /// The value, unless it is that of earlier inputs.
    pub fn current(&self) -> Option<&Rc<T>> {
        if self.pending { None } else { self.value.as_ref() }
    }
}

struct Finished<T> {
    run: u32,
    result: Result<Rc<T>>,
}

/// Runs `work` whenever `inputs` change, and cancels the run before. Work that cannot start yet
/// awaits [`futures::future::pending`].
#[hook]
pub fn use_work<I, T, F>(inputs: I, work: impl FnOnce(I) -> F) -> Outcome<T>
where
    I: Clone + PartialEq + 'static,
    T: 'static,
    F: Future<Output = Result<T>> + 'static,
{
    let finished = use_state(|| None::<Finished<T>>);
    let latest_run = use_mut_ref(|| 0);
    use_memo(inputs, |inputs| {
        *latest_run.borrow_mut() += 1;
        let run = *latest_run.borrow();
        let work = work(inputs.clone());
        let finished = finished.setter();
        let report = async move {
            let result = work.await.map(Rc::new);
            finished.set(Some(Finished { run, result }));
        };
        Spawned::new(report.boxed_local())
    });

    let Some(Finished { run, result }) = &*finished else {
        return Outcome { value: None, error: None, pending: true };
    };
    let pending = *run != *latest_run.borrow();
    match result {
        Ok(value) => Outcome { value: Some(value.clone()), error: None, pending },
        Err(_) if pending => Outcome { value: None, error: None, pending },
        Err(error) => Outcome { value: None, error: Some(error.clone()), pending },
    }
}

/// One question about records that may grow.
struct Question {
    /// The records on which it was last put.
    scope: RefCell<Scope>,
    is_running: Cell<bool>,
    is_answered: Cell<bool>,
}

/// [`use_work`] on the records of `scope`. Growth cancels no run, or slow work would never end, and
/// the last answer counts as current until the next is there.
#[hook]
pub fn use_live_work<I, T, F>(
    scope: &Scope,
    inputs: I,
    work: impl FnOnce(Scope, I) -> F,
) -> Outcome<T>
where
    I: Clone + PartialEq + 'static,
    T: 'static,
    F: Future<Output = Result<T>> + 'static,
{
    let question = use_memo((scope.edition(), inputs.clone()), |_| Question {
        scope: RefCell::new(scope.clone()),
        is_running: Cell::new(false),
        is_answered: Cell::new(false),
    });
    if !question.is_running.get() {
        question.scope.replace(scope.clone());
    }
    let asked = question.scope.borrow().clone();
    let outcome = use_work((asked, inputs), |(asked, inputs)| {
        let question = question.clone();
        question.is_running.set(true);
        work(asked, inputs).inspect(move |result| {
            question.is_running.set(false);
            question.is_answered.set(result.is_ok());
        })
    });
    Outcome { pending: outcome.pending && !question.is_answered.get(), ..outcome }
}

/// Draws the component again and again, for a figure that changes too often to be state.
#[hook]
pub fn use_polling() {
    let redraw = use_force_update();
    use_memo((), |()| Interval::new(POLLING_MS, move || redraw.force_update()));
}

/// In pixels.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Size {
    pub width: f64,
    pub height: f64,
}

/// The size of an element that is there from the first render on. It is zero until it is measured.
#[hook]
pub fn use_size(node: &NodeRef) -> Size {
    let size = use_state_eq(Size::default);
    let setter = size.setter();
    use_effect_with(node.clone(), move |node| {
        let observer = node.cast().and_then(|element| SizeObserver::new(element, setter));
        move || drop(observer)
    });
    *size
}

struct SizeObserver {
    observer: ResizeObserver,
    /// The browser may call it for as long as the observer is connected.
    _measure: Closure<dyn Fn()>,
}

impl SizeObserver {
    fn new(element: Element, size: UseStateSetter<Size>) -> Option<Self> {
        let measured = element.clone();
        let measure = Closure::<dyn Fn()>::new(move || {
            let width = f64::from(measured.client_width());
            let height = f64::from(measured.client_height());
            size.set(Size { width, height });
        });
        let observer = ResizeObserver::new(measure.as_ref().unchecked_ref()).ok()?;
        observer.observe(&element);
        Some(Self { observer, _measure: measure })
    }
}

impl Drop for SizeObserver {
    fn drop(&mut self) {
        self.observer.disconnect();
    }
}
