//! The traces of `k8s.io/utils`: a header, then one `Trace[N]: ` line for each step.

use super::{Step, Trace, Writer};
use crate::engine::base::limits;
use crate::engine::base::scan::{self, Cursor, first_line};
use crate::engine::base::time::{DAY, Duration, Instant, MINUTE, SECOND, Stamp, time_of_day};
use crate::engine::base::units::parse_elapsed;
use crate::engine::base::value::Raw;
use crate::engine::format::{Flow, MORE, Visit};

/// Clocks and durations are cut to milliseconds, so they can disagree by this much.
const ROUNDING: Duration = Duration::millis(3);

/// Steps over `Trace[N]:` and the space after it.
#[inline]
fn after_marker(line: &str) -> Option<&str> {
    let mut cursor = Cursor::new(line.strip_prefix("Trace[")?);
    cursor.take_while(|byte| byte.is_ascii_digit());
    cursor.rest().strip_prefix("]: ")
}

#[inline]
pub fn starts(body: &str) -> bool {
    after_marker(body).is_some_and(|rest| rest.starts_with('"'))
}

struct Head<'a> {
    name: &'a str,
    fields: &'a str,
    start: &'a str,
    total: &'a str,
}

/// Cuts `text` at the last ` (`.
#[inline]
fn last_parenthesis(text: &str) -> Option<(&str, &str)> {
    let at = memchr::memrchr(b'(', text.as_bytes())?;
    Some((text[..at].trim_end_matches(' '), text[at + 1..].trim_end_matches([')', ':', ' '])))
}

/// Fields are not escaped, so the fixed ending is taken off first.
fn head(body: &str) -> Option<Head<'_>> {
    let mut cursor = Cursor::new(after_marker(first_line(body))?);
    let name = cursor.quoted()?;
    let whole = cursor.rest().trim_start_matches(' ');
    let ending = last_parenthesis(whole).and_then(|(rest, total)| {
        Some((last_parenthesis(rest)?, total.strip_prefix("total time: ")?))
    });
    let ((fields, start), total) = ending.unwrap_or(((whole, ""), ""));
    Some(Head { name, fields, start: start.strip_prefix("started: ").unwrap_or(start), total })
}

/// The whole date in the header, which tells klog its year.
pub fn date(record: &str) -> Option<Instant> {
    Stamp::from_value(head(&record[record.find("Trace[")?..])?.start)?.wall_clock()
}

/// The exact total: that of the `END` line from 1.19 on, and that of the header before.
pub fn total(record: &str) -> Option<Duration> {
    let exact = |line: &str| {
        let mut cursor = Cursor::new(
            after_marker(line)?.strip_prefix('[')?.trim_ascii_end().strip_suffix("] END")?,
        );
        let offset = cursor.until([b']']);
        (cursor.rest().get(3..) == Some(offset)).then(|| parse_elapsed(offset))?
    };
    let mut line_starts = memchr::memrchr_iter(b'\n', record.as_bytes());
    line_starts
        .find_map(|at| exact(first_line(&record[at + 1..])))
        .or_else(|| parse_elapsed(head(&record[record.find("Trace[")?..])?.total))
}

/// The header without the fields that few care about: `Trace[7]: "Get" /api/v1/nodes/a`.
pub fn summary(body: &str) -> Option<String> {
    let Head { name, fields, .. } = head(body)?;
    let marker = &body[..body.find(' ')?];
    let subject = Fields(fields).find(|(key, _)| {
        matches!(*key, "url" | "key" | "webhook" | "type" | "name")
            && (*key == "url" || !fields.contains("url:"))
    });
    Some(match subject {
        Some((_, subject)) => [marker, " \"", name, "\" ", subject].concat(),
        None => [marker, " \"", name, "\""].concat(),
    })
}

/// `key:value` pairs joined by commas. Values may hold commas and colons of their own.
pub struct Fields<'a>(pub &'a str);

impl<'a> Iterator for Fields<'a> {
    type Item = (&'a str, &'a str);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (text, bytes) = (self.0, self.0.as_bytes());
        let colon = scan::find_any(bytes, 0, [b':']);
        let key = text.get(..colon).filter(|_| colon < text.len())?;
        let free_text = matches!(key, "err" | "error" | "user-agent");
        let mut end = scan::find_any(bytes, colon, [b',']);
        while end < bytes.len() && !starts_with_key(&text[end + 1..], free_text) {
            end = scan::find_any(bytes, end + 1, [b',']);
        }
        self.0 = text.get(end + 1..).unwrap_or_default();
        Some((key, &text[colon + 1..end]))
    }
}

#[inline]
fn starts_with_key(text: &str, only_known: bool) -> bool {
    const AFTER_FREE_TEXT: [&str; 9] =
        ["verb", "client", "audit-id", "accept", "protocol", "url", "resource", "scope", "len"];
    let mut cursor = Cursor::new(text);
    let key = cursor.take_while(|byte| byte.is_ascii_alphabetic() || byte == b'-' || byte == b'_');
    !key.is_empty()
        && cursor.eat(b':')
        && !cursor.rest().starts_with("//")
        && (!only_known || AFTER_FREE_TEXT.contains(&key))
}

/// The header's fields, then those of the steps: a storage key, a webhook's name, an error.
pub fn fields(body: &str, visit: &mut Visit) -> Flow {
    let Some(head) = head(body) else { return MORE };
    Fields(head.fields).try_for_each(|(key, value)| visit(key, Raw::bare(value)))?;
    let details =
        scan::parts(body, b'\n').skip(1).filter_map(|line| Item::read(after_marker(line)?));
    details
        .flat_map(|item| Fields(item.detail))
        .try_for_each(|(key, value)| visit(key, Raw::bare(value)))
}

/// One line of a trace from 1.19 on.
struct Item<'a> {
    name: &'a str,
    detail: &'a str,
    nested: bool,
    duration: Duration,
    clock: Duration,
    /// How many nested traces end on this line.
    closes: usize,
}

impl<'a> Item<'a> {
    fn read(line: &'a str) -> Option<Self> {
        let line = line.trim_ascii();
        let open = line.trim_end_matches(']');
        let mut cursor = Cursor::new(open);
        let nested = cursor.eat(b'[');
        (nested || cursor.eat_str("---")).then_some(())?;
        let name = cursor.quoted()?;
        let (rest, clock) = last_parenthesis(cursor.rest())?;
        let (detail, duration) = rest.rsplit_once(' ')?;
        let (duration, clock) = (parse_elapsed(duration)?, time_of_day(&mut Cursor::new(clock))?);
        Some(Self {
            name,
            detail: detail.trim_ascii(),
            nested,
            duration,
            clock,
            closes: line.len() - open.len(),
        })
    }
}

/// One line of a trace up to 1.18: `[OFFSET] [DURATION] MESSAGE FIELDS`.
fn old_step(line: &str) -> Option<Step> {
    let mut cursor = Cursor::new(line);
    let end = parse_elapsed(cursor.bracketed()?)?;
    cursor.spaces();
    let duration = parse_elapsed(cursor.bracketed()?)?;
    let text = cursor.rest().trim();
    let fields_at = text.find(':').and_then(|colon| text[..colon].rfind(' '));
    let (name, detail) = fields_at.map_or((text, ""), |at| (&text[..at], &text[at + 1..]));
    let offset = end - duration;
    (name != "END").then(|| Step {
        name: name.to_owned(),
        detail: detail.to_owned(),
        depth: 0,
        offset,
        duration,
        nested: false,
    })
}

pub fn parse(body: &str) -> Option<Trace> {
    let head = head(body)?;
    let start_clock = Stamp::from_value(head.start).map(|stamp| stamp.time);
    let total = total(body)?;
    let mut trace = Trace {
        name: head.name.to_owned(),
        writer: Writer::Kubernetes,
        total,
        start_clock,
        steps: Vec::new(),
    };
    let (mut depth, mut reached) = (0_usize, Duration::ZERO);
    for line in
        scan::parts(body, b'\n').skip(1).filter_map(after_marker).take(limits::RECORD_FIELDS)
    {
        let Some(item) = Item::read(line) else {
            trace.steps.extend(old_step(line).filter(|_| !line.ends_with(" END")));
            continue;
        };
        // A step's clock is its end; a nested trace's is its start.
        let elapsed = if item.nested { Duration::ZERO } else { item.duration };
        let earliest = if item.nested { total - item.duration } else { reached + elapsed };
        let at = offset_of(item.clock, start_clock.unwrap_or(item.clock), earliest, total);
        reached = at;
        trace.steps.push(Step {
            name: item.name.to_owned(),
            detail: item.detail.to_owned(),
            depth: depth.min(limits::NESTING),
            offset: at - elapsed,
            duration: item.duration,
            nested: item.nested,
        });
        depth = (depth + usize::from(item.nested)).saturating_sub(item.closes);
    }
    Some(trace)
}

/// How long after `start` the wall clock read `clock`.
///
/// Releases 1.19 to 1.21.10 print `00` for the seconds. Such a clock is mended from its milliseconds and the earliest
/// moment that it can stand for.
fn offset_of(clock: Duration, start: Duration, earliest: Duration, total: Duration) -> Duration {
    let offset = (clock - start).wrapped(-SECOND, DAY);
    let earliest = earliest.clamp(Duration::ZERO, DAY) - ROUNDING;
    let plausible = (earliest..=total + ROUNDING).contains(&offset);
    if plausible || clock % MINUTE >= SECOND { offset } else { offset.wrapped(earliest, SECOND) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::base::time::MILLISECOND;

    /// Each step as (depth, name, start, duration), in milliseconds.
    fn steps(body: &str) -> Vec<(usize, String, i64, i64)> {
        let steps = parse(body).unwrap().steps.into_iter();
        steps
            .map(|step| {
                (step.depth, step.name, step.offset / MILLISECOND, step.duration / MILLISECOND)
            })
            .collect()
    }

    #[test]
    fn a_step_ends_at_its_clock_and_a_nested_trace_starts_there() {
        let body = "Trace[1]: \"Update\" verb:PUT (07-Mar-2025 23:59:59.500) (total time: 910ms):\n\
            Trace[1]: [\"GuaranteedUpdate etcd3\" key:/tins/a 908ms (23:59:59.502)\n\
            Trace[1]: ---\"Txn call completed\" 700ms (00:00:00.205)]\n\
            Trace[1]: ---\"Writing http response done\" 203ms (00:00:00.409)\n\
            Trace[1]: [910.2ms] [910.2ms] END";
        assert_eq!(
            steps(body),
            [
                (0, "GuaranteedUpdate etcd3".into(), 2, 908),
                (1, "Txn call completed".into(), 5, 700),
                (0, "Writing http response done".into(), 706, 203)
            ]
        );
        assert_eq!(parse(body).unwrap().earliest_end(0), Some(705 * MILLISECOND));
    }

    #[test]
    fn zeroed_seconds_are_mended() {
        let body = "Trace[1]: \"Get\" url:/a (07-Mar-2021 09:15:42.100) (total time: 2400ms):\n\
            Trace[1]: ---\"About to write a response\" 2399ms (09:15:00.499)\n\
            Trace[1]: [2.4s] [2.4s] END";
        assert_eq!(steps(body), [(0, "About to write a response".into(), 0, 2399)]);
    }

    #[test]
    fn old_traces_need_no_end() {
        let body = "Trace[4]: \"Get\" url:/a (started: 2020-03-07 09:15:05.1 +0000 UTC m=+81.5) (total time: 800.5ms):\n\
            Trace[4]: [790ms] [785ms] About to write a response";
        assert_eq!(steps(body), [(0, "About to write a response".into(), 5, 785)]);
        assert_eq!(total(body), Some(Duration::nanos(800_500_000)));
    }

    #[test]
    fn values_keep_their_commas() {
        let fields: Vec<_> = Fields(
            "accept:a/b, */*,name:,resource:apps/v1, Resource=x,user-agent:p (a,b:c),verb:GET",
        )
        .collect();
        assert_eq!(
            fields,
            [
                ("accept", "a/b, */*"),
                ("name", ""),
                ("resource", "apps/v1, Resource=x"),
                ("user-agent", "p (a,b:c)"),
                ("verb", "GET")
            ]
        );
    }
}
