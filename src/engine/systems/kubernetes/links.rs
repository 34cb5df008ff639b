//! Records in any file that tell of the same operation.

use super::operation::{Layer, Operation};
use super::storage_keys;
use crate::engine::base::scan::{Cursor, after};
use crate::engine::base::time::{Duration, Span};
use crate::engine::query::jobs::Row;

/// etcd's records of one read end this close together.
const SAME_CLOCK: Duration = Duration::millis(10);
/// The clocks of two machines may differ by this much.
const OTHER_CLOCK: Duration = Duration::millis(100);
/// A request is logged at each of its stages, and the API server ends it after a minute.
const STAGES_APART: Duration = Duration::minutes(2);
/// A request may be logged this long after the part of it that was slow.
const LOGGED_LATER: Duration = Duration::millis(2000);
/// A quicker request for the same object is another one, such as the client's next try.
const SHORTEST_TIMEOUT: Duration = Duration::millis(500);

#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    pub row: Row,
    pub relation: &'static str,
    /// It rests on a key and a time, not on an id that both records carry.
    pub inferred: bool,
}

/// Where linked records may be: among those in `range` that hold `text`.
pub struct LinkSearch {
    pub text: String,
    pub range: Span,
}

pub fn searches(row: &Row) -> Vec<LinkSearch> {
    let operation = Operation::of_row(row);
    let span = row.interval().unwrap_or(Span::new(row.id.time, row.id.time));
    let mut searches = Vec::new();
    if !operation.audit_id.is_empty() {
        searches.push(LinkSearch { text: operation.audit_id, range: span.widened(STAGES_APART) });
    }
    // A URL and a key end alike, even where they start differently.
    let name = operation.key.rsplit('/').next().unwrap_or_default();
    if !name.is_empty() && row.duration.is_some() {
        let range = Span::new(span.start - OTHER_CLOCK, span.end + span.length() + LOGGED_LATER);
        searches.push(LinkSearch { text: name.to_owned(), range });
    }
    if let Some(path) = abandoned_path(row) {
        searches.push(LinkSearch { text: path.to_owned(), range: span.widened(LOGGED_LATER) });
    }
    searches
}

/// The path in the line that the API server logs when the handler of a request returns after its
/// timeout. That line has no audit id, and does not say how long the request took.
fn abandoned_path(row: &Row) -> Option<&str> {
    // Releases differ in the case of its first letter.
    let rest = after(&row.raw, "ost-timeout activity")?;
    let start = rest.find("\"/api")? + 1;
    Some(Cursor::new(&rest[start..]).until([b'"', b'\\']))
}

/// Whether `line` tells of the timeout of `request`.
fn is_timeout_of(line: &Row, request: &Row) -> bool {
    let Some(key) = abandoned_path(line).and_then(storage_keys::of_url) else { return false };
    let Some(request) = Timed::new(request) else { return false };
    request.operation.key == key
        && !request.is_in_etcd()
        && request.span.length() >= SHORTEST_TIMEOUT
        && request.span.end.distance(line.id.time) <= OTHER_CLOCK
}

impl Link {
    pub fn between(row: &Row, other: Row) -> Option<Self> {
        let audit_id = Operation::of_row(row).audit_id;
        if !audit_id.is_empty() && audit_id == Operation::of_row(&other).audit_id {
            return Some(Self { row: other, relation: "the same request", inferred: false });
        }
        let relation = if is_timeout_of(row, &other) {
            "the request that timed out"
        } else if is_timeout_of(&other, row) {
            "its timeout"
        } else {
            infer_relation(&Timed::new(row)?, &Timed::new(&other)?)?
        };
        Some(Self { row: other, relation, inferred: true })
    }
}

/// A record with a duration.
struct Timed<'r> {
    row: &'r Row,
    operation: Operation,
    span: Span,
}

impl<'r> Timed<'r> {
    fn new(row: &'r Row) -> Option<Self> {
        Some(Self { row, operation: Operation::of_row(row), span: row.interval()? })
    }

    fn is_in_etcd(&self) -> bool {
        let quotes_request =
            self.row.fields.iter().any(|(name, _)| name == "request" || name == "request content");
        self.operation.layer == Layer::Etcd || quotes_request
    }

    fn encloses(&self, inner: &Self) -> bool {
        self.span.widened(OTHER_CLOCK).encloses(inner.span)
    }

    /// Whether this request waited for an operation in etcd.
    fn waited_for(&self, etcd: &Self) -> bool {
        const WRITES: [&str; 6] = ["put", "post", "patch", "delete", "update", "create"];
        const SIGNS_OF_A_READ: [&str; 3] = ["range_begin", "read-only", "KV/Range"];
        let is_read = SIGNS_OF_A_READ.iter().any(|sign| etcd.row.raw.contains(sign));
        let began_together = self.span.start.distance(etcd.span.start) < OTHER_CLOCK;
        let fits = if WRITES.contains(&&*self.operation.verb.to_ascii_lowercase()) {
            // A write reads the object first.
            !is_read || began_together
        } else {
            is_read && began_together
        };
        fits && self.encloses(etcd)
    }

    /// etcd logs one slow operation as a warning and as a trace.
    fn is_repeated_by(&self, other: &Self) -> bool {
        let coincide = self.span.start.distance(other.span.start) <= SAME_CLOCK
            && self.span.end.distance(other.span.end) <= SAME_CLOCK;
        let are_both_traces = self.row.trace.is_some() && other.row.trace.is_some();
        let differ_in_kind = !are_both_traces && self.row.message != other.row.message;
        coincide && differ_in_kind && self.row.id.source == other.row.id.source
    }

    fn is_same_request(&self, other: &Self) -> bool {
        let have_other_ids =
            !self.operation.audit_id.is_empty() && !other.operation.audit_id.is_empty();
        let are_nested = self.encloses(other) || other.encloses(self);
        self.operation.layer != other.operation.layer && !have_other_ids && are_nested
    }
}

fn infer_relation(own: &Timed, other: &Timed) -> Option<&'static str> {
    if own.operation.key != other.operation.key {
        return None;
    }
    match (own.is_in_etcd(), other.is_in_etcd()) {
        (true, true) if own.is_repeated_by(other) => Some("the same operation in etcd"),
        (false, true) if own.waited_for(other) => Some("the etcd operation that it waited on"),
        (true, false) if other.waited_for(own) => Some("the request that waited on it"),
        (false, false) if own.is_same_request(other) => Some("a part of the same request"),
        _ => None,
    }
}
