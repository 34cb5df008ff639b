//! The frame of the page: the bar on top, the welcome, and where each panel goes.

mod events;
mod keys;
mod print;
mod query_box;
mod status;
mod toasts;
mod welcome;
mod zone;

use web_sys::HtmlInputElement;
use yew::prelude::*;

use self::events::DropTarget;
pub use self::keys::KEYS;
use self::keys::Keyboard;
use self::print::PrintedSummarySync;
use self::query_box::QueryBox;
use self::status::StatusBar;
use self::toasts::Toasts;
use self::welcome::Welcome;
use self::zone::ZoneChoice;
use super::app::{use_app, use_selector};
use super::browser::history::HistorySync;
use super::browser::tooltip::Tooltip;
use super::browser::{files, theme};
use super::charts::PinnedCharts;
use super::dialogs::Dialogs;
use super::fields::FieldList;
use super::follow::{NewsInTitle, RecentFiles};
use super::links::TargetSeeker;
use super::providers::use_scope;
use super::record::RecordPanel;
use super::sources::SourceList;
use super::state::{Action, Dialog};
use super::tabs::Tabs;
use super::timeline::Timeline;
use super::widgets::{Icon, IconButton};

#[component]
pub fn Shell() -> Html {
    let scope = use_scope();
    let sidebar_open = use_selector(|state| state.sidebar_open);
    events::use_input_priority();
    let has_logs = !scope.snapshot.sources.is_empty() || !scope.snapshot.complete;
    html! {
        <div class={classes!("shell", sidebar_open.then_some("sidebar-open"))}>
            <HistorySync />
            <PrintedSummarySync />
            <TargetSeeker />
            <RecentFiles />
            <NewsInTitle />
            <Keyboard />
            <FileInputs />
            <TopBar {has_logs} {sidebar_open} />
            <StatusBar />
            if has_logs { <Panels /> } else { <Welcome /> }
            <Toasts />
            <Dialogs />
            <DropTarget />
            <Tooltip />
        </div>
    }
}

#[component]
fn FileInputs() -> Html {
    let app = use_app();
    let opener = app.clone();
    let onchange = Callback::from(move |event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        if let Some(list) = input.files() {
            opener.open_files(std::future::ready(files::of_list(&list).into()));
        }
        // Otherwise, choosing the same files again would be no change.
        input.set_value("");
    });
    html! {
        <>
            <input
                ref={&app.file_input}
                id="choose-files"
                type="file"
                multiple=true
                tabindex="-1"
                aria-hidden="true"
                onchange={&onchange}
            />
            <input
                ref={&app.folder_input}
                id="choose-folder"
                type="file"
                webkitdirectory=true
                hidden=true
                {onchange}
            />
        </>
    }
}

#[derive(Properties, PartialEq)]
struct TopBarProps {
    has_logs: bool,
    sidebar_open: bool,
}

#[component]
fn TopBar(&TopBarProps { has_logs, sidebar_open }: &TopBarProps) -> Html {
    let app = use_app();
    let open = |dialog| app.on_click(Action::OpenDialog(dialog));
    let toggle_sidebar = app.on_click(Action::OpenSidebar(!sidebar_open));
    html! {
        <header class="top-bar">
            if has_logs {
                <span class="narrow-only">
                    <IconButton
                        icon={Icon::Menu}
                        label="Sources and fields"
                        onclick={toggle_sidebar}
                    />
                </span>
            }
            <h1>
                <svg viewBox="0 0 16 16" aria-hidden="true"><path d="M1 3h7M4 8h8M8 13h7" /></svg>
                <span>{ "logfall" }</span>
            </h1>
            if has_logs {
                <QueryBox />
                <IconButton
                    icon={Icon::Star}
                    label="Saved queries and rules"
                    onclick={open(Dialog::Setup)}
                />
                <ZoneChoice />
                <IconButton icon={Icon::Download} label="Export" onclick={open(Dialog::Export)} />
            } else {
                <span class="spacer" />
            }
            <IconButton
                icon={Icon::Theme}
                label="Switch between light and dark"
                onclick={|_| theme::switch()}
            />
            <IconButton
                icon={Icon::Help}
                label="Queries and keys (?)"
                onclick={open(Dialog::Help)}
            />
            if has_logs {
                <button class="primary" onclick={open(Dialog::Report)}>{ "Save report" }</button>
            }
        </header>
    }
}

#[component]
fn Panels() -> Html {
    html! {
        <div class="panels">
            <main><Timeline /><PinnedCharts /><div class="lower"><Tabs /><RecordPanel /></div></main>
            <aside class="sidebar" aria-label="Sources and fields"><SourceList /><FieldList /></aside>
        </div>
    }
}
