//! Replacing addresses and secrets with pseudonyms.
//!
//! A pseudonym is a keyed hash, so one value gets the same one everywhere without the workers sharing a table. The
//! key is random and is not saved.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::net::{Ipv4Addr, Ipv6Addr};
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;
use serde::{Deserialize, Serialize};

use crate::engine::arrange::Arrange;
use crate::engine::expression::Expression;

const SECRET_NAMES: &str = r"(?:pass(?:word|wd|phrase)|pwd|secret|token|(?:api|access|private|secret|client|license|encryption)[_-]?key(?:[_-]?id)?|credentials?|authorization|cookie|session[_-]?id)";

/// Each expression's first group that took part, or else all that it matched, is replaced.
static RULES: LazyLock<Vec<(&str, Regex)>> = LazyLock::new(|| {
    let named = format!(
        r#"(?i){SECRET_NAMES}(?:\\?["'])?[ \t]*(?:=>|[:=])[ \t]*\[?(?:\\"((?:[^"\\\n]|\\[^"\n])+)\\"|"((?:[^"\\\n]|\\.)+)"|'([^'\n]+)'|(?:(?:bearer|basic|token) )?([^\s"'\\,;&{{}}\[\]]+))"#
    );
    let rules = [
        (
            "key",
            r"-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?)-----END [A-Z ]*PRIVATE KEY-----|-----BEGIN [A-Z ]*PRIVATE KEY-----(?:[A-Za-z0-9+/=\s]|\\n)*",
        ),
        ("secret", &named),
        (
            "secret",
            r"(?i)(?:--password|--token|\bbearer|\bbasic) ([A-Za-z0-9._~+/=-]*[0-9=][A-Za-z0-9._~+/=-]*|[A-Za-z0-9._~+/=-]{16,})",
        ),
        ("secret", r"://[^\s/:@]*:([^\s/]+)@"),
        (
            "secret",
            r"\beyJ[\w-]{8,}\.[\w-]{4,}\.[\w-]*|\b(?:AKIA|ASIA)[A-Z0-9]{16}\b|\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|sk-|sk_live_|sk_test_|AIza)[\w-]{16,}",
        ),
        ("email", r"(?:\\[nrt])?([\w.+-]+(?:@|%40)[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*\.[A-Za-z]{2,})"),
        ("ip", r"[0-9A-Fa-f]{0,4}(?::[0-9A-Fa-f]{0,4}){2,7}(?:(?:\.\d{1,3}){3})?"),
        ("ip", r"\d+(?:\.\d+){3,}"),
    ];
    rules
        .into_iter()
        .map(|(kind, source)| (kind, Regex::new(&format!("(?-u){source}")).expect("the rules are tested")))
        .collect()
});

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Redaction {
    pub key: u128,
    /// The user's own.
    pub patterns: Vec<Expression>,
}

/// For the preview: how many of each kind were replaced, and a few of them with their pseudonyms.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Replaced(pub BTreeMap<String, (u64, BTreeMap<String, String>)>);

impl Replaced {
    const EXAMPLES: usize = 4;

    fn note(&mut self, kind: &str, count: u64, examples: impl IntoIterator<Item = (String, String)>) {
        let (total, known) = self.0.entry(kind.to_owned()).or_default();
        *total += count;
        let room = Self::EXAMPLES.saturating_sub(known.len());
        known.extend(examples.into_iter().take(room));
    }

    pub fn absorb(&mut self, other: Self) {
        other.0.into_iter().for_each(|(kind, (count, examples))| self.note(&kind, count, examples));
    }
}

/// Times and version numbers fit the expressions for addresses too. Returns the part that is an address.
fn address(text: &str, range: Range<usize>) -> Option<Range<usize>> {
    let found = &text[range.clone()];
    if !found.contains(':') {
        // tcpdump and netstat add the port as a fifth number.
        let length = found.match_indices('.').nth(3).map_or(found.len(), |(at, _)| at);
        return (found[..length].parse::<Ipv4Addr>().is_ok() && found.matches('.').count() <= 4)
            .then(|| range.start..range.start + length);
    }
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    let skipped = if text[..range.start].ends_with(in_word) || (found.starts_with(':') && !found.starts_with("::")) {
        found.find(':')? + 1
    } else {
        0
    };
    let candidate = &found[skipped..];
    let candidate = if candidate.ends_with("::") { candidate } else { candidate.trim_end_matches(':') };
    let apart = !text[range.start + skipped + candidate.len()..].starts_with(in_word)
        && candidate.contains(|c: char| c.is_ascii_digit());
    (apart && candidate.parse::<Ipv6Addr>().is_ok())
        .then(|| range.start + skipped..range.start + skipped + candidate.len())
}

impl Redaction {
    pub fn apply<'t>(&self, text: &'t str, replaced: &mut Replaced) -> Cow<'t, str> {
        let mut found: Vec<(Range<usize>, &str)> = Vec::new();
        for (kind, rule) in RULES.iter().filter(|(_, rule)| rule.is_match(text.as_bytes())) {
            let ranges = rule
                .captures_iter(text.as_bytes())
                .filter_map(|groups| Some(groups.iter().skip(1).flatten().next().or(groups.get(0))?.range()));
            let ranges = ranges.filter(|range| {
                text.get(range.clone()).is_some_and(|value| !matches!(value, "null" | "true" | "false"))
            });
            found.extend(
                ranges.filter_map(|range| Some((if *kind == "ip" { address(text, range)? } else { range }, *kind))),
            );
        }
        let own = self.patterns.iter().filter_map(Expression::regex).flat_map(|regex| regex.find_iter(text));
        found.extend(own.filter(|found| !found.is_empty()).map(|found| (found.range(), "text")));
        if found.is_empty() {
            return text.into();
        }
        found.arrange_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));
        // Where two overlap, both go.
        found.dedup_by(|(later, _), (range, _)| {
            let overlaps = later.start < range.end;
            range.end = if overlaps { range.end.max(later.end) } else { range.end };
            overlaps
        });
        let (mut redacted, mut copied) = (String::with_capacity(text.len()), 0);
        for (range, kind) in found {
            let (value, mut hasher) = (&text[range.clone()], DefaultHasher::new());
            (self.key, value.strip_prefix("Bearer ").unwrap_or(value)).hash(&mut hasher);
            let pseudonym = format!("{kind}-{:010x}", hasher.finish() >> 24);
            // A bare number in JSON must stay a value.
            let quote = if text[..range.start].trim_end().ends_with("\":") && text[range.end..].starts_with([',', '}'])
            {
                "\""
            } else {
                ""
            };
            redacted.extend([&text[copied..range.start], quote, &pseudonym, quote]);
            replaced.note(
                kind,
                1,
                std::iter::once_with(|| (crate::engine::scan::clip(value, 60).to_owned(), pseudonym)),
            );
            copied = range.end;
        }
        (redacted + &text[copied..]).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn redact(text: &str) -> String {
        let redaction = Redaction { key: 7, patterns: vec![Expression::new("acme-\\w+").unwrap()] };
        let redacted = redaction.apply(text, &mut Replaced::default());
        regex::Regex::new("-[0-9a-f]{10}").unwrap().replace_all(&redacted, "").into_owned()
    }

    #[test]
    fn secrets_go() {
        let cases = [
            ("from 10.0.0.1:53, [fe80::1]:80 and client:2001:db8::7.", "from ip:53, [ip]:80 and client:ip."),
            ("ann@example.com at acme-west", "email at text"),
            (
                r#"{"password":"two words","pin_token":1234,"err":"api_key=\"a b\""}"#,
                r#"{"password":"secret","pin_token":"secret","err":"api_key=\"secret\""}"#,
            ),
            (
                "Authorization: Bearer abc.def and db://u:hunter2@host/x?token=t1&a=b",
                "Authorization: Bearer secret and db://u:secret@host/x?token=secret&a=b",
            ),
            ("-----BEGIN RSA PRIVATE KEY-----\nMIIE\n-----END RSA PRIVATE KEY----- AKIAABCDEFGHIJKLMNOP", "key secret"),
        ];
        for (text, wanted) in cases {
            assert_eq!(redact(text), wanted);
        }
    }

    #[test]
    fn times_durations_and_names_stay() {
        let text =
            "[07/Mar/2025:09:15:02 +0000] 09:15:02.004 took=1.5s v1.29.4 key:/secrets/a token_ttl=5s std::fs::File";
        assert_eq!(redact(text), text);
    }

    #[test]
    fn one_value_has_one_pseudonym() {
        let redacted =
            Redaction { key: 1, patterns: Vec::new() }.apply("10.0.0.1 10.0.0.2 10.0.0.1", &mut Replaced::default());
        let words: Vec<&str> = redacted.split(' ').collect();
        assert!(words[0] == words[2] && words[0] != words[1]);
    }
}
