//! Finding the stretches of time in which something happened to far more visits than it usually
//! does. Being slow, failing and skipping a step are all found this way.

use crate::engine::analysis::requests::visits::Visit;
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

impl<'r> Mark<'r> {
    pub fn all(visits: &[&'r Visit], is_hit: &dyn Fn(&Visit) -> bool) -> Vec<Self> {
        visits.iter().map(|visit| Self { visit, is_hit: is_hit(visit) }).collect()
    }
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

pub fn count_hits(marks: &[Mark]) -> usize {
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

/// `series` is in order of time. `peers` gives further marks to compare with, if there is need.
pub fn in_series<'r>(
    series: &[Mark<'r>],
    peers: &dyn Fn() -> Vec<Mark<'r>>,
    least_share: f64,
) -> Vec<Episode<'r>> {
    /// Each is compared with the whole series, and a series with more is mere noise.
    const MOST_STRETCHES: usize = 20;
    let mut stretches = dense_stretches(series, least_share);
    stretches.retain(|(first, last)| count_hits(&series[*first..=*last]) >= LEAST_HITS);
    if stretches.is_empty() {
        return Vec::new();
    }
    stretches.sort_by_cached_key(|(first, last)| std::cmp::Reverse(last - first));
    stretches.truncate(MOST_STRETCHES);
    let peers = peers();
    let all_hits = count_hits(series) + count_hits(&peers);
    let judge = |(first, last)| judge(series, &peers, all_hits, first, last);
    stretches.into_iter().filter_map(judge).collect()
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

/// `all_hits` counts those of `series` and `peers`.
fn judge<'r>(
    series: &[Mark<'r>],
    peers: &[Mark<'r>],
    all_hits: usize,
    first: usize,
    last: usize,
) -> Option<Episode<'r>> {
    let inside = &series[first..=last];
    let others = series.len() - inside.len() + peers.len();
    let hits = count_hits(inside) as f64;
    let other_hits = all_hits as f64 - hits;
    let (count, other_count) = (inside.len() as f64, others as f64);
    if others < LEAST_OTHERS || other_hits / other_count > MOST_USUAL_SHARE {
        return None;
    }

    let overall = (hits + other_hits) / (count + other_count);
    let in_both = surprise(hits / count, overall, count)
        + surprise(other_hits / other_count, overall, other_count);
    let surprise = in_both - (series.len() as f64).ln();
    let is_to_end = series.len() - 1 - last <= MOST_SPARED;
    let needed = if is_to_end { LEAST_SURPRISE } else { SURE_SURPRISE };
    let length = series[last].visit.during.start - series[first].visit.during.start;
    let is_clear = surprise >= needed && length >= LEAST_LENGTH;
    if !is_clear {
        return None;
    }

    let others = series[..first].iter().chain(&series[last + 1..]).chain(peers);
    Some(Episode {
        hits: inside.iter().filter(|mark| mark.is_hit).map(|mark| mark.visit).collect(),
        requests: inside.len(),
        usual: others.filter(|mark| !mark.is_hit).map(|mark| mark.visit).collect(),
        is_from_start: first == 0,
        is_to_end,
        surprise,
    })
}
