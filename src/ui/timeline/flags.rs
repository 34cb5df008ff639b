//! The lane of findings and notes.

use std::ops::Range;

use yew::prelude::*;

use super::axis::Axis;
use super::crowd;
use crate::engine::analysis::findings::Finding;
use crate::ui::app::{App, use_app};
use crate::ui::charts::svg::{self, Point, Rect, TextAnchor};
use crate::ui::providers::{is_trouble, use_diagnosis, use_notes, use_scope};
use crate::ui::state::{Action, Tab};
use crate::ui::tabs::around;

pub const HEIGHT: f64 = 16.0;
/// Wide enough to be clicked.
const LEAST_WIDTH: f64 = 6.0;
const NOTE_HEIGHT: f64 = 6.0;
const TICK_SIZE: f64 = 3.0;
/// More flags than this would cover each other and their labels.
const MOST_FLAGS: usize = 20;
// The room between a label and the edge of its flag, inside it and outside.
const PADDING: f64 = 2.0;
const MARGIN: f64 = 4.0;

struct Flag<'a> {
    rect: Rect,
    finding: &'a Finding,
}

#[derive(Properties, PartialEq)]
pub struct FlagsProps {
    pub axis: Axis,
    pub top: f64,
}

#[component]
pub fn Flags(FlagsProps { axis, top }: &FlagsProps) -> Html {
    let app = use_app();
    let scope = use_scope();
    let diagnosis = use_diagnosis();
    let notes = use_notes();

    let mut findings: Vec<&Finding> = diagnosis.findings().iter().collect();
    findings.retain(|finding| scope.holds(finding) && finding.span.touches(axis.span()));
    let strip = axis.rect(axis.span(), 0.0, top + 2.0, HEIGHT - 3.0);
    let mut parts = Vec::new();
    if !findings.is_empty() {
        let at = Point { x: axis.left - 6.0, y: strip.y + 10.0 };
        parts.push(svg::text(TextAnchor::End, at, "findings".to_owned()));
    }
    // Among many, the routine ones make room for the trouble.
    if findings.len() > MOST_FLAGS {
        for routine in findings.extract_if(.., |finding| !is_trouble(finding)) {
            parts.push(routine_tick(&app, axis, routine, strip));
        }
    }
    if findings.len() > MOST_FLAGS {
        parts.push(crowd::draw(&app, axis, &findings, strip));
    } else {
        parts.extend(flags(&app, axis, &findings, strip));
    }

    for placed in notes.iter() {
        if let Some(span) = placed.note.on.span().filter(|span| span.touches(axis.span())) {
            let rect = axis.rect(span, LEAST_WIDTH, top - 2.0, NOTE_HEIGHT);
            let open_notes = app.on_click(Action::OpenTab(Tab::Notes));
            parts.push(rect.html("note", format!("Note: {}", placed.note.text), Some(open_notes)));
        }
    }
    Html::from_iter(parts)
}

/// A small mark under the strip, where the finding starts.
fn routine_tick(app: &App, axis: &Axis, finding: &Finding, strip: Rect) -> Html {
    let x = axis.x_of(finding.span.start);
    let tick = Rect { x, y: strip.bottom(), width: TICK_SIZE, height: TICK_SIZE };
    let show = app.show_on_click(&finding.query_at_any_time, Some(around(finding.span)));
    tick.html("mark info", format!("info: {}", finding.title), Some(show))
}

/// A flag for each finding, from its start to its end.
fn flags(app: &App, axis: &Axis, findings: &[&Finding], strip: Rect) -> Vec<Html> {
    let mut flags = Vec::new();
    for finding in findings {
        let rect = axis.rect(finding.span, LEAST_WIDTH, strip.y, strip.height);
        flags.push(Flag { rect, finding });
    }
    let labels = labels(axis, &flags);

    // Short ones go on top, where they can be seen, and of equals the worst.
    flags.sort_by(|a, b| a.rect.width.total_cmp(&b.rect.width));
    // A routine finding never covers trouble.
    flags.sort_by_cached_key(|flag| !is_trouble(flag.finding));
    let mut parts = Vec::new();
    for Flag { rect, finding } in flags.iter().rev() {
        let level = finding.severity.level().name();
        let tip = format!("{level}: {}", finding.title);
        let show = app.show_on_click(&finding.query_at_any_time, Some(around(finding.span)));
        parts.push(rect.html(classes!("flag", level), tip, Some(show)));
    }
    parts.extend(labels);
    parts
}

/// The worst findings choose their places first. A label for which there is no room is left out.
fn labels(axis: &Axis, flags: &[Flag]) -> Vec<Html> {
    let mut taken: Vec<Range<f64>> =
        flags.iter().map(|flag| flag.rect.x..flag.rect.right()).collect();
    let mut labels = Vec::new();
    for (own, Flag { rect, finding }) in flags.iter().enumerate() {
        let text = label_of(finding);
        let width = svg::text_width(&text);
        let has_room = |place: &Place| {
            let extent = place.extent(width);
            let is_clear = |(position, other): (usize, &Range<f64>)| {
                position == own || extent.end < other.start || extent.start > other.end
            };
            extent.start > axis.left
                && extent.end < axis.width
                && taken.iter().enumerate().all(is_clear)
        };
        let Some(place) = places(*rect, width).into_iter().find(has_room) else { continue };
        let extent = place.extent(width);
        taken.push(extent.start - MARGIN..extent.end + MARGIN);
        let label = svg::text(place.anchor, Point { x: place.x, y: rect.y + 10.0 }, text);
        labels.push(html! {
            <g class={classes!(place.class, finding.severity.level().name())}>{ label }</g>
        });
    }
    labels
}

/// Its cause, or its kind where the cause is not known or takes a sentence to explain.
fn label_of(finding: &Finding) -> String {
    const MOST_WORDS: usize = 2;
    let cause = finding.label();
    let is_clear = cause != "unknown" && cause.split('-').count() <= MOST_WORDS;
    let label = if is_clear { cause } else { finding.kind.as_str() };
    label.replace('-', " ")
}

/// Where a label may go.
struct Place {
    class: Option<&'static str>,
    anchor: TextAnchor,
    x: f64,
}

impl Place {
    fn extent(&self, width: f64) -> Range<f64> {
        let left = if self.anchor == TextAnchor::End { self.x - width } else { self.x };
        left..left + width
    }
}

/// Inside the flag, after it, or before it.
fn places(flag: Rect, label_width: f64) -> Vec<Place> {
    let mut places = Vec::new();
    if label_width + PADDING < flag.width {
        places.push(Place {
            class: Some("inside"),
            anchor: TextAnchor::Start,
            x: flag.x + PADDING,
        });
    }
    places.push(Place { class: None, anchor: TextAnchor::Start, x: flag.right() + MARGIN });
    places.push(Place { class: None, anchor: TextAnchor::End, x: flag.x - MARGIN });
    places
}
