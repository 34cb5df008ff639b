//! The lane of findings and notes.

use yew::prelude::*;

use super::axis::{Axis, LEFT};
use crate::ui::app::App;
use crate::ui::charts::svg::{self, Rect};
use crate::ui::state::{Action, Tab};
use crate::ui::tabs::around;

pub const HEIGHT: f64 = 16.0;

/// A finding is labelled where there is room.
pub fn draw(app: &App, axis: Axis, top: f64) -> Vec<Html> {
    let findings = app
        .diagnosis
        .iter()
        .flat_map(|diagnosis| &diagnosis.findings)
        .filter(|finding| finding.is_in(&app.scope) && finding.span.touches(axis.span));
    let (mut taken, mut flags, mut labels) = (Vec::<(f64, f64)>::new(), Vec::new(), Vec::new());
    let bar = |span| axis.rect(span, 4.0, top + 2.0, HEIGHT - 4.0);
    let bars: Vec<Rect> = findings.clone().map(|finding| bar(finding.span)).collect();
    for (finding, rect) in findings.zip(&bars) {
        let (level, label) = (finding.severity.level().name(), finding.cause.as_ref().unwrap_or(&finding.kind));
        flags.push(rect.html(
            classes!("flag", level),
            format!("{level}: {}", finding.title),
            Some(app.act(Action::Show(finding.query_at_any_time.clone(), Some(around(finding.span))))),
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
