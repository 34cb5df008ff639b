//! Log formats: which lines start a record, and what a record says.
//!
//! Each format is one file with an implementation of [`Format`] and its samples. Indexing calls only
//! [`Format::header`] and [`Format::finish`], which must not allocate; the rest runs when a record is shown or a field
//! is first used.

mod access;
mod capnslog;
mod console;
mod custom;
mod detect;
mod dialect;
mod dotnet;
pub mod durations;
mod envoy;
mod general;
#[cfg(test)]
mod general_samples;
mod haproxy;
mod headed;
mod http_error;
mod java_util;
pub mod json;
mod keys;
mod klog;
mod logfmt;
mod mask;
mod mysql;
mod mysql_slow;
mod pairs;
mod plain;
mod postgres;
mod request;
mod sentence;
pub mod stack;
pub mod syslog;
mod table;
pub mod trace;

use std::borrow::Cow;
use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

pub use self::custom::CustomFormat;
pub use self::detect::{Choice, Detection, detect};
pub use self::dialect::Dialect;
pub use self::mask::{WILDCARD, mask};
use self::trace::Trace;
use crate::engine::base::level::Level;
use crate::engine::base::time::{Duration, Stamp};
use crate::engine::base::value::Raw;

/// What the index keeps of a record.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Header {
    pub stamp: Option<Stamp>,
    pub level: Option<Level>,
    /// Nanoseconds.
    pub duration: Option<Duration>,
    pub is_trace: bool,
    /// The first line did not say everything: call [`Format::finish`] with the whole record.
    pub unfinished: bool,
    /// Another record starts at this offset of the same line.
    pub followed_at: Option<u32>,
}

impl Header {
    #[inline(always)]
    fn new(stamp: Stamp, level: Option<Level>) -> Self {
        Self { stamp: Some(stamp), level, ..Self::default() }
    }
}

/// Whether a visitor wants more fields.
pub type Flow = ControlFlow<()>;
pub const MORE: Flow = ControlFlow::Continue(());
pub const ENOUGH: Flow = ControlFlow::Break(());

/// Receives a record's fields by name. Of two with the same name, the first counts.
pub type Visit<'v> = dyn FnMut(&str, Raw<'_>) -> Flow + 'v;

pub trait Format {
    /// The detector: whether `line` starts a record of this format, and what it says.
    fn header(&self, line: &str) -> Option<Header>;

    fn finish(&self, _record: &str, _header: &mut Header) {}

    fn message<'a>(&self, record: &'a str) -> Cow<'a, str>;

    fn fields(&self, record: &str, visit: &mut Visit) -> Flow;

    fn trace(&self, _record: &str) -> Option<Trace> {
        None
    }

    /// Whether a delimiter alone parts its fields, so that nothing in one field can reach into the next.
    fn has_cells(&self) -> bool {
        false
    }

    /// Invented lines that this format, and no other, must claim.
    #[cfg(test)]
    fn samples(&self) -> &'static [Sample];
}

#[cfg(test)]
pub struct Sample {
    text: &'static str,
    /// Time, level, duration in milliseconds, message and fields, as [`tests::describe`] writes them.
    reads_as: &'static str,
}

/// The formats in the order in which they are tried: the particular before the general.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FormatId {
    Custom,
    Table,
    Klog,
    Json,
    Access,
    Haproxy,
    Envoy,
    Console,
    Capnslog,
    Postgres,
    Mysql,
    MysqlSlow,
    HttpError,
    JavaUtil,
    Dotnet,
    Syslog,
    Logfmt,
    General,
    #[default]
    Plain,
}

impl FormatId {
    pub const ALL: [Self; 19] = [
        Self::Custom,
        Self::Table,
        Self::Klog,
        Self::Json,
        Self::Access,
        Self::Haproxy,
        Self::Envoy,
        Self::Console,
        Self::Capnslog,
        Self::Postgres,
        Self::Mysql,
        Self::MysqlSlow,
        Self::HttpError,
        Self::JavaUtil,
        Self::Dotnet,
        Self::Syslog,
        Self::Logfmt,
        Self::General,
        Self::Plain,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Custom => "custom",
            Self::Table => "csv",
            Self::Klog => "klog",
            Self::Json => "json",
            Self::Access => "access",
            Self::Haproxy => "haproxy",
            Self::Envoy => "envoy",
            Self::Console => "zap-console",
            Self::Capnslog => "capnslog",
            Self::Postgres => "postgres",
            Self::Mysql => "mysql",
            Self::MysqlSlow => "mysql-slow",
            Self::HttpError => "http-error",
            Self::JavaUtil => "java-util",
            Self::Dotnet => "dotnet",
            Self::Syslog => "syslog",
            Self::Logfmt => "logfmt",
            Self::General => "text",
            Self::Plain => "plain",
        }
    }

    /// Whether a line without a header is the rest of a record. HAProxy's are notices of their own.
    pub fn runs_on(self) -> bool {
        self != Self::Haproxy
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|id| id.name() == name)
    }
}

/// The formats that a user can choose by name.
pub fn names() -> impl Iterator<Item = &'static str> {
    FormatId::ALL.into_iter().filter(|id| *id != FormatId::Custom).map(FormatId::name)
}

/// Whether a field of this name only repeats a record's time, level or message, or says where it was logged.
pub fn is_header_key(name: &str) -> bool {
    use keys::Role::{Level, Message, Time};
    matches!(name, "caller" | "pid")
        || matches!(
            keys::role(name.strip_prefix("fields.").unwrap_or(name)),
            Some(Time(0 | 1) | Level(0 | 1) | Message(0))
        )
}

/// Offers `value` unless it is one of the usual ways of writing nothing.
fn visit_present(name: &str, value: Raw, visit: &mut Visit) -> Flow {
    if matches!(value.text, "" | "-") { MORE } else { visit(name, value) }
}

#[cfg(test)]
mod tests;
