//! Text with no header: still shown, searched and counted.

use std::borrow::Cow;

use super::request::visit_quoted_request;
use super::{Flow, Format, Header, Visit, pairs};
use crate::engine::base::scan::first_line;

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

    #[cfg(test)]
    fn samples(&self) -> &'static [super::Sample] {
        &[
            super::Sample {
                text: "Compiling teapot v0.1.0\nerror: no kettle in 12 rooms (tries=3)\n  see the manual",
                reads_as: "- - - <error: no kettle in 12 rooms (tries=3)> tries=3",
            },
            super::Sample {
                text: "INFO:root:lit\nERROR:root:out\nTraceback (most recent call last):\n  File \"a\"\nKeyError: 1",
                reads_as: "- error - <ERROR:root:out>",
            },
            super::Sample { text: "info: lit\nwarn: cold", reads_as: "- warn - <warn: cold>" },
            super::Sample {
                text: r#"INFO:     ::1:4711 - "GET /jam HTTP/1.1" 502 Bad Gateway"#,
                reads_as: r#"- info - <INFO:     ::1:4711 - "GET /jam HTTP/1.1" 502 Bad Gateway> status=502 method=GET path=/jam…"#,
            },
        ]
    }
}
