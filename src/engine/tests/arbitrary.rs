//! The fuzz targets' checks, on their kept inputs and on seeded changes to those.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::engine::testing::{checks, with_extreme};

/// Puts a few of the characters that parsers care about in place of a few bytes.
#[derive(Clone, Debug)]
struct Edit {
    at: Index,
    removed_bytes: usize,
    inserted: String,
}

impl Edit {
    fn strategy() -> impl Strategy<Value = Self> {
        let parts = (any::<Index>(), 0..9_usize, r#"[0-9"\\\n{}\[\]():=| é]{0,3}"#);
        parts.prop_map(|(at, removed_bytes, inserted)| Self { at, removed_bytes, inserted })
    }

    fn apply(&self, input: &mut Vec<u8>) {
        let start = self.at.index(input.len() + 1);
        let end = input.len().min(start + self.removed_bytes);
        input.splice(start..end, self.inserted.bytes());
    }
}

/// Checks the inputs that are kept for `target`, and returns them in an order that is always the
/// same.
fn check_kept_inputs(target: &str, check: fn(&[u8])) -> Vec<Vec<u8>> {
    let mut inputs = BTreeSet::new();
    for entry in std::fs::read_dir(format!(".fuzz/inputs/{target}")).unwrap() {
        let path = entry.unwrap().path();
        let input = std::fs::read(&path).unwrap();
        assert!(std::panic::catch_unwind(|| check(&input)).is_ok(), "{}", path.display());
        inputs.insert(input);
    }
    assert!(!inputs.is_empty(), "{target} has no inputs");
    inputs.into_iter().collect()
}

fn check_target(target: &str, check: fn(&[u8])) {
    let inputs = prop::sample::select(check_kept_inputs(target, check));
    let extreme_seeds = prop::collection::vec(any::<u32>(), 0..6);
    let edits = prop::collection::vec(Edit::strategy(), 0..3);
    let changed_inputs = (inputs, extreme_seeds, edits).prop_map(|(mut input, seeds, edits)| {
        for seed in seeds {
            input = with_extreme(&input, seed);
        }
        for edit in edits {
            edit.apply(&mut input);
        }
        input
    });
    let config =
        Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let outcome = TestRunner::new(config).run(&changed_inputs, |input| {
        check(&input);
        Ok(())
    });
    outcome.unwrap();
}

#[test]
#[ignore = "slow"]
fn records() {
    check_target("records", checks::records);
}

#[test]
fn timestamps() {
    check_target("timestamps", checks::timestamps);
}

#[test]
#[ignore = "slow"]
fn traces() {
    check_target("traces", checks::traces);
}

#[test]
fn queries() {
    check_target("queries", checks::queries);
}

#[test]
fn bundles() {
    check_target("bundles", checks::bundles);
}

#[test]
fn reports() {
    check_target("reports", checks::reports);
}

#[test]
#[ignore = "slow"]
fn setups() {
    check_target("setups", checks::setups);
}
