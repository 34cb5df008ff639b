//! The rules of a setup.

use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use super::{BUNDLED, RuleDefinition, RuleSet, definition};
use crate::engine::base::Result;
use crate::engine::base::catalog::CatalogFile;

/// The latest rules to be compiled. Every block of a diagnosis asks for the same.
static LATEST: Mutex<Option<(OwnRules, Arc<RuleSet>)>> = Mutex::new(None);

/// Only their text travels. It is a file of rules, or empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OwnRules(Arc<str>);

impl OwnRules {
    /// An error says how they clash with each other or with the catalog's.
    pub fn new(text: String) -> Result<Self> {
        let rules = Self(text.into());
        if !rules.0.is_empty() {
            rules.with_bundled()?;
        }
        Ok(rules)
    }

    pub fn check(rule: &RuleDefinition) -> Result<()> {
        rule.compile_alone()?.check_against(&RuleSet::bundled().rules)
    }

    /// The catalog's rules, and then these.
    pub fn with_bundled(&self) -> Result<Arc<RuleSet>> {
        if self.0.is_empty() {
            return BUNDLED.clone();
        }
        let mut latest = LATEST.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((rules, set)) = &*latest
            && rules == self
        {
            return Ok(set.clone());
        }
        let mut rules = RuleSet::read_catalog(&CatalogFile::bundled("rules"))?;
        for mut rule in definition::read(self.0.as_bytes())? {
            rule.check_against(&rules)?;
            rule.is_own = true;
            rules.push(rule);
        }
        let set = Arc::new(RuleSet::of(rules)?);
        *latest = Some((self.clone(), set.clone()));
        Ok(set)
    }
}
