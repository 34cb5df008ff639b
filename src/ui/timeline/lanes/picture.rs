//! Drawing the lanes: each has its component's records and errors as bars, over a band for each of
//! its findings, and a mark for each restart.

use yew::prelude::*;

use super::{Lane, Lanes, USUAL_LANES};
use crate::engine::analysis::findings::{Finding, Kind, Severity};
use crate::engine::base::time::Instant;
use crate::engine::base::units::{format_count, plural};
use crate::engine::query::edit;
use crate::engine::query::jobs::Counts;
use crate::engine::session::Scope;
use crate::ui::app::App;
use crate::ui::charts::svg::{self, Point, Rect};
use crate::ui::providers::is_trouble;
use crate::ui::state::Action;
use crate::ui::text::FULL_TIME;
use crate::ui::timeline::Spot;
use crate::ui::timeline::axis::{Axis, LEAST_LEFT};

const LANE_HEIGHT: f64 = 19.0;
const TALLEST_BAR: f64 = 13.0;
/// One error among a million records must still be seen.
const LEAST_SIZE: f64 = 2.0;
const NARROWEST_BAND: f64 = 4.0;
const START_WIDTH: f64 = 1.5;
/// From the middle of a restart's mark to its corners.
const MARK_RADIUS: f64 = 4.5;
// The room for the names. At its narrowest it still holds "fewer" and "99 more".
const NARROWEST_NAMES: f64 = 104.0;
const WIDEST_NAMES: f64 = 210.0;
const NAMES_SHARE_OF_WIDTH: f64 = 0.25;
/// Bold letters are wider than the usual ones.
const NAME_CHARACTER_WIDTH: f64 = 7.5;
const NAME_PADDING: f64 = 16.0;
/// Each click on "more" shows this many times as many lanes.
const MORE_FACTOR: usize = 4;
const TITLES_IN_TIP: usize = 3;

impl Lanes {
    /// The timeline's left margin. It goes by the names of all components, so a search moves no bar
    /// sideways.
    pub fn margin(&self, width: f64) -> f64 {
        if self.shown.is_empty() {
            return LEAST_LEFT;
        }
        let needed = self.longest_name as f64 * NAME_CHARACTER_WIDTH + NAME_PADDING;
        needed.min(width * NAMES_SHARE_OF_WIDTH).clamp(NARROWEST_NAMES, WIDEST_NAMES)
    }
}

pub struct LanePicture<'a> {
    pub lanes: &'a Lanes,
    pub axis: &'a Axis,
    pub scope: &'a Scope,
    pub findings: &'a [Finding],
    pub top: f64,
}

impl LanePicture<'_> {
    pub fn bottom(&self) -> f64 {
        self.top + self.lanes.shown.len() as f64 * LANE_HEIGHT
    }

    /// Each lane, with the room that it has beside its name.
    fn rows(&self) -> impl Iterator<Item = (&Lane, Rect)> {
        self.lanes.shown.iter().enumerate().map(|(number, lane)| {
            let y = self.top + number as f64 * LANE_HEIGHT;
            (lane, self.axis.rect(self.axis.span(), 0.0, y, LANE_HEIGHT))
        })
    }

    /// The worst first.
    fn findings_of(&self, lane: &Lane) -> Vec<&Finding> {
        let is_drawn = |finding: &&Finding| {
            (is_trouble(finding) || finding.kind == Kind::RESTART)
                && finding.components.contains(&lane.component)
                && finding.span.touches(self.axis.span())
                && self.scope.holds(finding)
        };
        self.findings.iter().filter(is_drawn).collect()
    }

    fn band(&self, finding: &Finding, row: Rect) -> Rect {
        self.axis.rect(finding.span, NARROWEST_BAND, row.y + 2.0, row.height - 2.0)
    }

    pub fn draw(&self) -> Html {
        let mut parts = Vec::new();
        for (lane, row) in self.rows() {
            let findings = self.findings_of(lane);
            let y = row.bottom();
            parts.push(html! {
                <g class="lane">
                    { self.bands(&findings, row) }
                    { svg::line("grid", Point { x: row.x, y }, Point { x: row.right(), y }) }
                    { self.bars(lane, row) }
                    { self.restarts(lane, &findings, row) }
                </g>
            });
        }
        Html::from_iter(parts)
    }

    /// A tint for as long as each finding lasted, with a line where it began. Bands of one severity are one path,
    /// so that they get no darker where they overlap.
    fn bands(&self, findings: &[&Finding], row: Rect) -> Html {
        let mut parts = Vec::new();
        for severity in [Severity::Warn, Severity::Error] {
            let mut tints = String::new();
            let mut lines = String::new();
            for finding in findings.iter().filter(|finding| finding.severity == severity) {
                let band = self.band(finding, row);
                band.add_to_path(&mut tints);
                if self.axis.span().contains(finding.span.start) {
                    Rect { width: START_WIDTH, ..band }.add_to_path(&mut lines);
                }
            }
            if !tints.is_empty() {
                let level = severity.level().name();
                parts.push(svg::path(classes!("band", level), tints));
                parts.push(svg::path(level, lines));
            }
        }
        Html::from_iter(parts)
    }

    /// Each lane has a scale of its own, so that a quiet component is read beside a busy one.
    fn bars(&self, lane: &Lane, row: Rect) -> Html {
        let Some(all) = &self.lanes.counts else { return Html::default() };
        let Some(counts) = all.by_component.get(&lane.component) else { return Html::default() };
        let greatest = counts.iter().map(|counts| counts.records).max().unwrap_or(0) as f64;
        let mut records = String::new();
        let mut errors = String::new();
        for (bucket, counts) in counts.iter().enumerate() {
            let span = all.buckets.span(bucket);
            if !span.touches(self.axis.span()) {
                continue;
            }
            let column = self.axis.rect(span, LEAST_SIZE, row.y, row.height);
            let width = (column.width - 1.0).max(1.0);
            for (count, path) in [(counts.records, &mut records), (counts.errors, &mut errors)] {
                if count > 0 {
                    // The root keeps a burst at start-up from flattening all that follows.
                    let height = LEAST_SIZE.max((count as f64 / greatest).sqrt() * TALLEST_BAR);
                    Rect { x: column.x, y: row.bottom() - height, width, height }.add_to_path(path);
                }
            }
        }
        html! { <>{ svg::path("volume", records) }{ svg::path("errors error", errors) }</> }
    }

    fn restarts(&self, lane: &Lane, findings: &[&Finding], row: Rect) -> Html {
        let logged = findings.iter().filter(|finding| finding.kind == Kind::RESTART);
        let mut times = self.container_restarts(lane);
        times.extend(logged.map(|finding| finding.span.start));
        times.retain(|time| self.axis.span().contains(*time));
        let y = row.y + row.height / 2.0;
        let mark =
            |time| svg::diamond("restart", Point { x: self.axis.x_of(time), y }, MARK_RADIUS);
        times.into_iter().map(mark).collect()
    }

    /// The middle of each bucket that has any.
    fn container_restarts(&self, lane: &Lane) -> Vec<Instant> {
        let Some(all) = &self.lanes.counts else { return Vec::new() };
        let Some(counts) = all.container_restarts.get(&lane.component) else { return Vec::new() };
        let mut times = Vec::new();
        for (bucket, counts) in counts.iter().enumerate() {
            let span = all.buckets.span(bucket);
            if counts.records > 0 && span.touches(self.axis.span()) {
                times.push(span.intersection(self.axis.span()).time_at(0.5));
            }
        }
        times
    }

    /// The names are buttons that lie over the picture, where the keyboard reaches them.
    pub fn names(&self, app: &App) -> Html {
        let mut names = Vec::new();
        for (lane, row) in self.rows() {
            let query = edit::one_of("@component", [lane.component.as_str()].into_iter());
            let level = lane.severity.map(|severity| severity.level().name());
            let health = if level.is_some() { ", which is not well" } else { "" };
            names.push(html! {
                <button
                    class={classes!("link", "lane-name", level)}
                    style={Rect { x: 0.0, width: self.axis.left, ..row }.style()}
                    data-tip={format!("Show the records of {}{health}", lane.component)}
                    onclick={app.show_on_click(&query, self.scope.range)}
                >
                    { &lane.component }
                </button>
            });
        }
        Html::from_iter(names)
    }

    /// Says how many components have no lane, and shows more of them or fewer.
    pub fn more_and_fewer(&self, app: &App) -> Html {
        let Lanes { shown, left_out, is_count_cut, .. } = self.lanes;
        if shown.is_empty() {
            return Html::default();
        }
        let more = app.on_click(Action::SetLanes(shown.len() * MORE_FACTOR));
        let fewer = app.on_click(Action::SetLanes(USUAL_LANES));
        let at_least = if *is_count_cut { "+" } else { "" };
        html! {
            <span class="more-lanes" style={format!("width:{}px", self.axis.left)}>
                if shown.len() > USUAL_LANES {
                    <button class="link" onclick={fewer}>{ "fewer" }</button>
                }
                if *left_out > 0 {
                    <button class="link" data-tip="Show more components" onclick={more}>
                        { format!("{}{at_least} more", format_count(*left_out as u64)) }
                    </button>
                }
            </span>
        }
    }

    pub fn spot(&self, point: Point) -> Option<Spot> {
        let (lane, row) = self.rows().find(|(_, row)| row.distance_to(point) == 0.0)?;
        if self.axis.is_on_break(point.x) {
            return None;
        }
        let all = self.lanes.counts.as_ref()?;
        let bucket = all.buckets.of(self.axis.time_at(point.x))?;
        let span = all.buckets.span(bucket);
        let counts = all.by_component.get(&lane.component).map(|counts| counts[bucket]);
        let Counts { records, errors } = counts.unwrap_or_default();

        let start = self.axis.zone.format(span.start, FULL_TIME);
        let mut lines = vec![
            format!("{}, {start} + {}", lane.component, span.length()),
            format!("{}, {}", plural(records, "record"), plural(errors, "error")),
        ];
        let is_near = |time: &Instant| (self.axis.x_of(*time) - point.x).abs() <= MARK_RADIUS;
        if self.container_restarts(lane).iter().any(is_near) {
            lines.push("A container ended here, and has been restarted.".to_owned());
        }
        let mut findings = self.findings_of(lane);
        findings.retain(|finding| self.band(finding, row).distance_to(point) <= MARK_RADIUS);
        lines.extend(findings.iter().take(TITLES_IN_TIP).map(|finding| finding.title.clone()));
        if findings.len() > TITLES_IN_TIP {
            lines.push(format!("and {} more", findings.len() - TITLES_IN_TIP));
        }
        let rect = self.axis.rect(span, LEAST_SIZE, row.y, row.height);
        Some(Spot { rect, tip: lines.join("\n"), record: None })
    }
}
