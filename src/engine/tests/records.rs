//! Where records start and end, in logs that mix several kinds of text.

use serde_json::json;

use super::{Engine, etcd};
use crate::engine::output::Shape;

const PYTHON: &str = "Traceback (most recent call last):\n  File \"a.py\", line 1, in f\n    \
    run(a, b)\nshop.errors.Cancelled: too slow\n\nDuring handling of the above exception, another \
    exception occurred:\n\nTraceback (most recent call last):\n  File \"a.py\", line 3, in g\n    \
    tins[3]\n    ~~~~^^^\nKeyError: 3";
const JAVA: &str = "java.lang.IllegalStateException: cold\n\tat shop.Oven.light(Oven.java:7)\n\
    Caused by: java.io.IOException: no gas\n\t... 1 more";
const GO: &str = "panic: no gas\n\ngoroutine 1 [running]:\nmain.(*Oven).light(0x1)\n\t/a/oven.go:7 \
    +0x1\ncreated by main.main\n\t/a/main.go:3 +0x2";
const NODE: &str = "TypeError: no tin\n    at bake (/a/oven.js:1:2) {\n  code: 7\n}";

/// Mixes the traces with lines that each stand alone.
pub fn console() -> Vec<&'static str> {
    vec!["starting", PYTHON, "again", JAVA, NODE, "once more", GO, "done"]
}

#[test]
fn a_stack_trace_is_one_record_without_any_headers() {
    let records = console();
    assert_eq!(Engine::of(&records.join("\n")).column("raw"), json!(records));
}

#[test]
fn what_follows_a_json_record_is_a_record_of_its_own() {
    let object = etcd(1, "info", "lit", "");
    let object = object.trim_end();
    let error = etcd(2, "error", "it failed", "") + NODE;
    let records = [object, GO, object, "a library's notice", object, PYTHON, object, &error];
    let text = records.join("\n") + "\n";
    assert_eq!(Engine::of(&text).column("raw"), json!(records));
    assert_eq!(Engine::of(&super::packaging::cri(&text)).column("raw"), json!(records));
}

#[test]
fn a_log_is_found_after_pages_of_other_output() {
    let build = (0..6000).map(|at| {
        format!("[INFO] Downloading from central: https://repo.example/shop/jam-{at}.jar\n")
    });
    let errors = (0..1000)
        .map(|at| format!("09:15:{:02}.004 [main] ERROR shop.Oven - no gas\n{JAVA}\n", at / 20));
    let engine = Engine::of(&build.chain(errors).collect::<String>());
    assert_eq!(engine.rows("level=info").len(), 6000);
    assert_eq!(engine.rows("level=error time=* logger=shop.Oven \"Caused by\"").len(), 1000);
}

#[test]
fn a_few_timestamps_do_not_swallow_a_build() {
    let line = |at: u32| match at % 90 {
        0 => format!("2025-03-07 09:15:{:02} INFO step {at}\n", at / 90),
        _ => format!("Compiling jam-{at}\n"),
    };
    assert_eq!(Engine::of(&(0..975).map(line).collect::<String>()).rows("").len(), 975);

    let line = |at: u32| if at < 800 { "[INFO] Building jam\n" } else { "Downloading a jar\n" };
    assert_eq!(Engine::of(&(0..975).map(line).collect::<String>()).rows("").len(), 975);
}

#[test]
fn a_traceback_is_no_header_of_a_table() {
    let line = |second: u32| format!("2025-03-07 09:15:{second:02},004 INFO [sweep] done\n");
    for start in [format!("{}{PYTHON}\n", line(0)), "Starting, please wait\n".to_owned()] {
        let engine = Engine::of(&(start + &(1..20).map(line).collect::<String>()));
        assert_eq!(engine.sources()[0]["format"], "text");
    }
}

#[test]
fn every_entry_of_a_journal_is_kept_and_belongs_to_its_unit() {
    let entries = [
        r#""_SYSTEMD_UNIT":"oven.service","MESSAGE":["lit",[104,111,116]]"#,
        r#""_SYSTEMD_UNIT":"oven.service","MESSAGE":"""#,
        r#""_SYSTEMD_UNIT":"init.scope","UNIT":"oven.service","MESSAGE":"Stopped.""#,
        r#""_SYSTEMD_UNIT":"hob.service","MESSAGE":null"#,
    ];
    let line = |members| format!("{{\"__REALTIME_TIMESTAMP\":\"1741338902000000\",{members}}}\n");
    let engine = Engine::of(&entries.map(line).concat());
    assert_eq!(engine.column("message")[0], "lit\nhot");
    assert_eq!(engine.rows("").len(), 4);
    assert_eq!(engine.rows("unit=oven").len(), 3);
    assert_eq!(engine.rows("unit=oven.service").len(), 3);

    let short = "Mar  7 09:15:01 a oven[7]: lit\nMar  7 09:15:02 a systemd[1]: oven.service: Failed.\n\
        Mar  7 09:15:03 a systemd[1]: Stopped oven.service - Oven.\nMar  7 09:15:04 a systemd[1]: Reloading.\n";
    assert_eq!(Engine::of(short).column("unit"), json!(["oven", "oven", "oven", "systemd"]));
}

#[test]
fn a_format_of_the_catalog_is_found_inside_a_wrapper() {
    let redis = "41:M 07 Mar 2025 09:15:02.004 # the shelf is full\n";
    for prefix in ["Mar  7 09:15:02 a redis[41]: ", "cache-1  | ", "2025-03-07T09:15:02.004Z "] {
        let engine = Engine::of(&format!("{prefix}{redis}").repeat(3));
        assert_eq!(engine.rows("level=warn role=M").len(), 3, "{prefix}");
    }
}

#[test]
fn a_request_that_is_logged_by_its_start_is_exported_from_there() {
    let envoy = "[2025-03-07T09:15:02.000Z] \"GET / HTTP/2\" 200 - 0 9 5000 1 \"-\" \"-\" \"a\" \"b\" \"c\"\n";
    let trace = Engine::of(envoy).text("", Shape::ChromeTrace).unwrap();
    assert!(
        trace.contains("\"ts\":1741338902000000") && trace.contains("\"dur\":5000000"),
        "{trace}"
    );
}

#[test]
fn a_line_that_was_copied_from_a_web_page_is_read_like_the_others() {
    let line = "41:M 07 Mar 2025 09:15:02.004 # the shelf is full\n";
    let engine = Engine::of(&format!("{line}{}{line}", line.replace(' ', "\u{a0}")));
    assert_eq!(engine.rows("level=warn \"shelf is full\"").len(), 3);
}
