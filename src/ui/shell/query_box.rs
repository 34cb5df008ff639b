//! The query box. A coloured copy of the text lies under a transparent input.

use gloo::timers::callback::Timeout;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::engine::base::{Error, to_json};
use crate::engine::query::complete::{self, Completion, Known};
use crate::engine::query::{Query, TokenKind};
use crate::engine::session::census;
use crate::ui::app::App;
use crate::ui::browser::{self, storage};
use crate::ui::hooks::{use_app, use_work};
use crate::ui::state::Action;
use crate::ui::widgets::{Icon, span, when};

/// A query runs once typing has paused for this long.
const PAUSE_MS: u32 = 250;
/// A query that has run and been left alone for this long is a search, even without Enter.
const FINISHED_MS: f64 = 2000.0;
const REMEMBERED: usize = 50;

fn history() -> Vec<String> {
    storage::get(storage::HISTORY)
        .and_then(|text| serde_json::from_str(&text).ok())
        .unwrap_or_default()
}

fn remember(query: &str) {
    let earlier = history().into_iter().filter(|known| known != query);
    let queries: Vec<String> = std::iter::once(query.to_owned())
        .chain(earlier)
        .filter(|query| !query.is_empty())
        .take(REMEMBERED)
        .collect();
    storage::set(storage::HISTORY, Some(&to_json(&queries)));
}

/// The last queries, each to take the place of all that is in the box.
fn recent(input: &HtmlInputElement) -> Vec<Completion> {
    history()
        .into_iter()
        .take(10)
        .map(|text| Completion { span: 0..input.value().len(), text, kind: "recent" })
        .collect()
}

fn offers(app: &App, input: &HtmlInputElement) -> Vec<Completion> {
    let text = input.value();
    if text.is_empty() {
        return recent(input);
    }
    let units: Vec<u16> = text
        .encode_utf16()
        .take(input.selection_start().ok().flatten().unwrap_or(0) as usize)
        .collect();
    let fields = app.census.iter().flat_map(|census| &census.fields);
    let known: Vec<Known> = fields
        .map(|(name, field)| Known {
            name: name.clone(),
            values: field.ranked().into_iter().map(|(value, _)| value).collect(),
        })
        .collect();
    complete::at(&text, String::from_utf16_lossy(&units).len(), &known)
}

fn coloured(text: &str, problem: Option<&Error>) -> Html {
    let (tokens, marked) =
        (Query::tokens(text), problem.and_then(|problem| problem.span.clone()).unwrap_or_default());
    let class_at = |at: usize| {
        let kind = tokens.iter().find(|token| token.span.contains(&at)).map(|token| token.kind);
        let class = kind.map_or("", |kind| match kind {
            TokenKind::Text => "",
            TokenKind::Field => "field",
            TokenKind::Operator => "operator",
            TokenKind::Value => "value",
            TokenKind::Keyword | TokenKind::Function => "keyword",
        });
        (class, marked.contains(&at))
    };
    let characters: Vec<_> = text.char_indices().map(|(at, c)| (class_at(at), c)).collect();
    let piece = |run: &[((&'static str, bool), char)]| html! { <span class={classes!(run[0].0.0, run[0].0.1.then_some("wrong"))}>{run.iter().map(|(_, c)| c).collect::<String>()}</span> };
    characters
        .chunk_by(|a, b| a.0 == b.0)
        .map(piece)
        .chain([when(marked.start == text.len() && marked.is_empty() && marked.start > 0, || {
            span("wrong", "  ")
        })])
        .collect()
}

#[function_component]
pub fn QueryBox() -> Html {
    let app = use_app();
    let (node, timer) = (use_node_ref(), use_mut_ref(|| None::<Timeout>));
    let (draft, offered, chosen) =
        (use_state(String::new), use_state(Vec::<Completion>::new), use_state(|| None::<usize>));
    let committed = app.state.typed.clone();
    {
        let (set_draft, timer, typing) = (draft.setter(), timer.clone(), app.state.typing);
        use_effect_with(committed.clone(), move |query| {
            // Something else has changed the query, so what was being typed is void.
            if !typing {
                timer.take();
                set_draft.set(query.clone());
            }
        });
    }
    // When the last character was added at the end of the text, unless it has been edited otherwise since.
    let extended_at = use_mut_ref(|| None::<f64>);
    let session = app.session();
    let settled =
        app.scope.snapshot.complete.then(|| (app.scope.snapshot.clone(), app.query.clone()));
    let warnings = use_work(settled, |inputs| async move {
        if let Some((snapshot, query)) = inputs {
            census::unknown_fields(&session, &snapshot, &query).await
        } else {
            Ok(Vec::new())
        }
    });

    let edited = {
        let (app, draft, offered, chosen, timer) =
            (app.clone(), draft.clone(), offered.clone(), chosen.clone(), timer.clone());
        Callback::from(move |input: HtmlInputElement| {
            let (text, now) = (input.value(), js_sys::Date::now());
            let extends = text.starts_with(&*draft);
            let starts_over =
                text.chars().count() <= 1 || text.chars().next() != draft.chars().next();
            let has_run = *draft == app.state.typed;
            if let Some(then) = extended_at.replace(extends.then_some(now))
                && has_run
                && !extends
                && (starts_over || now - then > FINISHED_MS)
            {
                app.state.dispatch(Action::EndTyping);
            }
            let run = app.act(Action::Type(text));
            timer.replace(Some(Timeout::new(PAUSE_MS, move || run.emit(()))));
            draft.set(input.value());
            offered.set(offers(&app, &input));
            chosen.set(None);
        })
    };
    let accept = {
        let (node, offered, edited) = (node.clone(), offered.clone(), edited.clone());
        Callback::from(move |at: usize| {
            let Some((input, Completion { span, text, .. })) =
                node.cast::<HtmlInputElement>().zip(offered.get(at))
            else {
                return;
            };
            let old = input.value();
            let before = format!("{}{text}", old.get(..span.start).unwrap_or_default());
            input.set_value(&format!("{before}{}", old.get(span.end..).unwrap_or_default()));
            let caret = before.encode_utf16().count() as u32;
            let _ = input.set_selection_range(caret, caret);
            edited.emit(input);
        })
    };
    let commit = {
        let (run, offered, draft, timer) =
            (app.act_on(Action::Submit), offered.clone(), draft.clone(), timer.clone());
        Callback::from(move |text: String| {
            timer.take();
            offered.set(Vec::new());
            Query::parse(&text).iter().for_each(|_| remember(text.trim()));
            draft.set(text.clone());
            run.emit(text);
        })
    };
    let onkeydown = {
        let (offered, chosen, accept, commit) =
            (offered.clone(), chosen.clone(), accept.clone(), commit.clone());
        move |event: KeyboardEvent| {
            let (input, count): (HtmlInputElement, _) =
                (event.target_unchecked_into(), offered.len());
            match (&*event.key(), *chosen) {
                ("Enter" | "Tab", Some(at)) if count > 0 => accept.emit(at),
                ("Tab", None) if count > 0 && !event.shift_key() && !input.value().is_empty() => {
                    accept.emit(0)
                }
                ("Enter", _) => commit.emit(input.value()),
                ("ArrowDown" | "ArrowUp", _) if count == 0 => offered.set(recent(&input)),
                ("ArrowDown", at) => chosen.set(Some(at.map_or(0, |at| (at + 1) % count))),
                ("ArrowUp", at) => chosen.set(Some((at.unwrap_or(0) + count - 1) % count)),
                ("Escape", _) if count > 0 => offered.set(Vec::new()),
                ("Escape", _) => _ = input.blur(),
                _ => return,
            }
            event.prevent_default();
        }
    };
    let follow = |event: Event| {
        browser::element(".query .colours").iter().for_each(|colours| {
            colours.set_scroll_left(event.target_unchecked_into::<HtmlInputElement>().scroll_left())
        })
    };
    let leave = {
        let (offered, submit) = (offered.clone(), app.act_on(Action::Submit));
        move |event: FocusEvent| {
            timer.take();
            offered.set(Vec::new());
            submit.emit(event.target_unchecked_into::<HtmlInputElement>().value());
        }
    };
    let clear = {
        let (state, commit) = (app.state.dispatcher(), commit.clone());
        Callback::from(move |_| {
            state.dispatch(Action::EndTyping);
            commit.emit(String::new());
        })
    };

    let current = *draft == committed;
    let warning =
        warnings.value.as_ref().filter(|_| !warnings.pending).and_then(|warnings| warnings.first());
    let problem = app.error.as_ref().or(warning).filter(|_| current);
    let option = |(at, offer): (usize, &Completion)| {
        let onmousedown = accept.reform(move |event: MouseEvent| {
            event.prevent_default();
            at
        });
        html! { <li role="option" id={format!("offer-{at}")} aria-selected={(*chosen == Some(at)).to_string()} {onmousedown}>{span("", offer.text.clone())}{span("dim", offer.kind)}</li> }
    };
    html! {
        <div class={classes!("query", app.error.as_ref().filter(|_| current).map(|_| "invalid"))} role="search">
            <div class="colours" aria-hidden="true">{coloured(&draft, problem)}</div>
            <input ref={node} id="query" role="combobox" aria-label="Query" aria-controls="offers" aria-expanded={(!offered.is_empty()).to_string()}
                aria-activedescendant={chosen.map(|at| format!("offer-{at}"))} autocomplete="off" spellcheck="false" value={(*draft).clone()}
                placeholder="Search, or filter: level>=warn duration>500ms | top pattern"
                oninput={edited.reform(|event: InputEvent| event.target_unchecked_into())} {onkeydown} onscroll={follow} onblur={leave}/>
            {when(!draft.is_empty(), || Icon::Close.button("Clear the query", clear))}
            <div class="below">
                if let Some(problem) = problem.filter(|_| offered.is_empty()) { <p class="problem" role="alert">{&problem.message}</p> }
                <ul id="offers" role="listbox" aria-label="Completions" hidden={offered.is_empty()}>{for offered.iter().enumerate().map(option)}</ul>
            </div>
        </div>
    }
}
