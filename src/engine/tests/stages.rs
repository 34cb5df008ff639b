//! The stages that compute, and those that look at other records, against plain loops. Each is
//! tried on any split, and with a budget so small that groups are packed and take several passes.

use std::collections::{BTreeMap, BTreeSet};

use futures::executor::block_on;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::Engine;
use crate::engine::base::limits;
use crate::engine::output::Shape;
use crate::engine::query::Query;
use crate::engine::query::partitions::Budget;
use crate::engine::report::Investigation;
use crate::engine::session::Options;
use crate::engine::session::hints::hints;

#[derive(Clone, Debug)]
struct Made {
    source: &'static str,
    record: usize,
    second: i64,
    is_error: bool,
    user: Option<u8>,
    size: Option<i64>,
}

impl Made {
    fn line(&self) -> String {
        let level = if self.is_error { "error" } else { "info" };
        let time = format!("2025-03-07T09:15:{:02}Z", self.second);
        let line = json!({ "time": time, "level": level, "msg": "baked", "user": self.user, "size": self.size });
        format!("{line}\n")
    }

    fn place(&self) -> Value {
        json!({ "source": self.source, "record": self.record })
    }
}

/// Two sources whose times overlap, repeat and are out of order.
fn made_records() -> impl Strategy<Value = Vec<Made>> {
    let user = prop::option::weighted(0.9, 0..40_u8);
    let size = prop::option::weighted(0.9, -50..50_i64);
    let parts = (0..60_i64, prop::bool::weighted(0.1), user, size);
    prop::collection::vec(parts, 150).prop_map(|all| {
        let made = |(at, (second, is_error, user, size)): (usize, _)| Made {
            source: ["a", "b"][at % 2],
            record: at / 2 + 1,
            second,
            is_error,
            user,
            size,
        };
        all.into_iter().enumerate().map(made).collect()
    })
}

fn files(records: &[Made]) -> [(&'static str, String); 2] {
    let text = |name| records.iter().filter(|made| made.source == name).map(Made::line).collect();
    ["a", "b"].map(|name| (name, text(name)))
}

fn check_context_and_related(engine: &Engine, records: &[Made], distance: usize) {
    let check = |query: &str, keeps: &dyn Fn(&Made) -> bool| {
        let expected: Vec<Value> =
            records.iter().filter(|made| keeps(made)).map(Made::place).collect();
        assert_eq!(engine.rows(&format!("{query} | fields source, record")), expected, "{query}");
    };
    let errors = || records.iter().filter(|made| made.is_error);
    let is_near =
        |a: &Made, b: &Made| a.source == b.source && a.record.abs_diff(b.record) <= distance;
    check(&format!("level=error | context {distance}"), &|made| {
        errors().any(|error| is_near(error, made))
    });
    check(&format!("level=error | context {distance} around size>0"), &|made| {
        made.is_error || errors().any(|error| error.size > Some(0) && is_near(error, made))
    });
    check("level=error | related user", &|made| {
        made.user.is_some() && errors().any(|error| error.user == made.user)
    });
    check("| dedup user, level", &|made| {
        let first =
            records.iter().find(|other| (other.user, other.is_error) == (made.user, made.is_error));
        made.user.is_some() && first.map(Made::place) == Some(made.place())
    });
}

fn check_delta_and_eval(engine: &Engine, records: &[Made]) {
    let mut expected = Vec::new();
    for (at, made) in records.iter().enumerate() {
        let earlier = || {
            records[..at]
                .iter()
                .rev()
                .filter(|other| made.user.is_some() && other.user == made.user)
        };
        let gap = earlier().next().map(|other| (made.second - other.second) * 1000);
        let growth =
            made.size.zip(earlier().find_map(|other| other.size)).map(|(now, before)| now - before);
        let kind = if made.size >= Some(10) { "large" } else { "small" };
        let twice = made.size.map(|size| 1 + size * 2);
        expected.push(json!({ "gap": gap, "growth": growth, "kind": kind, "twice": twice }));
    }
    let query = r#"| delta time as gap by user | delta size as growth by user
        | eval kind = if(size>=10, "large", "small"), twice = 1+size*2 | fields gap, growth, kind, twice"#;
    assert_eq!(engine.rows(query), expected);
}

fn check_aggregates(engine: &Engine, records: &[Made]) {
    let mut expected = Vec::new();
    for user in records.iter().filter_map(|made| made.user).collect::<BTreeSet<_>>() {
        let group: Vec<&Made> = records.iter().filter(|made| made.user == Some(user)).collect();
        let sizes: Vec<i64> = group.iter().filter_map(|made| made.size).collect();
        expected.push(json!({
            "user": user,
            "errors": group.iter().filter(|made| made.is_error).count(),
            "sized": sizes.len(),
            "first": sizes.first(),
            "last": sizes.last(),
            "span": (group[group.len() - 1].second - group[0].second) * 1000,
            "sizes": sizes.iter().collect::<BTreeSet<_>>(),
        }));
    }
    let query = "| stats count(level>=error) as errors, count(size) as sized, first(size) as first, \
        last(size) as last, range(time) as span, values(size) as sizes by user | sort user";
    assert_eq!(engine.rows(query), expected);
}

/// What follows a grouping, which the workers run where the groups are packed.
const ON_GROUPS: [&str; 7] = [
    "| top 5 user",
    "| eval k = if(size>0, concat(\"u\", user), user) | stats count(), max(level) by k | sort -`max(level)`",
    "| stats count(), p50(size), distinct(size) by user, level | where count>1 | sort level",
    "| stats sum(size) as sum, count() by user | eval mean = sum / count | sort -mean | head 9 | where mean>1",
    "| stats count() as n by user, size | stats sum(n) as n by user | stats count() by n",
    "| timechart 2s count() by level | delta count by level | dedup delta",
    "| delta time as gap by source | stats max(gap) by user",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, max_shrink_iters: 0, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_split_agrees_with_plain_loops(mut records in made_records(), power in 7..13_u32, workers in 1..4_usize, distance in 0..9_usize, is_tight: bool, cached: bool) {
        let files = files(&records);
        let group_budget = if is_tight { Budget { unpacked_groups: 3, packed_bytes: 3500 } } else { Budget::default() };
        let options = Options { block_bytes: 1 << power, group_budget, ..Options::default() };
        let split = Engine::with(&files, options, workers, if cached { usize::MAX } else { 0 });
        records.sort_by_key(|made| (made.second, made.source, made.record));
        check_context_and_related(&split, &records, distance);
        check_delta_and_eval(&split, &records);
        check_aggregates(&split, &records);
        let whole = Engine::open(&files);
        for query in ON_GROUPS {
            prop_assert_eq!(split.text(query, Shape::Json), whole.text(query, Shape::Json), "{}", query);
        }
    }
}

fn oven() -> Engine {
    let line = |second: usize| {
        let level = if second % 5 == 3 { 50 } else { 30 };
        let time = 1_741_338_900_123 + second * second * 1000;
        format!(
            "{}\n",
            json!({ "level": level, "time": time, "pid": 1, "hostname": "h", "msg": "baked", "bytes": second * 1024, "job": second / 2 })
        )
    };
    Engine::open(&[("a", (0..10).map(line).collect::<String>())])
}

#[test]
fn formulas_give_these_values_and_units() {
    let engine = oven();
    for (formula, shown) in [
        ("bytes + 1KiB", "10 KiB"),
        ("bytes/1024", "9"),
        ("bytes / (2s / 1s)", "4,608"),
        ("time - time(\"2025-03-07T09:16:20.123Z\")", "1 s"),
        ("time-21s", "2025-03-07 09:16:00.123"),
        ("2 * (1 + 2) % 4 - -1", "3"),
        ("round(10 / 3, 2) + floor(1.5) + ceil(1.5) + abs(-1)", "7.33"),
        ("concat(upper(substr(message, -3, 2)), len(message), lower(trim(\" A \")))", "KE5a"),
        ("replace(message, \"b\", \"c\")", "caked"),
        ("coalesce(nothing, 1/0, message + 1, number(\"7\"))", "7"),
        ("if(level>=warn OR NOT job<bytes, 1, null)", ""),
    ] {
        let query = format!("record=10 | eval x = {formula} | stats first(x)");
        let table =
            block_on(engine.0.table(&engine.scope(), &Query::parse(&query).unwrap())).unwrap();
        assert_eq!(
            table.headings[0].format(&table.rows[0][0], Default::default()),
            shown,
            "{formula}"
        );
    }
}

#[test]
fn nulls_are_counted() {
    for (query, note) in [
        ("| eval x = 1 / job | where x>0", "x is null in 2 records"),
        ("| top job | eval x = 1 / job", "x is null in 1 row"),
        ("| delta message", "delta passes over 10 records"),
    ] {
        let answer = oven().text(query, Shape::Json).unwrap();
        assert!(answer.contains(note), "{answer}");
    }
}

#[test]
fn formulas_cannot_grow_without_end() {
    for formula in ["a + a, a = ".repeat(60), "1+".repeat(9000), "(".repeat(9000), "-".repeat(9000)]
    {
        assert!(Query::parse(&format!("| eval a = {formula}1")).is_err());
    }
}

#[test]
fn context_is_marked_and_ruled_off() {
    let engine = oven();
    let rows = engine.rows("level=error | context 1");
    let is_context: Vec<bool> = rows.iter().map(|row| row["context"] == true).collect();
    assert_eq!(is_context, [true, false, true, true, false, true]);
    let shape = Shape::Terminal { colour: false, source_width: 0 };
    assert_eq!(engine.text("level=error | context 1", shape).unwrap().lines().nth(3), Some("--"));
}

#[test]
fn an_excerpt_gives_its_query_the_same_answer() {
    let engine = oven();
    for query in [
        "level=error | context 1 | where level=info",
        "level=error | related job",
        "| dedup job | head 3",
        "| delta time as gap | where gap>10s | sort -gap | head 2",
        "| eval kind = if(job>2, \"late\", \"early\") | where kind=late",
    ] {
        for redact in [false, true] {
            let investigation =
                Investigation { query: query.to_owned(), ..Investigation::default() };
            let report =
                Engine::open(&[("report.html", engine.report(investigation, redact).unwrap())]);
            let saved = report.0.snapshot().reports[0].investigation.query.clone();
            let answer =
                |engine: &Engine, query: &str| engine.rows(&format!("{query} | fields record"));
            assert_eq!(answer(&report, &saved), answer(&engine, query), "{saved}");
        }
    }
}

#[test]
fn a_dead_end_offers_a_query_that_finds_something() {
    let offered = |engine: &Engine, text: &str| {
        let zone = "Europe/Berlin".parse().unwrap();
        let query = Query::parse(text).unwrap();
        let hints = block_on(hints(&engine.0, &engine.scope(), &query, zone)).unwrap();
        hints.first().map(|hint| (hint.query.clone(), hint.records))
    };
    let engine = oven();
    assert_eq!(offered(&engine, "baked error"), Some(("baked level=error".to_owned(), 2)));
    assert_eq!(offered(&engine, "fatal"), None);
    for time in ["10:15:04.123", "2025-03-07 10:15:04.123", "time=10:15:04.123"] {
        assert_eq!(offered(&engine, time).map(|(_, records)| records), Some(1), "{time}");
    }
    let lines = "[pod/oven-7/main] 2025-03-07 09:15:02 INFO baked\n".repeat(5);
    let wrapped = Engine::open(&[("a", lines)]);
    assert_eq!(offered(&wrapped, "Oven-7"), Some(("pod~\"(?i)Oven\\-7\"".to_owned(), 5)));
}

#[test]
#[ignore = "slow"]
fn any_row_of_a_table_that_stays_packed_is_found() {
    let groups = limits::UNPACKED_ROWS + 5000;
    let users: Vec<u64> = (0..groups).chain((0..groups).step_by(7)).collect();
    let log: String = users.iter().map(|user| format!("{{\"user\":{user}}}\n")).collect();
    let mut counts = BTreeMap::<u64, u64>::new();
    for user in users {
        *counts.entry(user).or_default() += 1;
    }
    let mut expected = Vec::from_iter(counts);
    expected.sort_by_key(|(_, count)| std::cmp::Reverse(*count));

    let engine = Engine::open(&[("a", log)]);
    let query = Query::parse("| stats count() by user").unwrap();
    let table = block_on(engine.0.table_of_any_size(&engine.scope(), &query)).unwrap();
    assert_eq!(table.total(), groups);
    for start in [0, 190, 29_270, 100_001, groups - 40] {
        let rows = block_on(engine.0.table_rows(&table, start..start + 40)).unwrap();
        let wanted = expected[start as usize..][..40].iter();
        assert_eq!(
            rows,
            Vec::from_iter(wanted.map(|(user, count)| vec![(*user).into(), (*count).into()]))
        );
    }
}
