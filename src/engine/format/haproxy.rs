//! HAProxy's HTTP and TCP logs: `CLIENT [TIME] FRONTEND BACKEND/SERVER TIMERS [STATUS] BYTES …`.
//! A connection that fails before it is routed has `CLIENT [TIME] FRONTEND/LISTENER: REASON`.

use std::borrow::Cow;

use crate::engine::base::level::Level;
use crate::engine::base::scan::{Cursor, first_line};
use crate::engine::base::time::{MILLISECOND, Stamp, TimeIs};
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
    fields: [(&'static str, &'a str); 7],
    /// The request or, for TCP, all from the frontend on.
    message: &'a str,
}

struct FailedConnection<'a> {
    client: &'a str,
    stamp: Stamp,
    frontend: &'a str,
    reason: &'a str,
}

/// The client, the time, and the rest of the line.
fn split_start(record: &str) -> Option<(&str, Stamp, &str)> {
    let mut cursor = Cursor::new(record);
    let (client, _port) = cursor.until([b' ', b'\n']).rsplit_once(':')?;
    cursor.expect_str(" [")?;
    let stamp = Stamp::read(&mut cursor)?;
    cursor.expect_str("] ")?;
    Some((client, stamp, first_line(cursor.rest()).trim_end()))
}

fn parse_failure(record: &str) -> Option<FailedConnection<'_>> {
    let (client, stamp, rest) = split_start(record)?;
    let (listener, reason) = rest.split_once(' ')?;
    let (frontend, _) = listener.strip_suffix(':')?.split_once('/')?;
    Some(FailedConnection { client, stamp, frontend, reason })
}

fn parse(record: &str) -> Option<HaproxyLine<'_>> {
    let (client, stamp, rest) = split_start(record)?;
    let mut words = rest.split(' ').peekable();
    let leading_id = words.next_if(|word| is_unique_id(word));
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

    let (before_request, request, after_request) = split_at_request(rest);
    let ends_of_parts =
        [after_request.split(' ').next_back(), before_request.split(' ').next_back()];
    let id = leading_id.or(ends_of_parts.into_iter().flatten().find(|word| is_unique_id(word)));

    let fields = [
        ("client", client),
        ("frontend", frontend),
        ("backend", backend),
        ("server", server),
        ("bytes", bytes),
        ("termination", termination),
        ("request_id", id.unwrap_or_default().trim_matches('"')),
    ];
    Some(HaproxyLine { stamp, timers, status, fields, message: request.unwrap_or(rest) })
}

/// The request in its quotes, with the text before and after it. A long one is cut off.
fn split_at_request(text: &str) -> (&str, Option<&str>, &str) {
    let Some((before, rest)) = text.split_once(" \"") else { return (text, None, "") };
    let (request, after) = rest.split_once('"').unwrap_or((rest, ""));
    (before, Some(request), after)
}

/// `%ID`, which a site adds at one end or the other. It is a UUID, or hexadecimal numbers.
fn is_unique_id(word: &str) -> bool {
    const SHORTEST_ID: usize = 16;
    word.len() >= SHORTEST_ID
        && word.bytes().all(|byte| byte.is_ascii_hexdigit() || b":_-\"".contains(&byte))
}

impl Format for Haproxy {
    fn header(&self, line: &str) -> Option<Header> {
        let Some(HaproxyLine { stamp, timers, status, .. }) = parse(line) else {
            return Some(Header::new(parse_failure(line)?.stamp, Some(Level::Warn)));
        };
        let level = match status.parse() {
            Ok(status) => Level::from_http_status(status),
            Err(_) if status.is_empty() => Level::Info,
            Err(_) => Level::Warn,
        };
        let total = timers.rsplit(['/', '+']).next()?;
        Some(Header {
            duration: scaled(total, MILLISECOND),
            time_is: TimeIs::Start,
            ..Header::new(stamp, Some(level))
        })
    }

    /// Its other lines are notices of their own.
    fn runs_on(&self) -> bool {
        false
    }

    fn message<'a>(&self, record: &'a str) -> Cow<'a, str> {
        match parse(record) {
            Some(line) => line.message.into(),
            None => parse_failure(record).map_or(record, |failure| failure.reason).into(),
        }
    }

    fn fields(&self, record: &str, visit: &mut Visit) -> Flow {
        let Some(line) = parse(record) else {
            let Some(failure) = parse_failure(record) else { return MORE };
            visit("client", Raw::bare(failure.client))?;
            return visit("frontend", Raw::bare(failure.frontend));
        };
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
