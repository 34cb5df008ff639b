//! The shared shape of formats that are a fixed header, a few named parts and a line of text.

use std::borrow::Cow;

use crate::engine::base::level::Level;
use crate::engine::base::scan::first_line;
use crate::engine::base::time::{Duration, Stamp};
use crate::engine::base::value::Raw;

use super::{Expected, Flow, Format, Header, MORE, Visit, pairs, visit_present};

pub struct HeadedParts<'a> {
    pub stamp: Stamp,
    pub level: Option<Level>,
    /// The header's fields, filled up with [`UNUSED`]. Those with an empty value are left out.
    pub fields: [(&'static str, &'a str); 4],
    /// From the message to the end of the record.
    pub text: &'a str,
}

pub const UNUSED: (&str, &str) = ("", "");

/// Implement this, and [`Format`] follows.
pub trait Headed {
    fn parts<'a>(&self, record: &'a str) -> Option<HeadedParts<'a>>;

    fn expected(&self) -> Expected {
        Expected::TimeAndLevel
    }

    fn duration(&self, text: &str) -> Option<Duration> {
        pairs::duration(text)
    }

    /// The fields beyond those of the header.
    fn more_fields(&self, _record: &str, text: &str, visit: &mut Visit) -> Flow {
        pairs::visit(text, visit)
    }
}

impl<T: Headed> Format for T {
    fn header(&self, line: &str) -> Option<Header> {
        let HeadedParts { stamp, level, text, .. } = self.parts(line)?;
        Some(Header { duration: self.duration(text), ..Header::new(stamp, level) })
    }

    fn message<'a>(&self, record: &'a str) -> Cow<'a, str> {
        let text = self.parts(record).map_or(record, |parts| parts.text);
        first_line(text.trim_start()).trim_end().into()
    }

    fn expected(&self) -> Expected {
        Headed::expected(self)
    }

    fn fields(&self, record: &str, visit: &mut Visit) -> Flow {
        let Some(parts) = self.parts(record) else { return MORE };
        for (name, value) in parts.fields {
            visit_present(name, Raw::bare(value), visit)?;
        }
        self.more_fields(record, parts.text, visit)
    }
}
