//! The root: it joins the state to the session, and gives both to the panels.

use std::cell::Cell;
use std::rc::Rc;

use yew::prelude::*;

use super::browser::{address, storage};
use super::hooks::use_work;
use super::loading::{use_recovery, use_snapshot};
use super::shell::Shell;
use super::state::{Action, State};
use super::workspace::Workspace;
use crate::engine::analysis::findings::{Diagnosis, Severity};
use crate::engine::jobs::{Census, Matches};
use crate::engine::query::Query;
use crate::engine::session::{Priority, Scope, Session, Snapshot, View};
use crate::engine::time::{Span, Zone};
use crate::engine::units::{MILLISECOND, format_duration};
use crate::engine::{Error, SourceId};

/// How soon a search shows its first matches, and how often more of them.
const FIRST_MATCHES_MS: f64 = 80.0;
const MORE_MATCHES_MS: f64 = 500.0;

#[derive(Clone, PartialEq)]
pub struct App {
    pub workspace: Workspace,
    pub state: UseReducerHandle<State>,
    pub scope: Rc<Scope>,
    /// The last query that made sense, and its text.
    pub query: Rc<(Query, String)>,
    pub error: Option<Error>,
    pub view: Option<Rc<View>>,
    /// While the view is being worked out, the share that is done.
    pub searching: Option<f64>,
    pub census: Option<Rc<Census>>,
    pub diagnosis: Option<Rc<Diagnosis>>,
    pub diagnosis_error: Option<Error>,
}

impl App {
    pub fn session(&self) -> Rc<Session> {
        self.workspace.session.clone()
    }

    pub fn zone(&self) -> Zone {
        self.state.investigation.zone
    }

    /// When `span` starts, in the layout `clock` and with its year unless that is the present one, and how long it is.
    pub fn start_and_length(&self, span: Span, clock: &str) -> String {
        let now = js_sys::Date::now() as i64 * MILLISECOND;
        let year = |time| self.zone().format(time, "%Y");
        let date = if year(span.start) == year(now) { "%b %d" } else { "%Y-%m-%d" };
        let start = self.zone().format(span.start, &format!("{date} {clock}"));
        let length = format!("+ {}", format_duration(span.length())).replace(' ', "\u{a0}");
        if span.length() < MILLISECOND { start } else { format!("{start} {length}") }
    }

    pub fn act<E: 'static>(&self, action: Action) -> Callback<E> {
        let dispatcher = self.state.dispatcher();
        Callback::from(move |_| dispatcher.dispatch(action.clone()))
    }

    pub fn remove<E: 'static>(&self, sources: Vec<SourceId>) -> Callback<E> {
        let session = self.session();
        Callback::from(move |_| wasm_bindgen_futures::spawn_local(session.remove(&sources)))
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
    let state = use_reducer(|| {
        let mut state = State::default();
        (state.investigation.query, state.investigation.range) = address::read();
        state
    });
    let snapshot = use_snapshot(&workspace.session, state.dispatcher());
    use_recovery(workspace, state.dispatcher());
    address::use_address(&state);
    storage::use_kept_notes(&state, &snapshot);

    let own = &state.investigation;
    let scope = use_memo((snapshot.clone(), own.hidden.clone(), own.range), |(snapshot, hidden, range)| {
        let hidden: std::collections::BTreeSet<&str> = hidden.iter().map(String::as_str).collect();
        let hidden =
            snapshot.sources.iter().filter(|source| hidden.contains(&*source.name)).map(|source| source.id).collect();
        Scope { hidden, range: *range, ..Scope::all(snapshot.clone()) }
    });
    let query = use_mut_ref(Rc::<(Query, String)>::default);
    let syntax_error = use_memo(own.query.clone(), |text| {
        Query::parse(text).map(|parsed| query.replace(Rc::new((parsed, text.clone())))).err()
    });
    let query = query.borrow().clone();
    let (view, searching, failure) = use_view(&workspace.session, &scope, &query);

    let session = workspace.session.clone();
    let settled = view.clone().filter(|view| searching.is_none() && view.snapshot.complete);
    let census = use_work(settled, |view| async move {
        let Some(view) = view else { return futures::future::pending().await };
        session.census(&view, false, Priority::Background).await
    });
    let (diagnosis, diagnosis_error) = use_diagnosis(&workspace.session, &snapshot, state.dispatcher());

    let error = (*syntax_error).clone().or(failure);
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
    };
    html! { <ContextProvider<App> context={app}><Shell/></ContextProvider<App>> }
}

/// The view, which holds the first matches while a long search runs; the share of that which is done; and its error.
#[hook]
fn use_view(
    session: &Rc<Session>,
    scope: &Rc<Scope>,
    query: &Rc<(Query, String)>,
) -> (Option<Rc<View>>, Option<f64>, Option<Error>) {
    let early = use_state(|| None::<(Rc<Scope>, Rc<(Query, String)>, Rc<View>, f64)>);
    let (session, setter) = (session.clone(), early.setter());
    let outcome = use_work((scope.clone(), query.clone()), |(scope, query)| async move {
        let select = session.select(&scope, &query.0).await?;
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
        session.view_of(&scope, select.clone(), &show).await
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
    dispatcher: UseReducerDispatcher<State>,
) -> (Option<Rc<Diagnosis>>, Option<Error>) {
    let (diagnosing, preparing) = (session.clone(), session.clone());
    let outcome = use_work(snapshot.clone(), |snapshot| async move {
        if !snapshot.complete {
            return futures::future::pending().await;
        }
        let diagnosis = diagnosing.diagnosis(&snapshot, Priority::Background).await?;
        if diagnosis.findings.iter().any(|finding| finding.severity > Severity::Info) {
            dispatcher.dispatch(Action::SuggestFindings);
        }
        Ok(diagnosis)
    });
    use_work(snapshot.clone(), |snapshot| async move { preparing.prepare_search(&snapshot).await });
    (outcome.value.filter(|_| !outcome.pending).map(|diagnosis| (*diagnosis).clone()), outcome.error)
}
