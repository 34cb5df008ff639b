//! One source: what was guessed about it and why, and the means to choose otherwise.

mod form;
mod own_formats;
mod preview;

use std::rc::Rc;

use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use self::form::{CUSTOM, OWN_FORMATS, SettingsForm};
use self::own_formats::OwnFormats;
use self::preview::FormatPreview;
use super::Modal;
use crate::engine::base::SourceId;
use crate::engine::base::time::DateOrder;
use crate::engine::base::units::{format_bytes, plural};
use crate::engine::format;
use crate::engine::index::{SourceInfo, Status};
use crate::engine::input::settings::Settings;
use crate::engine::report::Anchor;
use crate::engine::session::Setup;
use crate::engine::session::preview::first_lines;
use crate::ui::app::{App, use_app, use_zone};
use crate::ui::browser;
use crate::ui::hooks::use_work;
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
    let stored_setup = use_memo((), |()| app.workspace.setup_text());
    let form = use_state(|| SettingsForm::of(&source.settings, (*stored_setup).clone()));
    let lines = use_first_lines(source);
    let is_closed = matches!(source.status, Status::Skipped(_));
    let settings = form.to_settings(is_closed || source.settings.force_open);
    let choices = settings.and_then(|settings| Ok((settings, form.to_setup()?)));
    let confirming = choices.clone().map(|(settings, setup)| {
        let source = source.clone();
        // Storing an unchanged text could undo what another tab has written meanwhile.
        let changed_setup = Some(form.setup.clone()).filter(|text| *text != *stored_setup);
        Callback::from(move |()| {
            if let Some(text) = &changed_setup {
                app.workspace.keep_setup_text(text);
            }
            apply(&app, &source, settings.clone(), setup.clone());
        })
    });
    let button = match &confirming {
        Ok(on_confirm) => {
            let label = if is_closed { "Open it anyway" } else { "Apply" };
            html! { <button class="primary" onclick={on_confirm.reform(drop)}>{ label }</button> }
        }
        Err(error) => html! { <span class="error lines">{ &error.message }</span> },
    };
    let own_formats = choices.as_ref().map(|(_, setup)| setup.clone()).unwrap_or_default();
    let previewed = choices.ok().filter(|_| !form.format.is_empty());
    let latest = source.span.map_or_else(browser::now, |span| span.end);
    html! {
        <Modal
            title={source.name.to_string()}
            wide={!form.format.is_empty()}
            on_confirm={confirming.ok()}
        >
            <div class="form">
                // The formats and their preview need the room.
                if form.format != OWN_FORMATS {
                    <SourceFacts source={source.clone()} />
                    for warning in &source.warnings { <p class="note">{ warning }</p> }
                }
                { controls(&form, &own_formats, lines.first().map_or("", String::as_str)) }
                if let Some((settings, setup)) = previewed {
                    <FormatPreview {lines} {settings} {setup} {latest} />
                }
                <div class="buttons">{ button }</div>
            </div>
        </Modal>
    }
}

/// None, until they have come.
#[hook]
fn use_first_lines(source: &SourceInfo) -> Rc<Vec<String>> {
    let session = use_app().session();
    let snapshot = use_scope().snapshot.clone();
    let lines = use_work((snapshot, source.name.clone()), |(snapshot, name)| async move {
        first_lines(&session, snapshot, &name).await
    });
    lines.value.unwrap_or_default()
}

fn apply(app: &App, source: &SourceInfo, settings: Settings, setup: Setup) {
    let session = app.session();
    let snapshot = session.snapshot();
    app.notebook().keep_settings(&snapshot, source.id, &settings);

    // Other formats may suit any source.
    let mut to_reread = Vec::new();
    if setup.formats != session.loader.setup().formats {
        to_reread.extend(snapshot.sources.iter().map(|source| source.id));
    }
    if setup != session.loader.setup() {
        session.loader.use_setup(setup);
    }

    let reads_differently = source.settings.reads_differently_from(&settings);
    for id in to_reread.iter().chain(reads_differently.then_some(&source.id)) {
        app.dispatch(Action::Reread(*id));
    }
    spawn_local(session.loader.configure(source.id, settings));
    if !to_reread.is_empty() {
        spawn_local(session.loader.reopen(&to_reread));
    }
    app.dispatch(Action::CloseDialog);
}

#[component]
fn SourceFacts(SourceProps { source }: &SourceProps) -> Html {
    let zone = use_zone();
    let diagnosis = use_diagnosis().value;
    let size = format!("{}, {}", plural(source.records, "record"), format_bytes(source.bytes));
    let time = source.span.map(|span| Anchor::Range(span).describe(zone)).unwrap_or_default();
    let mut lines = vec![("size", size), ("time", time)];
    if source.records > 0 {
        lines.push(("understood", source.understood.describe()));
    }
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

fn controls(form: &UseStateHandle<SettingsForm>, setup: &Setup, first_line: &str) -> Html {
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

    let mut formats = vec![
        DropdownOption::new(OWN_FORMATS, "my own…"),
        DropdownOption::new(CUSTOM, "a regular expression…"),
    ];
    formats.extend(format::names(&setup.formats).into_iter().map(DropdownOption::plain));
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
            if form.format == OWN_FORMATS {
                <OwnFormats
                    first_line={first_line.to_owned()}
                    setup_text={form.setup.clone()}
                    on_change={edit(|form| &mut form.setup)}
                />
            }
            if form.format == CUSTOM {
                { text("Regular expression", "", |form| &mut form.regex) }
                { text("Time layout", "detect, or such as %d.%m.%Y %H:%M:%S", |form| &mut form.time_layout) }
            }
        </>
    }
}
