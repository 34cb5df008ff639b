//! What a system with code of its own adds to the analysis that any log gets.

use super::findings::{ComponentHealth, Detector, Facts, Finding, SourceProfile, SourceSummary};
use super::signals::Signal;
use crate::engine::base::SourceId;
use crate::engine::index::Record;

pub trait System: Sync {
    /// Notes the signal, if any, of a record that has a duration. `is_slow` says whether it took
    /// long for its source.
    fn read_timed(
        &self,
        record: &Record,
        is_slow: bool,
        note: &mut dyn FnMut(Signal),
    ) -> Understood;

    /// Causes come before their consequences.
    fn detectors(&self) -> &'static [Detector];

    /// Corrects the findings of all detectors by what it knows of their components, before they are
    /// linked into incidents.
    fn review(&self, facts: &Facts, findings: &mut [Finding]);

    /// Adds what it knows of the state of a component of the installation that `source` is from.
    fn add_to_health(&self, facts: &Facts, source: SourceId, health: &mut ComponentHealth);

    /// Whether the sources are known to be from different installations, so that neither can
    /// explain the other.
    fn are_strangers(&self, facts: &Facts, a: SourceId, b: SourceId) -> bool;

    /// Whether its own detectors say what goes wrong in the source, so that outages leave it out.
    fn diagnoses(&self, source: &SourceProfile) -> bool;

    /// Whether the source's program logs little while it is healthy.
    fn is_quiet(&self, source: &SourceProfile) -> bool;

    fn summarize(&self, facts: &Facts, source: SourceId, summary: &mut SourceSummary);
}

/// How much of a timed record a system has accounted for.
#[derive(Clone, Copy, PartialEq)]
pub enum Understood {
    Nothing,
    /// It is not to count as one more slow operation, but rules may still match it.
    Duration,
    Everything,
}
