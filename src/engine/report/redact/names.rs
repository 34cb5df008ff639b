//! Which names are those of secrets: of fields, variables, headers, flags and tags alike.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::ascii_regex;
use crate::engine::base::scan::words_of_name;

/// A part of every such name, to find the few places in a text that are worth a closer look.
pub static HINT: LazyLock<Regex> = LazyLock::new(|| {
    ascii_regex("(?i)pass|pwd|secret|token|key|cred|auth|cookie|sess|sid|signature|jwt|otp|bearer")
});

/// How a secret is written, which tells where it ends and which parts of it are secret.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Secret {
    /// It has no spaces.
    Token,
    /// It may have spaces.
    Password,
    /// It has spaces.
    Passphrase,
    /// Pairs of a name and a secret.
    Cookies,
    /// A scheme, and then credentials.
    Authorization,
}

/// `api_key` is secret, but `sort_key` is not.
const KINDS_OF_KEY: &str = "access account admin api app application auth aws cipher client consumer crypto decryption \
    deploy developer encryption gpg hmac ingest integration jwt license licence master pgp private routing sas secret \
    service session shared sign signing ssh storage stripe subscription tls webhook write";
/// After the name of a secret, these still name the secret: `password_confirmation`, `SECRET_KEY_BASE`.
const SAME_THING: &str = "again base confirm confirmation current data digest hash header hex id key new old pem plain \
    primary raw repeat secondary str string text val value verify";
/// And these name something else: `PASSWORD_FILE`, `TOKEN_TTL`.
const ABOUT_IT: &str = "age at attempts auth authentication changed count days dir disabled enabled encoder encryption \
    endpoint error expired expires expiry field file header length lifetime max method min mode ms name namespace \
    path policy ref required reset seconds set size source store strength time timeout ttl type uri url valid version";

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// What `word` names, given the word before it. Words are also run together, as in `PGPASSWORD` and `apikey`.
fn of_word(before: &str, word: &str) -> Option<Secret> {
    let ends_with = |endings: &[&str]| endings.iter().any(|ending| word.ends_with(ending));
    let kind_of_key = word
        .trim_end_matches('s')
        .strip_suffix("key")
        .map(|kind| if kind.is_empty() { before } else { kind });
    match word {
        "passphrase" => Some(Secret::Passphrase),
        "pass" if before == "proxy" => None,
        "pass" | "pwd" | "passcode" | "requirepass" | "dbpass" | "storepass" | "keypass" => {
            Some(Secret::Password)
        }
        _ if ends_with(&["password", "passwords", "passwd"]) => Some(Secret::Password),
        "cookie" | "cookies" => Some(Secret::Cookies),
        "authorization" => Some(Secret::Authorization),
        "credential" | "credentials" | "creds" | "jwt" | "otp" | "totp" | "bearer"
        | "signature" | "sid" => Some(Secret::Token),
        "id" if matches!(before, "session" | "sess") => Some(Secret::Token),
        "auth" if matches!(before, "basic" | "x" | "proxy") => Some(Secret::Authorization),
        _ if ends_with(&["secret", "token", "sessionid", "sessid"]) => Some(Secret::Token),
        _ if kind_of_key.is_some_and(|kind| is_in(KINDS_OF_KEY, kind)) => Some(Secret::Token),
        _ => None,
    }
}

impl Secret {
    pub fn named(name: &str) -> Option<Self> {
        if !HINT.is_match(name.as_bytes()) {
            return None;
        }
        let words = words_of_name(name);
        let before = |at: usize| at.checked_sub(1).map_or("", |before| &words[before]);
        let (at, secret) =
            (0..words.len()).rev().find_map(|at| Some((at, of_word(before(at), &words[at])?)))?;
        let after = &words[at + 1..];
        if after.iter().all(|word| is_in(SAME_THING, word)) {
            return Some(secret);
        }
        // Any word may follow in a variable such as `API_KEY_EU`, but `TokenService` and `password.go` are code.
        let is_variable = !name.contains(|c: char| c.is_ascii_lowercase());
        let is_password =
            words[at].contains("password") && name.contains('_') && !name.contains('.');
        let is_about_it = after.iter().any(|word| is_in(ABOUT_IT, word));
        ((is_variable || is_password) && !is_about_it).then_some(secret)
    }
}

/// What stands where a secret would, and is none: a mask, an empty value, or the start of an error's message.
const NO_SECRETS: &str = "null nil none undefined true false yes no on off ok empty unset redacted filtered hidden \
    masked omitted required missing invalid expired denied unauthorized forbidden incorrect wrong mismatch unknown \
    context failed error unable cannot could not unexpected connection dial rpc timeout timed the a an";

pub fn is_no_secret(value: &str) -> bool {
    let word = value.trim_matches(|c: char| c.is_ascii_punctuation() || c.is_whitespace());
    let is_mask = word.is_empty()
        && (value.len() < 4 || value.trim_matches(['*', '.', '-', ' ', '[', ']']).is_empty());
    is_mask || NO_SECRETS.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}
