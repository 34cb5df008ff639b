//! IP and e-mail addresses.

use std::net::{Ipv4Addr, Ipv6Addr};
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::{Found, Kind, ascii_regex, first_group};

static EMAIL: LazyLock<Regex> = LazyLock::new(|| {
    ascii_regex(r"(?:\\[nrt])?([\w.+-]+(?:@|%40)[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*\.[A-Za-z]{2,})")
});
// Times and version numbers fit these too, so what they find is then parsed.
static DOTTED: LazyLock<Regex> = LazyLock::new(|| ascii_regex(r"\d+(?:\.\d+){3,}"));
static WITH_COLONS: LazyLock<Regex> = LazyLock::new(|| {
    ascii_regex(r"[0-9A-Fa-f]{0,4}(?::[0-9A-Fa-f]{0,4}){2,7}(?:(?:\.\d{1,3}){3})?")
});
/// Clouds and Kubernetes make a host's name from its address: `ip-10-42-7-113`, `10-42-7-113.shop.pod`.
static IN_HOST_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let numbers = r"\d{1,3}(?:-\d{1,3}){3}";
    ascii_regex(&format!(r"(?i)(ip-{numbers})\b|\bec2-({numbers})\b|\b({numbers})\.[a-z]"))
});

pub fn find(text: &str, found: &mut Vec<Found>) {
    let bytes = text.as_bytes();
    if text.contains('@') || text.contains("%40") {
        for range in first_group(&EMAIL, text) {
            // In `user:password@host`, the password and the host only look like an address.
            let follows_secret = |secret: &Found| {
                range.contains(&secret.range.end) && bytes[secret.range.end] == b'@'
            };
            if !found.iter().rev().take(8).any(follows_secret) {
                found.push(Found { range, kind: Kind::Email });
            }
        }
    }
    let version_4 =
        DOTTED.find_iter(bytes).filter_map(|candidate| version_4(text, candidate.range()));
    let version_6 =
        WITH_COLONS.find_iter(bytes).filter_map(|candidate| version_6(text, candidate.range()));
    let in_names = first_group(&IN_HOST_NAME, text)
        .filter(|range| from_host_name(&text[range.clone()]).is_some());
    found.extend(
        version_4.chain(version_6).chain(in_names).map(|range| Found { range, kind: Kind::Ip }),
    );
}

pub fn from_host_name(name: &str) -> Option<Ipv4Addr> {
    name.trim_start_matches(['i', 'p', 'I', 'P', '-']).replace('-', ".").parse().ok()
}

fn version_4(text: &str, candidate: Range<usize>) -> Option<Range<usize>> {
    let numbers = &text[candidate.clone()];
    // tcpdump and netstat add the port as a fifth number.
    let address =
        if numbers.matches('.').count() == 4 { numbers.rsplit_once('.')?.0 } else { numbers };
    address.parse::<Ipv4Addr>().ok()?;
    Some(candidate.start..candidate.start + address.len())
}

fn version_6(text: &str, candidate: Range<usize>) -> Option<Range<usize>> {
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut start = candidate.start;
    let mut address = &text[candidate];
    // In `client:2001:db8::7`, what is before the first colon is the end of a label.
    if text[..start].ends_with(in_word) || (address.starts_with(':') && !address.starts_with("::"))
    {
        let (label, rest) = address.split_once(':')?;
        start += label.len() + 1;
        address = rest;
    }
    if !address.ends_with("::") {
        address = address.trim_end_matches(':');
    }
    let end = start + address.len();
    // A path such as `dead::beef` has no digit.
    if text[end..].starts_with(in_word) || !address.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    address.parse::<Ipv6Addr>().ok()?;
    Some(start..end)
}
