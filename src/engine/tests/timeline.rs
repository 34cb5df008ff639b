//! What the timeline draws is right, however the records are split.

use futures::executor::block_on;

use super::Engine;
use crate::engine::base::SourceId;
use crate::engine::base::level::Level;
use crate::engine::base::time::{Duration, Instant};
use crate::engine::input::settings::Settings;
use crate::engine::query::jobs::{Buckets, ComponentVolume, Counts};
use crate::engine::query::{FoldedTime, Query};
use crate::engine::session::{Options, timeline};

/// Two bursts of 300 records, a month apart, by three services. Every fifth record is an error.
fn shop() -> String {
    let mut log = String::new();
    for at in 0..600 {
        let time = Instant::from_nanos(1_741_338_000_000_000_000)
            + Duration::seconds(at)
            + Duration::days(at / 300 * 30);
        let service = ["cart", "pay", "web"][at as usize % 3];
        let level = if at % 5 == 0 { "error" } else { "info" };
        log += &format!("time={time} level={level} service={service} msg=sold n={at}\n");
    }
    log
}

fn engines() -> [Engine; 3] {
    let files = [("shop.log", shop()), ("db.log", "2025-03-07T09:01:00Z ERROR full\n".to_owned())];
    [(1 << 20, 1), (4096, 2), (700, 3)].map(|(block_bytes, workers)| {
        Engine::with(&files, Options { block_bytes, ..Options::default() }, workers, 0)
    })
}

#[test]
fn gaps_are_found_inside_blocks_and_between_them() {
    for engine in engines() {
        let periods = block_on(timeline::periods(&engine.0, &engine.scope())).unwrap();
        let found: Vec<_> =
            periods.iter().map(|period| (period.span.length(), period.records)).collect();
        assert_eq!(found, [(Duration::seconds(299), 301), (Duration::seconds(299), 300)]);
    }
}

#[test]
fn lanes_count_the_matching_records_of_each_component() {
    let mut answers = Vec::new();
    for engine in engines() {
        let (session, scope) = (&engine.0, engine.scope());
        let query = Query::parse("n<450 OR full").unwrap();
        let selection = block_on(session.select(&scope, &query)).unwrap().selection;
        let totals = block_on(timeline::components(session, &scope, selection.clone())).unwrap();
        assert_eq!(Vec::from_iter(totals.keys()), ["cart", "db", "pay", "web"]);
        assert_eq!(totals["pay"], Counts { records: 150, errors: 30 });

        let periods = block_on(timeline::periods(session, &scope)).unwrap();
        let buckets = FoldedTime::new(scope.span().unwrap(), &periods).buckets(100);
        let components = vec!["pay".to_owned(), "db".to_owned(), "absent".to_owned()];
        let job = ComponentVolume { selection, buckets, components };
        let lanes = block_on(timeline::component_volume(session, &scope, job)).unwrap();
        assert_eq!(Vec::from_iter(lanes.keys()), ["db", "pay"]);
        for (name, buckets) in &lanes {
            let mut sum = Counts::default();
            buckets.iter().for_each(|counts| sum.add(*counts));
            assert_eq!(sum, totals[name]);
        }
        answers.push(lanes);
    }
    assert!(answers.iter().all(|answer| *answer == answers[0]));
}

#[test]
fn bars_that_are_asked_for_again_follow_the_query_and_the_clock() {
    let engine = Engine::open(&[("shop.log", shop())]);
    let start = engine.scope().span().unwrap().start;
    let buckets = Buckets { start, step: Duration::seconds(100), count: 4 };
    let errors = |query: &str| {
        let (session, scope) = (&engine.0, engine.scope());
        let query = Query::parse(query).unwrap();
        let selection = block_on(session.select(&scope, &query)).unwrap().selection;
        let levels = block_on(session.volume(&scope, selection, buckets)).unwrap();
        Vec::from_iter(levels.by_bucket.iter().map(|counts| counts[Level::Error as usize]))
    };
    assert_eq!(errors(""), [20, 20, 20, 0]);
    assert_eq!(errors("n<150"), [20, 10, 0, 0]);
    assert_eq!(errors(""), [20, 20, 20, 0]);

    let settings = Settings { shift: Duration::seconds(100), ..Settings::default() };
    block_on(engine.0.loader.configure(SourceId::default(), settings));
    assert_eq!(errors(""), [0, 20, 20, 20]);
}
