//! Cookies. Any of them may be a secret, but most hold a preference such as `theme=dark`.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::names::HINT;
use super::quotes::{QUOTE, SPACE, quoted_at};
use super::{Hit, ascii_regex, harmless, is_listed};

const ATTRIBUTES: &str = "path domain expires max-age maxage samesite priority version";

/// Besides the names of secrets, these mark a cookie that signs someone in.
static SIGN_IN: LazyLock<Regex> =
    LazyLock::new(|| ascii_regex("(?i)remember|login|[cx]srf|sso|ticket|nonce"));
/// What leads up to the next value in an object, or in a list of objects. Only a flat object
/// matches member after member, so the search ends with it.
static MEMBER: LazyLock<Regex> = LazyLock::new(|| {
    let opening = format!(r"(?:[\[{{,]|\}},|{SPACE})*");
    let name = format!(r"(?:[bur]?{QUOTE}|:)?([\w.$%-]+){QUOTE}?");
    ascii_regex(&format!(r"^{opening}{name} *(?:=>|:|=) *"))
});
static BARE_VALUE: LazyLock<Regex> = LazyLock::new(|| ascii_regex(r#"^[^\s,\[\]{}"'\\]+"#));

pub fn is_attribute(name: &str) -> bool {
    is_listed(ATTRIBUTES, name)
}

/// The hit for the cookie `name`, whose value is at `value` in `text`.
pub fn hit(text: &str, name: &str, value: Range<usize>) -> Hit {
    let has_secret_name = HINT.is_match(name.as_bytes()) || SIGN_IN.is_match(name.as_bytes());
    let is_ordinary = text.get(value.clone()).is_some_and(harmless::is_ordinary);
    Hit { is_doubtful: is_ordinary && !has_secret_name, ..Hit::secret(value) }
}

/// Finds the cookies in `{ sid: 'X' }` or `[{"name": "sid", "value": "X"}]`, which opens at
/// `start`.
pub fn find_in_object(text: &str, start: usize, hits: &mut Vec<Hit>) {
    let is_list = text[start..].starts_with('[');
    let mut listed_name = "";
    let mut at = start;
    while let Some(member) = MEMBER.captures(&text.as_bytes()[at..]) {
        let lead = &text[at..at + member[0].len()];
        let has_left_object = !is_list && lead.contains('}');
        let Some(key) = member.get(1).filter(|_| !has_left_object) else { return };
        let key = &lead[key.range()];
        at += lead.len();

        let value;
        if let Some(quoted) = quoted_at(text, at) {
            value = quoted.inside;
            at = quoted.end;
        } else if let Some(bare) = BARE_VALUE.find(&text.as_bytes()[at..]) {
            value = at..at + bare.end();
            at = value.end;
        } else {
            return;
        }
        match key {
            "name" if is_list => listed_name = &text[value],
            "value" if is_list => hits.push(hit(text, listed_name, value)),
            _ if is_attribute(key) => {}
            _ => hits.push(hit(text, key, value)),
        }
    }
}
