//! HAProxy's HTTP and TCP logs: `CLIENT [TIME] FRONTEND BACKEND/SERVER TIMERS [STATUS] BYTES …`.

use std::borrow::Cow;

use crate::engine::base::level::Level;
use crate::engine::base::scan::{Cursor, first_line};
use crate::engine::base::time::{MILLISECOND, Stamp};
use crate::engine::base::units::scaled;
use crate::engine::base::value::Raw;

use super::request::visit_request;
use super::{Flow, Format, Header, MORE, Visit, visit_present};

const TCP_TIMERS: usize = 3;
const HTTP_TIMERS: usize = 5;

pub struct Haproxy;

struct HaproxyLine<'a> {
    stamp: Stamp,
    /// The milliseconds of each stage, with the total last.
    timers: &'a str,
    /// Empty for TCP, and -1 where no response was sent.
    status: &'a str,
    fields: [(&'static str, &'a str); 6],
    /// The request or, for TCP, all from the frontend on.
    message: &'a str,
}

fn parse(record: &str) -> Option<HaproxyLine<'_>> {
    let mut cursor = Cursor::new(record);
    let (client, _port) = cursor.until([b' ', b'\n']).rsplit_once(':')?;
    cursor.expect_str(" [")?;
    let stamp = Stamp::read(&mut cursor)?;
    cursor.expect_str("] ")?;

    let rest = first_line(cursor.rest()).trim_end();
    let mut words = rest.split(' ');
    let frontend = words.next()?;
    let (backend, server) = words.next()?.split_once('/')?;
    let timers = words.next()?;
    if timers.split('/').any(|timer| timer.parse::<i64>().is_err()) {
        return None;
    }
    let is_http = match timers.split('/').count() {
        TCP_TIMERS => false,
        HTTP_TIMERS => true,
        _ => return None,
    };
    let status = if is_http { words.next()? } else { "" };
    let bytes = words.next()?.trim_start_matches('+');
    // HTTP has two cookies before the state in which the session ended.
    let cookies = if is_http { 2 } else { 0 };
    let termination = words.nth(cookies)?;

    let fields = [
        ("client", client),
        ("frontend", frontend),
        ("backend", backend),
        ("server", server),
        ("bytes", bytes),
        ("termination", termination),
    ];
    let message = match rest.split_once(" \"") {
        Some((_, request)) => request.trim_end_matches('"'),
        None => rest,
    };
    Some(HaproxyLine { stamp, timers, status, fields, message })
}

impl Format for Haproxy {
    fn header(&self, line: &str) -> Option<Header> {
        let HaproxyLine { stamp, timers, status, .. } = parse(line)?;
        let level = match status.parse() {
            Ok(status) => Level::from_http_status(status),
            Err(_) if status.is_empty() => Level::Info,
            Err(_) => Level::Warn,
        };
        let total = timers.rsplit(['/', '+']).next()?;
        Some(Header { duration: scaled(total, MILLISECOND), ..Header::new(stamp, Some(level)) })
    }

    fn message<'a>(&self, record: &'a str) -> Cow<'a, str> {
        parse(record).map_or(record, |line| line.message).into()
    }

    fn fields(&self, record: &str, visit: &mut Visit) -> Flow {
        let Some(line) = parse(record) else { return MORE };
        if !line.status.is_empty() {
            visit("status", Raw::bare(line.status))?;
            visit_request(line.message, visit)?;
        }
        for (name, value) in line.fields {
            visit_present(name, Raw::bare(value), visit)?;
        }
        visit("timers", Raw::text(line.timers))
    }
}
