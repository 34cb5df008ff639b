//! Above the table: making a chart without the query language, highlighting, and going to a time.

use yew::prelude::*;

use super::highlight::term_class;
use super::steps::FoldSteps;
use crate::engine::base::time::{Instant, Span, parse_instant_near};
use crate::engine::query::jobs::Census;
use crate::engine::query::{Expr, Grouping, Named, Query, Stage, edit};
use crate::ui::app::{App, use_app, use_query, use_selector};
use crate::ui::providers::{use_census, use_scope};
use crate::ui::state::{Action, Motion};
use crate::ui::widgets::{Checkbox, Dropdown, DropdownOption, Prompt, Toggle};

const ERROR_RATE: &str = "share(level>=error)";
const FUNCTIONS: [&str; 8] = ["avg", "p50", "p99", "max", "sum", "range", "first", "last"];
/// How many records can be chosen to stand on each side of a match.
const CONTEXTS: [u64; 6] = [1, 2, 3, 5, 10, 25];

/// What the chart's controls show.
#[derive(Clone, Default)]
struct ChartChoice {
    /// Empty for a plain count.
    measure: String,
    /// Empty for no grouping.
    by: String,
    over_time: bool,
}

impl ChartChoice {
    /// The first measure and the first key of the query, however it was written.
    fn of(query: &Query) -> Self {
        let (_, stages_on_groups) = query.split();
        let [Stage::Group(Grouping { keys, aggregates }), ..] = stages_on_groups else {
            return Self::default();
        };
        let measure = match aggregates.first() {
            Some(first) if first.name != "count" => first.name.clone(),
            _ => String::new(),
        };
        let is_time = |key: &Named| matches!(key.expr, Expr::Bucket(..));
        let by = keys.iter().find(|key| !is_time(key)).map(key_as_written).unwrap_or_default();
        Self { measure, by, over_time: keys.iter().any(is_time) }
    }

    fn stages(&self) -> String {
        let by = if self.by.is_empty() { String::new() } else { format!(" by {}", self.by) };
        // A name that was given with `as` does not say what it measures.
        let measure = if self.measure.ends_with(')') { &self.measure } else { "count()" };
        if self.over_time {
            format!("| timechart {measure}{by}")
        } else if measure == ERROR_RATE {
            // A rate means little without the count.
            format!("| stats {measure}, count(){by}")
        } else {
            format!("| stats {measure}{by}")
        }
    }

    /// A callback that charts this choice, once `change` has put a control's value into it.
    fn callback<T: 'static>(&self, app: &App, change: fn(&mut Self, T)) -> Callback<T> {
        let choice = self.clone();
        app.callback(move |value| {
            let mut choice = choice.clone();
            change(&mut choice, value);
            Action::Chart(choice.stages())
        })
    }
}

fn key_as_written(key: &Named) -> String {
    let name = edit::name(key.expr.name().unwrap_or(&key.name));
    if matches!(key.expr, Expr::Bin(..)) { format!("bin({name})") } else { name }
}

struct ChartOptions {
    measures: Vec<DropdownOption>,
    keys: Vec<DropdownOption>,
}

impl ChartOptions {
    fn new(census: Option<&Census>, choice: &ChartChoice) -> Self {
        let mut measures = vec![
            DropdownOption::new("", "count"),
            DropdownOption::new(ERROR_RATE, "error rate"),
            DropdownOption::new("count(level>=error)", "errors"),
            DropdownOption::new("range(time)", "first to last"),
        ];
        let mut keys = vec![DropdownOption::new("", "by…")];
        for (name, field) in census.iter().flat_map(|census| &census.fields) {
            let written = edit::name(name);
            if field.is_amount(name) || name == "duration" {
                for function in FUNCTIONS {
                    measures.push(DropdownOption::plain(&format!("{function}({written})")));
                }
                keys.push(DropdownOption::plain(&format!("bin({written})")));
            } else {
                measures.push(DropdownOption::plain(&format!("values({written})")));
                keys.push(DropdownOption::plain(&written));
            }
        }
        keys.push(DropdownOption::plain("pattern"));
        // A query that was typed may use what is not offered.
        include(&mut measures, &choice.measure);
        include(&mut keys, &choice.by);
        Self { measures, keys }
    }
}

fn include(options: &mut Vec<DropdownOption>, value: &str) {
    if !options.iter().any(|option| option.value == value) {
        options.push(DropdownOption::plain(value));
    }
}

#[component]
pub fn Toolbar() -> Html {
    let app = use_app();
    let query = use_query();
    let census = use_census();
    let choice = ChartChoice::of(&query);
    let ChartOptions { measures, keys } = ChartOptions::new(census.as_deref(), &choice);
    let set_measure = choice.callback(&app, |choice, measure| choice.measure = measure);
    let set_key = choice.callback(&app, |choice, by| choice.by = by);
    let set_over_time = choice.callback(&app, |choice, over_time| choice.over_time = over_time);
    html! {
        <div class="toolbar">
            <span class="dim">{ "Chart" }</span>
            <Dropdown
                label="Measure"
                options={measures}
                value={choice.measure}
                on_change={set_measure}
            />
            <Dropdown label="Group by" options={keys} value={choice.by} on_change={set_key} />
            <Checkbox label="over time" checked={choice.over_time} on_change={set_over_time} />
            <span class="spacer" />
            if query.is_grouped() {
                <button onclick={app.on_click(Action::Chart(String::new()))}>
                    { "Show the records" }
                </button>
            } else {
                <TableControls />
            }
        </div>
    }
}

#[component]
fn TableControls() -> Html {
    let app = use_app();
    let shown = use_scope().span().unwrap_or(Span::at(Instant::EPOCH));
    let highlights = use_selector(|state| state.desk.highlights.clone());
    let has_relative_times = use_selector(|state| state.relative_to.is_some());
    let wrap = use_selector(|state| state.wrap);
    let on_time = {
        let app = app.clone();
        move |text: String| go_to_time(&app, &text, shown)
    };
    html! {
        <>
            for (index, term) in highlights.iter().enumerate() {
                <button
                    class={term_class(index)}
                    onclick={app.on_click(Action::ToggleHighlight(term.clone()))}
                >
                    { format!("{term} ×") }
                </button>
            }
            if has_relative_times {
                <Toggle
                    label="Relative times ×"
                    pressed=true
                    onclick={app.on_click(Action::SetRelativeTo(None))}
                />
            }
            <Prompt
                label="Highlight"
                on_enter={app.callback(Action::ToggleHighlight)}
            />
            <QueryControls />
            <Prompt label="Go to time" on_enter={on_time} />
            <FoldSteps />
            <Toggle label="Wrap" pressed={wrap} onclick={app.on_click(Action::ToggleWrap)} />
        </>
    }
}

/// The controls that add a stage to the query.
#[component]
fn QueryControls() -> Html {
    let app = use_app();
    let query = use_query();
    let context = query.context().to_string();
    let mut options = vec![DropdownOption::new("0", "no context")];
    for records in CONTEXTS {
        options.push(DropdownOption::new(&records.to_string(), &format!("context {records}")));
    }
    include(&mut options, &context);
    let set_context = {
        let query = query.clone();
        app.callback(move |records: String| {
            Action::SetQuery(query.with_context(records.parse().unwrap_or(0)))
        })
    };
    let compute = app.callback(move |typed| {
        Action::SetQuery(query.with_stage(&format!("| eval {}", edit::assignment(typed))))
    });
    html! {
        <>
            <Dropdown label="Context" {options} value={context} on_change={set_context} />
            <Prompt label="Compute" on_enter={compute} />
        </>
    }
}

/// A time without a date is taken to be near the records on the screen.
fn go_to_time(app: &App, text: &str, shown: Span) {
    let on_screen = app.scrolled.borrow().table.as_ref().map(|anchor| anchor.record.time);
    let near = on_screen.filter(|time| shown.contains(*time)).unwrap_or(shown.start);
    let action = match parse_instant_near(text, app.current_state().zone, near, shown) {
        Some(time) => Action::Move(Motion::Time(time)),
        None => Action::Notify(format!(
            "“{text}” is not a time. Write one as 09:15:02 or 2025-03-07 09:15."
        )),
    };
    app.dispatch(action);
}
