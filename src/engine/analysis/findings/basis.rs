//! Making a finding from its evidence and its words.

use std::collections::BTreeSet;

use xxhash_rust::xxh3::xxh3_64;

use super::{Affected, Evidence, Explains, Facts, Finding, Impact, Kind, Severity, Site};
use crate::engine::analysis::signals::{Ends, Pointer, Run, Subject};
use crate::engine::base::time::{Duration, SECOND, Span};
use crate::engine::index::UNTIMED;
use crate::engine::query::edit;

/// What fits on a screen.
const MOST_EVIDENCE: usize = 16;

/// Fewer records show no pace at which something recurs.
const LEAST_RECURRENCES: u64 = 3;
/// What recurs has ended once it is this many times overdue.
const TIMES_OVERDUE: i64 = 3;
/// Retries back off to five minutes, so nothing that goes on is quiet for twice that.
const LONGEST_PAUSE: Duration = Duration::minutes(10);
/// The logs of a bundle are collected one after another, within this time.
const COLLECTING: Duration = Duration::minutes(3);

/// What a finding rests on.
pub struct Basis {
    pub kind: Kind,
    /// Findings of one kind and subject are recurrences of each other.
    pub subject: Subject,
    pub span: Span,
    /// How many records it has in all.
    pub count: u64,
    /// The most telling first.
    pub evidence: Vec<Pointer>,
    /// With the evidence's sources and the span, this shows the finding's records.
    pub filter: String,
    pub affected: Affected,
    pub components: Vec<String>,
    pub site: Site,
}

pub struct Wording {
    pub title: String,
    pub explanation: String,
    /// What to check next.
    pub advice: String,
}

impl Wording {
    pub fn new(title: String, explanation: impl Into<String>, advice: impl Into<String>) -> Self {
        Self { title, explanation: explanation.into(), advice: advice.into() }
    }
}

impl Basis {
    /// Its filter looks for the phrases of the rules that gave `runs`.
    pub fn of_runs(facts: &Facts, kind: Kind, subject: Subject, runs: &[&Run]) -> Self {
        let evidence = Self::citations(runs);

        let terms = facts.rules.terms_showing(|signal| runs.iter().any(|run| run.is(signal)));
        let all = Run::sum(runs.iter().copied());
        let span = all.as_ref().map_or(Span::at(UNTIMED), |all| all.span);
        let affected = all.as_ref().map(Affected::of).unwrap_or_default();
        let count = all.as_ref().map_or(0, |all| all.count);
        let site = all.map(|all| site_of(runs, &all)).unwrap_or_default();
        let components = distinct(runs.iter().map(|run| run.component.clone()));
        Self {
            kind,
            subject,
            span,
            count,
            evidence,
            filter: any_of(&terms),
            affected,
            components,
            site,
        }
    }

    /// The best record of each run comes before the second best of any.
    pub fn citations(runs: &[&Run]) -> Vec<Pointer> {
        let mut evidence = Vec::new();
        for rank in 0..MOST_EVIDENCE {
            let citations = runs.iter().filter_map(|run| run.citations.get(rank));
            evidence.extend(citations.map(|citation| citation.pointer));
        }
        evidence.truncate(MOST_EVIDENCE);
        evidence
    }

    /// For a finding that is about all that `filter` shows from one record to another.
    pub fn between(facts: &Facts, kind: Kind, ends: Ends, filter: &str) -> Self {
        let source = ends.first.id.source;
        let producer = &facts.sources[&source].producer;
        let known = |name: &String| Vec::from_iter((!name.is_empty()).then(|| name.clone()));
        Self {
            kind,
            subject: Subject::new(facts.source_name(source)),
            count: 0,
            components: Vec::from_iter(facts.errors.main_component(source).map(str::to_owned)),
            site: Site {
                namespace: producer.namespace.clone(),
                instances: known(&producer.instance),
                nodes: known(&producer.node),
            },
            span: ends.span(),
            evidence: vec![ends.first, ends.last],
            filter: filter.to_owned(),
            affected: Affected::default(),
        }
    }

    pub fn into_finding(mut self, facts: &Facts, severity: Severity, wording: Wording) -> Finding {
        self.evidence = distinct(self.evidence);
        let source_of = |pointer: &Pointer| facts.source_name(pointer.id.source);
        let source_names: BTreeSet<&str> = self.evidence.iter().map(source_of).collect();
        let in_sources = edit::one_of("source", source_names.into_iter());
        let during = if self.span.end < UNTIMED { edit::during(self.span) } else { String::new() };
        let mut finding = Finding {
            id: self.id(facts),
            group: self.group(),
            caused_by: None,
            cause: None,
            severity,
            span: self.span,
            ongoing: self.lasts_to_the_end(facts),
            is_current: false,
            count: self.count,
            suspects: Vec::new(),
            title: String::new(),
            explanation: wording.explanation,
            advice: wording.advice,
            query: edit::join(&[&in_sources, &during, &self.filter]),
            query_at_any_time: edit::join(&[&in_sources, &self.filter]),
            evidence: self.evidence.iter().map(|pointer| Evidence::of(facts, *pointer)).collect(),
            chain: Vec::new(),
            impact: Impact::Unknown,
            may_cause: Vec::new(),
            explains: Explains::default(),
            kind: self.kind,
            components: self.components,
            site: self.site,
            affected: self.affected,
        };
        finding.set_title(wording.title);
        finding
    }

    /// Whether its records still came at their usual pace when the logs ended.
    fn lasts_to_the_end(&self, facts: &Facts) -> bool {
        let end = self.evidence.first().and_then(|pointer| facts.end_of_logs(pointer.id.source));
        let Some(end) = end.filter(|_| self.count >= LEAST_RECURRENCES) else { return false };
        let length = self.span.length();
        let pace = length / i64::try_from(self.count).unwrap_or(i64::MAX);
        let overdue = (pace * TIMES_OVERDUE).clamp(SECOND, LONGEST_PAUSE);
        // Only what has lasted is given the benefit of the doubt.
        let doubt = COLLECTING.min(length / 4);
        end <= self.span.end + overdue + doubt
    }

    /// It stays the same when other logs are added.
    fn id(&self, facts: &Facts) -> String {
        let first = self.evidence.iter().min().map(|pointer| pointer.id).unwrap_or_default();
        let source = facts.source_name(first.source);
        let hash = xxh3_64(format!("{}\n{source}\n{}", self.subject, first.record).as_bytes());
        format!("{}-{:08x}", self.kind, hash as u32)
    }

    fn group(&self) -> String {
        match self.subject.as_str() {
            "" => self.kind.to_string(),
            subject => format!("{}:{subject}", self.kind),
        }
    }
}

/// `all` is the sum of `runs`.
fn site_of(runs: &[&Run], all: &Run) -> Site {
    let namespaces = runs.iter().map(|run| &run.namespace).filter(|name| !name.is_empty());
    let namespace = match distinct(namespaces)[..] {
        [only] => only.clone(),
        _ => String::new(),
    };
    let owned = |names: Vec<&str>| names.into_iter().map(str::to_owned).collect();
    Site { namespace, instances: owned(all.instances.ranked()), nodes: owned(all.nodes.ranked()) }
}

/// The first of each, in their order.
pub fn distinct<T: Ord + Clone>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = BTreeSet::new();
    items.into_iter().filter(|item| seen.insert(item.clone())).collect()
}

/// The filter that passes where one of `terms` does.
pub fn any_of(terms: &[String]) -> String {
    match terms {
        [only] => only.clone(),
        several => format!("({})", several.join(" OR ")),
    }
}
