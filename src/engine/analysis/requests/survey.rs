//! All requests in outline: the notable ones, and the traffic between components.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::entry::Name;
use super::sample::{Sample, Sampling};
use super::tree::Basis;
use super::visits::{Request, Requests, Visit};
use crate::engine::base::RecordId;
use crate::engine::base::time::{Duration, Span};
use crate::engine::index::Task;

const MOST_LISTED: usize = 50;
/// More cannot be told apart in a drawing.
const MOST_EDGES: usize = 150;

/// One request in a list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listed {
    pub id: String,
    /// That of its first step.
    pub record: RecordId,
    pub during: Span,
    /// Where it came in, and what it asked for.
    pub component: String,
    pub operation: String,
    pub records: usize,
    /// The component with the most own time.
    pub slowest: String,
    /// The component in which its error began, and that error. They are empty if it has none.
    pub origin: String,
    pub error: String,
}

/// Some requests, and how many such there are.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    pub count: usize,
    pub first: Vec<Listed>,
}

/// The calls of one edge that are in the sample.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Traffic {
    pub calls: u64,
    /// An estimate for all calls, in the sample or not.
    pub per_second: f64,
    pub errors: u64,
    /// How long the caller waited: the median and the 95th percentile.
    pub latency: Option<(Duration, Duration)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edge {
    /// Empty where requests come in from outside.
    pub caller: String,
    pub callee: String,
    pub inside: Traffic,
    /// Before and after the range.
    pub outside: Traffic,
}

/// Without a range, everything is inside it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Survey {
    /// Only one request in so many was looked at, inside the range and outside it.
    pub one_in: u64,
    pub one_in_outside: u64,
    pub slowest: Listing,
    /// These two have the earliest first.
    pub failed: Listing,
    pub unfinished: Listing,
    /// The busiest first.
    pub edges: Vec<Edge>,
    pub edges_left_out: usize,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct TakeSurvey {
    pub sample: Sample,
    pub range: Option<Span>,
    /// The time that the logs cover.
    pub whole: Option<Span>,
}

impl Task for TakeSurvey {
    type Output = Survey;

    fn compute(self) -> Survey {
        let all = Requests::of(self.sample);
        let Some(whole) = self.whole else { return Survey::default() };
        let (one_in, one_in_outside) = (all.sampling.one_in_range(), all.sampling.one_in);
        let mut inside = Vec::new();
        let mut outside = Vec::new();
        for request in all.requests.iter().filter(|request| request.is_match) {
            if self.range.is_none_or(|range| range.touches(request.during)) {
                inside.push(request);
            } else if Sampling::keeps(one_in_outside, request.id) {
                outside.push(request);
            }
        }
        let length = self.range.map_or(whole, |range| range.intersection(whole)).length();
        let mut edges = edges(
            &all,
            &Period { requests: &inside, length, one_in },
            &Period { requests: &outside, length: whole.length() - length, one_in: one_in_outside },
        );
        let edges_left_out = edges.len().saturating_sub(MOST_EDGES);
        edges.truncate(MOST_EDGES);

        sort_by(&mut inside, &|request| request.during.start.as_nanos());
        let failed = listing(&all, &inside, &|request| origin(&all, request).is_some());
        let unfinished = listing(&all, &inside, &|request| request.is_unfinished);
        sort_by(&mut inside, &|request| (-request.during.length()).as_nanos());
        let slowest = listing(&all, &inside, &|_| true);
        Survey { one_in, one_in_outside, slowest, failed, unfinished, edges, edges_left_out }
    }
}

fn sort_by(requests: &mut [&Request], key: &dyn Fn(&Request) -> i64) {
    requests.sort_by_key(|request| key(request));
}

/// The visit in which the first error of `request` began.
fn origin<'a>(all: &'a Requests, request: &Request) -> Option<&'a Visit> {
    let visits = all.visits[request.visits.clone()].iter();
    visits.filter(|visit| !visit.own_errors().is_empty()).min_by_key(|visit| visit.during.end)
}

fn listing(all: &Requests, requests: &[&Request], test: &dyn Fn(&Request) -> bool) -> Listing {
    let passing = requests.iter().filter(|request| test(request));
    Listing {
        count: passing.clone().count(),
        first: passing.take(MOST_LISTED).map(|request| listed(all, request)).collect(),
    }
}

fn listed(all: &Requests, request: &Request) -> Listed {
    let visits = &all.visits[request.visits.clone()];
    // A gateway may call every operation `/*`.
    let is_named = |visit: &&Visit| all.text(visit.operation).contains(char::is_alphabetic);
    let first = &visits[0];
    let named = visits.iter().find(is_named).unwrap_or(first);
    let text = |name: Name| all.text(name).to_owned();
    let spent = |visit: &&Visit| Some(visit.own? + visit.gap.unwrap_or_default());
    let slowest = visits.iter().filter(|visit| visit.own.is_some()).max_by_key(spent);
    let origin = origin(all, request);
    Listed {
        id: text(request.id),
        record: all.entries[first.record].pointer.id,
        during: request.during,
        component: text(first.component),
        operation: text(named.operation),
        records: request.records,
        slowest: text(slowest.map_or(Name::NONE, |visit| visit.component)),
        origin: text(origin.map_or(Name::NONE, |visit| visit.component)),
        error: text(origin.map_or(Name::NONE, |visit| all.entries[visit.errors[0]].quote)),
    }
}

struct Period<'a> {
    requests: &'a [&'a Request],
    length: Duration,
    one_in: u64,
}

impl Period<'_> {
    /// By caller and callee.
    fn traffic(&self, all: &Requests) -> BTreeMap<(Name, Name), Traffic> {
        let mut by_edge = BTreeMap::<_, Vec<&Visit>>::new();
        for request in self.requests {
            for (place, visit) in all.visits[request.visits.clone()].iter().enumerate() {
                // A request comes in once. Of a later visit without a caller, that is not known.
                let from_outside = (place == 0).then_some(Name::NONE);
                if let Some(caller) = all.caller_of(visit).or(from_outside) {
                    by_edge.entry((caller, visit.component)).or_default().push(visit);
                }
            }
        }
        by_edge.into_iter().map(|(edge, visits)| (edge, self.traffic_of(&visits))).collect()
    }

    fn traffic_of(&self, visits: &[&Visit]) -> Traffic {
        let timed = visits.iter().filter(|visit| visit.basis != Basis::Lines);
        let mut waits: Vec<Duration> =
            timed.map(|visit| visit.during.length() + visit.gap.unwrap_or_default()).collect();
        waits.sort_unstable();
        let percentile = |percent: usize| waits[(waits.len() * percent).div_ceil(100) - 1];
        let calls = visits.len() as u64;
        let seconds = (self.length.as_millis_f64() / 1000.0).max(0.001);
        Traffic {
            calls,
            per_second: (calls * self.one_in) as f64 / seconds,
            errors: visits.iter().filter(|visit| !visit.errors.is_empty()).count() as u64,
            latency: (!waits.is_empty()).then(|| (percentile(50), percentile(95))),
        }
    }
}

fn edges(all: &Requests, inside: &Period, outside: &Period) -> Vec<Edge> {
    let mut inside = inside.traffic(all);
    let outside = outside.traffic(all);
    for edge in outside.keys() {
        inside.entry(*edge).or_default();
    }
    let mut edges = Vec::new();
    for ((caller, callee), traffic) in inside {
        edges.push(Edge {
            caller: all.text(caller).to_owned(),
            callee: all.text(callee).to_owned(),
            inside: traffic,
            outside: outside.get(&(caller, callee)).copied().unwrap_or_default(),
        });
    }
    edges.sort_by_key(|edge| Reverse((edge.inside.calls, edge.outside.calls)));
    edges
}
