//! The result of a query that groups: a chart, its rows, and controls that refine it.

use std::rc::Rc;

use yew::prelude::*;

use super::{Chart, ChartData, rows, use_table};
use crate::engine::base::units::{Unit, plural};
use crate::engine::query::{Heading, Table, edit};
use crate::ui::app::{App, use_app, use_query, use_selector, use_zone};
use crate::ui::labels::use_source_labels;
use crate::ui::state::Action;
use crate::ui::widgets::{Dropdown, DropdownOption, Message, Prompt, Toggle, outcome};

const CHART_HEIGHT: f64 = 230.0;

#[component]
pub fn GroupedResult() -> Html {
    let app = use_app();
    let zone = use_zone();
    let labels = use_source_labels();
    let query = use_query();
    let table = use_table(query.text().to_owned());
    let content = outcome(&table, "Counting…", |table| {
        if table.rows.is_empty() {
            let notes = table.notes.join(" ");
            let detail = if notes.is_empty() { "No records match.".to_owned() } else { notes };
            return html! { <Message title="Nothing to count" {detail} /> };
        }
        html! {
            <>
                <ResultToolbar {table} />
                <Chart {table} height={CHART_HEIGHT} />
                { rows::draw(ChartData { app, table: table.clone(), zone, labels }) }
            </>
        }
    });
    html! {
        <div class="result scrolls" tabindex="0" role="region" aria-label="Result">{ content }</div>
    }
}

#[derive(Properties, PartialEq)]
struct ResultToolbarProps {
    table: Rc<Table>,
}

#[component]
fn ResultToolbar(ResultToolbarProps { table }: &ResultToolbarProps) -> Html {
    let app = use_app();
    let stages = use_query().shaping_part();
    let is_pinned = use_selector(|state| state.desk.pinned.clone()).contains(&stages);
    let first_aggregate = table.headings.iter().find(|heading| heading.key.is_none());
    html! {
        <div class="toolbar">
            <span class="dim">{ describe(table) }</span>
            <span class="spacer" />
            <Dropdown
                label="Sort the rows"
                options={sort_options(table)}
                value=""
                on_change={add_stage(&app, "sort ".to_owned())}
            />
            if let Some(heading) = first_aggregate { { least_value_prompt(&app, heading) } }
            <Prompt
                label="Compute"
                on_enter={add_stage(&app, "eval ".to_owned()).reform(edit::assignment)}
            />
            <Prompt label="First rows" on_enter={add_stage(&app, "head ".to_owned())} />
            <Toggle
                label={if is_pinned { "Pinned" } else { "Pin chart" }}
                pressed={is_pinned}
                onclick={app.on_click(Action::TogglePin(stages))}
            />
        </div>
    }
}

fn describe(table: &Table) -> String {
    let mut sentences = vec![plural(table.total(), "row") + "."];
    sentences.extend(table.notes.iter().cloned());
    sentences.join(" ")
}

/// A callback that is given the end of a stage which begins with `start`, and adds that to the
/// query.
fn add_stage(app: &App, start: String) -> Callback<String> {
    let app = app.clone();
    Callback::from(move |end: String| {
        let query = format!("{} | {start}{end}", app.current_state().query.text());
        app.dispatch(Action::SetQuery(query));
    })
}

fn sort_options(table: &Table) -> Vec<DropdownOption> {
    let mut options = vec![DropdownOption::new("", "sort…")];
    for Heading { name, .. } in &table.headings {
        let written = edit::name(name);
        options.push(DropdownOption::new(&format!("-{written}"), &format!("{name} ↓")));
        options.push(DropdownOption::new(&written, &format!("{name} ↑")));
    }
    options
}

fn least_value_prompt(app: &App, heading: &Heading) -> Html {
    let filter = add_stage(app, format!("where {}>=", edit::name(&heading.name)));
    if heading.unit != Unit::Share {
        return html! { <Prompt label="At least" on_enter={filter} /> };
    }
    // A share is shown as a percentage, so it is asked for as one.
    let as_percentage = |least: String| format!("{}%", least.trim_end_matches(['%', ' ']));
    html! { <Prompt label="At least %" on_enter={filter.reform(as_percentage)} /> }
}
