//! The fields of the records that the query matches.

use std::rc::Rc;

use futures::future::pending;
use wasm_bindgen::UnwrapThrowExt;
use yew::html::ChildrenProps;
use yew::prelude::*;

use super::{use_results, use_scope};
use crate::engine::query::jobs::Census;
use crate::engine::session::{Priority, Scope, census};
use crate::ui::app::{use_app, use_selector};
use crate::ui::hooks::use_live_work;

type LatestCensus = Option<Rc<Census>>;

/// While a search runs, this is still the census of the search before.
#[hook]
pub fn use_census() -> Option<Rc<Census>> {
    use_context::<LatestCensus>().expect_throw("every component is inside the census's provider")
}

#[component]
pub fn CensusProvider(ChildrenProps { children }: &ChildrenProps) -> Html {
    let session = use_app().session();
    let scope = use_scope();
    let results = use_results();
    let view = results.finished_view().filter(|view| view.snapshot.complete);
    let extracted = use_selector(|state| state.query.extracted.clone());
    // The view itself is another at each step of growth.
    let search = results.search.filter(|_| view.is_some());
    let counted = Scope::all(
        view.as_ref().map(|view| view.snapshot.clone()).unwrap_or(scope.snapshot.clone()),
    );
    let counted = Scope { hidden: scope.hidden.clone(), ..counted };
    // A sample hardly changes until there are a hundredth more records.
    let size = view.as_ref().map(|view| ((view.total as f64).ln_1p() * 100.0) as u32);
    let counted = use_memo((counted.edition(), size), |_| counted);
    let census = use_live_work(&counted, (search, extracted), |_, (_, extracted)| async move {
        let Some(view) = view else { return pending().await };
        census::quick(&session, &view, &extracted, Priority::Background).await
    });
    html! {
        <ContextProvider<LatestCensus> context={census.value}>
            { children.clone() }
        </ContextProvider<LatestCensus>>
    }
}
