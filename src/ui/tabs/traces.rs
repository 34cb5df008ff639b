//! The Traces tab: Kubernetes' slow operations by group and side by side in time, and then the
//! requests of any log.

use std::cmp::Reverse;

use yew::prelude::*;

use super::gantt::Gantt;
use super::requests::Requests;
use crate::engine::base::units::{Unit, plural};
use crate::engine::base::value::Value;
use crate::engine::query::edit;
use crate::engine::session::requests;
use crate::engine::systems::kubernetes::breakdown::{Breakdown, TraceGroup, TraceGroups};
use crate::engine::systems::kubernetes::operation::{Aspect, Layer};
use crate::engine::systems::kubernetes::phases::Phase;
use crate::ui::app::{App, use_app, use_query, use_selector};
use crate::ui::hooks::use_work;
use crate::ui::providers::use_scope;
use crate::ui::state::{Action, TraceGrouping};
use crate::ui::text::percent;
use crate::ui::widgets::ListColumn::{Left, Right};
use crate::ui::widgets::{Message, RestOfList, Toggle, count, list, number, outcome};

const SHOWN_GROUPS: usize = 50;
/// A phase with a smaller share is drawn, but not named.
const LEAST_NAMED_SHARE: f64 = 0.1;
const ASPECTS: [(Aspect, &str); 4] = [
    (Aspect::Verb, "verb"),
    (Aspect::Resource, "resource"),
    (Aspect::Client, "client"),
    (Aspect::Key, "etcd key"),
];

const WHO_WRITES_TRACES: &str = "Spans, and logs with request ids, are followed here. \
    kube-apiserver and etcd write a trace for each slow operation. From Kubernetes 1.31, the API \
    server does so only with -v=2 or more.";
const ONLY_SLOW_REQUESTS: &str = "Traces cover slow requests only (over 500 ms in the API server, \
    100 ms in etcd), so these percentiles are not those of all requests.";

#[component]
pub fn TracesTab() -> Html {
    let scope = use_scope();
    let has_requests = requests::are_in(&scope);
    html! {
        <>
            if scope.snapshot.has_traces() || !has_requests { <KubernetesTraces /> }
            if has_requests { <Requests /> }
        </>
    }
}

#[component]
fn KubernetesTraces() -> Html {
    let app = use_app();
    let session = app.session();
    let scope = use_scope();
    let query = use_query();
    let grouping = use_selector(|state| state.place.trace_grouping);
    let inputs = (scope.clone(), query.clone(), grouping.by);
    let groups = use_work(inputs, |(scope, query, by)| async move {
        let job = Breakdown { selection: session.select(&scope, &query).await?.selection, by };
        session.run(job, scope.blocks().filter(|block| block.traces > 0), scope.priority).await
    });
    outcome(&groups, "Reading traces…", |groups| {
        let layers: Vec<Layer> =
            Layer::ALL.into_iter().filter(|layer| groups.total(*layer) > 0).collect();
        let chosen = grouping.layer.filter(|layer| layers.contains(layer));
        match chosen.or(layers.first().copied()) {
            Some(layer) => html! {
                <>
                    { toolbar(&app, groups, &layers, layer, grouping) }
                    <p class="dim padded">{ ONLY_SLOW_REQUESTS }</p>
                    { group_list(&app, groups, layer, grouping.by) }
                    <Gantt filter={query.ungrouped().narrow(&layer_term(layer))} />
                </>
            },
            None if scope.range.is_some() && scope.snapshot.has_traces() => html! {
                <>
                    <p class="dim padded">{ "No traced operation ended in this time range." }</p>
                    <Gantt filter={query.ungrouped().narrow("trace=*")} />
                </>
            },
            None => html! { <Message title="No traces here" detail={WHO_WRITES_TRACES} /> },
        }
    })
}

fn layer_term(layer: Layer) -> String {
    format!("{}={}", Aspect::Layer.name(), layer.name())
}

fn noun(layer: Layer) -> &'static str {
    match layer {
        Layer::Request => "API request",
        Layer::Internal => "internal step",
        Layer::Etcd => "etcd operation",
        Layer::Background => "background task",
    }
}

fn toolbar(
    app: &App,
    groups: &TraceGroups,
    layers: &[Layer],
    shown: Layer,
    grouping: TraceGrouping,
) -> Html {
    let regroup = |grouping| app.on_click(Action::GroupTraces(grouping));
    html! {
        <div class="toolbar">
            for layer in layers.iter().copied() {
                <Toggle
                    label={plural(groups.total(layer), noun(layer))}
                    pressed={layer == shown}
                    onclick={regroup(TraceGrouping { layer: Some(layer), ..grouping })}
                />
            }
            <span class="spacer" />
            <span class="dim">{ "Group by" }</span>
            for (by, label) in ASPECTS {
                <Toggle
                    {label}
                    pressed={by == grouping.by}
                    onclick={regroup(TraceGrouping { by, ..grouping })}
                />
            }
        </div>
    }
}

fn group_list(app: &App, groups: &TraceGroups, layer: Layer, by: Aspect) -> Html {
    let mut listed: Vec<(&String, &TraceGroup)> = groups.of(layer).iter().collect();
    listed.sort_by_cached_key(|(_, group)| Reverse(group.count));
    listed.truncate(SHOWN_GROUPS);
    let unlisted = groups.total(layer) - listed.iter().map(|(_, group)| group.count).sum::<u64>();

    let row = |&(name, group): &(&String, &TraceGroup)| {
        let value = if name.is_empty() { Value::Null } else { Value::from(name.as_str()) };
        let label = if name.is_empty() { "(not logged)" } else { name };
        let term = format!("{} {}", layer_term(layer), edit::equals(by.name(), &value));
        let percentile =
            |percent| number(Unit::Milliseconds.format(group.durations.at(percent).unwrap_or(0.0)));
        vec![
            html! { <button class="link code" onclick={app.on_click(Action::Drill(term))}>{ label }</button> },
            count(group.count),
            percentile(50.0),
            percentile(90.0),
            percentile(99.0),
            percentile(100.0),
            phases(group),
        ]
    };
    let columns = [
        Left("group"),
        Right("count"),
        Right("p50"),
        Right("p90"),
        Right("p99"),
        Right("max"),
        Left("where the time went"),
    ];
    let advice = format!(", with {}", plural(unlisted, "operation"));
    html! {
        <>
            { list(&columns, listed.iter().map(row)) }
            <RestOfList all={groups.of(layer).len()} shown={SHOWN_GROUPS} noun="group" {advice} />
        </>
    }
}

/// A bar of each phase's share, and the larger ones in words.
fn phases(group: &TraceGroup) -> Html {
    let total = group.phases.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let share = |phase: Phase| group.phases[phase as usize] / total;
    let describe = |phase: Phase| format!("{} {}", phase.name(), percent(share(phase)));
    let named = Phase::ALL.into_iter().filter(|phase| share(*phase) >= LEAST_NAMED_SHARE);
    let words: Vec<String> = named.map(describe).collect();
    html! {
        <>
            <span class="stack">
                for phase in Phase::ALL {
                    <i
                        class={phase.name()}
                        style={format!("flex:{:.3}", share(phase))}
                        data-tip={describe(phase)}
                    />
                }
            </span>
            <span class="dim">{ words.join(", ") }</span>
        </>
    }
}
