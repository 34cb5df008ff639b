//! The frame of the page: the bar on top, the welcome, and where each panel goes.

mod events;
mod keys;
mod print;
mod query_box;
mod status;
mod welcome;
mod zone;

use web_sys::HtmlInputElement;
use yew::prelude::*;

use self::query_box::QueryBox;
use super::app::App;
use super::browser::{self, files};
use super::hooks::use_app;
use super::state::{Action, Dialog};
use super::widgets::{Icon, button, group, span, when};
use super::{charts, dialogs, fields, record, sources, tabs, timeline};

pub use self::keys::KEYS;

#[function_component]
pub fn Shell() -> Html {
    let app = use_app();
    let dragging = events::use_drops(&app.workspace);
    keys::use_keys(&app);
    browser::tooltip::use_tooltips();
    events::use_right_of_way(&app.workspace);
    keys::use_kept_focus(&app);
    print::use_current_summary(&app);
    use_effect_with((), |()| browser::apply_theme(false));
    let snapshot = &app.scope.snapshot;
    let empty = snapshot.sources.is_empty() && snapshot.complete;
    let workspace = app.workspace.clone();
    let onchange = Callback::from(move |event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        input.files().iter().for_each(|list| workspace.add(files::of_list(list)));
        input.set_value("");
    });
    html! {
        <div class={classes!("shell", app.state.sidebar_open.then_some("sidebar-open"))}>
            <input id="choose-files" type="file" multiple=true tabindex="-1" aria-hidden="true" onchange={&onchange}/>
            <input id="choose-folder" type="file" webkitdirectory=true hidden=true {onchange}/>
            {top_bar(&app, empty)}
            <status::Status/>
            if empty { {welcome::welcome(&app)} } else { {panels(&app)} }
            <status::Toasts/>
            <dialogs::Dialogs/>
            {when(dragging, || group("div", "drop-target", [span("", "Drop to add these logs")]))}
            <div id="tooltip" aria-hidden="true" hidden=true/>
        </div>
    }
}

fn top_bar(app: &App, empty: bool) -> Html {
    let brand = html! { <h1><svg viewBox="0 0 16 16" aria-hidden="true"><path d="M1 3h7M4 8h8M8 13h7"/></svg><span>{"logfall"}</span></h1> };
    let open = |dialog| app.act(Action::Dialog(Some(dialog)));
    group(
        "header",
        "top-bar",
        [
            when(!empty, || {
                let toggle = app.act(Action::OpenSidebar(!app.state.sidebar_open));
                group("span", "narrow-only", [Icon::Menu.button("Sources and fields", toggle)])
            }),
            brand,
            if empty {
                span("spacer", "")
            } else {
                html! { <QueryBox/> }
            },
            when(
                !empty,
                || html! { <zone::ZoneChoice zone={app.zone()} dispatcher={app.state.dispatcher()}/> },
            ),
            when(!empty, || Icon::Download.button("Export", open(Dialog::Export))),
            Icon::Theme.button(
                "Switch between light and dark",
                Callback::from(|_| browser::apply_theme(true)),
            ),
            Icon::Help.button("Queries and keys (?)", open(Dialog::Help)),
            when(!empty, || button("primary", "Save report", open(Dialog::Report))),
        ],
    )
}

fn panels(app: &App) -> Html {
    html! {
        <div class="panels">
            <main>
                <timeline::Timeline/>
                <charts::Pinned/>
                <div class="lower">
                    <tabs::Tabs/>
                    if let Some(id) = app.state.place.selected { <record::RecordPanel {id}/> }
                </div>
            </main>
            <aside class="sidebar" aria-label="Sources and fields"><sources::Sources/><fields::Fields/></aside>
        </div>
    }
}
