//! The page.
//!
//! What the user chose is in one store ([`state`]), which changes only through actions. What the
//! workers make of it is in a few small contexts ([`providers`]). A component takes only the parts
//! of each that it shows, and is drawn again only when one of those changes.

mod app;
mod browser;
mod charts;
mod dialogs;
mod examples;
mod fields;
mod follow;
mod hooks;
mod labels;
mod links;
mod providers;
mod record;
mod records;
mod setups;
mod shell;
mod sources;
mod state;
mod tabs;
mod text;
mod timeline;
mod widgets;
mod workspace;

use futures::FutureExt;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use self::app::App;
use self::providers::{
    CensusProvider, DiagnosisProvider, NotesProvider, ResultsProvider, ScopeProvider,
    TimeScaleProvider,
};
use self::shell::Shell;
use self::state::State;
use self::workspace::Workspace;

pub fn run() {
    std::panic::set_hook(Box::new(|panic| browser::report_fault(&panic.to_string())));
    browser::theme::restore();

    let workspace = Workspace::new();
    browser::scripting::install(workspace.session.clone());
    workspace.open_own_report();
    if !workspace.session.loader.is_loading() {
        // Warming up only saves time, so its failure is no news to the user.
        spawn_local(workspace.clone().warm_up().map(drop));
    }

    let app = App::new(workspace, State::at(browser::address::read()));
    links::follow_address(&app);
    let element = gloo::utils::document().get_element_by_id("app");
    let element = element.unwrap_or_else(|| gloo::utils::body().into());
    yew::Renderer::<Root>::with_root_and_props(element, RootProps { app }).render();
}

#[derive(Properties, PartialEq)]
struct RootProps {
    app: App,
}

#[component]
fn Root(RootProps { app }: &RootProps) -> Html {
    html! {
        <ContextProvider<App> context={app.clone()}>
            <ScopeProvider>
                <ResultsProvider>
                    <CensusProvider>
                        <DiagnosisProvider>
                            <NotesProvider>
                                <TimeScaleProvider><Shell /></TimeScaleProvider>
                            </NotesProvider>
                        </DiagnosisProvider>
                    </CensusProvider>
                </ResultsProvider>
            </ScopeProvider>
        </ContextProvider<App>>
    }
}
