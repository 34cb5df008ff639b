//! Helpers for the tests that stand beside each kind of finding.

use std::pin::pin;

use futures::FutureExt;
use futures::executor::block_on;

use super::{Engine, incident, klog};
use crate::engine::analysis::findings::Finding;
use crate::engine::output::markdown;
use crate::engine::query::Query;
use crate::engine::session::{Options, Priority, Scope, analysis, early};

/// Also checks that each finding's query shows all of its evidence.
pub fn findings(files: &[(&str, &str)]) -> Vec<Finding> {
    let engine = Engine::open(files);
    let findings = engine.findings();
    for finding in &findings {
        let rows = engine.rows(&finding.query);
        let shown = |source: &str, record: u64| {
            rows.iter().any(|row| row["source"] == source && row["record"] == record)
        };
        assert!(
            finding.evidence.iter().all(|item| shown(&item.source, item.pointer.id.record)),
            "{finding:#?}"
        );
    }
    findings
}

pub fn titles(log: &str) -> Vec<String> {
    findings(&[("a.log", log)])
        .iter()
        .map(|finding| format!("{}: {}", finding.severity.level().name(), finding.title))
        .collect()
}

#[test]
fn what_is_different_in_a_stall_starts_with_its_messages() {
    let engine = incident();
    let stall = engine
        .findings()
        .into_iter()
        .find(|finding| finding.cause.as_deref() == Some("etcd-disk"))
        .unwrap();
    let scope = Scope { range: Some(stall.span), ..engine.scope() };
    let standouts = block_on(analysis::standouts(&engine.0, &scope, &Query::default())).unwrap();
    assert!(
        standouts.listed.iter().take(4).any(|item| item.value == "slow fdatasync"),
        "{standouts:?}"
    );
}

#[test]
fn the_example_has_the_findings_of_its_snapshot() {
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!("example-findings", markdown::findings(&incident().findings()));
    });
}

#[test]
fn a_finding_says_that_the_log_which_it_rests_on_had_ended() {
    assert!(incident().findings()[0].explanation.contains("That log ends 1 min 48 s earlier"));
}

#[test]
fn a_crash_is_found_before_the_diagnosis_is_complete_and_unread_parts_are_no_silence() {
    let mut log = klog('I', 0, "baking") + "panic: out of flour\n\ngoroutine 1 [running]:\n";
    for number in 0..3000 {
        log += &klog('I', 1 + number / 60, "baking");
    }
    let options = Options { block_bytes: 1024, run_blocks: 32, ..Options::default() };
    let engine = Engine::with(&[("a.log", log)], options, 2, usize::MAX);
    let snapshot = engine.0.snapshot();

    let mut diagnosis = pin!(analysis::diagnosis(&engine.0, &snapshot, Priority::Background));
    while early::findings(&engine.0, &snapshot).is_empty() {
        assert!(diagnosis.as_mut().now_or_never().is_none());
    }
    let found = early::findings(&engine.0, &snapshot);
    assert_eq!(found.len(), 1);
    assert_eq!(found[0].title, "The process in a.log crashed: panic: out of flour");
    assert_eq!(block_on(diagnosis).unwrap().findings[0].query, found[0].query);
}
