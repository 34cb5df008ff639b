//! Drawing the timeline's lanes.

use std::fmt::Write;

use yew::prelude::*;

use crate::engine::analysis::latency::{Mark, Marks};
use crate::engine::analysis::phases::Phase;
use crate::engine::arrange::Arrange;
use crate::engine::jobs::Buckets;
use crate::engine::level::{Level, LevelCounts};
use crate::engine::time::{Span, Zone, ticks};
use crate::engine::units::{DAY, MICROSECOND, MILLISECOND, format_count, format_duration, plural};
use crate::ui::app::App;
use crate::ui::charts::svg::{self, Rect};
use crate::ui::state::{Action, Tab};
use crate::ui::widgets::{level_class, when};

const LEFT: f64 = 52.0;
const RIGHT: f64 = 12.0;
const VOLUME_HEIGHT: f64 = 58.0;
const LATENCY_HEIGHT: f64 = 54.0;
const FLAG_HEIGHT: f64 = 16.0;
const GAP: f64 = 8.0;
/// So many of the slowest marks can be clicked. The others are drawn as one shape for each colour.
const CLICKABLE_MARKS: usize = 400;

#[derive(Clone, Copy, PartialEq)]
pub struct Axis {
    pub span: Span,
    pub width: f64,
    pub zone: Zone,
}

impl Axis {
    fn x_of(&self, time: i64) -> f64 {
        LEFT + self.span.fraction_of(time).clamp(0.0, 1.0) * (self.width - LEFT - RIGHT)
    }

    fn rect(&self, span: Span, least_width: f64, y: f64, height: f64) -> Rect {
        let x = self.x_of(span.start);
        Rect { x, y, width: (self.x_of(span.end) - x).max(least_width), height }
    }

    /// Rounded outwards, so that the address stays short.
    pub fn span_between(&self, from: f64, to: f64) -> Span {
        let time = |x: f64| self.span.time_at(((x - LEFT) / (self.width - LEFT - RIGHT)).clamp(0.0, 1.0));
        let (start, end) = (time(from), time(to));
        let grain = if end - start > 100 * MILLISECOND { MILLISECOND } else { MICROSECOND };
        Span::new(start - start.rem_euclid(grain), end - end.rem_euclid(grain) + grain)
    }
}

/// `marks` is `None` where no record has a duration, and `Some(None)` while they are being worked out.
pub fn draw(
    app: &App,
    axis: Axis,
    volume: Option<&(Buckets, Vec<LevelCounts>)>,
    marks: Option<Option<&Marks>>,
) -> Html {
    let latency_top = VOLUME_HEIGHT + GAP;
    let flags_top = latency_top + if marks.is_some() { LATENCY_HEIGHT + GAP / 2.0 } else { 0.0 };
    let flags = flags(app, axis, flags_top);
    let bottom = flags_top + if flags.is_empty() { -GAP / 2.0 } else { FLAG_HEIGHT };
    let grid = ticks(axis.span, (axis.width / 130.0) as i64, axis.zone).into_iter().map(|(time, label)| {
        let x = axis.x_of(time);
        Html::from_iter([
            svg::line("grid", (x, 0.0), (x, bottom + 3.0)),
            when(x > LEFT + 20.0 && x < axis.width - 36.0, || svg::text("middle", x, bottom + 14.0, label)),
        ])
    });
    let selected = app
        .state
        .selected
        .filter(|id| axis.span.contains(id.time))
        .map(|id| svg::line("cursor", (axis.x_of(id.time), 0.0), (axis.x_of(id.time), bottom)));
    let layers = [
        grid.collect(),
        svg::text(
            "start",
            8.0,
            bottom + 14.0,
            axis.zone.format(axis.span.start, if axis.span.length() > 300 * DAY { "%Y" } else { "%b %d" }),
        ),
        volume.map(|(buckets, counts)| bars(axis, *buckets, counts)).unwrap_or_default(),
        marks.flatten().map(|marks| operations(app, axis, marks, latency_top)).unwrap_or_default(),
        flags.into_iter().collect(),
        selected.unwrap_or_default(),
    ];
    svg::picture("Records, slow operations and findings over time", axis.width, bottom + 19.0, Html::from_iter(layers))
}

fn bars(axis: Axis, buckets: Buckets, counts: &[LevelCounts]) -> Html {
    let tallest = counts.iter().map(|levels| levels.iter().sum::<u64>()).max().unwrap_or(0).max(1);
    let (mut shapes, mut targets) = (vec![String::new(); 7], Vec::new());
    for (bucket, levels) in counts
        .iter()
        .enumerate()
        .filter(|(bucket, levels)| levels.iter().any(|count| *count > 0) && buckets.span(*bucket).touches(axis.span))
    {
        let column = axis.rect(buckets.span(bucket), 2.0, 0.0, VOLUME_HEIGHT);
        let (mut top, mut tip) = (
            VOLUME_HEIGHT,
            format!(
                "{} + {}",
                axis.zone.format(buckets.span(bucket).start, "%Y-%m-%d %H:%M:%S%.f"),
                format_duration(buckets.step)
            ),
        );
        for (code, count) in levels.iter().enumerate().rev().filter(|(_, count)| **count > 0) {
            // One error among a million records must still be seen.
            let height = (*count as f64 / tallest as f64 * (VOLUME_HEIGHT - 6.0)).max(2.0);
            top -= height;
            Rect { y: top, height, width: (column.width - 1.0).max(1.0), ..column }.trace(&mut shapes[code]);
            let _ = write!(
                tip,
                "\n{} {}",
                format_count(*count),
                Level::from_code(code as u8).map_or("without a level", Level::name)
            );
        }
        targets.push(column.html("target", tip, None));
    }
    let shapes = shapes.into_iter().zip(0..).map(|(shape, code)| svg::path(level_class(Level::from_code(code)), shape));
    let frame = [
        svg::text("end", LEFT - 6.0, 13.0, svg::short(tallest as f64)),
        svg::line("axis", (LEFT, VOLUME_HEIGHT), (axis.width - RIGHT, VOLUME_HEIGHT)),
    ];
    shapes.chain(frame).chain(targets).collect()
}

fn operations(app: &App, axis: Axis, marks: &Marks, top: f64) -> Html {
    let mut marks: Vec<(Phase, &Mark)> = marks
        .iter()
        .map(|((.., phase), mark)| (*phase, mark))
        .filter(|(_, mark)| axis.span.contains(mark.id.time))
        .collect();
    marks.arrange_by_key(|(_, mark)| (std::cmp::Reverse(mark.duration), mark.id));
    let Some(((_, slowest), (_, fastest))) = marks.first().zip(marks.last()) else { return Html::default() };
    let most = (slowest.duration as f64).log10() + 0.1;
    let least = ((fastest.duration as f64).log10() - 0.1).clamp(most - 4.0, most - 1.2);
    let y_of = |log: f64| top + (1.0 - ((log - least) / (most - least)).max(0.0)) * (LATENCY_HEIGHT - 4.0);
    let powers = (least.ceil() as i32..=most.floor() as i32).map(|power| {
        let y = y_of(f64::from(power)) + 1.5;
        Html::from_iter([
            svg::line("grid", (LEFT, y), (axis.width - RIGHT, y)),
            svg::text("end", LEFT - 6.0, y + 3.5, format_duration(10_f64.powi(power) as i64)),
        ])
    });
    let rect = |mark: &Mark| {
        axis.rect(
            Span::new(mark.id.time.saturating_sub(mark.duration), mark.id.time),
            3.0,
            y_of((mark.duration as f64).log10()),
            3.0,
        )
    };
    let (slow, rest) = marks.split_at(marks.len().min(CLICKABLE_MARKS));
    let mut shapes = vec![String::new(); Phase::ALL.len()];
    rest.iter().for_each(|(phase, mark)| rect(mark).trace(&mut shapes[*phase as usize]));
    let clickable = slow.iter().rev().map(|(phase, mark)| {
        let tip = format!(
            "{}{}",
            format_duration(mark.duration),
            if mark.count > 1 {
                format!(", the slowest of {}", plural(mark.count, "operation"))
            } else {
                String::new()
            }
        );
        rect(mark).html(classes!("operation", phase.name()), tip, Some(app.act(Action::Select(Some(mark.id)))))
    });
    powers
        .chain(
            shapes.into_iter().zip(Phase::ALL).map(|(shape, phase)| svg::path(classes!("crowd", phase.name()), shape)),
        )
        .chain(clickable)
        .collect()
}

/// Findings, each labelled where there is room, and notes.
fn flags(app: &App, axis: Axis, top: f64) -> Vec<Html> {
    let findings = app
        .diagnosis
        .iter()
        .flat_map(|diagnosis| &diagnosis.findings)
        .filter(|finding| finding.is_in(&app.scope) && finding.span.touches(axis.span));
    let (mut taken, mut flags, mut labels) = (Vec::<(f64, f64)>::new(), Vec::new(), Vec::new());
    let bar = |span| axis.rect(span, 4.0, top + 2.0, FLAG_HEIGHT - 4.0);
    let bars: Vec<Rect> = findings.clone().map(|finding| bar(finding.span)).collect();
    for (finding, rect) in findings.zip(&bars) {
        let (level, label) = (finding.severity.level().name(), finding.cause.as_ref().unwrap_or(&finding.kind));
        flags.push(rect.html(
            classes!("flag", level),
            format!("{level}: {}", finding.title),
            Some(app.act(Action::Show(finding.query_at_any_time.clone(), Some(crate::ui::tabs::around(finding.span))))),
        ));
        let width = label.len() as f64 * 6.4 + 8.0;
        let is_free = |x: &f64| {
            *x > LEFT
                && x + width < axis.width
                && taken
                    .iter()
                    .copied()
                    .chain(bars.iter().map(|bar| (bar.x, bar.x + bar.width)))
                    .all(|(from, to)| x + width < from || *x > to)
        };
        if let Some(x) = [rect.x + rect.width + 4.0, rect.x - width - 1.0].into_iter().find(is_free) {
            taken.push((x, x + width + 6.0));
            labels.push(svg::text("start", x, top + 12.0, label.clone()));
        }
    }
    flags.reverse();
    let notes = app.state.investigation.notes.iter().filter_map(|note| {
        let span = note.on.span().filter(|span| span.touches(axis.span))?;
        Some(axis.rect(span, 6.0, top - 2.0, 6.0).html(
            "note",
            format!("Note: {}", note.text),
            Some(app.act(Action::Tab(Tab::Notes))),
        ))
    });
    flags.into_iter().chain(labels).chain(notes).collect()
}
