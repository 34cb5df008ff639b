//! The address fragment: `#q=QUERY&from=TIME&to=TIME`. It is public: add to it, and change nothing.

use gloo::utils::window;
use js_sys::{decode_uri_component, encode_uri_component};

use crate::engine::base::time::{Instant, Span, Zone, parse_instant};
use crate::engine::index::UNTIMED;
use crate::engine::query::Search;

/// The ends of a range that the address leaves open.
const OPEN_START: Instant = Instant::MIN;
const OPEN_END: Instant = UNTIMED;

pub fn read() -> Search {
    let fragment = window().location().hash().unwrap_or_default();
    let query = parameter(&fragment, "q").unwrap_or_default();
    let range = match (time(&fragment, "from"), time(&fragment, "to")) {
        (None, None) => None,
        (from, to) => Some(Span::new(from.unwrap_or(OPEN_START), to.unwrap_or(OPEN_END))),
    };
    // A plus is a space only in the query. In a time it starts the offset from UTC.
    Search { query: decode(&query.replace('+', " ")), range }
}

pub fn fragment(Search { query, range }: &Search) -> String {
    let mut parameters = Vec::new();
    if !query.is_empty() {
        parameters.push(format!("q={}", encode_uri_component(query)));
    }
    if let Some(range) = range {
        if range.start > OPEN_START {
            parameters.push(format!("from={}", range.start));
        }
        if range.end < OPEN_END {
            parameters.push(format!("to={}", range.end));
        }
    }
    format!("#{}", parameters.join("&"))
}

fn parameter<'a>(fragment: &'a str, name: &str) -> Option<&'a str> {
    let mut parameters = fragment.trim_start_matches('#').split('&');
    parameters.find_map(|parameter| parameter.strip_prefix(name)?.strip_prefix('='))
}

fn time(fragment: &str, name: &str) -> Option<Instant> {
    let text = decode(parameter(fragment, name)?);
    parse_instant(&text, Zone::UTC)
}

/// Text that is not properly encoded is taken as it is.
fn decode(text: &str) -> String {
    match decode_uri_component(text) {
        Ok(decoded) => decoded.into(),
        Err(_) => text.to_owned(),
    }
}
