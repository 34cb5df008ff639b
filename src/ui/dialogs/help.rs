//! The cheat sheet and the keys.

use yew::prelude::*;

use super::Modal;
use crate::ui::app::{use_app, use_selector};
use crate::ui::shell::KEYS;
use crate::ui::widgets::ListColumn::Left;
use crate::ui::widgets::list;

const QUERIES: [(&str, &str); 28] = [
    ("webhook timeout", "Both words, in any letter case"),
    ("\"took too long\"", "A phrase"),
    ("~\"lease.*lost\"", "A regular expression"),
    ("level>=warn -healthz", "- or NOT excludes; OR and ( ) group"),
    ("verb=(PUT,POST) verb!=GET", "Equality"),
    ("url=*leases* url~\"^/apis/\"", "A wildcard; an expression on a field"),
    ("audit-id=*", "The field is present"),
    ("duration>500ms", "Durations, numbers, sizes and times"),
    ("`time spent`>300ms", "Backquotes hold an awkward name"),
    (
        "| stats count(), p99(duration) by verb",
        "Also sum, avg, max and more; the box completes them",
    ),
    ("| stats share(level>=error) by path", "The share that passes a filter"),
    ("| stats count() by bin(duration)", "A histogram"),
    ("| timechart 10s count() by level", "Over time"),
    ("| top 10 user-agent", "The commonest values"),
    ("| extract \"size:(?<size>\\d+)\"", "A new field"),
    ("| top pattern | where count>5", "A filter, at any stage"),
    ("| sort -duration, time", "A dash sorts largest first"),
    ("level>=error | context 2", "Also the records around each match"),
    ("level>=error | related audit-id", "All records that share an id with a match"),
    ("| eval seconds = round(duration / 1s, 1)", "Arithmetic on numbers, sizes and times"),
    ("| eval kind = if(level>=warn, \"bad\", \"good\")", "Also coalesce, lower, substr and more"),
    ("| stats count(level>=error) by source", "How many pass a filter"),
    ("| stats first(verb), last(verb) by user-agent", "The earliest and the latest value"),
    ("| stats range(time), values(verb) by user-agent", "From first to last; each value once"),
    ("| delta time as gap by source", "The difference from the record before"),
    ("| dedup verb, resource", "The first record of each"),
    ("| head 20", "The first rows"),
    ("| fields time, verb, duration", "Choose columns"),
];

#[component]
pub fn HelpDialog() -> Html {
    let app = use_app();
    let range = use_selector(|state| state.range);
    let queries = QUERIES.map(|(query, meaning)| {
        let try_it = html! {
            <button class="link code" onclick={app.show_on_click(query, range)}>{ query }</button>
        };
        vec![try_it, html! { <span>{ meaning }</span> }]
    });
    let keys = KEYS.map(|(keys, meaning)| {
        vec![html! { <kbd>{ keys }</kbd> }, html! { <span>{ meaning }</span> }]
    });
    html! {
        <Modal title="Queries and keys" wide=true>
            <div class="help">
                { list(&[Left("query"), Left("meaning")], queries) }
                { list(&[Left("key"), Left("action")], keys) }
            </div>
        </Modal>
    }
}
