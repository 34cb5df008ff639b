//! The query language against a naive evaluator, and against its own reference page.

use std::collections::BTreeMap;
use std::sync::Arc;

use proptest::prelude::*;
use serde_json::{Value, json};

use super::{Engine, incident, logs};
use crate::engine::output::Shape;
use crate::engine::query::Query;
use crate::engine::session::Options;

/// A filter as text, and as a plain function of a row's JSON.
#[derive(Clone)]
struct Naive(String, Arc<dyn Fn(&Value) -> bool>);

impl std::fmt::Debug for Naive {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

fn naive(text: impl Into<String>, test: impl Fn(&Value) -> bool + 'static) -> Naive {
    Naive(text.into(), Arc::new(test))
}

fn filters() -> impl Strategy<Value = Naive> {
    let word = prop::sample::select(&["oven", "STICKY", "rye-1", "zÜrich", "absent"][..]);
    let leaf = prop_oneof![
        word.prop_map(|word| naive(word, move |row| row["raw"]
            .as_str()
            .unwrap()
            .to_lowercase()
            .contains(&word.to_lowercase()))),
        (0..4_u64).prop_map(|n| naive(format!("tries!={n}"), move |row| row["fields"]["tries"]
            .as_u64()
            .is_some_and(|tries| tries != n))),
        (0..20_u64).prop_map(|n| naive(format!("attempt<={n}"), move |row| {
            row["fields"]["attempt"].as_u64().is_some_and(|attempt| attempt <= n)
        })),
        (0..4_u64).prop_map(|n| naive(format!("duration>{n}s"), move |row| row["duration"]
            .as_u64()
            .is_some_and(|millis| millis > n * 1000))),
        Just(naive("level>=warn", |row| row["level"] != "info")),
        Just(naive("verb=(GET,PUT)", |row| row["fields"]["verb"] == "GET")),
        Just(naive("loaf=*e-1*", |row| row["fields"]["loaf"]
            .as_str()
            .is_some_and(|loaf| loaf.contains("e-1")))),
        Just(naive("loaf~\"^s\"", |row| row["fields"]["loaf"] == "spelt")),
    ];
    leaf.prop_recursive(3, 12, 2, |inner| {
        prop_oneof![
            inner.clone().prop_map(|a| naive(format!("-({})", a.0), move |row| !a.1(row))),
            (inner.clone(), inner.clone())
                .prop_map(
                    |(a, b)| naive(format!("({} {})", a.0, b.0), move |row| a.1(row) && b.1(row))
                ),
            (inner.clone(), inner)
                .prop_map(|(a, b)| naive(format!("({} OR {})", a.0, b.0), move |row| a.1(row)
                    || b.1(row))),
        ]
    })
}

#[test]
fn random_filters_and_aggregates_agree_with_a_naive_evaluator() {
    let engine = Engine::with(
        &[("a", logs::mixed(20))],
        Options { block_bytes: 1024, ..Options::default() },
        3,
        usize::MAX,
    );
    let all = engine.rows("");
    let config = ProptestConfig {
        cases: 100,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    proptest!(config, |(filter in filters())| {
        let passing: Vec<Value> = all.iter().filter(|row| filter.1(row)).cloned().collect();
        prop_assert_eq!(&engine.rows(&filter.0), &passing);
        let mut groups = BTreeMap::<&str, Vec<&Value>>::new();
        passing.iter().for_each(|row| groups.entry(row["level"].as_str().unwrap()).or_default().push(row));
        let summarise = |(level, rows): (&str, Vec<&Value>)| {
            let mut millis: Vec<u64> = rows.iter().filter_map(|row| row["duration"].as_u64()).collect();
            millis.sort();
            let loaves: std::collections::BTreeSet<_> = rows.iter().filter_map(|row| row["fields"]["loaf"].as_str()).collect();
            let sum = millis.iter().copied().reduce(|a, b| a + b);
            let median = millis.get(millis.len().saturating_sub(1) / 2);
            json!({ "level": level, "count": rows.len(), "sum": sum, "min": millis.first(), "p50": median, "loaves": loaves.len() })
        };
        let mut rows = engine.rows(&format!("{} | stats count(), sum(duration) as sum, min(duration) as min, p50(duration) as p50, distinct(loaf) as loaves by level", filter.0));
        rows.sort_by_key(|row| row["level"].to_string());
        prop_assert_eq!(rows, groups.into_iter().map(summarise).collect::<Vec<_>>());
        let share = engine.rows(&format!("| stats share({}) as share", filter.0))[0]["share"].as_f64().unwrap();
        prop_assert!((share - passing.len() as f64 / all.len() as f64).abs() < 1e-12);
    });
}

/// Each example in the reference ends with the number of rows that it gives on the example
/// incident.
#[test]
fn the_references_examples_give_what_it_says() {
    let engine = incident();
    let blocks = include_str!("../../../docs/queries.md").split("```query\n").skip(1);
    let examples: Vec<_> = blocks
        .flat_map(|block| block.split("```").next().unwrap().lines())
        .map(|line| line.rsplit_once(" → ").unwrap())
        .collect();
    assert!(examples.len() > 20);
    let mut wrong = Vec::new();
    for (query, stated) in examples {
        let rows = engine.rows(query).len();
        if rows.to_string() != stated {
            wrong.push(format!("{query} → {rows}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn errors_point_at_their_place() {
    for (query, place) in [
        ("a (b", "("),
        ("level=loud", "loud"),
        ("a | stast", "stast"),
        ("~\"(\"", "\"(\""),
        ("| top a | sort b", "b"),
        ("| top a | where p99(b)>1", "p99(b)"),
        ("| stats avg by a", "avg"),
        ("| eval a = rond(b)", "rond"),
        ("| eval a = if(b, 1)", "if(b, 1)"),
        ("| eval a = 5x", "5x"),
        ("| top a | context 2", "| context 2"),
        ("| stats count() as a by a | head", "a"),
        ("| stats count() by bin(a, 0)", "0"),
        ("| top a | extract \"(?<b>.)\"", "\"(?<b>.)\""),
    ] {
        assert_eq!(&query[Query::parse(query).unwrap_err().span.unwrap()], place);
    }
    let answer = Engine::open(&[("a", logs::mixed(1))]).text("vreb=GET", Shape::Json).unwrap();
    assert!(answer.contains("No record has a field `vreb`. Did you mean `verb`?"), "{answer}");
}

#[test]
fn the_extremes_of_levels_go_by_severity() {
    let record = |(oven, level)| format!("{}\n", json!({ "oven": oven, "level": level }));
    let records =
        [(1, "warn"), (1, "error"), (1, "info"), (2, "trace"), (2, "fatal"), (2, "debug")];
    let engine = Engine::open(&[("a", records.map(record).concat())]);
    let by_oven = "| stats max(level) as worst, min(level) as best by oven";
    assert_eq!(
        engine.rows(by_oven),
        [
            json!({ "oven": 2, "worst": "fatal", "best": "trace" }),
            json!({ "oven": 1, "worst": "error", "best": "info" }),
        ]
    );
    let regrouped = engine.rows(&format!("{by_oven} | stats max(best) as level"));
    assert_eq!(regrouped, [json!({ "level": "info" })]);
}

/// Grouping by `record` first makes a table with one row for each record.
#[test]
fn stages_give_the_same_on_a_table_as_on_its_records() {
    let engine = Engine::open(&[("a", logs::mixed(20))]);
    let on_records = "loaf=* tries=*";
    let on_table = "| stats count() as one by record, time, level, loaf, tries";
    for stages in [
        "| where level>=warn OR -loaf=rye-1* | stats count(), distinct(loaf), max(level) by tries",
        "| stats sum(tries), avg(tries), p50(tries), min(time), share(tries>1) by level",
        "| extract \"-(?<n>\\d+)\" from loaf | stats count(n), max(n) by bin(tries, 2)",
        "| extract \"-(?<n>\\d+)\" from loaf | sort -n, record | head 7 | fields record, n, level",
        "| timechart 5s count() by level",
        "| eval n = tries * 2 | stats count(n>2), range(time), values(n) by level",
    ] {
        let expected = engine.rows(&format!("{on_records} {stages}"));
        assert!(!expected.is_empty(), "{stages}");
        assert_eq!(engine.rows(&format!("{on_table} {stages}")), expected, "{stages}");
    }
}

#[test]
fn a_column_is_named_by_the_call_that_made_it() {
    let engine = Engine::open(&[("a", "{\"a\":\"x)\"}\n{\"a\":\"y\"}\n")]);
    let query =
        r#"| stats count(), share(a="x)") by a | where share(a="x)")>0 count()=1 | fields a"#;
    assert_eq!(engine.rows(query), [json!({ "a": "x)" })]);
}

#[test]
fn fields_cannot_be_extracted_from_each_other_without_end() {
    let stages = "| extract \"(?<a>.)\" from a ".repeat(1000);
    assert!(Query::parse(&stages).unwrap_err().message.contains("too many stages"));
}

#[test]
fn a_patterns_variables_can_be_extracted() {
    let engine = Engine::open(&[("a", "oven \"7\" is at  180 (hot)\nlit\n")]);
    let query = Query::default().extract_variables("oven \"<*>\" is at <*> (hot)");
    assert_eq!(engine.rows(&format!("{query} | fields v1, v2")), [json!({ "v1": 7, "v2": 180 })]);
}

#[test]
fn csv_cells_that_a_spreadsheet_would_run_stay_text() {
    let engine = Engine::open(&[("a", "{\"msg\":\"=SUM(A1)\",\"n\":-1}")]);
    assert_eq!(
        engine.text("| fields message, n", Shape::Csv).unwrap(),
        "message,n\r\n'=SUM(A1),-1\r\n"
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_text_upsets_the_parser(text in r#"([-a1 |()"`~=<>!*,\\é]| OR |NOT |stats |top |by |bin\(|count\(|time|extract |eval a=|if\(|\+|/|delta |dedup |context |related ){0,14}"#) {
        let span = Query::parse(&text).err().and_then(|error| error.span).unwrap_or_default();
        prop_assert!(text.get(span).is_some());
    }
}
