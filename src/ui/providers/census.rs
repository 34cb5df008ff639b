//! The fields of the records that the query matches.

use std::rc::Rc;

use futures::future::pending;
use wasm_bindgen::UnwrapThrowExt;
use yew::html::ChildrenProps;
use yew::prelude::*;

use super::use_results;
use crate::engine::query::jobs::Census;
use crate::engine::session::{Priority, census};
use crate::ui::app::{use_app, use_selector};
use crate::ui::hooks::use_work;

type LatestCensus = Option<Rc<Census>>;

/// While a search runs, this is still the census of the search before.
#[hook]
pub fn use_census() -> Option<Rc<Census>> {
    use_context::<LatestCensus>().expect_throw("every component is inside the census's provider")
}

#[component]
pub fn CensusProvider(ChildrenProps { children }: &ChildrenProps) -> Html {
    let session = use_app().session();
    let view = use_results().finished_view().filter(|view| view.snapshot.complete);
    let extracted = use_selector(|state| state.query.extracted.clone());
    let census = use_work((view, extracted), |(view, extracted)| async move {
        let Some(view) = view else { return pending().await };
        census::quick(&session, &view, &extracted, Priority::Background).await
    });
    html! {
        <ContextProvider<LatestCensus> context={census.value}>
            { children.clone() }
        </ContextProvider<LatestCensus>>
    }
}
