//! Writing a format's definition for the user: from one line of their log, or from the directive
//! that configures their web server's log.

mod apache;
mod nginx;
mod sample;
mod time;

use std::fmt::Write;

use crate::engine::base::{Error, Result, to_json};

/// A definition that is ready to be shown, and corrected.
#[derive(Default)]
pub struct Draft {
    /// A name to suggest.
    pub name: String,
    regex: String,
    groups: Vec<String>,
    /// Further keys, with their values in TOML.
    keys: Vec<(&'static str, String)>,
}

impl Draft {
    /// `text` is an nginx `log_format`, an Apache `LogFormat` or a sample line.
    pub fn of(text: &str) -> Result<Self> {
        let text = text.trim();
        let lower_case = text.to_ascii_lowercase();
        if text.is_empty() {
            Err(Error::new("Paste a line of the log, an nginx log_format or an Apache LogFormat."))
        } else if lower_case.starts_with("log_format") {
            nginx::draft(text)
        } else if lower_case.starts_with("logformat") {
            apache::draft(text)
        } else {
            sample::draft(text.lines().next().unwrap_or(text))
        }
    }

    /// `name` may have any characters.
    fn named(name: &str) -> Self {
        let fitting =
            |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '-' };
        Self { name: name.chars().map(fitting).collect(), ..Self::default() }
    }

    /// The keys of a `[[format]]`.
    pub fn to_toml(&self) -> String {
        // A literal string of TOML has no escape for its quote, but an expression has.
        let regex = self.regex.replace('\'', r"\x27");
        let mut toml = format!("name = \"{}\"\nregexes = ['{regex}']\n", self.name);
        for (key, value) in &self.keys {
            writeln!(toml, "{key} = {value}").expect("writing to a string cannot fail");
        }
        toml
    }

    fn push_literal(&mut self, text: &str) {
        for character in text.chars() {
            match character {
                '\t' => self.regex.push_str(r"\t"),
                '\\' | '.' | '+' | '*' | '?' | '(' | ')' | '|' | '[' | ']' | '{' | '}' | '^'
                | '$' => {
                    self.regex.extend(['\\', character]);
                }
                _ => self.regex.push(character),
            }
        }
    }

    /// A name that is taken gets a number.
    fn push_group(&mut self, name: &str, pattern: &str) {
        let name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let name =
            if name.starts_with(char::is_alphabetic) { name } else { format!("field{name}") };
        let earlier = self.groups.iter().filter(|group| **group == name).count();
        let suffix = if earlier == 0 { String::new() } else { format!("_{}", earlier + 1) };
        self.regex += &format!("(?<{name}{suffix}>{pattern})");
        self.groups.push(name);
    }

    fn has_group(&self, name: &str) -> bool {
        self.groups.iter().any(|group| group == name)
    }

    /// The first value of a key counts.
    fn set(&mut self, key: &'static str, value: &(impl serde::Serialize + ?Sized)) {
        if self.keys.iter().all(|(known, _)| *known != key) {
            // JSON's strings, lists and booleans are TOML's too.
            self.keys.push((key, to_json(&value)));
        }
    }

    /// The keys that suit an access log, once all its groups are there.
    fn finish_access_log(mut self) -> Self {
        if !self.has_group("request") && self.has_group("method") && self.has_group("url") {
            self.set("message_fields", &["method", "url"]);
        }
        self.set("one_line", &true);
        self
    }
}

/// The pattern of a value that the character `next` ends.
fn value_before(next: Option<char>) -> String {
    match next {
        None => ".*".to_owned(),
        Some('"') => r#"(?:[^"\\]|\\.)*"#.to_owned(),
        Some('\t') => r"[^\t]*".to_owned(),
        Some(next) if next.is_ascii_punctuation() => {
            format!(r"[^\{next}]*").replace(r"\<", "<").replace(r"\>", ">")
        }
        Some(next) => format!("[^{next}]*"),
    }
}

/// As [`value_before`], for a list that has spaces after its commas though it is not in quotes.
fn list_before(next: Option<char>) -> String {
    if next == Some(' ') { r"[^ ,]*(?:(?:,| :) ?[^ ,]+)*".to_owned() } else { value_before(next) }
}

/// The pattern of the time in an access log, which has a space in it.
const COMMON_LOG_TIME: &str = r"\d\d/\w{3}/[\d:]+ [-+]\d{4}";

/// The words of a directive, of which those in quotes have had their escapes undone.
fn words(directive: &str) -> Result<Vec<String>> {
    let mut words = Vec::new();
    let mut characters = directive.chars().peekable();
    while let Some(first) = characters.next() {
        match first {
            ';' => break,
            '#' => while characters.next_if(|next| *next != '\n').is_some() {},
            // Apache continues a line with a backslash.
            _ if first.is_whitespace() || first == '\\' => {}
            '"' | '\'' => words.push(quoted(&mut characters, first)?),
            _ => {
                let rest = std::iter::from_fn(|| {
                    characters.next_if(|next| !next.is_whitespace() && *next != ';')
                });
                words.push(std::iter::once(first).chain(rest).collect());
            }
        }
    }
    Ok(words)
}

fn quoted(characters: &mut impl Iterator<Item = char>, quote: char) -> Result<String> {
    let mut word = String::new();
    while let Some(character) = characters.next() {
        match character {
            _ if character == quote => return Ok(word),
            '\\' => match characters.next() {
                Some('t') => word.push('\t'),
                Some('\n') | None => {}
                Some(escaped) => word.push(escaped),
            },
            _ => word.push(character),
        }
    }
    Err(Error::new(
        "A quote is never closed. Paste the whole directive, as it stands in the configuration.",
    ))
}
