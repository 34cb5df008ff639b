//! What the query box offers: recent queries, and the names and values that fit at the caret.

use web_sys::HtmlInputElement;

use crate::engine::base::to_json;
use crate::engine::query::complete::{self, Completion, Known};
use crate::engine::query::jobs::Census;
use crate::ui::browser::storage;

const REMEMBERED_QUERIES: usize = 50;
/// More would cover too much of the page.
const OFFERED_QUERIES: usize = 10;

/// The latest first.
fn remembered() -> Vec<String> {
    let Some(json) = storage::get(storage::HISTORY) else { return Vec::new() };
    serde_json::from_str(&json).unwrap_or_default()
}

pub fn remember(query: &str) {
    if query.is_empty() {
        return;
    }
    let mut queries = remembered();
    queries.retain(|known| known != query);
    queries.insert(0, query.to_owned());
    queries.truncate(REMEMBERED_QUERIES);
    storage::set(storage::HISTORY, &to_json(&queries));
}

/// The last queries, each to take the place of all that is in the box.
pub fn recent(input: &HtmlInputElement) -> Vec<Completion> {
    let length = input.value().len();
    let queries = remembered().into_iter().take(OFFERED_QUERIES);
    queries.map(|text| Completion { span: 0..length, text, kind: "recent" }).collect()
}

pub fn at_caret(input: &HtmlInputElement, census: Option<&Census>) -> Vec<Completion> {
    let text = input.value();
    if text.is_empty() {
        return recent(input);
    }
    // The browser counts in UTF-16, and the engine in bytes.
    let caret = input.selection_start().ok().flatten().unwrap_or(0);
    let before_caret: Vec<u16> = text.encode_utf16().take(caret as usize).collect();
    let caret = String::from_utf16_lossy(&before_caret).len();

    let mut known = Vec::new();
    for (name, field) in census.iter().flat_map(|census| &census.fields) {
        let values = field.ranked().into_iter().map(|(value, _)| value).collect();
        known.push(Known { name: name.clone(), values });
    }
    complete::at(&text, caret, &known)
}

/// Writes a completion into the box, and puts the caret after it.
pub fn insert(input: &HtmlInputElement, Completion { span, text, .. }: &Completion) {
    let old = input.value();
    let before = old.get(..span.start).unwrap_or_default();
    let after = old.get(span.end..).unwrap_or_default();
    input.set_value(&format!("{before}{text}{after}"));
    let caret = (before.encode_utf16().count() + text.encode_utf16().count()) as u32;
    input.set_selection_range(caret, caret).ok();
}
