//! HAProxy's HTTP and TCP logs: `CLIENT [TIME] FRONTEND BACKEND/SERVER TIMERS [STATUS] BYTES …`.

use std::borrow::Cow;

use super::request::visit_request;
use super::{Flow, Format, Header, MORE, Visit, visit_present};
use crate::engine::base::level::Level;
use crate::engine::base::scan::{Cursor, first_line};
use crate::engine::base::time::{MILLISECOND, Stamp};
use crate::engine::base::units::scaled;
use crate::engine::base::value::Raw;

pub struct Haproxy;

struct Line<'a> {
    stamp: Stamp,
    /// The milliseconds of each stage, with the total last.
    timers: &'a str,
    /// Empty for TCP, and -1 where no response was sent.
    status: &'a str,
    fields: [(&'static str, &'a str); 6],
    /// The request or, for TCP, all from the frontend on.
    message: &'a str,
}

fn parse(record: &str) -> Option<Line<'_>> {
    let mut cursor = Cursor::new(record);
    let (client, _port) = cursor.until([b' ', b'\n']).rsplit_once(':')?;
    cursor.eat_str(" [").then_some(())?;
    let stamp = Stamp::read(&mut cursor).filter(|_| cursor.eat_str("] "))?;
    let rest = first_line(cursor.rest()).trim_end();
    let mut words = rest.split(' ');
    let (frontend, (backend, server), timers) =
        (words.next()?, words.next()?.split_once('/')?, words.next()?);
    let is_http = match timers
        .split('/')
        .map(|timer| timer.parse::<i64>().is_ok().then_some(1))
        .sum::<Option<usize>>()?
    {
        3 => false,
        5 => true,
        _ => return None,
    };
    let (status, bytes) =
        (if is_http { words.next()? } else { "" }, words.next()?.trim_start_matches('+'));
    // HTTP has two cookies before the state in which the session ended.
    let termination = words.nth(if is_http { 2 } else { 0 })?;
    let fields = [
        ("client", client),
        ("frontend", frontend),
        ("backend", backend),
        ("server", server),
        ("bytes", bytes),
        ("termination", termination),
    ];
    let message = rest.split_once(" \"").map_or(rest, |(_, request)| request.trim_end_matches('"'));
    Some(Line { stamp, timers, status, fields, message })
}

impl Format for Haproxy {
    fn header(&self, line: &str) -> Option<Header> {
        let Line { stamp, timers, status, .. } = parse(line)?;
        let level = status.parse().map_or(
            if status.is_empty() { Level::Info } else { Level::Warn },
            Level::from_http_status,
        );
        let duration = scaled(timers.rsplit(['/', '+']).next()?, MILLISECOND);
        Some(Header { duration, ..Header::new(stamp, Some(level)) })
    }

    fn message<'a>(&self, record: &'a str) -> Cow<'a, str> {
        parse(record).map_or(record, |line| line.message).into()
    }

    fn fields(&self, record: &str, visit: &mut Visit) -> Flow {
        let Some(Line { timers, status, fields, message, .. }) = parse(record) else { return MORE };
        if !status.is_empty() {
            visit("status", Raw::bare(status))?;
            visit_request(message, visit)?;
        }
        fields.iter().try_for_each(|(name, value)| visit_present(name, Raw::bare(value), visit))?;
        visit("timers", Raw::text(timers))
    }

    #[cfg(test)]
    fn samples(&self) -> &'static [super::Sample] {
        use super::Sample;
        &[
            Sample {
                text: r#"10.0.0.9:4711 [07/Mar/2025:09:15:02.250] shop~ ovens/oven2 4/0/1/90/95 503 212 - - sH-- 3/3/1/1/0 0/0 "GET /jam?kind=fig HTTP/1.1""#,
                reads_as: "2025-03-07T09:15:02.250Z error 95 <GET /jam?kind=fig HTTP/1.1> status=503 method=GET path=/jam query=kind=fig protocol=HTTP/1.1 client=10.0.0.9 frontend=shop~ backend=ovens server=oven2 bytes=212 termination=sH-- timers=4/0/1/90/95",
            },
            Sample {
                text: "10.0.0.9:4712 [07/Mar/2025:09:15:03.000] till db/db1 0/1/+5007 +88 -- 1/1/0/0/0 0/0",
                reads_as: "2025-03-07T09:15:03Z info 5007 <till db/db1 0/1/+5007 +88 -- 1/1/0/0/0 0/0> client=10.0.0.9 frontend=till backend=db server=db1 bytes=88…",
            },
        ]
    }
}
