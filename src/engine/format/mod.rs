//! Log formats: which lines start a record, and what a record says.
//!
//! A format is a [`Definition`] in TOML, from the `catalog` or from the user. Where speed or
//! grammar needs Rust, it is a module here that implements [`Format`], and the `registry` lists it.
//! [`detect`] works out from a sample of a source its [`Dialect`]: the formats that apply to it,
//! with their settings.

mod access;
mod catalog;
mod cef;
mod cmtrace;
mod console;
mod custom;
mod defined;
mod detect;
mod dialect;
mod dotnet;
pub mod draft;
pub mod durations;
mod envoy;
mod free_text;
mod general;
mod haproxy;
mod headed;
mod http_error;
mod http_names;
mod ids;
mod java_util;
pub mod json;
mod keys;
mod klog;
pub mod level_scale;
mod logfmt;
pub mod loose_ids;
mod mask;
mod mysql_slow;
mod nested;
mod pairs;
mod plain;
mod postgres;
mod registry;
mod request;
pub mod request_id;
mod sentence;
pub mod span;
pub mod stack;
pub mod syslog;
mod table;
#[cfg(test)]
mod tests;
mod time_layout;
pub mod trace;
mod windows_event;

use std::borrow::Cow;
use std::ops::ControlFlow;

use crate::engine::base::level::Level;
use crate::engine::base::time::{Duration, Stamp, TimeIs};
use crate::engine::base::value::Raw;

#[cfg(test)]
pub use self::catalog::definitions as catalog_definitions;
pub use self::custom::CustomFormat;
pub use self::defined::{DefinedFormat, Definition};
pub use self::detect::{Choice, Detection, detect};
pub use self::dialect::{Dialect, ProducerKeys};
pub use self::http_names::without_port;
pub use self::keys::has_key_of_a_logger;
pub use self::keys::is_header_key;
pub use self::mask::{WILDCARD, mask};
pub use self::registry::{FormatId, check_choice, check_name, names};
pub use self::table::RowFinder;
use self::trace::Trace;

/// What the index keeps of a record.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Header {
    pub stamp: Option<Stamp>,
    pub level: Option<Level>,
    pub duration: Option<Duration>,
    pub time_is: TimeIs,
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

/// What every record of a format states, so that its absence means that a line was not understood.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Expected {
    #[default]
    TimeAndLevel,
    Time,
    Neither,
}

/// Whether a visitor wants more fields.
pub type Flow = ControlFlow<()>;
pub const MORE: Flow = ControlFlow::Continue(());
pub const ENOUGH: Flow = ControlFlow::Break(());

/// Receives a record's fields by name. Of two with the same name, the first counts.
pub type Visit<'v> = dyn FnMut(&str, Raw<'_>) -> Flow + 'v;

/// Indexing calls only [`Self::header`] and [`Self::finish`], which must not allocate. The rest
/// runs when a record is shown or a field is first used.
pub trait Format {
    /// The detector: whether `line` starts a record of this format, and what it says.
    fn header(&self, line: &str) -> Option<Header>;

    /// Completes a header that was [`Header::unfinished`].
    fn finish(&self, _record: &str, _header: &mut Header) {}

    fn message<'a>(&self, record: &'a str) -> Cow<'a, str>;

    fn fields(&self, record: &str, visit: &mut Visit) -> Flow;

    /// The first field called `name`, where there is a quicker way to it than visiting all before
    /// it. `None` does not mean that there is no such field.
    fn field_at_once<'a>(&self, _record: &'a str, _name: &str) -> Option<Raw<'a>> {
        None
    }

    fn field_text(&self, record: &str, name: &str) -> Option<String> {
        let mut text = None;
        let _ = self.fields(record, &mut |key, value| {
            if key != name {
                return MORE;
            }
            text = Some(value.to_text().into_owned());
            ENOUGH
        });
        text
    }

    /// The fields with their quoting left in, so that each value can be found in the record.
    fn written_fields(&self, record: &str, visit: &mut Visit) -> Flow {
        self.fields(record, visit)
    }

    fn trace(&self, _record: &str) -> Option<Trace> {
        None
    }

    fn expected(&self) -> Expected {
        Expected::TimeAndLevel
    }

    /// Whether a line without a header may be the rest of the record above it.
    fn runs_on(&self) -> bool {
        true
    }

    /// Whether its message may be a whole line of another log.
    fn may_wrap(&self) -> bool {
        false
    }

    /// Whether a delimiter alone parts its fields, so that nothing in one can reach into the next.
    fn has_cells(&self) -> bool {
        false
    }

    /// Whether its records are the spans of distributed traces, and not lines of a log.
    fn has_spans(&self) -> bool {
        false
    }
}

/// Offers `value` unless it is one of the usual ways of writing nothing.
fn visit_present(name: &str, value: Raw, visit: &mut Visit) -> Flow {
    if matches!(value.text, "" | "-") { MORE } else { visit(name, value) }
}

/// The format in which `input/cluster` writes events and states.
pub const CLUSTER_STATE: &str = "cluster-state";
