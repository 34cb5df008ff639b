//! `failed-requests`: errors that began in one component, with none in anything that it called.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::FAILED_REQUESTS;
use super::change::{Change, nearly_all};
use super::episodes::{Episode, LEAST_HITS, SURE_SURPRISE};
use super::series::{self, Component};
use crate::engine::analysis::findings::{Facts, Impact, Severity, Suspect};
use crate::engine::analysis::requests::entry::Name;
use crate::engine::analysis::requests::tree::Basis;
use crate::engine::analysis::requests::visits::{Requests, Visit};

const LEAST_FAILING_SHARE: f64 = 0.25;
/// Each of a component's commonest errors is followed by itself, so that a steady one hides no new
/// one.
const MOST_ERRORS: usize = 12;
/// A component does little but fail from this share of its requests on, if it had so many.
const STEADY_PERCENT: usize = 80;
const LEAST_STEADY_REQUESTS: usize = 8;

/// `visits` are those of one component, in order of time.
pub fn changes<'r>(facts: &Facts, visits: &[&'r Visit]) -> Vec<Change<'r>> {
    let all = &facts.requests;
    let component = Component::of(all, visits);
    let mut changes: Vec<Change> = Vec::new();
    let errors = commonest_errors(all, visits).into_iter().map(Some);
    for error in [None].into_iter().chain(errors) {
        let has_failed = |visit: &Visit| record_of(all, visit, error).is_some();
        for episode in component.episodes(&has_failed, LEAST_FAILING_SHARE) {
            // One failure may log several errors.
            if !changes.iter().any(|known| known.episode.span().touches(episode.span())) {
                changes.push(describe(all, episode, error));
            }
        }
    }
    if changes.is_empty() {
        changes.extend(steady(visits).map(|episode| describe(all, episode, None)));
    }
    changes
}

/// That of the visit's own `error`, or of any.
fn record_of(all: &Requests, visit: &Visit, error: Option<Name>) -> Option<usize> {
    let is_wanted = |record: &usize| error.is_none_or(|error| all.entries[*record].text == error);
    visit.own_errors().iter().copied().find(is_wanted)
}

fn commonest_errors(all: &Requests, visits: &[&Visit]) -> Vec<Name> {
    let mut counts = BTreeMap::<Name, usize>::new();
    for record in visits.iter().flat_map(|visit| visit.own_errors()) {
        *counts.entry(all.entries[*record].text).or_default() += 1;
    }
    let mut errors: Vec<Name> =
        counts.keys().copied().filter(|e| counts[e] >= LEAST_HITS).collect();
    errors.sort_by_cached_key(|error| Reverse(counts[error]));
    errors.truncate(MOST_ERRORS);
    errors
}

/// All of the visits as one episode, if nearly all have failed.
fn steady<'r>(visits: &[&'r Visit]) -> Option<Episode<'r>> {
    // A log of errors alone does not show the requests that went well.
    let known: Vec<&Visit> = visits.iter().copied().filter(|v| v.basis != Basis::Lines).collect();
    let series = series::one_per_request(&known);
    let hits: Vec<&Visit> = series.iter().copied().filter(|v| !v.own_errors().is_empty()).collect();
    if hits.len() < LEAST_STEADY_REQUESTS || hits.len() * 100 < series.len() * STEADY_PERCENT {
        return None;
    }
    Some(Episode {
        hits,
        requests: series.len(),
        usual: Vec::new(),
        is_from_start: true,
        is_to_end: true,
        surprise: SURE_SURPRISE,
    })
}

/// `error` is `None` if the episode is one of any errors.
fn describe<'r>(all: &Requests, episode: Episode<'r>, error: Option<Name>) -> Change<'r> {
    let name = episode.culprit(all);
    let is_steady = episode.usual.is_empty();
    let commonest = error.or(commonest_errors(all, &episode.hits).first().copied());
    let records: Vec<usize> =
        episode.hits.iter().filter_map(|visit| record_of(all, visit, commonest)).collect();
    let first = &all.entries[records[0]];
    // The text of a span or an access line is its operation, which the explanation names.
    let quote = match all.text(first.quote) {
        text if first.duration.is_some() || text.is_empty() => ".".to_owned(),
        text => format!(": {text}"),
    };
    let share = episode.share(all);
    let (cause, severity, impact, title) = if is_steady {
        let title = format!("{name} had an error of its own in {share}, all along{quote}");
        ("steady-error", Severity::Warn, Impact::Unknown, title)
    } else {
        let title = format!("{share} failed in {name} within {}{quote}", episode.span().length());
        let failures = episode.hits.len() as u64 * all.sampling.one_in;
        ("own-error", Severity::Error, Impact::Failures(failures), title)
    };
    let passed_on = |visit: &Visit| match visit.caller.map(|(caller, _)| &all.visits[caller]) {
        Some(caller) if !caller.errors.is_empty() => caller.component,
        _ => Name::NONE,
    };
    let victim = match nearly_all(&episode.hits, &passed_on) {
        None | Some(Name::NONE) => String::new(),
        Some(caller) => format!(" They then failed in {} too.", all.text(caller)),
    };
    Change {
        kind: FAILED_REQUESTS,
        cause,
        is_steady,
        component: all.text(episode.hits[0].component).to_owned(),
        suspect: Suspect::new(name, "It is the deepest component with an error in these requests."),
        lesser_suspects: Vec::new(),
        severity,
        impact,
        title,
        explanation: format!(
            "Nothing that it called logged an error for these requests.{}{victim}",
            episode.operation(all)
        ),
        advice: "Read the first error. If it names something that logs no request ids, such as a \
                 database, look there.",
        records,
        episode,
    }
}
