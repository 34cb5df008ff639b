//! One source: what was guessed about it and why, and the means to choose otherwise.

mod form;
mod preview;

use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use self::form::{CUSTOM, SettingsForm};
use self::preview::FormatPreview;
use super::Modal;
use crate::engine::base::SourceId;
use crate::engine::base::time::DateOrder;
use crate::engine::base::units::{format_bytes, plural};
use crate::engine::format;
use crate::engine::index::{SourceInfo, Status};
use crate::engine::input::settings::Settings;
use crate::engine::report::Anchor;
use crate::ui::app::{App, use_app, use_zone};
use crate::ui::providers::{use_diagnosis, use_scope};
use crate::ui::state::Action;
use crate::ui::widgets::{Dropdown, DropdownOption, Labelled, TextInput, facts};

#[derive(Properties, PartialEq)]
pub struct SourceDialogProps {
    pub id: SourceId,
}

#[component]
pub fn SourceDialog(SourceDialogProps { id }: &SourceDialogProps) -> Html {
    let scope = use_scope();
    html! {
        if let Some(source) = scope.snapshot.source(*id) {
            <SourceSettings source={source.clone()} />
        }
    }
}

#[derive(Properties, PartialEq)]
struct SourceProps {
    source: SourceInfo,
}

#[component]
fn SourceSettings(SourceProps { source }: &SourceProps) -> Html {
    let app = use_app();
    let form = use_state(|| SettingsForm::of(&source.settings));
    let is_closed = matches!(source.status, Status::Skipped(_));
    let settings = form.to_settings(is_closed || source.settings.force_open);
    let custom = settings.as_ref().ok().and_then(|settings| settings.custom.clone());
    let confirming = settings.map(|settings| {
        let source = source.clone();
        Callback::from(move |()| apply(&app, &source, settings.clone()))
    });
    let button = match &confirming {
        Ok(on_confirm) => {
            let label = if is_closed { "Open it anyway" } else { "Apply" };
            html! { <button class="primary" onclick={on_confirm.reform(drop)}>{ label }</button> }
        }
        Err(error) => html! { <span class="error">{ &error.message }</span> },
    };
    html! {
        <Modal title={source.name.to_string()} on_confirm={confirming.ok()}>
            <div class="form">
                <SourceFacts source={source.clone()} />
                for warning in &source.warnings { <p class="note">{ warning }</p> }
                { controls(&form) }
                if let Some(custom) = custom {
                    <FormatPreview source_name={source.name.clone()} {custom} />
                }
                <div
                    class="buttons"
                >
                    { button }
                </div>
            </div>
        </Modal>
    }
}

fn apply(app: &App, source: &SourceInfo, settings: Settings) {
    let session = app.session();
    app.notebook().keep_settings(&session.snapshot(), source.id, &settings);
    if source.settings.reads_differently_from(&settings) {
        app.dispatch(Action::Reread(source.id));
    }
    spawn_local(session.loader.configure(source.id, settings));
    app.dispatch(Action::CloseDialog);
}

#[component]
fn SourceFacts(SourceProps { source }: &SourceProps) -> Html {
    let zone = use_zone();
    let diagnosis = use_diagnosis().value;
    let size = format!("{}, {}", plural(source.records, "record"), format_bytes(source.bytes));
    let time = source.span.map(|span| Anchor::Range(span).describe(zone)).unwrap_or_default();
    let mut lines = vec![("size", size), ("time", time)];
    for guess in &source.guesses {
        lines.push((&guess.about, format!("{}: {}", guess.value, guess.reason)));
    }
    if let Some(diagnosis) = &diagnosis
        && let Some(summary) = diagnosis.summaries.get(&source.id)
    {
        lines.extend(summary.0.iter().map(|(label, text)| (label.as_str(), text.clone())));
    }
    facts(&lines)
}

/// Reaches one field of the form.
type FormField = fn(&mut SettingsForm) -> &mut String;

fn controls(form: &UseStateHandle<SettingsForm>) -> Html {
    let value = |field: FormField| field(&mut (**form).clone()).clone();
    let edit = |field: FormField| {
        let form = form.clone();
        Callback::from(move |text| {
            let mut changed = (*form).clone();
            *field(&mut changed) = text;
            form.set(changed);
        })
    };
    let text = |label: &'static str, placeholder: &'static str, field: FormField| {
        html! {
            <Labelled {label}>
                <TextInput {label} {placeholder} value={value(field)} on_input={edit(field)} />
            </Labelled>
        }
    };
    let choice = |label: &'static str, mut options: Vec<DropdownOption>, field: FormField| {
        options.insert(0, DropdownOption::new("", "detect"));
        html! {
            <Labelled {label}>
                <Dropdown {label} {options} value={value(field)} on_change={edit(field)} />
            </Labelled>
        }
    };

    let mut formats: Vec<_> = format::names().map(DropdownOption::plain).collect();
    formats.push(DropdownOption::new(CUSTOM, "my own…"));
    let orders = DateOrder::ALL.map(|order| DropdownOption::new(order.code(), order.name()));
    html! {
        <>
            <div class="settings">
                { choice("Format", formats, |form| &mut form.format) }
                { text("Encoding", "such as shift_jis", |form| &mut form.encoding) }
                { choice("Date order", orders.into(), |form| &mut form.date_order) }
                { text("Year of the last record", "detect", |form| &mut form.year) }
                { text("Zone", "such as Europe/Berlin", |form| &mut form.zone) }
                { text("Shift its clock", "such as -1.5s", |form| &mut form.shift) }
            </div>
            if form.format == CUSTOM {
                { text("Regular expression", "", |form| &mut form.regex) }
                { text("Time layout", "detect, or such as %d.%m.%Y %H:%M:%S", |form| &mut form.time_layout) }
            }
        </>
    }
}
