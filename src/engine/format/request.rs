//! An HTTP request, wherever a log writes one.

use super::{Flow, MORE, Visit, keys, sentence, visit_present};
use crate::engine::base::level::Level;
use crate::engine::base::scan::{Cursor, first_line};
use crate::engine::base::time::Duration;
use crate::engine::base::value::Raw;

const METHODS: [&str; 9] =
    ["GET", "POST", "PUT", "DELETE", "PATCH", "HEAD", "OPTIONS", "CONNECT", "TRACE"];

/// What may stand between a request and its status.
const BEFORE_STATUS: [&str; 11] =
    ["", "-", "->", "=>", "→", "|", "responded", "returned", "completed", "with", "status"];
/// The status and the duration come within so many words of the request.
const WORDS_AFTER: usize = 8;
/// After one of these, an amount of time is not how long the request took.
const WORDS_OF_WAITING: [&str; 4] = ["timeout", "retry", "retrying", "limit"];

pub fn is_method(word: &str) -> bool {
    METHODS.contains(&word)
}

/// The parts of `GET /path?query HTTP/1.1`.
pub fn visit_request(request: &str, visit: &mut Visit) -> Flow {
    let mut cursor = Cursor::new(request);
    let method = cursor.until([b' ']);
    if !cursor.eat(b' ') || method == "-" {
        return MORE;
    }
    visit("method", Raw::escaped(method))?;
    visit_target(cursor.until([b' ']), visit)?;
    visit_present("protocol", Raw::escaped(cursor.rest().trim_start()), visit)
}

/// The path and the query of `/path?query`, or of a whole URL.
pub fn visit_target(target: &str, visit: &mut Visit) -> Flow {
    let (address, query) = match target.split_once('?') {
        Some((address, query)) => (address, Some(query)),
        None => (target, None),
    };
    let after_scheme = address.strip_prefix("http://").or_else(|| address.strip_prefix("https://"));
    match after_scheme {
        Some(rest) => {
            let path = rest.find('/').map_or("/", |slash| &rest[slash..]);
            visit("path", Raw::escaped(path))?;
            visit("url", Raw::escaped(target))?;
        }
        None => visit("path", Raw::escaped(address))?,
    }
    query.map_or(MORE, |query| visit("query", Raw::escaped(query)))
}

/// A request within a message: `GET /cart 200 27.5ms`, or `"GET /cart HTTP/1.1" 200`.
pub struct Request<'a> {
    method: &'a str,
    target: &'a str,
    protocol: &'a str,
    status: Option<&'a str>,
    pub duration: Option<Duration>,
}

impl<'a> Request<'a> {
    /// Looks on the first line. Every request has a slash, and those are quick to find.
    #[inline]
    pub fn find(text: &'a str) -> Option<Self> {
        let line = first_line(text);
        let mut slashes = memchr::memchr_iter(b'/', line.as_bytes());
        let (method_start, target_start) = slashes.find_map(|slash| start_near(&line[..slash]))?;
        Some(Self::read(line, method_start, target_start))
    }

    fn read(line: &'a str, method_start: usize, target_start: usize) -> Self {
        let method =
            Cursor::new(&line[method_start..]).take_while(|byte| byte.is_ascii_uppercase());
        let mut cursor = Cursor::new(&line[target_start..]);
        let target = cursor.until([b' ', b'"', b'\'', b'\t']).trim_end_matches([',', ':', ']']);
        let mut protocol = "";
        if cursor.rest().starts_with(" HTTP/") {
            cursor.advance(1);
            protocol = cursor.until([b' ', b'"', b',', b'\t']);
        }
        let (status, after) = match status_after(cursor.rest()) {
            Some((status, after)) => (Some(status), after),
            None => (status_before(&line[..method_start]), cursor.rest()),
        };
        Self { method, target, protocol, status, duration: duration_in(after, status.is_some()) }
    }

    pub fn level(&self) -> Option<Level> {
        keys::status_level(self.status?)
    }

    pub fn visit(&self, visit: &mut Visit) -> Flow {
        visit_present("status", Raw::bare(self.status.unwrap_or_default()), visit)?;
        visit("method", Raw::text(self.method))?;
        visit_target(self.target, visit)?;
        visit_present("protocol", Raw::text(self.protocol), visit)
    }
}

/// Where the method and the target start, if the slash that follows `before` is a request's.
fn start_near(before: &str) -> Option<(usize, usize)> {
    // The protocol shows a request with any method and any target.
    if let Some(request) = before.strip_suffix(" HTTP") {
        let (up_to_method, _target) = request.rsplit_once(' ')?;
        let method_start = up_to_method.trim_end_matches(|c: char| c.is_ascii_uppercase()).len();
        let is_quoted = before[..method_start].ends_with('"') && method_start < up_to_method.len();
        return if is_quoted { Some((method_start, up_to_method.len() + 1)) } else { None };
    }
    let before_scheme = before.strip_suffix("http:").or_else(|| before.strip_suffix("https:"));
    let before_target = before_scheme.unwrap_or(before);
    let before_gap = before_target.trim_end_matches(['"', '\'']).strip_suffix(' ')?;
    let up_to_method = before_gap.trim_end_matches([' ', ']', ':']);
    let method_start = up_to_method.trim_end_matches(|c: char| c.is_ascii_alphanumeric()).len();
    if is_method(&up_to_method[method_start..]) {
        Some((method_start, before_target.len()))
    } else {
        None
    }
}

fn without_punctuation(word: &str) -> &str {
    word.trim_matches(['"', '\'', '(', ')', '[', ']', ',', ':', ';', '.'])
}

fn as_status(word: &str) -> Option<&str> {
    let word = without_punctuation(word);
    let digits = word.strip_prefix("status=").unwrap_or(word);
    if digits.len() == 3 && keys::status_level(digits).is_some() { Some(digits) } else { None }
}

/// The status at the start of `text`, and what follows it.
fn status_after(mut text: &str) -> Option<(&str, &str)> {
    for _ in 0..WORDS_AFTER {
        let (word, rest) = text.split_once(' ').unwrap_or((text, ""));
        // In `GET /cart 200 ms`, the number is the duration.
        if let Some(status) = as_status(word)
            && sentence::leading_duration(text).is_none()
        {
            return Some((status, rest));
        }
        if !BEFORE_STATUS.contains(&without_punctuation(word)) {
            return None;
        }
        text = rest;
    }
    None
}

/// Tornado writes `200 GET /cart`.
fn status_before(text: &str) -> Option<&str> {
    let word = text.trim_end().rsplit(' ').next()?;
    as_status(word).filter(|status| *status == word)
}

/// Without a status, the request may not have ended, so a word must say that it took this long.
fn duration_in(mut text: &str, has_status: bool) -> Option<Duration> {
    let mut is_announced = has_status;
    for _ in 0..WORDS_AFTER {
        text = text.trim_start_matches([' ', '(', '[', '+']);
        if is_announced && let Some(duration) = sentence::leading_duration(text) {
            return Some(duration);
        }
        let (word, rest) = text.split_once(' ')?;
        let word = without_punctuation(word);
        if WORDS_OF_WAITING.iter().any(|waiting| word.eq_ignore_ascii_case(waiting)) {
            return None;
        }
        is_announced = has_status || matches!(word, "in" | "took");
        text = rest;
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Option<String> {
        let Request { method, target, status, duration, .. } = Request::find(text)?;
        let millis =
            duration.map_or("-".to_owned(), |duration| duration.as_millis_f64().to_string());
        Some(format!("{method} {target} {} {millis}", status.unwrap_or("-")))
    }

    #[test]
    fn a_request_is_found_however_it_is_worded() {
        for (text, wanted) in [
            ("GET /api/cart 200 27.5ms", "GET /api/cart 200 27.5"),
            (" GET /jam?kind=fig 404 in 209 ms", "GET /jam?kind=fig 404 209"),
            ("HTTP POST /jam responded 500 in 1.5 ms", "POST /jam 500 1.5"),
            ("a/b [PUT] /jam -> 201 (12ms)", "PUT /jam 201 12"),
            ("GET /jam 304 512 - 3.2 ms", "GET /jam 304 3.2"),
            ("200 GET /jam (10.0.0.9) 4.5ms", "GET /jam 200 4.5"),
            ("Started GET \"/jam\" for 10.0.0.9", "GET /jam - -"),
            ("HTTP Request: GET https://oven/jam in 2s", "GET https://oven/jam - 2000"),
            ("\"PROPFIND * HTTP/1.1\" 207 9", "PROPFIND * 207 -"),
            ("GET /jam 503, retrying in 5s", "GET /jam 503 -"),
            ("GET /jam with a timeout of 5s", "GET /jam - -"),
            ("GET /jam 200 ms", "GET /jam - -"),
        ] {
            assert_eq!(read(text).as_deref(), Some(wanted), "{text}");
        }
        for text in
            ["TARGET /jam 200", "get /jam 200", "read /etc/jam", "speaks HTTP/2", "a\nGET /jam"]
        {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
