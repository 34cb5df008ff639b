//! A setup: a team's own formats, rules, queries, charts, highlights and redaction patterns, in one
//! TOML file. `docs/setups.md` describes it.
//!
//! It is kept as the text that its user wrote, with their comments, and is changed an entry at a time.

mod entry;
mod read;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use serde::Deserialize;

pub use self::entry::{Entry, Section};
use super::SavedReport;
use crate::engine::analysis::rules::OwnRules;
use crate::engine::base::Result;
use crate::engine::format::DefinedFormat;

/// Users keep setups, so each later version must read this one.
const VERSION: u32 = 1;
/// Nobody writes more, and each worker compiles all of it.
pub const SETUP_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Setup {
    /// What stands before its first entry.
    opening: String,
    pub entries: Vec<Entry>,
    pub formats: Arc<[DefinedFormat]>,
    pub rules: OwnRules,
    pub queries: Vec<NamedQuery>,
    /// Their queries are the stages from the first grouping on.
    pub charts: Vec<NamedQuery>,
    pub highlights: Vec<String>,
    pub redaction_patterns: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NamedQuery {
    pub name: String,
    pub query: String,
}

impl Setup {
    /// An empty text is an empty setup. An error names the line of its fault.
    pub fn parse(text: &str) -> Result<Self> {
        read::setup(text.trim_start_matches('\u{feff}'))
    }

    /// Whether a file among logs is meant as a setup, if perhaps a faulty one.
    pub fn may_be_called(path: &str) -> bool {
        path.ends_with(".toml")
    }

    /// For a file that [may be](Self::may_be_called) one. Other programs' TOML has other tables.
    pub fn is_meant(path: &str, text: &str) -> bool {
        let name = path.rsplit('/').next().unwrap_or(path);
        let has_version = text.lines().any(|line| line.replace(' ', "").starts_with("version="));
        name.starts_with("logfall") || (has_version && !entry::split(text).1.is_empty())
    }

    pub fn text(&self) -> String {
        let mut text = match self.opening.trim_end() {
            "" => format!("version = {VERSION}"),
            opening => opening.to_owned(),
        };
        for entry in &self.entries {
            text += &format!("\n\n{}", entry.text.trim());
        }
        text + "\n"
    }

    /// Each of `entries` takes the place of the one with its name, or else comes last.
    pub fn with(&self, entries: impl IntoIterator<Item = Entry>) -> Result<Self> {
        let mut changed = self.clone();
        for entry in entries {
            match changed.entries.iter_mut().find(|known| known.is_same(&entry)) {
                Some(known) => *known = entry,
                None => changed.entries.push(entry),
            }
        }
        Self::parse(&changed.text())
    }

    /// A report's entries hold while it is open. One that cannot be used here is passed over, since
    /// its records matter more.
    pub(super) fn with_those_of(mut self, reports: &[SavedReport]) -> Self {
        for text in reports.iter().map(|report| &report.investigation.setup) {
            if !text.is_empty()
                && let Ok(both) = Self::parse(text).and_then(|other| self.with(other.entries))
            {
                self = both;
            }
        }
        self
    }

    /// With those of its entries that are `wanted`.
    pub fn only(&self, wanted: impl Fn(&Entry) -> bool) -> Result<Self> {
        let mut changed = self.clone();
        changed.entries.retain(wanted);
        Self::parse(&changed.text())
    }

    /// The setup `text`, which may be faulty, with one more `[[format]]` whose keys are `definition`.
    pub fn with_format(text: &str, definition: &str) -> String {
        let start = if text.trim().is_empty() { Self::default().text() } else { text.to_owned() };
        format!("{}\n\n[[format]]\n{definition}", start.trim_end())
    }

    /// `name`, or that with a number if a format has it already.
    pub fn unused_name(&self, name: &str) -> String {
        let numbered = (2..).map(|number| format!("{name}-{number}"));
        let mut names = std::iter::once(name.to_owned()).chain(numbered);
        names
            .find(|name| self.formats.iter().all(|format| format.name() != name))
            .unwrap_or_default()
    }
}
