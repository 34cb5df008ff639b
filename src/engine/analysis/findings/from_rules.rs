//! The findings that rules describe by themselves.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::{Basis, Facts, Finding, Impact, Severity, Suspect, Wording, any_of, episodes};
use crate::engine::analysis::rules::{FindingRule, Per, RunValue};
use crate::engine::analysis::signals::{Run, Subject};
use crate::engine::base::units::plural;
use crate::engine::input::producer::names::without_domain;
use crate::engine::query::edit;

/// Nobody looks into more.
const MOST_SUSPECTS: usize = 5;
/// A title names so many components, and counts the rest.
const MOST_NAMED: usize = 2;

pub fn find(facts: &Facts, _: &[Finding]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for rule in &facts.rules.rules {
        let Some(finding_rule) = &rule.finding else { continue };
        let runs = facts.runs(&rule.signal);
        let groups = match finding_rule.per {
            Some(per) => group_by(facts, runs, per),
            None if finding_rule.across_sources => {
                episodes(runs, rule.gap, |a, b| facts.are_alike(a, b))
            }
            None => runs.iter().map(|run| vec![run]).collect(),
        };
        findings.extend(groups.iter().map(|runs| describe(facts, finding_rule, runs)));
    }
    findings
}

/// Each group has its most telling run first.
fn group_by<'r>(facts: &Facts, runs: &'r [Run], per: Per) -> Vec<Vec<&'r Run>> {
    // Components that have the trouble now are not listed with those that once had it.
    let current = runs.iter().filter(|run| run.is_current);
    let troubled: BTreeSet<&str> = current.map(|run| &*run.component).collect();

    let mut by_key = BTreeMap::<(&str, bool), Vec<Vec<&Run>>>::new();
    for run in runs {
        let name = if per == Per::Component { &run.component } else { run.subject.as_str() };
        let groups = by_key.entry((name, troubled.contains(&*run.component))).or_default();
        let fits = |group: &&mut Vec<&Run>| {
            let is_elsewhere = |other: &&Run| are_in_different_namespaces(run, other);
            let is_shared = per == Per::Subject && name.is_empty();
            (is_shared || !group.iter().any(is_elsewhere))
                && facts.are_of_one_installation(group[0].source, run.source)
        };
        match groups.iter_mut().find(fits) {
            Some(group) => group.push(run),
            None => groups.push(vec![run]),
        }
    }

    let mut groups: Vec<Vec<&Run>> = by_key.into_values().flatten().collect();
    for group in &mut groups {
        group.sort_by_key(|run| (run.detail.is_empty(), !run.is_current, Reverse(run.span.end)));
    }
    groups
}

fn are_in_different_namespaces(a: &Run, b: &Run) -> bool {
    !a.namespace.is_empty() && !b.namespace.is_empty() && a.namespace != b.namespace
}

fn describe(facts: &Facts, rule: &FindingRule, runs: &[&Run]) -> Finding {
    let first = runs[0];
    let subject = match rule.per {
        Some(Per::Component) => Subject::new(&first.component),
        _ => first.subject.clone(),
    };
    let mut basis = Basis::of_runs(facts, rule.kind.clone(), subject, runs);
    if rule.per == Some(Per::Component) {
        let in_snapshots = runs.iter().all(|run| facts.is_snapshot(run.source));
        basis.filter = narrowed(&basis.filter, &first.component, in_snapshots);
    }

    let is_current = runs.iter().any(|run| run.is_current);
    let is_at_start_up = |length| facts.is_at_start_up(first.source, basis.span, length);
    let is_routine = (basis.count < rule.routine_below && !is_current)
        || rule.routine_at_start_up.is_some_and(is_at_start_up);
    let severity = if is_routine { Severity::Info } else { rule.severity };
    let impact = if rule.breaks {
        Impact::Broken(basis.components.len() as u64)
    } else if rule.rank_by_count {
        Impact::Failures(basis.count)
    } else {
        Impact::Unknown
    };

    let values = Values { facts, runs, basis: &basis };
    let value = |placeholder: &RunValue| values.get(placeholder);
    let title = close_sentence(rule.title.fill(value));
    let wording = Wording::new(title, rule.explanation.fill(value), rule.advice.fill(value));
    let suspects = values.suspects(rule);
    let mut finding = basis.into_finding(facts, severity, wording);
    finding.ongoing |= is_current;
    Finding {
        is_current,
        impact,
        suspects,
        may_cause: rule.may_cause.clone(),
        explains: rule.explains.clone(),
        ..finding
    }
}

/// `filter` for one component alone. Its events and states are few, so all of those are shown.
fn narrowed(filter: &str, component: &str, in_snapshots: bool) -> String {
    let own = edit::one_of("@component", [component].into_iter());
    let about_it = any_of(&[own, edit::quoted(component)]);
    if in_snapshots { about_it } else { edit::join(&[filter, &about_it]) }
}

/// A title that ends in `: {detail}` may have no detail to give.
fn close_sentence(title: String) -> String {
    match title.strip_suffix(": ") {
        Some(statement) => format!("{statement}."),
        None => title,
    }
}

struct Values<'a> {
    facts: &'a Facts<'a>,
    runs: &'a [&'a Run],
    basis: &'a Basis,
}

impl Values<'_> {
    fn get(&self, placeholder: &RunValue) -> String {
        let first = self.runs[0];
        match placeholder {
            RunValue::Subject => first.subject.to_string(),
            RunValue::Detail => first.detail.split_whitespace().collect::<Vec<_>>().join(" "),
            RunValue::Source => self.facts.source_label(first.source).to_owned(),
            RunValue::Key => {
                let key = self.runs.iter().find_map(|run| run.keys.ranked().first().copied());
                key.unwrap_or_default().to_owned()
            }
            RunValue::Node => self.basis.site.nodes.first().cloned().unwrap_or_default(),
            RunValue::Components => short_list(&self.basis.components),
            RunValue::Count(noun) => plural(self.basis.count, noun),
        }
    }

    fn suspects(&self, rule: &FindingRule) -> Vec<Suspect> {
        let value = |placeholder: &RunValue| self.get(placeholder);
        let mut suspects = Vec::new();
        for suspect in &rule.suspects {
            let is_each =
                suspect.name.placeholders().any(|one| matches!(one, RunValue::Components));
            let names = if is_each {
                self.basis.components.clone()
            } else {
                vec![suspect.name.fill(value)]
            };
            for name in names {
                let is_new = suspects.iter().all(|known: &Suspect| known.name != name);
                if is_new && !name.is_empty() {
                    suspects.push(Suspect::new(name, suspect.why.fill(value)));
                }
            }
        }
        suspects.truncate(MOST_SUSPECTS);
        suspects
    }
}

/// `a`, `a and b`, or `a, b and 3 more`.
fn short_list(components: &[String]) -> String {
    let names: Vec<&str> = components.iter().map(|name| without_domain(name)).collect();
    if names.len() <= MOST_NAMED {
        return names.join(" and ");
    }
    format!("{} and {} more", names[..MOST_NAMED].join(", "), names.len() - MOST_NAMED)
}
