//! What log services and shippers export: a log inside the messages or cells of another.

use serde_json::{Value, json};

use super::Engine;
use crate::engine::report::Investigation;

const TIMES: [&str; 2] = ["2025-03-07T09:15:01Z", "2025-03-07T09:15:02Z"];
const LINES: [&str; 2] = [
    r#"{"level":"info","msg":"lit","shelf":1}"#,
    r#"{"level":"error","msg":"no gas","shelf":2,"password":"hunter2-x"}"#,
];

/// One element for each line, given its time and its text.
fn each(element: impl Fn(&str, &str) -> Value) -> Vec<Value> {
    TIMES.into_iter().zip(LINES).map(|(time, line)| element(time, line)).collect()
}

fn documents() -> Vec<(&'static str, Value)> {
    let fields = |time: &str, line: &str| {
        let time = time.replace('T', " ").replace('Z', ".000");
        json!([{ "field": "@timestamp", "value": time }, { "field": "@message", "value": line }])
    };
    let pairs = each(|time, line| json!([time, line]));
    let hit = |time: &str, line: &str| json!({ "_index": "a", "_source": { "@timestamp": time, "message": line } });
    let event = |time: &str, line: &str| json!({ "id": "a", "type": "log", "attributes": { "timestamp": time, "status": "info", "message": line } });
    let columns = json!([{ "name": "TimeGenerated" }, { "name": "LogMessage" }]);
    let stream = json!({ "stream": { "app": "oven" }, "values": pairs });
    vec![
        ("cloudwatch-insights", json!({ "results": each(fields), "status": "Complete" })),
        ("loki", json!({ "data": { "resultType": "streams", "result": [stream] } })),
        ("kibana", json!({ "hits": { "hits": each(hit), "total": 2 }, "took": 5 })),
        ("datadog", json!({ "data": each(event), "meta": {} })),
        ("json", json!({ "results": each(|time, line| json!({ "_raw": line, "_time": time })) })),
        ("json", json!({ "fields": ["_time", "_raw"], "rows": pairs })),
        ("azure-monitor", json!({ "tables": [{ "columns": columns, "rows": pairs }] })),
    ]
}

fn assert_opened(engine: &Engine, about: &str) {
    assert_eq!(engine.column("time"), json!(TIMES), "{about}");
    assert_eq!(engine.column("level"), json!(["info", "error"]), "{about}");
    assert_eq!(engine.column("message"), json!(["lit", "no gas"]), "{about}");
    assert_eq!(engine.column("shelf"), json!([1, 2]), "{about}");
}

#[test]
fn each_service_gives_the_same_records() {
    for (format, document) in documents() {
        for text in [format!("{document}"), format!("{document:#}")] {
            let engine = Engine::of(&text);
            assert_opened(&engine, &text);
            assert_eq!(engine.sources()[0]["format"], format);
        }
    }
}

#[test]
fn a_report_reads_the_inner_log_too_and_redacts_its_fields() {
    let lines = each(|time, line| json!({ "result": { "_time": time, "_raw": line } }));
    let engine = Engine::of(&format!("{}\n{}\n", lines[0], lines[1]));
    assert_eq!(engine.sources()[0]["format"], "splunk");
    let report = Engine::of(&engine.report(Investigation::default(), true).unwrap());
    assert_opened(&report, "the report");
    assert!(report.rows("hunter2").is_empty());
}

#[test]
fn a_cell_may_hold_a_wrapper_that_holds_a_line() {
    let row = |second: u32, level: &str| {
        let line = format!(
            "17:15:0{second}.004 \x1b[33m{level}\x1b[0m s.Oven - GET /jam 200 {second}ms\n"
        );
        let docker = json!({ "log": line, "stream": "stdout", "time": TIMES[0] }).to_string();
        format!("2025-03-07T09:15:0{second}Z,oven-1,\"{}\"\n", docker.replace('"', "\"\""))
    };
    let engine = Engine::of(&format!("Timestamp,Pod,Log\n{}{}", row(1, "INFO"), row(2, "WARN")));
    let rows =
        engine.rows("level=warn Pod=oven-1 stream=stdout logger=s.Oven path=/jam duration=2ms");
    assert_eq!(rows.len(), 1);
    assert_eq!(rows[0]["message"], "GET /jam 200 2ms");
}

#[test]
fn a_cell_may_hold_the_line_of_a_container_runtime() {
    let row = |second: u32| {
        format!(
            "2025-03-07T09:15:0{second}Z,2025-03-07T09:15:0{second}Z stderr F {}",
            super::klog('E', second, "cold")
        )
    };
    let engine = Engine::of(&format!("_time,_raw\n{}{}", row(1), row(2)));
    assert_eq!(engine.rows("level=error message=cold stream=stderr").len(), 2);
}

#[test]
fn lines_of_json_that_only_mention_such_keys_stay_as_they_are() {
    let line = json!({ "data": [{ "attributes": { "log": 1 } }], "n": 1 }).to_string();
    assert_eq!(Engine::of(&format!("{line}\n{line}\n")).column("n"), json!([1, 1]));
}
