//! Everything that findings are drawn from, and which sources may speak for each other.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Finding;
use super::installations::{Periods, are_in_different_bundles};
use crate::engine::analysis::System;
use crate::engine::analysis::complaints::{ClientSamples, Complaints};
use crate::engine::analysis::requests::{Calls, Requests};
use crate::engine::analysis::rules::RuleSet;
use crate::engine::analysis::signals::{
    Activities, BuildOutput, Endings, ErrorCounts, Run, SignalName, Signals,
};
use crate::engine::base::SourceId;
use crate::engine::base::time::{Duration, Instant, MINUTE, SECOND, Span};
use crate::engine::input::Producer;

/// The start of a program that the catalog knows. Its subject is the program, and its detail the
/// version.
pub static KNOWN_START: SignalName = SignalName::new("known-start");

/// Logs that were collected one after another may miss each other by this much.
const COLLECTION_SKEW: Duration = MINUTE;

/// A program may log for a moment before it announces itself.
const BEFORE_ANNOUNCEMENT: Duration = SECOND;

/// What detectors know of a source, beside its signals.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SourceProfile {
    pub name: Arc<str>,
    pub label: Arc<str>,
    pub producer: Arc<Producer>,
    pub format: String,
    pub span: Option<Span>,
    /// It describes a state, and its times are those of the last changes, however old.
    pub is_snapshot: bool,
    /// The moment from which its ages, such as `5m`, were counted back. It is a guess.
    pub ages_from: Option<Instant>,
    /// The length of the buckets of its activity.
    pub step: Duration,
    /// Its complaints were counted.
    pub has_complaints: bool,
}

pub struct Facts<'a> {
    pub rules: &'a RuleSet,
    pub systems: &'a [&'a dyn System],
    pub sources: BTreeMap<SourceId, SourceProfile>,
    pub builds: BuildOutput,
    pub activities: Activities,
    pub errors: ErrorCounts,
    pub endings: Endings,
    pub complaints: Complaints,
    pub clients: ClientSamples,
    pub requests: Requests,
    /// Who calls whom, as far as requests show it.
    pub calls: Calls,
    periods: Periods,
    runs: BTreeMap<SignalName, RunsOfSignal>,
    /// The systems' verdicts on pairs of sources, which are costly to reach.
    strangers: RefCell<BTreeMap<(SourceId, SourceId), bool>>,
}

#[derive(Default)]
struct RunsOfSignal {
    in_time_order: Vec<Run>,
    places_by_source: BTreeMap<SourceId, Vec<usize>>,
}

impl<'a> Facts<'a> {
    pub fn new(
        rules: &'a RuleSet,
        systems: &'a [&'a dyn System],
        sources: BTreeMap<SourceId, SourceProfile>,
        signals: Signals,
    ) -> Self {
        let mut runs = BTreeMap::<SignalName, RunsOfSignal>::new();
        for run in signals.runs.joined() {
            let of_signal = runs.entry(run.signal.clone()).or_default();
            let place = of_signal.in_time_order.len();
            of_signal.places_by_source.entry(run.source).or_default().push(place);
            of_signal.in_time_order.push(run);
        }
        let requests = Requests::of(signals.requests);
        Self {
            calls: Calls::of(&requests),
            requests,
            rules,
            systems,
            periods: Periods::of(&sources),
            sources,
            builds: signals.builds,
            activities: signals.activities,
            errors: signals.errors,
            endings: signals.endings,
            complaints: signals.complaints,
            clients: signals.clients,
            runs,
            strangers: RefCell::default(),
        }
    }

    /// In order of time.
    pub fn runs(&self, signal: &SignalName) -> &[Run] {
        self.runs.get(signal).map_or(&[], |runs| &runs.in_time_order)
    }

    /// The runs of the first signal, then those of the second, and so on.
    pub fn runs_of_any(&self, signals: &[&SignalName]) -> Vec<&Run> {
        signals.iter().flat_map(|signal| self.runs(signal)).collect()
    }

    /// In order of time.
    pub fn runs_in(&self, signal: &SignalName, source: SourceId) -> impl Iterator<Item = &Run> {
        let runs = self.runs(signal);
        let places = self.runs.get(signal).and_then(|runs| runs.places_by_source.get(&source));
        places.into_iter().flatten().map(|place| &runs[*place])
    }

    /// The runs that touch `span`, in sources that are related to `source`.
    pub fn runs_near(&self, signal: &SignalName, source: SourceId, span: Span) -> Vec<&Run> {
        let begun = self.runs(signal).iter().take_while(|run| run.span.start <= span.end);
        begun.filter(|run| run.span.touches(span) && self.are_related(run.source, source)).collect()
    }

    pub fn has_signal(&self, signal: &SignalName, source: SourceId) -> bool {
        self.runs_in(signal, source).next().is_some()
    }

    pub fn source_name(&self, source: SourceId) -> &str {
        self.sources.get(&source).map_or("", |profile| &profile.name)
    }

    pub fn source_label(&self, source: SourceId) -> &str {
        self.sources.get(&source).map_or("", |profile| &profile.label)
    }

    /// What to call the process that wrote `run`: its component, unless only its file names that.
    pub fn process_of(&self, run: &Run) -> String {
        let is_named_by_file = self.sources.get(&run.source).is_some_and(|source| {
            let producer = &source.producer;
            producer.component == run.component && producer.pod.is_empty() && !producer.is_service
        });
        if is_named_by_file {
            format!("The process in {}", self.source_label(run.source))
        } else {
            run.component.clone()
        }
    }

    pub fn is_snapshot(&self, source: SourceId) -> bool {
        self.sources.get(&source).is_some_and(|profile| profile.is_snapshot)
    }

    /// When the logs that were collected with `source` end.
    pub fn end_of_logs(&self, source: SourceId) -> Option<Instant> {
        let profile = self.sources.get(&source)?;
        self.periods.end_of(profile).or(Some(profile.span?.end)).max(profile.ages_from)
    }

    /// Whether two sources may be from one installation, if not from one moment of it.
    pub fn are_of_one_installation(&self, a: SourceId, b: SourceId) -> bool {
        let period = |source| {
            let profile = self.sources.get(&source).filter(|profile| !profile.is_snapshot)?;
            self.periods.end_of(profile)
        };
        match (period(a), period(b)) {
            _ if a == b => true,
            (Some(of_a), Some(of_b)) => of_a == of_b && !self.are_strangers(a, b),
            _ => !are_in_different_bundles(&self.sources, a, b),
        }
    }

    pub fn source_span(&self, source: SourceId) -> Option<Span> {
        self.sources.get(&source)?.span
    }

    /// Whether two sources may be from one installation: they cover the same time, and nothing in
    /// them disagrees.
    pub fn are_related(&self, a: SourceId, b: SourceId) -> bool {
        if a == b {
            return true;
        }
        let (Some(span_of_a), Some(span_of_b)) = (self.source_span(a), self.source_span(b)) else {
            return false;
        };
        span_of_a.widened(COLLECTION_SKEW).touches(span_of_b) && !self.are_strangers(a, b)
    }

    fn are_strangers(&self, a: SourceId, b: SourceId) -> bool {
        let pair = (a.min(b), a.max(b));
        if let Some(verdict) = self.strangers.borrow().get(&pair) {
            return *verdict;
        }
        let verdict = self.systems.iter().any(|system| system.are_strangers(self, a, b));
        self.strangers.borrow_mut().insert(pair, verdict);
        verdict
    }

    /// Whether two runs are about the same thing, in related sources.
    pub fn are_alike(&self, a: &Run, b: &Run) -> bool {
        a.subject == b.subject && self.are_related(a.source, b.source)
    }

    /// Whether all of `span` is within `length` of a start of the program that wrote `source`.
    pub fn is_at_start_up(&self, source: SourceId, span: Span, length: Duration) -> bool {
        self.runs_in(&KNOWN_START, source).any(|start| {
            let start_up =
                Span::new(start.span.start - BEFORE_ANNOUNCEMENT, start.span.end + length);
            start_up.encloses(span)
        })
    }

    /// The worst of `candidates` that touches `span` and can explain what `source` logged.
    pub fn worst_cause<'f>(
        &self,
        candidates: impl Iterator<Item = &'f Finding>,
        source: SourceId,
        span: Span,
    ) -> Option<&'f Finding> {
        let can_explain = |finding: &&Finding| {
            finding.span.touches(span)
                && finding.sources().any(|other| self.are_related(other, source))
        };
        candidates.filter(can_explain).max_by_key(|finding| (finding.severity, finding.impact))
    }
}

/// Sorts `runs` into episodes. A run joins an episode that ended at most `gap` before it, if
/// `joins` says so of the episode's first run and this one.
pub fn episodes<'r>(
    runs: impl IntoIterator<Item = &'r Run>,
    gap: Duration,
    joins: impl Fn(&Run, &Run) -> bool,
) -> Vec<Vec<&'r Run>> {
    struct Episode<'r> {
        runs: Vec<&'r Run>,
        end: Instant,
    }

    let mut runs: Vec<&Run> = runs.into_iter().collect();
    runs.sort_by_cached_key(|run| run.span.start);
    let mut open: Vec<Episode> = Vec::new();
    let mut closed = Vec::new();
    for run in runs {
        closed.extend(open.extract_if(.., |episode| episode.end + gap < run.span.start));
        match open.iter_mut().find(|episode| joins(episode.runs[0], run)) {
            Some(episode) => {
                episode.end = episode.end.max(run.span.end);
                episode.runs.push(run);
            }
            None => open.push(Episode { runs: vec![run], end: run.span.end }),
        }
    }
    closed.into_iter().chain(open).map(|episode| episode.runs).collect()
}
