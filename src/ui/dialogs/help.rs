//! The cheat sheet and the keys.

use yew::prelude::*;

use crate::ui::app::App;
use crate::ui::shell::KEYS;
use crate::ui::widgets::{button, group, span, table, tag};

const QUERIES: [(&str, &str); 19] = [
    ("webhook timeout", "Both words, in any letter case"),
    ("\"took too long\"", "A phrase"),
    ("~\"lease.*lost\"", "A regular expression"),
    ("level>=warn -healthz", "- or NOT excludes; OR and ( ) group"),
    ("verb=(PUT,POST) verb!=GET", "Equality"),
    ("url=*leases* url~\"^/apis/\"", "A wildcard; an expression on a field"),
    ("audit-id=*", "The field is present"),
    ("duration>500ms", "Durations, numbers, sizes and times"),
    ("`time spent`>300ms", "Backquotes hold an awkward name"),
    ("| stats count(), p99(duration) by verb", "Also distinct, sum, avg, min, max"),
    ("| stats share(level>=error) by path", "The share that passes a filter"),
    ("| stats count() by bin(duration)", "A histogram"),
    ("| timechart 10s count() by level", "Over time"),
    ("| top 10 user-agent", "The commonest values"),
    ("| extract \"size:(?<size>\\d+)\"", "A new field"),
    ("| top pattern | where count>5", "A filter, at any stage"),
    ("| sort -duration, time", "A dash sorts largest first"),
    ("| head 20", "The first rows"),
    ("| fields time, verb, duration", "Choose columns"),
];

pub fn help(app: &App) -> Html {
    let queries = QUERIES.iter().map(|(query, meaning)| {
        vec![button("link code", *query, app.show(*query, app.scope.range)), span("", *meaning)]
    });
    let keys = KEYS.iter().map(|(keys, meaning)| vec![tag("kbd", "", *keys), span("", *meaning)]);
    group("div", "help", [table(&["query", "meaning"], queries), table(&["key", "action"], keys)])
}
