//! The common and combined access logs of Apache and nginx, with the usual additions at either end.

use std::borrow::Cow;

use super::http_names::is_address_list;
use crate::engine::base::escapes::unescape;
use crate::engine::base::level::Level;
use crate::engine::base::scan::{Cursor, after};
use crate::engine::base::time::{Duration, MILLISECOND, SECOND, Stamp};
use crate::engine::base::units::scaled;
use crate::engine::base::value::Raw;

use super::request::visit_request;
use super::{Flow, Format, Header, MORE, Visit, pairs, visit_present};

/// What stands before the time is at least a short address and a space. Much more than a host, a
/// chain of proxies and a user is a sentence.
const CLIENT_BYTES: std::ops::Range<usize> = 3..200;

pub struct Access;

struct AccessLine<'a> {
    /// An optional virtual host, the client, its identity and the user.
    who: &'a str,
    stamp: Stamp,
    request: &'a str,
    status: u32,
    /// From the status on.
    tail: &'a str,
}

#[inline(always)]
fn parse(line: &str) -> Option<AccessLine<'_>> {
    let mut cursor = Cursor::new(line);
    let who = cursor.until([b'[', b'"', b'\n']);
    if !CLIENT_BYTES.contains(&who.len()) || who.as_bytes().last() != Some(&b' ') {
        return None;
    }
    cursor.expect(b'[')?;
    // Other logs have brackets too, and trying every form of time on them is costly.
    if !after(cursor.rest(), "]")?.starts_with(" \"") {
        return None;
    }
    let stamp = Stamp::read_bracketed(&mut cursor)?;
    cursor.expect(b']')?;
    cursor.expect(b' ')?;
    let request = cursor.quoted()?;
    cursor.expect(b' ')?;
    let tail = cursor.rest();
    let status = cursor.digits(3, 3)?;
    Some(AccessLine { who, stamp, request, status, tail })
}

/// What follows the status. A part that the line lacks is empty.
struct Tail<'a> {
    bytes: &'a str,
    referer: &'a str,
    agent: &'a str,
    /// Whatever the site added to the combined format.
    added: &'a str,
}

#[inline(always)]
fn split_tail(tail: &str) -> Tail<'_> {
    let mut cursor = Cursor::new(tail);
    let _status = cursor.until([b' ', b'\n']);
    cursor.eat(b' ');
    let bytes = cursor.until([b' ', b'\n']);
    cursor.eat(b' ');
    let referer = cursor.quoted().unwrap_or_default();
    cursor.eat(b' ');
    let agent = cursor.quoted().unwrap_or_default();
    cursor.eat(b' ');
    Tail { bytes, referer, agent, added: cursor.rest() }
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
    let before_unit = added.trim_end().strip_suffix("ms")?;
    scaled(before_unit.rsplit(' ').next()?, MILLISECOND)
}

/// `who` is `[HOST] CLIENT IDENTITY USER`. A site behind proxies may log the addresses that they
/// forward beside the client, or in its place.
fn visit_who(who: &str, visit: &mut Visit) -> Flow {
    let mut words = who.trim_end().rsplitn(3, ' ');
    let (user, ident, addresses) = match (words.next(), words.next(), words.next()) {
        (Some(user), Some(ident), Some(addresses)) => (user, ident, addresses),
        _ => ("", "", who.split(' ').next().unwrap_or_default()),
    };
    let (addresses, forwarded) = split_forwarded(addresses);
    let (host, client) = match addresses.split_once(' ') {
        Some((client, "-")) => ("", client),
        Some((host, client)) => (host, client),
        // The last proxy was not logged, so the first of the list stands in for it.
        None if addresses.is_empty() => ("", forwarded.split(',').next().unwrap_or_default()),
        None => ("", addresses),
    };
    let fields = [
        ("host", host),
        ("client", client),
        ("ident", ident),
        ("user", user),
        ("forwarded-for", forwarded),
    ];
    for (name, value) in fields {
        visit_present(name, Raw::text(value), visit)?;
    }
    MORE
}

/// Parts the list of forwarded addresses from the rest. It has commas, or is in parentheses.
fn split_forwarded(addresses: &str) -> (&str, &str) {
    if let Some((rest, list)) = addresses.split_once(" (") {
        return (rest, list.trim_end_matches(')'));
    }
    let (Some(first_comma), Some(last_comma)) = (addresses.find(','), addresses.rfind(',')) else {
        return (addresses, "");
    };
    let start = addresses[..first_comma].rfind(' ').map_or(0, |space| space + 1);
    let last_address = addresses[last_comma + 1..].trim_start();
    let after = last_address.split_once(' ').map_or("", |(_, after)| after);
    let list = addresses[start..addresses.len() - after.len()].trim_end();
    let rest = if after.is_empty() { addresses[..start].trim_end() } else { after };
    (rest, list)
}

/// nginx's own configuration adds the forwarded addresses to the combined format, in quotes.
fn forwarded_in(added: &str) -> Option<&str> {
    Cursor::new(added).quoted().filter(|text| is_address_list(text))
}

impl Format for Access {
    fn header(&self, line: &str) -> Option<Header> {
        let AccessLine { stamp, status, tail, .. } = parse(line)?;
        let mut header = Header::new(stamp, Some(Level::from_http_status(status)));
        let added = split_tail(tail).added;
        if !added.is_empty() {
            header.duration = pairs::duration(added)
                .or_else(|| scaled(request_time(added)?, SECOND))
                .or_else(|| last_millis(added));
        }
        Some(header)
    }

    fn runs_on(&self) -> bool {
        false
    }

    fn message<'a>(&self, record: &'a str) -> Cow<'a, str> {
        unescape(parse(record).map_or(record, |line| line.request))
    }

    fn fields(&self, record: &str, visit: &mut Visit) -> Flow {
        let Some(AccessLine { who, request, tail, .. }) = parse(record) else { return MORE };
        visit("status", Raw::bare(&tail[..3]))?;
        visit_request(request, visit)?;
        let Tail { bytes, referer, agent, added } = split_tail(tail);
        visit_present("bytes", Raw::bare(bytes), visit)?;
        visit_who(who, visit)?;
        visit_present("referer", Raw::escaped(referer), visit)?;
        visit_present("user-agent", Raw::escaped(agent), visit)?;
        if let Some(addresses) = forwarded_in(added) {
            visit("forwarded-for", Raw::text(addresses))?;
        }
        pairs::visit(added, visit)?;
        if let Some(seconds) = request_time(added) {
            visit("request_time", Raw::bare(seconds))?;
        }
        MORE
    }
}
