//! `latency`: requests took longer in one component, or on the way to it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::LATENCY;
use super::change::{Change, nearly_all};
use super::episodes::{self, Episode};
use super::series::{self, Component};
use crate::engine::analysis::findings::{Facts, Impact, Severity, Suspect};
use crate::engine::analysis::requests::entry::Name;
use crate::engine::analysis::requests::tree::Basis;
use crate::engine::analysis::requests::visits::{Requests, Visit};
use crate::engine::base::time::{Duration, MINUTE};

/// A visit is slow at so many times what the quick ones take, plus this much. The second bar is for
/// operations that often pass the first.
const BARS: [(i64, Duration); 2] = [(3, Duration::millis(10)), (10, Duration::millis(100))];
/// The quick ones are this percentile, which is healthy even if a fault fills most of the logs.
const QUICK_PERCENTILE: usize = 10;
const LEAST_SLOW_SHARE: f64 = 0.4;
/// A smaller growth is routine, and from the larger one on people notice it.
const LEAST_GROWTH: Duration = Duration::millis(30);
const SEVERE_GROWTH: Duration = Duration::millis(100);
/// A program is slow for about this long after it starts, while it fills its caches.
const WARM_UP: Duration = MINUTE;

#[derive(Clone, Copy, PartialEq)]
enum Measure {
    Own,
    Gap,
}

impl Measure {
    fn of(self, visit: &Visit) -> Option<Duration> {
        match self {
            Self::Own => visit.own,
            Self::Gap => visit.gap,
        }
    }

    fn percentile(self, visits: &[&Visit], percent: usize) -> Duration {
        let mut times: Vec<Duration> = visits.iter().filter_map(|visit| self.of(visit)).collect();
        if times.is_empty() {
            return Duration::ZERO;
        }
        let rank = times.len() * percent / 100;
        let (_, time, _) = times.select_nth_unstable(rank);
        *time
    }

    /// Visits with the same value of this should take about as long.
    fn likeness(self, all: &Requests, visit: &Visit) -> Name {
        match self {
            Self::Own => visit.operation,
            Self::Gap => all.caller_of(visit).unwrap_or(Name::NONE),
        }
    }
}

/// `components` has the visits of each, in order of time.
pub fn changes<'r>(facts: &Facts, components: &[Vec<&'r Visit>]) -> Vec<Change<'r>> {
    let all = &facts.requests;
    let mut changes = Vec::new();
    let mut gaps = Vec::new();
    for visits in components {
        let slow = slow_episodes(all, visits, Measure::Own);
        changes.extend(slow.into_iter().map(|episode| in_component(all, episode)));
        gaps.extend(slow_episodes(all, visits, Measure::Gap));
    }
    let callers: Vec<Option<Name>> =
        gaps.iter().map(|gap| slow_caller(facts, gap, &gaps)).collect();
    changes.extend(gaps.into_iter().zip(callers).map(|(gap, caller)| on_the_way(all, gap, caller)));
    changes
}

fn slow_episodes<'r>(all: &Requests, visits: &[&'r Visit], measure: Measure) -> Vec<Episode<'r>> {
    let timed: Vec<&Visit> = visits.iter().copied().filter(|v| measure.of(v).is_some()).collect();
    let likeness = |visit: &Visit| measure.likeness(all, visit);
    let mut quick = BTreeMap::new();
    for alike in series::grouped(&timed, &likeness) {
        quick.insert(likeness(alike[0]), measure.percentile(&alike, QUICK_PERCENTILE));
    }
    let component = Component::of(all, &timed);
    let mut found = Vec::new();
    for (times, margin) in BARS {
        let bar = |visit: &Visit| quick[&likeness(visit)] * times + margin;
        let is_slow = |visit: &Visit| measure.of(visit).is_some_and(|time| time > bar(visit));
        found.extend(component.episodes(&is_slow, LEAST_SLOW_SHARE));
    }
    found.retain(|episode| Growth::of(all, episode, measure).amount() >= LEAST_GROWTH);
    episodes::clearest(found)
}

/// The median of an episode's slow visits, and that of the usual ones like them.
struct Growth {
    slow: Duration,
    usual: Duration,
}

impl Growth {
    fn of(all: &Requests, episode: &Episode, measure: Measure) -> Self {
        let likeness = |visit: &Visit| measure.likeness(all, visit);
        let mut usual = episode.usual.clone();
        if let Some(only) = nearly_all(&episode.hits, &likeness)
            && usual.iter().any(|visit| likeness(visit) == only)
        {
            usual.retain(|visit| likeness(visit) == only);
        }
        Self { slow: measure.percentile(&episode.hits, 50), usual: measure.percentile(&usual, 50) }
    }

    fn amount(&self) -> Duration {
        self.slow - self.usual
    }
}

/// The caller whose side of the way is slow: most of what it calls is slow to reach, or it is so
/// itself.
fn slow_caller(facts: &Facts, gap: &Episode, gaps: &[Episode]) -> Option<Name> {
    let all = &facts.requests;
    let caller_of =
        |gap: &Episode| nearly_all(&gap.hits, &|visit| all.caller_of(visit).unwrap_or(Name::NONE));
    let caller = caller_of(gap)?;
    let mut meanwhile = gaps.iter().filter(|other| other.span().touches(gap.span()));
    let slow_callees = meanwhile.clone().filter(|other| caller_of(other) == Some(caller)).count();
    let callees = facts.calls.callees(all.text(caller)).len();
    let is_slow_to_reach = meanwhile.any(|other| other.hits[0].component == caller);
    let is_at_fault = is_slow_to_reach || (slow_callees > 1 && slow_callees * 2 >= callees);
    if is_at_fault { Some(caller) } else { None }
}

/// A change that still lacks its words.
fn draft<'r>(all: &Requests, episode: Episode<'r>, measure: Measure) -> Change<'r> {
    let growth = Growth::of(all, &episode, measure).amount();
    let is_warm_up =
        episode.is_from_start && !episode.is_to_end && episode.span().length() <= WARM_UP;
    let severity = match growth {
        _ if is_warm_up && growth < SEVERE_GROWTH * 10 => Severity::Info,
        growth if growth >= SEVERE_GROWTH => Severity::Error,
        _ => Severity::Warn,
    };
    let mut slowest = episode.hits.clone();
    slowest.sort_by_key(|visit| Reverse(measure.of(visit)));
    let mut records = Vec::new();
    for visit in slowest {
        records.push(visit.record);
        records.extend(visit.caller.map(|(_, call)| call).filter(|_| measure == Measure::Gap));
    }
    let requests = episode.hits.len() as u64 * all.sampling.one_in;
    Change {
        kind: LATENCY,
        cause: "",
        is_steady: false,
        component: all.text(episode.hits[0].component).to_owned(),
        suspect: Suspect::new("", ""),
        lesser_suspects: Vec::new(),
        severity,
        impact: Impact::Waited(growth * requests as i64),
        title: String::new(),
        explanation: String::new(),
        advice: "",
        records,
        episode,
    }
}

fn in_component<'r>(all: &Requests, episode: Episode<'r>) -> Change<'r> {
    let Growth { slow, usual } = Growth::of(all, &episode, Measure::Own);
    let name = episode.culprit(all);
    let title = format!(
        "{name} was slow for {}: {} spent about {slow} in it, where {usual} is usual.",
        episode.span().length(),
        episode.share(all),
    );
    // A log line has the time of a whole request, also what a database took of it.
    let (cause, meaning) = match episode.hits[0].basis {
        Basis::TimedLine => (
            "own-or-untraced-time",
            "The time was spent in it, or in something that it calls and that logs no request ids.",
        ),
        _ => ("own-time", "This is its own time, without that of the components that it calls."),
    };
    Change {
        cause,
        title,
        explanation: format!("{meaning}{}", episode.operation(all)),
        suspect: Suspect::new(name, format!("Its own time grew from {usual} to {slow}.")),
        advice: "Open a slow request to see which step grew. Check the component's processor, \
                 memory, locks and database.",
        ..draft(all, episode, Measure::Own)
    }
}

/// `slow_caller` is to blame, if there is one.
fn on_the_way<'r>(all: &Requests, episode: Episode<'r>, slow_caller: Option<Name>) -> Change<'r> {
    let Growth { slow, usual } = Growth::of(all, &episode, Measure::Gap);
    let callee = episode.culprit(all);
    let (name, direction) = match slow_caller {
        Some(caller) => (all.text(caller), "from"),
        None => (callee, "to"),
    };
    let title = format!(
        "Calls {direction} {name} were delayed for {}: {} lost about {slow} on the way, where \
         {usual} is usual.",
        episode.span().length(),
        episode.share(all),
    );
    let other_end = match slow_caller {
        Some(_) => Some(callee),
        None => all.caller_of(episode.hits[0]).map(|caller| all.text(caller)),
    };
    let other_end =
        other_end.map(|name| Suspect::new(name, "It is at the other end of the calls."));
    let mut change = Change {
        cause: "on-the-way",
        title,
        explanation: format!(
            "Callers waited that much longer than {callee} says it worked. The time went to the \
             network, or to a queue before the request was taken up."
        ),
        suspect: Suspect::new(name, format!("The way {direction} it grew from {usual} to {slow}.")),
        lesser_suspects: Vec::from_iter(other_end),
        advice: "Check the network of its host or pod, its proxy, and whether its workers or \
                 connections were all busy.",
        ..draft(all, episode, Measure::Gap)
    };
    if slow_caller.is_some() {
        name.clone_into(&mut change.component);
    }
    change
}
