//! The requests of any log, in the Traces tab: who calls whom, and the notable requests.

mod graph;

use yew::prelude::*;

use crate::engine::analysis::requests::{Edge, Listed, Listing, Survey, Traffic};
use crate::engine::base::time::Zone;
use crate::engine::base::units::format_count;
use crate::engine::session::requests;
use crate::ui::app::{App, use_app, use_query, use_selector, use_zone};
use crate::ui::hooks::use_work;
use crate::ui::providers::use_scope;
use crate::ui::state::{Action, RequestList, TraceGrouping};
use crate::ui::text::{TIME_OF_DAY, percent};
use crate::ui::widgets::ListColumn::{Left, Right};
use crate::ui::widgets::{RestOfList, Toggle, count, duration, list, number, outcome};

/// The caller of the requests that no component is seen to make.
const OUTSIDE: &str = "(outside)";

#[component]
pub fn Requests() -> Html {
    let app = use_app();
    let session = app.session();
    let zone = use_zone();
    let scope = use_scope();
    let has_range = scope.range.is_some();
    let grouping = use_selector(|state| state.place.trace_grouping);
    let query = use_query();
    let survey = use_work((scope, query), |(scope, query)| async move {
        requests::survey(&session, &scope, &query).await
    });
    outcome(&survey, "Following requests…", |survey| {
        html! {
            <div class="requests">
                { sampling_note(survey, has_range) }
                if survey.edges.iter().any(|edge| !edge.caller.is_empty()) {
                    { graph::draw(&survey.edges, has_range) }
                }
                { toolbar(&app, survey, grouping) }
                if let Some(listing) = listing(survey, grouping.requests) {
                    { request_list(&app, listing, zone) }
                } else {
                    { call_list(survey, has_range) }
                }
            </div>
        }
    })
}

fn listing(survey: &Survey, list: RequestList) -> Option<&Listing> {
    match list {
        RequestList::Slowest => Some(&survey.slowest),
        RequestList::Failed => Some(&survey.failed),
        RequestList::Unfinished => Some(&survey.unfinished),
        RequestList::Calls => None,
    }
}

fn sampling_note(survey: &Survey, has_range: bool) -> Html {
    let text = match (survey.one_in, survey.one_in_outside) {
        (_, ..=1) => return Html::default(),
        (1, outside) => format!("The rest is estimated from one request in {outside}."),
        (inside, outside) if has_range => format!(
            "This is a sample: one request in {inside}, and one in {outside} of the rest. Rates \
             are estimates for all. A shorter range is exact."
        ),
        (inside, _) => format!(
            "This is a sample: one request in {inside}. Rates are estimates for all. A short range \
             is exact."
        ),
    };
    html! { <p class="dim padded">{ text }</p> }
}

fn toolbar(app: &App, survey: &Survey, grouping: TraceGrouping) -> Html {
    let choices = [
        (RequestList::Slowest, "Slowest of", survey.slowest.count),
        (RequestList::Failed, "Failed:", survey.failed.count),
        (RequestList::Unfinished, "Never finished:", survey.unfinished.count),
        (RequestList::Calls, "Who calls whom:", survey.edges.len() + survey.edges_left_out),
    ];
    html! {
        <div class="toolbar">
            for (requests, label, count) in choices {
                <Toggle
                    label={format!("{label} {}", format_count(count as u64))}
                    pressed={requests == grouping.requests}
                    onclick={app.on_click(Action::GroupTraces(TraceGrouping { requests, ..grouping }))}
                />
            }
        </div>
    }
}

fn request_list(app: &App, listing: &Listing, zone: Zone) -> Html {
    if listing.count == 0 {
        return html! { <p class="dim padded">{ "There is no such request here." }</p> };
    }
    let row = |request: &Listed| {
        let open = app.on_click(Action::Select(request.record));
        let name = name_of(&request.component, &request.operation);
        let error = html! {
            if !request.origin.is_empty() {
                <b>{ format!("{} ", request.origin) }</b>
                <span class="code">{ &request.error }</span>
            }
        };
        vec![
            number(zone.format(request.during.start, TIME_OF_DAY)),
            html! { <button class="link code" data-tip={request.id.clone()} onclick={open}>{ name }</button> },
            duration(Some(request.during.length())),
            count(request.records as u64),
            Html::from(request.slowest.clone()),
            error,
        ]
    };
    let columns = [
        Right("start"),
        Left("request"),
        Right("took"),
        Right("records"),
        Left("longest in"),
        Left("first error"),
    ];
    html! {
        <>
            { list(&columns, listing.first.iter().map(row)) }
            <RestOfList all={listing.count} shown={listing.first.len()} noun="request" />
        </>
    }
}

fn caller_name(edge: &Edge) -> &str {
    if edge.caller.is_empty() { OUTSIDE } else { &edge.caller }
}

/// The rate, the share of errors, the median and the 95th percentile.
fn figures(traffic: &Traffic) -> [String; 4] {
    if traffic.calls == 0 {
        return ["none", "", "", ""].map(str::to_owned);
    }
    let rate = match traffic.per_second {
        rate if rate >= 10.0 => format!("{}/s", format_count(rate.round() as u64)),
        rate if rate >= 1.0 => format!("{rate:.1}/s"),
        rate if rate * 60.0 >= 1.0 => format!("{:.1}/min", rate * 60.0),
        rate => format!("{:.2}/h", rate * 3600.0),
    };
    let errors = percent(traffic.errors as f64 / traffic.calls as f64);
    match traffic.latency {
        Some((median, high)) => [rate, errors, median.to_string(), high.to_string()],
        None => [rate, errors, String::new(), String::new()],
    }
}

fn call_list(survey: &Survey, has_range: bool) -> Html {
    let row = |edge: &Edge| {
        let mut cells =
            vec![Html::from(caller_name(edge).to_owned()), Html::from(edge.callee.clone())];
        for (inside, outside) in figures(&edge.inside).into_iter().zip(figures(&edge.outside)) {
            cells.push(number(inside));
            if has_range {
                cells.push(html! { <span class="number dim">{ outside }</span> });
            }
        }
        cells
    };
    let mut columns = vec![Left("caller"), Left("callee")];
    for heading in ["rate", "errors", "p50", "p95"] {
        columns.push(Right(heading));
        if has_range {
            columns.push(Right("rest"));
        }
    }
    let shown = survey.edges.len();
    html! {
        <>
            { list(&columns, survey.edges.iter().map(row)) }
            <RestOfList all={shown + survey.edges_left_out} {shown} noun="pair" />
        </>
    }
}

/// A message may begin with its logger, which is often named after the component.
fn name_of(component: &str, operation: &str) -> String {
    let rest = operation.strip_prefix(component);
    let names_component = rest.is_some_and(|rest| !rest.starts_with(char::is_alphanumeric));
    if names_component { operation.to_owned() } else { format!("{component} {operation}") }
}
