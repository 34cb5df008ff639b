//! Secrets that follow their names: `password=…`, `"token": "…"`, `--api-key …`, `<Secret>…`,
//! `('password', '…')` and the fields of a multipart form.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::engine::base::scan::first_line;

use super::names::{Form, HINT, SecretName};
use super::quotes::{QUOTE, SPACE, quoted_at};
use super::values::{Separator, ValueReader};
use super::{Hit, ascii_regex, harmless, headers, is_listed};

/// `["password", "email"]` lists two fields, and gives neither a value.
const OTHER_FIELDS: &str = "user username login email name id";

static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    ascii_regex(&format!(r"^{QUOTE}?(?:\]|%5[Dd])?[ \t]*(?:=>|:=|=|:|%3[ADad])[ \t]*"))
});
/// From the end of one string in a list to the next element.
static TO_NEXT_ELEMENT: LazyLock<Regex> =
    LazyLock::new(|| ascii_regex(&format!(r"^{QUOTE},{SPACE}*")));
static ENDS_IN_OPENING_BRACKET: LazyLock<Regex> =
    LazyLock::new(|| ascii_regex(&format!(r"[(\[{{]{SPACE}*[bur]?{QUOTE}$")));
static CLOSING_BRACKET: LazyLock<Regex> =
    LazyLock::new(|| ascii_regex(&format!(r"^,?{SPACE}*[)\]}}]")));
/// The second element of a pair, where that is a number or a list of strings.
static NUMBER_OR_LIST: LazyLock<Regex> =
    LazyLock::new(|| ascii_regex(&format!(r"^(?:\d+[)\]}}]|\[[bur]?{QUOTE})")));
static ENDS_IN_PART_NAME: LazyLock<Regex> =
    LazyLock::new(|| ascii_regex(&format!(r"(?i)\bname={QUOTE}?(?:\w+\[)*$")));
/// From a part's name over its other headers to the end of the blank line.
static TO_PART_BODY: LazyLock<Regex> = LazyLock::new(|| {
    let line_end = r"(?:\r?\n|(?:\\+r)?\\+n|\\x0D\\x0A)";
    let header = r"[\w-]+: [^\n\\]*";
    ascii_regex(&format!(r"^\]*{QUOTE}?(?:{line_end}{header})*{line_end}{line_end}"))
});

/// A secret's name in a text, with what is on either side of it.
struct Mention<'t> {
    before: &'t str,
    word: &'t str,
    after: &'t str,
    form: Form,
}

/// Where a value starts, counted from the end of its name, and what stands between the two.
struct Gap {
    length: usize,
    separator: Separator,
}

pub fn find(text: &str, hits: &mut Vec<Hit>) {
    let mut resume = 0;
    for hint in HINT.find_iter(text.as_bytes()) {
        if hint.start() < resume {
            continue;
        }
        let range = name_around(text, hint.start());
        resume = range.end;
        let word = &text[range.clone()];
        let Some(name) = SecretName::parse(word) else { continue };
        let before = &text[..range.start];
        let mention = Mention { before, word, after: &text[range.end..], form: name.form };
        if let Some(gap) = mention.gap_to_value() {
            let end = ValueReader { text, name, hits }.read(range.end + gap.length, gap.separator);
            resume = resume.max(end);
        }
    }
}

fn name_around(text: &str, at: usize) -> Range<usize> {
    let in_name = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
    let before = text[..at].trim_end_matches(in_name);
    let after = text[at..].trim_start_matches(in_name);
    // The end of an escape is no part of the name: `\napi_key`, `%26api_key`, `\x22api_key`.
    let escaped = match before.as_bytes().last() {
        Some(b'\\') if text[before.len()..].starts_with("x22") => 3,
        Some(b'\\') => 1,
        Some(b'%') => 2,
        _ => 0,
    };
    (before.len() + escaped).min(at)..text.len() - after.len()
}

impl Mention<'_> {
    /// `None` if no value follows the name.
    fn gap_to_value(&self) -> Option<Gap> {
        if let Some(assignment) = ASSIGNMENT.find(self.after.as_bytes()) {
            return self.assignment(assignment.end());
        }
        if self.word.starts_with('-') {
            return self.flag();
        }
        self.xml_tag().or_else(|| self.list_element()).or_else(|| self.form_part())
    }

    fn assignment(&self, length: usize) -> Option<Gap> {
        let Self { before, word, .. } = *self;
        let (sign, value) = self.after.split_at(length);
        let is_prose = sign.starts_with(": ");
        // `/v1/token: 404` is a path and a status, and `--- PASS: TestOven` is a test's result.
        let is_other_prose = is_prose
            && (before.ends_with('/')
                || word == "PASS"
                || harmless::is_parser_token(before, word, value));
        // As in `token::Kind` and `token == nil`.
        let is_operator = value.starts_with([':', '=']);
        // As in `password= user=ann`.
        let is_empty =
            sign == "= " && value.split(' ').next().is_some_and(|next| next.contains('='));
        if is_other_prose
            || is_operator
            || is_empty
            || harmless::is_working_directory(word, value)
            || harmless::is_source_code(value, sign.ends_with("= "))
        {
            return None;
        }
        let separator = if is_prose { Separator::ColonAndSpace } else { Separator::Other };
        Some(Gap { length, separator })
    }

    /// `--password X`, or `["--password", "X"]`.
    fn flag(&self) -> Option<Gap> {
        let length = match TO_NEXT_ELEMENT.find(self.after.as_bytes()) {
            Some(gap) => gap.end(),
            None => self.after.len() - self.after.trim_start_matches(' ').len(),
        };
        let is_another_flag = self.after[length..].starts_with('-');
        if length == 0 || is_another_flag {
            return None;
        }
        Some(Gap { length, separator: Separator::Other })
    }

    fn xml_tag(&self) -> Option<Gap> {
        let Self { before, after, .. } = *self;
        let is_bare_tag = before.ends_with(['<', ':']) && after.starts_with('>');
        let has_attributes = before.ends_with('<') && after.starts_with(' ');
        if !is_bare_tag && !has_attributes {
            return None;
        }
        let tag_end = first_line(after).find('>')?;
        if after[..tag_end].ends_with('/') {
            return None;
        }
        Some(Gap { length: tag_end + 1, separator: Separator::XmlTag })
    }

    /// `('password', 'X')`, or a flat list in which headers and their values take turns.
    fn list_element(&self) -> Option<Gap> {
        let length = TO_NEXT_ELEMENT.find(self.after.as_bytes())?.end();
        let is_first = ENDS_IN_OPENING_BRACKET.is_match(self.before.as_bytes());
        let is_value = match quoted_at(self.after, length) {
            Some(next) => {
                let is_last = CLOSING_BRACKET.is_match(&self.after.as_bytes()[next.end..]);
                self.may_have_value(&self.after[next.inside], is_first && is_last)
            }
            None => is_first && NUMBER_OR_LIST.is_match(&self.after.as_bytes()[length..]),
        };
        if !is_value {
            return None;
        }
        Some(Gap { length, separator: Separator::Other })
    }

    /// Whether the string `next`, which follows this name in a list, is its value and not one more
    /// name.
    fn may_have_value(&self, next: &str, is_pair: bool) -> bool {
        if is_pair {
            let is_secret_name = SecretName::parse(next).is_some() && harmless::is_ordinary(next);
            return !is_secret_name && !is_listed(OTHER_FIELDS, next);
        }
        match self.form {
            Form::Cookies => next.contains('='),
            Form::Authorization => {
                headers::starts_with_scheme(next) || !harmless::is_ordinary(next)
            }
            _ => self.word.contains('-') && !harmless::is_ordinary(next),
        }
    }

    /// `Content-Disposition: form-data; name="password"`, a blank line, and the value.
    fn form_part(&self) -> Option<Gap> {
        let length = TO_PART_BODY.find(self.after.as_bytes())?.end();
        let is_empty = self.after[length..].starts_with("--");
        if is_empty || !ENDS_IN_PART_NAME.is_match(self.before.as_bytes()) {
            return None;
        }
        Some(Gap { length, separator: Separator::BlankLine })
    }
}
