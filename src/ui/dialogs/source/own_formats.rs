//! The user's own formats as TOML, and the means to have one written for them.

use yew::prelude::*;

use crate::engine::base::{Error, Result};
use crate::engine::format::draft::Draft;
use crate::engine::session::Setup;
use crate::ui::dialogs::saving::problem;
use crate::ui::widgets::{Labelled, TextArea, setter};

const EXAMPLE_LABEL: &str = "A line of the log, an nginx log_format or an Apache LogFormat";
const SETUP_LABEL: &str = "Your formats, which this browser keeps and tries on every log";

#[derive(Properties, PartialEq)]
pub struct OwnFormatsProps {
    /// The example until the user gives another.
    pub first_line: AttrValue,
    pub setup_text: AttrValue,
    pub on_change: Callback<String>,
}

#[component]
pub fn OwnFormats(OwnFormatsProps { first_line, setup_text, on_change }: &OwnFormatsProps) -> Html {
    let typed = use_state(|| None::<String>);
    let error = use_state(|| None::<Error>);
    let example = (*typed).clone().unwrap_or_else(|| first_line.to_string());
    let write = {
        let example = example.clone();
        let setup_text = setup_text.clone();
        let on_change = on_change.clone();
        let error = error.setter();
        move |_| {
            let written = with_draft(&setup_text, &example);
            error.set(written.clone().err());
            if let Ok(text) = written {
                on_change.emit(text);
            }
        }
    };
    html! {
        <>
            <Labelled label={EXAMPLE_LABEL}>
                <TextArea
                    label={EXAMPLE_LABEL}
                    value={example}
                    on_input={setter(&typed).reform(Some)}
                />
            </Labelled>
            <div><button onclick={write}>{ "Write a format from it" }</button></div>
            if let Some(error) = &*error { { problem(error) } }
            <div class="source-code">
                <Labelled label={SETUP_LABEL}>
                    <TextArea label={SETUP_LABEL} value={setup_text} on_input={on_change} />
                </Labelled>
            </div>
        </>
    }
}

fn with_draft(setup_text: &str, example: &str) -> Result<String> {
    let mut draft = Draft::of(example)?;
    draft.name = Setup::parse(setup_text).unwrap_or_default().unused_name(&draft.name);
    Ok(Setup::with_format(setup_text, &draft.to_toml()))
}
