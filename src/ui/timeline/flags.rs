//! The lane of findings and notes.

use yew::prelude::*;

use super::axis::{Axis, LEFT};
use crate::engine::analysis::findings::Finding;
use crate::ui::app::App;
use crate::ui::charts::svg::{self, Rect};
use crate::ui::state::{Action, Tab};
use crate::ui::tabs::around;
use crate::ui::widgets::tag;

pub const HEIGHT: f64 = 16.0;
const CHARACTER_WIDTH: f64 = 6.6;

pub fn draw(app: &App, axis: Axis, top: f64) -> Vec<Html> {
    let findings = app.diagnosis.iter().flat_map(|diagnosis| &diagnosis.findings);
    let mut flags: Vec<(Rect, &Finding)> = findings
        .filter(|finding| app.scope.holds(finding) && finding.span.touches(axis.span))
        .map(|finding| (axis.rect(finding.span, 6.0, top + 2.0, HEIGHT - 3.0), finding))
        .collect();
    let labels = labels(axis, &flags);
    // Short ones go on top, where they can be seen, and of equals the worst.
    flags.sort_by(|a, b| a.0.width.total_cmp(&b.0.width));
    let flags = flags.iter().rev().map(|(rect, finding)| {
        let level = finding.severity.level().name();
        let show = app.show(finding.query_at_any_time.clone(), Some(around(finding.span)));
        rect.html(classes!("flag", level), format!("{level}: {}", finding.title), Some(show))
    });
    let notes = app.notes.iter().map(|placed| &placed.note).filter_map(|note| {
        let rect =
            axis.rect(note.on.span().filter(|span| span.touches(axis.span))?, 6.0, top - 2.0, 6.0);
        Some(rect.html(
            "note",
            format!("Note: {}", note.text),
            Some(app.act(Action::Tab(Tab::Notes))),
        ))
    });
    flags.chain(labels).chain(notes).collect()
}

/// Each goes inside its flag, after it or before it, if there is room. The worst findings choose first.
fn labels(axis: Axis, flags: &[(Rect, &Finding)]) -> Vec<Html> {
    let mut taken: Vec<(f64, f64)> =
        flags.iter().map(|(rect, _)| (rect.x, rect.x + rect.width)).collect();
    let label = |(own, (rect, finding)): (usize, &(Rect, &Finding))| {
        let text = finding.label();
        let width = text.len() as f64 * CHARACTER_WIDTH;
        let inside = (width + 2.0 < rect.width).then_some(("inside", "start", rect.x + 2.0));
        let beside = [("", "start", rect.x + rect.width + 4.0), ("", "end", rect.x - 4.0)];
        inside.into_iter().chain(beside).find_map(|(class, anchor, x)| {
            let left = if anchor == "end" { x - width } else { x };
            let is_clear = |(at, (from, to)): (usize, &(f64, f64))| {
                at == own || left + width < *from || left > *to
            };
            (left > LEFT && left + width < axis.width && taken.iter().enumerate().all(is_clear))
                .then(|| {
                    taken.push((left - 4.0, left + width + 4.0));
                    tag("g", class, svg::text(anchor, x, rect.y + 10.0, text.clone()))
                })
        })
    };
    flags.iter().enumerate().filter_map(label).collect()
}
