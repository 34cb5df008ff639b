//! The Patterns tab.

use std::cmp::Reverse;

use futures::future::pending;
use yew::prelude::*;

use crate::engine::analysis::patterns::{Pattern, Tallied};
use crate::engine::base::units::{format_count, plural};
use crate::engine::format::WILDCARD;
use crate::engine::query::{Search, edit};
use crate::engine::session::analysis;
use crate::ui::app::{App, use_app, use_query, use_selector};
use crate::ui::charts::svg::{self, Point, Rect};
use crate::ui::hooks::{Size, use_work};
use crate::ui::providers::use_scope;
use crate::ui::state::{Action, PatternOrder};
use crate::ui::text::percent;
use crate::ui::widgets::ListColumn::{Left, Right};
use crate::ui::widgets::{Icon, IconButton, Toggle, count, level, level_class, list, outcome};

const SHOWN: usize = 200;
const ORDERS: [(PatternOrder, &str); 3] = [
    (PatternOrder::Commonest, "Most frequent"),
    (PatternOrder::Rarest, "Rarest"),
    (PatternOrder::Newest, "Newest"),
];

#[component]
pub fn PatternsTab() -> Html {
    let app = use_app();
    let session = app.session();
    let order = use_selector(|state| state.place.pattern_order);
    let scope = use_scope();
    let query = use_query();
    let tallied = use_work((scope, query), |(scope, query)| async move {
        if !scope.snapshot.complete {
            return pending().await;
        }
        analysis::patterns(&session, &scope, &query).await
    });
    outcome(&tallied, "Finding patterns…", |tallied| {
        let listed = first_patterns(tallied, order);
        let columns =
            [Right("count"), Left("level"), Left("over time"), Left("pattern"), Right("filter")];
        html! {
            <>
                <div class="toolbar">
                    <span class="dim">{ describe(tallied, &listed) }</span>
                    <span class="spacer" />
                    for (offered, label) in ORDERS {
                        <Toggle
                            {label}
                            pressed={offered == order}
                            onclick={app.on_click(Action::OrderPatterns(offered))}
                        />
                    }
                </div>
                { list(&columns, listed.iter().map(|(name, pattern)| row(&app, name, pattern))) }
            </>
        }
    })
}

fn first_patterns(tallied: &Tallied, order: PatternOrder) -> Vec<(&String, &Pattern)> {
    let mut patterns: Vec<_> = tallied.patterns.iter().collect();
    match order {
        PatternOrder::Commonest => patterns.sort_by_key(|(_, pattern)| Reverse(pattern.count)),
        PatternOrder::Rarest => patterns.sort_by_key(|(_, pattern)| pattern.count),
        PatternOrder::Newest => patterns.sort_by_key(|(_, pattern)| Reverse(pattern.first.time)),
    }
    patterns.truncate(SHOWN);
    patterns
}

fn describe(tallied: &Tallied, listed: &[(&String, &Pattern)]) -> String {
    let over = if tallied.is_cut() { "Over " } else { "" };
    let patterns = plural(tallied.patterns.len() as u64, "pattern");
    let mut text = format!("{over}{patterns} in {}.", plural(tallied.records, "record"));
    let unlisted = tallied.records - listed.iter().map(|(_, pattern)| pattern.count).sum::<u64>();
    if unlisted > 0 {
        let unlisted = format_count(unlisted);
        text += &format!(" The first {SHOWN} are listed; the others hold {unlisted}.");
    }
    text
}

fn row(app: &App, name: &str, pattern: &Pattern) -> Vec<Html> {
    let levels = html! {
        <span class="together">
            { level(pattern.level()) }
            if let Some((worst, share)) = pattern.worse_part() {
                <span class={classes!("level", worst.name())}>
                    { format!(" {} {}", percent(share), worst.name()) }
                </span>
            }
        </span>
    };
    let buttons = html! {
        <span class="together">
            if name.contains(WILDCARD) {
                <IconButton
                    icon={Icon::Column}
                    label="Extract its variables as fields"
                    onclick={extract_variables(app, name)}
                />
            }
            <button
                class="link"
                onclick={app.on_click(Action::Select(pattern.first))}
            >
                { "example" }
            </button>
            <IconButton
                icon={Icon::Plus}
                label="Show only these"
                onclick={app.on_click(Action::Drill(term(name)))}
            />
            <IconButton
                icon={Icon::Minus}
                label="Hide these"
                onclick={app.on_click(Action::Narrow(format!("-{}", term(name))))}
            />
        </span>
    };
    vec![count(pattern.count), levels, sparkline(pattern), text(name), buttons]
}

fn extract_variables(app: &App, pattern: &str) -> Callback<MouseEvent> {
    let app = app.clone();
    let pattern = pattern.to_owned();
    Callback::from(move |_| {
        let state = app.current_state();
        let query = state.query.extract_variables(&pattern);
        app.dispatch(Action::Show(Search { query, range: state.range }));
    })
}

pub fn text(pattern: &str) -> Html {
    html! {
        <span class="code">
            for (position, part) in pattern.split(WILDCARD).enumerate() {
                if position > 0 { <span class="wildcard">{ WILDCARD }</span> }
                { part }
            }
        </span>
    }
}

/// The filter for the records of `pattern`.
pub fn term(pattern: &str) -> String {
    edit::equals("pattern", &pattern.into())
}

fn sparkline(pattern: &Pattern) -> Html {
    const WIDTH: f64 = 96.0;
    const TALLEST: f64 = 16.0;
    const SHORTEST: f64 = 2.0;

    let counts = &pattern.counts_over_time;
    let most = f64::from(counts.iter().copied().max().unwrap_or(1));
    let step = WIDTH / counts.len() as f64;
    let mut bars = String::new();
    for (bucket, count) in counts.iter().enumerate().filter(|(_, count)| **count > 0) {
        let height = SHORTEST.max(f64::from(*count) / most * TALLEST);
        let bar = Rect { x: bucket as f64 * step, y: TALLEST - height, width: step - 0.5, height };
        bar.add_to_path(&mut bars);
    }
    let floor = svg::line("grid", Point { x: 0.0, y: TALLEST }, Point { x: WIDTH, y: TALLEST });
    let content = html! { <>{ floor }{ svg::path(level_class(pattern.level()), bars) }</> };
    svg::picture("Its records over time", Size { width: WIDTH, height: TALLEST + 1.0 }, content)
}
