//! What findings are made from.
//!
//! A [`Signal`] is what one record says: that an operation was slow, or that a rule matched. Each
//! block is reduced to [`Run`]s of like signals and to its [`Activity`], and both merge exactly
//! across blocks.

mod activity;
mod builds;
mod collect;
mod components;
mod endings;
mod long_lived;
mod name_counts;
mod run;

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

pub use self::activity::{Activities, Activity, Ends};
pub use self::builds::{BuildOutput, FailedLines, OutputLine, shape_of};
pub use self::collect::{Collector, SLOW, Scale, client_of_agent, slow_operation};
pub use self::components::{ErrorCounts, Writers};
pub use self::endings::{Endings, Quote};
pub use self::long_lived::{asks_for_stream, is_long_by_nature, url_parameter};
pub use self::name_counts::NameCounts;
pub use self::run::{Run, Runs};
use super::complaints::{ClientSamples, Complaints};
use crate::engine::analysis::requests::Sample;
use crate::engine::base::RecordId;
use crate::engine::base::time::Duration;
use crate::engine::index::Block;

/// The name by which a rule or a system gives a signal, and a detector asks for it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SignalName(Cow<'static, str>);

impl SignalName {
    pub const fn new(name: &'static str) -> Self {
        Self(Cow::Borrowed(name))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// What a signal or a finding is about, such as a webhook's name. It may be empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Subject(String);

impl Subject {
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// What one record says. Text that it does not give is empty.
pub struct Signal<'a> {
    pub name: &'a SignalName,
    /// Signals that are at most this far apart form one run, if their name, subject and source are
    /// the same.
    pub gap: Duration,
    pub subject: Cow<'a, str>,
    /// A few words that explain it.
    pub detail: Cow<'a, str>,
    pub client: &'a str,
    pub resource: &'a str,
    /// A storage key, or any other name to be listed.
    pub key: Cow<'a, str>,
    /// In bytes.
    pub size: u64,
    /// How far something was off or behind.
    pub lag: Duration,
    /// How long it lasted, where that is not the record's duration.
    pub duration: Option<Duration>,
    /// Whom it is about, where that is not the record's writer.
    pub about: Option<About>,
    /// How many occurrences the record stands for.
    pub times: u64,
    /// The record describes how things stood when the logs were collected.
    pub is_current: bool,
}

/// A component, and where it runs. Text that is not known is empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct About {
    pub namespace: String,
    pub component: String,
    pub instance: String,
    pub node: String,
}

impl<'a> Signal<'a> {
    pub fn new(name: &'a SignalName, gap: Duration) -> Self {
        Self {
            name,
            gap,
            subject: Cow::default(),
            detail: Cow::default(),
            client: "",
            resource: "",
            key: Cow::default(),
            size: 0,
            lag: Duration::ZERO,
            duration: None,
            about: None,
            times: 1,
            is_current: false,
        }
    }
}

/// A record that is cited as evidence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Pointer {
    pub id: RecordId,
    pub line: u64,
}

impl Pointer {
    pub fn to(block: &Block, at: usize) -> Self {
        Self { id: block.id(at), line: block.line(at) }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Signals {
    pub builds: BuildOutput,
    pub runs: Runs,
    pub activities: Activities,
    pub errors: ErrorCounts,
    pub endings: Endings,
    pub complaints: Complaints,
    pub clients: ClientSamples,
    pub requests: Sample,
}

impl Signals {
    pub fn merge(&mut self, other: Self) {
        self.builds.merge(other.builds);
        self.runs.merge(other.runs);
        self.activities.merge(other.activities);
        self.errors.merge(other.errors);
        self.endings.merge(other.endings);
        self.complaints.merge(other.complaints);
        self.clients.merge(other.clients);
        self.requests.merge(other.requests);
    }
}
