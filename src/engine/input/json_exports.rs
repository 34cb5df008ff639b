//! The JSON in which log services answer a search. Each lists its records under keys that any
//! document may have, so they count only in a document that shows the service's signs.

use super::json_traces;
use crate::engine::base::value::{Raw, Spelling};
use crate::engine::format::json::{Elements, Members};

pub struct Export {
    /// All of these are near the start of the document.
    signs: &'static [&'static str],
    /// The key of the outermost list, then that of the list in each of its elements.
    pub lists: &'static [&'static str],
    /// Gives the records of an element of the innermost list, where that holds several.
    pub split: Option<fn(&str) -> Vec<String>>,
}

impl Export {
    const fn new(signs: &'static [&'static str], lists: &'static [&'static str]) -> Self {
        Self { signs, lists, split: None }
    }
}

const EXPORTS: [Export; 11] = [
    Export {
        split: Some(json_traces::jaeger_spans),
        ..Export::new(&[r#""spans""#, r#""traceID""#, r#""operationName""#], &["data"])
    },
    Export {
        split: Some(json_traces::zipkin_spans),
        ..Export::new(&[r#""traceId""#, r#""localEndpoint""#], &[])
    },
    // CloudWatch Logs Insights, whole and as the bare list of its rows
    Export::new(&[r#""results""#, r#""field""#, r#""value""#], &["results"]),
    Export::new(&[r#""field""#, r#""@ptr""#], &[]),
    // Loki
    Export::new(&[r#""resultType""#, r#""streams""#], &["result", "values"]),
    // Elasticsearch, and Kibana's view of a response
    Export::new(&[r#""hits""#, r#""_source""#], &["hits"]),
    // Datadog
    Export::new(&[r#""data""#, r#""attributes""#, r#""log""#], &["data"]),
    // Splunk, in its modes `json` and `json_rows`
    Export::new(&[r#""results""#, r#""_raw""#], &["results"]),
    Export::new(&[r#""rows""#, r#""_raw""#], &["rows"]),
    // Azure's resource logs, and the tables of Azure Monitor
    Export::new(&[r#""records""#, r#""resourceId""#], &["records"]),
    Export::new(&[r#""tables""#, r#""columns""#, r#""rows""#], &["tables", "rows"]),
];

/// What each of Loki's rows holds.
const LOKI_COLUMNS: [&str; 3] = ["timestamp", "line", "metadata"];

pub fn detect(start: &str) -> Option<&'static Export> {
    EXPORTS.iter().find(|export| export.signs.iter().all(|sign| start.contains(sign)))
}

/// The names for the values in each row of the list that `envelope` ends in.
pub fn columns(envelope: &str) -> Vec<String> {
    if Members::new(envelope).get("stream").is_some() {
        return LOKI_COLUMNS.map(str::to_owned).into();
    }
    let listed =
        Members::new(envelope).get("columns").or_else(|| Members::new(envelope).get("fields"));
    let name =
        |column: Raw| Members::new(column.text).get("name").unwrap_or(column).text.to_owned();
    Elements::new(listed.map_or("", |list| list.text)).map(name).collect()
}

/// A row that is a list, as an object. Its elements are values in the order of `columns`, or are
/// each a field and its value.
pub fn row_as_object(row: &str, columns: &[String]) -> Option<String> {
    let mut members = Vec::new();
    for (at, element) in Elements::new(row).enumerate() {
        let part = |key| Members::new(element.text).get(key);
        members.push(match columns.get(at) {
            Some(name) => member(name, element),
            None => member(part("field")?.text, part("value")?),
        });
    }
    if members.is_empty() || !row.ends_with(']') {
        None
    } else {
        Some(format!("{{{}}}", members.join(",")))
    }
}

pub fn member(key: &str, value: Raw) -> String {
    let quote = if value.spelling == Spelling::Json { "" } else { "\"" };
    format!("\"{key}\":{quote}{}{quote}", value.text)
}
