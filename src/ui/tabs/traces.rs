//! The Traces tab: slow operations by group, and side by side in time.

use yew::prelude::*;

use crate::engine::base::time::Span;
use crate::engine::base::units::{Unit, plural};
use crate::engine::query::jobs::{Row, Rows};
use crate::engine::query::{Query, Reach, edit};
use crate::engine::session::Scope;
use crate::engine::systems::kubernetes::breakdown::{Breakdown, Group};
use crate::engine::systems::kubernetes::operation::{Aspect, Layer};
use crate::engine::systems::kubernetes::phases::{Phase, Phases};
use crate::ui::app::App;
use crate::ui::hooks::{use_app, use_work};
use crate::ui::state::{Action, TraceGrouping};
use crate::ui::widgets::{
    button, count, group, message, outcome, percent, rest_of_list, span, table, tag, toggle,
};

const SHOWN_GROUPS: usize = 50;
const GANTT_ROWS: u64 = 200;
const ASPECTS: [(Aspect, &str); 4] = [
    (Aspect::Verb, "verb"),
    (Aspect::Resource, "resource"),
    (Aspect::Client, "client"),
    (Aspect::Key, "etcd key"),
];

#[function_component]
pub fn Traces() -> Html {
    let app = use_app();
    let grouping = app.state.place.trace_grouping;
    let by = grouping.by;
    let session = app.session();
    let groups =
        use_work((app.scope.clone(), app.query.clone(), by), |(scope, query, by)| async move {
            let job = Breakdown { selection: session.select(&scope, &query).await?.selection, by };
            session.run(job, scope.blocks().filter(|block| block.traces > 0), scope.priority).await
        });
    outcome(&groups, "Reading traces…", |groups| {
        let present = || Layer::ALL.into_iter().filter(|layer| groups.of(*layer).1 > 0);
        let Some(layer) =
            present().find(|layer| Some(*layer) == grouping.layer).or(present().next())
        else {
            if app.scope.range.is_some() && app.scope.snapshot.has_traces() {
                let about = tag("p", "dim padded", "No traced operation ended in this time range.");
                return Html::from_iter([
                    about,
                    html! { <Gantt filter={app.query.ungrouped().narrow("trace=*")}/> },
                ]);
            }
            return message(
                "No traces here",
                "kube-apiserver and etcd write a trace for each slow operation. From Kubernetes 1.31, the API server does so only with -v=2 or more.",
                Html::default(),
            );
        };
        let layers = present().map(|other| {
            toggle(
                plural(
                    groups.of(other).1,
                    ["API request", "internal step", "etcd operation", "background task"]
                        [other as usize],
                ),
                other == layer,
                app.act(Action::GroupTraces(TraceGrouping { layer: Some(other), ..grouping })),
            )
        });
        let aspects = ASPECTS.map(|(aspect, name)| {
            toggle(
                name,
                aspect == by,
                app.act(Action::GroupTraces(TraceGrouping { by: aspect, ..grouping })),
            )
        });
        let mut sorted: Vec<(&String, &Group)> = groups.of(layer).0.iter().collect();
        sorted.sort_by_key(|(_, group)| std::cmp::Reverse(group.count));
        let in_layer = format!("trace.layer={}", layer.name());
        let row = |(name, own): &(&String, &Group)| {
            let (label, value) = if name.is_empty() {
                ("(not logged)".to_owned(), Default::default())
            } else {
                ((*name).clone(), name.as_str().into())
            };
            let at = |percent| {
                span("number", Unit::Milliseconds.format(own.durations.at(percent).unwrap_or(0.0)))
            };
            vec![
                button(
                    "link code",
                    label,
                    app.act(Action::Drill(format!(
                        "{in_layer} {}",
                        edit::equals(by.name(), &value)
                    ))),
                ),
                count(own.count),
                at(50.0),
                at(90.0),
                at(99.0),
                at(100.0),
                phases(own),
            ]
        };
        let unlisted = groups.of(layer).1
            - sorted.iter().take(SHOWN_GROUPS).map(|(_, own)| own.count).sum::<u64>();
        let rest = rest_of_list(
            sorted.len(),
            SHOWN_GROUPS,
            "group",
            &format!(", with {}", plural(unlisted, "operation")),
        );
        Html::from_iter([
            group(
                "div",
                "toolbar",
                [
                    layers.collect(),
                    span("spacer", ""),
                    span("dim", "Group by"),
                    Html::from_iter(aspects),
                ],
            ),
            tag(
                "p",
                "dim padded",
                "Traces cover slow requests only (over 500 ms in the API server, 100 ms in etcd), so these percentiles are not those of all requests.",
            ),
            table(
                &["group", ">count", ">p50", ">p90", ">p99", ">max", "where the time went"],
                sorted.iter().take(SHOWN_GROUPS).map(row),
            ),
            rest,
            html! { <Gantt filter={app.query.ungrouped().narrow(&in_layer)}/> },
        ])
    })
}

fn phases(group: &Group) -> Html {
    let shares = Phase::ALL.map(|phase| {
        (phase.name(), group.phases[phase as usize] / group.phases.iter().sum::<f64>().max(1e-9))
    });
    let parts = shares.iter().map(|(name, share)| html! { <i class={*name} style={format!("flex:{share:.3}")} data-tip={format!("{name} {}", percent(*share))}/> });
    let words: Vec<String> = shares
        .iter()
        .filter(|(_, share)| *share >= 0.1)
        .map(|(name, share)| format!("{name} {}", percent(*share)))
        .collect();
    Html::from_iter([tag("span", "stack", parts.collect::<Html>()), span("dim", words.join(", "))])
}

#[derive(Properties, PartialEq)]
struct Props {
    filter: String,
}

#[function_component]
fn Gantt(Props { filter }: &Props) -> Html {
    let app = use_app();
    let session = app.session();
    let rows = use_work((app.scope.clone(), filter.clone()), |(scope, filter)| async move {
        let scope = Scope { reach: Reach::Overlapping, ..(*scope).clone() };
        let view = session.view(&scope, &Query::parse(&filter)?).await?;
        Ok((view.total, view.rows(&session, 0..GANTT_ROWS, Rows::clipped_to(300)).await?))
    });
    outcome(&rows, "", |(total, rows)| gantt(&app, *total, rows))
}

fn gantt(app: &App, total: u64, rows: &[Row]) -> Html {
    let mut timed: Vec<(Span, &Row)> =
        rows.iter().filter_map(|row| Some((row.interval()?, row))).collect();
    timed.sort_by_key(|(span, _)| span.start);
    let Some(whole) = timed.iter().map(|(span, _)| *span).reduce(Span::union) else {
        return Html::default();
    };
    let line = |(own, row): &(Span, &Row)| {
        let (left, right, phase) = (
            whole.fraction_of(own.start) * 100.0,
            whole.fraction_of(own.end) * 100.0,
            row.trace.as_ref().map_or(Phase::Other, |trace| Phases::of(trace).longest()),
        );
        let label = row.message.split_once(' ').map_or(&*row.message, |(_, rest)| rest).to_owned();
        html! {
            <button data-tip={format!("{label}\nended {}", app.zone().format(own.end, "%H:%M:%S%.3f"))} onclick={app.act(Action::Select(Some(row.id)))}>
                {span("name", label)}<span class="track"><i class={phase.name()} style={format!("left:{left:.2}%;width:{:.2}%", right - left)}/></span>{span("number", own.length().to_string())}
            </button>
        }
    };
    let which = if total > GANTT_ROWS {
        format!("The first {GANTT_ROWS} of {}", plural(total, "operation"))
    } else {
        plural(total, "operation")
    };
    let about = format!(
        "{which} under way, from {} over {}. Bars that end together were released at one instant. Drag on the timeline to look closer.",
        app.zone().format(whole.start, "%H:%M:%S%.3f"),
        whole.length()
    );
    Html::from_iter([
        tag("p", "dim padded", about),
        tag("div", "gantt", timed.iter().map(line).collect::<Html>()),
    ])
}
