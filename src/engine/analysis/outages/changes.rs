//! What is usual in a log, and what departs from that.
//!
//! A complaint is usual if its records are spread over the whole time of the logs, however many
//! they are. It is a change where more of them fall together than chance would put there.

use super::exposure::{Exposure, Load};
use crate::engine::analysis::complaints::{Complaint, Tally};
use crate::engine::analysis::signals::Scale;
use crate::engine::analysis::significance::surprise;
use crate::engine::base::time::{Duration, SECOND, Span};

// Surprise is the natural logarithm of the odds against chance.
/// A log has many complaints, and each has many moments at which it could be a false alarm.
const ALARMING: f64 = 11.0;
/// At a time that is already known to be one of trouble.
const TELLING: f64 = 5.0;

const LEAST_RECORDS: u64 = 3;
/// A smaller rise is a change of load.
const TIMES_USUAL: f64 = 3.0;
/// A burst ends with a pause of so many buckets. The longer one is for complaints that are rare
/// even while they last.
const PAUSES: [i64; 2] = [2, 12];
/// A dense burst has so many records in the time of one such pause.
const DENSITY: i64 = 6;
/// Load is counted by whole buckets, which makes a short burst look less than it is.
const LOAD_ALLOWANCE: f64 = 1.5;

/// The records of one complaint in one stretch of time.
#[derive(Clone, Copy)]
pub struct Change<'f> {
    pub complaint: &'f Complaint,
    pub tally: Tally,
}

/// So many records of a complaint, in so much exposure.
#[derive(Clone, Copy)]
struct Sample {
    count: u64,
    exposure: Exposure,
}

impl Sample {
    fn without(self, part: Self) -> Self {
        Self {
            count: self.count.saturating_sub(part.count),
            exposure: self.exposure - part.exposure,
        }
    }

    /// How surprising it is beside `rest`, by time and by load, whichever is less.
    fn excess_over(self, rest: Self) -> f64 {
        let excess = |own: f64, other: f64| {
            let is_raised = self.count as f64 * other >= rest.count as f64 * own * TIMES_USUAL;
            let all = (self.count + rest.count) as f64;
            if other > 0.0 && is_raised {
                surprise(self.count as f64 / all, own / (own + other), all)
            } else {
                0.0
            }
        };
        let by_time =
            excess(self.exposure.time.as_millis_f64(), rest.exposure.time.as_millis_f64());
        // A fault adds its own records to the load.
        let load = |sample: Self| {
            Some(sample.exposure.records?.saturating_sub(sample.count).max(1) as f64)
        };
        match (load(self), load(rest)) {
            (Some(own), Some(other)) => by_time.min(excess(own, other) * LOAD_ALLOWANCE),
            _ => by_time,
        }
    }
}

/// A complaint with its bursts, and with how often it comes apart from those.
pub struct History<'f, 'l> {
    pub complaint: &'f Complaint,
    pub bursts: Vec<Tally>,
    load: &'l Load,
    calm: Sample,
}

impl<'f, 'l> History<'f, 'l> {
    /// `step` is the length of its buckets.
    pub fn of(complaint: &'f Complaint, load: &'l Load, step: Duration) -> Self {
        let calm = Sample { count: complaint.count(), exposure: load.total };
        let mut history = Self { complaint, bursts: Vec::new(), load, calm };
        for pause in PAUSES {
            if history.bursts.is_empty() {
                history.find_bursts(step * pause, load.total.time / step);
            }
        }
        history
    }

    fn sample(&self, tally: &Tally) -> Sample {
        Sample { count: tally.count, exposure: self.load.during(tally.ends.span()) }
    }

    fn find_bursts(&mut self, pause: Duration, buckets: i64) {
        let least = usual_count(self.complaint, buckets) * TIMES_USUAL;
        let raised = self.complaint.tallies.values().filter(|tally| tally.count as f64 > least);
        let raised: Vec<&Tally> = raised.collect();
        let stretches = raised.chunk_by(|a, b| b.ends.span().start - a.ends.span().end <= pause);
        let mut candidates: Vec<Tally> =
            stretches.filter_map(|part| sum(part.iter().copied())).collect();
        candidates.retain(|tally| tally.count >= LEAST_RECORDS);

        // The same fault may come several times, so no dense burst is held against another. The
        // chance clusters of a steady complaint are hardly denser than the pause that ends them.
        let is_dense = |one: &Sample| one.exposure.time * DENSITY <= pause * one.count as i64;
        let dense = candidates.iter().map(|tally| self.sample(tally)).filter(is_dense);
        let sparse = dense.fold(self.calm, Sample::without);
        candidates.retain(|tally| {
            let own = self.sample(tally);
            let rest = if is_dense(&own) { sparse } else { sparse.without(own) };
            // It could have come at any of so many moments.
            let moments = self.calm.exposure.time.ratio(own.exposure.time).max(1.0);
            own.excess_over(rest) - moments.ln() >= ALARMING
        });
        self.calm =
            candidates.iter().map(|burst| self.sample(burst)).fold(self.calm, Sample::without);
        self.bursts = candidates;
    }

    /// Its records in `span`, if they are more than its calm times account for.
    pub fn change_during(&self, span: Span) -> Option<Change<'f>> {
        let is_inside = |tally: &&Tally| tally.ends.span().touches(span);
        let tally = sum(self.complaint.tallies.values().filter(is_inside))?;
        let own = Sample {
            count: tally.count,
            exposure: self.load.during(span.union(tally.ends.span())),
        };
        let rest = self.calm.without(own);
        let is_burst = self.bursts.iter().any(|burst| is_inside(&burst));
        // That it never came otherwise says something only if it had the time to.
        let is_new = rest.count == 0 && rest.exposure.time > own.exposure.time;
        let is_change = is_burst || is_new || own.excess_over(rest) >= TELLING;
        is_change.then_some(Change { complaint: self.complaint, tally })
    }

    /// Whether a job that runs at a fixed pace would give its bursts.
    pub fn is_periodic(&self) -> bool {
        let starts: Vec<_> = self.bursts.iter().map(|burst| burst.span.start).collect();
        let pauses: Vec<Duration> = starts.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let [first, _, ..] = pauses[..] else { return false };
        let is_brief = |burst: &Tally| burst.ends.span().length() < first / 8;
        let is_on_time = |pause: &Duration| (*pause - first).abs() <= SECOND.max(first / 20);
        self.bursts.iter().all(is_brief) && pauses.iter().all(is_on_time)
    }
}

fn sum<'t>(tallies: impl Iterator<Item = &'t Tally>) -> Option<Tally> {
    tallies.copied().reduce(|mut sum, tally| {
        sum.merge(&tally);
        sum
    })
}

/// The median count of a bucket, with the empty ones.
fn usual_count(complaint: &Complaint, buckets: i64) -> f64 {
    let mut counts: Vec<u64> = complaint.tallies.values().map(|tally| tally.count).collect();
    counts.sort_unstable();
    let from_top = (buckets / 2) as usize + 1;
    counts.len().checked_sub(from_top).map_or(0.0, |place| counts[place] as f64)
}

/// Whether all that was slow in `span` of a source is so at other times too, as a report or an export
/// is. `histories` are those of that source.
pub fn is_usual_slowness(histories: &[&History], span: Span) -> bool {
    let is_during = |tally: &Tally| tally.span.touches(span);
    let was_slow = |history: &&&History| {
        history
            .complaint
            .tallies
            .values()
            .any(|tally| is_during(tally) && tally.longest >= Scale::NEVER_SLOW)
    };
    let is_usual = |history: &&History| {
        let elsewhere = history.complaint.tallies.values().filter(|tally| !is_during(tally));
        elsewhere.map(|tally| tally.count).sum::<u64>() >= LEAST_RECORDS
            && (history.is_periodic() || !history.bursts.iter().any(is_during))
    };
    let mut slow = histories.iter().filter(was_slow).peekable();
    slow.peek().is_some() && slow.all(is_usual)
}
