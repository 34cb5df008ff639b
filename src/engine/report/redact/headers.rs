//! The secret parts of a header's value. Each is replaced by itself, so that it is known where it
//! stands alone.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::names::Form;
use super::{Hit, ascii_regex, cookies, is_listed};

const SCHEMES: &str =
    "bearer basic digest token apikey api-key key negotiate ntlm oauth jwt aws4-hmac-sha256";

static PAIR: LazyLock<Regex> = LazyLock::new(|| {
    let quoted = r#"\\*"(?<quoted>[^"\\]*)\\*""#;
    let bare = r#"(?<bare>[^\s;,"'\\=\]}][^\s;,"'\\\]}]*)"#;
    ascii_regex(&format!(r"(?<gap>^|[;,] *| )(?<name>[\w.!#$%*+|~-]+)=(?:{quoted}|{bare})"))
});
static WORD: LazyLock<Regex> = LazyLock::new(|| ascii_regex(r#"^[^\s"'\\,;\]}]*"#));

struct Pair<'t> {
    name: &'t str,
    value: Range<usize>,
}

/// Unless `value` is delimited, it runs to the end of the line, and may hold more than the header.
pub fn secret_parts(value: &str, form: Form, is_delimited: bool) -> Vec<Hit> {
    if form == Form::Cookies {
        cookie_values(value, is_delimited)
    } else if form == Form::Authorization || starts_with_scheme(value) {
        credentials(value, is_delimited)
    } else {
        vec![Hit::secret(0..value.len())]
    }
}

/// A token may be given with its scheme under any name.
pub fn starts_with_scheme(value: &str) -> bool {
    ["bearer ", "basic "].iter().any(|scheme| {
        value.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme))
    })
}

fn cookie_values(header: &str, is_delimited: bool) -> Vec<Hit> {
    let pairs = pairs(header, is_delimited);
    if pairs.is_empty() {
        return vec![Hit::secret(0..single_value_length(header, is_delimited))];
    }
    pairs.into_iter().map(|pair| cookies::hit(header, pair.name, pair.value)).collect()
}

fn credentials(header: &str, is_delimited: bool) -> Vec<Hit> {
    let Some(scheme) = scheme_of(header) else {
        return vec![Hit::secret(0..single_value_length(header, is_delimited))];
    };
    let mut hits = Vec::new();
    // An unknown first word may be a scheme, or a token with other text after it.
    if !is_listed(SCHEMES, scheme) {
        hits.push(Hit::secret(0..scheme.len()));
    }
    let rest = header[scheme.len()..].trim_start();
    let start = header.len() - rest.len();
    let pairs = pairs(rest, is_delimited);
    if pairs.is_empty() {
        hits.push(Hit::secret(start..start + single_value_length(rest, is_delimited)));
    }
    for Pair { value, .. } in pairs {
        hits.push(Hit::secret(start + value.start..start + value.end));
    }
    hits
}

/// The first of several words, if it could be a scheme.
fn scheme_of(header: &str) -> Option<&str> {
    let (first, _) = header.split_once(' ')?;
    let is_word = first.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    if is_word { Some(first) } else { None }
}

fn single_value_length(text: &str, is_delimited: bool) -> usize {
    if is_delimited { text.len() } else { WORD.find(text.as_bytes()).map_or(0, |word| word.end()) }
}

/// The pairs of `a=1; b="2"`, without a cookie's attributes. There are none unless `text` starts
/// with a pair.
fn pairs(text: &str, is_delimited: bool) -> Vec<Pair<'_>> {
    // An empty value matches no pair, so the first that is found may be a later one.
    let has_empty_value = text.contains("=;");
    let mut pairs = Vec::new();
    for groups in PAIR.captures_iter(text.as_bytes()) {
        let is_first = groups["gap"].is_empty();
        if pairs.is_empty() && !is_first && !has_empty_value {
            break;
        }
        // After a mere space, a pair is a field of the log and no longer a part of the header.
        if &groups["gap"] == b" " && !is_delimited {
            break;
        }
        let Some(name) = groups.name("name") else { continue };
        let Some(value) = groups.name("quoted").or(groups.name("bare")) else { continue };
        let name = &text[name.range()];
        if is_first || !cookies::is_attribute(name) {
            pairs.push(Pair { name, value: value.range() });
        }
    }
    pairs
}
