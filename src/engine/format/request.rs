//! An HTTP request line, wherever a log writes one.

use crate::engine::base::scan::Cursor;
use crate::engine::base::value::Raw;

use super::{Flow, MORE, Visit, visit_present};

/// The parts of `GET /path?query HTTP/1.1`.
pub fn visit_request(request: &str, visit: &mut Visit) -> Flow {
    let mut cursor = Cursor::new(request);
    let method = cursor.until([b' ']);
    if !cursor.eat(b' ') {
        return MORE;
    }
    visit("method", Raw::escaped(method))?;
    visit("path", Raw::escaped(cursor.until([b' ', b'?'])))?;
    if cursor.eat(b'?') {
        visit("query", Raw::escaped(cursor.until([b' '])))?;
    }
    visit_present("protocol", Raw::escaped(cursor.rest().trim_start()), visit)
}

/// The `"GET / HTTP/1.1" 200` that servers put in a message of their own.
pub struct QuotedRequest<'a> {
    request: &'a str,
    pub status: Option<&'a str>,
}

impl<'a> QuotedRequest<'a> {
    /// Looks at the first quoted text on the first line.
    pub fn find(text: &'a str) -> Option<Self> {
        let mut cursor = Cursor::new(text);
        cursor.until([b'"', b'\n']);
        let request = cursor.quoted()?;
        let protocol = request.split(' ').nth(2)?;
        if !protocol.starts_with("HTTP/") {
            return None;
        }
        cursor.spaces();
        let digits = cursor.take_digits();
        let status = if digits.len() == 3 { Some(digits) } else { None };
        Some(Self { request, status })
    }
}

pub fn visit_quoted_request(text: &str, visit: &mut Visit) -> Flow {
    let Some(QuotedRequest { request, status }) = QuotedRequest::find(text) else { return MORE };
    if let Some(status) = status {
        visit("status", Raw::bare(status))?;
    }
    visit_request(request, visit)
}
