//! The password in `scheme://user:password@host`. People paste it in unescaped, so it may hold the
//! very characters that divide a URL.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::{Hit, ascii_regex, harmless, is_listed};

/// Their paths often hold an `@`, as in `http://host:8080/users/ann@example.com`.
const WEB_SCHEMES: &str = "http https ws wss docker docker-pullable oci";
/// Without a scheme, anything shorter is more likely a tag or a line number.
const SHORTEST_BARE_PASSWORD: usize = 6;

/// All up to the first colon after the scheme. A user's name may be an e-mail address.
static USER: LazyLock<Regex> =
    LazyLock::new(|| ascii_regex(r#"([A-Za-z][\w+-]*)?://[^\s/:\[?"']*:"#));
/// White space, a quote that closes a string, or the start of another URL.
static END_OF_URL: LazyLock<Regex> =
    LazyLock::new(|| ascii_regex(r#"\s|\\+[nrt"]|["'](?:$|[\s,;:)\]}>])|://"#));
static PORT: LazyLock<Regex> = LazyLock::new(|| ascii_regex(r"^\d{1,5}[/?#,]"));
static QUERY: LazyLock<Regex> = LazyLock::new(|| ascii_regex(r"\?[\w.-]+="));
/// `user:password@host`, with no scheme.
static BARE_LOGIN: LazyLock<Regex> = LazyLock::new(|| {
    let password = r#"(?<password>[^\s/:"'\\][^\s:"'\\]*)"#;
    let host = r"(?<host>[A-Za-z][\w.-]*|\d+(?:\.\d+){3})";
    ascii_regex(&format!(r#"(?:^|[\s="'(])[A-Za-z_][\w-]*:{password}@{host}"#))
});
/// What follows the `@` of an image's digest, a package's version or a Java object.
static NO_HOST: LazyLock<Regex> =
    LazyLock::new(|| ascii_regex(r"^(?:sha\d+|v\d[\w.-]*|latest|[0-9a-f]{6,})$"));

pub fn find(text: &str, hits: &mut Vec<Hit>) {
    if !text.contains('@') {
        return;
    }
    for groups in USER.captures_iter(text.as_bytes()) {
        let scheme = groups.get(1).map_or("", |scheme| &text[scheme.range()]);
        let start = groups.get(0).map_or(0, |all| all.end());
        let rest = &text[start..];
        let end = END_OF_URL.find(rest.as_bytes()).map_or(rest.len(), |end| end.start());
        for length in password_lengths(scheme, &rest[..end]) {
            hits.push(Hit::secret(start..start + length));
        }
    }
    for groups in BARE_LOGIN.captures_iter(text.as_bytes()) {
        if let (Some(password), Some(host)) = (groups.name("password"), groups.name("host"))
            && is_bare_password(text, password.range(), host.range())
        {
            hits.push(Hit::secret(password.range()));
        }
    }
}

/// How long the password may be, given the rest of the URL after `user:`. Where a path has an `@`
/// of its own there are two readings, and both are taken.
fn password_lengths(scheme: &str, rest: &str) -> Vec<usize> {
    let Some(first_at) = rest.find('@') else { return Vec::new() };
    if PORT.is_match(rest.as_bytes()) {
        let has_query = QUERY.is_match(&rest.as_bytes()[..first_at]);
        let is_digest = rest[first_at..].starts_with("@sha256:");
        if is_listed(WEB_SCHEMES, scheme) || has_query || is_digest {
            return Vec::new();
        }
    }
    let query = QUERY.find_at(rest.as_bytes(), first_at).map_or(rest.len(), |query| query.start());
    let last_at = rest[..query].rfind('@').unwrap_or(first_at);
    let slash = rest[first_at..query].find('/').map_or(query, |slash| first_at + slash);
    let last_before_path = rest[..slash].rfind('@').unwrap_or(first_at);

    let mut lengths = vec![last_at];
    if last_before_path != last_at && !harmless::is_ordinary(&rest[..last_before_path]) {
        lengths.push(last_before_path);
    }
    lengths
}

fn is_bare_password(text: &str, password: Range<usize>, host: Range<usize>) -> bool {
    let password = &text[password];
    let host = &text[host];
    // `to:ann7@example.com` is replaced as an e-mail address.
    let fits_email = password.chars().all(|c| c.is_ascii_alphanumeric() || "._+-".contains(c));
    let has_domain = host.contains('.') && host.ends_with(|c: char| c.is_ascii_alphabetic());
    let is_email = fits_email && has_domain;
    password.len() >= SHORTEST_BARE_PASSWORD
        && !harmless::is_ordinary(password)
        && !is_email
        && !NO_HOST.is_match(host.as_bytes())
}
