//! Envoy's access log, and Istio's longer one: `[TIME] "REQUEST" STATUS FLAGS … RECEIVED SENT MILLISECONDS …`.

use std::borrow::Cow;

use super::request::visit_request;
use super::{Flow, Format, Header, MORE, Visit, visit_present};
use crate::engine::base::level::Level;
use crate::engine::base::scan::{Cursor, first_line};
use crate::engine::base::time::{Duration, MILLISECOND, Stamp};
use crate::engine::base::units::scaled;
use crate::engine::base::value::Raw;

pub struct Envoy;

/// What a connection that is not HTTP has in place of a request.
const NO_REQUEST: &str = "- - -";
const AFTER_DURATION: [&str; 7] =
    ["upstream_ms", "forwarded-for", "user-agent", "request-id", "host", "upstream", "cluster"];

/// Words, of which those in quotes may hold spaces.
#[derive(Clone, Copy)]
struct Words<'a>(Cursor<'a>);

impl<'a> Iterator for Words<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        self.0.eat(b' ').then(|| self.0.quoted().unwrap_or_else(|| self.0.until([b' '])))
    }
}

struct Line<'a> {
    stamp: Stamp,
    request: &'a str,
    /// Zero where no response was sent.
    status: u32,
    flags: &'a str,
    fields: [(&'static str, &'a str); 5],
    duration: Duration,
    rest: Words<'a>,
}

fn parse(record: &str) -> Option<Line<'_>> {
    let mut cursor = Cursor::new(first_line(record.strip_prefix('[')?).trim_end());
    let stamp = Stamp::read(&mut cursor).filter(|_| cursor.eat_str("] "))?;
    let request = cursor.quoted()?;
    let mut words = Words(cursor);
    let (status, flags) = (words.next()?, words.next()?);
    // Istio gives up to three reasons before the sizes, and how many depends on its version.
    let reasons = { words }.take(4).position(|word| word.parse::<u64>().is_ok())?;
    let (details, failure) = words
        .by_ref()
        .take(reasons)
        .fold((None, ""), |(first, _), last| (first.or(Some(last)), last));
    let fields = [
        ("status", status),
        ("details", details.filter(|_| reasons == 3).unwrap_or_default()),
        ("failure", failure),
        ("received", words.next()?),
        ("bytes", words.next()?),
    ];
    let duration = scaled(words.next()?, MILLISECOND)?;
    // Other servers' lines start alike, and their third number is no duration.
    (flags.bytes().all(|byte| byte.is_ascii_uppercase() || b",-".contains(&byte)) && { words }
        .nth(5)
        .is_some())
    .then_some(())?;
    Some(Line {
        stamp,
        request,
        status: status.parse().ok()?,
        flags,
        fields,
        duration,
        rest: words,
    })
}

impl Format for Envoy {
    fn header(&self, line: &str) -> Option<Header> {
        let Line { stamp, status, flags, duration, .. } = parse(line)?;
        let level =
            if status == 0 && flags != "-" { Level::Warn } else { Level::from_http_status(status) };
        Some(Header { duration: Some(duration), ..Header::new(stamp, Some(level)) })
    }

    fn message<'a>(&self, record: &'a str) -> Cow<'a, str> {
        parse(record)
            .map_or(record, |line| if line.request == NO_REQUEST { "TCP" } else { line.request })
            .into()
    }

    fn fields(&self, record: &str, visit: &mut Visit) -> Flow {
        let Some(Line { request, flags, fields, rest, .. }) = parse(record) else { return MORE };
        let mut named = [("flags", flags)]
            .into_iter()
            .chain(fields)
            .chain(AFTER_DURATION.into_iter().zip(rest));
        named.try_for_each(|(name, value)| visit_present(name, Raw::bare(value), visit))?;
        if request == NO_REQUEST { MORE } else { visit_request(request, visit) }
    }

    #[cfg(test)]
    fn samples(&self) -> &'static [super::Sample] {
        use super::Sample;
        &[
            Sample {
                text: r#"[2025-03-07T09:15:02.250Z] "GET /jam?kind=fig HTTP/2" 200 - 0 212 95 90 "10.0.0.9" "curl 8" "a-1" "shop" "10.0.1.2:80""#,
                reads_as: "2025-03-07T09:15:02.250Z info 95 <GET /jam?kind=fig HTTP/2> status=200 received=0 bytes=212 upstream_ms=90 forwarded-for=10.0.0.9 user-agent=curl 8 request-id=a-1 host=shop upstream=10.0.1.2:80 method=GET path=/jam query=kind=fig protocol=HTTP/2",
            },
            Sample {
                text: r#"[2025-03-07T09:15:03.000Z] "PUT /tin HTTP/1.1" 503 UF,URX upstream_reset - "connect error: 111" 7 91 1002 - "-" "-" "a-2" "oven" "10.0.1.3:80" outbound|80||oven - 10.0.2.1:80 10.0.0.9:4711 - default"#,
                reads_as: "2025-03-07T09:15:03Z error 1002 <PUT /tin HTTP/1.1> flags=UF,URX status=503 details=upstream_reset failure=connect error: 111 received=7 bytes=91 request-id=a-2 host=oven upstream=10.0.1.3:80 cluster=outbound|80||oven method=PUT…",
            },
            Sample {
                text: r#"[2025-03-07T09:15:04.000Z] "- - -" 0 UH "-" "-" 0 0 3 - "-" "-" "-" "-" "-" - - 10.0.2.1:5432"#,
                reads_as: "2025-03-07T09:15:04Z warn 3 <TCP> flags=UH status=0 received=0 bytes=0",
            },
        ]
    }
}
