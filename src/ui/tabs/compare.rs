//! The Compare tab: some sources or a time range as the baseline, and the rest as the run in question.

use std::collections::BTreeSet;
use std::rc::Rc;

use yew::prelude::*;

use super::{around, patterns};
use crate::engine::analysis::compare::Comparison;
use crate::engine::base::units::{Unit, format_count};
use crate::engine::report::Anchor;
use crate::engine::session::compare::{self, Side};
use crate::ui::app::App;
use crate::ui::hooks::{use_app, use_work};
use crate::ui::state::{Action, Baseline};
use crate::ui::widgets::{
    button, count, group, level, message, outcome, rest_of_list, span, table, tag, toggle, when,
};

const SHOWN_PATTERNS: usize = 100;
const SHOWN_OPERATIONS: usize = 10;
const SHOWN_SOURCES: usize = 40;

#[function_component]
pub fn Compare() -> Html {
    let app = use_app();
    let session = app.session();
    let inputs = (app.scope.clone(), app.query.clone(), app.state.baseline.clone());
    let comparison = use_work(inputs, |(scope, query, baseline)| async move {
        let sides = match &baseline {
            Baseline::Sources(ids) if !ids.is_empty() => Side::by_source(&scope, &query, ids)?,
            Baseline::Range(range) => Side::by_time(&scope, &query, *range)?,
            _ => return Ok(None),
        };
        if !scope.snapshot.complete {
            return futures::future::pending().await;
        }
        Ok(Some((compare::compare(&session, &sides[0], &sides[1]).await?, Rc::new(sides))))
    });
    let content = outcome(&comparison, "Comparing…", |found| match found {
        None if comparison.pending => message("Comparing…", "", Html::default()),
        None => message(
            "Choose a baseline",
            "Mark the sources of a good run above, or drag over a good stretch of the timeline and mark that. The rest is compared with it.",
            Html::default(),
        ),
        Some((Comparison { records: [0, _], .. }, _)) => message(
            "The baseline has no records",
            "The query, the time range or the hidden sources leave none of them.",
            Html::default(),
        ),
        Some((Comparison { records: [_, 0], .. }, _)) => message(
            "Nothing is left to compare with the baseline",
            "Every record that is shown is in it. Mark less, or add the logs of another run.",
            Html::default(),
        ),
        Some((comparison, sides)) => differences(&app, comparison, sides),
    });
    Html::from_iter([toolbar(&app), content])
}

fn toolbar(app: &App) -> Html {
    let baseline = &app.state.baseline;
    let marked = if let Baseline::Sources(ids) = baseline { ids.clone() } else { BTreeSet::new() };
    let is_offered = |id| !app.scope.hidden.contains(id) || marked.contains(id);
    let offered: Vec<_> =
        app.scope.snapshot.open_sources().filter(|source| is_offered(&source.id)).collect();
    let sources = offered.iter().take(SHOWN_SOURCES).map(|source| {
        let toggled = Baseline::Sources(&marked ^ &BTreeSet::from([source.id]));
        toggle(
            source.name.to_string(),
            marked.contains(&source.id),
            app.act(Action::Baseline(toggled)),
        )
    });
    let range = match (baseline, app.scope.range) {
        (Baseline::Range(range), _) => toggle(
            Anchor::Range(*range).describe(app.zone()),
            true,
            app.act(Action::Baseline(Baseline::None)),
        ),
        (_, Some(range)) => toggle(
            "the selected time range",
            false,
            app.act(Action::Baseline(Baseline::Range(range))),
        ),
        _ => Html::default(),
    };
    let rest = rest_of_list(offered.len(), SHOWN_SOURCES, "source", "; hide others to reach them");
    group("div", "toolbar", [span("dim", "Baseline"), sources.collect(), rest, range])
}

fn differences(app: &App, comparison: &Comparison, sides: &Rc<[Side; 2]>) -> Html {
    let Comparison { patterns, latency, findings, patterns_left_out, .. } = comparison;
    let section = |title: &'static str, names: &[&str], rows: Vec<Vec<Html>>| {
        when(!rows.is_empty(), || {
            Html::from_iter([tag("h2", "padded", title), table(names, rows.into_iter())])
        })
    };
    let shift = |base: f64, with: f64| {
        span(
            "number",
            format!("{} → {}", Unit::Milliseconds.format(base), Unit::Milliseconds.format(with)),
        )
    };
    // Each count leads to the records of its own side.
    let counts = |counts: [u64; 2], term: &str| {
        [0, 1].map(|side| {
            let (sides, term) = (sides.clone(), term.to_owned());
            let show = app.act_on(Action::Show).reform(move |_| sides[side].records(&term));
            if counts[side] == 0 {
                count(0)
            } else {
                button("link number counted", format_count(counts[side]), show)
            }
        })
    };
    let finding_rows = findings.iter().map(|item| {
        let show = app.show(item.finding.query.clone(), item.finding.interval().map(around));
        vec![
            span("badge", item.change.name()),
            count(item.base),
            count(item.with),
            level(Some(item.finding.severity.level())),
            button("link", item.finding.title.clone(), show),
        ]
    });
    let latency_rows = latency.iter().take(SHOWN_OPERATIONS).map(|item| {
        let [base, with] = counts([item.base.count, item.with.count], &item.query);
        let (p50, p99) = (shift(item.base.p50, item.with.p50), shift(item.base.p99, item.with.p99));
        vec![span("code", item.operation.clone()), base, with, p50, p99]
    });
    let pattern_rows = patterns.iter().take(SHOWN_PATTERNS).map(|item| {
        let [base, with] = counts([item.base, item.with], &patterns::term(&item.pattern));
        vec![
            span("badge", item.change.name()),
            base,
            with,
            level(item.level),
            patterns::text(&item.pattern),
        ]
    });
    Html::from_iter([
        when(patterns.is_empty() && latency.is_empty() && findings.is_empty(), || {
            message(
                "No differences",
                "Both sides have the same patterns, at about the same rates.",
                Html::default(),
            )
        }),
        section(
            "Findings",
            &["change", ">baseline", ">run", "severity", "finding"],
            finding_rows.collect(),
        ),
        section(
            "Latency",
            &["operation", ">baseline", ">run", ">p50", ">p99"],
            latency_rows.collect(),
        ),
        rest_of_list(latency.len(), SHOWN_OPERATIONS, "operation", ""),
        section(
            "Patterns",
            &["change", ">baseline", ">run", "level", "pattern"],
            pattern_rows.collect(),
        ),
        rest_of_list(patterns.len() + patterns_left_out, SHOWN_PATTERNS, "pattern", ""),
    ])
}
