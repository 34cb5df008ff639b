//! The jobs that failed, put together from the blocks of their logs.

use std::collections::BTreeSet;

use crate::engine::analysis::signals::{BuildOutput, FailedLines, OutputLine};
use crate::engine::base::SourceId;
use crate::engine::base::time::Duration;
use crate::engine::index::UNTIMED;

/// One job, with those of its steps that failed.
pub struct Failure<'a> {
    pub source: SourceId,
    /// Empty if its log holds no other.
    pub job: &'a str,
    pub steps: Vec<Step<'a>>,
}

pub struct Step<'a> {
    pub name: &'a str,
    pub duration: Option<Duration>,
    pub lines: Vec<&'a OutputLine>,
}

pub fn all(output: &BuildOutput) -> Vec<Failure<'_>> {
    let start_of = |part: &FailedLines| {
        let id = part.lines.first().map(|line| line.pointer.id).unwrap_or_default();
        (id.source, id.record)
    };
    let mut parts: Vec<&FailedLines> = output.failed.iter().collect();
    parts.sort_by_key(|part| start_of(part));

    let mut failures = Vec::new();
    for of_job in parts.chunk_by(|a, b| start_of(a).0 == start_of(b).0 && a.job == b.job) {
        let mut steps = Vec::new();
        for of_step in of_job.chunk_by(|a, b| a.step == b.step && !b.is_start) {
            steps.push(Step {
                name: &of_step[0].step,
                duration: of_step[0]
                    .duration
                    .map(|millis| Duration::from_millis_f64(millis as f64)),
                lines: of_step.iter().flat_map(|part| &part.lines).collect(),
            });
        }
        failures.push(Failure { source: start_of(of_job[0]).0, job: &of_job[0].job, steps });
    }
    failures
}

/// The shapes of all lines of the jobs in which no step failed.
pub fn shapes_of_passing_builds(output: &BuildOutput, failures: &[Failure]) -> BTreeSet<u64> {
    let mut shapes = BTreeSet::new();
    if failures.is_empty() {
        return shapes;
    }
    let failed: BTreeSet<_> =
        failures.iter().map(|failure| (failure.source, failure.job)).collect();
    for part in &output.passed {
        if !failed.contains(&(part.pointer.id.source, &*part.job)) {
            shapes.extend(&part.shapes);
        }
    }
    shapes
}

/// GitHub's archive has a step both in the log of its job and in a file of its own. The file is
/// kept, because it has the name that the workflow gave the step.
pub fn without_copies<'f, 'a>(failures: &'f [Failure<'a>]) -> Vec<&'f Failure<'a>> {
    let mut in_order: Vec<&Failure> = failures.iter().collect();
    in_order.sort_by_key(|failure| failure.steps.iter().any(|step| step.name.starts_with("Run ")));
    let mut seen = BTreeSet::new();
    in_order.retain(|failure| {
        let Some(last) = failure.steps.first().and_then(|step| step.lines.last()) else {
            return false;
        };
        // The two copies of a line may be stamped a few microseconds apart.
        let time = last.pointer.id.time;
        let lines = failure.steps[0].lines.len();
        time >= UNTIMED
            || !failure.job.is_empty()
            || seen.insert((time.floor(Duration::seconds(1)), lines, &last.text))
    });
    in_order
}
