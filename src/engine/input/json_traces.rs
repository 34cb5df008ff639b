//! The answers of Jaeger and Zipkin, which list whole traces. Each span becomes a record.

use super::json_exports::member;
use crate::engine::format::json::{Elements, Members};

/// Each gets the `process` that it only refers to, since that names its service.
pub fn jaeger_spans(trace: &str) -> Vec<String> {
    let text_of = |key| Members::new(trace).get(key).map_or("", |value| value.text);
    let processes: Vec<_> = Members::new(text_of("processes")).collect();
    let mut spans = Vec::new();
    for span in Elements::new(text_of("spans")) {
        let id = Members::new(span.text).get("processID").map(|id| id.text);
        let process = processes.iter().find(|(key, _)| Some(*key) == id);
        spans.push(match (process, span.text.strip_suffix('}')) {
            (Some((_, process)), Some(open)) => format!("{open},{}}}", member("process", *process)),
            _ => span.text.to_owned(),
        });
    }
    spans
}

pub fn zipkin_spans(trace: &str) -> Vec<String> {
    Elements::new(trace).map(|span| span.text.to_owned()).collect()
}
