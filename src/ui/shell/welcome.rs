//! The page before any log is open.

use yew::prelude::*;

use crate::ui::app::use_app;
use crate::ui::browser::boot;
use crate::ui::examples::{EXAMPLES, Example};
use crate::ui::follow::ReopenButton;
use crate::ui::state::{Action, Dialog};

const PRIVACY: &str =
    "They are read inside this page. Nothing is uploaded, and nothing leaves this machine.";

const POINTS: [(&str, &str); 3] = [
    (
        "Any log, as it is",
        "JSON, klog, syslog, access logs, CSV and plain text, in folders, archives and gigabytes.",
    ),
    (
        "The culprit, with evidence",
        "It says which service, database, pod or build step failed first, and quotes the lines.",
    ),
    (
        "One file to share",
        "A report holds the records, your notes and this viewer, and works offline.",
    ),
];

#[component]
pub fn Welcome() -> Html {
    let app = use_app();
    let paste = app.on_click(Action::OpenDialog(Dialog::Paste));
    let open = |example: &'static Example| {
        let app = app.clone();
        move |_| {
            app.workspace.open_example(example);
            app.dispatch(Action::StartAfresh);
        }
    };
    html! {
        <main class="welcome">
            <div class="invitation">
                <h2>{ "Drop logs here and see what went wrong" }</h2>
                <p>{ PRIVACY }</p>
                <div class="buttons">
                    <button class="primary" onclick={app.choose_files()}>{ "Browse files" }</button>
                    <button onclick={app.choose_folder()}>{ "Browse a folder" }</button>
                    <button onclick={paste}>{ "Paste text" }</button>
                </div>
                <ReopenButton />
                <div class="buttons">
                    <span class="dim">{ "Or open an example:" }</span>
                    for example in &EXAMPLES {
                        <button onclick={open(example)}>{ example.label }</button>
                    }
                </div>
            </div>
            <ul class="points">
                { for POINTS.map(|(title, text)| html! { <li><strong>{ title }</strong><p>{ text }</p></li> }) }
            </ul>
            if boot::is_site() {
                <p class="dim">
                    { "For a machine with no network, " }
                    <a href="logfall.html" download="logfall.html">
                        { "download logfall as one file" }
                    </a>
                    { "." }
                </p>
            }
        </main>
    }
}
