//! "What is different here?": the values and patterns that are commoner in a time range than
//! outside it.

use super::significance::{Fisher, surprise};
use crate::engine::format::is_header_key;
use crate::engine::query::jobs::Census;

/// The chance that a range with nothing special about it shows any pattern, and again that it shows
/// any value.
const RISK: f64 = 0.01;
/// In many records even a slight difference is significant, and tells nothing.
const LEAST_RATIO: f64 = 1.5;
// What fits in a dialog, with room for values after the patterns.
const MOST_PATTERNS: usize = 8;
const MOST_LISTED: usize = 30;

#[derive(Clone, Debug, PartialEq)]
pub struct Standout {
    pub field: String,
    pub value: String,
    /// Shares of the records, from 0 to 1.
    pub inside: f64,
    pub outside: f64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Standouts {
    /// Patterns first: one kind of message brings a dozen values with it, and says more than they
    /// do.
    pub listed: Vec<Standout>,
    pub left_out: usize,
    /// The shares are estimates.
    pub sampled: bool,
}

/// A value, and how many of the sampled records have it inside the range and outside it.
struct Counts<'c> {
    field: &'c str,
    value: &'c str,
    inside: u64,
    outside: u64,
}

fn counts<'c>(inside: &'c Census, outside: &'c Census) -> Vec<Counts<'c>> {
    let mut all = Vec::new();
    for (field, own) in &inside.fields {
        if is_header_key(field) && field != "level" {
            continue;
        }
        for (value, count) in own.values.iter().filter(|(value, _)| !value.is_empty()) {
            let elsewhere = outside.fields.get(field).and_then(|other| other.values.get(value));
            all.push(Counts {
                field,
                value,
                inside: *count,
                outside: elsewhere.copied().unwrap_or(0),
            });
        }
    }
    all
}

/// Those of `values` that are significantly commoner inside, the most surprising first.
fn significant(values: &[Counts], inside: u64, outside: u64) -> Vec<Standout> {
    let fisher = Fisher::new(inside, outside);
    let threshold =
        fisher.threshold(values.iter().map(|counts| counts.inside + counts.outside), RISK);
    let mut found = Vec::new();
    for counts in values {
        let here = counts.inside as f64 / inside as f64;
        let there = counts.outside as f64 / outside.max(1) as f64;
        if here >= there * LEAST_RATIO
            && fisher.p_value(counts.inside, counts.inside + counts.outside) <= threshold
        {
            let field = counts.field.to_owned();
            let value = counts.value.to_owned();
            found.push(Standout { field, value, inside: here, outside: there });
        }
    }
    // What was never seen outside counts as seen half a time, or it would be infinitely surprising.
    let score = |item: &Standout| {
        surprise(item.inside, item.outside.max(0.5 / outside as f64), inside as f64)
    };
    found.sort_by(|a, b| score(b).total_cmp(&score(a)));
    found
}

impl Standouts {
    /// Both censuses must be thorough.
    pub fn between(inside: &Census, outside: &Census) -> Self {
        let (patterns, values): (Vec<_>, Vec<_>) =
            counts(inside, outside).into_iter().partition(|counts| counts.field == "pattern");
        let [patterns, values] =
            [patterns, values].map(|counts| significant(&counts, inside.records, outside.records));
        let found = patterns.len() + values.len();
        let listed: Vec<_> =
            patterns.into_iter().take(MOST_PATTERNS).chain(values).take(MOST_LISTED).collect();
        Self { left_out: found - listed.len(), listed, sampled: inside.sampled || outside.sampled }
    }
}
