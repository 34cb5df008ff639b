//! Finding the stretches of time in which something happened to far more visits than it usually
//! does. Being slow, failing and skipping a step are all found this way.

use std::collections::{BTreeMap, BTreeSet};

use crate::engine::analysis::requests::entry::Name;
use crate::engine::analysis::requests::visits::{Requests, Visit};
use crate::engine::analysis::significance::surprise;
use crate::engine::base::time::{Duration, Span};

/// Fewer requests may all have met one pause of the garbage collector.
pub const LEAST_HITS: usize = 5;
/// And so may any number that come within a shorter time.
const LEAST_LENGTH: Duration = Duration::seconds(5);
/// Fewer other visits do not show what is usual.
const LEAST_OTHERS: usize = 5;
/// What happens to a larger share of the other visits is nothing unusual.
const MOST_USUAL_SHARE: f64 = 0.25;
/// Chance makes an episode of this surprise in about one series in 400, once the places where it
/// could start are allowed for.
pub const SURE_SURPRISE: f64 = 6.0;
/// What is still going on may have had no time to become clear, and is told with less.
const LEAST_SURPRISE: f64 = 3.5;
/// What goes on may still spare its last few visits.
const MOST_SPARED: usize = 2;

/// Whether the thing happened to one visit.
#[derive(Clone, Copy)]
pub struct Mark<'r> {
    pub visit: &'r Visit,
    pub is_hit: bool,
}

pub struct Episode<'r> {
    /// In order of time, and one for each request.
    pub hits: Vec<&'r Visit>,
    /// How many requests there were from the first hit to the last.
    pub requests: usize,
    /// The visits that it is compared with, and that were not hit.
    pub usual: Vec<&'r Visit>,
    pub is_from_start: bool,
    pub is_to_end: bool,
    pub surprise: f64,
}

impl Episode<'_> {
    /// From the start of its first hit to that of its last.
    pub fn span(&self) -> Span {
        Span::new(self.hits[0].during.start, self.hits[self.hits.len() - 1].during.start)
    }
}

/// The visits by `key`, each group in order of time.
pub fn grouped<'r>(visits: &[&'r Visit], key: &dyn Fn(&Visit) -> Name) -> Vec<Vec<&'r Visit>> {
    let mut groups = BTreeMap::<Name, Vec<&Visit>>::new();
    for visit in visits {
        groups.entry(key(visit)).or_default().push(visit);
    }
    groups.into_values().collect()
}

/// The episodes in the `marks` of one component: in all of them, or in those of one operation,
/// caller or instance. Of those that overlap, the clearest is kept.
///
/// In an episode, more than `least_share` of the requests are hit.
pub fn in_component<'r>(all: &Requests, marks: &[Mark<'r>], least_share: f64) -> Vec<Episode<'r>> {
    let whole = one_per_request(marks.iter());
    let mut found = in_series(&whole, &[], least_share);
    for part in parts(marks, &|visit| visit.operation) {
        found.extend(in_series(&part, &[], least_share));
    }
    for part in parts(marks, &|visit| all.caller_of(visit).unwrap_or(Name::NONE)) {
        found.extend(in_series(&part, &[], least_share));
    }
    // An instance is also held against its peers, since it may have been bad all along.
    for part in parts(marks, &|visit| visit.instance) {
        let is_peer = |mark: &&Mark| mark.visit.instance != part[0].visit.instance;
        let peers: Vec<Mark> = whole.iter().filter(is_peer).copied().collect();
        found.extend(in_series(&part, &peers, least_share));
    }
    clearest(found)
}

/// The series of each value of `key` that has enough hits. There are none if all have one value.
fn parts<'r>(marks: &[Mark<'r>], key: &dyn Fn(&Visit) -> Name) -> Vec<Vec<Mark<'r>>> {
    let mut parts = BTreeMap::<Name, Vec<&Mark>>::new();
    for mark in marks {
        parts.entry(key(mark.visit)).or_default().push(mark);
    }
    if parts.len() == 1 {
        return Vec::new();
    }
    let series = parts.into_values().map(|part| one_per_request(part.into_iter()));
    series.filter(|series| count_hits(series) >= LEAST_HITS).collect()
}

/// The visits of one request share their fate, so together they are one piece of evidence.
pub fn one_per_request<'m, 'r: 'm>(marks: impl Iterator<Item = &'m Mark<'r>>) -> Vec<Mark<'r>> {
    let mut seen = BTreeSet::new();
    marks.filter(|mark| seen.insert(mark.visit.request)).copied().collect()
}

fn count_hits(marks: &[Mark]) -> usize {
    marks.iter().filter(|mark| mark.is_hit).count()
}

/// Drops each episode that overlaps a clearer one.
pub fn clearest(mut episodes: Vec<Episode>) -> Vec<Episode> {
    episodes.sort_by(|a, b| b.surprise.total_cmp(&a.surprise));
    let mut kept: Vec<Episode> = Vec::new();
    for episode in episodes {
        if !kept.iter().any(|other| other.span().touches(episode.span())) {
            kept.push(episode);
        }
    }
    kept
}

/// `series` is in order of time. `peers` are further marks to compare with.
pub fn in_series<'r>(
    series: &[Mark<'r>],
    peers: &[Mark<'r>],
    least_share: f64,
) -> Vec<Episode<'r>> {
    /// Each is compared with the whole series, and a series with more is mere noise.
    const MOST_STRETCHES: usize = 20;
    let mut stretches = dense_stretches(series, least_share);
    stretches.retain(|(first, last)| count_hits(&series[*first..=*last]) >= LEAST_HITS);
    stretches.sort_by_key(|(first, last)| std::cmp::Reverse(last - first));
    stretches.truncate(MOST_STRETCHES);
    stretches.into_iter().filter_map(|(first, last)| judge(series, peers, first, last)).collect()
}

/// The first and last places of each stretch in which more than `least_share` are hits.
///
/// Each hit adds to a score and each miss takes from it. A stretch starts where the score leaves
/// zero, and ends where it was highest before it fell back.
fn dense_stretches(series: &[Mark], least_share: f64) -> Vec<(usize, usize)> {
    let mut stretches: Vec<(usize, usize)> = Vec::new();
    let mut score = 0.0;
    let mut highest = 0.0;
    for (place, mark) in series.iter().enumerate() {
        if !mark.is_hit {
            score = f64::max(score - least_share, 0.0);
            continue;
        }
        if score == 0.0 {
            stretches.push((place, place));
            highest = 0.0;
        }
        score += 1.0 - least_share;
        if score > highest
            && let Some((_, last)) = stretches.last_mut()
        {
            highest = score;
            *last = place;
        }
    }
    stretches
}

fn judge<'r>(
    series: &[Mark<'r>],
    peers: &[Mark<'r>],
    first: usize,
    last: usize,
) -> Option<Episode<'r>> {
    let inside = &series[first..=last];
    let others = [&series[..first], &series[last + 1..], peers].concat();
    let (hits, other_hits) = (count_hits(inside) as f64, count_hits(&others) as f64);
    let (count, other_count) = (inside.len() as f64, others.len() as f64);
    if others.len() < LEAST_OTHERS || other_hits / other_count > MOST_USUAL_SHARE {
        return None;
    }
    let overall = (hits + other_hits) / (count + other_count);
    let in_both = surprise(hits / count, overall, count)
        + surprise(other_hits / other_count, overall, other_count);
    let visits = |marks: &[Mark<'r>], is_hit: bool| {
        marks.iter().filter(|mark| mark.is_hit == is_hit).map(|mark| mark.visit).collect()
    };
    let episode = Episode {
        hits: visits(inside, true),
        requests: inside.len(),
        usual: visits(&others, false),
        is_from_start: first == 0,
        is_to_end: series.len() - 1 - last <= MOST_SPARED,
        surprise: in_both - (series.len() as f64).ln(),
    };
    let needed = if episode.is_to_end { LEAST_SURPRISE } else { SURE_SURPRISE };
    let is_clear = episode.surprise >= needed && episode.span().length() >= LEAST_LENGTH;
    if is_clear { Some(episode) } else { None }
}
