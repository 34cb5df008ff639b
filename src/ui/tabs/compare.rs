//! The Compare tab: some sources or a time range as the baseline, and the rest as the run in question.

use std::collections::BTreeSet;

use yew::prelude::*;

use super::{around, patterns};
use crate::engine::analysis::compare::Comparison;
use crate::engine::query::edit;
use crate::engine::report::Anchor;
use crate::engine::session::Scope;
use crate::engine::units::Unit;
use crate::ui::app::App;
use crate::ui::hooks::{use_app, use_work};
use crate::ui::state::{Action, Baseline};
use crate::ui::widgets::{Icon, button, count, group, level, message, outcome, span, table, tag, toggle, when};

const SHOWN: usize = 100;

fn sides(scope: &Scope, baseline: &Baseline) -> Option<(Scope, Scope)> {
    let hiding = |hide: &dyn Fn(&_) -> bool| Scope {
        hidden: scope
            .snapshot
            .sources
            .iter()
            .map(|source| source.id)
            .filter(hide)
            .chain(scope.hidden.iter().copied())
            .collect(),
        ..scope.clone()
    };
    let (base, with) = match baseline {
        Baseline::None => return None,
        Baseline::Sources(ids) => (hiding(&|id| !ids.contains(id)), hiding(&|id| ids.contains(id))),
        // Another selected range is the run in question; without one, everything else is.
        Baseline::Range(range) => match scope.range.filter(|other| other != range) {
            Some(_) => (Scope { range: Some(*range), ..scope.clone() }, scope.clone()),
            None => (
                Scope { range: Some(*range), ..scope.clone() },
                Scope { range: Some(*range), outside: true, ..scope.clone() },
            ),
        },
    };
    (base.blocks().next().is_some() && with.blocks().next().is_some() && scope.snapshot.complete)
        .then_some((base, with))
}

#[function_component]
pub fn Compare() -> Html {
    let app = use_app();
    let (session, baseline) = (app.session(), &app.state.baseline);
    let comparison =
        use_work((sides(&app.scope, baseline), edit::split(&app.query.1).0.to_owned()), |(sides, filter)| async move {
            let Some((base, with)) = sides else { return Ok(None) };
            session.compare(&base, &with, &filter).await.map(Some)
        });
    let marked = if let Baseline::Sources(ids) = baseline { ids.clone() } else { BTreeSet::new() };
    let sources = app.scope.snapshot.open_sources().filter(|source| !app.scope.hidden.contains(&source.id)).take(40);
    let sources = sources.map(|source| {
        toggle(
            source.name.to_string(),
            marked.contains(&source.id),
            app.act(Action::Baseline(Baseline::Sources(&marked ^ &BTreeSet::from([source.id])))),
        )
    });
    let range = match (baseline, app.scope.range) {
        (Baseline::Range(range), _) => {
            toggle(Anchor::Range(*range).describe(app.zone()), true, app.act(Action::Baseline(Baseline::None)))
        }
        (_, Some(range)) => toggle("the selected time range", false, app.act(Action::Baseline(Baseline::Range(range)))),
        _ => Html::default(),
    };
    let invite = || {
        message(
            "Choose a baseline",
            "Mark the sources of a good run above, or drag over a good stretch of the timeline and mark that. The rest is compared with it.",
            Html::default(),
        )
    };
    Html::from_iter([
        group("div", "toolbar", [span("dim", "Baseline"), sources.collect(), range]),
        outcome(&comparison, "Comparing…", |comparison| {
            comparison.as_ref().map_or_else(invite, |found| differences(&app, found))
        }),
    ])
}

fn differences(app: &App, Comparison { patterns, latency, findings }: &Comparison) -> Html {
    let section = |title: &'static str, names: &[&str], rows: Vec<Vec<Html>>| {
        when(!rows.is_empty(), || Html::from_iter([tag("h2", "padded", title), table(names, rows.into_iter())]))
    };
    let shift = |base: f64, with: f64| {
        span("number", format!("{} → {}", Unit::Milliseconds.format(base), Unit::Milliseconds.format(with)))
    };
    let finding_rows = findings.iter().map(|item| {
        let show = app.act(Action::Show(item.finding.query.clone(), item.finding.interval().map(around)));
        vec![
            span("badge", item.change.name()),
            count(item.base),
            count(item.with),
            level(Some(item.finding.severity.level())),
            button("link", item.finding.title.clone(), show),
        ]
    });
    let latency_rows = latency.iter().take(SHOWN / 10).map(|item| {
        vec![
            button("link code", item.operation.clone(), app.act(Action::Drill(item.query.clone(), None))),
            count(item.base.count),
            count(item.with.count),
            shift(item.base.p50, item.with.p50),
            shift(item.base.p99, item.with.p99),
        ]
    });
    let pattern_rows = patterns.iter().take(SHOWN).map(|item| {
        let show = Icon::Plus.button("Show only these", app.act(Action::Drill(patterns::term(&item.pattern), None)));
        vec![
            span("badge", item.change.name()),
            count(item.base),
            count(item.with),
            level(item.level),
            patterns::text(&item.pattern),
            show,
        ]
    });
    Html::from_iter([
        when(patterns.is_empty() && latency.is_empty() && findings.is_empty(), || {
            message("No differences", "Both sides have the same patterns, at about the same rates.", Html::default())
        }),
        section("Findings", &["change", ">baseline", ">run", "severity", "finding"], finding_rows.collect()),
        section("Latency", &["operation", ">baseline", ">run", ">p50", ">p99"], latency_rows.collect()),
        section("Patterns", &["change", ">baseline", ">run", "level", "pattern", ">filter"], pattern_rows.collect()),
    ])
}
