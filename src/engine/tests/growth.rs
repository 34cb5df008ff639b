//! Logs that are still being written.

use std::cell::Cell;
use std::ops::Range;

use futures::executor::block_on;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::splits::awkward_logs;
use super::{Engine, logs};
use crate::engine::base::SourceId;
use crate::engine::base::limits::SAMPLE_BYTES;
use crate::engine::base::time::Instant;
use crate::engine::output::Shape;
use crate::engine::query::Query;
use crate::engine::query::jobs::Rows;
use crate::engine::session::follow::Follower;
use crate::engine::session::{Growth, Input, LiveFile, Options};
use crate::engine::testing::MODIFIED;

/// A file at one moment, which counts the bytes that are read of it.
struct Written<'a> {
    bytes: &'a [u8],
    read: Cell<u64>,
}

fn written(bytes: &[u8]) -> Written<'_> {
    Written { bytes, read: Cell::new(0) }
}

impl LiveFile for Written<'_> {
    fn size(&self) -> u64 {
        self.bytes.len() as u64
    }

    fn modified(&self) -> Instant {
        MODIFIED
    }

    async fn read(&self, range: Range<u64>) -> Option<Vec<u8>> {
        self.read.set(self.read.get() + range.end - range.start);
        Some(self.bytes.get(range.start as usize..range.end as usize)?.to_vec())
    }
}

impl Engine {
    fn catch_up(&self, now: &Written) -> Growth {
        block_on(self.0.loader.catch_up(0, now)).unwrap()
    }
}

fn with_small_blocks(start: &[u8], in_file: bool) -> Engine {
    let copied_bytes = if in_file { 0 } else { u64::MAX };
    let options = Options { block_bytes: 64 << 10, copied_bytes, ..Options::default() };
    Engine::with(&[("a.log", start)], options, 3, usize::MAX)
}

#[test]
fn ids_are_learnt_as_a_log_grows() {
    let [shop, oven] = super::recurring_ids::shop_and_oven();
    let lines = |count: usize| shop.split_inclusive('\n').take(count).collect::<String>();
    let engine = Engine::open(&[("shop.log", lines(1)), ("oven.log", oven)]);
    assert_eq!(engine.rows("@request=*").len(), 0);
    for count in [30, 40] {
        engine.catch_up(&written(lines(count).as_bytes()));
        assert_eq!(engine.rows("source=shop.log @request=*").len(), count);
    }
}

/// Numbered lines of 64 bytes, ten to a second.
fn numbered(numbers: Range<u32>) -> String {
    let line = |at: u32| {
        let (minute, second) = (at / 600, at / 10 % 60);
        format!(
            "2025-03-07T09:{minute:02}:{second:02}.{}00Z INFO baked loaf {at:06} at Zürich quay\n",
            at % 10
        )
    };
    numbers.map(line).collect()
}

/// Each is longer than a sample, so that its end is read as a tail.
fn long_logs() -> Vec<String> {
    let lengthened = |log: String| log.repeat(1 + 5 * SAMPLE_BYTES / 4 / log.len());
    let mut logs = awkward_logs();
    // Text that is rearranged is read whole at each step, which is slow and shows little.
    logs.retain(|log| log.contains('\n'));
    logs.push(include_str!("../../../example/etcd.log").to_owned());
    logs.into_iter().map(lengthened).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 8, max_shrink_iters: 0, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    #[ignore = "slow"]
    fn a_log_that_arrives_in_pieces_reads_like_the_whole(
        log in prop::sample::select(long_logs()).no_shrink(),
        anywhere in prop::collection::vec(0.0..1.0_f64, 1..4),
        near_the_end in prop::collection::vec(0.8..1.0_f64, 1..6),
        in_file: bool,
    ) {
        let log = log.as_bytes();
        let mut cuts: Vec<usize> = [anywhere, near_the_end].concat().iter().map(|share| (share * log.len() as f64) as usize).collect();
        // One cut is sure to lie inside a character, where the log has any such.
        cuts.extend(log.iter().rposition(|byte| *byte >= 0xC0).map(|at| at + 1));
        cuts.push(log.len());
        cuts.sort_unstable();

        let grown = with_small_blocks(&log[..cuts[0]], in_file);
        for (step, cut) in cuts.iter().enumerate() {
            prop_assert_eq!(grown.catch_up(&written(&log[..*cut])), Growth::CaughtUp);
            // The last findings then build on earlier ones.
            if step + 3 == cuts.len() {
                grown.findings();
            }
        }
        let whole = Engine::open(&[("a.log", log)]);
        prop_assert_eq!(grown.sources(), whole.sources());
        prop_assert!(grown.rows("") == whole.rows(""));
        prop_assert_eq!(grown.findings(), whole.findings());
    }
}

#[test]
fn only_the_new_bytes_are_read() {
    let log = numbered(0..9000);
    let log = log.as_bytes();
    let engine = with_small_blocks(&log[..500_000], true);
    engine.catch_up(&written(&log[..501_000]));
    let now = written(&log[..503_000]);
    engine.catch_up(&now);
    assert_eq!(now.read.get(), 2000 + 512, "with the bytes by which the file is known again");
}

#[test]
fn a_large_log_keeps_its_idea_of_slow_until_it_has_grown_by_half() {
    let taking =
        |numbers: Range<u32>, took: &str| numbered(numbers).replace("at Zürich quay", took);
    let mut log = taking(0..3100, "took 20 ms") + &taking(3100..6000, "took 90 ms");
    let options = Options { block_bytes: 2048, ..Options::default() };
    let engine = Engine::with(&[("a.log", &log)], options, 2, usize::MAX);
    let mut is_stall_after = |more: String| {
        log += &more;
        engine.catch_up(&written(log.as_bytes()));
        engine.findings().iter().any(|finding| finding.kind.as_str() == "stall")
    };
    assert!(!is_stall_after(taking(6000..6010, "took 90 ms")));
    // The median is now 90 ms, and ten times that would be slow.
    assert!(is_stall_after(taking(6010..6400, "took 90 ms") + &taking(6400..6410, "took 600 ms")));
    assert!(!is_stall_after(taking(6410..9500, "took 90 ms")));
}

#[test]
fn a_view_from_before_the_growth_can_still_be_read() {
    let log = numbered(0..9000);
    let engine = with_small_blocks(&log.as_bytes()[..numbered(0..6000).len()], false);
    let before = engine.scope();
    let view = block_on(engine.0.view(&before, &Query::default())).unwrap();
    for end in [7000, 8000, 9000] {
        engine.catch_up(&written(numbered(0..end).as_bytes()));
    }
    let rows = block_on(view.rows(&engine.0, 5999..6000, Rows::default())).unwrap();
    assert!(rows[0].raw.contains("loaf 005999"));
    assert!(engine.scope().edition() == before.edition());
    assert_eq!(engine.0.snapshot().records(), 9000);
}

#[test]
fn a_file_that_was_replaced_keeps_what_is_in_memory_and_says_what_is_not() {
    for (in_file, sentence) in [(false, "Its earlier records stay"), (true, "were only on disk")] {
        let engine = with_small_blocks(numbered(0..6000).as_bytes(), in_file);
        engine.catch_up(&written(numbered(0..6100).as_bytes()));
        // Truncated; and then grown past its old size before anyone looked.
        assert_eq!(engine.catch_up(&written(b"")), Growth::Replaced);
        assert_eq!(engine.catch_up(&written(numbered(7000..14_000).as_bytes())), Growth::Replaced);
        let rotated = numbered(0..6105);
        assert!(block_on(engine.0.loader.is_continued_by(0, &written(rotated.as_bytes()))));

        assert!(engine.0.loader.retire(0).unwrap().contains(sentence));
        let rows = engine.rows("| fields record, line");
        assert_eq!(rows.len() < 6100, in_file);
        assert_eq!(rows.last(), Some(&serde_json::json!({"record": 6100, "line": 6100})));
    }
}

#[test]
fn an_empty_file_opens_once_it_has_a_line() {
    let engine = Engine::of("");
    engine.catch_up(&written(numbered(0..2).as_bytes()));
    assert_eq!(engine.rows("level=info").len(), 2);
}

/// What a follower writes of `log`, which comes in pieces of so many lines.
fn followed(log: &str, query: &str, lines_at_once: usize) -> String {
    let engine = Engine::open::<&str>(&[]);
    let path = "a.log".to_owned();
    let input =
        Input { file: 0, path, name_start: 0, size: None, modified: MODIFIED, folder: None };
    let mut feed = engine.0.loader.add_feed(input);
    let mut follower = Follower::new(Query::parse(query).unwrap(), Shape::Ndjson, None).unwrap();
    let mut text = String::new();
    let lines: Vec<&str> = log.split_inclusive('\n').collect();
    let pieces = lines.chunks(lines_at_once).map(Some).chain([None]);
    for piece in pieces {
        let block = match piece {
            Some(lines) => {
                feed.push(lines.concat().as_bytes()).unwrap();
                feed.take_finished()
            }
            None => feed.take_all(),
        };
        let Some(block) = block else { continue };
        let mut sink = |rows: &str| {
            text += rows;
            Ok(())
        };
        let id = SourceId::default();
        block_on(follower.write(&engine.0, id, (&feed, block), MODIFIED, &mut sink)).unwrap();
        assert!(engine.0.snapshot().records() <= 5 + 2 * lines_at_once as u64);
    }
    text
}

#[test]
fn a_follower_writes_what_the_whole_query_does_and_keeps_little() {
    let stack = |at| logs::klog('E', at, &format!("\"Poked {at}\" output=<\n\tsoft\n\tsticky\n >"));
    let entry = |at| if at % 9 == 4 { stack(at) } else { logs::klog('I', at, "\"Baked\" tries=2") };
    let log: String = (0..60).map(entry).collect();
    let whole = Engine::of(&log);
    for query in
        ["", "sticky | context 2", "tries=2 | eval twice = tries * 2 | fields line, twice | head 7"]
    {
        for lines_at_once in [1, 2, 7] {
            let expected = whole.text(query, Shape::Ndjson).unwrap();
            assert_eq!(followed(&log, query, lines_at_once), expected, "{query} {lines_at_once}");
        }
    }
}

#[test]
fn a_file_that_was_added_twice_grows_once() {
    let start = numbered(0..5);
    let engine = Engine::open(&[("a.log", &start), ("a.log", &start)]);
    for file in [0, 1] {
        block_on(engine.0.loader.catch_up(file, &written(numbered(0..8).as_bytes()))).unwrap();
    }
    assert_eq!(engine.rows("").len(), 8);
}
