//! Which names are those of secrets: of fields, variables, headers, flags and tags alike.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::engine::base::scan::words_of_name;

use super::{ascii_regex, is_listed};

/// A part of every such name, to find the few places in a text that are worth a closer look.
pub static HINT: LazyLock<Regex> = LazyLock::new(|| {
    ascii_regex("(?i)pass|pwd|secret|token|key|cred|auth|cookie|sess|sid|signature|jwt|otp|bearer")
});

/// `api_key` is secret, but `sort_key` is not.
const KINDS_OF_KEY: &str = "access account admin api app application auth aws cipher client \
    consumer crypto decryption deploy developer encryption gpg hmac ingest integration jwt license \
    licence master pgp private routing sas secret service session shared sign signing ssh storage \
    stripe subscription tls webhook write";
/// After the name of a secret, these still name the secret: `password_confirmation`.
const SAME_THING: &str = "again base confirm confirmation current data digest hash header hex id \
    key new old pem plain primary raw repeat secondary str string text val value verify";
/// After the name of a secret, these name something else: `PASSWORD_FILE`, `TOKEN_TTL`.
const ABOUT_IT: &str = "age at attempts auth authentication changed count days dir disabled \
    enabled encoder encryption endpoint error expired expires expiry field file header length \
    lifetime max method min mode ms name namespace path policy ref required reset seconds set size \
    source store strength time timeout ttl type uri url valid version";
/// Programs also use these names for a small number: tests that pass, or the id of a process group.
const ALSO_COUNTS: &str = "pass token sid";

/// How a secret is written, which tells where it ends and which parts of it are secret.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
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

/// What a secret's name tells about its value.
#[derive(Clone, Copy, Debug)]
pub struct SecretName {
    pub form: Form,
    /// A small number under this name is probably no secret.
    pub may_be_count: bool,
}

impl SecretName {
    /// `None` if `name` is not that of a secret.
    pub fn parse(name: &str) -> Option<Self> {
        if !HINT.is_match(name.as_bytes()) {
            return None;
        }
        let words = words_of_name(name);
        let (at, form) = last_secret_word(&words)?;
        let after = &words[at + 1..];
        let is_same_thing = after.iter().all(|word| is_listed(SAME_THING, word));
        // Any word may follow in a variable such as `API_KEY_EU`, but `TokenService` and
        // `password.go` are code.
        let is_variable = !name.contains(|c: char| c.is_ascii_lowercase());
        let is_password =
            words[at].contains("password") && name.contains('_') && !name.contains('.');
        let is_about_it = after.iter().any(|word| is_listed(ABOUT_IT, word));
        let is_secret = is_same_thing || ((is_variable || is_password) && !is_about_it);
        if !is_secret {
            return None;
        }
        let last_segment = name.rsplit('.').next().unwrap_or(name);
        Some(Self { form, may_be_count: is_listed(ALSO_COUNTS, last_segment) })
    }
}

/// The position of the last word that names a secret, and the form of that secret.
fn last_secret_word(words: &[String]) -> Option<(usize, Form)> {
    for at in (0..words.len()).rev() {
        let before = if at == 0 { "" } else { &words[at - 1] };
        if let Some(form) = form_of_word(before, &words[at]) {
            return Some((at, form));
        }
    }
    None
}

/// What `word` names, given the word before it. Words are also run together, as in `PGPASSWORD`.
fn form_of_word(before: &str, word: &str) -> Option<Form> {
    let ends_with = |endings: &[&str]| endings.iter().any(|ending| word.ends_with(ending));
    let is_secret_key = match word.trim_end_matches('s').strip_suffix("key") {
        Some("") => is_listed(KINDS_OF_KEY, before),
        Some(kind) => is_listed(KINDS_OF_KEY, kind),
        None => false,
    };
    match word {
        "passphrase" => Some(Form::Passphrase),
        "pass" if before == "proxy" => None,
        "pass" | "pwd" | "passcode" | "requirepass" | "dbpass" | "storepass" | "keypass" => {
            Some(Form::Password)
        }
        _ if ends_with(&["password", "passwords", "passwd"]) => Some(Form::Password),
        "cookie" | "cookies" => Some(Form::Cookies),
        "authorization" => Some(Form::Authorization),
        "auth" if matches!(before, "basic" | "x" | "proxy") => Some(Form::Authorization),
        "credential" | "credentials" | "creds" | "jwt" | "otp" | "totp" | "bearer"
        | "signature" | "sid" => Some(Form::Token),
        "id" if matches!(before, "session" | "sess") => Some(Form::Token),
        _ if ends_with(&["secret", "token", "sessionid", "sessid"]) => Some(Form::Token),
        _ if is_secret_key => Some(Form::Token),
        _ => None,
    }
}
