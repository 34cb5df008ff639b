//! `path-stopped`: an operation stopped doing something that it had done for nearly every request.
//!
//! An early return or a swallowed exception logs nothing. It shows only in what is missing.

use super::change::Change;
use super::episodes::{self, Episode, LEAST_HITS, Mark};
use super::{PATH_STOPPED, series};
use crate::engine::analysis::findings::{Facts, Impact, Severity, Suspect, distinct};
use crate::engine::analysis::requests::tree::Basis;
use crate::engine::analysis::requests::visits::{Action, Requests, Visit};

/// A path that is still taken by more than one request in ten has not stopped.
const LEAST_SKIPPING_SHARE: f64 = 0.9;
/// What nearly all visits did, one of the first few did.
const FIRST_VISITS: usize = 3;
const MOST_ACTIONS: usize = 100;

/// `visits` are those of one component, in order of time.
pub fn changes<'r>(facts: &Facts, visits: &[&'r Visit]) -> Vec<Change<'r>> {
    // Without a record of its own, a visit's operation is not known.
    let known: Vec<&Visit> = visits.iter().copied().filter(|v| v.basis != Basis::Lines).collect();
    let mut changes = Vec::new();
    for mut visits in series::grouped(&known, &|visit| visit.operation) {
        // A failure skips steps too, and is a finding of its own. But some operations log an error
        // as a matter of course.
        let has_error = |visit: &&Visit| !visit.errors.is_empty();
        if visits.iter().copied().filter(has_error).count() * 2 <= visits.len() {
            visits.retain(|visit| !has_error(visit));
        }
        if visits.len() < 2 * LEAST_HITS {
            continue;
        }
        let first_actions = visits[..FIRST_VISITS].iter().flat_map(|visit| &visit.actions);
        let mut actions = distinct(first_actions.map(|(action, _)| *action));
        // A call that is missing says most, and so comes first.
        actions.sort_unstable();
        actions.truncate(MOST_ACTIONS);
        let series = series::one_per_request(&visits);
        let mut found: Vec<Change> = Vec::new();
        for action in actions {
            for episode in stops(facts, &series, action) {
                if !found.iter().any(|known| known.episode.span().touches(episode.span())) {
                    found.extend(describe(facts, episode, action));
                }
            }
        }
        changes.extend(found);
    }
    changes
}

fn record_of(visit: &Visit, action: Action) -> Option<usize> {
    visit.actions.iter().find(|(done, _)| *done == action).map(|(_, record)| *record)
}

fn stops<'r>(facts: &Facts, series: &[&'r Visit], action: Action) -> Vec<Episode<'r>> {
    let marks = Mark::all(series, &|visit| record_of(visit, action).is_none());
    let mut found = episodes::in_series(&marks, &Vec::new, LEAST_SKIPPING_SHARE);
    found.retain(|episode| {
        let is_harmless = is_recovery(&facts.requests, episode) || has_moved(episode, action);
        !episode.is_from_start && !is_harmless && is_logged(facts, episode, action)
    });
    found
}

/// Whether the same words now come from another line of code, as they do after a deploy.
fn has_moved(episode: &Episode, action: Action) -> bool {
    let Action::Logged(words, _) = action else { return false };
    let is_new = |done: Action| episode.usual.iter().all(|visit| record_of(visit, done).is_none());
    let mut done = episode.hits[0].actions.iter().map(|(done, _)| *done);
    done.any(|done| matches!(done, Action::Logged(text, _) if text == words) && is_new(done))
}

/// Whether the path that stopped was that of a failure.
fn is_recovery(all: &Requests, episode: &Episode) -> bool {
    let failed = episode.usual.iter().filter(|visit| !visit.errors.is_empty()).count();
    let first_error = |visit: &Visit| Some(all.entries[*visit.errors.first()?].text);
    failed * 2 > episode.usual.len()
        && first_error(episode.usual[0]) != first_error(episode.hits[0])
}

/// Whether the logs would have shown `action` during the episode. The file that shows it may merely
/// have ended before the others did.
fn is_logged(facts: &Facts, episode: &Episode, action: Action) -> bool {
    let all = &facts.requests;
    let middle = episode.hits[episode.hits.len() / 2].during.start;
    let Some(record) = last_record_before(episode, action) else { return false };
    let shown_by = &all.entries[record];
    let source = shown_by.pointer.id.source;
    if facts.source_span(source).is_some_and(|span| middle <= span.end) {
        return true;
    }
    // Its records may go on in another file.
    let mut later = all.entries.iter().filter(|entry| entry.time() >= middle);
    later.any(|entry| entry.component == shown_by.component && entry.is_span == shown_by.is_span)
}

fn last_record_before(episode: &Episode, action: Action) -> Option<usize> {
    let start = episode.span().start;
    record_of(episode.usual.iter().rfind(|visit| visit.during.start <= start)?, action)
}

fn describe<'r>(facts: &Facts, episode: Episode<'r>, action: Action) -> Option<Change<'r>> {
    let all: &Requests = &facts.requests;
    let name = all.text(episode.hits[0].component);
    let share = episode.share(all);
    let mut lesser_suspects = Vec::new();
    let (cause, title) = match action {
        Action::Called(callee) => {
            let callee = all.text(callee);
            lesser_suspects.push(Suspect::new(callee, "It may have stopped answering or logging."));
            ("call-skipped", format!("{name} stopped calling {callee}: {share} went without it."))
        }
        Action::Logged(text, _) | Action::Ran(text) => {
            let text = all.text(text);
            (
                "step-skipped",
                format!("{name} stopped taking a code path: {share} never reached “{text}”."),
            )
        }
    };
    // What it was last told may be why it went no further.
    for (done, _) in episode.hits[0].actions.iter().rev() {
        if let Action::Called(callee) = done {
            lesser_suspects.push(Suspect::new(all.text(*callee), "Its answer may have changed."));
        }
    }
    let mut records = vec![episode.hits[0].record, last_record_before(&episode, action)?];
    records.extend(episode.hits.iter().map(|visit| visit.record));
    Some(Change {
        kind: PATH_STOPPED,
        cause,
        is_steady: false,
        component: name.to_owned(),
        suspect: Suspect::new(name, "It was still called, and did less than before."),
        lesser_suspects,
        severity: Severity::Warn,
        impact: Impact::Failures(episode.hits.len() as u64 * all.sampling.one_in),
        title,
        explanation: format!(
            "{} other requests did take that step. The code may return early, or swallow an \
             exception.{}",
            episode.usual.len(),
            episode.operation(all)
        ),
        advice: "Open the first two records and compare their requests: one without the step, and \
                 the last with it. Look for a deploy, a flag or a change of data.",
        records,
        episode,
    })
}
