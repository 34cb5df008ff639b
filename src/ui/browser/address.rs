//! The address fragment: `#q=QUERY&from=TIME&to=TIME`. It is public: add to it, and change nothing.

use gloo::events::EventListener;
use gloo::utils::window;
use js_sys::{decode_uri_component, encode_uri_component};
use wasm_bindgen::JsValue;
use yew::prelude::*;

use crate::engine::index::UNTIMED;
use crate::engine::time::{Span, Zone, parse_instant, rfc3339};
use crate::ui::state::{Action, State};

pub fn read() -> (String, Option<Span>) {
    let hash = window().location().hash().unwrap_or_default();
    let part = |name: &str| {
        hash.trim_start_matches('#').split('&').find_map(|part| part.strip_prefix(name)?.strip_prefix('='))
    };
    let decode = |text: &str| decode_uri_component(text).map_or_else(|_| text.to_owned(), String::from);
    let time = |name| parse_instant(&decode(part(name)?), Zone::UTC);
    let (from, to) = (time("from"), time("to"));
    let range = from.or(to).map(|_| Span::new(from.unwrap_or(i64::MIN), to.unwrap_or(UNTIMED)));
    (part("q").map(|query| decode(&query.replace('+', " "))).unwrap_or_default(), range)
}

fn fragment(query: &str, range: Option<Span>) -> String {
    let query = (!query.is_empty()).then(|| format!("q={}", encode_uri_component(query)));
    let from = range.filter(|range| range.start > i64::MIN).map(|range| format!("from={}", rfc3339(range.start)));
    let to = range.filter(|range| range.end < UNTIMED).map(|range| format!("to={}", rfc3339(range.end)));
    format!("#{}", [query, from, to].into_iter().flatten().collect::<Vec<_>>().join("&"))
}

/// Keeps the address and the state in step, so that Back undoes a click.
#[hook]
pub fn use_address(state: &UseReducerHandle<State>) {
    let dispatcher = state.dispatcher();
    use_effect_with((), move |()| {
        let listener = EventListener::new(&window(), "hashchange", move |_| {
            let (query, range) = read();
            dispatcher.dispatch(Action::Go(query, range));
        });
        move || drop(listener)
    });
    let (was_typing, typing) = (use_mut_ref(|| false), state.typing);
    use_effect_with(
        (state.investigation.query.clone(), state.investigation.range, typing),
        move |(query, range, _)| {
            let continues = was_typing.replace(typing);
            if let Some(history) = window().history().ok().filter(|_| read() != (query.clone(), *range)) {
                let change = if continues && typing {
                    web_sys::History::replace_state_with_url
                } else {
                    web_sys::History::push_state_with_url
                };
                let _ = change(&history, &JsValue::NULL, "", Some(&fragment(query, *range)));
            }
        },
    );
}
