//! Every rule of the catalog, on its own samples.
//!
//! What the samples make is in `snapshots`, which `INSTA_UPDATE=always cargo test --lib rules`
//! writes.

use std::fmt::Write;

use futures::executor::block_on;

use super::{Engine, findings, klog, titles};
use crate::engine::analysis::rules::{Rule, RuleSet};
use crate::engine::analysis::signals::Run;
use crate::engine::base::catalog::CatalogFile;
use crate::engine::query::Selection;
use crate::engine::session::{Priority, analysis};

/// The run of `rule`'s signal in a log that consists of `sample`.
fn run_in(sample: &str, rule: &Rule) -> Option<Run> {
    let engine = Engine::open(&[("a.log", sample)]);
    let session = &engine.0;
    let scope = engine.scope();
    let (collect, _) =
        block_on(analysis::collector(session, &scope, Selection::default())).unwrap();
    let signals = block_on(session.run(collect, scope.blocks(), Priority::Urgent)).unwrap();
    signals.runs.joined().into_iter().find(|run| run.is(&rule.signal))
}

fn describe(sample: &str, rule: &Rule, out: &mut String) {
    let name = rule.signal.as_str();
    let run = run_in(sample, rule).unwrap_or_else(|| panic!("`{name}` must match: {sample}"));
    for line in sample.lines() {
        writeln!(out, "> {line}").unwrap();
    }
    let positive = |duration| {
        if duration > Default::default() { format!("{duration}") } else { String::new() }
    };
    let mut facts = vec![
        ("signal", name.to_owned()),
        ("subject", run.subject.to_string()),
        ("detail", run.detail.clone()),
        ("key", run.keys.ranked().join(", ")),
        ("duration", positive(run.longest())),
        ("lag", positive(run.greatest_lag)),
    ];
    for finding in findings(&[("a.log", sample)]) {
        facts.push((finding.severity.level().name(), finding.title));
    }
    for (label, text) in facts.iter().filter(|(_, text)| !text.is_empty()) {
        writeln!(out, "{label:9} {text}").unwrap();
    }
    out.push('\n');
}

#[test]
fn rules_read_their_samples_as_their_snapshots_say() {
    for file in CatalogFile::bundled("rules") {
        let name = file
            .path
            .trim_start_matches("src/catalog/")
            .trim_end_matches(".toml")
            .replace('/', "-");
        let mut readings = String::new();
        for rule in &RuleSet::load(&[file]).unwrap().rules {
            for sample in &rule.must_match {
                describe(sample, rule, &mut readings);
            }
        }
        insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(name, readings);
        });
    }
}

#[test]
fn rules_pass_over_the_samples_that_they_must_not_match() {
    for rule in &RuleSet::bundled().rules {
        let name = rule.signal.as_str();
        let has_samples = !rule.must_match.is_empty() && !rule.must_not_match.is_empty();
        assert!(has_samples, "`{name}` needs a `must_match` and a `must_not_match`");
        for sample in &rule.must_not_match {
            assert!(run_in(sample, rule).is_none(), "`{name}` must not match: {sample}");
        }
    }
}

#[test]
fn every_kind_that_a_rule_finds_is_in_the_docs() {
    let docs = include_str!("../../../docs/findings.md");
    for finding in RuleSet::bundled().rules.iter().filter_map(|rule| rule.finding.as_ref()) {
        let kind = finding.kind.as_str();
        assert!(docs.contains(&format!("`{kind}`")), "add `{kind}` to docs/findings.md");
    }
}

#[test]
fn a_rule_is_routine_until_it_recurs() {
    let delayed = |second| klog('I', second, "Waited for 1.2s due to client-side throttling");
    assert!(titles(&[1, 11].map(delayed).concat())[0].starts_with("info: "));
    assert_eq!(
        titles(&[1, 11, 21].map(delayed).concat()),
        ["warn: The client's own rate limit delayed at least 3 requests in a.log."]
    );
}

#[test]
fn a_rule_is_routine_just_after_a_start() {
    let log = |second| {
        klog('I', 1, "Version: v1.31.2") + &klog('E', second, "remote error: tls: bad certificate")
    };
    assert!(titles(&log(20))[0].starts_with("info: A certificate is not trusted"));
    assert!(titles(&log(50))[0].starts_with("warn: A certificate is not trusted"));
}

#[test]
fn a_rule_may_join_its_sources_and_be_the_cause_of_a_crash() {
    let full = klog('E', 1, "etcdserver: mvcc: database space exceeded");
    let crashed = full.clone() + &klog('F', 2, "cannot save");
    let found = findings(&[("a.log", &full), ("b.log", &crashed)]);
    let [alarm, crash] = &found[..] else { panic!("{found:#?}") };
    assert_eq!(alarm.evidence.len(), 2);
    assert_eq!(crash.caused_by.as_ref(), Some(&alarm.id));
}

#[test]
fn a_webhook_failure_counts_once() {
    let log = klog('W', 1, "Failed calling webhook, failing closed jam.io: connection refused")
        + &klog('E', 1, "failed calling webhook \"jam.io\": connection refused");
    assert_eq!(
        titles(&log),
        ["error: The webhook jam.io could not be called (1 time): the connection was refused."]
    );
}
