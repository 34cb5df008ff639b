//! The lane of records, as bars stacked by level.

use yew::prelude::*;

use super::Spot;
use super::axis::Axis;
use crate::engine::base::level::{Level, LevelCounts};
use crate::engine::base::units::format_count;
use crate::engine::query::jobs::{BucketSeries, Levels};
use crate::ui::charts::svg::{self, Point, Rect};
use crate::ui::text::FULL_TIME;
use crate::ui::widgets::level_class;

pub const HEIGHT: f64 = 58.0;
const TALLEST_BAR: f64 = HEIGHT - 6.0;
/// One error among a million records must still be seen.
const LEAST_SIZE: f64 = 2.0;

#[derive(Default, PartialEq)]
pub struct VolumeLane {
    pub buckets: BucketSeries,
    pub counts: Levels,
}

/// The levels that occur and their counts, the worst first.
fn present(counts: &LevelCounts) -> impl Iterator<Item = (Option<Level>, u64)> {
    let with_levels =
        counts.iter().enumerate().map(|(code, count)| (Level::from_code(code as u8), *count));
    with_levels.rev().filter(|(_, count)| *count > 0)
}

impl VolumeLane {
    /// The levels that occur in the whole lane and their counts, the worst first.
    pub fn totals(&self) -> Vec<(Option<Level>, u64)> {
        let mut totals = LevelCounts::default();
        for (code, total) in (0..).zip(&mut totals) {
            *total = self.counts.total(Level::from_code(code));
        }
        present(&totals).collect()
    }

    fn column(&self, axis: &Axis, bucket: usize) -> Rect {
        axis.rect(self.buckets.span(bucket), LEAST_SIZE, 0.0, HEIGHT)
    }

    pub fn draw(&self, axis: &Axis) -> Html {
        let totals = self.counts.by_bucket.iter().map(|counts| counts.iter().sum::<u64>());
        let greatest = totals.max().unwrap_or(0) as f64;
        let mut paths = LevelCounts::default().map(|_| String::new());
        for (bucket, counts) in self.counts.by_bucket.iter().enumerate() {
            if !self.buckets.span(bucket).touches(axis.span()) {
                continue;
            }
            let column = self.column(axis, bucket);
            let width = (column.width - 1.0).max(1.0);
            let mut top = HEIGHT;
            for (level, count) in present(counts) {
                let height = LEAST_SIZE.max(count as f64 / greatest * TALLEST_BAR);
                top -= height;
                let path = &mut paths[usize::from(Level::code(level))];
                Rect { x: column.x, y: top, width, height }.add_to_path(path);
            }
        }
        html! {
            <>
                for (code, path) in (0..).zip(paths) {
                    { svg::path(level_class(Level::from_code(code)), path) }
                }
                { axis.rule(HEIGHT, 13.0, svg::short(greatest)) }
            </>
        }
    }

    pub fn spot(&self, axis: &Axis, point: Point) -> Option<Spot> {
        if point.x < axis.left || point.y > HEIGHT || axis.is_on_break(point.x) {
            return None;
        }
        let bucket = self.buckets.of(axis.time_at(point.x))?;
        let mut lines = String::new();
        for (level, count) in present(self.counts.by_bucket.get(bucket)?) {
            let name = level.map_or("without a level", Level::name);
            lines += &format!("\n{} {name}", format_count(count));
        }
        if lines.is_empty() {
            return None;
        }
        let span = self.buckets.span(bucket);
        let start = axis.zone.format(span.start, FULL_TIME);
        let tip = format!("{start} + {}{lines}", span.length());
        Some(Spot { rect: self.column(axis, bucket), tip, record: None })
    }
}
