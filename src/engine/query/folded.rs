//! A scale of time from which the long gaps without records are left out.
//!
//! Logs of a few minutes that are months apart would otherwise be slivers. Each stretch between two
//! gaps has a scale of its own, so that a short one can be read beside a long one.

use serde::{Deserialize, Serialize};

use super::jobs::{BucketSeries, Buckets, Period, SHORTEST_GAP};
use crate::engine::base::time::{Duration, Instant, SECOND, Span};

/// More stretches than these gaps make would have no room for their dates.
const MOST_FOLDS: usize = 7;
/// A gap is folded only if it is this many times as long as all the time that is left to draw.
const LEAST_GAP_TO_REST: f64 = 2.0;
/// The share of the width that stands for a gap.
const BREAK_WIDTH: f64 = 0.014;
/// A stray record's stretch is at least this wide, as a share of the widest.
const NARROWEST: f64 = 0.05;
/// A stretch is longer than its records by this part of itself, so that none lies on a break.
const MARGIN_DIVISOR: i64 = 50;
/// With fewer, a bucket could reach across a gap.
const FEWEST_BUCKETS: usize = 3;

/// Some time that is drawn to one scale. Its edges run from 0 at the left to 1 at the right.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stretch {
    pub span: Span,
    pub left: f64,
    pub right: f64,
}

impl Stretch {
    fn fraction_of(self, time: Instant) -> f64 {
        self.left + self.span.fraction_of(time).clamp(0.0, 1.0) * (self.right - self.left)
    }

    fn time_at(self, fraction: f64) -> Instant {
        let within = (fraction - self.left) / (self.right - self.left);
        self.span.time_at(within.clamp(0.0, 1.0))
    }

    fn rounded(self) -> Self {
        const STEPS: usize = 200;
        let steps = Buckets::over(self.span, STEPS);
        let span = Span::new(steps.start, steps.span(steps.count - 1).end);
        let round = |edge: f64| (edge * STEPS as f64).round() / STEPS as f64;
        Self { span, left: round(self.left), right: round(self.right) }
    }

    /// The gap between this stretch and the `next`.
    fn gap_before(self, next: Self) -> Self {
        let span = Span::new(self.span.end, next.span.start);
        Self { span, left: self.right, right: next.left }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FoldedTime {
    span: Span,
    /// In order, and never none.
    stretches: Vec<Stretch>,
}

impl FoldedTime {
    pub fn unfolded(span: Span) -> Self {
        Self { span, stretches: vec![Stretch { span, left: 0.0, right: 1.0 }] }
    }

    /// `periods` must hold every record in `span`.
    pub fn new(span: Span, periods: &[Period]) -> Self {
        let periods = within(span, periods);
        let Some(least_gap) = shortest_gap_to_fold(span, &Period::gaps(&periods)) else {
            return Self::unfolded(span);
        };
        let periods = Period::joined(periods, least_gap);

        let weights = weights(&periods);
        let breaks = BREAK_WIDTH * (periods.len() - 1) as f64;
        let width_per_weight = (1.0 - breaks) / weights.iter().sum::<f64>();
        let mut stretches = Vec::new();
        let mut left = 0.0;
        for (period, weight) in periods.iter().zip(weights) {
            let margin = SECOND.max(period.span.length() / MARGIN_DIVISOR);
            let span = period.span.widened(margin).intersection(span);
            let right = left + weight * width_per_weight;
            stretches.push(Stretch { span, left, right });
            left = right + BREAK_WIDTH;
        }
        Self { span, stretches }
    }

    /// Nearly the same scale, but one that stays the same while a log grows a little.
    pub fn rounded(&self) -> Self {
        let stretches = self.stretches.iter().map(|stretch| stretch.rounded()).collect::<Vec<_>>();
        let span = stretches.iter().map(|stretch| stretch.span).fold(self.span, Span::union);
        Self { span, stretches }
    }

    pub fn span(&self) -> Span {
        self.span
    }

    pub fn stretches(&self) -> &[Stretch] {
        &self.stretches
    }

    pub fn gaps(&self) -> impl Iterator<Item = Stretch> {
        self.stretches.windows(2).map(|pair| pair[0].gap_before(pair[1]))
    }

    /// Where `time` lies, from 0 to 1. A time outside the span lies at its edge.
    pub fn fraction_of(&self, time: Instant) -> f64 {
        let mut before: Option<Stretch> = None;
        for stretch in &self.stretches {
            if time < stretch.span.start
                && let Some(before) = before
            {
                return before.gap_before(*stretch).fraction_of(time);
            }
            if time <= stretch.span.end {
                return stretch.fraction_of(time);
            }
            before = Some(*stretch);
        }
        1.0
    }

    /// On a break, it is the nearer end of the gap.
    pub fn time_at(&self, fraction: f64) -> Instant {
        let reaches = |stretch: &&Stretch| fraction < stretch.right + BREAK_WIDTH / 2.0;
        match self.stretches.iter().find(reaches) {
            Some(stretch) => stretch.time_at(fraction),
            None => self.span.end,
        }
    }

    /// About `at_most` buckets, which each stretch shares in by its width.
    pub fn buckets(&self, at_most: usize) -> BucketSeries {
        let mut series = Vec::new();
        for Stretch { span, left, right } in &self.stretches {
            let count = ((right - left) * at_most as f64) as usize;
            series.push(Buckets::over(*span, count.max(FEWEST_BUCKETS)));
        }
        BucketSeries(series)
    }
}

/// The parts of `periods` in `span`, joined. The ends of the span count too, so that all of it is
/// drawn.
fn within(span: Span, periods: &[Period]) -> Vec<Period> {
    let mut inside = Vec::new();
    for end in [span.start, span.end] {
        inside.push(Period { span: Span::at(end), records: 0 });
    }
    for period in periods.iter().filter(|period| period.span.touches(span)) {
        inside.push(Period { span: period.span.intersection(span), ..*period });
    }
    Period::joined(inside, SHORTEST_GAP)
}

/// `gaps` has the longest first. As many are folded as would each dwarf what is left.
fn shortest_gap_to_fold(span: Span, gaps: &[Duration]) -> Option<Duration> {
    let mut shortest = None;
    let mut rest = span.length();
    for gap in gaps.iter().take(MOST_FOLDS) {
        rest -= *gap;
        if gap.ratio(rest.max(SECOND)) > LEAST_GAP_TO_REST {
            shortest = Some(*gap);
        }
    }
    shortest
}

/// More records get more room, but by the cube root, so that a small log is still read.
fn weights(periods: &[Period]) -> Vec<f64> {
    let weight = |period: &Period| (period.records as f64).cbrt();
    let greatest = periods.iter().map(weight).fold(1.0, f64::max);
    periods.iter().map(|period| weight(period).max(greatest * NARROWEST)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn minute(number: i64) -> Instant {
        Instant::EPOCH + Duration::minutes(number)
    }

    /// Each period is its first and last minute.
    fn fold(periods: &[(i64, i64)]) -> FoldedTime {
        let period = |&(from, to)| Period { span: Span::new(minute(from), minute(to)), records: 9 };
        let periods: Vec<Period> = periods.iter().map(period).collect();
        let span = periods.iter().map(|period| period.span).reduce(Span::union).unwrap();
        FoldedTime::new(span, &periods)
    }

    #[test]
    fn only_gaps_that_dwarf_the_rest_are_folded() {
        let stretches = |periods: &[(i64, i64)]| fold(periods).stretches().len();
        assert_eq!(stretches(&[(0, 1), (9, 10)]), 1, "a pause");
        assert_eq!(stretches(&[(0, 60), (120, 180)]), 1, "a silence");
        assert_eq!(stretches(&[(0, 5), (3, 9), (900, 905)]), 2);
        assert_eq!(stretches(&[(0, 5), (600, 605), (900_000, 900_005)]), 3);
        let nightly: Vec<_> = (0..30).map(|day| (day * 1440, day * 1440 + 5)).collect();
        assert_eq!(stretches(&nightly), 1, "a rhythm");
    }

    #[test]
    fn a_rounded_scale_outlasts_some_growth() {
        let (before, after) = (fold(&[(0, 5), (9000, 9601)]), fold(&[(0, 5), (9000, 9602)]));
        assert_ne!(before, after);
        assert_eq!(before.rounded(), after.rounded());
        let place = |scale: FoldedTime| scale.fraction_of(minute(9300));
        assert!((place(after.rounded()) - place(after)).abs() < 0.02);
    }

    #[test]
    fn places_and_times_agree_and_every_record_has_a_bucket() {
        let folded = fold(&[(0, 0), (600, 605), (900_000, 900_200)]);
        let buckets = folded.buckets(200);
        let mut last = -1.0;
        for time in [0, 600, 603, 605, 900_000, 900_199].map(minute) {
            let fraction = folded.fraction_of(time);
            assert!(fraction > last && fraction <= 1.0);
            assert!(folded.time_at(fraction).distance(time) < Duration::millis(1));
            assert!(buckets.span(buckets.of(time).unwrap()).contains(time));
            last = fraction;
        }
        for gap in folded.gaps() {
            assert_eq!(folded.time_at(gap.left + 0.001), gap.span.start);
            assert_eq!(folded.time_at(gap.right - 0.001), gap.span.end);
        }
    }
}
