//! Secrets that are known by their own form, or by the command or the URL around them.
//!
//! In each rule, the first group that took part is the secret, or else all that was matched. A word
//! in braces stands for one of the [`FRAGMENTS`].

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexSet};

use super::{Hit, SecretKind, ascii_regex, first_groups, harmless};

const PRIVATE_KEY: &str = concat!(
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----",
    r"(?:(?s:.*?)-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----|(?:[A-Za-z0-9+/=\s]|\\n)*)"
);

/// A fragment may use those after it.
const FRAGMENTS: &[(&str, &str)] = &[
    // The rest of a command up to a flag, on a command line or in a list of arguments.
    ("{flags}", r"(?: |{comma})(?:[^\n|;]*?(?: |{comma}))??"),
    // The argument of a flag, which comes next in the list or after an optional space.
    ("{next}", r#"(?:{comma}([^"'\\\n]+)| ?{argument})"#),
    // From within one string of a list to within the next.
    ("{comma}", r#"(?:\\*["'], ?[bu]?\\*["'])"#),
    ("{argument}", r#"(?:\\?"([^"\\\n]+)|'([^'\n]+)|([^\s"'\\-][^\s"'\\]*))"#),
    ("{string}", r#"(?:"((?:[^"\\\n]|\\.)+)"|\\"([^"\\\n]+)\\"|b?'((?:[^'\\\n]|\\.)+)')"#),
    ("{other string}", r#"(?:\\?"[^"\n]*"|b?'[^'\n]*')"#),
    // What starts a parameter of a URL.
    ("{parameter}", r"(?:[?&]|&amp;|\\u0026|%26|%3F)"),
    ("{line end}", r"(?:\r?\n|\\+r\\+n)"),
];

/// What these match is a secret.
const RULES: &[&str] = &[
    // Tokens whose issuers mark them.
    r"\beyJ[\w-]{8,}\.[\w-]{4,}\.[\w.-]*",
    r"\b(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b",
    r"\b(?:gh[pousr]_|github_pat_|gl(?:pat|ptt|rt|dt|cbt)-|glsa_|glc_)[\w-]{16,}",
    r"\b(?:xox[a-z]-|xapp-|sk-|AIza|GOCSPX-)[\w-]{16,}",
    r"\b(?:[sr]k_(?:live|test)_|whsec_|npm_|hf_|do[opr]_v1_)[A-Za-z0-9][\w-]{19,}",
    r"\b(?:shp(?:at|ca|pa|ss)_|dckr_pat_|lin_api_|sq0(?:atp|csp)-)[A-Za-z0-9][\w-]{19,}",
    r"\b(?:pypi-AgE|ya29\.|hv[sb]\.|SG\.[\w-]{16,}\.|ATATT3|sha256~)[\w.=-]{20,}",
    r"\b(?:AGE-SECRET-KEY-1|tskey-|PMAK-|NRAK-)[\w.=-]{20,}",
    // Hashes of passwords, which can be cracked.
    r"\$(?:2[aby]|argon2(?:id|i|d)|[156y]|apr1)\$[\w$./+=,]{16,}",
    // Credentials of HTTP, outside a header. A plain word after "basic" is prose.
    r"(?i)\b(?:bearer|basic)(?: |%20|\+)([\w.~+/-]*[0-9=][\w.~+/=-]*|[\w.~+/=-]{16,})",
    // A user and a password as a pair: `auth=('bob', 'X')`, `HTTPBasicAuth("bob", "X")`.
    r#"(?i)auth\\?["']?(?: ?[=:] ?)?\({other string}, ?{string}\)"#,
    // In the address of a server, other than as `scheme://user:password@host`.
    r"://([\w-]{20,})@",
    r#"[\w.-]:([^\s:"'][^\s"']*)@(?:tcp|tcp6|unix|cloudsql)\("#,
    r"(?i)jdbc:oracle:\w+:\w+/([^\s@]+)@",
    // In a signed URL.
    r"(?i){parameter}(?:sig|key|hmac)(?:=|%3D)([\w.~+/=-]+(?:%(?:2[BF]|3D)[\w.~+/=-]*)*)",
    // OAuth's code, in the redirect after a login and in the request that redeems it.
    r#"(?i)(?:/cb\b|callback|oauth|oidc|/signin-)[^\s"']*?{parameter}code=([\w.~%/=-]+)"#,
    r"(?i)\bcode(?:_verifier)?=([\w.~%/=-]+)&(?:state|grant_type|redirect_uri|client_id)=",
    // A webhook's URL is its password.
    r"://hooks\.[\w.-]+/\w+/([\w/-]{12,})",
    r"(?i)/(?:web)?hooks?(?:b2)?/((?:[\w@-]+/)*[\w@-]{20,}(?:/[\w@-]+)*)",
    r"/bot(\d+:[\w-]{20,})",
    // On a command line, or in a list of arguments.
    concat!(
        r"\b(?:curl|http|wget)\b(?:[^\n|]*?)(?: |{comma})(?:-u|-U|-a|--user|--proxy-user)",
        r#"(?:{comma}[^\s:"']*:([^"'\\\n]+)|[ =]?"#,
        r#"(?:\\?"[^\s:"]*:([^"\\\n]+)|'[^\s:']*:([^'\n]+)|[^\s:"']*:([^\s"'\\]+)))"#,
    ),
    r"\b(?:mysql\w*|mariadb[\w-]*) (?:[^\n|;]*? )?-p{argument}",
    r#"\b(?:mysql\w*|mariadb[\w-]*)(?:{comma}[^"'\n]*)*?{comma}-p([^"'\\\n]+)"#,
    r"\b(?:sshpass|(?:docker|podman|registry|az|oc)(?: |{comma})login|mongo\w*){flags}-p{next}",
    r"\b(?:redis|valkey)-cli{flags}-a(?:{comma}([^'\x22\\\n]+)| {argument})",
    // Redis's commands, as MONITOR prints them and as they are sent. A user's name may come first.
    r#"(?:"AUTH|\] \\?"auth|"(?i:hello)\\?" \\?"\d\\?" \\?"auth)\\?" (?:{other string} )?{string}"#,
    r#"(?i)"(?:requirepass|masterauth)\\?" {string}"#,
    r"(?i)\$4{line end}auth{line end}\$\d+(?:{line end}[^\s\\]+{line end}\$\d+)?{line end}([^\s\\]+)",
    // In SQL and in sentences.
    concat!(
        r"(?i)\bidentified (?:with \S+ )?(?:by|as) (?:password )?",
        r"(?:\\?'((?:[^'\n]|'')+?)\\?'(?:[^']|$)|{argument})",
    ),
    r#"(?i)\bpass(?:word|wd|phrase)(?: is| was| to)?[ (](?:\\?"([^"\\\n]+)\\?"|'((?:[^'\n]|'')+)')"#,
    r#"(?i)\bpassword (?:is|was|to) ([^\s"']*[0-9][^\s"',;]*)"#,
    // As the name and the value of a pair: `{"name": "DB_PASSWORD", "value": "X"}`.
    concat!(
        r#"(?i)name\\?"? ?[:=] ?\\?"?[\w.-]*(?:password|passwd|secret|token|api[_-]?key)\\?"?"#,
        r#"[,\s]+\\?"?value\\?"? ?[:=] ?(?:\\?"([^"\\\n]+)|([^\s"',}]+))"#,
    ),
];

/// What these match is a secret only if it looks generated, since `?code=404`, `AUTH failed` and
/// `"auth": ["read", "write"]` fit them too.
const LOOSE_RULES: &[&str] = &[
    r"(?i){parameter}code(?:_verifier)?=([\w.~%/=-]+)",
    r#"(?i)auth\\?["']? ?[=:] ?\[{other string}, ?{string}\]"#,
    r#"\bAUTH (?:[A-Za-z]+ )?([^\s"'\\=]+=*)(?:$|[\s"'\\])"#,
    r#"(?i)[\[(]b?\\?["']auth\\?["'], ?(?:{other string}, ?)?{string}[\])]"#,
];

struct CompiledRules {
    /// Tells in one reading which of the others to run.
    any: RegexSet,
    each: Vec<Regex>,
}

/// [`RULES`], and then [`LOOSE_RULES`].
static COMPILED: LazyLock<CompiledRules> = LazyLock::new(|| {
    let each: Vec<Regex> = RULES.iter().chain(LOOSE_RULES).map(|rule| compile(rule)).collect();
    let any = RegexSet::new(each.iter().map(Regex::as_str)).expect("the rules are tested");
    CompiledRules { any, each }
});
static PRIVATE_KEYS: LazyLock<Regex> = LazyLock::new(|| ascii_regex(PRIVATE_KEY));

fn compile(rule: &str) -> Regex {
    let mut source = rule.to_owned();
    for (name, fragment) in FRAGMENTS {
        source = source.replace(name, fragment);
    }
    ascii_regex(&source)
}

pub fn find(text: &str, hits: &mut Vec<Hit>) {
    for range in first_groups(&PRIVATE_KEYS, text) {
        hits.push(Hit::new(range, SecretKind::Key));
    }
    for rule in COMPILED.any.matches(text.as_bytes()).iter() {
        let is_loose = rule >= RULES.len();
        for range in first_groups(&COMPILED.each[rule], text) {
            let is_harmless =
                is_loose && text.get(range.clone()).is_some_and(harmless::is_ordinary);
            if !is_harmless {
                hits.push(Hit::secret(range));
            }
        }
    }
}
