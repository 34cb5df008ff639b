//! The error logs of Apache and nginx.

use super::request::visit_request;
use crate::engine::base::level::Level;
use crate::engine::base::scan::{Cursor, first_line};
use crate::engine::base::time::Stamp;
use crate::engine::base::value::Raw;

use super::headed::{Headed, HeadedParts, UNUSED};
use super::{Flow, MORE, Visit};

pub struct HttpError;

/// `[Fri Mar 07 09:15:02.1 2025] [core:error] [pid 12:tid 7] [client 10.0.0.9:5] text`
fn apache(record: &str) -> Option<HeadedParts<'_>> {
    let mut cursor = Cursor::new(record);
    cursor.expect(b'[')?;
    let starts_with_weekday = cursor.peek()?.is_ascii_alphabetic();
    if !starts_with_weekday {
        return None;
    }
    let stamp = Stamp::read(&mut cursor)?;
    cursor.expect_str("] ")?;
    let label = cursor.bracketed()?;
    if label.contains(char::is_uppercase) {
        return None;
    }
    let (module, level) = label.split_once(':').unwrap_or(("", label));
    let level = Level::from_word(level)?;
    let pid_and_thread = labelled(&mut cursor, "pid ").unwrap_or_default();
    let pid = pid_and_thread.split(':').next().unwrap_or_default();
    let client = labelled(&mut cursor, "client ").unwrap_or_default();
    let fields = [("module", module), ("pid", pid), ("client", client), UNUSED];
    Some(HeadedParts { stamp, level: Some(level), fields, text: cursor.rest() })
}

/// Reads ` [LABEL value]`, if that is next.
fn labelled<'a>(cursor: &mut Cursor<'a>, label: &str) -> Option<&'a str> {
    cursor.attempt(|cursor| {
        cursor.expect(b' ')?;
        cursor.bracketed()?.strip_prefix(label)
    })
}

/// `2025/03/07 09:15:02 [error] 12#12: *5 text, client: 10.0.0.9, request: "GET / HTTP/1.1"`
fn nginx(record: &str) -> Option<HeadedParts<'_>> {
    let mut cursor = Cursor::new(record);
    let stamp = Stamp::read_iso(&mut cursor)?;
    cursor.expect(b' ')?;
    let level = Level::from_word(cursor.bracketed()?)?;
    cursor.expect(b' ')?;
    let pid = cursor.take_digits();
    cursor.expect(b'#')?;
    let _thread = cursor.take_digits();
    cursor.expect_str(": ")?;
    let connection = if cursor.eat(b'*') { cursor.take_digits() } else { "" };
    let fields = [("pid", pid), ("connection", connection), UNUSED, UNUSED];
    Some(HeadedParts { stamp, level: Some(level), fields, text: cursor.rest() })
}

impl Headed for HttpError {
    fn parts<'a>(&self, record: &'a str) -> Option<HeadedParts<'a>> {
        apache(record).or_else(|| nginx(record))
    }

    /// nginx ends its message with what it knows of the request.
    fn more_fields(&self, _record: &str, text: &str, visit: &mut Visit) -> Flow {
        let line = first_line(text);
        let Some(start) = line.find(", client: ") else { return MORE };
        let mut cursor = Cursor::new(&line[start..]);
        while cursor.eat_str(", ") {
            let name = cursor.until([b':']);
            cursor.eat_str(": ");
            let value = cursor.quoted().unwrap_or_else(|| cursor.until([b',']));
            visit(name, Raw::text(value))?;
            if name == "request" {
                visit_request(value, visit)?;
            }
        }
        MORE
    }
}
