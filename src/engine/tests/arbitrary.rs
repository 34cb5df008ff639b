//! The fuzz targets' checks, on their kept inputs and on seeded changes to those.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::engine::testing::{checks, with_extreme};

fn holds(target: &str, check: fn(&[u8])) {
    let mut inputs = std::collections::BTreeSet::new();
    for entry in std::fs::read_dir(format!(".fuzz/inputs/{target}")).unwrap() {
        let path = entry.unwrap().path();
        let input = std::fs::read(&path).unwrap();
        assert!(std::panic::catch_unwind(|| check(&input)).is_ok(), "{}", path.display());
        inputs.insert(input);
    }
    let changes = prop::collection::vec(
        (any::<Index>(), 0..9_usize, r#"[0-9"\\\n{}\[\]():=| é]{0,3}"#),
        0..3,
    );
    let extremes = prop::collection::vec(any::<u32>(), 0..6);
    let config =
        Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let changed = (prop::sample::select(Vec::from_iter(inputs)), extremes, changes).prop_map(
        |(input, extremes, changes)| {
            let mut input =
                extremes.into_iter().fold(input, |input, seed| with_extreme(&input, seed));
            for (at, length, text) in changes {
                let at = at.index(input.len() + 1);
                input.splice(at..input.len().min(at + length), text.bytes());
            }
            input
        },
    );
    let run = |input: Vec<u8>| {
        check(&input);
        Ok(())
    };
    TestRunner::new(config).run(&changed, run).unwrap();
}

macro_rules! targets {
    ($($target:ident),*) => {
        $(#[test]
        fn $target() {
            holds(stringify!($target), checks::$target);
        })*
    };
}

targets!(records, timestamps, traces, queries, bundles, reports);
