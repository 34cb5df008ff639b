//! The Notes tab: the investigation's title, summary and notes.

use yew::prelude::*;

use crate::engine::RecordId;
use crate::engine::arrange::Arrange;
use crate::engine::report::{Anchor, Note};
use crate::ui::app::App;
use crate::ui::hooks::use_app;
use crate::ui::state::{Action, Dialog};
use crate::ui::widgets::{Icon, button, group, input, labelled, tag, text_area, when};

/// The report dialog asks for these too.
pub fn title_and_summary(app: &App) -> Html {
    let own = &app.state.investigation;
    let title = input("Title", "What happened, in a line", &own.title, app.act_on(Action::Title));
    let summary = text_area("Summary", "What a colleague should know first", &own.summary, app.act_on(Action::Summary));
    Html::from_iter([labelled("Title", title), labelled("Summary", summary)])
}

#[function_component]
pub fn Notes() -> Html {
    let app = use_app();
    let own = &app.state.investigation;
    let mut notes: Vec<&Note> = own.notes.iter().collect();
    notes.arrange_by_key(|note| note.on.span().map(|span| span.start));
    let item = |Note { on, text }: &Note| {
        let go = match on {
            Anchor::Range(range) => Action::Show(own.query.clone(), Some(*range)),
            Anchor::Record { source, record, time, .. } => {
                let found = app.scope.snapshot.sources.iter().find(|known| *known.name == **source);
                let select = found.map(|source| {
                    Action::Select(Some(RecordId { time: time.unwrap_or(0), source: source.id, record: *record }))
                });
                select.unwrap_or_else(|| Action::Notice(format!("{source} is not open.")))
            }
        };
        let head = [
            Icon::Note.html(),
            button("link", on.describe(app.zone()), app.act(go)),
            button("quiet", "Edit", app.act(Action::Dialog(Some(Dialog::Note(on.clone()))))),
        ];
        group("li", "", [group("div", "buttons", head), tag("p", "prose", text.clone())])
    };
    group(
        "div",
        "notes form",
        [
            title_and_summary(&app),
            when(notes.is_empty(), || {
                tag(
                    "p",
                    "dim",
                    "No notes yet. Open a record or select a time range, then press b. Notes are kept in this browser, and go into reports.",
                )
            }),
            tag("ul", "", notes.into_iter().map(item).collect::<Html>()),
        ],
    )
}
