//! The error logs of Apache and nginx.

use super::headed::{Headed, Parts, UNUSED};
use super::{Flow, MORE, Visit};
use crate::engine::base::level::Level;
use crate::engine::base::scan::{Cursor, first_line};
use crate::engine::base::time::Stamp;
use crate::engine::base::value::Raw;

pub struct HttpError;

/// `[Fri Mar 07 09:15:02.1 2025] [core:error] [pid 12:tid 7] [client 10.0.0.9:5] text`
fn apache(mut cursor: Cursor<'_>) -> Option<Parts<'_>> {
    cursor.expect(b'[')?;
    cursor.peek()?.is_ascii_alphabetic().then_some(())?;
    let stamp = Stamp::read(&mut cursor)?;
    cursor.eat_str("] ").then_some(())?;
    let label = cursor.bracketed().filter(|label| !label.contains(char::is_uppercase))?;
    let (module, level) = label.split_once(':').unwrap_or(("", label));
    let mut labelled = |name: &str| {
        cursor.attempt(|cursor| {
            cursor.expect(b' ').and_then(|()| cursor.bracketed()?.strip_prefix(name))
        })
    };
    let pid = labelled("pid ").and_then(|pid| pid.split(':').next()).unwrap_or_default();
    let client = labelled("client ").unwrap_or_default();
    let fields = [("module", module), ("pid", pid), ("client", client), UNUSED];
    Some(Parts { stamp, level: Some(Level::from_word(level)?), fields, text: cursor.rest() })
}

/// `2025/03/07 09:15:02 [error] 12#12: *5 text, client: 10.0.0.9, request: "GET / HTTP/1.1"`
fn nginx(mut cursor: Cursor<'_>) -> Option<Parts<'_>> {
    let number = |byte: u8| byte.is_ascii_digit();
    let stamp = Stamp::read_iso(&mut cursor)?;
    cursor.expect(b' ')?;
    let level = Level::from_word(cursor.bracketed()?)?;
    cursor.expect(b' ')?;
    let pid = cursor.take_while(number);
    cursor.expect(b'#')?;
    cursor.take_while(number);
    cursor.eat_str(": ").then_some(())?;
    let connection = if cursor.eat(b'*') { cursor.take_while(number) } else { "" };
    Some(Parts {
        stamp,
        level: Some(level),
        fields: [("pid", pid), ("connection", connection), UNUSED, UNUSED],
        text: cursor.rest(),
    })
}

impl Headed for HttpError {
    fn parts<'a>(&self, record: &'a str) -> Option<Parts<'a>> {
        apache(Cursor::new(record)).or_else(|| nginx(Cursor::new(record)))
    }

    fn more_fields(&self, _record: &str, text: &str, visit: &mut Visit) -> Flow {
        let Some(at) = first_line(text).find(", client: ") else { return MORE };
        let mut cursor = Cursor::new(&first_line(text)[at..]);
        while cursor.eat_str(", ") {
            let name = cursor.until([b':']);
            cursor.eat_str(": ");
            visit(name, Raw::text(cursor.quoted().unwrap_or_else(|| cursor.until([b',']))))?;
        }
        MORE
    }

    #[cfg(test)]
    const SAMPLES: &'static [super::Sample] = &[
        super::Sample {
            text: "[Fri Mar 07 09:15:02.123456 2025] [core:crit] [pid 12:tid 7] [client 10.0.0.9:5] no jam",
            reads_as: "2025-03-07T09:15:02.123456Z fatal - <no jam> module=core pid=12 client=10.0.0.9:5",
        },
        super::Sample {
            text: "2025/03/07 09:15:02 [warn] 12#12: *5 slow, client: ::1, request: \"GET /a,b\"",
            reads_as: "2025-03-07T09:15:02Z warn - <slow, client: ::1, request: \"GET /a,b\"> pid=12 connection=5 client=::1 request=GET /a,b",
        },
    ];
}
