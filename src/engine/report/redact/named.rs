//! Secrets that follow their names: `password=…`, `"token": "…"`, `--api-key …`, `<Secret>…`.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::names::{HINT, Secret, is_no_secret};
use super::{Found, Kind, ascii_regex, parts};
use crate::engine::base::scan::first_line;

/// A quote, also as JSON in a string, a CSV cell, a URL, HTML and nginx write it.
const QUOTE: &str = r#"(?:\\*["']|""|%22|%27|&quot;|\\x22|\\u0022)"#;

static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    ascii_regex(&format!(r"^{QUOTE}?(?:\]|%5[Dd])?[ \t]*(?:=>|:=|=|:|%3[ADad])[ \t]*"))
});
/// As in `["--password", "…"]`.
static NEXT_IN_LIST: LazyLock<Regex> = LazyLock::new(|| ascii_regex(&format!(r"^{QUOTE}, ?")));
/// What a language prints in front of a string: `Some(`, `Optional[`, Python's `b`.
static WRAPPING: LazyLock<Regex> = LazyLock::new(|| {
    ascii_regex(&format!(
        r"^((?:Some\(|Optional[\[(])*(?:\w+\()*[bur]?){QUOTE}|^((?:Some\(|Optional[\[(])+)"
    ))
});
static OPENING_QUOTE: LazyLock<Regex> =
    LazyLock::new(|| ascii_regex(&format!(r#"^(?:""\w|{QUOTE})"#)));

/// A password may hold any punctuation, so a value without quotes ends only where something else plainly starts.
const END: &str =
    r#"[\n\t]|\\+[nrt"']|["']+(?:$|[\s,;:)\]}/>])|</|[)\]}>]+(?:$|[\s,;.:"'\\])|%2[26]"#;
const NEXT_PAIR: &str = r#"[&;,][\w.\[\]%-]+=[^=]|[,;] ?\\*["']|\\u0026\w+="#;
static END_OF_WORD: LazyLock<Regex> =
    LazyLock::new(|| ascii_regex(&format!(r"{END}|{NEXT_PAIR}|\s")));
static END_OF_PHRASE: LazyLock<Regex> =
    LazyLock::new(|| ascii_regex(&format!(r"{END}|{NEXT_PAIR}| [\w.-]+(?:=[^=]|: )|[,;] | [|(-]")));
/// A header holds pairs and quotes of its own. [`parts`] tells which of the rest of the line belongs to it.
static END_OF_HEADER: LazyLock<Regex> = LazyLock::new(|| ascii_regex(r"[\n\t]|\\+[nrt]| [\w-]+: "));

#[derive(Clone, Copy, PartialEq)]
enum Separator {
    /// As in a header or in YAML, where the value runs to the end of the line.
    ColonAndSpace,
    Tag,
    Other,
}

pub fn find(text: &str, found: &mut Vec<Found>) {
    let mut resume = 0;
    for hint in HINT.find_iter(text.as_bytes()) {
        if hint.start() < resume {
            continue;
        }
        let name = name_around(text, hint.start());
        resume = name.end;
        let Some(secret) = Secret::named(&text[name.clone()]) else { continue };
        if let Some((start, separator)) = value_start(text, name) {
            resume = read_value(text, start, secret, separator, found).max(resume);
        }
    }
}

/// For a value that a format has found, which may be a JSON list.
pub fn find_in_field(text: &str, value: Range<usize>, secret: Secret, found: &mut Vec<Found>) {
    if text[value.clone()].starts_with("[\"") {
        read_value(text, value.start, secret, Separator::Other, found);
    } else if !text[value.clone()].starts_with("{\"") {
        note(text, value, secret, true, found);
    }
}

fn name_around(text: &str, at: usize) -> Range<usize> {
    let in_name = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
    let before = text[..at].trim_end_matches(in_name);
    // The end of an escape is no part of the name: `\napi_key`, `%26api_key`.
    let escaped = match before.as_bytes().last() {
        Some(b'\\') => 1,
        Some(b'%') => 2,
        _ => 0,
    };
    let after = text[at..].trim_start_matches(in_name);
    (before.len() + escaped).min(at)..text.len() - after.len()
}

fn value_start(text: &str, name: Range<usize>) -> Option<(usize, Separator)> {
    let (before, after) = (&text[..name.start], &text[name.end..]);
    let word = &text[name.clone()];
    if let Some(assignment) = ASSIGNMENT.find(after.as_bytes()) {
        let written = &after[..assignment.end()];
        let value = &after[assignment.end()..];
        let is_prose = written.starts_with(": ");
        // `/v1/token: 404`, `--- PASS: TestOven`, `PWD=/home`, `token::Kind` and `token == nil` hold no secret.
        let is_something_else = (is_prose && (before.ends_with('/') || word == "PASS"))
            || (word.eq_ignore_ascii_case("pwd") && value.starts_with('/'))
            || value.starts_with([':', '=']);
        // In `password= user=ann` it is empty.
        let is_empty =
            written == "= " && value.split(' ').next().is_some_and(|word| word.contains('='));
        let separator = if is_prose { Separator::ColonAndSpace } else { Separator::Other };
        return (!is_something_else && !is_empty)
            .then_some((name.end + assignment.end(), separator));
    }
    if before.ends_with(['<', ':'])
        && (after.starts_with('>') || after.starts_with(' ') && before.ends_with('<'))
    {
        let tag_end = first_line(after).find('>')?;
        return (!after[..tag_end].ends_with('/'))
            .then_some((name.end + tag_end + 1, Separator::Tag));
    }
    if !word.starts_with('-') {
        return None;
    }
    let gap = NEXT_IN_LIST
        .find(after.as_bytes())
        .map_or(after.len() - after.trim_start_matches(' ').len(), |gap| gap.end());
    (gap > 0 && !after[gap..].starts_with('-')).then_some((name.end + gap, Separator::Other))
}

/// Notes the secrets in the value at `start`, and returns where it ends.
fn read_value(
    text: &str,
    mut start: usize,
    secret: Secret,
    separator: Separator,
    found: &mut Vec<Found>,
) -> usize {
    if let Some(groups) = WRAPPING.captures(&text.as_bytes()[start..]) {
        start += groups.get(1).or(groups.get(2)).map_or(0, |wrapping| wrapping.len());
    }
    let rest = &text[start..];
    if let Some(content) = rest.strip_prefix("<![CDATA[") {
        return delimited(text, text.len() - content.len(), "]]>", secret, found);
    }
    if separator == Separator::Tag {
        return delimited(text, start, "<", secret, found);
    }
    if let Some((value, end)) = quoted(text, start) {
        note(text, value, secret, true, found);
        return end;
    }
    if rest.starts_with('[') {
        return list(text, start + 1, secret, found);
    }
    if let Some(members) = rest.strip_prefix('{') {
        // An object's members have names of their own. ODBC puts a password in braces.
        let is_object =
            first_line(members).split('}').next().is_none_or(|inside| inside.contains([':', '"']));
        return if is_object { start } else { delimited(text, start + 1, "}", secret, found) };
    }
    let secret = if parts::starts_with_scheme(rest) { Secret::Authorization } else { secret };
    let is_line = separator == Separator::ColonAndSpace;
    let end: &Regex = match secret {
        Secret::Cookies => &END_OF_HEADER,
        Secret::Authorization if is_line => &END_OF_HEADER,
        Secret::Authorization | Secret::Passphrase => &END_OF_PHRASE,
        Secret::Password if is_line => &END_OF_PHRASE,
        Secret::Password | Secret::Token => &END_OF_WORD,
    };
    let length = end.find(rest.as_bytes()).map_or(rest.len(), |end| end.start());
    let value = rest[..length].trim_end_matches([',', ';', '.', ':', ' ']);
    if value.split(' ').next().is_some_and(is_no_secret) {
        return start;
    }
    note(text, start..start + value.len(), secret, false, found)
}

/// The inside of the quotes at `start`, and where they end. Those of a line that was cut short end with it.
fn quoted(text: &str, start: usize) -> Option<(Range<usize>, usize)> {
    let opening = OPENING_QUOTE.find(&text.as_bytes()[start..])?;
    let quote = &text[start..start + opening.end()];
    let quote = if quote.starts_with("\"\"") { "\"\"" } else { quote };
    let inside = start + quote.len();
    let line = first_line(&text[inside..]);
    // Each level of escaping doubles the backslashes.
    let level = quote.len() - quote.trim_start_matches('\\').len();
    let mut from = 0;
    while let Some(at) = line[from..].find(quote).map(|at| from + at) {
        let backslashes = at - line[..at].trim_end_matches('\\').len();
        let is_doubled = quote == "'" && at > 0 && line[at + 1..].starts_with('\'');
        if backslashes.is_multiple_of(2 * (level + 1)) && !is_doubled {
            return Some((inside..inside + at, inside + at + quote.len()));
        }
        from = at + quote.len() + usize::from(is_doubled);
    }
    Some((inside..inside + line.len(), inside + line.len()))
}

fn delimited(
    text: &str,
    start: usize,
    closing: &str,
    secret: Secret,
    found: &mut Vec<Found>,
) -> usize {
    let line = first_line(&text[start..]);
    note(text, start..start + line.find(closing).unwrap_or(line.len()), secret, true, found)
}

/// Quoted elements, or else text up to the bracket, as Go prints a list.
fn list(text: &str, start: usize, secret: Secret, found: &mut Vec<Found>) -> usize {
    let skip_gap =
        |at: usize| text.len() - text[at..].trim_start_matches([',', ' ', '\n', '\t']).len();
    let mut at = skip_gap(start);
    if text[at..].starts_with('{') {
        return start;
    }
    if quoted(text, at).is_none() {
        return delimited(text, start, "]", secret, found);
    }
    while let Some((element, end)) = quoted(text, at) {
        note(text, element, secret, true, found);
        at = skip_gap(end);
    }
    at
}

/// Notes the secret parts of `value`, and returns where the last ends.
fn note(
    text: &str,
    value: Range<usize>,
    secret: Secret,
    is_delimited: bool,
    found: &mut Vec<Found>,
) -> usize {
    let mut end = value.start;
    for part in parts::of(&text[value.clone()], secret, is_delimited) {
        let range = value.start + part.start..value.start + part.end;
        end = range.end;
        found.push(Found { range, kind: Kind::Secret });
    }
    end
}
