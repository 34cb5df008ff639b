//! A regular expression that can be sent to a worker.

use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

use super::{Error, Result, limits};

/// Only its source travels; each worker compiles it when it is first used.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Expression {
    source: String,
    #[serde(skip)]
    compiled: OnceLock<Option<Regex>>,
}

impl Expression {
    pub fn new(source: &str) -> Result<Self> {
        Ok(Self { source: source.to_owned(), compiled: OnceLock::from(Some(compile(source)?)) })
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    /// `None` only if the expression came from a damaged report.
    pub fn regex(&self) -> Option<&Regex> {
        self.compiled.get_or_init(|| compile(&self.source).ok()).as_ref()
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.regex().is_some_and(|regex| regex.is_match(text))
    }

    pub fn group_names(&self) -> impl Iterator<Item = &str> {
        self.regex().into_iter().flat_map(|regex| regex.capture_names().flatten())
    }
}

fn compile(source: &str) -> Result<Regex> {
    RegexBuilder::new(source).size_limit(limits::REGEX_BYTES).build().map_err(|error| match error {
        regex::Error::CompiledTooBig(_) => {
            Error::new("this regular expression is too costly; use smaller repeat counts")
        }
        error => {
            let text = error.to_string();
            let cause = text.lines().last().unwrap_or_default().trim_start_matches("error: ");
            Error::new(format!("bad regular expression: {cause}"))
        }
    })
}

impl PartialEq for Expression {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}

impl Eq for Expression {}

impl Hash for Expression {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.source.hash(state);
    }
}
