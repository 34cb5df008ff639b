//! Everything that findings are drawn from, and which sources may speak for each other.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::finding::{Affected, Evidence};
use super::{Finding, Severity, restart};
use crate::engine::analysis::signals::{self, Pointer, Pulse, Run, Signals, Watch, waits};
use crate::engine::analysis::summary::CLUSTER;
use crate::engine::base::SourceId;
use crate::engine::base::time::{Duration, Instant, MINUTE, SECOND, Span};
use crate::engine::index::UNTIMED;
use crate::engine::query::edit;

const MOST_EVIDENCE: usize = 16;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Witness {
    pub name: Arc<str>,
    pub format: String,
    pub span: Option<Span>,
    /// The length of its pulses.
    pub step: Duration,
}

pub struct Case {
    pub sources: BTreeMap<SourceId, Witness>,
    /// By watch, in order of time.
    runs: BTreeMap<String, Vec<Run>>,
    pulses: BTreeMap<(SourceId, i64), Pulse>,
    /// The keys that each source's slow operations touched.
    keys: BTreeMap<SourceId, Vec<(Span, BTreeSet<String>)>>,
    strangers: std::cell::RefCell<BTreeMap<(SourceId, SourceId), bool>>,
}

impl Case {
    pub fn new(sources: BTreeMap<SourceId, Witness>, signals: Signals) -> Self {
        let mut case = Self {
            sources,
            runs: BTreeMap::new(),
            pulses: signals.pulses,
            keys: BTreeMap::new(),
            strangers: Default::default(),
        };
        for run in signals.runs.joined() {
            if [&waits::ON_ETCD, &waits::IN_ETCD, &waits::ETCD_WARNING]
                .iter()
                .any(|watch| run.is(watch))
            {
                case.keys
                    .entry(run.source)
                    .or_default()
                    .push((run.span, run.keys.0.keys().cloned().collect()));
            }
            case.runs.entry(run.watch.clone()).or_default().push(run);
        }
        case
    }

    pub fn runs(&self, watch: &Watch) -> impl Iterator<Item = &Run> + Clone + use<'_> {
        self.runs.get(watch.name).into_iter().flatten()
    }

    /// The runs that touch `span`, in sources that belong with `source`.
    pub fn near(
        &self,
        watch: &Watch,
        source: SourceId,
        span: Span,
    ) -> impl Iterator<Item = &Run> + Clone + use<'_> {
        self.runs(watch)
            .take_while(move |run| run.span.start <= span.end)
            .filter(move |run| run.span.touches(span) && self.related(run.source, source))
    }

    pub fn pulses(&self, source: SourceId) -> impl Iterator<Item = (i64, &Pulse)> + Clone {
        self.pulses
            .range((source, i64::MIN)..=(source, i64::MAX))
            .map(|((_, bucket), pulse)| (*bucket, pulse))
    }

    pub fn name(&self, source: SourceId) -> &str {
        self.sources.get(&source).map_or("", |witness| &witness.name)
    }

    pub fn is_etcd(&self, source: SourceId) -> bool {
        let logs = |watch: &Watch| self.runs(watch).any(|run| run.source == source);
        self.sources
            .get(&source)
            .is_some_and(|witness| matches!(&*witness.format, "etcd" | "capnslog"))
            || logs(&CLUSTER)
            || logs(&waits::IN_ETCD)
    }

    /// Whether two sources may be from one cluster: they cover the same time, and nothing in them disagrees.
    pub fn related(&self, a: SourceId, b: SourceId) -> bool {
        let span = |source| self.sources.get(&source).and_then(|witness| witness.span);
        let together = || span(a).zip(span(b)).is_some_and(|(a, b)| a.widened(MINUTE).touches(b));
        a == b
            || (together()
                && !*self
                    .strangers
                    .borrow_mut()
                    .entry((a.min(b), a.max(b)))
                    .or_insert_with(|| self.disagree(a, b)))
    }

    /// They name different etcd clusters, or were slow at the same times and never on the same key.
    fn disagree(&self, a: SourceId, b: SourceId) -> bool {
        let clusters = |source| {
            self.runs(&CLUSTER)
                .filter(|run| run.source == source)
                .map(|run| &run.subject)
                .collect::<BTreeSet<_>>()
        };
        let (ours, theirs) = (clusters(a), clusters(b));
        if !ours.is_empty() && !theirs.is_empty() {
            return ours.is_disjoint(&theirs);
        }
        let keys_beside = |source, other| -> BTreeSet<&String> {
            let runs = |source| self.keys.get(&source).into_iter().flatten().take(500);
            runs(source)
                .filter(|(span, _)| runs(other).any(|(theirs, _)| span.touches(*theirs)))
                .flat_map(|(_, keys)| keys)
                .collect()
        };
        let (ours, theirs) = (keys_beside(a, b), keys_beside(b, a));
        self.is_etcd(a) != self.is_etcd(b)
            && ours.len() >= 3
            && theirs.len() >= 3
            && ours.is_disjoint(&theirs)
    }

    /// Whether all of `span` is within `seconds` after the program of `source` started.
    pub fn at_start_up(&self, source: SourceId, span: Span, seconds: i64) -> bool {
        let mut starts = self.runs(&restart::KNOWN_START).filter(|run| run.source == source);
        starts.any(|start| {
            span.start >= start.span.start - SECOND && span.end <= start.span.end + seconds * SECOND
        })
    }

    /// The worst earlier finding of one of `kinds` that touches `span` and can explain what `source` logged.
    pub fn cause<'f>(
        &self,
        earlier: &'f [Finding],
        kinds: &[&str],
        source: SourceId,
        span: Span,
    ) -> Option<&'f Finding> {
        let related = |finding: &Finding| {
            finding.evidence.iter().any(|evidence| self.related(evidence.pointer.id.source, source))
        };
        let candidates = earlier.iter().filter(|finding| {
            kinds.contains(&&*finding.kind) && finding.span.touches(span) && related(finding)
        });
        candidates.max_by_key(|finding| (finding.severity, finding.weight))
    }

    /// A finding about `runs`, still without its words. Its query looks for the phrases of their watches.
    pub fn finding(&self, kind: &str, subject: &str, runs: &[&Run]) -> Finding {
        self.finding_or(kind, subject, runs, None)
    }

    /// The same where some of the records have no phrase, and `term` finds those.
    pub fn finding_or(
        &self,
        kind: &str,
        subject: &str,
        runs: &[&Run],
        term: Option<String>,
    ) -> Finding {
        let phrases = signals::watches()
            .filter(|watch| runs.iter().any(|run| run.is(watch)))
            .flat_map(|watch| watch.phrases.iter().map(|phrase| edit::quoted(phrase.trim())));
        let filter = &match &term.into_iter().chain(phrases).collect::<Vec<_>>()[..] {
            [only] => only.clone(),
            several => format!("({})", several.join(" OR ")),
        };
        // The best record of each run comes before the second best of any.
        let ranked = (0..MOST_EVIDENCE)
            .flat_map(|rank| runs.iter().filter_map(move |run| Some(run.evidence.get(rank)?.1)));
        let span = runs
            .iter()
            .map(|run| run.span)
            .reduce(Span::union)
            .unwrap_or(Span::new(UNTIMED, UNTIMED));
        let mut finding =
            self.finding_at(kind, subject, span, ranked.take(MOST_EVIDENCE).collect(), filter);
        if let Some(all) = Run::sum(runs.iter().copied()) {
            let leases =
                all.keys.ranked().into_iter().filter_map(|key| key.strip_prefix("/leases/"));
            let leases = leases.filter(|lease| lease.contains('/')).collect();
            finding.affected = Affected::new(all.clients.ranked(), all.resources.ranked(), leases);
        }
        finding
    }

    pub fn finding_at(
        &self,
        kind: &str,
        subject: &str,
        span: Span,
        mut pointers: Vec<Pointer>,
        filter: &str,
    ) -> Finding {
        pointers.sort();
        pointers.dedup();
        let names: BTreeSet<&str> =
            pointers.iter().map(|pointer| self.name(pointer.id.source)).collect();
        let sources = edit::one_of("source", names.into_iter());
        let during = if span.end < UNTIMED { edit::during(span) } else { String::new() };
        let first = pointers.first().map(|pointer| pointer.id).unwrap_or_default();
        let hash = xxhash_rust::xxh3::xxh3_64(
            format!("{subject}\n{}\n{}", self.name(first.source), first.record).as_bytes(),
        );
        Finding {
            id: format!("{kind}-{:08x}", hash as u32),
            group: if subject.is_empty() { kind.to_owned() } else { format!("{kind}:{subject}") },
            caused_by: None,
            kind: kind.to_owned(),
            cause: None,
            severity: Severity::Info,
            span,
            title: String::new(),
            explanation: String::new(),
            advice: String::new(),
            affected: Affected::default(),
            query: edit::join(&[&*sources, &during, filter]),
            query_at_any_time: edit::join(&[&*sources, filter]),
            evidence: pointers
                .into_iter()
                .map(|pointer| Evidence { source: self.name(pointer.id.source).into(), pointer })
                .collect(),
            weight: 0,
        }
    }

    /// Sorts `runs` into episodes: each run joins the one before it if `joins` says so and it starts within `gap`.
    pub fn episodes<'r>(
        &self,
        runs: impl Iterator<Item = &'r Run>,
        gap: Duration,
        joins: impl Fn(&Run, &Run) -> bool,
    ) -> std::vec::IntoIter<Vec<&'r Run>> {
        let mut runs: Vec<&Run> = runs.collect();
        runs.sort_by_key(|run| run.span.start);
        let mut open: Vec<(Instant, Vec<&Run>)> = Vec::new();
        let mut closed = Vec::new();
        for run in runs {
            closed.extend(
                open.extract_if(.., |(end, _)| *end + gap < run.span.start)
                    .map(|(_, episode)| episode),
            );
            match open.iter_mut().find(|(_, episode)| joins(episode[0], run)) {
                Some((end, episode)) => {
                    *end = run.span.end.max(*end);
                    episode.push(run);
                }
                None => open.push((run.span.end, vec![run])),
            }
        }
        closed.extend(open.into_iter().map(|(_, episode)| episode));
        closed.into_iter()
    }
}
