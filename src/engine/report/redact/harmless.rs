//! What stands where a secret would, and is none.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::names::SecretName;
use super::quotes::QUOTE;
use super::{ascii_regex, is_listed};

/// Words for an absent or masked value, and those with which the message of an error starts.
const PLACEHOLDERS: &str = "null nil none undefined true false yes no on off ok empty unset \
    redacted filtered hidden masked omitted required missing invalid expired denied unauthorized \
    forbidden incorrect wrong mismatch unknown context failed error unable cannot could not \
    unexpected connection dial rpc timeout timed the a an";
/// After these, "token" is a parser's word, as in `Unexpected token: identifier`.
const BEFORE_PARSER_TOKEN: &str = "unexpected expected illegal unrecognized unrecognised unknown \
    invalid bad missing stray offending near at next last current previous";

/// Punctuation alone is a password from this length on, unless it is a row of stars or the like.
const SHORTEST_PUNCTUATION_SECRET: usize = 4;
/// Few words are longer, and few generated tokens are shorter.
const LONGEST_WORD: usize = 13;
/// A longer number may be a one-time code or an id.
const LONGEST_COUNT: usize = 5;

/// `os.environ["API_KEY"]`, `getenv('TOKEN')`, `ENV.fetch("KEY", nil)`.
static LOOKUP: LazyLock<Regex> = LazyLock::new(|| {
    let subscript = r"[\w$.:>-]+\[";
    let getter = r"[\w$.:>-]*(?i:get|env|fetch|config|var|pop)\w*\(";
    ascii_regex(&format!(r"^(?:{subscript}|{getter}){QUOTE}([A-Za-z_.-]+){QUOTE}[\]),]"))
});
/// `settings.API_KEY`, `self.password`, `process.env.TOKEN`.
static MEMBER: LazyLock<Regex> = LazyLock::new(|| {
    let objects = "self|this|settings|config|cfg|process|os|args|options|req|request|user";
    ascii_regex(&format!(r"^(?:{objects})(?:\.[A-Za-z_]+)*\.([A-Za-z_]+)(?:$|[\s,;)\\])"))
});
/// `load_token(user)`, with no literal among its arguments.
static CALL: LazyLock<Regex> =
    LazyLock::new(|| ascii_regex(r"^(?:await )?[a-z_][A-Za-z_.]*\([A-Za-z_., =]*\)(?:$|[\s.;\\])"));

/// Whether `value` is a mask, says that there is no value, or starts the message of an error.
pub fn is_placeholder(value: &str) -> bool {
    let word = value.trim_matches(|c: char| c.is_ascii_punctuation() || c.is_whitespace());
    if word.is_empty() {
        let is_mask = value.trim_matches(['*', '.', '-', ' ', '[', ']']).is_empty();
        return is_mask || value.len() < SHORTEST_PUNCTUATION_SECRET;
    }
    is_listed(PLACEHOLDERS, word)
}

/// Whether `value` is made of plain words and small numbers, as `dark`, `en-US` and `1920x1080` are
/// and a generated token is not.
pub fn is_ordinary(value: &str) -> bool {
    let is_size = |piece: &str| {
        piece.split_once('x').is_some_and(|(width, height)| is_count(width) && is_count(height))
    };
    let mut pieces = value.split(|c: char| !c.is_alphanumeric()).filter(|piece| !piece.is_empty());
    value.len() <= 2 * LONGEST_WORD
        && pieces.all(|piece| is_word(piece) || is_count(piece) || is_size(piece))
}

/// A word in small letters, in capitals, or with one capital at its start.
fn is_word(text: &str) -> bool {
    let is_lower = text.chars().skip(1).all(char::is_lowercase);
    let is_upper = text.chars().all(char::is_uppercase);
    text.starts_with(char::is_alphabetic) && text.len() <= LONGEST_WORD && (is_lower || is_upper)
}

pub fn is_count(text: &str) -> bool {
    (1..=LONGEST_COUNT).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn is_working_directory(name: &str, value: &str) -> bool {
    name.eq_ignore_ascii_case("pwd") && value.starts_with('/')
}

/// Whether `before`, `name` and `value` read like `Unexpected token: identifier`.
pub fn is_parser_token(before: &str, name: &str, value: &str) -> bool {
    let Some(before) = before.strip_suffix(' ') else { return false };
    let word_before = before.rsplit(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
    let value = value.trim_start_matches(['\'', '"', '`', '\\']);
    let first_word = value.split([' ', '\n', '\'', '"', '`', '\\', ',']).next().unwrap_or_default();
    name.eq_ignore_ascii_case("token")
        && is_listed(BEFORE_PARSER_TOKEN, word_before)
        && is_word(first_word.trim_end_matches(['.', ';', ')']))
}

/// Whether `value` starts with source code that fetches a secret, as a traceback quotes it.
/// `is_spaced` says that it follows ` = `, as it does in code more often than in data.
pub fn is_source_code(value: &str, is_spaced: bool) -> bool {
    let names_a_secret = |regex: &Regex| {
        let name = regex.captures(value.as_bytes()).and_then(|groups| groups.get(1));
        name.is_some_and(|name| SecretName::parse(&value[name.range()]).is_some())
    };
    let is_spaced_code =
        is_spaced && (LOOKUP.is_match(value.as_bytes()) || CALL.is_match(value.as_bytes()));
    is_spaced_code || names_a_secret(&LOOKUP) || names_a_secret(&MEMBER)
}
