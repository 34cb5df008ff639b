//! The setup: naming the query, making it a finding, and what has been kept so far.

use yew::prelude::*;

use super::Modal;
use super::saving::{problem, use_query_problem};
use crate::engine::base::level::Level;
use crate::engine::base::{Error, Result};
use crate::engine::session::{Entry, NamedQuery, Section, Setup};
use crate::ui::app::{App, use_app, use_query};
use crate::ui::browser::download::Download;
use crate::ui::providers::use_scope;
use crate::ui::setups;
use crate::ui::state::{Action, State};
use crate::ui::widgets::{Dropdown, DropdownOption, Icon, IconButton, TextArea, TextInput, setter};

const ABOUT: &str = "This browser keeps what you name here, for any log. The file also holds your \
    formats, highlights, pinned charts and redaction patterns. Drop it on logfall to use it elsewhere.";
const SEVERITIES: [&str; 3] = ["error", "warn", "info"];

/// A change to the user's setup.
type Edit = Box<dyn FnOnce(&Setup) -> Result<Setup>>;

#[component]
pub fn SetupDialog() -> Html {
    let app = use_app();
    let setup = use_scope().snapshot.setup.clone();
    let error = use_state(|| None::<Error>);
    let on_edit = {
        let (app, error) = (app.clone(), error.setter());
        Callback::from(move |edit: Edit| error.set(setups::change(&app, edit).err()))
    };
    let download = {
        let (app, error) = (app.clone(), error.setter());
        move |_| error.set(save_file(&app).err())
    };
    html! {
        <Modal title="Saved queries and rules" wide=true>
            <div class="form">
                <Naming on_edit={&on_edit} />
                if let Some(error) = &*error { { problem(error) } }
                <ul class="saved">
                    for entry in &setup.entries { { listed(&app, &setup, entry, &on_edit) } }
                </ul>
                <Source on_edit={&on_edit} />
                <div class="choice">
                    <button onclick={download}>{ "Save the setup" }</button>
                    <span class="dim">{ ABOUT }</span>
                </div>
            </div>
        </Modal>
    }
}

#[derive(Properties, PartialEq)]
struct EditProps {
    on_edit: Callback<Edit>,
}

#[component]
fn Naming(EditProps { on_edit }: &EditProps) -> Html {
    let query = use_query();
    let name = use_state(String::new);
    let severity = use_state(|| "warn".to_owned());
    if let Some(error) = use_query_problem() {
        return problem(&error);
    }
    if query.text().trim().is_empty() {
        return html! { <p>{ "Search for something first. You can then name the query here." }</p> };
    }
    let adding = |entry: Result<Entry>| {
        on_edit.reform(move |_: MouseEvent| {
            let entry = entry.clone();
            Box::new(move |setup: &Setup| setup.with([entry?])) as Edit
        })
    };
    let named = name.trim();
    let level = Level::from_word(&severity).unwrap_or(Level::Warn);
    let disabled = named.is_empty();
    html! {
        <>
            <p class="code">{ query.text() }</p>
            <div class="buttons">
                <TextInput
                    label="Name"
                    placeholder="A name for it"
                    value={(*name).clone()}
                    on_input={setter(&name)}
                />
                <button
                    class="primary"
                    {disabled}
                    onclick={adding(Ok(Entry::query(named, query.text())))}
                >
                    { "Save the query" }
                </button>
                if query.is_grouped() {
                    <button
                        {disabled}
                        onclick={adding(Ok(Entry::chart(named, &query.shaping_part())))}
                    >
                        { "Save the chart" }
                    </button>
                }
                <button
                    {disabled}
                    onclick={adding(Entry::rule(named, &query, level))}
                >
                    { "Make this a finding" }
                </button>
                <Dropdown
                    label="Severity of the finding"
                    options={SEVERITIES.map(DropdownOption::plain).to_vec()}
                    value={(*severity).clone()}
                    on_change={setter(&severity)}
                />
            </div>
        </>
    }
}

fn listed(app: &App, setup: &Setup, entry: &Entry, on_edit: &Callback<Edit>) -> Html {
    let query_in =
        |named: &[NamedQuery]| Some(named.iter().find(|one| one.name == entry.name)?.query.clone());
    let (query, show): (_, fn(String) -> Action) = match entry.section {
        Section::Query => (query_in(&setup.queries), Action::SetQuery),
        Section::Chart => (query_in(&setup.charts), Action::Chart),
        _ => (None, Action::SetQuery),
    };
    let run = |query: String| {
        let app = app.clone();
        move |_| {
            app.dispatch(show(query.clone()));
            app.dispatch(Action::CloseDialog);
        }
    };
    let removed = entry.clone();
    let remove = on_edit.reform(move |_| {
        let removed = removed.clone();
        Box::new(move |setup: &Setup| setup.only(|entry| !entry.is_same(&removed))) as Edit
    });
    let is_own = app.session().loader.setup().entries.iter().any(|own| own.is_same(entry));
    html! {
        <li>
            <span class="badge">{ entry.section.name() }</span>
            if let Some(query) = query {
                <button class="link" onclick={run(query.clone())}>{ &entry.name }</button>
                <span class="dim code name">{ query }</span>
            } else {
                <span class="name">{ &entry.name }</span>
            }
            if is_own {
                <IconButton
                    icon={Icon::Close}
                    label={format!("Remove {}", entry.name)}
                    onclick={remove}
                />
            } else {
                <span class="dim">{ "from the report" }</span>
            }
        </li>
    }
}

/// The setup as its TOML, for what the buttons cannot do.
#[component]
fn Source(EditProps { on_edit }: &EditProps) -> Html {
    let stored = use_app().workspace.setup_text();
    // It is drawn again whenever the setup changes.
    use_scope();
    let typed = use_state(|| None::<String>);
    use_effect_with(stored.clone(), {
        let typed = typed.setter();
        move |_| typed.set(None)
    });
    let text = (*typed).clone().unwrap_or(stored);
    let apply = on_edit.reform({
        let text = text.clone();
        move |_| {
            let text = text.clone();
            Box::new(move |_: &Setup| Setup::parse(&text)) as Edit
        }
    });
    html! {
        <details class="source-code">
            <summary>{ "Edit as text" }</summary>
            <TextArea label="The setup" value={text} on_input={setter(&typed).reform(Some)} />
            <button disabled={typed.is_none()} onclick={apply}>{ "Apply" }</button>
        </details>
    }
}

fn save_file(app: &App) -> Result<()> {
    let setup = app.session().snapshot().setup.clone();
    let setup = setup.with(in_use(&app.current_state(), &setup))?;
    let download = Download::default();
    download.write(&setup.text())?;
    download.save("logfall.toml")
}

/// The highlights, charts and patterns that the page uses now. A chart without a name goes by its
/// stages.
fn in_use(State { desk, report, .. }: &State, setup: &Setup) -> Vec<Entry> {
    let is_unnamed = |stages: &&String| setup.charts.iter().all(|chart| chart.query != **stages);
    let charts = desk.pinned.iter().filter(is_unnamed).map(|stages| Entry::chart(stages, stages));
    let highlights = desk.highlights.iter().map(|term| Entry::highlight(term));
    let patterns = report.patterns.lines().filter(|line| !line.trim().is_empty());
    charts.chain(highlights).chain(patterns.map(Entry::redaction)).collect()
}
