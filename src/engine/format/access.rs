//! The common and combined access logs of Apache and nginx, with the usual additions at either end.

use std::borrow::Cow;

use super::request::visit_request;
use super::{Flow, Format, Header, MORE, Visit, pairs, visit_present};
use crate::engine::base::level::Level;
use crate::engine::base::scan::Cursor;
use crate::engine::base::time::{Duration, MILLISECOND, SECOND, Stamp};
use crate::engine::base::units::scaled;
use crate::engine::base::value::{Raw, unescape};

pub struct Access;

struct Line<'a> {
    /// An optional virtual host, the client, its identity and the user.
    who: &'a str,
    stamp: Stamp,
    request: &'a str,
    status: u32,
    /// From the status on.
    tail: &'a str,
}

#[inline(always)]
fn parse(line: &str) -> Option<Line<'_>> {
    let mut cursor = Cursor::new(line);
    let who = cursor.until([b'[', b'"', b'\n']);
    (who.len() > 2 && who.len() < 200 && who.as_bytes().last() == Some(&b' ')).then_some(())?;
    cursor.expect(b'[')?;
    let stamp = Stamp::read_bracketed(&mut cursor)?;
    cursor.expect(b']')?;
    cursor.expect(b' ')?;
    let request = cursor.quoted()?;
    cursor.expect(b' ')?;
    let tail = cursor.rest();
    Some(Line { who, stamp, request, status: cursor.digits(3, 3)?, tail })
}

/// The status, size, referrer and user agent, then whatever the site added.
#[inline(always)]
fn split_tail(tail: &str) -> ([&str; 4], &str) {
    let mut cursor = Cursor::new(tail);
    let mut parts = [""; 4];
    for (at, part) in parts.iter_mut().enumerate() {
        *part =
            if at < 2 { cursor.until([b' ', b'\n']) } else { cursor.quoted().unwrap_or_default() };
        cursor.eat(b' ');
    }
    (parts, cursor.rest())
}

/// nginx's `$request_time` is the only bare number that is written with three decimals.
fn request_time(added: &str) -> Option<&str> {
    let mut words = added.split([' ', '\n']).map(|word| word.trim_matches('"'));
    words.find(|word| {
        word.split_once('.').is_some_and(|(_, decimals)| decimals.len() == 3)
            && word.parse::<f64>().is_ok()
    })
}

/// Traefik ends the line with `35ms`.
fn last_millis(added: &str) -> Option<Duration> {
    scaled(added.trim_end().strip_suffix("ms")?.rsplit(' ').next()?, MILLISECOND)
}

impl Format for Access {
    fn header(&self, line: &str) -> Option<Header> {
        let Line { stamp, status, tail, .. } = parse(line)?;
        let mut header = Header::new(stamp, Some(Level::from_http_status(status)));
        let (_, added) = split_tail(tail);
        if !added.is_empty() {
            header.duration = pairs::duration(added)
                .or_else(|| scaled(request_time(added)?, SECOND))
                .or_else(|| last_millis(added));
        }
        Some(header)
    }

    fn message<'a>(&self, record: &'a str) -> Cow<'a, str> {
        unescape(parse(record).map_or(record, |line| line.request))
    }

    fn fields(&self, record: &str, visit: &mut Visit) -> Flow {
        let Some(Line { who, request, tail, .. }) = parse(record) else { return MORE };
        visit("status", Raw::bare(&tail[..3]))?;
        visit_request(request, visit)?;
        let ([_, bytes, referer, agent], added) = split_tail(tail);
        visit_present("bytes", Raw::bare(bytes), visit)?;
        let names: &[&str] = if who.matches(' ').count() > 3 && !who.contains(", ") {
            &["host", "client", "ident", "user"]
        } else {
            &["client", "ident", "user"]
        };
        names.iter().zip(who.split(' ')).try_for_each(|(name, word)| {
            visit_present(name, Raw::text(word.trim_end_matches(',')), visit)
        })?;
        visit_present("referer", Raw::escaped(referer), visit)?;
        visit_present("user-agent", Raw::escaped(agent), visit)?;
        pairs::visit(added, visit)?;
        request_time(added).map_or(MORE, |seconds| visit("request_time", Raw::bare(seconds)))
    }

    #[cfg(test)]
    fn samples(&self) -> &'static [super::Sample] {
        use super::Sample;
        &[
            Sample {
                text: r#"10.0.0.9 - ann [07/Mar/2025:10:15:02 +0100] "GET /jam?kind=fig HTTP/1.1" 404 12"#,
                reads_as: "2025-03-07T09:15:02Z warn - <GET /jam?kind=fig HTTP/1.1> status=404 method=GET path=/jam query=kind=fig protocol=HTTP/1.1 bytes=12 client=10.0.0.9 user=ann",
            },
            Sample {
                text: r#"shop:443 ::1 - - [07/Mar/2025:09:15:02 +0000] "POST / HTTP/2.0" 502 - "-" "curl \"8\"" 77 0.250 [up]"#,
                reads_as: "2025-03-07T09:15:02Z error 250 <POST / HTTP/2.0> status=502 method=POST path=/ protocol=HTTP/2.0 host=shop:443 client=::1 user-agent=curl \"8\" request_time=0.25",
            },
            Sample {
                text: r#"::1 - - [07/Mar/2025:09:15:02 +0000] "GET / HTTP/2.0" 200 9 "-" "-" 12 "shop@file" "http://oven" 35ms"#,
                reads_as: "2025-03-07T09:15:02Z info 35 <GET / HTTP/2.0>…",
            },
        ]
    }
}
