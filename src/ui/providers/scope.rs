//! The records that the page is about: those that have been read, less the hidden sources, within
//! the time range.

use std::cell::{Cell, RefCell};
use std::pin::pin;
use std::rc::Rc;

use futures::channel::mpsc;
use futures::future::{Either, select};
use futures::{FutureExt, StreamExt};
use gloo::timers::future::TimeoutFuture;
use wasm_bindgen::UnwrapThrowExt;
use wasm_bindgen_futures::spawn_local;
use yew::html::ChildrenProps;
use yew::prelude::*;

use crate::engine::report::Investigation;
use crate::engine::session::{Host, SavedReport, Scope, Session, Snapshot};
use crate::ui::app::{App, use_app, use_selector};
use crate::ui::hooks::Spawned;
use crate::ui::state::Action;

/// The pause between two snapshots of a load doubles each time, because each costs more to show.
const FIRST_PAUSE_MS: u32 = 600;
const LONGEST_PAUSE_MS: u32 = 2400;
/// How long a load rests while its first rows are drawn.
const FIRST_ROWS_MS: u32 = 50;
/// A worker that keeps dying is killed by its input, and reading that again would not help.
const MOST_RECOVERIES: u32 = 3;

#[hook]
pub fn use_scope() -> Rc<Scope> {
    use_context().expect_throw("every component is inside the scope's provider")
}

#[component]
pub fn ScopeProvider(ChildrenProps { children }: &ChildrenProps) -> Html {
    let app = use_app();
    let hidden = use_selector(|state| state.hidden.clone());
    let range = use_selector(|state| state.range);
    let snapshot = use_state(|| app.session().snapshot());
    use_memo((), |()| Spawned::new(follow_loads(app.session(), snapshot.setter()).boxed_local()));
    use_memo((), |()| recover_from_crashes(app.clone()));
    use_saved_views(&snapshot);

    let scope = Rc::new(Scope { hidden, range, ..Scope::all((*snapshot).clone()) });
    html! {
        <ContextProvider<Rc<Scope>> context={scope}>
            { children.clone() }
        </ContextProvider<Rc<Scope>>>
    }
}

/// Shows what has been read: at once when the first records or the last arrive, and otherwise now
/// and then.
async fn follow_loads(session: Rc<Session>, shown: UseStateSetter<Rc<Snapshot>>) {
    let (sender, mut changes) = mpsc::channel(0);
    let sender = RefCell::new(sender);
    session.loader.on_change(move || {
        // A full channel refuses more, so any number of changes count as one.
        sender.borrow_mut().try_send(()).ok();
    });

    let mut pause_ms = FIRST_PAUSE_MS;
    // While this is held, the load gives way to fetching and drawing its first rows.
    let mut giving_way = None;
    loop {
        let snapshot = session.snapshot();
        shown.set(snapshot.clone());
        if snapshot.complete {
            pause_ms = FIRST_PAUSE_MS;
            giving_way = None;
            changes.next().await;
            continue;
        }

        let awaits_first_records = snapshot.blocks.is_empty();
        // It gives way only during the first pause, since a first block may hold no record.
        if awaits_first_records && pause_ms == FIRST_PAUSE_MS {
            giving_way = Some(session.scheduler.make_way());
        } else if giving_way.is_some() {
            TimeoutFuture::new(FIRST_ROWS_MS).await;
            giving_way = None;
        }

        let first_or_last_records = pin!(async {
            while session.loader.is_loading() {
                if awaits_first_records && session.loader.has_records() {
                    break;
                }
                changes.next().await;
            }
        });
        if let Either::Right(_) = select(first_or_last_records, TimeoutFuture::new(pause_ms)).await
        {
            pause_ms = (pause_ms * 2).min(LONGEST_PAUSE_MS);
            giving_way = None;
        }
    }
}

#[derive(Default)]
struct SeenReports(Vec<Rc<Investigation>>);

impl SeenReports {
    /// Returns whether the report is new.
    fn insert(&mut self, report: &Rc<Investigation>) -> bool {
        let is_new = !self.0.iter().any(|seen| Rc::ptr_eq(seen, report));
        if is_new {
            self.0.push(report.clone());
        }
        is_new
    }
}

/// Opens each report on the view that it was saved with.
#[hook]
fn use_saved_views(snapshot: &Rc<Snapshot>) {
    let app = use_app();
    let with_search = use_mut_ref(SeenReports::default);
    let with_hidden_sources = use_mut_ref(SeenReports::default);
    use_effect_with(snapshot.clone(), move |snapshot| {
        for SavedReport { investigation, sources } in &snapshot.reports {
            if with_search.borrow_mut().insert(investigation) {
                app.dispatch(Action::Restore(investigation.clone()));
            }
            // Its sources can be hidden only once they have all come.
            if snapshot.complete && with_hidden_sources.borrow_mut().insert(investigation) {
                let hidden = sources.iter().filter(|(name, _)| investigation.hidden.contains(name));
                app.dispatch(Action::HideSources(hidden.map(|(_, id)| *id).collect()));
            }
        }
    });
}

/// Reads again what a worker held when it died.
fn recover_from_crashes(app: App) {
    let pool = app.workspace.pool.clone();
    // They are counted for each worker, since one cause may kill them all at once.
    let deaths = vec![Cell::new(0); pool.spare_worker() + 1];
    pool.on_death(move |worker, cause| {
        deaths[worker].set(deaths[worker].get() + 1);
        let recovers = deaths[worker].get() <= MOST_RECOVERIES;
        let outcome = if recovers {
            "It was replaced, and its files are being read again."
        } else {
            "That keeps happening: remove the last source, or reload the page."
        };
        app.dispatch(Action::Notify(format!("A worker crashed ({cause}). {outcome}")));
        if recovers {
            spawn_local(app.session().loader.recover(worker));
        }
    });
}
