//! The strip of findings when there are too many for a flag each. Those that start in about the
//! same place share a marker, which counts them.

use yew::prelude::*;

use super::axis::Axis;
use crate::engine::analysis::findings::{Finding, Severity};
use crate::engine::base::time::Span;
use crate::ui::app::App;
use crate::ui::charts::svg::{self, Point, Rect, TextAnchor};
use crate::ui::state::Action;
use crate::ui::tabs::around;

/// Room for two digits.
const MARKER_WIDTH: f64 = 18.0;
const MARKER_GAP: f64 = 2.0;
const MOST_COUNTED: usize = 99;
const TITLES_IN_TIP: usize = 4;

struct Marker<'a> {
    x: f64,
    /// The most important first, and never none.
    findings: Vec<&'a Finding>,
}

/// `findings` has the most important first. `strip` is where the markers go.
pub fn draw(app: &App, axis: &Axis, findings: &[&Finding], strip: Rect) -> Html {
    let mut parts = Vec::new();
    for Marker { x, findings } in markers(axis, findings) {
        let severities = findings.iter().map(|finding| finding.severity);
        let level = severities.max().unwrap_or(Severity::Info).level().name();
        let rect = Rect { x, width: MARKER_WIDTH, ..strip };
        let onclick = app.on_click(Action::ShowFindings(starts_of(axis, &findings)));
        parts.push(rect.html(classes!("flag", level), tip(&findings), Some(onclick)));

        let count = match findings.len() {
            count if count > MOST_COUNTED => "…".to_owned(),
            count => count.to_string(),
        };
        let middle = Point { x: x + MARKER_WIDTH / 2.0, y: rect.bottom() - 3.0 };
        let count = svg::text(TextAnchor::Middle, middle, count);
        parts.push(html! { <g class={classes!("inside", level)}>{ count }</g> });
    }
    Html::from_iter(parts)
}

/// The most important findings get markers just where they start, and the others join those.
fn markers<'a>(axis: &Axis, findings: &[&'a Finding]) -> Vec<Marker<'a>> {
    let mut markers: Vec<Marker> = Vec::new();
    for finding in findings {
        let x = axis.x_of(finding.span.start).min(axis.width - MARKER_WIDTH);
        let is_near = |marker: &&mut Marker| (marker.x - x).abs() < MARKER_WIDTH + MARKER_GAP;
        match markers.iter_mut().find(is_near) {
            Some(marker) => marker.findings.push(finding),
            None => markers.push(Marker { x, findings: vec![finding] }),
        }
    }
    markers
}

/// A range around the places where `findings` start, or around all of a single one.
fn starts_of(axis: &Axis, findings: &[&Finding]) -> Span {
    if let [only] = findings {
        return around(only.span);
    }
    let shown = axis.span();
    let starts = findings.iter().map(|finding| Span::at(finding.span.start.max(shown.start)));
    around(starts.reduce(Span::union).unwrap_or(shown))
}

fn tip(findings: &[&Finding]) -> String {
    let mut lines = Vec::new();
    for finding in findings.iter().take(TITLES_IN_TIP) {
        lines.push(format!("{}: {}", finding.severity.level().name(), finding.title));
    }
    if findings.len() > TITLES_IN_TIP {
        lines.push(format!("and {} more", findings.len() - TITLES_IN_TIP));
    }
    lines.join("\n")
}
