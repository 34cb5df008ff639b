//! Rules: knowledge of particular messages, as data. `docs/rules.md` describes their syntax.
//!
//! A rule turns the records that it matches into signals. It may also say what finding a run of
//! those makes, or leave that to a detector in Rust.

mod definition;
mod matcher;
mod own;
mod phrases;
mod placeholder;
mod rule;
mod template;
#[cfg(test)]
mod tests;
mod words;

use std::sync::{Arc, LazyLock};

pub use self::definition::RuleDefinition;
pub use self::own::OwnRules;
use self::phrases::Phrases;
pub use self::rule::{FindingRule, Per, Rule, RunValue};
use super::signals::SignalName;
use crate::engine::base::Result;
use crate::engine::base::catalog::CatalogFile;

/// The catalog is part of the program, so a fault in it is a bug, which any test of findings shows.
static BUNDLED: LazyLock<Result<Arc<RuleSet>>> =
    LazyLock::new(|| RuleSet::load(&CatalogFile::bundled("rules")).map(Arc::new));

pub struct RuleSet {
    /// In the order of their files, and within each as they are written.
    pub rules: Vec<Rule>,
    phrases: Phrases,
    rule_of_phrase: Vec<usize>,
}

impl RuleSet {
    pub fn bundled() -> &'static Self {
        BUNDLED.as_ref().unwrap_or_else(|error| panic!("{error}"))
    }

    /// An error names the file and the rule that are at fault.
    pub fn load(files: &[CatalogFile]) -> Result<Self> {
        Self::of(Self::read_catalog(files)?)
    }

    fn read_catalog(files: &[CatalogFile]) -> Result<Vec<Rule>> {
        let mut rules: Vec<Rule> = Vec::new();
        for file in files {
            for rule in definition::read(file.contents).map_err(|error| file.error(error))? {
                rule.check_against(&rules).map_err(|error| file.error(error))?;
                rules.push(rule);
            }
        }
        Ok(rules)
    }

    fn of(rules: Vec<Rule>) -> Result<Self> {
        let mut spellings = Vec::new();
        let mut rule_of_phrase = Vec::new();
        for (number, rule) in rules.iter().enumerate() {
            for spelling in rule.filter.phrases().into_iter().flatten().flatten() {
                spellings.push(spelling);
                rule_of_phrase.push(number);
            }
        }
        let phrases = Phrases::new(spellings)?;
        Ok(Self { rules, phrases, rule_of_phrase })
    }

    /// Filters that between them show the records of the `wanted` signals.
    pub fn terms_showing(&self, wanted: impl Fn(&SignalName) -> bool) -> Vec<String> {
        let mut terms = Vec::new();
        for rule in self.rules.iter().filter(|rule| wanted(&rule.signal)) {
            for term in &rule.shown_by {
                if !terms.contains(term) {
                    terms.push(term.clone());
                }
            }
        }
        terms
    }
}
