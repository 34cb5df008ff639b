//! The address fragment: `#q=QUERY&from=TIME&to=TIME`. It is public: add to it, and change nothing.

use gloo::events::EventListener;
use gloo::utils::window;
use js_sys::{decode_uri_component, encode_uri_component};
use web_sys::History;
use yew::prelude::*;

use crate::engine::index::UNTIMED;
use crate::engine::time::{Span, Zone, parse_instant, rfc3339};
use crate::ui::state::{Action, State, Tab};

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

/// The tab that was open when the present entry of the history was left.
fn remembered_tab() -> Option<Tab> {
    Tab::named(&window().history().ok()?.state().ok()?.as_string()?)
}

/// Keeps the address and the state in step, so that Back undoes a click.
#[hook]
pub fn use_address(state: &UseReducerHandle<State>) {
    let dispatcher = state.dispatcher();
    use_effect_with((), move |()| {
        let listener = EventListener::new(&window(), "hashchange", move |_| {
            let ((query, range), tab) = (read(), remembered_tab());
            dispatcher.dispatch(Action::Go { query, range, tab });
        });
        move || drop(listener)
    });
    let (was_typing, own) = (use_mut_ref(|| false), &state.investigation);
    use_effect_with((own.query.clone(), own.range, state.tab(), state.typing), move |(query, range, tab, typing)| {
        let still_typing = was_typing.replace(*typing) && *typing;
        let address = (read() != (query.clone(), *range)).then(|| fragment(query, *range));
        let is_step = address.is_some() && !still_typing;
        let write = if is_step { History::push_state_with_url } else { History::replace_state_with_url };
        let _ = window().history().and_then(|history| write(&history, &tab.name().into(), "", address.as_deref()));
    });
}
