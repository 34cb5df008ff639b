//! The findings that rules describe by themselves.

use super::{Basis, Facts, Finding, Impact, Severity, Wording, episodes};
use crate::engine::analysis::rules::{FindingRule, RunValue};
use crate::engine::analysis::signals::Run;
use crate::engine::base::units::plural;

pub fn find(facts: &Facts, _: &[Finding]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for rule in &facts.rules.rules {
        let Some(finding_rule) = &rule.finding else { continue };
        let runs = facts.runs(&rule.signal);
        let groups = if finding_rule.across_sources {
            episodes(runs, rule.gap, |a, b| facts.are_alike(a, b))
        } else {
            runs.iter().map(|run| vec![run]).collect()
        };
        findings.extend(groups.iter().map(|runs| describe(facts, finding_rule, runs)));
    }
    findings
}

fn describe(facts: &Facts, rule: &FindingRule, runs: &[&Run]) -> Finding {
    let first = runs[0];
    let count: u64 = runs.iter().map(|run| run.count).sum();
    let basis = Basis::of_runs(facts, rule.kind.clone(), first.subject.clone(), runs);

    let is_at_start_up = |length| facts.is_at_start_up(first.source, basis.span, length);
    let is_routine =
        count < rule.routine_below || rule.routine_at_start_up.is_some_and(is_at_start_up);
    let severity = if is_routine { Severity::Info } else { rule.severity };

    let value = |placeholder: &RunValue| match placeholder {
        RunValue::Subject => first.subject.to_string(),
        RunValue::Detail => first.detail.clone(),
        RunValue::Source => facts.source_label(first.source).to_owned(),
        RunValue::Count(noun) => plural(count, noun),
    };
    let wording =
        Wording::new(rule.title.fill(value), rule.explanation.fill(value), rule.advice.fill(value));
    Finding {
        impact: if rule.rank_by_count { Impact::Failures(count) } else { Impact::Unknown },
        may_cause: rule.may_cause.clone(),
        ..basis.into_finding(facts, severity, wording)
    }
}
