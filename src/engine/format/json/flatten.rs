//! Nested objects as fields with dotted names.

use crate::engine::base::escapes::unescape;
use crate::engine::base::limits;
use crate::engine::base::value::{Raw, Spelling};
use crate::engine::format::{Flow, MORE, Visit, visit_present};

use super::scan::{Elements, Members};

/// Most dotted names fit into this, and then need no second allocation.
const USUAL_PATH_BYTES: usize = 64;

/// Visits `value` as the field `name` or, if it is an object, its members as `name.key`.
#[inline(always)]
pub fn flatten(name: &str, value: Raw, visit: &mut Visit) -> Flow {
    if may_have_members(name, value) {
        let mut path = String::with_capacity(USUAL_PATH_BYTES);
        path.push_str(&unescape(name));
        flatten_under(&mut path, value, 0, visit)
    } else if name.bytes().any(|byte| byte == b'\\') {
        visit(&unescape(name), value)
    } else {
        visit(name, value)
    }
}

#[inline(always)]
pub fn may_have_members(name: &str, value: Raw) -> bool {
    value.is_object() || is_escaped_object(value) || name == "attributes"
}

/// Whether `value` is a string that holds an object, as where a shipper has quoted a line of JSON.
#[inline(always)]
pub fn is_escaped_object(value: Raw) -> bool {
    value.spelling == Spelling::Escaped && value.text.starts_with("{\\\"")
}

/// Visits a cell or a group as the field `name` and, if it holds an object, that object's members.
pub fn visit_text(name: &str, text: &str, visit: &mut Visit) -> Flow {
    visit_present(name, Raw::bare(text), visit)?;
    if text.starts_with("{\"") { flatten(name, Raw::json(text), visit) } else { MORE }
}

fn flatten_under(path: &mut String, value: Raw, depth: usize, visit: &mut Visit) -> Flow {
    if !value.text.starts_with(['{', '[']) || depth == limits::NESTING {
        return visit(path, value);
    }
    if is_escaped_object(value) {
        visit(path, value)?;
        return flatten_under(path, Raw::json(&value.to_text()), depth + 1, visit);
    }
    let object = if value.is_object() { value.text } else { "" };
    let attributes = Elements::new(value.text).map_while(attribute);
    let mut members = Members::new(object).chain(attributes).peekable();
    if members.peek().is_none() {
        return visit(path, value);
    }
    let length = path.len();
    for (key, value) in members {
        path.truncate(length);
        path.push('.');
        path.push_str(&unescape(key));
        flatten_under(path, value, depth + 1, visit)?;
    }
    MORE
}

/// OpenTelemetry writes a map as an array of `{"key": "a", "value": {"stringValue": "b"}}`.
fn attribute(element: Raw<'_>) -> Option<(&str, Raw<'_>)> {
    let typed = Members::new(element.text).get("value")?;
    let (kind, value) = Members::new(typed.text).next()?;
    if !kind.ends_with("Value") {
        return None;
    }
    let key = Members::new(element.text).get("key")?;
    // Integers are written as strings.
    let value = if kind == "intValue" { Raw::bare(value.text) } else { value };
    Some((key.text, value))
}
