//! An HTTP request line, wherever a log writes one.

use super::{Flow, MORE, Visit, visit_present};
use crate::engine::base::scan::Cursor;
use crate::engine::base::value::Raw;

/// The parts of `GET /path?query HTTP/1.1`.
pub fn visit_request(request: &str, visit: &mut Visit) -> Flow {
    let mut words = Cursor::new(request);
    let method = words.until([b' ']);
    if words.eat(b' ') {
        visit("method", Raw::escaped(method))?;
        visit("path", Raw::escaped(words.until([b' ', b'?'])))?;
        if words.eat(b'?') {
            visit("query", Raw::escaped(words.until([b' '])))?;
        }
        visit_present("protocol", Raw::escaped(words.rest().trim_start()), visit)?;
    }
    MORE
}

/// The `"GET / HTTP/1.1" 200` that servers put in a message of their own, as the request and any status.
pub fn quoted_request(text: &str) -> Option<(&str, Option<&str>)> {
    let mut cursor = Cursor::new(text);
    cursor.until([b'"', b'\n']);
    let request = cursor.quoted().filter(|request| {
        request.split(' ').nth(2).is_some_and(|last| last.starts_with("HTTP/"))
    })?;
    cursor.spaces();
    Some((
        request,
        Some(cursor.take_while(|byte| byte.is_ascii_digit())).filter(|status| status.len() == 3),
    ))
}

pub fn visit_quoted_request(text: &str, visit: &mut Visit) -> Flow {
    let Some((request, status)) = quoted_request(text) else { return MORE };
    status.map_or(MORE, |status| visit("status", Raw::bare(status)))?;
    visit_request(request, visit)
}
