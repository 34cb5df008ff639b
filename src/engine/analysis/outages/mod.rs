//! Outages: who is to blame when several things go wrong at once, in any system.
//!
//! 1. [`changes`] finds the complaints that come far more often at one time than at any other.
//! 2. [`episode`] joins those of one time, with all else that was unusual then.
//! 3. [`blame`] weighs what they say of each component, and follows the calls that failed.
//! 4. [`wording`] and [`chain`] tell it.

mod blame;
mod chain;
mod changes;
mod episode;
mod exposure;
mod floods;
mod parties;
#[cfg(test)]
mod tests;
mod wording;

use self::changes::{History, is_usual_slowness};
use self::exposure::Load;
use self::parties::Directory;
use super::findings::slow::UNKNOWN_CAUSE;
use super::findings::{Facts, Finding, Kind, START, Severity};
use crate::engine::base::time::{Duration, Span};

pub const OUTAGE: Kind = Kind::new("outage");
pub const SLOWDOWN: Kind = Kind::new("slowdown");
pub const NEW_EXCEPTION: Kind = Kind::new("new-exception");
pub const FLOOD: Kind = Kind::new("flood");

/// Components that were started together fail, or are slow, until all of them are up and warm.
const WARM_UP: Duration = Duration::seconds(30);

/// Adds the outages to `findings`, from which it draws clues, and marks the stalls among those that
/// are usual.
pub fn add(facts: &Facts, findings: &mut Vec<Finding>) {
    let loads = Load::of_each(facts);
    let mut histories = Vec::new();
    for (source, load) in &loads {
        let step = facts.sources[source].step;
        histories
            .extend(facts.complaints.of_source(*source).map(|one| History::of(one, load, step)));
    }

    let is_unexplained = |finding: &&mut Finding| finding.label() == UNKNOWN_CAUSE;
    for stall in findings.iter_mut().filter(is_unexplained) {
        let own = histories.iter().filter(|history| history.complaint.source == stall.source());
        let is_cold = stall.severity == Severity::Warn && is_warming_up(facts, stall.span);
        if is_cold || is_usual_slowness(&own.collect::<Vec<_>>(), stall.span) {
            stall.severity = Severity::Info;
        }
    }

    let directory = Directory::new(facts);
    let mut outages = Vec::new();
    for episode in episode::all(facts, findings, &histories) {
        let verdict = blame::judge(&directory, &episode);
        outages.extend(verdict.and_then(|verdict| wording::describe(facts, &episode, &verdict)));
    }
    findings.extend(outages);
}

/// Whether `span` ends soon after the start with which some log opens.
fn is_warming_up(facts: &Facts, span: Span) -> bool {
    facts.runs(&START).iter().any(|start| {
        let opening =
            facts.source_span(start.source).map(|log| Span::at(log.start).widened(WARM_UP));
        opening
            .is_some_and(|opening| opening.contains(start.span.start) && opening.contains(span.end))
    })
}
