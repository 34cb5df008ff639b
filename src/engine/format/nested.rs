//! A log inside another: each message or cell holds a line that has a header of its own.
//!
//! Shippers and the exports of log services write these. Unlike a wrapper, the outer record stays
//! as it is, since it may have any number of fields.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::trace::Trace;
use super::{Dialect, Flow, Format, FormatId, Header, MORE, Visit};
use crate::engine::base::colour;
use crate::engine::base::scan::first_line;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Nested {
    /// Only its primary format is used.
    pub outer: Dialect,
    pub inner: Dialect,
}

/// The message of `record`, without the colour codes and the padding that would hide its header.
pub fn inner_line<'a>(outer: &dyn Format, record: &'a str) -> Cow<'a, str> {
    match colour::strip(outer.message(record), &mut Vec::new()) {
        Cow::Borrowed(text) => text.trim().into(),
        Cow::Owned(text) if text.trim().len() < text.len() => text.trim().to_owned().into(),
        owned => owned,
    }
}

impl Nested {
    fn outer(&self) -> &dyn Format {
        self.outer.format(self.outer.primary)
    }

    /// The format and the header of a message.
    fn inner(&self, message: &str) -> (FormatId, Header) {
        let line = first_line(message);
        self.inner.header("", line).unwrap_or_else(|| Dialect::headless(line))
    }

    fn inner_format(&self, message: &str) -> &dyn Format {
        let (id, _) = self.inner(message);
        self.inner.format(id)
    }

    /// The program knows its level and its duration best, and the shipper the date and the zone.
    fn combine(&self, outer: Header, record: &str) -> Header {
        let message = inner_line(self.outer(), record);
        let (id, mut inner) = self.inner(&message);
        if inner.unfinished {
            self.inner.format(id).finish(&message, &mut inner);
        }
        let whole_stamp = inner.stamp.filter(|stamp| stamp.instant().is_some());
        let is_guess = id == FormatId::PLAIN;
        let timed = if inner.duration.is_some() { inner } else { outer };
        Header {
            stamp: whole_stamp.or(outer.stamp).or(inner.stamp),
            level: if is_guess { outer.level.or(inner.level) } else { inner.level.or(outer.level) },
            duration: timed.duration,
            time_is: if whole_stamp.is_some() { inner.time_is } else { outer.time_is },
            is_trace: inner.is_trace,
            ..outer
        }
    }
}

impl Format for Nested {
    fn header(&self, line: &str) -> Option<Header> {
        let outer = self.outer().header(line)?;
        Some(if outer.unfinished { outer } else { self.combine(outer, line) })
    }

    fn finish(&self, record: &str, header: &mut Header) {
        self.outer().finish(record, header);
        *header = self.combine(*header, record);
    }

    fn message<'a>(&self, record: &'a str) -> Cow<'a, str> {
        match inner_line(self.outer(), record) {
            Cow::Borrowed(text) => self.inner_format(text).message(text),
            Cow::Owned(text) => self.inner_format(&text).message(&text).into_owned().into(),
        }
    }

    fn fields(&self, record: &str, visit: &mut Visit) -> Flow {
        let message = inner_line(self.outer(), record);
        // The members of an object in the message get their own names below, so they are not also
        // given under that of the field which holds them.
        let mut prefix_to_skip = None;
        self.outer().fields(record, &mut |name, value| {
            if prefix_to_skip.as_ref().is_some_and(|prefix| name.starts_with(prefix)) {
                return MORE;
            }
            if value.text.starts_with('{') && value.to_text().trim_end() == message {
                prefix_to_skip = Some(format!("{name}."));
            }
            visit(name, value)
        })?;
        if message == record { MORE } else { self.inner_format(&message).fields(&message, visit) }
    }

    fn written_fields(&self, record: &str, visit: &mut Visit) -> Flow {
        self.outer().written_fields(record, visit)?;
        let message = inner_line(self.outer(), record);
        self.inner_format(&message).written_fields(&message, visit)
    }

    fn trace(&self, record: &str) -> Option<Trace> {
        let message = inner_line(self.outer(), record);
        self.inner_format(&message).trace(&message)
    }

    fn runs_on(&self) -> bool {
        self.outer().runs_on()
    }

    fn has_cells(&self) -> bool {
        self.outer().has_cells()
    }
}
