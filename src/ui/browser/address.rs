//! The address fragment, such as `#open=URL&q=QUERY&from=TIME&to=TIME`. It is public: add to it, and
//! change nothing.

use gloo::utils::window;
use js_sys::{decode_uri_component, encode_uri_component};

use crate::engine::base::time::{Instant, Span, Zone, parse_instant};
use crate::engine::index::UNTIMED;
use crate::engine::query::Search;
use crate::ui::state::Target;

/// The ends of a range that the address leaves open.
const OPEN_START: Instant = Instant::MIN;
const OPEN_END: Instant = UNTIMED;

fn current() -> String {
    window().location().hash().unwrap_or_default()
}

pub fn read() -> Search {
    search_of(&current())
}

pub fn search_of(fragment: &str) -> Search {
    let query = parameter(fragment, "q").unwrap_or_default();
    let range = match (time(fragment, "from"), time(fragment, "to")) {
        (None, None) => None,
        (from, to) => Some(Span::new(from.unwrap_or(OPEN_START), to.unwrap_or(OPEN_END))),
    };
    // A plus is a space only in the query. In a time it starts the offset from UTC.
    Search { query: decode(&query.replace('+', " ")), range }
}

/// The files that it opens.
pub fn links() -> Vec<String> {
    parameters(&current(), "open").map(decode).collect()
}

pub fn target() -> Option<Target> {
    let fragment = current();
    let value = |name| parameter(&fragment, name).map(decode);
    if let Some(id) = value("finding") {
        return Some(Target::Finding(id));
    }
    Some(Target::Record { source: value("source")?, number: value("record")?.parse().ok()? })
}

/// The whole address of this page, on `search` and `target`.
pub fn of_target(search: &Search, target: &Target) -> String {
    let page = window().location().href().unwrap_or_default();
    let page = page.split('#').next().unwrap_or_default();
    let target = match target {
        Target::Finding(id) => format!("finding={}", encode_uri_component(id)),
        Target::Record { source, number } => {
            format!("source={}&record={number}", encode_uri_component(source))
        }
    };
    let fragment = fragment(search);
    let separator = if fragment == "#" { "" } else { "&" };
    format!("{page}{fragment}{separator}{target}")
}

/// It keeps the files that the address opens.
pub fn fragment(Search { query, range }: &Search) -> String {
    let opened = current();
    let mut parameters: Vec<String> =
        parameters(&opened, "open").map(|link| format!("open={link}")).collect();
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
    parameters(fragment, name).next()
}

fn parameters<'a>(fragment: &'a str, name: &str) -> impl Iterator<Item = &'a str> {
    let all = fragment.trim_start_matches('#').split('&');
    all.filter_map(move |parameter| parameter.strip_prefix(name)?.strip_prefix('='))
}

fn time(fragment: &str, name: &str) -> Option<Instant> {
    let text = decode(parameter(fragment, name)?);
    parse_instant(&text, Zone::UTC)
}

/// Text that is not properly encoded is taken as it is.
pub fn decode(text: &str) -> String {
    match decode_uri_component(text) {
        Ok(decoded) => decoded.into(),
        Err(_) => text.to_owned(),
    }
}
