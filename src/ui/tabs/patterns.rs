//! The Patterns tab.

use std::cmp::Reverse;

use yew::prelude::*;

use crate::engine::analysis::patterns::Pattern;
use crate::engine::base::units::{format_count, plural};
use crate::engine::format::WILDCARD;
use crate::engine::query::{Search, edit};
use crate::engine::session::analysis;
use crate::ui::charts::svg::{self, Rect};
use crate::ui::hooks::{use_app, use_work};
use crate::ui::state::{Action, PatternOrder};
use crate::ui::widgets::{
    Icon, button, count, group, level, level_class, outcome, percent, span, table, tag, toggle,
    when,
};

const SHOWN: usize = 200;
const ORDERS: [(PatternOrder, &str); 3] = [
    (PatternOrder::Commonest, "Most frequent"),
    (PatternOrder::Rarest, "Rarest"),
    (PatternOrder::Newest, "Newest"),
];

pub fn text(pattern: &str) -> Html {
    let parts = pattern
        .split(WILDCARD)
        .flat_map(|part| [span("wildcard", WILDCARD), part.to_owned().into()]);
    tag("span", "code", parts.skip(1).collect::<Html>())
}

pub fn term(pattern: &str) -> String {
    edit::equals("pattern", &pattern.into())
}

fn sparkline(pattern: &Pattern) -> Html {
    let (counts, mut shape) = (&pattern.counts_over_time, String::new());
    let (most, width) =
        (f64::from(counts.iter().copied().max().unwrap_or(1)), 96.0 / counts.len() as f64);
    for (at, count) in counts.iter().enumerate().filter(|(_, count)| **count > 0) {
        let height = (f64::from(*count) / most * 16.0).max(2.0);
        Rect { x: at as f64 * width, y: 16.0 - height, width: width - 0.5, height }
            .trace(&mut shape);
    }
    svg::picture(
        "Its records over time",
        96.0,
        17.0,
        Html::from_iter([
            svg::line("grid", (0.0, 16.0), (96.0, 16.0)),
            svg::path(level_class(pattern.level()), shape),
        ]),
    )
}

fn levels(pattern: &Pattern) -> Html {
    let worse = pattern.worse_part().map(|(worst, share)| {
        html! { <span class={classes!("level", worst.name())}>{format!(" {} {}", percent(share), worst.name())}</span> }
    });
    group("span", "together", [level(pattern.level()), worse.unwrap_or_default()])
}

#[function_component]
pub fn Patterns() -> Html {
    let app = use_app();
    let order = app.state.place.pattern_order;
    let session = app.session();
    let tallied = use_work((app.scope.clone(), app.query.clone()), |(scope, query)| async move {
        if scope.snapshot.complete {
            analysis::patterns(&session, &scope, &query).await
        } else {
            futures::future::pending().await
        }
    });
    outcome(&tallied, "Finding patterns…", |tallied| {
        let mut patterns: Vec<(&String, &Pattern)> = tallied.patterns.iter().collect();
        match order {
            PatternOrder::Commonest => patterns.sort_by_key(|(_, pattern)| Reverse(pattern.count)),
            PatternOrder::Rarest => patterns.sort_by_key(|(_, pattern)| pattern.count),
            PatternOrder::Newest => {
                patterns.sort_by_key(|(_, pattern)| Reverse(pattern.first.time))
            }
        }
        let unlisted = tallied.records
            - patterns.iter().take(SHOWN).map(|(_, pattern)| pattern.count).sum::<u64>();
        let rest = if unlisted > 0 {
            format!(" The first {SHOWN} are listed; the others hold {}.", format_count(unlisted))
        } else {
            String::new()
        };
        let over = if tallied.is_cut() { "Over " } else { "" };
        let about = format!(
            "{over}{} in {}.{rest}",
            plural(patterns.len() as u64, "pattern"),
            plural(tallied.records, "record")
        );
        let orders = ORDERS
            .iter()
            .map(|(own, name)| toggle(*name, *own == order, app.act(Action::OrderPatterns(*own))));
        let row = |(name, pattern): &(&String, &Pattern)| {
            let actions = [
                when(name.contains(WILDCARD), || {
                    Icon::Column.button("Extract its variables as fields", {
                        let (query, range, pattern) =
                            (app.query.clone(), app.scope.range, (*name).clone());
                        app.act_on(Action::Show).reform(move |_| Search {
                            query: query.extract_variables(&pattern),
                            range,
                        })
                    })
                }),
                button("link", "example", app.act(Action::Select(Some(pattern.first)))),
                Icon::Plus.button("Show only these", app.act(Action::Drill(term(name)))),
                Icon::Minus
                    .button("Hide these", app.act(Action::Narrow(format!("-{}", term(name))))),
            ];
            vec![
                count(pattern.count),
                levels(pattern),
                sparkline(pattern),
                text(name),
                group("span", "together", actions),
            ]
        };
        Html::from_iter([
            group("div", "toolbar", [span("dim", about), span("spacer", ""), orders.collect()]),
            table(
                &[">count", "level", "over time", "pattern", ">filter"],
                patterns.iter().take(SHOWN).map(row),
            ),
        ])
    })
}
