//! The traces of `k8s.io/utils`: a header, then one `Trace[N]: ` line for each step.

use crate::engine::base::limits;
use crate::engine::base::scan::{self, Cursor, first_line};
use crate::engine::base::time::{DAY, Duration, Instant, MINUTE, SECOND, Stamp, time_of_day};
use crate::engine::base::units::parse_elapsed;
use crate::engine::base::value::Raw;
use crate::engine::format::{Flow, MORE, Visit};

use super::{Trace, TraceStep, Writer};

/// Clocks and durations are cut to milliseconds, so they can disagree by this much.
const ROUNDING: Duration = Duration::millis(3);

/// Steps over `Trace[N]:` and the space after it.
#[inline]
fn after_marker(line: &str) -> Option<&str> {
    let mut cursor = Cursor::new(line.strip_prefix("Trace[")?);
    cursor.take_digits();
    cursor.rest().strip_prefix("]: ")
}

#[inline]
pub fn starts(body: &str) -> bool {
    after_marker(body).is_some_and(|rest| rest.starts_with('"'))
}

/// Cuts `text` at the last ` (`, into what is before the parentheses and what is in them.
#[inline]
fn last_parenthesis(text: &str) -> Option<(&str, &str)> {
    let at = memchr::memrchr(b'(', text.as_bytes())?;
    let before = text[..at].trim_end_matches(' ');
    let inside = text[at + 1..].trim_end_matches([')', ':', ' ']);
    Some((before, inside))
}

/// `Trace[N]: "NAME" FIELDS (START) (total time: TOTAL):`
struct TraceHeader<'a> {
    name: &'a str,
    fields: &'a str,
    /// These are empty if the line was cut short.
    start: &'a str,
    total: &'a str,
}

impl<'a> TraceHeader<'a> {
    fn read(body: &'a str) -> Option<Self> {
        let mut cursor = Cursor::new(after_marker(first_line(body))?);
        let name = cursor.quoted()?;
        let rest = cursor.rest().trim_start_matches(' ');
        // Fields are not escaped, so the fixed ending is taken off first.
        if let Some((before_total, total)) = last_parenthesis(rest)
            && let Some(total) = total.strip_prefix("total time: ")
            && let Some((fields, start)) = last_parenthesis(before_total)
        {
            let start = start.strip_prefix("started: ").unwrap_or(start);
            return Some(Self { name, fields, start, total });
        }
        Some(Self { name, fields: rest, start: "", total: "" })
    }

    /// `record` still has its klog header.
    fn find(record: &'a str) -> Option<Self> {
        let start = record.find("Trace[")?;
        Self::read(&record[start..])
    }
}

/// The whole date in the header, which tells klog its year.
pub fn date(record: &str) -> Option<Instant> {
    let header = TraceHeader::find(record)?;
    Stamp::from_value(header.start)?.wall_clock()
}

/// The exact total: that of the `END` line from 1.19 on, and that of the header before.
pub fn total(record: &str) -> Option<Duration> {
    for line_break in memchr::memrchr_iter(b'\n', record.as_bytes()) {
        if let Some(total) = total_on_end_line(first_line(&record[line_break + 1..])) {
            return Some(total);
        }
    }
    parse_elapsed(TraceHeader::find(record)?.total)
}

/// `Trace[N]: [TOTAL] [TOTAL] END`. Up to 1.18 the second was only the last step's duration.
fn total_on_end_line(line: &str) -> Option<Duration> {
    let both = after_marker(line)?.strip_prefix('[')?.trim_ascii_end().strip_suffix("] END")?;
    let mut cursor = Cursor::new(both);
    let total = cursor.until([b']']);
    cursor.expect_str("] [")?;
    if cursor.rest() == total { parse_elapsed(total) } else { None }
}

/// The header without the fields that few care about: `Trace[7]: "Get" /api/v1/nodes/a`.
pub fn summary(body: &str) -> Option<String> {
    let TraceHeader { name, fields, .. } = TraceHeader::read(body)?;
    let marker = &body[..body.find(' ')?];
    let subject = TraceFields(fields).find(|(key, _)| match *key {
        "url" => true,
        "key" | "webhook" | "type" | "name" => !fields.contains("url:"),
        _ => false,
    });
    Some(match subject {
        Some((_, subject)) => [marker, " \"", name, "\" ", subject].concat(),
        None => [marker, " \"", name, "\""].concat(),
    })
}

/// `key:value` pairs joined by commas. Values may hold commas and colons of their own.
pub struct TraceFields<'a>(pub &'a str);

impl<'a> Iterator for TraceFields<'a> {
    type Item = (&'a str, &'a str);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let text = self.0;
        let bytes = text.as_bytes();
        let colon = scan::find_any(bytes, 0, [b':']);
        if colon == text.len() {
            return None;
        }
        let key = &text[..colon];
        let free_text = matches!(key, "err" | "error" | "user-agent");
        let mut end = scan::find_any(bytes, colon, [b',']);
        while end < bytes.len() && !starts_with_key(&text[end + 1..], free_text) {
            end = scan::find_any(bytes, end + 1, [b',']);
        }
        self.0 = text.get(end + 1..).unwrap_or_default();
        Some((key, &text[colon + 1..end]))
    }
}

/// Free text may hold anything, so after it only the keys that are known to follow count.
#[inline]
fn starts_with_key(text: &str, after_free_text: bool) -> bool {
    const KNOWN: [&str; 9] =
        ["verb", "client", "audit-id", "accept", "protocol", "url", "resource", "scope", "len"];
    let mut cursor = Cursor::new(text);
    let key = cursor.take_while(|byte| byte.is_ascii_alphabetic() || byte == b'-' || byte == b'_');
    !key.is_empty()
        && cursor.eat(b':')
        && !cursor.rest().starts_with("//")
        && (!after_free_text || KNOWN.contains(&key))
}

/// The lines below the header, without their markers.
fn step_lines(body: &str) -> impl Iterator<Item = &str> {
    scan::parts(body, b'\n').skip(1).filter_map(after_marker)
}

/// The header's fields, then those of the steps: a storage key, a webhook's name, an error.
pub fn fields(body: &str, visit: &mut Visit) -> Flow {
    let Some(header) = TraceHeader::read(body) else { return MORE };
    for (key, value) in TraceFields(header.fields) {
        visit(key, Raw::bare(value))?;
    }
    for step in step_lines(body).filter_map(StepLine::read) {
        for (key, value) in TraceFields(step.detail) {
            visit(key, Raw::bare(value))?;
        }
    }
    MORE
}

/// One line of a trace from 1.19 on: `---"NAME" FIELDS DURATION (CLOCK)`. A nested trace has `[`
/// in place of the hyphens.
struct StepLine<'a> {
    name: &'a str,
    detail: &'a str,
    nested: bool,
    duration: Duration,
    /// The time of day at which a step ended, or a nested trace started.
    clock: Duration,
    /// How many nested traces end on this line.
    closes: usize,
}

impl<'a> StepLine<'a> {
    fn read(line: &'a str) -> Option<Self> {
        let line = line.trim_ascii();
        let unclosed = line.trim_end_matches(']');
        let mut cursor = Cursor::new(unclosed);
        let nested = cursor.eat(b'[');
        if !nested {
            cursor.expect_str("---")?;
        }
        let name = cursor.quoted()?;
        let (rest, clock) = last_parenthesis(cursor.rest())?;
        let (detail, duration) = rest.rsplit_once(' ')?;
        Some(Self {
            name,
            detail: detail.trim_ascii(),
            nested,
            duration: parse_elapsed(duration)?,
            clock: time_of_day(&mut Cursor::new(clock))?,
            closes: line.len() - unclosed.len(),
        })
    }
}

/// One line of a trace up to 1.18: `[OFFSET] [DURATION] MESSAGE FIELDS`.
fn old_step(line: &str) -> Option<TraceStep> {
    let mut cursor = Cursor::new(line);
    let end = parse_elapsed(cursor.bracketed()?)?;
    cursor.spaces();
    let duration = parse_elapsed(cursor.bracketed()?)?;
    let text = cursor.rest().trim();
    let space_before_fields = text.find(':').and_then(|colon| text[..colon].rfind(' '));
    let (name, detail) = match space_before_fields {
        Some(space) => (&text[..space], &text[space + 1..]),
        None => (text, ""),
    };
    if name == "END" || line.ends_with(" END") {
        return None;
    }
    Some(TraceStep {
        name: name.to_owned(),
        detail: detail.to_owned(),
        depth: 0,
        offset: end - duration,
        duration,
        nested: false,
    })
}

pub fn parse(body: &str) -> Option<Trace> {
    let header = TraceHeader::read(body)?;
    let start_clock = Stamp::from_value(header.start).map(|stamp| stamp.time);
    let total = total(body)?;
    let mut steps = Vec::new();
    let mut depth: usize = 0;
    // The offset of the last clock that was read.
    let mut reached = Duration::ZERO;
    for line in step_lines(body).take(limits::RECORD_FIELDS) {
        let Some(step) = StepLine::read(line) else {
            steps.extend(old_step(line));
            continue;
        };
        // A nested trace runs until its root is printed, and a step follows the one before it.
        let earliest = if step.nested { total - step.duration } else { reached + step.duration };
        reached = offset_of(step.clock, start_clock.unwrap_or(step.clock), earliest, total);
        steps.push(TraceStep {
            name: step.name.to_owned(),
            detail: step.detail.to_owned(),
            depth: depth.min(limits::NESTING),
            offset: if step.nested { reached } else { reached - step.duration },
            duration: step.duration,
            nested: step.nested,
        });
        if step.nested {
            depth += 1;
        }
        depth = depth.saturating_sub(step.closes);
    }
    let name = header.name.to_owned();
    Some(Trace { name, writer: Writer::Kubernetes, total, start_clock, steps })
}

/// How long after `start` the wall clock read `clock`.
///
/// Releases 1.19 to 1.21.10 print `00` for the seconds. Such a clock is mended from its
/// milliseconds and the earliest moment that it can stand for.
fn offset_of(clock: Duration, start: Duration, earliest: Duration, total: Duration) -> Duration {
    // A trace may run past midnight, and rounding may put a clock just before the start.
    let offset = (clock - start).wrapped(-SECOND, DAY);
    let earliest = earliest.clamp(Duration::ZERO, DAY) - ROUNDING;
    let is_plausible = (earliest..=total + ROUNDING).contains(&offset);
    let has_seconds = clock % MINUTE >= SECOND;
    if is_plausible || has_seconds { offset } else { offset.wrapped(earliest, SECOND) }
}

#[cfg(test)]
mod tests {
    use crate::engine::base::time::{MICROSECOND, MILLISECOND};

    use super::*;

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
        assert_eq!(total(body), Some(800_500 * MICROSECOND));
    }

    #[test]
    fn values_keep_their_commas() {
        let fields: Vec<_> = TraceFields(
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
