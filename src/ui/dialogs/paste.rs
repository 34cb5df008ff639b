//! Pasting a log.

use yew::prelude::*;

use super::Modal;
use crate::ui::app::use_app;
use crate::ui::state::Action;
use crate::ui::widgets::{TextArea, setter};

#[component]
pub fn PasteDialog() -> Html {
    let app = use_app();
    let text = use_state(String::new);
    let open = {
        let text = text.clone();
        Callback::from(move |()| {
            app.open_text(&text);
            app.dispatch(Action::CloseDialog);
        })
    };
    html! {
        <Modal title="Paste a log" on_confirm={open.clone()}>
            <div class="form writing">
                <TextArea label="Text" value={(*text).clone()} on_input={setter(&text)} />
                <div class="buttons">
                    <button class="primary" onclick={open.reform(drop)}>{ "Open" }</button>
                    <span class="dim">{ "You can also paste anywhere on the page." }</span>
                </div>
            </div>
        </Modal>
    }
}
