//! The page before any log is open.

use yew::prelude::*;

use crate::ui::app::App;
use crate::ui::browser::{self, boot};
use crate::ui::state::{Action, Dialog};
use crate::ui::widgets::{button, group, tag, when};

const POINTS: [(&str, &str); 3] = [
    (
        "Any log, as it is",
        "JSON, klog, syslog, access logs, CSV and plain text, in folders, archives and gigabytes.",
    ),
    (
        "Why the cluster was slow",
        "It reads etcd's and kube-apiserver's traces, and names the cause with its evidence.",
    ),
    (
        "One file to share",
        "A report holds the records, your notes and this viewer, and works offline.",
    ),
];

pub fn welcome(app: &App) -> Html {
    let workspace = app.workspace.clone();
    let open_example = app.act(Action::StartAfresh).reform(move |_| workspace.open_example());
    let point = |(title, text): (&'static str, &'static str)| {
        group("li", "", [tag("strong", "", title), tag("p", "", text)])
    };
    group(
        "main",
        "welcome",
        [
            group(
                "div",
                "invitation",
                [
                    tag("h2", "", "Drop logs here and see what went wrong"),
                    tag(
                        "p",
                        "",
                        "They are read inside this page. Nothing is uploaded, and nothing leaves this machine.",
                    ),
                    group(
                        "div",
                        "buttons",
                        [
                            button(
                                "primary",
                                "Browse files",
                                Callback::from(|_| browser::click("#choose-files")),
                            ),
                            button(
                                "",
                                "Browse a folder",
                                Callback::from(|_| browser::click("#choose-folder")),
                            ),
                            button("", "Paste text", app.act(Action::Dialog(Some(Dialog::Paste)))),
                            button("", "Open an example", open_example),
                        ],
                    ),
                ],
            ),
            group("ul", "points", POINTS.map(point)),
            when(
                boot::is_site(),
                || html! { <p class="dim">{"For a machine with no network, "}<a href="logfall.html" download="logfall.html">{"download logfall as one file"}</a>{"."}</p> },
            ),
        ],
    )
}
