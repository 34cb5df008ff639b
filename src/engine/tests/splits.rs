//! Answers do not depend on the block size, the number of workers, the backing or the cache.

use futures::executor::block_on;
use proptest::prelude::*;

use super::{Engine, logs, packaging, records, tables};
use crate::engine::base::limits::RECORD_BYTES;
use crate::engine::output::Shape;
use crate::engine::query::Query;
use crate::engine::session::Options;

pub fn awkward_logs() -> Vec<String> {
    let mixed = logs::mixed(25);
    let new_year = (0..150).map(|at| {
        format!(
            "{} 23:00:{:02} ferry gate[1]: ramp {at}\n",
            if at < 70 { "Dec 31" } else { "Jan  1" },
            at % 60
        )
    });
    let stacks = (0..40).map(|at| {
        format!("2025-03-07 09:15:{at:02},004 ERROR boom\r\nTraceback:\r\n  File \"a\"\r\n\r\nKeyError: {at}\r\n")
    });
    let texts = [
        packaging::cri(&mixed),
        mixed.replace('\n', " "),
        mixed,
        new_year.collect(),
        tables::export(80),
        format!("banner\n\n{}", stacks.collect::<String>()),
        (records::console().join("\n") + "\n").repeat(8),
        "plain\n  indented\n\n".repeat(60),
    ];
    texts.into()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, max_shrink_iters: 0, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_split_gives_the_same_answers(logs in prop::sample::subsequence(awkward_logs(), 1..=3), power in 7..14_u32, workers in 1..5_usize, in_file: bool, cached: bool) {
        let files: Vec<_> = ["a", "b", "c"].into_iter().zip(logs).collect();
        let options = Options { block_bytes: 1 << power, copied_bytes: if in_file { 0 } else { u64::MAX }, ..Options::default() };
        let whole = Engine::open(&files);
        let split = Engine::with(&files, options, workers, if cached { usize::MAX } else { 0 });
        prop_assert_eq!(split.sources(), whole.sources());
        for query in ["", "| stats count(), sum(duration), p90(duration) by pattern", "| sort -duration, loaf | head 70 | fields source, record"] {
            prop_assert_eq!(split.rows(query), whole.rows(query), "{}", query);
        }
        prop_assert_eq!(split.findings(), whole.findings());
    }
}

#[test]
#[ignore = "slow"]
fn an_overlong_record_is_cut_and_nothing_is_lost() {
    let log = format!(
        "{}{}\n{}",
        logs::klog('I', 1, "before"),
        "x".repeat(2 * RECORD_BYTES + 99),
        logs::klog('I', 2, "after")
    );
    let engine = Engine::open(&[("long.log", &log)]);
    assert!(engine.sources()[0]["warnings"][0].as_str().unwrap().contains("longer than 16 MiB"));
    let text = engine.text("", crate::engine::output::Shape::Raw).unwrap();
    assert_eq!(
        (text.matches('x').count(), text.ends_with("after\n")),
        (2 * RECORD_BYTES + 99, true)
    );
}

#[test]
fn any_row_of_many_overlapping_sources_is_found() {
    const SOURCES: u64 = 12;
    let log = |source: u64| -> String {
        (0..9000)
            .map(|at| {
                format!("{{\"ts\":{},\"msg\":\"a\"}}\n", 1_741_338_902_000 + at * SOURCES + source)
            })
            .collect()
    };
    let files: Vec<_> = (0..SOURCES).map(|source| ("a.log", log(source))).collect();
    let engine = Engine::open(&files);
    let view = block_on(engine.0.view(&engine.scope(), &Query::default())).unwrap();
    for start in [0, 6755, 50_001, view.total - 40] {
        let hits = block_on(view.hits(&engine.0, start..start + 40)).unwrap();
        let rows = hits
            .iter()
            .map(|hit| (hit.key.id.record - 1) * SOURCES + u64::from(hit.key.id.source.file));
        assert_eq!(rows.collect::<Vec<_>>(), Vec::from_iter(start..start + 40));
        assert_eq!(block_on(view.rank(&engine.0, &hits[7].key)).unwrap(), start + 7);
    }
}

#[test]
fn a_shuffled_log_is_exported_in_order_of_time() {
    const RECORDS: u64 = 40_000;
    let line = |at: u64| format!("{{\"ts\":{},\"msg\":\"a\"}}\n", 1_741_338_902_000 + at);
    // 7919 shares no factor with the number of records, so each comes once.
    let shuffled: String = (0..RECORDS).map(|at| line(at * 7919 % RECORDS)).collect();
    let options = Options { block_bytes: 1 << 16, ..Options::default() };
    let engine = Engine::with(&[("a.log", shuffled)], options, 2, usize::MAX);
    let sorted: String = (0..RECORDS).map(line).collect();
    assert!(engine.text("", Shape::Raw).unwrap() == sorted);
}
