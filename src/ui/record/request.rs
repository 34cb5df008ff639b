//! The request that a record belongs to, as a waterfall across components.

use std::rc::Rc;

use yew::prelude::*;

use crate::engine::analysis::requests::{Line, Waterfall};
use crate::engine::base::RecordId;
use crate::engine::base::time::{Duration, Span};
use crate::engine::base::units::{format_count, plural};
use crate::engine::query::Search;
use crate::engine::query::jobs::Row;
use crate::engine::session::{Scope, requests};
use crate::ui::app::{App, use_app};
use crate::ui::hooks::use_work;
use crate::ui::providers::use_scope;
use crate::ui::state::Action;
use crate::ui::widgets::{RestOfList, number, outcome};

const SHOWN_LINES: usize = 400;
/// As many as there are colours for. Further components are grey.
const COLOURS: [&str; 6] = ["s0", "s1", "s2", "s3", "s4", "s5"];
const INDENT_PIXELS: usize = 6;
/// Deeper steps would leave their names no room.
const MOST_INDENTS: usize = 10;

const INFERRED: &str = "Who called whom is inferred from times and durations.";
const ON_THE_WAY: &str = "Callers waited this much longer than their callees worked: the time of \
    the network, proxies and queues.";

#[derive(Properties, PartialEq)]
pub struct RequestOfProps {
    pub row: Rc<Row>,
}

/// Nothing, if the record has no `@request`.
#[component]
pub fn RequestOf(RequestOfProps { row }: &RequestOfProps) -> Html {
    let app = use_app();
    let session = app.session();
    let snapshot = use_scope().snapshot.clone();
    let id = requests::id_of(&snapshot, row);
    let request = use_work((snapshot, id.clone()), |(snapshot, id)| async move {
        let Some(id) = id else { return Ok(Waterfall::default()) };
        requests::waterfall(&session, &Scope::all(snapshot), &id).await
    });
    html! {
        if id.is_some() {
            <h3>{ "Its request" }</h3>
            { outcome(&request, "Following the request…", |request| draw(&app, request, row.id)) }
        }
    }
}

fn draw(app: &App, request: &Waterfall, open: RecordId) -> Html {
    let Some(whole) = request.during else { return Html::default() };
    let show = Action::Show(Search { query: request.query(), range: None });
    let summary = format!("{} in {}", whole.length(), plural(request.records, "record"));
    let lines = request.lines.iter().take(SHOWN_LINES);
    html! {
        <div class="request">
            <p>
                <button class="link counted" onclick={app.on_click(show)}>{ summary }</button>
                <span class="code dim">{ format!(" {}", request.id) }</span>
            </p>
            { own_times(request) }
            if let Some(line) = request.first_error.map(|place| &request.lines[place]) {
                <p class="first-error">
                    <strong>{ format!("First error, in {}: ", line.component) }</strong>
                    <button class="link code" onclick={app.on_click(Action::Select(line.record))}>
                        { &line.text }
                    </button>
                </p>
            }
            <ul>
                for line in lines { { draw_line(app, request, line, whole, open) } }
            </ul>
            <RestOfList all={request.lines.len()} shown={SHOWN_LINES} noun="line" />
            if request.left_out > 0 {
                <p class="dim">
                    { format!("Not drawn: {} of its records.", format_count(request.left_out)) }
                </p>
            }
            if request.is_inferred {
                <p class="dim">{ INFERRED }</p>
            }
        </div>
    }
}

fn colour(request: &Waterfall, component: &str) -> &'static str {
    let place = request.own_times.iter().position(|(name, _)| name == component);
    place.and_then(|place| COLOURS.get(place)).unwrap_or(&"other")
}

fn own_times(request: &Waterfall) -> Html {
    let item = |class: &'static str, name: &str, time: Duration, tip: &'static str| {
        html! {
            <span data-tip={tip}>
                <i {class} />
                { format!("{name} ") }
                { number(time.to_string()) }
            </span>
        }
    };
    let tip = "Its own time, without that of the components that it called.";
    html! {
        <p class="own-times">
            for (name, time) in &request.own_times {
                { item(colour(request, name), name, *time, tip) }
            }
            if request.gaps.is_positive() { { item("gap", "on the way", request.gaps, ON_THE_WAY) } }
        </p>
    }
}

fn draw_line(app: &App, request: &Waterfall, line: &Line, whole: Span, open: RecordId) -> Html {
    let left = whole.fraction_of(line.during.start).clamp(0.0, 1.0) * 100.0;
    let right = whole.fraction_of(line.during.end).clamp(0.0, 1.0) * 100.0;
    let look = match line.own {
        None => "moment",
        Some(_) if line.is_lower_bound => "bound",
        Some(_) if line.is_call => "gap",
        Some(_) => "",
    };
    let length = line.during.length();
    let (length, about) = match line.own {
        None => (String::new(), format!("logged after {}", line.during.start - whole.start)),
        Some(_) if line.is_lower_bound => (format!("≥ {length}"), "logged no duration".to_owned()),
        Some(own) if line.is_call => (length.to_string(), format!("{own} on the way")),
        Some(own) => (length.to_string(), format!("{own} of its own")),
    };
    let indent = line.depth.min(MOST_INDENTS) * INDENT_PIXELS;
    let is_open = line.record.is(open) && !line.is_lower_bound;
    html! {
        <li class={classes!(line.is_error.then_some("failed"))}>
            <button
                aria-current={is_open.then_some("true")}
                data-tip={format!("{}, {about}: {}", line.instance, line.text)}
                onclick={app.on_click(Action::Select(line.record))}
            >
                <span class="step" style={format!("padding-left:{indent}px")}>
                    if line.is_error { <b>{ "error " }</b> }
                    if line.is_entrance { <b>{ format!("{} ", line.component) }</b> }
                    { &line.text }
                </span>
                <span class="track">
                    <i
                        class={classes!(colour(request, &line.component), look)}
                        style={format!("left:{left:.1}%;width:{:.1}%", right - left)}
                    />
                </span>
                { number(length) }
            </button>
        </li>
    }
}
