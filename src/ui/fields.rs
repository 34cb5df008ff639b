//! The fields of the current result: how many records have each, and its values.

use yew::prelude::*;

use super::app::App;
use super::charts::{Chart, use_table};
use super::hooks::use_app;
use super::state::Action;
use super::widgets::{
    Icon, button, count, group, input, meter, outcome, percent, rest_of_list, set_to, setter, span,
    tag, when,
};
use crate::engine::base::units::plural;
use crate::engine::base::value::Value;
use crate::engine::query::jobs::FieldCensus;
use crate::engine::query::{Table, edit};

const SHOWN_FIELDS: usize = 120;
const SHOWN_VALUES: usize = 10;
/// With more fields than this, the list gets a filter.
const FEW_FIELDS: usize = 15;

#[function_component]
pub fn Fields() -> Html {
    let (app, filter, open) = (use_app(), use_state(String::new), use_state(|| None::<String>));
    let Some(census) = app.census.as_ref().filter(|census| census.records > 0) else {
        return Html::default();
    };
    let wanted = filter.to_lowercase();
    let mut fields: Vec<(&String, &FieldCensus)> =
        census.fields.iter().filter(|(name, _)| name.to_lowercase().contains(&wanted)).collect();
    fields.sort_by_key(|(_, field)| {
        std::cmp::Reverse((census.coverage(field) * 100.0).round() as u32)
    });
    let rest = rest_of_list(fields.len(), SHOWN_FIELDS, "field", "; use the filter");
    let item = |(name, field): (&String, &FieldCensus)| {
        let is_open = open.as_ref() == Some(name);
        let coverage = span("dim number", percent(census.coverage(field)));
        html! {
            <li key={&**name}>
                <button class="line" aria-expanded={is_open.to_string()} onclick={set_to(&open, (!is_open).then(|| name.clone()))}>{Icon::chevron(is_open)}{span("name", name.clone())}{coverage}</button>
                if is_open { <Values name={name.clone()} numeric={field.is_amount(name)}/> }
            </li>
        }
    };
    let basis = if census.sampled {
        format!("in a sample of {}", plural(census.records, "record"))
    } else {
        String::new()
    };
    group(
        "section",
        "fields",
        [
            group("div", "title", [tag("h2", "", "Fields"), span("dim", basis)]),
            when(census.fields.len() > FEW_FIELDS || !filter.is_empty(), || {
                input("Filter the fields", "Filter by name", &filter, setter(&filter))
            }),
            when(fields.is_empty(), || tag("p", "dim", "No field has that in its name.")),
            tag("ul", "", fields.into_iter().take(SHOWN_FIELDS).map(item).collect::<Html>()),
            rest,
            when(census.is_full(), || {
                tag("p", "dim", "The records have more fields than can be listed.")
            }),
        ],
    )
}

#[derive(Properties, PartialEq)]
struct Props {
    name: String,
    numeric: bool,
}

#[function_component]
fn Values(Props { name, numeric }: &Props) -> Html {
    let (app, written) = (use_app(), edit::name(name));
    let key = if *numeric { format!("bin({written})") } else { written.clone() };
    let chart =
        if *numeric { format!("| stats count() by {key}") } else { format!("| top 20 {key}") };
    let table = use_table(&app, app.query.reshape(&format!("| stats count() by {key}")));
    let actions = [
        Icon::Bars.button(format!("Chart {name}"), app.act(Action::Chart(chart))),
        Icon::Clock.button(
            format!("Chart {name} over time"),
            app.act(Action::Chart(format!("| timechart count() by {key}"))),
        ),
        Icon::Column.button(
            format!("Show {name} as a column"),
            app.act(Action::ToggleColumn(name.clone())),
        ),
        Icon::Plus.button(
            format!("Only records with {name}"),
            app.act(Action::Narrow(format!("{written}=*"))),
        ),
        Icon::Minus.button(
            format!("Only records without {name}"),
            app.act(Action::Narrow(format!("-{written}=*"))),
        ),
    ];
    let values = outcome(&table, "Counting…", |table| {
        if *numeric {
            html! { <Chart table={table.clone()} height={110.0}/> }
        } else {
            top(&app, table)
        }
    });
    group("div", "values", [group("div", "", actions), values])
}

fn top(app: &App, table: &Table) -> Html {
    let counted = |row: &Vec<Value>| row[1].to_number().unwrap_or(0.0);
    let largest = table.rows.first().map_or(1.0, counted);
    let value = |row: &Vec<_>| {
        let (term, text) =
            (table.headings[0].term_for(&row[0]).unwrap_or_default(), row[0].to_text());
        let opposite =
            if table.headings[0].has_lists { format!("-({term})") } else { format!("-{term}") };
        let include = button(
            "link name",
            if text.is_empty() { "(empty)" } else { &text }.to_owned(),
            app.act(Action::Narrow(term.clone())),
        );
        let exclude =
            Icon::Minus.button(format!("Exclude {text}"), app.act(Action::Narrow(opposite)));
        group(
            "div",
            "value",
            [meter(counted(row) / largest), include, count(counted(row) as u64), exclude],
        )
    };
    let rest = rest_of_list(table.rows.len(), SHOWN_VALUES, "value", "");
    table.rows.iter().take(SHOWN_VALUES).map(value).chain([rest]).collect()
}
