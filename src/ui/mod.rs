//! The page. One reducer holds what the user chose ([`state`]); each panel asks the session for what it shows.

mod app;
mod browser;
mod charts;
mod dialogs;
mod fields;
mod hooks;
mod keeping;
mod loading;
mod record;
mod records;
mod shell;
mod sources;
mod state;
mod tabs;
mod timeline;
mod widgets;
mod workspace;

use futures::FutureExt;

use self::workspace::Workspace;

pub fn run() {
    std::panic::set_hook(Box::new(|panic| browser::report_fault(&panic.to_string())));
    let workspace = Workspace::new();
    browser::scripting::install(workspace.session.clone());
    workspace.open_own_report();
    if !workspace.session.loader.is_loading() {
        wasm_bindgen_futures::spawn_local(workspace.clone().rehearse().map(drop));
    }
    let root = gloo::utils::document()
        .get_element_by_id("app")
        .unwrap_or_else(|| gloo::utils::body().into());
    yew::Renderer::<app::Root>::with_root_and_props(root, app::Props { workspace }).render();
}
