//! The findings that need requests: where their time went, where their errors began, and which
//! steps they stopped taking.

mod change;
mod episodes;
mod failures;
mod latency;
mod paths;
mod series;

use std::collections::BTreeSet;

use self::change::Change;
use super::visits::Visit;
use crate::engine::analysis::findings::{Facts, Finding, Kind, Severity, Suspect};

pub const LATENCY: Kind = Kind::new("latency");
pub const FAILED_REQUESTS: Kind = Kind::new("failed-requests");
pub const PATH_STOPPED: Kind = Kind::new("path-stopped");

/// Every pair of changes is compared, and nobody reads this many.
const MOST_CHANGES: usize = 200;
const MOST_SUSPECTS: usize = 4;

pub fn find(facts: &Facts, _: &[Finding]) -> Vec<Finding> {
    let mut visits: Vec<&Visit> = facts.requests.visits.iter().collect();
    visits.sort_by_cached_key(|visit| visit.during.start);
    let components = series::grouped(&visits, &|visit| visit.component);

    let mut changes = latency::changes(facts, &components);
    for visits in &components {
        changes.extend(failures::changes(facts, visits));
        changes.extend(paths::changes(facts, visits));
    }
    changes.sort_by(|a, b| b.episode.surprise.total_cmp(&a.episode.surprise));
    changes.truncate(MOST_CHANGES);

    let mut findings: Vec<Finding> = changes.iter().map(|change| change.finding(facts)).collect();
    for effect in 0..changes.len() {
        let is_cause = |cause: &usize| {
            findings[*cause].severity > Severity::Info
                && explains(facts, &changes[*cause], &changes[effect], *cause < effect)
        };
        if let Some(cause) = (0..changes.len()).filter(|cause| *cause != effect).find(is_cause) {
            findings[effect].caused_by = Some(findings[cause].id.clone());
        }
    }
    add_other_suspects(&changes, &mut findings);
    findings
}

/// Whether `effect` is in the same requests as `cause`, and in the same component or above it.
fn explains(facts: &Facts, cause: &Change, effect: &Change, is_clearer: bool) -> bool {
    if !cause.episode.span().touches(effect.episode.span()) || cause.is_steady || effect.is_steady {
        return false;
    }
    if cause.component == effect.component {
        return if cause.kind == effect.kind { is_clearer } else { cause.rank() < effect.rank() };
    }
    // Own time leaves out the time of callees, so they do not explain it.
    if effect.kind == LATENCY || !facts.calls.depends_on(&effect.component, &cause.component) {
        return false;
    }
    let requests: BTreeSet<usize> = cause.episode.hits.iter().map(|visit| visit.request).collect();
    let shared = effect.episode.hits.iter().filter(|visit| requests.contains(&visit.request));
    shared.count() * 2 > effect.episode.hits.len()
}

/// Whatever else changed at the same time may be the cause instead.
fn add_other_suspects(changes: &[Change], findings: &mut [Finding]) {
    for (change, finding) in changes.iter().zip(findings) {
        let others = changes.iter().filter(|other| {
            !other.is_steady && other.episode.span().touches(change.episode.span())
        });
        let others = others
            .map(|other| Suspect::new(&other.component, "Its requests changed at the same time."));
        for suspect in others.chain(change.lesser_suspects.iter().cloned()) {
            let is_named = suspect.name == change.component
                || finding.suspects.iter().any(|known| known.name == suspect.name);
            if !is_named && finding.suspects.len() < MOST_SUSPECTS {
                finding.suspects.push(suspect);
            }
        }
    }
}
