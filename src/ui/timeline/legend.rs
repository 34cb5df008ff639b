//! The line above the timeline: what its colours mean, and the controls of the time range.

use yew::prelude::*;

use crate::engine::base::level::Level;
use crate::engine::base::time::Span;
use crate::engine::base::units::format_count;
use crate::engine::notebook::Subject;
use crate::engine::query::jobs::Levels;
use crate::engine::report::Anchor;
use crate::engine::systems::kubernetes::phases::Phase;
use crate::engine::systems::latency::Marks;
use crate::ui::app::App;
use crate::ui::state::{Action, Dialog};
use crate::ui::widgets::{button, group, level_class, span, when};

pub fn draw(app: &App, counts: &Levels, marks: Option<&Marks>) -> Html {
    let key = |class: &'static str, text: String, term: String| html! { <button class="quiet key" data-tip={format!("Filter: {term}")} onclick={app.act(Action::Narrow(term))}><i {class}/>{text}</button> };
    let levels = (0..7_u8).rev().filter_map(|code| {
        let level = Level::from_code(code);
        let total = counts.total(level);
        let term = level.map_or("-level=*".to_owned(), |level| format!("level={}", level.name()));
        (total > 0).then(|| {
            key(
                level_class(level),
                format!("{} {}", level.map_or("no level", Level::name), format_count(total)),
                term,
            )
        })
    });
    let traced = app.scope.snapshot.has_traces();
    let phases = Phase::ALL.into_iter().filter(|phase| {
        traced && marks.is_some_and(|marks| marks.keys().any(|(.., own)| own == phase))
    });
    let phases: Vec<Html> = phases
        .map(|phase| {
            key(phase.name(), phase.name().to_owned(), format!("trace.phase={}", phase.name()))
        })
        .collect();
    group(
        "div",
        "legend",
        [
            levels.collect(),
            when(!phases.is_empty(), || {
                group("span", "phases", [span("dim", "time went to"), phases.into_iter().collect()])
            }),
            span("spacer", ""),
            app.scope.range.zip(app.scope.span()).map_or_else(
                || span("dim hint", "Drag to zoom"),
                |(range, shown)| range_controls(app, range, shown),
            ),
        ],
    )
}

fn range_controls(app: &App, range: Span, shown: Span) -> Html {
    let existing = app.notes.iter().find(|placed| placed.note.on == Anchor::Range(range));
    let writing = existing
        .map_or(Dialog::NewNote(Subject::Range(range)), |placed| Dialog::Note(placed.clone()));
    let text = format!("{} + {}", app.zone().format(shown.start, "%H:%M:%S%.3f"), shown.length());
    group(
        "span",
        "range",
        [
            span("number", text),
            button(
                "quiet",
                "What is different here?",
                app.act(Action::Dialog(Some(Dialog::Difference))),
            ),
            html! { <button id="note-range" class="quiet" onclick={app.act(Action::Dialog(Some(writing)))}>{"Note"}</button> },
            button("quiet", "Zoom out", app.act(Action::Range(None))),
        ],
    )
}
