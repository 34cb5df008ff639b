//! Following requests: their ids, their spans, their waterfalls and what is found in them.

use std::fmt::Write;

use futures::executor::block_on;
use serde_json::json;

use super::{Engine, findings};
use crate::engine::analysis::findings::Severity;
use crate::engine::analysis::requests::{Survey, Waterfall};
use crate::engine::base::time::{Duration, Instant, Span};
use crate::engine::query::Query;
use crate::engine::session::{Options, Scope, requests};

const TRACE: &str = "5b8efff798038103d269b633813fc60c";
/// 09:15 on 7 March 2025.
const START_MILLIS: i64 = 1_741_338_900_000;

fn time(millis: i64) -> Instant {
    Instant::EPOCH + Duration::millis(START_MILLIS + millis)
}

fn waterfall(engine: &Engine, id: &str) -> Waterfall {
    block_on(requests::waterfall(&engine.0, &engine.scope(), id)).unwrap()
}

fn survey(engine: &Engine, range: Option<Span>, query: &str) -> Survey {
    let scope = Scope { range, ..engine.scope() };
    block_on(requests::survey(&engine.0, &scope, &Query::parse(query).unwrap())).unwrap()
}

/// Each line with its depth, and each step with its length and its own time.
fn outline(waterfall: &Waterfall) -> Vec<String> {
    let mut lines = Vec::new();
    for (place, line) in waterfall.lines.iter().enumerate() {
        let mut text = format!("{}{} {}", " ".repeat(line.depth), line.component, line.text);
        if let Some(own) = line.own {
            write!(text, " {}/{}", line.during.length().as_millis_f64(), own.as_millis_f64())
                .unwrap();
        }
        if waterfall.first_error == Some(place) {
            text.push('!');
        }
        lines.push(text);
    }
    lines
}

#[test]
fn a_request_has_its_id_under_any_usual_name() {
    let lines = [
        (
            r#"{"time":"2025-03-07T09:15:02Z","msg":"a","req":{"id":"r-1"}}"#.to_owned(),
            json!("r-1"),
        ),
        (
            format!(
                r#"{{"time":"2025-03-07T09:15:02Z","msg":"a","requestId":"r","TraceID":"{TRACE}"}}"#
            ),
            json!(TRACE),
        ),
        (
            r#"{"time":"2025-03-07T09:15:02Z","msg":"a","trace_id":"t","@request":"own"}"#
                .to_owned(),
            json!("own"),
        ),
        (
            r#"{"time":"2025-03-07T09:15:02Z","msg":"a","trace_id":"0000","X-Correlation-ID":"c"}"#
                .to_owned(),
            json!("c"),
        ),
        (
            format!("2025-03-07 09:15:02 INFO sent with 00-{TRACE}-eee19b7ec3c1b174-01"),
            json!(TRACE),
        ),
        (
            "2025-03-07 09:15:02 INFO oven.api [None req-4f2a-77b1c0 ann] lit".to_owned(),
            json!("req-4f2a-77b1c0"),
        ),
        (
            format!(
                r#"10.0.0.1 - - [07/Mar/2025:09:15:02 +0000] "GET / HTTP/1.1" 200 5 "-" "curl" {TRACE}"#
            ),
            json!(TRACE),
        ),
        (format!("2025-03-07 09:15:02 INFO the checksum is {TRACE}"), json!(null)),
    ];
    for (line, id) in lines {
        assert_eq!(Engine::of(&line).column("@request"), json!([id]), "{line}");
    }
}

#[test]
fn plain_lines_make_a_waterfall() {
    let proxy = format!(
        r#"10.0.0.1 - - [07/Mar/2025:09:15:02 +0000] "POST /bake HTTP/1.1" 502 5 "-" "curl" rt=0.106 rid={TRACE}"#
    );
    let shop = format!(
        "2025-03-07 09:15:02,699 ERROR [shop] [{TRACE}] No loaf came\n\
         2025-03-07 09:15:02,700 INFO [shop] [{TRACE}] POST /bake 502 100.0ms\n"
    );
    let oven = format!(
        "time=2025-03-07T09:15:02.680Z level=error msg=cold request_id={TRACE}\n\
         time=2025-03-07T09:15:02.690Z level=info msg=heated took=70ms request_id={TRACE}\n"
    );
    let engine = Engine::open(&[("proxy.log", proxy), ("shop-1.log", shop), ("oven.log", oven)]);
    let waterfall = waterfall(&engine, TRACE);
    assert_eq!(
        outline(&waterfall),
        [
            "proxy POST /bake 106/6",
            " shop POST /bake 100/30",
            "  oven heated 70/70",
            "   oven cold!",
            "  shop No loaf came"
        ]
    );
    assert!(waterfall.is_inferred);
    assert_eq!(waterfall.gaps, Duration::millis(6));
    assert_eq!(engine.rows(&waterfall.query()).len() as u64, waterfall.records);
}

/// The id, the parent, the service, the name, and the start and length in milliseconds.
const SPANS: [(&str, &str, &str, &str, i64, i64); 3] = [
    ("a1", "", "shop", "order", 0, 100),
    ("b2", "a1", "shop", "call", 10, 80),
    ("c3", "b2", "oven", "bake", 15, 70),
];

fn otlp() -> String {
    let resources = SPANS.map(|(id, parent, service, name, start, length)| {
        let nanos = |millis| time(millis).as_nanos().to_string();
        let span = json!({"traceId": TRACE, "spanId": id, "parentSpanId": parent, "name": name,
            "startTimeUnixNano": nanos(start), "endTimeUnixNano": nanos(start + length),
            "events": [{"name": "noted", "timeUnixNano": nanos(start)}],
            "status": {"code": if service == "oven" { 2 } else { 0 }}});
        let attributes = json!([{"key": "service.name", "value": {"stringValue": service}}]);
        json!({"resource": {"attributes": attributes}, "scopeSpans": [{"spans": [span]}]})
    });
    json!({"resourceSpans": resources}).to_string()
}

fn jaeger() -> String {
    let spans = SPANS.map(|(id, parent, service, name, start, length)| {
        json!({"traceID": TRACE, "spanID": id, "operationName": name, "processID": service,
            "references": [{"refType": "CHILD_OF", "spanID": parent}], "logs": [],
            "startTime": (START_MILLIS + start) * 1000, "duration": length * 1000,
            "tags": [{"key": "error", "type": "bool", "value": service == "oven"}]})
    });
    let processes = json!({"shop": {"serviceName": "shop"}, "oven": {"serviceName": "oven"}});
    format!("{:#}", json!({"data": [{"traceID": TRACE, "spans": spans, "processes": processes}]}))
}

fn zipkin() -> String {
    let spans = SPANS.map(|(id, parent, service, name, start, length)| {
        json!({"traceId": TRACE, "id": id, "parentId": parent, "name": name,
            "timestamp": (START_MILLIS + start) * 1000, "duration": length * 1000,
            "localEndpoint": {"serviceName": service},
            "tags": if service == "oven" { json!({"error": ""}) } else { json!({}) }})
    });
    json!(spans).to_string()
}

fn table() -> String {
    let mut text =
        "traceID,spanID,parentSpanID,serviceName,operationName,startTime,duration,status\n"
            .to_owned();
    for (id, parent, service, name, start, length) in SPANS {
        let (start, length) = ((START_MILLIS + start) * 1000, length * 1000);
        let status = if service == "oven" { "ERROR" } else { "OK" };
        writeln!(text, "{TRACE},{id},{parent},{service},{name},{start},{length},{status}").unwrap();
    }
    text
}

#[test]
fn spans_of_any_form_make_the_same_waterfall_and_take_in_log_records() {
    let log = format!("time={} level=info msg=kneaded trace_id={TRACE} span_id=a1\n", time(5));
    for spans in [otlp(), jaeger(), zipkin(), format!("[{}]", zipkin()), table()] {
        let engine = Engine::open(&[("spans", &spans), ("shop.log", &log)]);
        let waterfall = waterfall(&engine, TRACE);
        assert_eq!(
            outline(&waterfall),
            ["shop order 100/20", " shop kneaded", " shop call 80/10", "  oven bake 70/70!"],
            "{spans}"
        );
        assert!(!waterfall.is_inferred);
    }
}

#[test]
fn spans_that_are_each_others_parents_are_all_shown() {
    let engine = Engine::of(&table().replace(",a1,,", ",a1,c3,"));
    assert_eq!(waterfall(&engine, TRACE).lines.len(), SPANS.len());
}

/// How one request to a shop, which calls an oven, goes.
#[derive(Clone, Copy)]
struct Course {
    on_the_way: i64,
    in_oven: i64,
    oven: &'static str,
    fails: bool,
    glazes: bool,
}

const WELL: Course =
    Course { on_the_way: 2, in_oven: 10, oven: "oven-0", fails: false, glazes: true };

/// The spans of one request a second.
fn bakery(count: i64, course: impl Fn(i64) -> Course) -> String {
    let mut text =
        "trace_id,span_id,parent_id,PodName,name,start_time,end_time,status\n".to_owned();
    for number in 0..count {
        let Course { on_the_way, in_oven, oven, fails, glazes } = course(number);
        let in_oven = in_oven + number % 3;
        let call = on_the_way + in_oven;
        let mut span = |id: u8, parent: u8, pod: &str, name: &str, start: i64, length: i64| {
            let start = number * 1000 + start;
            let (start, end) = (time(start), time(start + length));
            let status = if fails && id < 4 { "error" } else { "ok" };
            writeln!(text, "t{number},{id},{parent},{pod},{name},{start},{end},{status}").unwrap();
        };
        span(1, 0, "shop-0", "order", 1, call + 5);
        span(2, 1, "shop-0", "call", 3, call);
        span(3, 2, oven, "bake", 4, in_oven);
        if glazes {
            span(4, 3, oven, "glaze", 5, 1);
        }
    }
    text
}

/// The first suspect and the title of each root finding above `info`.
fn verdicts(course: impl Fn(i64) -> Course) -> Vec<String> {
    let mut found = findings(&[("spans.csv", &bakery(90, course))]);
    found.retain(|finding| finding.caused_by.is_none() && finding.severity > Severity::Info);
    found.retain(|finding| !finding.suspects.is_empty());
    found.iter().map(|finding| format!("{}: {}", finding.suspects[0].name, finding.title)).collect()
}

fn from_the_sixtieth(fault: Course) -> impl Fn(i64) -> Course {
    move |number| if number >= 60 { fault } else { WELL }
}

#[test]
fn time_is_blamed_on_where_it_was_spent() {
    assert_eq!(
        verdicts(from_the_sixtieth(Course { in_oven: 400, ..WELL })),
        [
            "oven: oven was slow for 29 s: 30 requests spent about 401 ms in it, where 11 ms is usual."
        ]
    );
    assert_eq!(
        verdicts(from_the_sixtieth(Course { on_the_way: 300, ..WELL })),
        [
            "oven: Calls to oven were delayed for 29 s: 30 requests lost about 300 ms on the way, where 2 ms is usual."
        ]
    );
}

#[test]
fn an_instance_that_was_always_slow_is_told_from_its_peer() {
    let slow = Course { in_oven: 400, oven: "oven-1", ..WELL };
    let found = verdicts(|number| if number % 2 == 0 { WELL } else { slow });
    assert!(
        matches!(&found[..], [only] if only.starts_with("oven-1: oven-1 was slow")),
        "{found:?}"
    );
}

#[test]
fn failures_are_blamed_on_the_deepest_component() {
    assert_eq!(
        verdicts(from_the_sixtieth(Course { fails: true, glazes: false, ..WELL })),
        ["oven: 30 requests failed in oven within 29 s."]
    );
}

#[test]
fn a_step_that_stops_is_found() {
    assert_eq!(
        verdicts(from_the_sixtieth(Course { glazes: false, ..WELL })),
        ["oven: oven stopped taking a code path: 30 requests never reached “glaze”."]
    );
}

#[test]
fn what_is_steady_or_mended_is_no_finding() {
    let now_and_then = |number| Course {
        fails: number % 9 == 0,
        in_oven: if number % 7 == 0 { 500 } else { 10 },
        glazes: number % 2 == 0,
        ..WELL
    };
    assert_eq!(verdicts(now_and_then), [""; 0]);
    assert_eq!(verdicts(|number| Course { glazes: number >= 30, ..WELL }), [""; 0]);
}

#[test]
fn a_line_that_a_deploy_moved_has_not_stopped() {
    let titles = |later: &str| {
        let mut log = String::new();
        for number in 0..60 {
            let step = if number < 30 { "Oven#41 put the tray in" } else { later };
            let start = format!("time={} level=info request_id=r{number}", time(number * 1000 + 1));
            writeln!(log, "{start} msg=\"{step}\"\n{start} msg=baked took=5ms").unwrap();
        }
        super::titles(&log)
    };
    assert_eq!(titles("Oven#44 put the tray in"), [""; 0]);
    assert_eq!(
        titles("Oven#44 gave up"),
        ["warn: a stopped taking a code path: 30 requests never reached “put the tray in”."]
    );
}

#[test]
fn the_survey_holds_a_range_against_the_rest() {
    let mut spans = bakery(90, from_the_sixtieth(Course { in_oven: 400, fails: true, ..WELL }));
    spans = spans.lines().filter(|line| !line.starts_with("t70,1,")).collect::<Vec<_>>().join("\n");
    let engine = Engine::of(&spans);
    let late = survey(&engine, Some(Span::new(time(60_000), time(90_000))), "");
    assert_eq!([late.slowest.count, late.failed.count, late.unfinished.count], [30, 30, 1]);
    assert_eq!(late.unfinished.first[0].id, "t70");
    assert_eq!(late.failed.first[0].origin, "oven");

    let edge = late.edges.iter().find(|edge| edge.caller == "shop").unwrap();
    assert_eq!(
        [edge.inside.calls, edge.inside.errors, edge.outside.calls, edge.outside.errors],
        [30, 30, 60, 0]
    );
    assert_eq!(edge.outside.latency, Some((Duration::millis(13), Duration::millis(14))));

    let one = survey(&engine, None, "@request=t3 glaze");
    assert_eq!((one.slowest.count, one.slowest.first[0].records), (1, 4));
}

#[test]
fn requests_do_not_depend_on_the_split() {
    let files = [("a.csv", bakery(90, from_the_sixtieth(Course { in_oven: 400, ..WELL })))];
    let whole = Engine::open(&files);
    let split = Engine::with(&files, Options { block_bytes: 700, ..Options::default() }, 3, 0);
    assert_eq!(whole.findings(), split.findings());
    assert_eq!(survey(&whole, None, ""), survey(&split, None, ""));
    assert_eq!(waterfall(&whole, "t7"), waterfall(&split, "t7"));
}

#[test]
fn a_large_log_is_sampled_by_whole_requests_and_a_short_range_is_exact() {
    let mut log = String::new();
    for number in 0..45_000 {
        let time = time(number * 10 + 1);
        writeln!(log, "time={time} msg=in rid=r{number}\ntime={time} msg=out rid=r{number}")
            .unwrap();
    }
    let engine = Engine::of(&log);
    let all = survey(&engine, None, "");
    assert_eq!(all.one_in, 2);
    assert!((22_000..23_000).contains(&all.slowest.count));
    assert!(all.slowest.first.iter().all(|request| request.records == 2));
    let early = survey(&engine, Some(Span::new(time(0), time(1000))), "");
    assert_eq!((early.one_in, early.slowest.count), (1, 100));
}

#[test]
fn an_id_on_every_record_is_cut_and_says_so() {
    let line = |number| format!("time={} msg=step{number} took=1ms rid=same\n", time(number));
    let engine = Engine::of(&(0..2100).map(line).collect::<String>());
    let waterfall = waterfall(&engine, "same");
    assert_eq!((waterfall.records, waterfall.left_out), (2100, 100));
}

#[test]
fn a_time_that_is_a_whole_second_by_chance_does_not_turn_a_request_round() {
    let log = |requests: u32, extra_millis: u32| -> String {
        let line = |at: u32| {
            let time =
                format!("2025-03-07T09:{:02}:{:02}.{:03}Z", at / 3000, at / 50 % 60, at % 50 * 20);
            let millis = 4 + at * 37 % 90 + extra_millis;
            format!("{time} INFO GET /loaves 200 in {millis} ms request_id=r{at:031}\n")
        };
        (0..requests).map(line).collect()
    };
    // The proxy's log ends first, as logs do.
    let found = findings(&[("proxy.log", &log(3000, 2)), ("shop.log", &log(4000, 0))]);
    assert!(found.iter().all(|finding| finding.severity == Severity::Info), "{found:?}");
}
