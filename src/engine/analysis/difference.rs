//! "What is different here?": the values and patterns that are commoner in a time range than outside it.

use crate::engine::Result;
use crate::engine::arrange::Arrange;
use crate::engine::format::is_header_key;
use crate::engine::jobs::Census;
use crate::engine::query::Query;
use crate::engine::session::{Scope, Session};

#[derive(Clone, Debug, PartialEq)]
pub struct Standout {
    pub field: String,
    pub value: String,
    /// Shares of the records, from 0 to 1.
    pub inside: f64,
    pub outside: f64,
}

/// How surprising it is to see the share `seen` among `count` records where `usual` is usual.
pub(super) fn surprise(seen: f64, usual: f64, count: f64) -> f64 {
    let term = |p: f64, q: f64| if p > 0.0 { p * (p / q.max(1e-9)).ln() } else { 0.0 };
    count * (term(seen, usual) + term(1.0 - seen, 1.0 - usual))
}

fn rank(inside: &Census, outside: &Census) -> Vec<Standout> {
    let mut found = Vec::new();
    for (name, field) in inside.fields.iter().filter(|(name, _)| !is_header_key(name) || *name == "level") {
        let other = outside.fields.get(name);
        for (value, count) in field.values.iter().filter(|(value, count)| **count >= 2 && !value.is_empty()) {
            let elsewhere = other.and_then(|other| other.values.get(value)).copied().unwrap_or(0) as f64;
            let (here, there) = (*count as f64 / inside.records as f64, elsewhere / outside.records.max(1) as f64);
            let score = surprise(here, (elsewhere + 0.5) / (outside.records as f64 + 1.0), inside.records as f64);
            if here > there * 1.5 && score > 3.0 {
                found.push((
                    score,
                    Standout { field: name.clone(), value: value.clone(), inside: here, outside: there },
                ));
            }
        }
    }
    found.arrange_by(|a, b| b.0.total_cmp(&a.0));
    // One kind of message brings a dozen values with it, and says more than they do.
    let (patterns, values): (Vec<_>, Vec<_>) =
        found.into_iter().map(|(_, item)| item).partition(|item| item.field == "pattern");
    patterns.into_iter().take(8).chain(values).take(30).collect()
}

impl Session {
    pub async fn standouts(&self, scope: &Scope, query: &Query) -> Result<Vec<Standout>> {
        self.prepare_patterns(scope).await?;
        let census = async |outside| {
            self.census(&self.view(&Scope { outside, ..scope.clone() }, query).await?, true, scope.priority).await
        };
        Ok(rank(&census(false).await?, &census(true).await?))
    }
}
