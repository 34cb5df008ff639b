//! One finding.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::engine::analysis::signals::Pointer;
use crate::engine::base::level::Level;
use crate::engine::base::time::Span;
use crate::engine::index::UNTIMED;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Info,
    Warn,
    Error,
}

impl Severity {
    pub fn level(self) -> Level {
        [Level::Info, Level::Warn, Level::Error][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub source: Arc<str>,
    pub pointer: Pointer,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Affected {
    pub clients: Vec<String>,
    pub resources: Vec<String>,
    /// Leases whose renewals were held up.
    pub leases: Vec<String>,
    /// The names of those of these lists that hold only the commonest.
    pub cut: Vec<String>,
}

impl Affected {
    const MOST_NAMES: usize = 8;

    /// Each list has the commonest first.
    pub fn new(clients: Vec<&str>, resources: Vec<&str>, leases: Vec<&str>) -> Self {
        let mut cut = Vec::new();
        let mut first = |list: &str, names: Vec<&str>| {
            if names.len() > Self::MOST_NAMES {
                cut.push(list.to_owned());
            }
            names.into_iter().take(Self::MOST_NAMES).map(str::to_owned).collect()
        };
        Self {
            clients: first("clients", clients),
            resources: first("resources", resources),
            leases: first("leases", leases),
            cut,
        }
    }

    /// The label and the text of each list, for a person.
    pub fn describe(&self) -> [(&'static str, String); 3] {
        let text = |list: &str, names: &[String]| {
            let rest = if self.cut.iter().any(|cut| cut == list) { " and others" } else { "" };
            names.join(", ") + rest
        };
        [
            ("Clients", text("clients", &self.clients)),
            ("Resources", text("resources", &self.resources)),
            ("Leases at risk", text("leases", &self.leases)),
        ]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub id: String,
    /// Recurrences share this.
    pub group: String,
    pub caused_by: Option<String>,
    pub kind: String,
    pub cause: Option<String>,
    pub severity: Severity,
    /// Both ends are included.
    pub span: Span,
    pub title: String,
    pub explanation: String,
    /// What to check next.
    pub advice: String,
    pub affected: Affected,
    pub query: String,
    /// The same for the page, where the time range is a control of its own and can be widened.
    pub query_at_any_time: String,
    pub evidence: Vec<Evidence>,
    /// Orders findings of one severity: the nanoseconds that operations waited in all.
    pub weight: i64,
}

impl Finding {
    /// `None` in a log without times.
    pub fn interval(&self) -> Option<Span> {
        (self.span.end < UNTIMED).then_some(self.span)
    }

    pub fn cause_among<'f>(&self, findings: &'f [Self]) -> Option<&'f Self> {
        findings.iter().find(|other| Some(&other.id) == self.caused_by.as_ref())
    }

    pub fn says(
        self,
        severity: Severity,
        title: String,
        explanation: impl Into<String>,
        advice: impl Into<String>,
    ) -> Self {
        Self { severity, title, explanation: explanation.into(), advice: advice.into(), ..self }
    }
}

/// The findings by group, the worst group first and within it the worst occurrence.
pub fn fold<'f>(findings: impl IntoIterator<Item = &'f Finding>) -> Vec<Vec<&'f Finding>> {
    let mut groups: Vec<Vec<&Finding>> = Vec::new();
    for finding in findings {
        match groups.iter_mut().find(|group| group[0].group == finding.group) {
            Some(group) => group.push(finding),
            None => groups.push(vec![finding]),
        }
    }
    groups
}
