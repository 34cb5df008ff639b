//! Text with no header: still shown, searched and counted.

use std::borrow::Cow;

use crate::engine::base::scan::first_line;

use super::request::visit_quoted_request;
use super::{Flow, Format, Header, Visit, pairs};

pub struct Plain;

impl Format for Plain {
    fn header(&self, _line: &str) -> Option<Header> {
        None
    }

    fn message<'a>(&self, record: &'a str) -> Cow<'a, str> {
        first_line(record).trim().into()
    }

    fn fields(&self, record: &str, visit: &mut Visit) -> Flow {
        pairs::visit(record, visit)?;
        visit_quoted_request(record, visit)
    }
}
