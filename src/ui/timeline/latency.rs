//! The lane of operations: each from its start to its end, and the higher the longer it took.

use std::fmt::Write;

use yew::prelude::*;

use super::Spot;
use super::axis::Axis;
use crate::engine::base::time::{Duration, Span};
use crate::engine::base::units::plural;
use crate::engine::systems::kubernetes::phases::Phase;
use crate::engine::systems::latency::{Mark, Marks};
use crate::ui::charts::svg::{self, Rect};

pub const HEIGHT: f64 = 54.0;
const THICKNESS: f64 = 3.0;
/// How many pixels the pointer may miss a mark by.
const REACH: f64 = 4.0;
/// More marks than this are drawn fainter.
const CROWD: usize = 400;

#[derive(Default)]
pub struct Latency {
    pub picture: Html,
    placed: Vec<(Rect, Mark)>,
}

impl Latency {
    pub fn new(axis: Axis, marks: &Marks, top: f64) -> Self {
        let shown = || {
            marks
                .iter()
                .filter(|(_, mark)| axis.span.touches(Span::ending(mark.id.time, mark.duration)))
        };
        let durations = || shown().map(|(_, mark)| mark.duration);
        let Some((fastest, slowest)) = durations().min().zip(durations().max()) else {
            return Self::default();
        };
        let most = (slowest.as_nanos() as f64).log10() + 0.1;
        let least = ((fastest.as_nanos() as f64).log10() - 0.1).clamp(most - 4.0, most - 1.2);
        let y_of = |log: f64| {
            (top + (1.0 - ((log - least) / (most - least)).max(0.0)) * (HEIGHT - 4.0)).floor()
        };

        let (mut placed, mut lines) = (Vec::new(), Phase::ALL.map(|_| String::new()));
        for ((.., phase), mark) in shown() {
            let span = Span::ending(mark.id.time, mark.duration);
            let rect = axis.rect(
                span,
                THICKNESS,
                y_of((mark.duration.as_nanos() as f64).log10()),
                THICKNESS,
            );
            let [x, y, length] = [rect.x, rect.y + 1.0, rect.width].map(|pixels| pixels as u32);
            let _ = write!(lines[*phase as usize], "M{x} {y}h{length}");
            placed.push((rect, *mark));
        }
        let powers = (least.ceil() as i32..=most.floor() as i32).map(|power| {
            let y = y_of(f64::from(power)) + 1.0;
            axis.rule(y, y + 4.0, Duration::nanos(10_f64.powi(power) as i64).to_string())
        });
        let crowd = (placed.len() > CROWD).then_some("crowd");
        // The phases that say least go underneath.
        let lines = lines.into_iter().zip(Phase::ALL).rev();
        let lines =
            lines.map(|(line, phase)| svg::path(classes!("operations", crowd, phase.name()), line));
        Self { picture: powers.chain(lines).collect(), placed }
    }

    pub fn spot(&self, point: (f64, f64)) -> Option<Spot> {
        let near = self.placed.iter().map(|(rect, mark)| (rect.distance_to(point), rect, mark));
        let (_, rect, mark) =
            near.filter(|(distance, ..)| *distance <= REACH).min_by(|a, b| a.0.total_cmp(&b.0))?;
        let others = (mark.count > 1)
            .then(|| format!(", the slowest of {}", plural(mark.count, "operation")));
        let tip = mark.duration.to_string() + &others.unwrap_or_default();
        Some(Spot { rect: *rect, tip, record: Some(mark.id) })
    }
}
