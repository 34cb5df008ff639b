//! The source list: the files by component, each with its format, count and span.

mod lines;
mod tree;

use gloo::timers::callback::Timeout;
use yew::prelude::*;

use self::lines::Lines;
use self::tree::CLOSED_FILES;
use super::app::{use_app, use_selector, use_zone};
use super::browser;
use super::providers::{use_results, use_scope};
use super::state::Action;
use super::widgets::TextInput;
use crate::engine::base::units::{format_count, plural};
use crate::engine::index::SourceInfo;
use crate::engine::query::Filter;

/// With more sources than this, groups start closed and the list gets a filter.
const FEW_SOURCES: usize = 12;
/// A filter that finds more would take too long to show them all.
const MOST_OPENED_BY_FILTER: usize = 300;

#[component]
pub fn SourceList() -> Html {
    let app = use_app();
    let scope = use_scope();
    let zone = use_zone();
    let filter = use_selector(|state| state.source_filter.clone());
    let opened = use_selector(|state| state.open_source_groups.clone());

    let all = &scope.snapshot.sources;
    let wanted = filter.trim().to_lowercase();
    let listed: Vec<&SourceInfo> =
        all.iter().filter(|source| tree::matches(source, &wanted)).collect();
    let (components, rest) = tree::grow(&listed, all.iter().any(tree::is_of_workload));
    let most_opened = if wanted.is_empty() { FEW_SOURCES } else { MOST_OPENED_BY_FILTER };
    let open_at_first = listed.len() <= most_opened;
    let lines = Lines { app: &app, scope: &scope, zone, open_at_first, opened: &opened };

    let is_long = all.len() > FEW_SOURCES;
    let files = if wanted.is_empty() {
        plural(all.len() as u64, "file")
    } else {
        format!("{} found", format_count(listed.len() as u64))
    };
    let show_all = app.on_click(Action::ShowSources(scope.hidden.iter().copied().collect()));
    html! {
        <section class="sources">
            <div class="title">
                <h2>{ "Sources" }</h2>
                <span class="dim number">{ files }</span>
                <span class="spacer" />
                <button class="quiet" onclick={app.choose_files()}>{ "Add files" }</button>
            </div>
            if is_long || !filter.is_empty() {
                <TextInput
                    label="Filter the sources"
                    placeholder="Filter by component or path"
                    value={filter.clone()}
                    on_input={app.callback(Action::FilterSources)}
                />
            }
            if listed.is_empty() && !all.is_empty() {
                <p class="dim">{ "No source has that in its name." }</p>
            }
            <div class={is_long.then_some("long")}>
                { lines.list(&components, listed.len() <= FEW_SOURCES) }
            </div>
            <div class={is_long.then_some("long")}>{ lines.list(&rest, true) }</div>
            if !scope.hidden.is_empty() {
                <p class="dim rest">
                    { format!("{} hidden. ", plural(scope.hidden.len() as u64, "file")) }
                    <button class="link counted" onclick={show_all}>{ "Show all" }</button>
                </p>
            }
        </section>
    }
}

/// Says how many closed files a search did not look in. A click lists them.
#[component]
pub fn ClosedFilesNotice() -> Html {
    let app = use_app();
    let snapshot = use_scope().snapshot.clone();
    let view = use_results().view;
    let is_search = view.is_some_and(|view| view.select.selection.filter != Filter::default());
    let closed = snapshot.sources.iter().filter(|source| tree::is_closed(source)).count();
    if !is_search || closed == 0 {
        return Html::default();
    }
    let onclick = move |_| {
        app.dispatch(Action::FilterSources(String::new()));
        app.dispatch(Action::OpenSourceGroup { path: CLOSED_FILES.to_owned(), open: true });
        app.dispatch(Action::OpenSidebar(true));
        // It can take the focus only once it is drawn.
        Timeout::new(0, || browser::focus(".sources .closed button")).forget();
    };
    let text = format!("{} not searched", plural(closed as u64, "closed file"));
    html! { <button class="link unsearched" data-tip={text.clone()} {onclick}>{ text }</button> }
}
