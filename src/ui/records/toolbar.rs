//! Above the table: making a chart without the query language, highlighting, and jumping to a time.

use yew::prelude::*;

use crate::engine::base::time::{Instant, Span, parse_instant_near};
use crate::engine::query::{Expr, Grouping, Named, Query, Stage, edit};
use crate::ui::app::App;
use crate::ui::hooks::use_app;
use crate::ui::state::{Action, Motion};
use crate::ui::widgets::{button, checkbox, group, prompt, select, span, toggle, when};

const ERROR_RATE: &str = "share(level>=error)";

/// What the chart's controls show. Empty text is a plain count, and no grouping.
#[derive(Clone, Default)]
struct Choice {
    measure: String,
    by: String,
    over_time: bool,
}

impl Choice {
    /// The first measure and the first key of the query, however it was written.
    fn of(query: &Query) -> Self {
        let [Stage::Group(Grouping { keys, aggregates }), ..] = query.split().1 else {
            return Self::default();
        };
        let is_time = |key: &&Named| matches!(key.expr, Expr::Bucket(..));
        let written =
            |key: &Named| match (&key.expr, edit::name(key.expr.name().unwrap_or(&key.name))) {
                (Expr::Bin(..), name) => format!("bin({name})"),
                (_, name) => name,
            };
        Self {
            measure: aggregates
                .iter()
                .map(|first| first.name.clone())
                .take(1)
                .filter(|name| name != "count")
                .collect(),
            by: keys.iter().find(|key| !is_time(key)).map(written).unwrap_or_default(),
            over_time: keys.iter().any(|key| is_time(&key)),
        }
    }

    fn stages(&self) -> String {
        let by = if self.by.is_empty() { String::new() } else { format!(" by {}", self.by) };
        // A name given with `as` cannot be written again.
        let measure = if self.measure.ends_with(')') { &self.measure } else { "count()" };
        match (self.over_time, measure) {
            (true, _) => format!("| timechart {measure}{by}"),
            // A rate means little without the count.
            (false, ERROR_RATE) => format!("| stats {measure}, count(){by}"),
            (false, _) => format!("| stats {measure}{by}"),
        }
    }
}

#[function_component]
pub fn Toolbar() -> Html {
    let app = use_app();
    let choice = Choice::of(&app.query);
    let change = |edit: fn(&mut Choice, String)| {
        let choice = choice.clone();
        app.act_on(Action::Chart).reform(move |value| {
            let mut choice = choice.clone();
            edit(&mut choice, value);
            choice.stages()
        })
    };
    let fields = || {
        app.census
            .iter()
            .flat_map(|census| &census.fields)
            .map(|(name, field)| (edit::name(name), field.is_amount(name) || name == "duration"))
    };
    let measures = fields().filter(|(_, numeric)| *numeric).flat_map(|(name, _)| {
        ["avg", "p50", "p99", "max", "sum"].map(|function| format!("{function}({name})"))
    });
    let keys = fields()
        .map(|(name, numeric)| if numeric { format!("bin({name})") } else { name })
        .chain(["pattern".to_owned()]);
    let choose = |label, none: &str, mut names: Vec<String>, chosen: &str, on_change| {
        names.extend(
            Some(chosen.to_owned()).filter(|chosen| !chosen.is_empty() && !names.contains(chosen)),
        );
        let option = |name: String| {
            (name.clone(), if name == ERROR_RATE { "error rate".to_owned() } else { name })
        };
        let options =
            std::iter::once((String::new(), none.to_owned())).chain(names.into_iter().map(option));
        select(label, options, chosen, on_change)
    };
    group(
        "div",
        "toolbar",
        [
            span("dim", "Chart"),
            choose(
                "Measure",
                "count",
                std::iter::once(ERROR_RATE.to_owned()).chain(measures).collect(),
                &choice.measure,
                change(|choice, value| choice.measure = value),
            ),
            choose(
                "Group by",
                "by…",
                keys.collect(),
                &choice.by,
                change(|choice, value| choice.by = value),
            ),
            checkbox(
                "over time",
                choice.over_time,
                change(|choice, _| choice.over_time ^= true).reform(|_| String::new()),
            ),
            span("spacer", ""),
            if app.query.is_grouped() {
                button("", "Show the records", app.act(Action::Chart(String::new())))
            } else {
                table_controls(&app)
            },
        ],
    )
}

fn table_controls(app: &App) -> Html {
    let (zone, records, scrolled) =
        (app.zone(), app.scope.span().unwrap_or(Span::at(Instant::EPOCH)), app.scrolled.clone());
    let jump = app.act_on(|action| action).reform(move |text: String| {
        let in_view = scrolled.borrow().table.as_ref().map(|landmark| landmark.record.time);
        let near = in_view.filter(|time| records.contains(*time)).unwrap_or(records.start);
        parse_instant_near(&text, zone, near, records).map_or_else(
            || {
                Action::Notice(format!(
                    "“{text}” is not a time. Write one as 09:15:02 or 2025-03-07 09:15."
                ))
            },
            |time| Action::Move(Motion::Time(time)),
        )
    });
    let terms = app.state.desk.highlights.iter().enumerate();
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
        when(app.state.relative_to.is_some(), || {
            toggle("Relative times ×", true, app.act(Action::RelativeTo(None)))
        }),
        prompt("Highlight", app.act_on(Action::ToggleHighlight)),
        prompt("Go to time", jump),
        toggle("Wrap", app.state.wrap, app.act(Action::ToggleWrap)),
    ])
}
