//! Which request a record belongs to: the value of `@request`.

use super::ids::{ends_with_label, is_bare_id, is_labelled_id};
use super::{Dialect, ENOUGH, Format, MORE};
use crate::engine::base::scan::{after, first_line};
use crate::engine::base::value::Raw;

pub const FIELD: &str = "@request";

/// A longer value is a message under a misleading name.
const LONGEST_ID: usize = 128;
const TRACE_DIGITS: usize = 32;
const UUID_LENGTH: usize = 36;
/// `req-` alone also starts the names of threads and files.
const SHORTEST_PREFIXED_ID: usize = 12;
/// Enough to meet an id that one line in fifty has.
const LINES_TO_SEE: usize = 150;

/// Where an id comes from. The first reaches furthest across a system, and wins.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Origin {
    Own,
    Trace,
    Traceparent,
    Request,
    Correlation,
}

impl Origin {
    #[inline]
    fn of_field(name: &str) -> Option<Self> {
        match name {
            FIELD => return Some(Self::Own),
            "rid" | "@tr" => return Some(Self::Request),
            "logging.googleapis.com/trace" => return Some(Self::Trace),
            // etcd numbers its rounds of agreement so.
            "sent-request-id" | "received-request-id" => return None,
            _ if !name.ends_with(['d', 'D', 't']) => return None,
            _ => {}
        }
        let labels = [
            ("traceid", Self::Trace),
            ("traceparent", Self::Traceparent),
            ("requestid", Self::Request),
            ("reqid", Self::Request),
            ("correlationid", Self::Correlation),
        ];
        let (_, origin) = labels.into_iter().find(|(label, _)| ends_with_label(name, label))?;
        Some(origin)
    }

    fn id_in(self, value: &str) -> Option<&str> {
        let id = match self {
            Self::Traceparent => trace_of_traceparent(value)?,
            // Google Cloud writes `projects/NAME/traces/ID`.
            Self::Trace => value.rsplit('/').next()?,
            _ => value,
        };
        if is_no_id(id) || id.len() > LONGEST_ID { None } else { Some(id) }
    }
}

/// Whether `value` is one of the usual ways to write that there is no id.
pub fn is_no_id(value: &str) -> bool {
    const WORDS: [&str; 7] = ["null", "none", "nil", "undefined", "unknown", "n/a", "root"];
    value.bytes().all(|byte| matches!(byte, b'0' | b'-'))
        || value.starts_with(['{', '['])
        || WORDS.iter().any(|word| word.eq_ignore_ascii_case(value))
}

/// The second part of `00-TRACE-SPAN-01`.
fn trace_of_traceparent(value: &str) -> Option<&str> {
    let trace = value.strip_prefix("00-")?.split_once('-')?.0;
    let is_trace = trace.len() == TRACE_DIGITS && trace.bytes().all(|b| b.is_ascii_hexdigit());
    if is_trace { Some(trace) } else { None }
}

/// Writes the id of the request of `record` into `id`, which is left empty if there is none.
pub fn read(dialect: &Dialect, format: &dyn Format, record: &str, id: &mut String) {
    id.clear();
    let mut best = None;
    let mut is_access = false;
    let _ = format.fields(record, &mut |name, value: Raw| {
        is_access |= name == "method";
        if let Some(origin) = Origin::of_field(name)
            && best.is_none_or(|best| origin < best)
            && let Some(found) = origin.id_in(&value.to_text())
        {
            best = Some(origin);
            found.clone_into(id);
            if origin <= Origin::Trace && after(record, FIELD).is_none() {
                return ENOUGH;
            }
        }
        MORE
    });
    if best.is_none() {
        let line = first_line(record);
        let recurring = || dialect.recurring_ids.as_ref()?.find(line);
        id.push_str(in_text(line, is_access).or_else(recurring).unwrap_or_default());
    }
}

/// An id that no field names, but whose form or place shows what it is.
fn in_text(line: &str, is_access: bool) -> Option<&str> {
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    if after(line, "req-").is_some() || after(line, "00-").is_some() {
        for word in line.split(|c| !is_in_word(c)) {
            let is_prefixed = word.starts_with("req-")
                && (SHORTEST_PREFIXED_ID..=LONGEST_ID).contains(&word.len())
                && is_labelled_id(word);
            if is_prefixed {
                return Some(word);
            }
            if let Some(trace) = Origin::Traceparent.id_in(word) {
                return Some(trace);
            }
        }
    }
    // An access log's usual format is extended at its end.
    let last = line.rsplit(' ').next()?.trim_matches('"');
    let is_id = is_access && [TRACE_DIGITS, UUID_LENGTH].contains(&last.len()) && is_bare_id(last);
    if is_id { Some(last) } else { None }
}

/// Some lines from all over `sample`.
pub fn lines_to_see(sample: &str) -> impl Iterator<Item = &str> {
    let lines = memchr::memchr_iter(b'\n', sample.as_bytes()).count();
    // An odd step meets both of two kinds of line that take turns.
    sample.lines().step_by((lines / LINES_TO_SEE) | 1)
}

/// Whether some lines of `sample` belong to a request.
pub fn are_in_sample(sample: &str, dialect: &Dialect) -> bool {
    let mut id = String::new();
    lines_to_see(sample).any(|line| {
        let Some((format, _)) = dialect.header("", line) else { return false };
        read(dialect, dialect.format(format), line, &mut id);
        !id.is_empty()
    })
}
