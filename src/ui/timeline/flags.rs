//! The lane of findings and notes.

use yew::prelude::*;

use super::axis::{Axis, LEFT};
use crate::engine::arrange::Arrange;
use crate::ui::app::App;
use crate::ui::charts::svg::{self, Rect};
use crate::ui::state::{Action, Tab};
use crate::ui::tabs::around;

pub const HEIGHT: f64 = 16.0;
const CHARACTER_WIDTH: f64 = 6.2;

/// A finding is labelled where there is room.
pub fn draw(app: &App, axis: Axis, top: f64) -> Vec<Html> {
    let findings = app
        .diagnosis
        .iter()
        .flat_map(|diagnosis| &diagnosis.findings)
        .filter(|finding| finding.is_in(&app.scope) && finding.span.touches(axis.span));
    let (mut taken, mut flags, mut labels) = (Vec::<(f64, f64)>::new(), Vec::new(), Vec::new());
    let bar = |span| axis.rect(span, 6.0, top + 2.0, HEIGHT - 4.0);
    let bars: Vec<Rect> = findings.clone().map(|finding| bar(finding.span)).collect();
    for (finding, rect) in findings.zip(&bars) {
        let (level, label) = (finding.severity.level().name(), finding.cause.as_ref().unwrap_or(&finding.kind));
        let show = app.act(Action::Show(finding.query_at_any_time.clone(), Some(around(finding.span))));
        flags.push((rect.width, rect.html(classes!("flag", level), format!("{level}: {}", finding.title), Some(show))));
        let width = label.len() as f64 * CHARACTER_WIDTH;
        let is_free = |x: f64| {
            let mut others = taken.iter().copied().chain(bars.iter().map(|bar| (bar.x, bar.x + bar.width)));
            x > LEFT && x + width < axis.width && others.all(|(from, to)| x + width < from || x > to)
        };
        let (after, before) = (rect.x + rect.width + 4.0, rect.x - 4.0);
        let sides = [("start", after, after), ("end", before, before - width)];
        if let Some((anchor, x, left)) = sides.into_iter().find(|(.., left)| is_free(*left)) {
            taken.push((left - 4.0, left + width + 4.0));
            labels.push(svg::text(anchor, x, top + 12.0, label.clone()));
        }
    }
    // Short ones go on top, where they can be seen.
    flags.reverse();
    flags.arrange_by(|a, b| b.0.total_cmp(&a.0));
    let notes = app.state.investigation.notes.iter().filter_map(|note| {
        let span = note.on.span().filter(|span| span.touches(axis.span))?;
        Some(axis.rect(span, 6.0, top - 2.0, 6.0).html(
            "note",
            format!("Note: {}", note.text),
            Some(app.act(Action::Tab(Tab::Notes))),
        ))
    });
    flags.into_iter().map(|(_, flag)| flag).chain(labels).chain(notes).collect()
}
