//! The lane of records, as bars stacked by level.

use yew::prelude::*;

use super::Spot;
use super::axis::{Axis, LEFT};
use crate::engine::base::level::{Level, LevelCounts};
use crate::engine::base::units::format_count;
use crate::engine::query::jobs::{Buckets, Levels};
use crate::ui::charts::svg::{self, Rect};
use crate::ui::widgets::level_class;

pub const HEIGHT: f64 = 58.0;

#[derive(Default, PartialEq)]
pub struct Volume {
    pub buckets: Buckets,
    pub counts: Levels,
}

/// The codes of the levels that occur and their counts, the worst first.
fn present(levels: &LevelCounts) -> impl Iterator<Item = (usize, u64)> {
    levels.iter().copied().enumerate().rev().filter(|(_, count)| *count > 0)
}

impl Volume {
    fn column(&self, axis: Axis, bucket: usize) -> Rect {
        axis.rect(self.buckets.span(bucket), 2.0, 0.0, HEIGHT)
    }

    pub fn draw(&self, axis: Axis) -> Html {
        let tallest = self
            .counts
            .by_bucket
            .iter()
            .map(|levels| levels.iter().sum::<u64>())
            .max()
            .unwrap_or(0);
        let mut shapes = LevelCounts::default().map(|_| String::new());
        for bucket in (0..self.counts.by_bucket.len())
            .filter(|bucket| self.buckets.span(*bucket).touches(axis.span))
        {
            let (column, mut top) = (self.column(axis, bucket), HEIGHT);
            for (code, count) in present(&self.counts.by_bucket[bucket]) {
                // One error among a million records must still be seen.
                let height = (count as f64 / tallest as f64 * (HEIGHT - 6.0)).max(2.0);
                top -= height;
                Rect { y: top, height, width: (column.width - 1.0).max(1.0), ..column }
                    .trace(&mut shapes[code]);
            }
        }
        let bars = shapes
            .into_iter()
            .zip(0..)
            .map(|(shape, code)| svg::path(level_class(Level::from_code(code)), shape));
        bars.chain([axis.rule(HEIGHT, 13.0, svg::short(tallest as f64))]).collect()
    }

    pub fn spot(&self, axis: Axis, (x, y): (f64, f64)) -> Option<Spot> {
        let bucket = self.buckets.of(axis.time_at(x)).filter(|_| x >= LEFT && y <= HEIGHT)?;
        let line = |(code, count)| {
            format!(
                "\n{} {}",
                format_count(count),
                Level::from_code(code as u8).map_or("without a level", Level::name)
            )
        };
        let lines: String = present(self.counts.by_bucket.get(bucket)?).map(line).collect();
        let start = axis.zone.format(self.buckets.span(bucket).start, "%Y-%m-%d %H:%M:%S%.f");
        let tip = format!("{start} + {}{lines}", self.buckets.step);
        (!lines.is_empty()).then(|| Spot { rect: self.column(axis, bucket), tip, record: None })
    }
}
