//! Keeping the page in step with what the workers have read.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures::channel::mpsc;
use futures::future::{Either, select};
use futures::{FutureExt, StreamExt};
use gloo::timers::future::TimeoutFuture;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::hooks::Task;
use super::state::{Action, State};
use super::workspace::Workspace;
use crate::engine::report::Investigation;
use crate::engine::session::{Host, SavedReport, Session, Snapshot};

/// The pause between two looks at a load doubles from the first to the last, because each look costs more.
const PAUSES_MS: (u32, u32) = (600, 2400);
/// How long a load rests while its first rows are drawn.
const FIRST_ROWS_MS: u32 = 50;
/// A worker that keeps dying is killed by its input, and reading that again would not help.
const MOST_RECOVERIES: u32 = 3;

/// What has been read so far: at once when the first records or the last arrive, and otherwise now and then.
#[hook]
pub fn use_snapshot(session: &Rc<Session>) -> Rc<Snapshot> {
    let snapshot = use_state(|| session.snapshot());
    let (session, setter) = (session.clone(), snapshot.setter());
    use_memo((), |()| Task::spawn(follow(session, setter).boxed_local()));
    (*snapshot).clone()
}

async fn follow(session: Rc<Session>, show: UseStateSetter<Rc<Snapshot>>) {
    // A full channel refuses more, so any number of changes count as one.
    let (changed, mut changes) = mpsc::channel(0);
    let changed = RefCell::new(changed);
    session.loader.on_change(move || _ = changed.borrow_mut().try_send(()));
    let (mut pause, mut way) = (PAUSES_MS.0, None);
    loop {
        let snapshot = session.snapshot();
        show.set(snapshot.clone());
        if snapshot.complete {
            (pause, way) = (PAUSES_MS.0, None);
            changes.next().await;
            continue;
        }
        // Only for the first pause, since a first block may hold no record.
        if snapshot.blocks.is_empty() && pause == PAUSES_MS.0 {
            way = Some(session.scheduler.make_way());
        } else if let Some(_way) = way.take() {
            TimeoutFuture::new(FIRST_ROWS_MS).await;
        }
        let news = async {
            while session.loader.is_loading()
                && !(snapshot.blocks.is_empty() && session.loader.has_records())
            {
                changes.next().await;
            }
        };
        if let Either::Right(_) = select(std::pin::pin!(news), TimeoutFuture::new(pause)).await {
            (pause, way) = ((pause * 2).min(PAUSES_MS.1), None);
        }
    }
}

/// Opens each report on the view that it was saved with.
#[hook]
pub fn use_saved_views(snapshot: &Rc<Snapshot>, dispatcher: UseReducerDispatcher<State>) {
    // The reports whose searches have been restored, and those whose sources have all come and been hidden.
    let searched = use_mut_ref(Vec::<Rc<Investigation>>::new);
    let hidden = use_mut_ref(Vec::<Rc<Investigation>>::new);
    use_effect_with(snapshot.clone(), move |snapshot| {
        for SavedReport { investigation, sources } in &snapshot.reports {
            let is_new = |seen: &RefCell<Vec<Rc<Investigation>>>| {
                let is_new =
                    !seen.borrow().iter().any(|earlier| Rc::ptr_eq(earlier, investigation));
                if is_new {
                    seen.borrow_mut().push(investigation.clone());
                }
                is_new
            };
            if is_new(&searched) {
                dispatcher.dispatch(Action::Restore(investigation.clone()));
            }
            if snapshot.complete && is_new(&hidden) {
                let named = sources.iter().filter(|(name, _)| investigation.hidden.contains(name));
                dispatcher.dispatch(Action::Hide(named.map(|(_, id)| *id).collect(), true));
            }
        }
    });
}

/// Reads again what a worker held when it died.
#[hook]
pub fn use_recovery(workspace: &Workspace, dispatcher: UseReducerDispatcher<State>) {
    use_memo(workspace.clone(), |Workspace { session, pool, .. }| {
        // Counted for each worker, since one cause may kill them all at once.
        let (session, deaths) = (session.clone(), vec![Cell::new(0); pool.workers()]);
        pool.on_death(move |worker, cause| {
            let recovers = deaths[worker].replace(deaths[worker].get() + 1) < MOST_RECOVERIES;
            let outcome = if recovers {
                "It was replaced, and its files are being read again."
            } else {
                "That keeps happening: remove the last source, or reload the page."
            };
            dispatcher.dispatch(Action::Notice(format!("A worker crashed ({cause}). {outcome}")));
            recovers.then(|| spawn_local(session.loader.recover(worker)));
        });
    });
}
