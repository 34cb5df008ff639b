//! IP and e-mail addresses.

use std::net::{Ipv4Addr, Ipv6Addr};
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::{Hit, SecretKind, ascii_regex, first_groups, is_listed};

/// The endings of files and of systemd's units, none of which is a top-level domain.
const FILE_ENDINGS: &str = "png jpg jpeg gif svg webp avif ico bmp css js mjs min json html woff \
    ttf pdf txt log gz tgz tar jar yaml yml service socket timer mount slice scope target";
/// A user agent is rarely longer than this.
const USER_AGENT_BYTES: usize = 300;

static EMAIL: LazyLock<Regex> = LazyLock::new(|| {
    ascii_regex(r"(?:\\[nrt])?([\w.+-]+(?:@|%40)[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*\.[A-Za-z]{2,})")
});
// Times and version numbers fit these two as well, so what they find is then parsed.
static DOTTED: LazyLock<Regex> = LazyLock::new(|| ascii_regex(r"\d+(?:\.\d+){3,}"));
static WITH_COLONS: LazyLock<Regex> = LazyLock::new(|| {
    ascii_regex(r"[0-9A-Fa-f]{0,4}(?::[0-9A-Fa-f]{0,4}){2,7}(?:(?:\.\d{1,3}){3})?")
});
/// Clouds and Kubernetes make a host's name from its address: `ip-10-42-7-113`.
static IN_HOST_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let numbers = r"\d{1,3}(?:-\d{1,3}){3}";
    ascii_regex(&format!(r"(?i)(ip-{numbers})\b|\bec2-({numbers})\b|\b({numbers})\.[a-z]"))
});
static ENDS_IN_VERSION: LazyLock<Regex> =
    LazyLock::new(|| ascii_regex(r#"(?:(?i:version)\\?"?[ =:/] ?\\?"?|[\s(]v|\brv:)$"#));
/// As in `Chrome/`. Squid's `DIRECT/` and Java's `host/` come before real addresses.
static ENDS_IN_PRODUCT: LazyLock<Regex> =
    LazyLock::new(|| ascii_regex(r#"(?:^|[\s"'(=+])[A-Z][a-z][A-Za-z]*/$"#));
static ENDS_IN_USER_AGENT: LazyLock<Regex> =
    LazyLock::new(|| ascii_regex(r#"Mozilla/\d[^"'=\n\t]*[ +][A-Z][A-Za-z]*/$"#));

pub fn find(text: &str, hits: &mut Vec<Hit>) {
    if text.contains('@') || text.contains("%40") {
        find_emails(text, hits);
    }
    let mut add = |range| hits.push(Hit::new(range, SecretKind::Ip));
    for candidate in DOTTED.find_iter(text.as_bytes()) {
        if let Some(range) = ipv4_in(text, candidate.range()) {
            add(range);
        }
    }
    for candidate in WITH_COLONS.find_iter(text.as_bytes()) {
        if let Some(range) = ipv6_in(text, candidate.range()) {
            add(range);
        }
    }
    for range in first_groups(&IN_HOST_NAME, text) {
        if from_host_name(&text[range.clone()]).is_some() {
            add(range);
        }
    }
}

pub fn from_host_name(name: &str) -> Option<Ipv4Addr> {
    name.trim_start_matches(['i', 'p', 'I', 'P', '-']).replace('-', ".").parse().ok()
}

fn find_emails(text: &str, hits: &mut Vec<Hit>) {
    // In `user:password@host`, the password and the host only look like an address.
    let mut password_ends: Vec<usize> = hits.iter().map(|hit| hit.range.end).collect();
    password_ends.retain(|end| text.as_bytes().get(*end) == Some(&b'@'));
    password_ends.sort_unstable();
    for range in first_groups(&EMAIL, text) {
        let candidate = &text[range.clone()];
        let sign = candidate.find('@').map(|at| range.start + at);
        if sign.is_some_and(|sign| password_ends.binary_search(&sign).is_ok()) {
            continue;
        }
        // `logo@2x.png` holds no address, but `ann@example.com.png` does.
        let address = without_file_endings(candidate);
        if EMAIL.is_match(address.as_bytes()) {
            hits.push(Hit::new(range.start..range.start + address.len(), SecretKind::Email));
        }
    }
}

fn without_file_endings(mut name: &str) -> &str {
    while let Some((stem, ending)) = name.rsplit_once('.')
        && is_listed(FILE_ENDINGS, ending)
    {
        name = stem;
    }
    name
}

fn ipv4_in(text: &str, candidate: Range<usize>) -> Option<Range<usize>> {
    let numbers = &text[candidate.clone()];
    // tcpdump and netstat add the port as a fifth number.
    let has_port = numbers.split('.').count() == 5;
    let address = if has_port { numbers.rsplit_once('.')?.0 } else { numbers };
    if address.parse::<Ipv4Addr>().is_err() || is_version(text, candidate.clone()) {
        return None;
    }
    Some(candidate.start..candidate.start + address.len())
}

/// Whether four numbers are a version, as in `Chrome/120.0.0.0` and `Version=4.0.0.0`.
fn is_version(text: &str, numbers: Range<usize>) -> bool {
    let bytes = text.as_bytes();
    let has_port_or_mask = matches!(bytes[numbers.end..], [b':' | b'/', b'0'..=b'9', ..]);
    if has_port_or_mask {
        return false;
    }
    let before = &bytes[numbers.start.saturating_sub(USER_AGENT_BYTES)..numbers.start];
    // A host's name may have a capital too, but its address does not end in two zeros.
    let is_release = text[numbers].ends_with(".0.0") && ENDS_IN_PRODUCT.is_match(before);
    is_release || ENDS_IN_VERSION.is_match(before) || ENDS_IN_USER_AGENT.is_match(before)
}

fn ipv6_in(text: &str, candidate: Range<usize>) -> Option<Range<usize>> {
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut start = candidate.start;
    let mut address = &text[candidate];
    // In `client:2001:db8::7`, what is before the first colon is the end of a label.
    let starts_with_one_colon = address.starts_with(':') && !address.starts_with("::");
    if text[..start].ends_with(in_word) || starts_with_one_colon {
        let (label, rest) = address.split_once(':')?;
        start += label.len() + 1;
        address = rest;
    }
    if !address.ends_with("::") {
        address = address.trim_end_matches(':');
    }
    let end = start + address.len();
    // A path in code, such as `dead::beef`, has no digit.
    let has_digit = address.contains(|c: char| c.is_ascii_digit());
    if text[end..].starts_with(in_word) || !has_digit || address.parse::<Ipv6Addr>().is_err() {
        return None;
    }
    Some(start..end)
}
