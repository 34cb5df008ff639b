//! The fields of the current result: how many records have each, and its values.

use std::cmp::Reverse;

use yew::prelude::*;

use super::app::{App, use_app, use_query};
use super::charts::{Chart, SMALL_HEIGHT, use_table};
use super::labels::{SourceLabels, is_by_source, use_source_labels};
use super::providers::use_census;
use super::state::Action;
use super::text::{or_empty, percent};
use super::widgets::{
    Icon, IconButton, RestOfList, TextInput, count, meter, outcome, set_on, setter,
};
use crate::engine::base::units::plural;
use crate::engine::base::value::Value;
use crate::engine::query::{Heading, Table, edit};

const SHOWN_FIELDS: usize = 120;
const SHOWN_VALUES: usize = 10;
/// With more fields than this, the list gets a filter.
const FEW_FIELDS: usize = 15;

#[component]
pub fn FieldList() -> Html {
    let census = use_census();
    let filter = use_state(String::new);
    let open_field = use_state(|| None::<String>);
    let Some(census) = census.filter(|census| census.records > 0) else { return Html::default() };

    let wanted = filter.to_lowercase();
    let mut fields: Vec<_> = census.fields.iter().collect();
    fields.retain(|(name, _)| name.to_lowercase().contains(&wanted));
    // Fields that show the same percentage stay in the order of their names.
    fields.sort_by_key(|(_, field)| Reverse((census.coverage(field) * 100.0).round() as u32));

    let items = fields.iter().take(SHOWN_FIELDS).map(|&(name, field)| {
        let is_open = open_field.as_ref() == Some(name);
        let onclick = set_on(&open_field, if is_open { None } else { Some(name.clone()) });
        html! {
            <li key={name.as_str()}>
                <button class="line" aria-expanded={is_open.to_string()} {onclick}>
                    { Icon::chevron(is_open).html() }
                    <span class="name">{ name }</span>
                    <span class="dim number">{ percent(census.coverage(field)) }</span>
                </button>
                if is_open { <FieldValues name={name.clone()} is_amount={field.is_amount(name)} /> }
            </li>
        }
    });
    let sample = format!("in a sample of {}", plural(census.records, "record"));
    html! {
        <section class="fields">
            <div class="title">
                <h2>{ "Fields" }</h2>
                if census.sampled { <span class="dim">{ sample }</span> }
            </div>
            if census.fields.len() > FEW_FIELDS || !filter.is_empty() {
                <TextInput
                    label="Filter the fields"
                    placeholder="Filter by name"
                    value={(*filter).clone()}
                    on_input={setter(&filter)}
                />
            }
            if fields.is_empty() {
                <p class="dim">{ "No field has that in its name." }</p>
            }
            <ul>{ for items }</ul>
            <RestOfList
                all={fields.len()}
                shown={SHOWN_FIELDS}
                noun="field"
                advice="; use the filter"
            />
            if census.is_full() {
                <p class="dim">{ "The records have more fields than can be listed." }</p>
            }
        </section>
    }
}

#[derive(Properties, PartialEq)]
struct FieldValuesProps {
    name: String,
    /// Amounts are counted in bins, and other values one by one.
    is_amount: bool,
}

#[component]
fn FieldValues(FieldValuesProps { name, is_amount }: &FieldValuesProps) -> Html {
    let app = use_app();
    let query = use_query();
    let labels = use_source_labels();
    let written = edit::name(name);
    let key = if *is_amount { format!("bin({written})") } else { written.clone() };
    let counting = format!("| stats count() by {key}");
    let table = use_table(query.reshape(&counting));
    let values = outcome(&table, "Counting…", |table| {
        html! {
            if *is_amount {
                <Chart {table} height={SMALL_HEIGHT} />
            } else {
                { commonest_values(&app, &labels, table) }
            }
        }
    });

    let chart = Action::Chart(if *is_amount { counting } else { format!("| top 20 {key}") });
    let over_time = Action::Chart(format!("| timechart count() by {key}"));
    let add_stage =
        |stage: &str| Action::SetQuery(query.with_stage(&format!("| {stage} {written}")));
    let buttons = [
        (Icon::Bars, format!("Chart {name}"), chart),
        (Icon::OverTime, format!("Chart {name} over time"), over_time),
        (Icon::Column, format!("Show {name} as a column"), Action::ToggleColumn(name.clone())),
        (Icon::Plus, format!("Only records with {name}"), Action::Narrow(format!("{written}=*"))),
        (
            Icon::Minus,
            format!("Only records without {name}"),
            Action::Narrow(format!("-{written}=*")),
        ),
        (Icon::Related, format!("All records that share {name} with these"), add_stage("related")),
        (Icon::First, format!("Only the first record of each {name}"), add_stage("dedup")),
        (
            Icon::Gap,
            format!("Time between records of each {name}"),
            add_stage("delta time as gap by"),
        ),
    ];
    html! {
        <div class="values">
            <div>
                for (icon, label, action) in buttons {
                    <IconButton {icon} {label} onclick={app.on_click(action)} />
                }
            </div>
            { values }
        </div>
    }
}

/// Each row of `table` is a value and its count, the commonest first.
fn commonest_values(app: &App, labels: &SourceLabels, table: &Table) -> Html {
    let count_of = |row: &Vec<Value>| row[1].to_number().unwrap_or(0.0);
    let largest = table.rows.first().map_or(1.0, count_of);
    html! {
        <>
            for row in table.rows.iter().take(SHOWN_VALUES) {
                { counted_value(app, labels, &table.headings[0], &row[0], count_of(row), largest) }
            }
            <RestOfList all={table.total() as usize} shown={SHOWN_VALUES} noun="value" />
        </>
    }
}

fn counted_value(
    app: &App,
    labels: &SourceLabels,
    heading: &Heading,
    value: &Value,
    records: f64,
    largest: f64,
) -> Html {
    let text = value.to_text();
    let text = if is_by_source(heading) { labels.of(&text) } else { &text };
    let term = heading.term_for(value).unwrap_or_default();
    // Among lists, the filter for one value has two terms.
    let opposite = if heading.has_lists { format!("-({term})") } else { format!("-{term}") };
    html! {
        <div class="value">
            { meter(records / largest) }
            <button class="link name" onclick={app.on_click(Action::Narrow(term))}>
                { or_empty(text) }
            </button>
            { count(records as u64) }
            <IconButton
                icon={Icon::Minus}
                label={format!("Exclude {text}")}
                onclick={app.on_click(Action::Narrow(opposite))}
            />
        </div>
    }
}
