//! The lane of operations: each from its start to its end, and the higher the longer it took.

use std::fmt::Write;

use yew::prelude::*;

use super::Spot;
use super::axis::Axis;
use crate::engine::base::time::Duration;
use crate::engine::base::units::plural;
use crate::engine::systems::kubernetes::phases::Phase;
use crate::engine::systems::latency::{Mark, Marks};
use crate::ui::charts::svg::{self, Point, Rect};

pub const HEIGHT: f64 = 54.0;
const THICKNESS: f64 = 3.0;
/// How many pixels the pointer may miss a mark by.
const REACH: f64 = 4.0;
/// More marks than this are drawn fainter.
const CROWD: usize = 400;

/// Heights by the logarithm of a duration. Its ends are powers of ten of nanoseconds.
struct LogScale {
    least: f64,
    most: f64,
    top: f64,
}

impl LogScale {
    /// Room above the slowest mark and below the fastest.
    const MARGIN: f64 = 0.1;
    /// More than one power, so that a labelled line always crosses the lane.
    const FEWEST_POWERS: f64 = 1.2;
    /// More would crowd the labels. Faster operations lie on the floor.
    const MOST_POWERS: f64 = 4.0;

    fn new(fastest: Duration, slowest: Duration, top: f64) -> Self {
        let most = power_of(slowest) + Self::MARGIN;
        let least = power_of(fastest) - Self::MARGIN;
        Self { least: least.clamp(most - Self::MOST_POWERS, most - Self::FEWEST_POWERS), most, top }
    }

    fn y_of(&self, power: f64) -> f64 {
        let height = ((power - self.least) / (self.most - self.least)).max(0.0);
        (self.top + (1.0 - height) * (HEIGHT - THICKNESS - 1.0)).floor()
    }

    /// A labelled line at each whole power.
    fn rules(&self, axis: &Axis) -> Vec<Html> {
        let mut rules = Vec::new();
        for power in self.least.ceil() as i32..=self.most.floor() as i32 {
            let y = self.y_of(f64::from(power)) + 1.0;
            let duration = Duration::nanos(10_f64.powi(power) as i64);
            rules.push(axis.rule(y, y + 4.0, duration.to_string()));
        }
        rules
    }
}

fn power_of(duration: Duration) -> f64 {
    (duration.as_nanos() as f64).log10()
}

#[derive(Default)]
pub struct LatencyLane {
    pub picture: Html,
    placed: Vec<(Rect, Mark)>,
}

impl LatencyLane {
    pub fn new(axis: &Axis, marks: &Marks, top: f64) -> Self {
        let shown: Vec<_> =
            marks.iter().filter(|(_, mark)| axis.span().touches(mark.operation())).collect();
        let durations = shown.iter().map(|(_, mark)| mark.duration);
        let (Some(fastest), Some(slowest)) = (durations.clone().min(), durations.max()) else {
            return Self::default();
        };
        let scale = LogScale::new(fastest, slowest, top);

        let mut placed = Vec::new();
        let mut paths = Phase::ALL.map(|_| String::new());
        for (cell, mark) in shown {
            let y = scale.y_of(power_of(mark.duration));
            let rect = axis.rect(mark.operation(), THICKNESS, y, THICKNESS);
            let [x, y, length] = [rect.x, rect.y + 1.0, rect.width].map(|pixels| pixels as u32);
            write!(paths[cell.phase as usize], "M{x} {y}h{length}").ok();
            placed.push((rect, *mark));
        }

        let crowd = (placed.len() > CROWD).then_some("crowd");
        let mut parts = scale.rules(axis);
        // The phases that say least go underneath.
        for (path, phase) in paths.into_iter().zip(Phase::ALL).rev() {
            parts.push(svg::path(classes!("operations", crowd, phase.name()), path));
        }
        Self { picture: Html::from_iter(parts), placed }
    }

    pub fn spot(&self, point: Point) -> Option<Spot> {
        let distance = |(rect, _): &&(Rect, Mark)| rect.distance_to(point);
        let within_reach = self.placed.iter().filter(|placed| distance(placed) <= REACH);
        let (rect, mark) = within_reach.min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        let mut tip = mark.duration.to_string();
        if mark.count > 1 {
            tip += &format!(", the slowest of {}", plural(mark.count, "operation"));
        }
        Some(Spot { rect: *rect, tip, record: Some(mark.id) })
    }
}
