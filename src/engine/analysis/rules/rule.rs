//! One rule, ready to run.

use serde::Deserialize;

use super::placeholder::RecordText;
use super::template::Template;
use crate::engine::analysis::findings::{Explains, Kind, Severity};
use crate::engine::analysis::signals::{About, Signal, SignalName};
use crate::engine::base::time::Duration;
use crate::engine::base::units::parse_elapsed;
use crate::engine::base::{Error, Result};
use crate::engine::format::CLUSTER_STATE;
use crate::engine::index::{Attempt, Block};
use crate::engine::query::Filter;

pub struct Rule {
    pub signal: SignalName,
    /// It is from a setup, and matches just what its filter finds in a search.
    pub(super) is_own: bool,
    pub(super) filter: Filter,
    /// The formats of the records that it applies to, if not all.
    pub(super) formats: Option<Vec<String>>,
    pub(super) except_formats: Vec<String>,
    /// Filters of which one shows each of its records, for the query of a finding.
    pub(super) shown_by: Vec<String>,
    pub gap: Duration,
    pub(super) subject: Template<RecordText>,
    pub(super) detail: Template<RecordText>,
    pub(super) key: Template<RecordText>,
    pub(super) duration: Template<RecordText>,
    pub(super) lag: Template<RecordText>,
    pub(super) times: Template<RecordText>,
    pub(super) current: Template<RecordText>,
    pub(super) about: Option<AboutRule>,
    pub finding: Option<FindingRule>,
    #[cfg(test)]
    pub must_match: Vec<String>,
    #[cfg(test)]
    pub must_not_match: Vec<String>,
}

/// Whom a rule's records are about. If no component comes out, it is their writer.
pub(super) struct AboutRule {
    pub namespace: Template<RecordText>,
    pub component: Template<RecordText>,
    pub instance: Template<RecordText>,
    pub node: Template<RecordText>,
}

/// What finding a run of a rule's signals makes.
pub struct FindingRule {
    pub kind: Kind,
    pub severity: Severity,
    pub title: Template<RunValue>,
    pub explanation: Template<RunValue>,
    pub advice: Template<RunValue>,
    /// Runs in related sources make one finding together.
    pub across_sources: bool,
    /// All runs that agree in this make one finding, whenever and wherever they are.
    pub per: Option<Per>,
    /// With fewer records than this, it is only `info`.
    pub routine_below: u64,
    /// So it is if it ends within this time of its program's start.
    pub routine_at_start_up: Option<Duration>,
    pub rank_by_count: bool,
    /// Its components do not work.
    pub breaks: bool,
    pub may_cause: Vec<Kind>,
    pub explains: Explains,
    pub suspects: Vec<SuspectRule>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Per {
    Component,
    Subject,
}

pub struct SuspectRule {
    pub name: Template<RunValue>,
    pub why: Template<RunValue>,
}

/// A placeholder that is filled from a run.
pub enum RunValue {
    Subject,
    Detail,
    Source,
    /// The commonest.
    Key,
    Node,
    /// Each by itself in the name of a suspect, and else a short list.
    Components,
    /// The number of records, with this noun.
    Count(String),
}

impl Rule {
    /// Rules that give the same signal share its runs, so they must agree about those.
    pub(super) fn check_against(&self, earlier: &[Self]) -> Result<()> {
        let name = self.signal.as_str();
        for other in earlier.iter().filter(|other| other.signal == self.signal) {
            if other.gap != self.gap {
                return Err(Error::new(format!("the rules for `{name}` must have the same `gap`")));
            }
            if other.finding.is_some() && self.finding.is_some() {
                return Err(Error::new(format!("only one rule for `{name}` may have a `finding`")));
            }
        }
        Ok(())
    }

    /// Events and states quote the logs of others, so only the rules that are made for them apply.
    pub(super) fn applies_to(&self, format: &str) -> bool {
        let is_among = |names: &Vec<String>| names.iter().any(|name| name == format);
        let is_wanted =
            self.formats.as_ref().map_or(self.is_own || format != CLUSTER_STATE, is_among);
        is_wanted && !is_among(&self.except_formats)
    }

    /// Whether it is made for events and states, and for no log.
    pub(super) fn needs_snapshot(&self) -> bool {
        self.formats.as_ref().is_some_and(|formats| formats == &[CLUSTER_STATE])
    }

    pub(super) fn matches(&self, block: &Block, at: usize) -> Attempt<bool> {
        let format = block.layout.dialect.name(block.index.format(at));
        Ok(self.applies_to(format) && self.filter.passes_record(block, at)?)
    }

    /// The signal of a record that matches, and has the rule's phrase at `offset`.
    pub(super) fn signal_of(&self, block: &Block, at: usize, offset: usize) -> Attempt<Signal<'_>> {
        let fill = |template: &Template<RecordText>| {
            template.try_fill(|placeholder| placeholder.read(block, at, offset))
        };
        let about = match &self.about {
            Some(about) => Some(About {
                namespace: fill(&about.namespace)?,
                component: fill(&about.component)?,
                instance: fill(&about.instance)?,
                node: fill(&about.node)?,
            }),
            None => None,
        };
        Ok(Signal {
            subject: fill(&self.subject)?.into(),
            detail: fill(&self.detail)?.into(),
            key: fill(&self.key)?.into(),
            duration: parse_elapsed(&fill(&self.duration)?),
            lag: parse_elapsed(&fill(&self.lag)?).unwrap_or_default(),
            times: fill(&self.times)?.parse().unwrap_or(1),
            is_current: fill(&self.current)? == "true",
            about: about.filter(|about| !about.component.is_empty()),
            ..Signal::new(&self.signal, self.gap)
        })
    }
}
