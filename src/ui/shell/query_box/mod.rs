//! The query box.

mod colours;
mod completions;
mod editor;

use web_sys::Element;
use yew::prelude::*;

use self::editor::{Editor, use_editor};
use crate::engine::base::Error;
use crate::engine::session::{Scope, census};
use crate::ui::app::{use_app, use_query, use_selector};
use crate::ui::hooks::use_live_work;
use crate::ui::providers::{use_query_error, use_scope};
use crate::ui::widgets::{Icon, IconButton};

#[component]
pub fn QueryBox() -> Html {
    let editor = use_editor();
    let colours = use_node_ref();
    let typed = use_selector(|state| state.typed.clone());
    let error = use_query_error();
    let warning = use_unknown_field();

    // What is wrong with the last query says nothing about a draft that has not run.
    let has_run = *editor.draft == typed;
    let is_invalid = has_run && error.is_some();
    let problem = if has_run { error.or(warning) } else { None };
    let wrong = problem.as_ref().and_then(|problem| problem.span.clone()).unwrap_or_default();
    let is_open = !editor.completions.is_empty();

    let onscroll = editor.callback({
        let colours = colours.clone();
        move |_, input, _| {
            if let Some(colours) = colours.cast::<Element>() {
                colours.set_scroll_left(input.scroll_left());
            }
        }
    });
    let clear = editor.callback(|editor, _, _: MouseEvent| editor.clear());
    html! {
        <div class={classes!("query", is_invalid.then_some("invalid"))} role="search">
            <div ref={colours} class="colours" aria-hidden="true">
                { colours::coloured(&editor.draft, wrong) }
            </div>
            <input
                ref={&editor.input}
                id="query"
                role="combobox"
                aria-label="Query"
                aria-controls="offers"
                aria-expanded={is_open.to_string()}
                aria-activedescendant={editor.highlighted.map(completion_id)}
                autocomplete="off"
                spellcheck="false"
                value={(*editor.draft).clone()}
                placeholder="Search, or filter: level>=warn duration>500ms | top pattern"
                oninput={editor.callback(|editor, input, _| editor.edited(input))}
                onkeydown={editor.callback(Editor::key_down)}
                onblur={editor.callback(|editor, input, _| editor.submit(input.value()))}
                {onscroll}
            />
            if !editor.draft.is_empty() {
                <IconButton icon={Icon::Close} label="Clear the query" onclick={clear} />
            }
            <div
                class="below"
            >
                if let Some(problem) = problem.filter(|_| !is_open) {
                    <p class="problem" role="alert">{ problem.message }</p>
                }
                <ul
                    id="offers"
                    role="listbox"
                    aria-label="Completions"
                    hidden={!is_open}
                >
                    for index in 0..editor.completions.len() { { completion(&editor, index) } }
                </ul>
            </div>
        </div>
    }
}

fn completion_id(index: usize) -> String {
    format!("offer-{index}")
}

fn completion(editor: &Editor, index: usize) -> Html {
    let completion = &editor.completions[index];
    let is_highlighted = *editor.highlighted == Some(index);
    let onmousedown = editor.callback(move |editor, input, event: MouseEvent| {
        // The input keeps the focus.
        event.prevent_default();
        editor.accept(input, index);
    });
    html! {
        <li
            role="option"
            id={completion_id(index)}
            aria-selected={is_highlighted.to_string()}
            {onmousedown}
        >
            <span>{ &completion.text }</span>
            <span class="dim">{ completion.kind }</span>
        </li>
    }
}

/// A warning about the first field in the query that no record has.
#[hook]
fn use_unknown_field() -> Option<Error> {
    let session = use_app().session();
    let snapshot = use_scope().snapshot.clone();
    let query = use_query();
    let warnings =
        use_live_work(&Scope::all(snapshot), query, |Scope { snapshot, .. }, query| async move {
            if !snapshot.complete {
                return Ok(Vec::new());
            }
            census::unknown_fields(&session, &snapshot, &query).await
        });
    warnings.current().and_then(|warnings| warnings.first().cloned())
}
