//! The table of components that are not well. Like the verdict, it is about all the open logs.

use std::rc::Rc;

use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::engine::analysis::findings::{ComponentHealth, distinct};
use crate::engine::base::units::format_count;
use crate::engine::base::{Result, SourceId};
use crate::engine::query::{Query, Search, edit};
use crate::engine::session::{Scope, Session, Snapshot};
use crate::ui::app::{App, use_app};
use crate::ui::providers::{Triage, is_trouble, use_diagnosis, use_scope};
use crate::ui::state::Action;
use crate::ui::widgets::ListColumn::{Left, Right};
use crate::ui::widgets::{RestOfList, count, list};

#[component]
pub fn UnhealthyComponents() -> Html {
    let app = use_app();
    let scope = use_scope();
    let triage = use_diagnosis().triage;
    if triage.components.is_empty() {
        return Html::default();
    }
    let columns = [Left("Unhealthy component"), Left("State"), Right("Restarts"), Right("Errors")];
    let rows = triage.components.iter().map(|health| row(&app, &scope, health));
    html! {
        <section class="components" aria-label="Unhealthy components">
            { list(&columns, rows) }
            <RestOfList all={count_unlisted(&triage)} shown=0 noun="component" />
        </section>
    }
}

/// The engine lists only the worst.
fn count_unlisted(triage: &Triage) -> usize {
    let troubles = triage.findings.iter().filter(|finding| is_trouble(finding));
    let names = distinct(troubles.flat_map(|finding| &finding.components));
    let is_listed = |name: &String| triage.components.iter().any(|health| health.name == *name);
    names.into_iter().filter(|name| !is_listed(name)).count()
}

fn row(app: &App, scope: &Rc<Scope>, health: &ComponentHealth) -> Vec<Html> {
    let show_records = show_on_click(app, scope, health.filter.clone());
    let name = html! {
        <button class="link component" onclick={show_records}>
            <span class="name">
                <b>{ &health.name }</b>
                if health.namespace != health.name {
                    <span class="dim">{ format!(" {}", health.namespace) }</span>
                }
            </span>
            <span class="dim name reason" data-tip={health.reason.clone()}>{ &health.reason }</span>
        </button>
    };
    let class = if health.ongoing {
        classes!("badge", "ongoing", health.severity.level().name())
    } else {
        classes!("badge")
    };
    let state = html! { <span {class}>{ &health.state }</span> };

    let errors = if health.errors > 0 {
        let onclick = show_on_click(app, scope, edit::join(&[&*health.filter, "level>=error"]));
        html! {
            <button class="link counted number" {onclick}>{ format_count(health.errors) }</button>
        }
    } else {
        count(0)
    };
    vec![name, state, count(health.restarts), errors]
}

/// Shows all the records of `query`, so the hidden sources that hold any are shown again.
fn show_on_click(app: &App, scope: &Rc<Scope>, query: String) -> Callback<MouseEvent> {
    let app = app.clone();
    let scope = scope.clone();
    Callback::from(move |_| {
        app.dispatch(Action::Show(Search { query: query.clone(), range: None }));
        if scope.hidden.is_empty() {
            return;
        }
        let (app, snapshot, query) = (app.clone(), scope.snapshot.clone(), query.clone());
        spawn_local(async move {
            // If this fails then so does the search, which says why.
            if let Ok(sources) = sources_with(&app.session(), snapshot, &query).await {
                app.dispatch(Action::ShowSources(sources));
            }
        });
    })
}

async fn sources_with(
    session: &Session,
    snapshot: Rc<Snapshot>,
    filter: &str,
) -> Result<Vec<SourceId>> {
    let scope = Scope::all(snapshot);
    let query = Query::parse(&format!("{filter} | stats count() by source"))?;
    let table = session.table(&scope, &query).await?;
    let is_listed = |name: &str| table.rows.iter().any(|row| row[0].to_text() == name);
    let sources = scope.snapshot.open_sources().filter(|source| is_listed(&source.name));
    Ok(sources.map(|source| source.id).collect())
}
