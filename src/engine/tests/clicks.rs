//! A click on a count shows that many records.

use std::collections::BTreeSet;

use futures::executor::block_on;
use proptest::prelude::*;
use proptest::sample::select;

use super::Engine;
use crate::engine::base::SourceId;
use crate::engine::base::time::{Instant, MILLISECOND, Span};
use crate::engine::query::{Query, Search, edit};
use crate::engine::session::compare::{self, Side};
use crate::engine::session::{Options, Scope};

const START: Instant = Instant::from_nanos(1_741_338_900_000_000_000);

/// Values that are easily confused with each other, and records without a time.
fn engine() -> Engine {
    const VALUES: [&str; 16] = [
        "200",
        "\"200\"",
        "7",
        "\"007\"",
        "\"1s\"",
        "\"1000ms\"",
        "\"a\"",
        "[\"a\",7]",
        "\"\"",
        "\"-\"",
        "true",
        "\"true\"",
        "\"a \\\"b\\\" | c\"",
        "\"x=1 *\"",
        "-15",
        "null",
    ];
    let record = |at: usize| {
        let millis = START.bucket(MILLISECOND) + at as i64 * 250;
        let time = if at % 17 == 5 { String::new() } else { format!("\"ts\":{millis},") };
        let level = ["info", "warn", "error"][at % 3];
        let message = if at > 120 && at.is_multiple_of(2) { "burnt" } else { "baked" };
        let value = VALUES[at % VALUES.len()];
        let amount = (at as f64 - 100.0) / 10.0;
        let took = at * at % 700;
        format!(
            "{{{time}\"level\":\"{level}\",\"msg\":\"{message} size:{}\",\"v\":{value},\"n\":{amount},\"duration_ms\":{took}}}\n",
            at % 4
        )
    };
    let files = [("a", 0..100), ("b", 100..200)]
        .map(|(name, records)| (name, records.map(record).collect::<String>()));
    Engine::with(&files, Options { block_bytes: 2048, ..Options::default() }, 2, usize::MAX)
}

fn shown(engine: &Engine, Search { query, range }: &Search) -> u64 {
    let scope = Scope { range: *range, ..engine.scope() };
    block_on(engine.0.view(&scope, &Query::parse(query).unwrap())).unwrap().total
}

fn records() -> impl Strategy<Value = String> {
    let filter = select(&["", "level>=warn", "burnt OR level=error", "-n<-8"][..]);
    let stages = select(
        &[
            "",
            "| head 70",
            "| sort -n | head 45",
            "| where n>-5",
            "| fields v, n | where duration>9",
            "| head 90 | where level=info",
        ][..],
    );
    (filter, stages)
        .prop_map(|(filter, stages)| format!("{filter} | extract \"size:(?<size>\\d)\" {stages}"))
}

/// Its ends are not those of any bucket.
fn range() -> impl Strategy<Value = Span> {
    (0..30_000_i64, 3000..30_000_i64).prop_map(|(start, length)| {
        Span::new(START + start * MILLISECOND, START + (start + length) * MILLISECOND)
    })
}

fn config(cases: u32) -> ProptestConfig {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

#[test]
fn a_row_of_any_chart_leads_to_the_records_that_it_counted() {
    let engine = engine();
    let grouping = select(&["stats count() by", "timechart 10s count() by", "top 5"][..]);
    let keys = select(
        &[
            "v",
            "level",
            "size, level",
            "bin(n)",
            "bin(n, 0.3)",
            "bin(duration)",
            "bin(duration, 50ms)",
            "pattern",
            "source",
        ][..],
    );
    proptest!(config(120), |(records in records(), grouping in grouping, keys in keys, range in prop::option::of(range()))| {
        let query = Query::parse(&format!("{records} | {grouping} {keys}")).unwrap();
        let table = block_on(engine.0.table(&Scope { range, ..engine.scope() }, &query)).unwrap();
        for row in &table.rows {
            let search = table.records_of(&[row]).unwrap();
            prop_assert_eq!(Some(shown(&engine, &search) as f64), row[row.len() - 1].to_number(), "{:?}", search);
        }
    });
}

#[test]
fn a_row_that_is_not_one_group_of_records_leads_nowhere() {
    let engine = engine();
    for query in ["| top v | stats count() as values by count", "| top v, level | fields v, count"]
    {
        let table =
            block_on(engine.0.table(&engine.scope(), &Query::parse(query).unwrap())).unwrap();
        assert_eq!(table.records_of(&[&table.rows[0]]), None);
    }
}

#[test]
fn each_count_of_a_comparison_leads_to_its_own_side() {
    let engine = engine();
    let checked = std::cell::Cell::new(0);
    proptest!(config(40), |(records in records(), baseline in prop::option::of(range()), range in prop::option::of(range()))| {
        let scope = Scope { range, ..engine.scope() };
        let query = Query::parse(&records).unwrap();
        let [base, with] = match baseline {
            Some(baseline) => Side::by_time(&scope, &query, baseline).unwrap(),
            None => Side::by_source(&scope, &query, &BTreeSet::from([SourceId::default()])).unwrap(),
        };
        let comparison = block_on(compare::compare(&engine.0, &base, &with)).unwrap();
        let patterns = comparison.patterns.iter();
        let patterns = patterns.map(|item| (edit::equals("pattern", &item.pattern.as_str().into()), [item.base, item.with]));
        let latency = comparison.latency.iter().map(|item| (item.query.clone(), [item.base.count, item.with.count]));
        for (term, counts) in patterns.chain(latency).chain([(String::new(), comparison.records)]) {
            prop_assert_eq!([&base, &with].map(|side| shown(&engine, &side.records(&term))), counts, "{}", term);
            checked.set(checked.get() + 1);
        }
    });
    assert!(checked.get() > 60);
}

#[test]
fn a_comparison_obeys_where() {
    let engine = engine();
    let compare = |query: &str| {
        let sides = Side::by_source(
            &engine.scope(),
            &Query::parse(query).unwrap(),
            &BTreeSet::from([SourceId::default()]),
        );
        let [base, with] = sides.unwrap();
        block_on(compare::compare(&engine.0, &base, &with)).unwrap()
    };
    assert_eq!(compare("| where level=error").records, [33, 33]);
    assert_eq!(compare("| where level=error"), compare("level=error"));
}
