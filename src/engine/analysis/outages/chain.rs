//! The steps of an outage, from what changed before it to what users saw.

use super::blame::{Ground, Verdict};
use super::changes::Change;
use super::episode::Episode;
use crate::engine::analysis::complaints::{Complaint, Outcome, Sort};
use crate::engine::analysis::findings::{Evidence, Facts, Step};
use crate::engine::analysis::signals::{Pointer, Run};
use crate::engine::base::time::Span;
use crate::engine::base::units::plural;
use crate::engine::query::edit;

/// A ground in words, as they follow the name of the suspect.
pub fn statement(ground: Ground) -> String {
    match ground {
        Ground::Involved(change) | Ground::Slow(change, _) | Ground::OwnErrors(change) => {
            of_change(change)
        }
        Ground::Strained(run) | Ground::Trouble(run) => with_count(run.subject.as_str(), run),
        Ground::Silent(silence) => format!("logged nothing for {}", silence.ends.span().length()),
        Ground::Restarts(_, count) => format!("was started {count} times"),
        Ground::Intervention(run) => format!("logged \"{}\"", run.detail),
        Ground::Accused(change) => {
            let caller = &change.complaint.about.component;
            let calls = plural(change.tally.count, "call");
            match change.complaint.callee.as_ref().map(|callee| callee.outcome) {
                _ if change.complaint.sort == Sort::Slow => {
                    format!("was slow to answer {calls} from {caller}")
                }
                Some(Outcome::TimedOut) => format!("did not answer {calls} from {caller} in time"),
                Some(Outcome::Refused) => format!("could not be reached in {calls} from {caller}"),
                _ => format!("failed {calls} from {caller}"),
            }
        }
        Ground::Crash(crash) => {
            let cause = crash.title.split_once(": ").map_or("", |(_, cause)| cause);
            format!("crashed: {cause}")
        }
        Ground::Surge(surge) => {
            format!(
                "sent most of {}, {} times the usual load",
                plural(surge.records, "request"),
                surge.times_usual
            )
        }
        Ground::Refused(change) => {
            let requests = plural(change.tally.count, "request");
            match change.complaint.status {
                Some(401 | 403) => {
                    format!("failed to log in or was forbidden, in about {requests}")
                }
                status => format!("sent about {requests} that got {}", status.unwrap_or_default()),
            }
        }
        Ground::Misuse(run) => with_count(&run.detail, run),
    }
}

fn with_count(what: &str, run: &Run) -> String {
    if run.count > 1 { format!("{what} ({})", plural(run.count, "time")) } else { what.to_owned() }
}

/// What a component logged, in words that follow its name.
pub fn of_change(change: &Change) -> String {
    let (complaint, tally) = (change.complaint, change.tally);
    match (&complaint.exception, complaint.status) {
        _ if complaint.sort == Sort::Slow => {
            format!("took up to {} over {}", tally.longest, plural(tally.count, "operation"))
        }
        (Some(exception), _) if complaint.callee.is_none() => {
            let place = if exception.place.is_empty() {
                String::new()
            } else {
                format!(" at {}", exception.place)
            };
            format!("raised {}{place}", exception.root_cause)
        }
        (None, Some(status)) => {
            format!("answered {} with {status}", plural(tally.count, "request"))
        }
        _ => format!("logged \"{}\"", complaint.text),
    }
}

/// The records that show a ground, the best first.
pub fn evidence(ground: Ground) -> Vec<Pointer> {
    let cited = |run: &Run| run.citations.iter().map(|citation| citation.pointer).collect();
    match ground {
        Ground::Involved(change)
        | Ground::Slow(change, _)
        | Ground::OwnErrors(change)
        | Ground::Accused(change)
        | Ground::Refused(change) => vec![change.tally.ends.first, change.tally.ends.last],
        Ground::Strained(run)
        | Ground::Trouble(run)
        | Ground::Intervention(run)
        | Ground::Misuse(run)
        | Ground::Restarts(run, _) => cited(run),
        Ground::Silent(silence) => vec![silence.ends.first, silence.ends.last],
        Ground::Crash(crash) => crash.evidence.iter().map(|evidence| evidence.pointer).collect(),
        Ground::Surge(surge) => surge.evidence.clone(),
    }
}

/// The change that says most about how `component` suffered. Those of its instances are added up.
pub fn main_change<'e>(
    episode: &Episode<'e>,
    component: &str,
    prefers_status: bool,
) -> Option<Change<'e>> {
    let own = episode.changes.iter().filter(|change| change.complaint.about.component == component);
    let rank = |change: &&Change| {
        let complaint = change.complaint;
        (complaint.sort, complaint.status.is_some() == prefers_status, change.tally.count)
    };
    let mut main = *own.clone().max_by_key(rank)?;
    // A proxy may log a failed request twice: as an answer, and as an error that names the callee.
    let likeness =
        |one: &Complaint| (one.sort, one.status, one.exception.is_some(), one.callee.is_some());
    let is_countable = main.complaint.status.is_some() || main.complaint.sort == Sort::Slow;
    let is_same_answer = |other: &&Change| {
        is_countable
            && !std::ptr::eq(main.complaint, other.complaint)
            && likeness(main.complaint) == likeness(other.complaint)
    };
    let others: Vec<&Change> = own.filter(is_same_answer).collect();
    for other in others {
        main.tally.merge(&other.tally);
    }
    Some(main)
}

pub fn steps(facts: &Facts, episode: &Episode, verdict: &Verdict) -> Vec<Step> {
    let (name, case) = &verdict.suspects[0];
    let mut grounds: Vec<Ground> = case.grounds.clone();
    grounds.retain(|ground| !matches!(ground, Ground::Involved(_)) || case.grounds.len() == 1);
    // What was done to it comes first, and what others say of it last.
    grounds.sort_by_key(|ground| match ground {
        Ground::Intervention(run)
            if run.span.start <= episode.span.start + episode.span.length() / 2 =>
        {
            0
        }
        Ground::Accused(_) => 2,
        Ground::Intervention(_) => 3,
        _ => 1,
    });
    let mut steps: Vec<Step> = grounds
        .iter()
        .map(|ground| step(facts, name, statement(*ground), &evidence(*ground)))
        .collect();

    for (place, victim) in verdict.victims.iter().enumerate() {
        let is_last = place + 1 == verdict.victims.len();
        let Some(change) = main_change(episode, victim, is_last) else { continue };
        steps.push(step(facts, victim, of_change(&change), &evidence(Ground::Involved(&change))));
    }
    steps
}

/// Its query shows what the sources of `evidence` logged from the first of those to the last.
fn step(facts: &Facts, component: &str, text: String, evidence: &[Pointer]) -> Step {
    let times = evidence.iter().map(|pointer| Span::at(pointer.id.time));
    let during = times.reduce(Span::union).map(edit::during).unwrap_or_default();
    let mut sources: Vec<&str> =
        evidence.iter().map(|pointer| facts.source_name(pointer.id.source)).collect();
    sources.sort_unstable();
    sources.dedup();
    Step {
        component: component.to_owned(),
        text,
        query: edit::join(&[edit::one_of("source", sources.into_iter()), during]),
        evidence: evidence.first().map(|pointer| Evidence::of(facts, *pointer)),
    }
}
