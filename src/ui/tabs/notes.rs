//! The Notes tab: the investigation's title, summary and notes.

use yew::prelude::*;

use crate::engine::notebook::{Placed, PlacedNote};
use crate::ui::app::App;
use crate::ui::hooks::use_app;
use crate::ui::state::{Action, Dialog};
use crate::ui::widgets::{Icon, button, group, input, labelled, span, tag, text_area, when};

const INVITATION: &str = "No notes yet. Open a record or select a time range, then press b. \
    Notes are kept in this browser, and go into reports.";

/// The report dialog asks for these too.
pub fn title_and_summary(app: &App) -> Html {
    let desk = &app.state.desk;
    let title = input("Title", "What happened, in a line", &desk.title, app.act_on(Action::Title));
    let summary = text_area(
        "Summary",
        "What a colleague should know first",
        &desk.summary,
        app.act_on(Action::Summary),
    );
    Html::from_iter([labelled("Title", title), labelled("Summary", summary)])
}

fn item(app: &App, placed: &PlacedNote) -> Html {
    let note = &placed.note;
    let subject = note.on.describe(app.zone());
    let subject = match placed.placed {
        Placed::OnRange => button("link", subject, app.show(app.query.text(), note.on.span())),
        Placed::OnRecord(record) => button("link", subject, app.act(Action::Select(Some(record)))),
        Placed::Nowhere => span("dim", format!("{subject}: that record is not in the open logs")),
    };
    let edit = button("quiet", "Edit", app.act(Action::Dialog(Some(Dialog::Note(placed.clone())))));
    group(
        "li",
        "",
        [
            group("div", "buttons", [Icon::Note.html(), subject, edit]),
            tag("p", "prose", note.text.clone()),
        ],
    )
}

#[function_component]
pub fn Notes() -> Html {
    let app = use_app();
    let others = &app.state.desk.also_written;
    group(
        "div",
        "notes form",
        [
            title_and_summary(&app),
            when(app.notes.is_empty(), || tag("p", "dim", INVITATION)),
            tag("ul", "", app.notes.iter().map(|placed| item(&app, placed)).collect::<Html>()),
            when(!others.is_empty(), || {
                let texts = others.iter().map(|text| tag("p", "prose dim", text.clone()));
                html! { <details><summary>{"Other titles and summaries of these logs"}</summary>{for texts}</details> }
            }),
        ],
    )
}
