//! Pasting a log.

use yew::prelude::*;

use crate::ui::hooks::use_app;
use crate::ui::state::Action;
use crate::ui::widgets::{button, group, setter, span, text_area};

#[function_component]
pub fn Paste() -> Html {
    let app = use_app();
    let text = use_state(String::new);
    let (workspace, pasted) = (app.workspace.clone(), text.clone());
    let open =
        app.act(Action::Dialog(None)).reform(move |_| workspace.add_text("pasted text", &pasted));
    let buttons =
        [button("primary", "Open", open), span("dim", "You can also paste anywhere on the page.")];
    group(
        "div",
        "form writing",
        [text_area("Text", "", &text, setter(&text)), group("div", "buttons", buttons)],
    )
}
