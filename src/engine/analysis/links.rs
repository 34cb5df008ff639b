//! Records in any file that tell of the same operation.

use super::operation::{Layer, Operation};
use crate::engine::Result;
use crate::engine::jobs::{Row, Rows};
use crate::engine::query::{Query, edit};
use crate::engine::session::{Scope, Session};
use crate::engine::time::Span;
use crate::engine::units::{MILLISECOND, MINUTE};

/// etcd's records of one read end this close together; other machines' clocks may differ by the larger amount.
const SAME_CLOCK: i64 = 10 * MILLISECOND;
const OTHER_CLOCK: i64 = 100 * MILLISECOND;

#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    pub row: Row,
    pub relation: &'static str,
    /// It rests on a key and a time, not on an id that both records carry.
    pub inferred: bool,
}

fn in_etcd(row: &Row, operation: &Operation) -> bool {
    operation.layer == Layer::Etcd || row.fields.iter().any(|(name, _)| name == "request" || name == "request content")
}

fn relation(row: &Row, operation: &Operation, other: &Row) -> Option<&'static str> {
    let (theirs, own, their) = (Operation::of_row(other), row.interval()?, other.interval()?);
    let holds = |outer: Span, inner: Span| outer.widened(OTHER_CLOCK).union(inner) == outer.widened(OTHER_CLOCK);
    let writes = |operation: &Operation| {
        matches!(&*operation.verb, "PUT" | "POST" | "PATCH" | "DELETE" | "Update" | "Create" | "Patch" | "Delete")
    };
    let reads =
        |row: &Row| row.raw.contains("range_begin") || row.raw.contains("read-only") || row.raw.contains("KV/Range");
    let waited = |request: &Operation, outer: Span, served: &Row, inner: Span| {
        let together = outer.start.abs_diff(inner.start) < OTHER_CLOCK as u64;
        holds(outer, inner) && if writes(request) { !reads(served) || together } else { reads(served) && together }
    };
    (theirs.key == operation.key).then_some(())?;
    match (in_etcd(row, operation), in_etcd(other, &theirs)) {
        (true, true) => {
            let alike = own.end.abs_diff(their.end) <= SAME_CLOCK as u64
                && own.start.abs_diff(their.start) <= SAME_CLOCK as u64;
            let other_kind = (row.trace.is_none() || other.trace.is_none()) && row.message != other.message;
            (alike && other_kind && row.id.source == other.id.source).then_some("the same operation in etcd")
        }
        (false, true) => waited(operation, own, other, their).then_some("the etcd operation that it waited on"),
        (true, false) => waited(&theirs, their, row, own).then_some("the request that waited on it"),
        (false, false) => (operation.layer != theirs.layer
            && (operation.audit_id.is_empty() || theirs.audit_id.is_empty())
            && (holds(own, their) || holds(their, own)))
        .then_some("a part of the same request"),
    }
}

impl Session {
    pub async fn links(&self, scope: &Scope, row: &Row) -> Result<Vec<Link>> {
        let operation = Operation::of_row(row);
        let span = row.interval().unwrap_or(Span::new(row.id.time, row.id.time));
        let search = async |text: &str, range: Span| -> Result<Vec<Row>> {
            let view =
                self.view(&Scope { range: Some(range), ..scope.clone() }, &Query::parse(&edit::quoted(text))?).await?;
            let mut rows = view.rows(self, 0..100, Rows::clipped_to(8192)).await?;
            rows.retain(|other| other.id != row.id);
            Ok(rows)
        };
        let mut links = Vec::new();
        if !operation.audit_id.is_empty() {
            let same = search(&operation.audit_id, span.widened(2 * MINUTE))
                .await?
                .into_iter()
                .filter(|other| Operation::of_row(other).audit_id == operation.audit_id);
            links.extend(same.map(|row| Link { row, relation: "the same request", inferred: false }));
        }
        // A URL and a key end alike, even where they start differently.
        if let Some(name) = operation.key.rsplit('/').next().filter(|name| !name.is_empty() && row.duration.is_some()) {
            let range = Span::new(
                span.start.saturating_sub(OTHER_CLOCK),
                span.end.saturating_add(span.length() + 20 * OTHER_CLOCK),
            );
            for other in search(name, range).await? {
                let new = links.iter().all(|link: &Link| link.row.id != other.id);
                links.extend(relation(row, &operation, &other).filter(|_| new).map(|relation| Link {
                    row: other,
                    relation,
                    inferred: true,
                }));
            }
        }
        Ok(links)
    }
}
