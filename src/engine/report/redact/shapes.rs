//! Secrets that are known by their own form, or by the command or the URL around them.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexSet};

use super::{Found, Kind, ascii_regex, first_group};

const PRIVATE_KEY: &str = r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:(?s:.*?)-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----|(?:[A-Za-z0-9+/=\s]|\\n)*)";

/// One argument of a command, with or without quotes. `ARGUMENT` in a rule stands for this.
const ARGUMENT: &str = r#"(?:\\?"([^"\\\n]+)|'([^'\n]+)|([^\s"'\\-][^\s"'\\]*))"#;

/// The first group that took part is the secret, or else all that was matched.
const RULES: [&str; 24] = [
    // Tokens whose issuers mark them.
    r"\beyJ[\w-]{8,}\.[\w-]{4,}\.[\w.-]*",
    r"\b(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b",
    r"\b(?:gh[pousr]_|github_pat_|gl(?:pat|ptt|rt|dt|cbt)-|glsa_|glc_|xox[a-z]-|xapp-|sk-|AIza|GOCSPX-)[\w-]{16,}",
    r"\b(?:[sr]k_(?:live|test)_|whsec_|npm_|hf_|do[opr]_v1_|shp(?:at|ca|pa|ss)_|dckr_pat_|lin_api_|sq0(?:atp|csp)-)[A-Za-z0-9][\w-]{19,}",
    r"\b(?:pypi-AgE|ya29\.|hv[sb]\.|SG\.[\w-]{16,}\.|ATATT3|sha256~|AGE-SECRET-KEY-1|tskey-|PMAK-|NRAK-)[\w.=-]{20,}",
    // Hashes of passwords, which can be cracked.
    r"\$(?:2[aby]|argon2(?:id|i|d)|[156y]|apr1)\$[\w$./+=,]{16,}",
    // Credentials of HTTP, outside a header. A plain word after "basic" is prose.
    r"(?i)\b(?:bearer|basic)(?: |%20|\+)([\w.~+/-]*[0-9=][\w.~+/=-]*|[\w.~+/=-]{16,})",
    // In the address of a server.
    r"://[^\s/:@]*:([^\s/]+)@",
    r"://([\w-]{20,})@",
    r#"[\w.-]:([^\s:"'][^\s"']*)@(?:tcp|tcp6|unix|cloudsql)\("#,
    r"(?i)jdbc:oracle:\w+:\w+/([^\s@]+)@",
    // In a signed URL, or a login's redirect.
    r"(?i)(?:[?&]|&amp;|\\u0026|%26|%3F)(?:sig|key|hmac)(?:=|%3D)([\w.~+/=-]+(?:%(?:2[BF]|3D)[\w.~+/=-]*)*)",
    r"(?i)(?:[?&]|\\u0026)code=([\w.~%/=-]{16,})",
    // A webhook's URL is its password.
    r"://hooks\.[\w.-]+/\w+/([\w/-]{12,})",
    r"(?i)/(?:web)?hooks?(?:b2)?/((?:[\w@-]+/)*[\w@-]{20,}(?:/[\w@-]+)*)",
    r"/bot(\d+:[\w-]{20,})",
    // On a command line.
    r#"\b(?:curl|http|wget)\b[^\n|]*? (?:-u|-U|-a|--user|--proxy-user)[ =]?(?:\\?"[^\s:"]*:([^"\\\n]+)|'[^\s:']*:([^'\n]+)|[^\s:"']*:([^\s"'\\]+))"#,
    r"\b(?:mysql\w*|mariadb[\w-]*) (?:[^\n|;]*? )?-pARGUMENT",
    r"\b(?:sshpass|(?:docker|podman|helm registry|az|oc) login|mongo\w*) (?:[^\n|;]*? )?-p ?ARGUMENT",
    r"\b(?:redis|valkey)-cli (?:[^\n|;]*? )?-a ARGUMENT",
    // In SQL and in sentences.
    r#"(?i)\bidentified (?:with \S+ )?(?:by|as) (?:password )?(?:\\?'((?:[^'\n]|'')+?)\\?'(?:[^']|$)|ARGUMENT)"#,
    r#"(?i)\bpass(?:word|wd|phrase)(?: is| was| to)?[ (](?:\\?"([^"\\\n]+)\\?"|'((?:[^'\n]|'')+)')"#,
    r#"(?i)\bpassword (?:is|was|to) ([^\s"']*[0-9][^\s"',;]*)"#,
    // As the name and the value of a pair.
    r#"(?i)name\\?"? ?[:=] ?\\?"?[\w.-]*(?:password|passwd|secret|token|api_?key)\\?"?[,\s]+\\?"?value\\?"? ?[:=] ?(?:\\?"([^"\\\n]+)|([^\s"',}]+))"#,
];

struct Rules {
    /// Tells in one reading which of the others to run.
    any: RegexSet,
    each: Vec<Regex>,
}

static SECRETS: LazyLock<Rules> = LazyLock::new(|| {
    let each: Vec<Regex> =
        RULES.iter().map(|rule| ascii_regex(&rule.replace("ARGUMENT", ARGUMENT))).collect();
    Rules {
        any: RegexSet::new(each.iter().map(Regex::as_str)).expect("the rules are tested"),
        each,
    }
});
static KEYS: LazyLock<Regex> = LazyLock::new(|| ascii_regex(PRIVATE_KEY));

pub fn find(text: &str, found: &mut Vec<Found>) {
    found.extend(first_group(&KEYS, text).map(|range| Found { range, kind: Kind::Key }));
    for rule in SECRETS.any.matches(text.as_bytes()).iter() {
        found.extend(
            first_group(&SECRETS.each[rule], text).map(|range| Found { range, kind: Kind::Secret }),
        );
    }
}
