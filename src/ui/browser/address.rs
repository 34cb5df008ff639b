//! The address fragment: `#q=QUERY&from=TIME&to=TIME`. It is public: add to it, and change nothing.

use gloo::utils::window;
use js_sys::{decode_uri_component, encode_uri_component};

use crate::engine::base::time::{Instant, Span, Zone, parse_instant};
use crate::engine::index::UNTIMED;
use crate::engine::query::Search;

pub fn read() -> Search {
    let hash = window().location().hash().unwrap_or_default();
    let part = |name: &str| {
        hash.trim_start_matches('#')
            .split('&')
            .find_map(|part| part.strip_prefix(name)?.strip_prefix('='))
    };
    let decode =
        |text: &str| decode_uri_component(text).map_or_else(|_| text.to_owned(), String::from);
    let time = |name| parse_instant(&decode(part(name)?), Zone::UTC);
    let (from, to) = (time("from"), time("to"));
    let range = from.or(to).map(|_| Span::new(from.unwrap_or(Instant::MIN), to.unwrap_or(UNTIMED)));
    Search {
        query: part("q").map(|query| decode(&query.replace('+', " "))).unwrap_or_default(),
        range,
    }
}

pub fn fragment(Search { query, range }: &Search) -> String {
    let query = (!query.is_empty()).then(|| format!("q={}", encode_uri_component(query)));
    let from = range
        .filter(|range| range.start > Instant::MIN)
        .map(|range| format!("from={}", range.start));
    let to = range.filter(|range| range.end < UNTIMED).map(|range| format!("to={}", range.end));
    format!("#{}", [query, from, to].into_iter().flatten().collect::<Vec<_>>().join("&"))
}
