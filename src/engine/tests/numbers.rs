//! A number that is shown is right, or says that it is an estimate.

use futures::executor::block_on;
use serde_json::json;

use super::{Engine, klog};
use crate::engine::analysis::difference::Standouts;
use crate::engine::base::level::Level;
use crate::engine::base::time::{Instant, MILLISECOND, Span};
use crate::engine::output::{Shape, markdown};
use crate::engine::query::FoldedTime;
use crate::engine::query::jobs::{Buckets, Census};
use crate::engine::query::{Query, Selection};
use crate::engine::report::Investigation;
use crate::engine::session::{Options, Priority, Scope, analysis, census};

const START: Instant = Instant::from_nanos(1_741_338_900_000_000_000);

/// One record a millisecond, with the members that `members` gives.
fn log(records: usize, members: impl Fn(usize) -> String) -> String {
    (0..records)
        .map(|at| format!("{{\"ts\":{},{}}}\n", START.bucket(MILLISECOND) + at as i64, members(at)))
        .collect()
}

fn during(engine: &Engine, from: i64, to: i64) -> Scope {
    Scope {
        range: Some(Span::new(START + from * MILLISECOND, START + to * MILLISECOND)),
        ..engine.scope()
    }
}

fn standouts(engine: &Engine, from: i64, to: i64) -> Standouts {
    block_on(analysis::standouts(&engine.0, &during(engine, from, to), &Query::default())).unwrap()
}

fn census(engine: &Engine, query: &str) -> Census {
    let query = Query::parse(query).unwrap();
    let view = block_on(engine.0.view(&engine.scope(), &query)).unwrap();
    block_on(census::quick(&engine.0, &view, &query.extracted, Priority::Urgent)).unwrap()
}

fn random(at: usize) -> u64 {
    xxhash_rust::xxh3::xxh3_64(&at.to_le_bytes())
}

#[test]
#[ignore = "slow"]
fn a_sample_does_not_fall_into_step_with_the_log() {
    let alternating =
        |at: usize| ["\"msg\":\"ping\",\"asked\":1", "\"msg\":\"pong\""][at % 2].to_owned();
    for records in [16_000, 24_000, 60_000] {
        let engine = Engine::open(&[("a", log(records, alternating))]);
        assert_eq!(standouts(&engine, 1001, records as i64 * 3 / 4).listed, []);
        let census = census(&engine, "");
        assert!(census.sampled && (census.coverage(&census.fields["asked"]) - 0.5).abs() < 0.025);
    }
}

#[test]
#[ignore = "slow"]
fn a_small_source_counts_for_no_more_than_its_share() {
    let files = [
        ("large", log(330_000, |_| "\"a\":1".to_owned())),
        ("small", log(3300, |_| "\"b\":1".to_owned())),
    ];
    let census = census(
        &Engine::with(&files, Options { block_bytes: 1 << 18, ..Options::default() }, 2, 0),
        "",
    );
    assert!((census.coverage(&census.fields["b"]) - 1.0 / 101.0).abs() < 1e-6);
}

#[test]
#[ignore = "slow"]
fn chance_values_do_not_stand_out_and_a_real_one_does() {
    let members = |at: usize| {
        let host =
            if (9000..9500).contains(&at) && at.is_multiple_of(20) { 99 } else { random(at) % 5 };
        format!("\"msg\":\"a\",\"user\":\"u{}\",\"host\":\"h{host}\"", random(at + 1) % 3000)
    };
    let engine = Engine::open(&[("a", log(20_000, members))]);
    for start in [0, 300, 2000, 13_000] {
        assert_eq!(standouts(&engine, start, start + 6500).listed, []);
    }
    let listed = standouts(&engine, 9000, 9500).listed;
    assert_eq!(
        listed.iter().map(|item| (&*item.value, item.inside)).collect::<Vec<_>>(),
        [("h99", 0.05)]
    );
}

#[test]
fn the_census_has_extracted_fields_and_takes_no_code_for_an_amount() {
    const STATUSES: [u32; 14] =
        [200, 201, 204, 301, 302, 304, 400, 401, 403, 404, 429, 499, 500, 503];
    let members = |at: usize| {
        let status = STATUSES[at % STATUSES.len()];
        format!(
            "\"msg\":\"size:{at}\",\"status\":{status},\"answer\":{status},\"exitCode\":{at},\"bytes\":{at}"
        )
    };
    let census =
        census(&Engine::open(&[("a", log(50, members))]), "| extract \"size:(?<size>\\d+)\"");
    let amounts = ["status", "answer", "exitCode", "bytes", "size"]
        .map(|name| census.fields[name].is_amount(name));
    assert_eq!(amounts, [false, false, false, true, true]);
}

#[test]
fn numbers_sort_before_other_values_and_aggregates_say_what_they_skip() {
    let engine = Engine::open(&[(
        "a",
        log(5, |at| format!("\"x\":{}", ["5", "\"-\"", "30", "\"\"", "null"][at])),
    )]);
    let sorted = |order: &str| {
        engine.rows(&format!("| sort {order} | fields x")).into_iter().map(|row| row["x"].clone())
    };
    assert_eq!(json!(sorted("-x").collect::<Vec<_>>()), json!([30, 5, "-", "", null]));
    assert_eq!(json!(sorted("x").collect::<Vec<_>>()), json!([5, 30, "", "-", null]));

    let answer = engine.text("| stats avg(x), max(x), count(x), min(time)", Shape::Json).unwrap();
    let warnings = ["avg(x)", "max(x)"]
        .map(|name| format!("{name} leaves out 2 values that are not numeric."));
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&answer).unwrap()["warnings"],
        json!(warnings)
    );
}

#[test]
fn a_share_is_compared_with_a_percentage() {
    let members = |at: usize| {
        format!("\"route\":{},\"level\":\"{}\"", at / 100, if at < 7 { "error" } else { "info" })
    };
    let engine = Engine::open(&[("a", log(200, members))]);
    let routes = |least: &str| {
        engine.rows(&format!("| stats share(level>=error) as rate by route | where rate>={least}"))
    };
    assert_eq!(["7%", "7.1%", "0%", "0.07"].map(|least| routes(least).len()), [1, 0, 2, 1]);
}

#[test]
fn a_pattern_has_the_level_of_most_of_its_records() {
    let members = |at: usize| {
        format!("\"msg\":\"served\",\"level\":\"{}\"", if at < 90 { "info" } else { "error" })
    };
    let engine = Engine::open(&[("a", log(100, members))]);
    let served = &block_on(analysis::patterns(&engine.0, &engine.scope(), &Query::default()))
        .unwrap()
        .patterns["served"];
    assert_eq!(
        (served.level(), served.worse_part()),
        (Some(Level::Info), Some((Level::Error, 0.1)))
    );
}

#[test]
fn the_levels_of_the_timeline_count_records_without_times_too() {
    let engine = Engine::open(&[("a", klog('E', 1, "burnt")), ("b", "ERROR no time\n".to_owned())]);
    let buckets = Buckets::over(engine.scope().span().unwrap(), 10);
    let levels = block_on(engine.0.volume(&engine.scope(), Selection::default(), buckets)).unwrap();
    assert_eq!(levels.total(Some(Level::Error)), engine.rows("level=error").len() as u64);
}

#[test]
fn the_middle_of_a_stall_shows_the_operations_that_span_it() {
    let members = |at: usize| {
        format!("\"msg\":\"a\"{}", if at == 4000 { ",\"duration_ms\":3500" } else { "" })
    };
    let engine = Engine::with(
        &[("a", log(5000, members))],
        Options { block_bytes: 4096, ..Options::default() },
        2,
        0,
    );
    let operations = |from, to| {
        let scope = during(&engine, from, to);
        let selection = block_on(engine.0.select(&scope, &Query::default())).unwrap().selection;
        let scale = FoldedTime::unfolded(scope.span().unwrap());
        block_on(analysis::operations(&engine.0, &scope, selection, scale)).unwrap().len()
    };
    assert_eq!([operations(0, 500), operations(1000, 1100), operations(4001, 4100)], [0, 1, 0]);
}

#[test]
fn two_different_panics_are_both_written_out() {
    let crash = |time: &str, message: &str| {
        format!("2025-03-07 {time} INFO up\npanic: {message}\n\ngoroutine 1:\n")
    };
    for later in ["09:15:20", "11:00:00"] {
        let crashes = [
            ("09:15:00", "no flour in bin 1"),
            (later, "the oven is nil"),
            ("12:00:00", "no flour in bin 2"),
        ];
        let engine = Engine::open(&[(
            "a.log",
            crashes.map(|(time, message)| crash(time, message)).concat(),
        )]);
        for text in [
            markdown::findings(&engine.findings()),
            engine.report(Investigation::default(), false).unwrap(),
        ] {
            assert!(crashes.iter().all(|(_, message)| text.contains(message)), "{text}");
        }
        // The verdict repeats the first.
        assert_eq!(markdown::findings(&engine.findings()).matches("crashed").count(), 4);
        assert_eq!(markdown::findings(&engine.findings()).matches("\n## error").count(), 2);
    }
}
