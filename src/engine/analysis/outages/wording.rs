//! The finding for an episode.

use super::blame::{Ground, Verdict, kept_waiting};
use super::changes::Change;
use super::episode::Episode;
use super::{FLOOD, NEW_EXCEPTION, OUTAGE, SLOWDOWN, chain};
use crate::engine::analysis::complaints::Sort;
use crate::engine::analysis::findings::slow::GRAVE_WAIT;
use crate::engine::analysis::findings::{
    Affected, Basis, Facts, Finding, Impact, Kind, Severity, Site, Suspect, Wording, distinct,
};
use crate::engine::analysis::requests;
use crate::engine::analysis::signals::{Pointer, Subject};
use crate::engine::base::time::{SECOND, Span};

const SYMPTOMS: [Kind; 9] = [
    requests::LATENCY,
    requests::FAILED_REQUESTS,
    requests::PATH_STOPPED,
    Kind::STALL,
    Kind::ERROR_BURST,
    Kind::FAILING,
    Kind::SILENCE,
    Kind::CRASH,
    Kind::RESTART,
];

const MOST_SUSPECTS: usize = 4;
/// So many of the records of each ground are cited before any of the next.
const CITED_OF_EACH: usize = 2;
const MOST_EVIDENCE: usize = 16;
/// Fewer records are a blip, unless a rule knows them to be grave.
const LEAST_RECORDS: u64 = 5;
/// Records that all come within a second are one event, unless they are very many.
const LEAST_AT_ONCE: u64 = 20;

/// `None` if it would say no more than the findings that are there already.
pub fn describe(facts: &Facts, episode: &Episode, verdict: &Verdict) -> Option<Finding> {
    let (name, case) = &verdict.suspects[0];
    let main = *case.grounds.first()?;
    let kind = kind_of(episode, main);
    let adds_nothing = matches!(
        main,
        Ground::Involved(_)
            | Ground::Slow(..)
            | Ground::Crash(_)
            | Ground::Intervention(_)
            | Ground::Restarts(..)
    );
    if verdict.victims.is_empty() && adds_nothing {
        return None;
    }

    let evidence = evidence(episode, verdict);
    let cited = evidence.iter().map(|pointer| Span::at(pointer.id.time));
    let count = episode.changes.iter().map(|change| change.tally.count).sum();
    let own = (!main.is_of_client()).then(|| case.component.clone());
    let basis = Basis {
        kind,
        subject: Subject::new(format!("{name}:{}", cause_key(main))),
        span: cited.fold(episode.span, Span::union),
        count,
        evidence,
        filter: String::new(),
        affected: Affected::default(),
        components: distinct(own.into_iter().chain(verdict.victims.iter().cloned())),
        site: Site::default(),
    };
    let wording =
        Wording::new(title(episode, verdict, main), explanation(main), advice(name, main));
    let mut finding = basis.into_finding(facts, severity(facts, episode, main), wording);
    finding.impact = Impact::Outage(count);
    finding.chain = chain::steps(facts, episode, verdict);
    for (name, case) in verdict.suspects.iter().take(MOST_SUSPECTS) {
        finding
            .suspects
            .push(Suspect::new(name, format!("It {}.", chain::statement(case.grounds[0]))));
    }
    let explains = &mut finding.explains;
    let reach =
        if verdict.explains_all { &mut explains.during } else { &mut explains.in_component };
    reach.extend(SYMPTOMS);
    Some(finding)
}

fn kind_of(episode: &Episode, main: Ground) -> Kind {
    let has_errors = episode.changes.iter().any(|change| change.complaint.sort == Sort::Error);
    let has_slowness = episode.changes.iter().any(|change| change.complaint.sort == Sort::Slow);
    match main {
        _ if main.is_of_client() => FLOOD,
        Ground::OwnErrors(change) if change.complaint.exception.is_some() => NEW_EXCEPTION,
        _ if has_slowness && !has_errors => SLOWDOWN,
        _ => OUTAGE,
    }
}

/// Two outages of one suspect are recurrences only if this is the same.
fn cause_key(main: Ground) -> String {
    chain::statement(main).replace(|character: char| !character.is_alphabetic(), "")
}

fn severity(facts: &Facts, episode: &Episode, main: Ground) -> Severity {
    let changes = episode.changes.iter();
    let count: u64 = changes.clone().map(|change| change.tally.count).sum();
    let errors = changes.clone().filter(|change| change.complaint.sort == Sort::Error);
    let errors: u64 = errors.map(|change| change.tally.count).sum();
    let logged = changes.clone().map(|change| change.tally.ends.span()).reduce(Span::union);
    let has_lasted = logged.is_some_and(|span| span.length() > SECOND) || count >= LEAST_AT_ONCE;
    let is_known = matches!(main, Ground::Trouble(_) | Ground::Crash(_)) || main.is_of_client();

    let is_start_up = count < LEAST_AT_ONCE * 2 && super::is_warming_up(facts, episode.span);
    let is_mild = changes
        .clone()
        .all(|change| change.complaint.sort == Sort::Warning && change.complaint.callee.is_none());
    if !is_known
        && (episode.is_isolated || is_mild || is_start_up || count < LEAST_RECORDS || !has_lasted)
    {
        return Severity::Info;
    }
    let has_waited = changes.clone().any(|change| change.tally.longest >= GRAVE_WAIT);
    if !main.is_of_client() && (errors >= LEAST_RECORDS || has_waited) {
        Severity::Error
    } else {
        Severity::Warn
    }
}

fn evidence(episode: &Episode, verdict: &Verdict) -> Vec<Pointer> {
    let (_, case) = &verdict.suspects[0];
    let mut evidence = Vec::new();
    for ground in &case.grounds {
        let mut records = chain::evidence(*ground);
        // The last record before a silence shows nothing by itself.
        if !matches!(ground, Ground::Silent(_)) || case.grounds.len() == 1 {
            records.truncate(CITED_OF_EACH);
            evidence.extend(records);
        }
    }
    evidence.extend(episode.changes.iter().map(|change| change.tally.ends.first));
    let mut evidence = distinct(evidence);
    evidence.truncate(MOST_EVIDENCE);
    evidence
}

/// "postgresql held up shop for 16 s: it …, and nginx answered 23 requests with 504."
fn title(episode: &Episode, verdict: &Verdict, main: Ground) -> String {
    let (name, case) = &verdict.suspects[0];
    let length = episode.span.length().max(SECOND);
    let what = chain::statement(main);
    let after = if follows_restart(main, &case.grounds) { " after a restart" } else { "" };
    let start = match verdict.victims.first() {
        _ if main.is_of_client() => return format!("The client {name} {what} within {length}."),
        None if episode.is_isolated => return format!("{name} {what}"),
        Some(victim) if mostly_waited(episode, victim) => {
            format!("{name} held up {victim} for {length}{after}: it {what}")
        }
        _ => format!("{name} failed for {length}{after}: it {what}"),
    };
    let front = verdict.victims.last().and_then(|front| chain::main_change(episode, front, true));
    match front
        .filter(|change| change.complaint.status.is_some() && change.complaint.sort == Sort::Error)
    {
        Some(change) => format!(
            "{start}, and {} {}.",
            change.complaint.about.component,
            chain::of_change(&change)
        ),
        None => start + ".",
    }
}

fn follows_restart(main: Ground, grounds: &[Ground]) -> bool {
    let Ground::OwnErrors(errors) = main else { return false };
    let began = errors.tally.span.start;
    grounds.iter().any(
        |ground| matches!(ground, Ground::Intervention(run) if run.span.start <= began + SECOND),
    )
}

/// Whether it was kept waiting, rather than turned away. A failure is often logged twice, with its
/// cause and as an answer.
fn mostly_waited(episode: &Episode, victim: &str) -> bool {
    let own = episode.changes.iter().filter(|change| change.complaint.about.component == victim);
    let (waits, others): (Vec<_>, Vec<_>) = own.partition(|change| kept_waiting(change));
    let count =
        |changes: Vec<&Change>| changes.iter().map(|change| change.tally.count).sum::<u64>();
    count(waits) * 3 >= count(others)
}

fn explanation(main: Ground) -> &'static str {
    match main {
        Ground::Involved(_) => {
            "The failures lead no deeper than this component, though it gives no cause."
        }
        Ground::Slow(..) => {
            "Of the components that were slow, it had the greatest share of slow work, and names no other."
        }
        Ground::Strained(_) => "It ran short itself, which a slow dependency can also bring about.",
        Ground::Silent(_) => "It usually logs all the time, and was silent while others failed.",
        Ground::Intervention(_) | Ground::Restarts(..) => {
            "It was stopped or started while others failed."
        }
        Ground::OwnErrors(_) => {
            "Its errors are new or far more than usual, and name no other component."
        }
        Ground::Accused(_) => "The errors of its callers name it, and it blames nobody in turn.",
        Ground::Trouble(_) | Ground::Crash(_) => {
            "The logs say so, and the other errors of this time follow from that."
        }
        Ground::Surge(_) | Ground::Refused(_) | Ground::Misuse(_) => {
            "No other client comes near it, and nor does it at other times."
        }
    }
}

fn advice(name: &str, main: Ground) -> String {
    match main {
        _ if main.is_of_client() => {
            format!("Find out who has the address {name}, and limit or block it.")
        }
        Ground::OwnErrors(_) => {
            "Read the first of these errors, and check what was deployed or configured just before."
                .to_owned()
        }
        Ground::Trouble(run) if !run.detail.is_empty() => run.detail.clone(),
        _ => format!(
            "Check whether {name} was running, and its processor, memory and network at this time."
        ),
    }
}
