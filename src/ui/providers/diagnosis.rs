//! The findings in all the open logs, and the tab that they make the page begin with.

use std::rc::Rc;

use futures::future::pending;
use gloo::timers::future::TimeoutFuture;
use js_sys::Date;
use wasm_bindgen::UnwrapThrowExt;
use yew::html::ChildrenProps;
use yew::prelude::*;

use super::{Triage, is_trouble, use_scope};
use crate::engine::analysis::findings::{Diagnosis, Finding};
use crate::engine::base::Error;
use crate::engine::base::limits::MIB;
use crate::engine::session::{Priority, Scope, Session, Snapshot, analysis};
use crate::ui::app::{use_app, use_selector};
use crate::ui::hooks::{use_live_work, use_work};
use crate::ui::state::{Action, Tab};

/// Up to this much input, findings come soon enough to be waited for. With more, the records are
/// shown first.
const QUICK_INPUT_BYTES: u64 = 32 * MIB as u64;

/// While files grow, findings that take longer than this rest between two rounds for as long as they
/// took, so that they leave the processor to the new rows.
const QUICK_MS: f64 = 1000.0;
const LONGEST_REST_MS: f64 = 5000.0;

#[derive(Clone, PartialEq)]
pub struct DiagnosisOutcome {
    pub value: Option<Rc<Diagnosis>>,
    pub error: Option<Error>,
    /// What is left of it after the user's dismissals.
    pub triage: Rc<Triage>,
}

impl DiagnosisOutcome {
    pub fn is_pending(&self) -> bool {
        self.value.is_none() && self.error.is_none()
    }

    /// Those that are not dismissed, the worst first.
    pub fn findings(&self) -> &[Finding] {
        &self.triage.findings
    }
}

#[hook]
pub fn use_diagnosis() -> DiagnosisOutcome {
    use_context().expect_throw("every component is inside the diagnosis's provider")
}

#[component]
pub fn DiagnosisProvider(ChildrenProps { children }: &ChildrenProps) -> Html {
    let app = use_app();
    let snapshot = use_scope().snapshot.clone();
    let rest_until_ms = use_mut_ref(|| 0.0);
    let diagnosed =
        use_live_work(&Scope::all(snapshot.clone()), (), |Scope { snapshot, .. }, ()| {
            let session = app.session();
            async move {
                if !snapshot.complete {
                    return pending().await;
                }
                let mut snapshot = snapshot;
                if snapshot.has_grown() {
                    let rest_ms = *rest_until_ms.borrow() - Date::now();
                    TimeoutFuture::new(rest_ms.clamp(0.0, LONGEST_REST_MS) as u32).await;
                    // What came meanwhile need not wait for another round.
                    let latest = session.snapshot();
                    if latest.edition == snapshot.edition {
                        snapshot = latest;
                    }
                }
                let start_ms = Date::now();
                let diagnosis =
                    analysis::diagnosis(&session, &snapshot, Priority::Background).await;
                let took_ms = Date::now() - start_ms;
                let rest_ms = if took_ms > QUICK_MS { took_ms } else { 0.0 };
                rest_until_ms.replace(Date::now() + rest_ms);
                diagnosis
            }
        });
    // The time that is left after the findings prepares for searches.
    use_work(snapshot.clone(), |snapshot| {
        let session = app.session();
        async move { analysis::prepare_search(&session, &snapshot).await }
    });
    let value = diagnosed.current().map(|diagnosis| (**diagnosis).clone());
    let dismissed = use_selector(|state| state.desk.dismissed.clone());
    let triage = use_memo((value.clone(), dismissed), |(diagnosis, dismissed)| match diagnosis {
        Some(diagnosis) => Triage::new(diagnosis, dismissed),
        None => Triage::default(),
    });
    let outcome = DiagnosisOutcome { value, error: diagnosed.error, triage };

    let has_tab = use_selector(|state| state.place.tab.is_some());
    let tab = if has_tab { None } else { first_tab(&app.session(), &snapshot, &outcome) };
    use_effect_with(tab, move |tab| {
        if let Some(tab) = tab {
            app.dispatch(Action::OpenFirstTab(*tab));
        }
    });

    html! {
        <ContextProvider<DiagnosisOutcome> context={outcome}>
            { children.clone() }
        </ContextProvider<DiagnosisOutcome>>
    }
}

/// The tab to begin with, once that can be told. It is chosen once, so the page never turns away
/// from what it shows.
fn first_tab(session: &Session, snapshot: &Snapshot, diagnosis: &DiagnosisOutcome) -> Option<Tab> {
    if session.loader.progress().is_some_and(|progress| progress.total > QUICK_INPUT_BYTES) {
        return Some(Tab::Records);
    }
    if diagnosis.is_pending() || snapshot.sources.is_empty() {
        return None;
    }
    let has_trouble = diagnosis.findings().iter().any(is_trouble);
    Some(if has_trouble { Tab::Findings } else { Tab::Records })
}
