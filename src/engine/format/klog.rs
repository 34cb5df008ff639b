//! klog and glog: `W0307 09:15:02.004217       1 store.go:88] cache is stale`.

use std::borrow::Cow;

use crate::engine::base::escapes::unescape;
use crate::engine::base::level::Level;
use crate::engine::base::scan::{Cursor, first_line};
use crate::engine::base::time::{Date, Stamp, precise_time, time_of_day};
use crate::engine::base::value::Raw;

use super::trace::{Trace, kube};
use super::{Flow, Format, Header, MORE, Visit, pairs};

pub struct Klog;

struct KlogLine<'a> {
    header: Header,
    pid: &'a str,
    caller: &'a str,
    body: &'a str,
}

#[inline(always)]
fn parse(text: &str) -> Option<KlogLine<'_>> {
    let mut cursor = Cursor::new(text);
    let level = Level::from_letter(cursor.one_of(b"IWEF")?);
    let date = read_date(&mut cursor)?;
    cursor.expect_spaces()?;
    let time = cursor.attempt(precise_time).or_else(|| time_of_day(&mut cursor))?;
    cursor.spaces();
    // Some ports write the thread's id in hexadecimal.
    let pid = cursor.take_while(|byte| byte.is_ascii_hexdigit() || byte == b'x');
    cursor.expect_spaces()?;
    let caller = cursor.until([b']', b' ', b'\n']);
    cursor.expect(b']')?;
    if !cursor.eat(b' ') {
        cursor.eat_str("\u{a0}");
    }
    let header = Header::new(Stamp { date, time, offset: None }, level);
    Some(KlogLine { header, pid, caller, body: cursor.rest() })
}

/// `0307` or, from newer glog, `20250307`.
#[inline(always)]
fn read_date(cursor: &mut Cursor) -> Option<Date> {
    let has_year = cursor.peek_at("0307".len())?.is_ascii_digit();
    let year = if has_year { Some(cursor.digits(4, 4)?) } else { None };
    let month = cursor.digits(2, 2)?;
    let day = cursor.digits(2, 2)?;
    match year {
        Some(year) => Date::ymd(year as i32, month, day),
        None => Date::month_day(month, day),
    }
}

/// Splits a structured body into its quoted message and its pairs.
#[inline]
fn structured(body: &str) -> Option<(&str, &str)> {
    let mut cursor = Cursor::new(body);
    let message = cursor.quoted()?;
    let rest = cursor.rest();
    let next_word = Cursor::new(rest.trim_start_matches(' ')).until([b' ', b'\n']);
    if next_word.is_empty() || next_word.contains('=') { Some((message, rest)) } else { None }
}

/// The latency of a watch, or of an upgraded connection, is only how long it stayed open.
fn is_long_lived(body: &str) -> bool {
    body.contains("verb=\"WATCH\"") || body.contains("hijacked=true")
}

impl Format for Klog {
    fn header(&self, line: &str) -> Option<Header> {
        let KlogLine { mut header, body, .. } = parse(line)?;
        header.is_trace = kube::starts(body);
        // A value that takes several lines starts with `=<`.
        header.unfinished = header.is_trace || body.ends_with("=<");
        if !header.unfinished
            && let Some(duration) = pairs::duration(body)
            && !is_long_lived(body)
        {
            header.duration = Some(duration);
        }
        Some(header)
    }

    fn finish(&self, record: &str, header: &mut Header) {
        header.duration =
            if header.is_trace { kube::total(record) } else { pairs::duration(record) };
    }

    fn message<'a>(&self, record: &'a str) -> Cow<'a, str> {
        let body = parse(record).map_or(record, |line| line.body);
        if let Some((message, _)) = structured(body) {
            return unescape(message);
        }
        match kube::summary(body) {
            Some(summary) => summary.into(),
            None => first_line(body).trim().into(),
        }
    }

    fn fields(&self, record: &str, visit: &mut Visit) -> Flow {
        let Some(KlogLine { pid, caller, body, .. }) = parse(record) else { return MORE };
        if kube::starts(body) {
            kube::fields(body, visit)?;
        } else {
            let after_message = structured(body).map_or(body, |(_, pairs)| pairs);
            pairs::visit(after_message, visit)?;
        }
        visit("caller", Raw::text(caller))?;
        visit("pid", Raw::bare(pid))
    }

    fn trace(&self, record: &str) -> Option<Trace> {
        kube::parse(parse(record)?.body)
    }
}
