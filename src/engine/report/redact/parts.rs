//! The secret parts of a header's value. Each is replaced by itself, so that it is known where it stands alone.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::ascii_regex;
use super::names::Secret;

const SCHEMES: [&str; 12] = [
    "bearer",
    "basic",
    "digest",
    "token",
    "apikey",
    "api-key",
    "key",
    "negotiate",
    "ntlm",
    "oauth",
    "jwt",
    "aws4-hmac-sha256",
];
const COOKIE_ATTRIBUTES: [&str; 7] =
    ["path", "domain", "expires", "max-age", "samesite", "priority", "version"];

/// What is before a pair, its name, and its value with or without quotes.
static PAIR: LazyLock<Regex> = LazyLock::new(|| {
    ascii_regex(
        r#"(^|[;,] *| )([\w.!#$%*+|~-]+)=(?:\\*"([^"\\]*)\\*"|([^\s;,"'\\=\]}][^\s;,"'\\\]}]*))"#,
    )
});
static WORD: LazyLock<Regex> = LazyLock::new(|| ascii_regex(r#"^[^\s"'\\,;\]}]*"#));

/// Where `value` is not delimited, it runs to the end of the line, and may hold more than the header.
pub fn of(value: &str, secret: Secret, is_delimited: bool) -> Vec<Range<usize>> {
    let parts = match secret {
        Secret::Cookies => pairs(value, is_delimited),
        Secret::Authorization => Some(credentials(value, is_delimited)),
        _ if starts_with_scheme(value) => Some(credentials(value, is_delimited)),
        _ => None,
    };
    let is_header = matches!(secret, Secret::Cookies | Secret::Authorization);
    parts.unwrap_or_else(|| {
        std::iter::once(all_or_first_word(value, is_delimited || !is_header)).collect()
    })
}

fn all_or_first_word(value: &str, all: bool) -> Range<usize> {
    if all { 0..value.len() } else { WORD.find(value.as_bytes()).map_or(0..0, |word| word.range()) }
}

/// The values of `a=1; b="2"`, or `None` if `text` does not start so.
fn pairs(text: &str, is_delimited: bool) -> Option<Vec<Range<usize>>> {
    let mut values = Vec::new();
    for pair in PAIR.captures_iter(text.as_bytes()) {
        let is_first = pair.get(0)?.start() == 0;
        if values.is_empty() && !is_first && !text.contains("=;") {
            return None;
        }
        // After a mere space, a pair is a field of the log and no longer a part of the header.
        if &pair[1] == b" " && !is_delimited {
            break;
        }
        let is_attribute =
            COOKIE_ATTRIBUTES.iter().any(|name| pair[2].eq_ignore_ascii_case(name.as_bytes()));
        if !is_attribute || is_first {
            values.extend(pair.get(3).or(pair.get(4)).map(|value| value.range()));
        }
    }
    Some(values).filter(|values| !values.is_empty())
}

fn scheme_end(value: &str) -> Option<usize> {
    let (first, _) = value.split_once(' ')?;
    first.chars().all(|c| c.is_ascii_alphanumeric() || c == '-').then_some(first.len())
}

fn is_known_scheme(word: &str) -> bool {
    SCHEMES.iter().any(|scheme| scheme.eq_ignore_ascii_case(word))
}

/// A token may be given with its scheme under any name.
pub fn starts_with_scheme(value: &str) -> bool {
    ["bearer ", "basic "].iter().any(|scheme| {
        value.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme))
    })
}

fn credentials(value: &str, is_delimited: bool) -> Vec<Range<usize>> {
    let Some(scheme_end) = scheme_end(value) else {
        return std::iter::once(all_or_first_word(value, is_delimited)).collect();
    };
    let rest = value[scheme_end..].trim_start();
    let start = value.len() - rest.len();
    let mut parts = pairs(rest, is_delimited)
        .unwrap_or_else(|| std::iter::once(all_or_first_word(rest, is_delimited)).collect());
    for part in &mut parts {
        *part = start + part.start..start + part.end;
    }
    // An unknown first word may be a scheme, or a token with other text after it.
    if !is_known_scheme(&value[..scheme_end]) {
        parts.insert(0, 0..scheme_end);
    }
    parts
}
