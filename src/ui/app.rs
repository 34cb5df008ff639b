//! The root: it joins the state to the session, and gives both to the panels.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use yew::prelude::*;

use super::browser::{address, history};
use super::hooks::use_work;
use super::keeping::use_notebook;
use super::loading::{use_recovery, use_saved_views, use_snapshot};
use super::shell::Shell;
use super::state::{Action, Removal, Scrolled, State, Tab};
use super::workspace::Workspace;
use crate::engine::analysis::findings::{Diagnosis, Severity};
use crate::engine::base::limits::MIB;
use crate::engine::base::time::{Duration, Instant, MILLISECOND, Span, Zone};
use crate::engine::base::{Error, SourceId};
use crate::engine::notebook::{Notebook, PlacedNote};
use crate::engine::query::jobs::{Census, Matches};
use crate::engine::query::{Query, Search};
use crate::engine::session::{Priority, Scope, Session, Snapshot, View, analysis, census};

/// Up to this much input, findings come soon enough to be waited for. With more, the records are shown first.
const QUICK_INPUT_BYTES: u64 = 32 * MIB as u64;
/// How soon a search shows its first matches, and how often more of them.
const FIRST_MATCHES_MS: f64 = 80.0;
const MORE_MATCHES_MS: f64 = 500.0;

#[derive(Clone, PartialEq)]
pub struct App {
    pub workspace: Workspace,
    pub state: UseReducerHandle<State>,
    pub scope: Rc<Scope>,
    /// The last query that made sense.
    pub query: Rc<Query>,
    pub error: Option<Error>,
    pub view: Option<Rc<View>>,
    /// While the view is being worked out, the share that is done.
    pub searching: Option<f64>,
    pub census: Option<Rc<Census>>,
    pub diagnosis: Option<Rc<Diagnosis>>,
    pub diagnosis_error: Option<Error>,
    pub notes: Rc<Vec<PlacedNote>>,
    /// Reads the notes again, after one has been written.
    pub reread_notes: Callback<()>,
    pub scrolled: Rc<RefCell<Scrolled>>,
}

impl App {
    pub fn session(&self) -> Rc<Session> {
        self.workspace.session.clone()
    }

    pub fn zone(&self) -> Zone {
        self.state.zone
    }

    pub fn notebook(&self) -> &Notebook {
        &self.workspace.notebook
    }

    pub fn show<E: 'static>(&self, query: impl Into<String>, range: Option<Span>) -> Callback<E> {
        self.act(Action::Show(Search { query: query.into(), range }))
    }

    /// When `span` starts, in the layout `clock` and with its year unless that is the present one, and how long it is.
    pub fn start_and_length(&self, span: Span, clock: &str) -> String {
        let now = Instant::EPOCH + Duration::millis(js_sys::Date::now() as i64);
        let year = |time| self.zone().format(time, "%Y");
        let date = if year(span.start) == year(now) { "%b %d" } else { "%Y-%m-%d" };
        let start = self.zone().format(span.start, &format!("{date} {clock}"));
        let length = format!("+ {}", span.length()).replace(' ', "\u{a0}");
        if span.length() < MILLISECOND { start } else { format!("{start} {length}") }
    }

    pub fn act<E: 'static>(&self, action: Action) -> Callback<E> {
        let dispatcher = self.state.dispatcher();
        Callback::from(move |_| dispatcher.dispatch(action.clone()))
    }

    /// With a `label`, the page offers to undo it.
    pub fn remove(&self, sources: Vec<SourceId>, label: Option<String>) -> Callback<MouseEvent> {
        let (session, dispatcher) = (self.session(), self.state.dispatcher());
        Callback::from(move |click: MouseEvent| {
            // The second half of a double click lands on whatever has moved up into the button's place.
            if click.detail() > 1 {
                return;
            }
            dispatcher.dispatch(Action::Removed(Removal {
                label: label.clone(),
                sources: sources.clone(),
            }));
            wasm_bindgen_futures::spawn_local(session.loader.remove(&sources));
        })
    }

    pub fn act_on<T: 'static>(&self, action: fn(T) -> Action) -> Callback<T> {
        let dispatcher = self.state.dispatcher();
        Callback::from(move |value| dispatcher.dispatch(action(value)))
    }
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub workspace: Workspace,
}

#[function_component]
pub fn Root(Props { workspace }: &Props) -> Html {
    let state = use_reducer(|| State::at(address::read()));
    let snapshot = use_snapshot(&workspace.session);
    use_recovery(workspace, state.dispatcher());
    use_saved_views(&snapshot, state.dispatcher());
    let scrolled = use_mut_ref(Scrolled::default);
    history::use_history(&state, &scrolled);
    let (notes, reread_notes) = use_notebook(workspace, &state, &snapshot);

    let scope = use_memo(
        (snapshot.clone(), state.hidden.clone(), state.range),
        |(snapshot, hidden, range)| Scope {
            hidden: hidden.clone(),
            range: *range,
            ..Scope::all(snapshot.clone())
        },
    );
    // A query that is parsed again from the same text is the same query.
    let query = Rc::clone(&*use_memo(state.query.clone(), Rc::clone));
    let (view, searching, failure) = use_view(&workspace.session, &scope, &query);

    let session = workspace.session.clone();
    let settled = view.clone().filter(|view| searching.is_none() && view.snapshot.complete);
    let census = use_work((settled, query.extracted.clone()), |(view, extracted)| async move {
        let Some(view) = view else { return futures::future::pending().await };
        census::quick(&session, &view, &extracted, Priority::Background).await
    });
    let (diagnosis, diagnosis_error) = use_diagnosis(&workspace.session, &snapshot);
    if state.place.tab.is_none() {
        let is_done = diagnosis.is_some() || diagnosis_error.is_some();
        if let Some(tab) = first_tab(&workspace.session, &snapshot, is_done, diagnosis.as_deref()) {
            state.dispatch(Action::FirstTab(tab));
        }
    }

    let error = state.syntax_error.clone().or(failure);
    let app = App {
        workspace: workspace.clone(),
        state,
        scope,
        query,
        error,
        view,
        searching,
        census: census.value,
        diagnosis,
        diagnosis_error,
        notes,
        reread_notes,
        scrolled,
    };
    html! { <ContextProvider<App> context={app}><Shell/></ContextProvider<App>> }
}

/// The tab to begin with, once that can be told. It is chosen once, so the page never turns away from what it shows.
fn first_tab(
    session: &Session,
    snapshot: &Snapshot,
    is_done: bool,
    diagnosis: Option<&Diagnosis>,
) -> Option<Tab> {
    if session.loader.progress().is_some_and(|progress| progress.total > QUICK_INPUT_BYTES) {
        return Some(Tab::Records);
    }
    if !is_done || snapshot.sources.is_empty() {
        return None;
    }
    let mut findings = diagnosis.iter().flat_map(|diagnosis| &diagnosis.findings);
    Some(if findings.any(|finding| finding.severity > Severity::Info) {
        Tab::Findings
    } else {
        Tab::Records
    })
}

/// The view, which holds the first matches while a long search runs; the share of that which is done; and its error.
#[hook]
fn use_view(
    session: &Rc<Session>,
    scope: &Rc<Scope>,
    query: &Rc<Query>,
) -> (Option<Rc<View>>, Option<f64>, Option<Error>) {
    let early = use_state(|| None::<(Rc<Scope>, Rc<Query>, Rc<View>, f64)>);
    let (session, setter) = (session.clone(), early.setter());
    let outcome = use_work((scope.clone(), query.clone()), |(scope, query)| async move {
        let select = session.select(&scope, &query).await?;
        let next = Cell::new(js_sys::Date::now() + FIRST_MATCHES_MS);
        let show = |matches: &Matches, done: f64| {
            if js_sys::Date::now() >= next.get() && done < 1.0 && scope.snapshot.complete {
                next.set(js_sys::Date::now() + MORE_MATCHES_MS);
                setter.set(Some((
                    scope.clone(),
                    query.clone(),
                    Rc::new(View::new(scope.snapshot.clone(), select.clone(), matches.clone())),
                    done,
                )));
            }
        };
        session.watch_view(&scope, select.clone(), &show).await
    });
    match early.as_ref().filter(|(for_scope, for_query, ..)| {
        outcome.pending && Rc::ptr_eq(for_scope, scope) && Rc::ptr_eq(for_query, query)
    }) {
        Some((.., view, done)) => (Some(view.clone()), Some(*done), None),
        None => (outcome.value, outcome.pending.then_some(0.0), outcome.error),
    }
}

/// Findings are worked out once all is read. What time is left after that prepares for searches.
#[hook]
fn use_diagnosis(
    session: &Rc<Session>,
    snapshot: &Rc<Snapshot>,
) -> (Option<Rc<Diagnosis>>, Option<Error>) {
    let (diagnosing, preparing) = (session.clone(), session.clone());
    let outcome = use_work(snapshot.clone(), |snapshot| async move {
        if !snapshot.complete {
            return futures::future::pending().await;
        }
        analysis::diagnosis(&diagnosing, &snapshot, Priority::Background).await
    });
    use_work(snapshot.clone(), |snapshot| async move {
        analysis::prepare_search(&preparing, &snapshot).await
    });
    (
        outcome.value.filter(|_| !outcome.pending).map(|diagnosis| (*diagnosis).clone()),
        outcome.error,
    )
}
