//! Envoy's access log, and Istio's longer one:
//! `[TIME] "REQUEST" STATUS FLAGS … RECEIVED SENT MILLISECONDS …`.

use std::borrow::Cow;

use super::http_names::without_port;
use crate::engine::base::level::Level;
use crate::engine::base::scan::{Cursor, first_line};
use crate::engine::base::time::{Duration, MILLISECOND, Stamp, TimeIs};
use crate::engine::base::units::scaled;
use crate::engine::base::value::Raw;

use super::request::visit_request;
use super::{Flow, Format, Header, MORE, Visit, visit_present};

pub struct Envoy;

/// What a connection that is not HTTP has in place of a request.
const NO_REQUEST: &str = "- - -";
/// Istio gives up to this many reasons before the sizes. How many depends on its version.
const MOST_REASONS: usize = 3;
const AFTER_DURATION: [&str; 6] =
    ["upstream_ms", "forwarded-for", "user-agent", "request-id", "host", "upstream"];
/// What Istio writes after those.
const ISTIO_FIELDS: [&str; 6] =
    ["cluster", "upstream_local", "downstream_local", "client", "server_name", "route"];

/// Words, of which those in quotes may hold spaces.
#[derive(Clone)]
struct QuotedWords<'a>(Cursor<'a>);

impl<'a> Iterator for QuotedWords<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let Self(cursor) = self;
        cursor.expect(b' ')?;
        Some(cursor.quoted().unwrap_or_else(|| cursor.until([b' '])))
    }
}

struct EnvoyLine<'a> {
    stamp: Stamp,
    request: &'a str,
    /// Zero where no response was sent.
    status: u32,
    flags: &'a str,
    fields: [(&'static str, &'a str); 6],
    duration: Duration,
    after_duration: QuotedWords<'a>,
}

fn parse(record: &str) -> Option<EnvoyLine<'_>> {
    let mut cursor = Cursor::new(first_line(record.strip_prefix('[')?).trim_end());
    let stamp = Stamp::read(&mut cursor)?;
    cursor.expect_str("] ")?;
    let request = cursor.quoted()?;
    let mut words = QuotedWords(cursor);
    let status = words.next()?;
    let flags = words.next()?;

    let is_size = |word: &str| word.parse::<u64>().is_ok();
    let reasons = words.clone().take(MOST_REASONS + 1).position(is_size)?;
    let details = if reasons == MOST_REASONS { words.clone().next()? } else { "" };
    let failure = words.by_ref().take(reasons).last().unwrap_or_default();
    let received = words.next()?;
    let sent = words.next()?;
    let duration = scaled(words.next()?, MILLISECOND)?;

    // Other servers' lines start alike, and their third number is no duration.
    let has_flags = flags.bytes().all(|byte| byte.is_ascii_uppercase() || b",-".contains(&byte));
    let has_upstream = words.clone().nth(AFTER_DURATION.len() - 1).is_some();
    if !has_flags || !has_upstream {
        return None;
    }
    let fields = [
        ("flags", flags),
        ("status", status),
        ("details", details),
        ("failure", failure),
        ("received", received),
        ("bytes", sent),
    ];
    let status = status.parse().ok()?;
    Some(EnvoyLine { stamp, request, status, flags, fields, duration, after_duration: words })
}

impl Format for Envoy {
    fn header(&self, line: &str) -> Option<Header> {
        let EnvoyLine { stamp, status, flags, duration, .. } = parse(line)?;
        let failed_without_response = status == 0 && flags != "-";
        let level =
            if failed_without_response { Level::Warn } else { Level::from_http_status(status) };
        Some(Header {
            duration: Some(duration),
            time_is: TimeIs::Start,
            ..Header::new(stamp, Some(level))
        })
    }

    fn runs_on(&self) -> bool {
        false
    }

    fn message<'a>(&self, record: &'a str) -> Cow<'a, str> {
        match parse(record) {
            Some(line) if line.request == NO_REQUEST => "TCP".into(),
            Some(line) => line.request.into(),
            None => record.into(),
        }
    }

    fn fields(&self, record: &str, visit: &mut Visit) -> Flow {
        let Some(line) = parse(record) else { return MORE };
        let later_fields = AFTER_DURATION.into_iter().chain(ISTIO_FIELDS).zip(line.after_duration);
        for (name, value) in line.fields.into_iter().chain(later_fields) {
            let value = if name == "client" { without_port(value) } else { value };
            visit_present(name, Raw::bare(value), visit)?;
        }
        if line.request == NO_REQUEST { MORE } else { visit_request(line.request, visit) }
    }
}
