//! The values that an `INSERT` gives to columns with secret names.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::names::SecretName;
use super::quotes::{SPACE, quoted_at};
use super::{Hit, ascii_regex};

/// The list of columns, and all up to the first row.
static COLUMNS: LazyLock<Regex> =
    LazyLock::new(|| ascii_regex(&format!(r"(?i)\(([^()]+)\){SPACE}*values?{SPACE}*\(")));
static TO_NEXT_ROW: LazyLock<Regex> =
    LazyLock::new(|| ascii_regex(&format!(r"^{SPACE}*,{SPACE}*\(")));
static WHOLE_NUMBER: LazyLock<Regex> = LazyLock::new(|| ascii_regex(r"^ *(\d+) *[,)]"));

pub fn find(text: &str, hits: &mut Vec<Hit>) {
    let mut resume = 0;
    while let Some(groups) = COLUMNS.captures_at(text.as_bytes(), resume) {
        let (Some(all), Some(columns)) = (groups.get(0), groups.get(1)) else { return };
        resume = all.end();
        let is_secret: Vec<bool> = text[columns.range()].split(',').map(is_secret_column).collect();
        if !is_secret.contains(&true) {
            continue;
        }
        resume = read_row(text, resume, &is_secret, hits);
        while let Some(gap) = TO_NEXT_ROW.find(&text.as_bytes()[resume..]) {
            resume = read_row(text, resume + gap.end(), &is_secret, hits);
        }
    }
}

fn is_secret_column(written: &str) -> bool {
    let without_breaks = written.replace("\\n", "").replace("\\t", "");
    SecretName::parse(without_breaks.trim_matches(|c: char| !c.is_alphanumeric())).is_some()
}

/// Reads the row whose first value is at `start`, and returns where it ends. Of a secret such as
/// `crypt('X', gen_salt('bf'))`, the first string is taken.
fn read_row(text: &str, start: usize, is_secret: &[bool], hits: &mut Vec<Hit>) -> usize {
    let mut columns = is_secret.iter();
    let mut wants_value = columns.next() == Some(&true);
    let mut is_value_start = true;
    let mut depth = 1;
    let mut at = start;
    while let Some(next) = text[at..].chars().next() {
        if wants_value && is_value_start {
            let number = WHOLE_NUMBER.captures(&text.as_bytes()[at..]);
            if let Some(number) = number.and_then(|groups| groups.get(1)) {
                hits.push(Hit::secret(at + number.start()..at + number.end()));
            }
        }
        is_value_start = false;
        if let Some(string) = quoted_at(text, at) {
            if wants_value {
                hits.push(Hit::secret(string.inside));
            }
            wants_value = false;
            at = string.end;
            continue;
        }
        at += next.len_utf8();
        match next {
            '(' => depth += 1,
            ')' if depth == 1 => break,
            ')' => depth -= 1,
            ',' if depth == 1 => {
                wants_value = columns.next() == Some(&true);
                is_value_start = true;
            }
            _ => {}
        }
    }
    at
}
