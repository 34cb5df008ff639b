//! The time that the timeline shows, with its long gaps folded.

use std::rc::Rc;

use futures::future::pending;
use wasm_bindgen::UnwrapThrowExt;
use yew::html::ChildrenProps;
use yew::prelude::*;

use super::use_scope;
use crate::engine::query::FoldedTime;
use crate::engine::session::{Scope, timeline};
use crate::ui::app::use_app;
use crate::ui::hooks::use_live_work;

type TimeScale = Option<Rc<FoldedTime>>;

/// `None` if the records have no times. It does not follow the query, so a search moves no bar
/// sideways.
#[hook]
pub fn use_time_scale() -> Option<Rc<FoldedTime>> {
    use_context::<TimeScale>().expect_throw("every component is inside the time scale's provider")
}

#[component]
pub fn TimeScaleProvider(ChildrenProps { children }: &ChildrenProps) -> Html {
    let session = use_app().session();
    let scope = use_scope();
    let at_any_time = Scope { range: None, ..(*scope).clone() };
    let periods = use_live_work(&at_any_time, (), |scope, ()| async move {
        // Looking through every snapshot of a load would slow it down.
        if !scope.snapshot.complete {
            return pending().await;
        }
        timeline::periods(&session, &scope).await
    });
    let scale = scope.span().map(|span| match periods.current() {
        Some(periods) => FoldedTime::new(span, periods),
        None => FoldedTime::new(span, &timeline::rough_periods(&scope)),
    });
    html! {
        <ContextProvider<TimeScale> context={scale.map(Rc::new)}>
            { children.clone() }
        </ContextProvider<TimeScale>>
    }
}
