//! The records that the query matches.

use std::cell::Cell;
use std::rc::Rc;

use js_sys::Date;
use wasm_bindgen::UnwrapThrowExt;
use yew::html::ChildrenProps;
use yew::prelude::*;

use super::use_scope;
use crate::engine::base::{Error, Result};
use crate::engine::query::Query;
use crate::engine::query::jobs::{Matches, Select};
use crate::engine::session::{Scope, Session, View};
use crate::ui::app::{use_app, use_query, use_selector};
use crate::ui::hooks::use_live_work;

/// A search that ends sooner than this shows only its whole result, so that the table does not
/// flicker.
const FIRST_MATCHES_MS: f64 = 80.0;
/// How often a longer search shows more of its matches.
const MORE_MATCHES_MS: f64 = 500.0;

#[derive(Clone, PartialEq)]
pub struct Results {
    /// While a search runs, this is its first matches, or else the result of the search before.
    pub view: Option<Rc<View>>,
    /// While a search runs, the share of it that is done.
    pub progress: Option<f64>,
    pub failure: Option<Error>,
    /// What the view selects. Growth may change how that is put, and this stays the same.
    pub search: Option<Select>,
}

impl Results {
    fn new(view: Option<Rc<View>>, progress: Option<f64>) -> Self {
        let search = view.as_ref().map(|view| view.select.clone());
        Self { view, progress, failure: None, search }
    }

    /// The view, once it is the whole answer to the present search.
    pub fn finished_view(&self) -> Option<Rc<View>> {
        if self.progress.is_some() { None } else { self.view.clone() }
    }

    pub fn total(&self) -> u64 {
        self.view.as_ref().map_or(0, |view| view.total)
    }
}

#[hook]
pub fn use_results() -> Results {
    use_context().expect_throw("every component is inside the results' provider")
}

/// Why the page does not show the result of what is in the query box.
#[hook]
pub fn use_query_error() -> Option<Error> {
    let syntax_error = use_selector(|state| state.syntax_error.clone());
    let results = use_results();
    syntax_error.or(results.failure)
}

/// The matches that a search has found so far.
struct PartialResults {
    scope: Rc<Scope>,
    query: Rc<Query>,
    results: Results,
}

#[component]
pub fn ResultsProvider(ChildrenProps { children }: &ChildrenProps) -> Html {
    let session = use_app().session();
    let scope = use_scope();
    let query = use_query();
    let partial = use_state(|| None::<PartialResults>);
    let searched = use_live_work(&scope, query.clone(), |scope, query| {
        search(session, Rc::new(scope), query, partial.setter())
    });
    let first_select = use_memo((scope.edition(), query.clone(), searched.pending), |_| {
        searched.value.as_ref().map(|view| view.select.clone())
    });

    let results = match &*partial {
        _ if !searched.pending => Results {
            failure: searched.error,
            search: (*first_select).clone(),
            ..Results::new(searched.value, None)
        },
        Some(partial) if partial.scope.edition() == scope.edition() && partial.query == query => {
            partial.results.clone()
        }
        _ => Results::new(searched.value, Some(0.0)),
    };
    html! {
        <ContextProvider<Results> context={results}>{ children.clone() }</ContextProvider<Results>>
    }
}

async fn search(
    session: Rc<Session>,
    scope: Rc<Scope>,
    query: Rc<Query>,
    partial: UseStateSetter<Option<PartialResults>>,
) -> Result<View> {
    let select = session.select(&scope, &query).await?;
    let next_showing = Cell::new(Date::now() + FIRST_MATCHES_MS);
    let on_progress = |matches: &Matches, done: f64| {
        if Date::now() < next_showing.get() || done >= 1.0 || !scope.snapshot.complete {
            return;
        }
        next_showing.set(Date::now() + MORE_MATCHES_MS);
        let view = View::new(scope.snapshot.clone(), select.clone(), matches.clone());
        let results = Results::new(Some(Rc::new(view)), Some(done));
        partial.set(Some(PartialResults { scope: scope.clone(), query: query.clone(), results }));
    };
    session.watch_view(&scope, select.clone(), &on_progress).await
}
