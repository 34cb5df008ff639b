//! Making a finding from its evidence and its words.

use std::collections::BTreeSet;

use xxhash_rust::xxh3::xxh3_64;

use super::{Affected, Evidence, Facts, Finding, Impact, Kind, Severity};
use crate::engine::analysis::signals::{Ends, Pointer, Run, Subject};
use crate::engine::base::time::Span;
use crate::engine::index::UNTIMED;
use crate::engine::query::edit;

/// What fits on a screen.
const MOST_EVIDENCE: usize = 16;

/// What a finding rests on.
pub struct Basis {
    pub kind: Kind,
    /// Findings of one kind and subject are recurrences of each other.
    pub subject: Subject,
    pub span: Span,
    pub evidence: Vec<Pointer>,
    /// With the evidence's sources and the span, this shows the finding's records.
    pub filter: String,
    pub affected: Affected,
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
        // The best record of each run comes before the second best of any.
        let mut evidence = Vec::new();
        for rank in 0..MOST_EVIDENCE {
            let citations = runs.iter().filter_map(|run| run.citations.get(rank));
            evidence.extend(citations.map(|citation| citation.pointer));
        }
        evidence.truncate(MOST_EVIDENCE);

        let terms = facts.rules.terms_showing(|signal| runs.iter().any(|run| run.is(signal)));
        let all = Run::sum(runs.iter().copied());
        let span = all.as_ref().map_or(Span::at(UNTIMED), |all| all.span);
        let affected = all.as_ref().map(Affected::of).unwrap_or_default();
        Self { kind, subject, span, evidence, filter: any_of(&terms), affected }
    }

    /// For a finding that is about all that `filter` shows from one record to another.
    pub fn between(kind: Kind, subject: Subject, ends: Ends, filter: &str) -> Self {
        Self {
            kind,
            subject,
            span: ends.span(),
            evidence: vec![ends.first, ends.last],
            filter: filter.to_owned(),
            affected: Affected::default(),
        }
    }

    pub fn into_finding(mut self, facts: &Facts, severity: Severity, wording: Wording) -> Finding {
        self.evidence.sort();
        self.evidence.dedup();
        let source_of = |pointer: &Pointer| facts.source_name(pointer.id.source);
        let source_names: BTreeSet<&str> = self.evidence.iter().map(source_of).collect();
        let in_sources = edit::one_of("source", source_names.into_iter());
        let during = if self.span.end < UNTIMED { edit::during(self.span) } else { String::new() };
        let cite =
            |pointer: &Pointer| Evidence { source: source_of(pointer).into(), pointer: *pointer };
        Finding {
            id: self.id(facts),
            group: self.group(),
            caused_by: None,
            cause: None,
            severity,
            span: self.span,
            title: wording.title,
            explanation: wording.explanation,
            advice: wording.advice,
            query: edit::join(&[&in_sources, &during, &self.filter]),
            query_at_any_time: edit::join(&[&in_sources, &self.filter]),
            evidence: self.evidence.iter().map(cite).collect(),
            impact: Impact::Unknown,
            may_cause: Vec::new(),
            kind: self.kind,
            affected: self.affected,
        }
    }

    /// It stays the same when other logs are added.
    fn id(&self, facts: &Facts) -> String {
        let first = self.evidence.first().map(|pointer| pointer.id).unwrap_or_default();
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

/// The filter that passes where one of `terms` does.
pub fn any_of(terms: &[String]) -> String {
    match terms {
        [only] => only.clone(),
        several => format!("({})", several.join(" OR ")),
    }
}
