//! One finding.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Facts;
use crate::engine::analysis::signals::{Pointer, Run};
use crate::engine::base::SourceId;
use crate::engine::base::level::Level;
use crate::engine::base::time::{Duration, Span};
use crate::engine::index::UNTIMED;
use crate::engine::query::edit;

const LONGEST_TITLE: usize = 160;

/// What sort of thing happened. Its name is in the JSON, so a released one keeps its meaning.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Kind(Cow<'static, str>);

impl Kind {
    pub const BUILD_FAILED: Self = Self::new("build-failed");
    pub const STALL: Self = Self::new("stall");
    pub const CRASH: Self = Self::new("crash");
    pub const RESTART: Self = Self::new("restart");
    pub const ERROR_BURST: Self = Self::new("error-burst");
    pub const FAILING: Self = Self::new("failing");
    pub const SILENCE: Self = Self::new("silence");

    pub const fn new(name: &'static str) -> Self {
        Self(Cow::Borrowed(name))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// How much harm a finding did, which orders findings of one severity. Any amount of a later
/// variant is worse than any amount of an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Impact {
    Unknown,
    /// So many records report a failure.
    Failures(u64),
    /// Operations waited this long in all.
    Waited(Duration),
    /// A process died so many times.
    Crashes(u64),
    /// So many records, of all components, show the effects of one fault.
    Outage(u64),
    /// So many components are known not to work.
    Broken(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Info,
    Warn,
    Error,
}

impl Severity {
    pub fn level(self) -> Level {
        match self {
            Self::Info => Level::Info,
            Self::Warn => Level::Warn,
            Self::Error => Level::Error,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub source: Arc<str>,
    /// That of its source.
    pub label: Arc<str>,
    pub pointer: Pointer,
}

impl Evidence {
    pub fn of(facts: &Facts, pointer: Pointer) -> Self {
        let source = pointer.id.source;
        Self {
            source: facts.source_name(source).into(),
            label: facts.source_label(source).into(),
            pointer,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suspect {
    /// That of a component, an instance, a Kubernetes object or a client.
    pub name: String,
    pub why: String,
}

impl Suspect {
    pub fn new(name: impl Into<String>, why: impl Into<String>) -> Self {
        Self { name: name.into(), why: why.into() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub component: String,
    /// It follows the component's name in a sentence.
    pub text: String,
    pub query: String,
    pub evidence: Option<Evidence>,
}

/// Where a finding's components run. Each list has the commonest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Site {
    /// Empty if it is not known, or they are in several.
    pub namespace: String,
    pub instances: Vec<String>,
    pub nodes: Vec<String>,
}

/// The kinds of finding that another explains if they come at the same time, by how near it they
/// must be.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Explains {
    pub in_component: Vec<Kind>,
    pub on_node: Vec<Kind>,
    pub anywhere: Vec<Kind>,
    /// Anywhere, but only if they fall within its own time.
    pub during: Vec<Kind>,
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
    /// About a line's worth.
    const MOST_NAMES: usize = 8;

    pub fn of(run: &Run) -> Self {
        let mut affected = Self::default();
        affected.clients = affected.shorten("clients", &run.clients.ranked());
        affected.resources = affected.shorten("resources", &run.resources.ranked());
        affected
    }

    /// `leases` has the commonest first.
    pub fn set_leases(&mut self, leases: &[&str]) {
        self.leases = self.shorten("leases", leases);
    }

    fn shorten(&mut self, list: &str, names: &[&str]) -> Vec<String> {
        if names.len() > Self::MOST_NAMES {
            self.cut.push(list.to_owned());
        }
        names.iter().take(Self::MOST_NAMES).map(|name| (*name).to_owned()).collect()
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
    /// The root of its incident, unless it is that itself.
    pub caused_by: Option<String>,
    pub kind: Kind,
    pub cause: Option<String>,
    pub severity: Severity,
    /// Both ends are included.
    pub span: Span,
    /// It had not ended when the logs did.
    pub ongoing: bool,
    /// A record that describes how things stood at the end says so.
    pub is_current: bool,
    /// How often it happened, as far as that is known.
    pub count: u64,
    /// Those that it happened to.
    pub components: Vec<String>,
    pub site: Site,
    /// The most likely first. There are none if the logs do not say.
    pub suspects: Vec<Suspect>,
    pub title: String,
    pub explanation: String,
    /// What to check next.
    pub advice: String,
    pub affected: Affected,
    pub query: String,
    /// The same for the page, where the time range is a control of its own and can be widened.
    pub query_at_any_time: String,
    /// The most telling first.
    pub evidence: Vec<Evidence>,
    /// How the fault spread, from its first suspect outward. Most findings have no steps.
    pub chain: Vec<Step>,
    pub impact: Impact,
    /// The kinds of finding that this one explains, if they follow it.
    pub may_cause: Vec<Kind>,
    pub explains: Explains,
}

impl Finding {
    /// `None` in a log without times.
    pub fn interval(&self) -> Option<Span> {
        (self.span.end < UNTIMED).then_some(self.span)
    }

    pub fn cause_among<'f>(&self, findings: &'f [Self]) -> Option<&'f Self> {
        findings.iter().find(|other| Some(&other.id) == self.caused_by.as_ref())
    }

    /// That in which it leaves its components.
    pub fn state(&self) -> &'static str {
        match (self.ongoing, self.severity) {
            (false, _) => "recovered",
            (true, Severity::Error) => "failing",
            (true, _) => "degraded",
        }
    }

    /// The most likely first, for a person.
    pub fn suspect_names(&self) -> String {
        let names: Vec<&str> = self.suspects.iter().map(|suspect| &*suspect.name).collect();
        names.join(", ")
    }

    /// The one word that says most about it.
    pub fn label(&self) -> &str {
        self.cause.as_deref().unwrap_or(self.kind.as_str())
    }

    /// The source of each record of its evidence.
    pub fn sources(&self) -> impl Iterator<Item = SourceId> {
        self.evidence.iter().map(|evidence| evidence.pointer.id.source)
    }

    /// That of its most telling record.
    pub fn source(&self) -> SourceId {
        self.sources().next().unwrap_or_default()
    }

    /// Whether it happened to `component`, in `namespace` as far as that is known.
    pub fn concerns(&self, namespace: &str, component: &str) -> bool {
        let own = &self.site.namespace;
        (own.is_empty() || namespace.is_empty() || own == namespace)
            && self.components.iter().any(|name| name == component)
    }

    pub fn cites(&self, source: SourceId) -> bool {
        self.sources().any(|cited| cited == source)
    }

    /// Whether its components are known not to work, up to the end.
    pub fn is_broken(&self) -> bool {
        self.ongoing && matches!(self.impact, Impact::Broken(_))
    }

    /// A title starts with its meaning, so what is cut is the end of a quote.
    pub fn set_title(&mut self, title: String) {
        self.title = title;
        if self.title.chars().count() > LONGEST_TITLE {
            self.title = self.title.chars().take(LONGEST_TITLE - 1).chain(['…']).collect();
        }
    }

    /// Adds a record from outside its query as the most telling one.
    pub fn cite_first(&mut self, facts: &Facts, pointer: Pointer) {
        let evidence = Evidence::of(facts, pointer);
        let source = edit::one_of("source", [&*evidence.source].into_iter());
        for query in [&mut self.query, &mut self.query_at_any_time] {
            *query = format!("({query}) OR ({source} record={})", pointer.id.record);
        }
        self.evidence.insert(0, evidence);
    }

    pub fn with_cause(self, cause: Option<&Self>) -> Self {
        Self { caused_by: cause.map(|cause| cause.id.clone()), ..self }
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
