//! Text with no header: still shown, searched and counted.

use std::borrow::Cow;

use crate::engine::base::scan::first_line;

use super::{Flow, Format, Header, Visit, free_text};

pub struct Plain;

impl Format for Plain {
    fn header(&self, _line: &str) -> Option<Header> {
        None
    }

    fn message<'a>(&self, record: &'a str) -> Cow<'a, str> {
        first_line(record).trim().into()
    }

    fn fields(&self, record: &str, visit: &mut Visit) -> Flow {
        free_text::visit(record, visit)
    }
}
