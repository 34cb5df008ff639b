//! A report is printed from its static summary, so what the reader writes must go there too.

use yew::prelude::*;

use crate::engine::notebook::PlacedNote;
use crate::engine::report::{Investigation, summary};
use crate::ui::app::App;
use crate::ui::browser;

#[hook]
pub fn use_current_summary(app: &App) {
    let is_open = app.scope.snapshot.complete && !app.scope.snapshot.reports.is_empty();
    let desk = &app.state.desk;
    let inputs = (is_open, desk.title.clone(), desk.summary.clone(), app.notes.clone());
    // The rest of the summary has its times in the zone that it was saved with.
    let zone = app
        .scope
        .snapshot
        .reports
        .first()
        .map(|report| report.investigation.zone)
        .unwrap_or_default();
    use_effect_with(inputs, move |(is_open, title, text, notes)| {
        if !is_open || browser::element("#report-summary").is_none() {
            return;
        }
        let notes = notes.iter().map(PlacedNote::for_report).collect();
        let writing = Investigation {
            title: title.clone(),
            summary: text.clone(),
            notes,
            zone,
            ..Investigation::default()
        };
        for (id, html) in summary::writing(&writing) {
            if let Some(part) = browser::element(&format!("#{id}")) {
                part.set_inner_html(&html);
            }
        }
        gloo::utils::document().set_title(if title.is_empty() { "logfall report" } else { title });
    });
}
