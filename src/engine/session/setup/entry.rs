//! The entries of a setup as text, and writing new ones.

use crate::engine::base::level::Level;
use crate::engine::base::{Error, Result, to_json};
use crate::engine::query::{Query, Stage};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Section {
    Format,
    Rule,
    Query,
    Chart,
    Highlight,
    Redaction,
}

impl Section {
    const ALL: [Self; 6] =
        [Self::Format, Self::Rule, Self::Query, Self::Chart, Self::Highlight, Self::Redaction];

    /// That of its tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::Format => "format",
            Self::Rule => "rule",
            Self::Query => "query",
            Self::Chart => "chart",
            Self::Highlight => "highlight",
            Self::Redaction => "redaction",
        }
    }

    fn of_heading(line: &str) -> Option<Self> {
        let (name, _comment) = line.trim_start().strip_prefix("[[")?.split_once("]]")?;
        Self::ALL.into_iter().find(|section| section.name() == name.trim())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub section: Section,
    /// No two entries of a section have the same, but for rules that share a signal.
    pub name: String,
    /// With the comments above it.
    pub text: String,
    /// That of its heading.
    pub(super) line: usize,
}

impl Entry {
    fn new(section: Section, name: &str, keys: &[(&str, &str)]) -> Self {
        let mut text = format!("[[{}]]\n", section.name());
        for (key, value) in keys {
            text += &format!("{key} = {}\n", quoted(value));
        }
        Self { section, name: name.to_owned(), text, line: 0 }
    }

    pub fn query(name: &str, query: &str) -> Self {
        Self::new(Section::Query, name, &[("name", name), ("query", query)])
    }

    pub fn chart(name: &str, stages: &str) -> Self {
        Self::new(Section::Chart, name, &[("name", name), ("query", stages)])
    }

    pub fn highlight(term: &str) -> Self {
        Self::new(Section::Highlight, term, &[("term", term)])
    }

    pub fn redaction(pattern: &str) -> Self {
        Self::new(Section::Redaction, pattern, &[("pattern", pattern)])
    }

    /// A rule that makes a finding called `name` of the records that pass `query`.
    pub fn rule(name: &str, query: &Query, level: Level) -> Result<Self> {
        let filter = query.records_part();
        if filter.trim().is_empty() {
            return Err(Error::new("Every record would be a finding. Write a filter first."));
        }
        let lower = name.to_lowercase();
        let words = lower.split(|character: char| !character.is_alphanumeric());
        let kind = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
        let signal = format!("own-{kind}");
        let mut keys = vec![("signal", &*signal), ("match", &filter), ("gap", "10m")];
        if matches!(query.split().0, [Stage::Where(_)]) && query.extracted.is_empty() {
            keys.push(("show", &filter));
        }
        let mut entry = Self::new(Section::Rule, &signal, &keys);
        let title = format!("{} ({{count:record}} of {{components}}).", name.replace('{', "{{"));
        entry.text += &format!(
            "\n[rule.finding]\nkind = {}\nseverity = {}\ntitle = {}\nexplanation = ''\nadvice = ''\n\
             rank_by_count = true\n",
            quoted(&kind),
            quoted(level.name()),
            quoted(&title),
        );
        Ok(entry)
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.section == other.section && self.name == other.name
    }
}

/// Between single quotes nothing needs escaping. TOML's other strings are like JSON's.
fn quoted(text: &str) -> String {
    if text.contains(|character: char| character == '\'' || character.is_control()) {
        to_json(&text)
    } else {
        format!("'{text}'")
    }
}

/// What stands before the first entry, and the entries. They have no names yet.
pub(super) fn split(text: &str) -> (String, Vec<Entry>) {
    let mut opening = String::new();
    let mut entries: Vec<Entry> = Vec::new();
    let mut comments = String::new();
    for (number, line) in (1..).zip(text.lines()) {
        if line.starts_with('#') {
            comments += &format!("{line}\n");
            continue;
        }
        if let Some(section) = Section::of_heading(line) {
            entries.push(Entry { section, name: String::new(), text: String::new(), line: number });
        }
        let own = entries.last_mut().map_or(&mut opening, |entry| &mut entry.text);
        *own += &format!("{}{line}\n", std::mem::take(&mut comments));
    }
    *entries.last_mut().map_or(&mut opening, |entry| &mut entry.text) += &comments;
    (opening, entries)
}
