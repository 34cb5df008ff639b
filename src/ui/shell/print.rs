//! A report is printed from its static summary, so what the reader writes must go there too.

use yew::prelude::*;

use crate::engine::notebook::PlacedNote;
use crate::engine::report::{Investigation, summary};
use crate::ui::app::use_selector;
use crate::ui::browser;
use crate::ui::providers::{use_notes, use_scope};

/// Rewrites the static summary, which lies outside what Yew draws.
#[component]
pub fn PrintedSummarySync() -> Html {
    let scope = use_scope();
    let title = use_selector(|state| state.desk.title.clone());
    let summary = use_selector(|state| state.desk.summary.clone());
    let notes = use_notes();
    let writing = match scope.snapshot.reports.first() {
        Some(report) if scope.snapshot.complete => Some(Investigation {
            title,
            summary,
            notes: notes.iter().map(PlacedNote::for_report).collect(),
            // The rest of the summary has its times in the zone that it was saved with.
            zone: report.investigation.zone,
            ..Investigation::default()
        }),
        _ => None,
    };
    use_effect_with(writing, |writing| {
        if let Some(writing) = writing {
            rewrite_summary(writing);
        }
    });
    Html::default()
}

fn rewrite_summary(writing: &Investigation) {
    // A report that was dropped on the viewer brings no static summary.
    if browser::element("#report-summary").is_none() {
        return;
    }
    for (id, html) in summary::writing(writing) {
        if let Some(part) = browser::element(&format!("#{id}")) {
            part.set_inner_html(&html);
        }
    }
    gloo::utils::document().set_title(summary::title_or_default(&writing.title));
}
