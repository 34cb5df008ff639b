//! Telling files of Kubernetes objects from other JSON and YAML, and reading the JSON ones.

use std::sync::LazyLock;

use memchr::memmem;
use regex::bytes::Regex;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::model::Contents;
use super::{Form, OPENING_BYTES, api};

/// The first key of an object or a list, in the API's order or in the alphabet's.
static JSON_START: LazyLock<Regex> = LazyLock::new(|| {
    let keys =
        "apiVersion|kind|metadata|items|action|count|eventTime|firstTimestamp|involvedObject";
    compile(&format!(r#"^\[?\s*\{{\s*"(?:{keys})"\s*:"#))
});
/// Its group is the kind of an object or of a list.
static KIND: LazyLock<Regex> =
    LazyLock::new(|| compile(r#"(?m)(?:^(?:[- ] )?kind: |"kind": ?")([A-Za-z]+)"#));

fn compile(source: &str) -> Regex {
    Regex::new(source).expect("these expressions are fixed, and tested")
}

/// `text` without a prompt before it, or the fences of Markdown. Its lines keep their numbers.
pub fn unquoted(text: &str) -> String {
    let is_quoting = |line: &str| line.starts_with("```") || line.starts_with("$ ");
    let lines: Vec<&str> =
        text.lines().map(|line| if is_quoting(line) { "" } else { line }).collect();
    lines.join("\n")
}

pub fn detect(sample: &[u8]) -> Option<Form> {
    let sample = sample.trim_ascii_start();
    let opening = &sample[..sample.len().min(OPENING_BYTES)];
    let has = |phrase: &str| memmem::find(opening, phrase.as_bytes()).is_some();
    // The records of an audit log are called Events too.
    if !(has("apiVersion") || has("resourceVersion")) || has("\"audit.k8s.io/") {
        return None;
    }
    let form = if JSON_START.is_match(opening) {
        Form::Json
    } else if starts_like_yaml(opening) {
        Form::Yaml
    } else {
        return None;
    };

    let kinds: Vec<&str> = KIND
        .captures_iter(sample)
        .filter_map(|found| str::from_utf8(found.get(1)?.as_bytes()).ok())
        .map(|kind| kind.trim_end_matches("List"))
        .filter(|kind| !kind.is_empty())
        .collect();
    let is_confidential = |kind: &&str| matches!(*kind, "Secret" | "ConfigMap");
    // JSON also shows the kinds of owners, and older bundles leave out those of the objects.
    let may_have_state = kinds.iter().any(|kind| api::KINDS.contains(kind))
        || (form == Form::Json && sample.starts_with(b"["));
    if may_have_state {
        Some(form)
    } else {
        kinds.iter().any(is_confidential).then_some(Form::Confidential)
    }
}

fn starts_like_yaml(opening: &[u8]) -> bool {
    const FIRST_KEYS: [&str; 6] =
        ["apiVersion:", "- apiVersion:", "kind:", "items:", "metadata:", "action:"];
    let is_content = |line: &&[u8]| !line.starts_with(b"---") && !line.starts_with(b"#");
    let first = opening.split(|byte| *byte == b'\n').find(is_content).unwrap_or_default();
    FIRST_KEYS.iter().any(|key| first.starts_with(key.as_bytes()))
}

#[derive(Deserialize)]
struct List<'t> {
    #[serde(borrow)]
    items: Vec<&'t RawValue>,
}

/// An error says where the text is damaged. What came before that is kept.
pub fn read_json(text: &str, contents: &mut Contents) -> Result<(), String> {
    let mut line = 1;
    let mut counted = 0;
    for document in serde_json::Deserializer::from_str(text).into_iter::<&RawValue>() {
        let document = document.map_err(|error| error.to_string())?;
        for item in items(document) {
            // Each item is a slice of `text`.
            let start = item.get().as_ptr().addr() - text.as_ptr().addr();
            line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted..start]).count() as u32;
            counted = start;
            let value = serde_json::from_str(item.get())
                .map_err(|error| format!("the object on line {line} has a fault: {error}"))?;
            api::read(&value, line, contents);
        }
    }
    Ok(())
}

/// A document is a list, a bare array, or one object.
fn items(document: &RawValue) -> Vec<&RawValue> {
    let items = if document.get().starts_with('[') {
        serde_json::from_str(document.get())
    } else {
        serde_json::from_str(document.get()).map(|list: List| list.items)
    };
    items.unwrap_or_else(|_| vec![document])
}
