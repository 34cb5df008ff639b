//! Builds: which step failed, and which of its lines say why.
//!
//! `input/build` finds the steps and how each ended. What the lines of each tool mean is in
//! `catalog/builds`.

mod clues;
mod failures;
#[cfg(test)]
mod tests;
mod wording;

use std::collections::BTreeSet;

use self::clues::Clue;
use self::failures::Failure;
use crate::engine::analysis::findings::{
    Affected, Basis, ComponentHealth, Detector, Facts, Finding, Impact, Kind, Severity, Site,
    SourceProfile, SourceSummary,
};
use crate::engine::analysis::signals::{Signal, Subject};
use crate::engine::analysis::{System, Understood};
use crate::engine::base::SourceId;
use crate::engine::base::time::Span;
use crate::engine::index::Record;
use crate::engine::input::build::Runner;
use crate::engine::input::build::prefix::{FAILED, JOB, OUTCOME};
use crate::engine::query::edit;

pub struct Ci;

impl System for Ci {
    fn read_timed(&self, _: &Record, _: bool, _: &mut dyn FnMut(Signal)) -> Understood {
        Understood::Nothing
    }

    fn detectors(&self) -> &'static [Detector] {
        &[find]
    }

    fn review(&self, _: &Facts, _: &mut [Finding]) {}

    fn add_to_health(&self, _: &Facts, _: SourceId, _: &mut ComponentHealth) {}

    fn are_strangers(&self, _: &Facts, _: SourceId, _: SourceId) -> bool {
        false
    }

    fn diagnoses(&self, source: &SourceProfile) -> bool {
        Runner::of_format(&source.format).is_some()
    }

    fn is_quiet(&self, _: &SourceProfile) -> bool {
        false
    }

    fn summarize(&self, _: &Facts, _: SourceId, _: &mut SourceSummary) {}
}

fn find(facts: &Facts, _: &[Finding]) -> Vec<Finding> {
    let failures = failures::all(&facts.builds);
    let harmless = failures::shapes_of_passing_builds(&facts.builds, &failures);
    let mut findings = Vec::new();
    for failure in failures::without_copies(&failures) {
        findings.extend(finding(facts, failure, &harmless));
    }
    findings
}

fn finding(facts: &Facts, failure: &Failure, harmless: &BTreeSet<u64>) -> Option<Finding> {
    let clues = clues::most_telling(failure, harmless);
    let best = clues.first()?;
    let wording = wording::of(failure, &clues, !harmless.is_empty());
    let lines = failure.steps.iter().flat_map(|step| &step.lines);
    let mut filter = format!("{OUTCOME}={FAILED}");
    if !failure.job.is_empty() {
        filter = edit::join(&[edit::one_of(JOB, [failure.job].into_iter()), filter]);
    }
    let basis = Basis {
        kind: Kind::BUILD_FAILED,
        subject: Subject::new(
            format!("{} {}", facts.source_name(failure.source), failure.job).trim(),
        ),
        span: lines.map(|line| Span::at(line.pointer.id.time)).reduce(Span::union)?,
        count: 1,
        evidence: clues.iter().map(|clue| clue.line.pointer).collect(),
        filter,
        affected: Affected::default(),
        components: Vec::new(),
        site: Site::default(),
    };
    let mut finding = basis.into_finding(facts, Severity::Error, wording);
    // A job that was only cancelled, as when another failed, comes after one that says why.
    finding.impact = if Clue::is_reason(best) { Impact::Broken(1) } else { Impact::Unknown };
    Some(finding)
}
