//! Above the table: making a chart without the query language, highlighting, and jumping to a time.

use yew::prelude::*;

use crate::engine::query::edit;
use crate::engine::time::parse_instant;
use crate::ui::app::App;
use crate::ui::hooks::use_app;
use crate::ui::state::{Action, Motion};
use crate::ui::widgets::{button, checkbox, group, prompt, select, span, toggle, when};

#[derive(Clone, Default, PartialEq)]
struct Choice {
    measure: String,
    by: String,
    over_time: bool,
}

impl Choice {
    fn stages(&self) -> String {
        let by = if self.by.is_empty() { String::new() } else { format!(" by {}", self.by) };
        let measure = if self.measure.is_empty() { "count()" } else { &self.measure };
        format!("| {} {measure}{by}", if self.over_time { "timechart" } else { "stats" })
    }
}

#[function_component]
pub fn Toolbar() -> Html {
    let (app, kept) = (use_app(), use_state(Choice::default));
    // The controls show their choice only while the query is still the one that they wrote.
    let choice = Some((*kept).clone())
        .filter(|choice| choice.stages() == edit::split_records(&app.query.1).1)
        .unwrap_or_default();
    let change = |edit: fn(&mut Choice, String)| {
        let (choice, kept, chart) = (choice.clone(), kept.clone(), app.act_on(Action::Chart));
        Callback::from(move |value| {
            let mut choice = choice.clone();
            edit(&mut choice, value);
            chart.emit(choice.stages());
            kept.set(choice);
        })
    };
    let fields = || {
        app.census
            .iter()
            .flat_map(|census| &census.fields)
            .take(150)
            .map(|(name, field)| (edit::name(name), field.is_numeric() || name == "duration"))
    };
    let measures = fields()
        .filter(|(_, numeric)| *numeric)
        .flat_map(|(name, _)| ["avg", "p50", "p99", "max", "sum"].map(|function| format!("{function}({name})")));
    let keys = fields()
        .map(|(name, numeric)| if numeric { format!("bin({name})") } else { name })
        .chain(["pattern".to_owned()]);
    let options = |none: &str, names: Vec<String>| {
        std::iter::once((String::new(), none.to_owned())).chain(names.into_iter().map(|name| (name.clone(), name)))
    };
    let choose =
        |label, options, chosen: &str, on_change| group("span", "", [select(label, options, chosen, on_change)]);
    group(
        "div",
        "toolbar",
        [
            span("dim", "Chart"),
            choose(
                "Measure",
                options("count", measures.collect()),
                &choice.measure,
                change(|choice, value| choice.measure = value),
            ),
            choose("Group by", options("by…", keys.collect()), &choice.by, change(|choice, value| choice.by = value)),
            checkbox(
                "over time",
                choice.over_time,
                change(|choice, _| choice.over_time ^= true).reform(|_| String::new()),
            ),
            span("spacer", ""),
            if app.query.0.is_grouped() {
                button("", "Show the records", app.act(Action::Chart(String::new())))
            } else {
                table_controls(&app)
            },
        ],
    )
}

fn table_controls(app: &App) -> Html {
    let (zone, day) = (app.zone(), app.scope.span().map_or(0, |span| span.start));
    let jump = app.act_on(|action| action).reform(move |text: String| {
        let time = parse_instant(&text, zone)
            .or_else(|| parse_instant(&format!("{} {text}", zone.format(day, "%Y-%m-%d")), zone));
        time.map_or_else(
            || Action::Notice(format!("“{text}” is not a time. Write one as 09:15:02 or 2025-03-07 09:15.")),
            |time| Action::Move(Motion::Time(time)),
        )
    });
    let terms = app.state.investigation.highlights.iter().enumerate();
    Html::from_iter([
        terms
            .map(|(at, term)| {
                button(
                    super::cells::term_class(at),
                    format!("{term} ×"),
                    app.act(Action::ToggleHighlight(term.clone())),
                )
            })
            .collect(),
        when(app.state.relative_to.is_some(), || toggle("Relative times ×", true, app.act(Action::RelativeTo(None)))),
        prompt("Highlight", app.act_on(Action::ToggleHighlight)),
        prompt("Go to time", jump),
        toggle("Wrap", app.state.wrap, app.act(Action::ToggleWrap)),
    ])
}
