//! What the three kinds of finding have in common.

use super::episodes::{Episode, LEAST_HITS, SURE_SURPRISE};
use super::{FAILED_REQUESTS, LATENCY, series};
use crate::engine::analysis::findings::{
    Affected, Basis, Facts, Finding, Impact, Kind, Severity, Site, Suspect, Wording, distinct,
};
use crate::engine::analysis::requests::entry::Name;
use crate::engine::analysis::requests::visits::{Requests, Visit};
use crate::engine::analysis::signals::Subject;
use crate::engine::base::time::{MINUTE, Span};
use crate::engine::base::units::{format_count, plural};
use crate::engine::query::edit;

/// What fits on a screen.
const MOST_EVIDENCE: usize = 12;
/// What happened to fewer requests is at most a warning.
const LEAST_GRAVE_REQUESTS: u64 = 10;
/// One name stands for an episode if it has this share of the hits.
const NEARLY_ALL_PERCENT: usize = 90;

/// An episode in one component, with what is to be said about it.
pub struct Change<'r> {
    pub kind: Kind,
    pub cause: &'static str,
    pub episode: Episode<'r>,
    /// It is no change at all, but was so from the start of the logs to their end.
    pub is_steady: bool,
    pub component: String,
    pub suspect: Suspect,
    pub lesser_suspects: Vec<Suspect>,
    pub severity: Severity,
    pub impact: Impact,
    pub title: String,
    pub explanation: String,
    pub advice: &'static str,
    /// The most telling first.
    pub records: Vec<usize>,
}

/// The value of `key` that nearly all `visits` have.
pub fn nearly_all(visits: &[&Visit], key: &dyn Fn(&Visit) -> Name) -> Option<Name> {
    let groups = series::grouped(visits, key);
    let largest = groups.iter().max_by_key(|group| group.len())?;
    if largest.len() * 100 >= visits.len() * NEARLY_ALL_PERCENT {
        Some(key(largest[0]))
    } else {
        None
    }
}

impl Episode<'_> {
    /// The instance that it hit, if its peers were well meanwhile. Otherwise the component.
    pub fn culprit<'a>(&self, all: &'a Requests) -> &'a str {
        let span = self.span();
        let has_healthy_peer = |instance: &Name| {
            let meanwhile = self.usual.iter().filter(|visit| span.contains(visit.during.start));
            meanwhile.filter(|visit| visit.instance != *instance).count() >= LEAST_HITS
        };
        let instance = nearly_all(&self.hits, &|visit| visit.instance).filter(has_healthy_peer);
        all.text(instance.unwrap_or(self.hits[0].component))
    }

    /// `41 of 50 requests`, or `41 of 50 sampled requests`.
    pub fn share(&self, all: &Requests) -> String {
        let noun = if all.sampling.one_in > 1 { "sampled request" } else { "request" };
        let requests = plural(self.requests as u64, noun);
        if self.hits.len() == self.requests {
            requests
        } else {
            format!("{} of {requests}", format_count(self.hits.len() as u64))
        }
    }

    /// A sentence that names its operation, if it has only one.
    pub fn operation(&self, all: &Requests) -> String {
        match nearly_all(&self.hits, &|visit| visit.operation).map(|name| all.text(name)) {
            None | Some("") => String::new(),
            Some(operation) => format!(" Their operation was \"{operation}\"."),
        }
    }
}

impl Change<'_> {
    /// In one component, a change of a lower rank explains one of a higher.
    pub fn rank(&self) -> u8 {
        match &self.kind {
            kind if *kind == LATENCY => 0,
            kind if *kind == FAILED_REQUESTS => 1,
            _ => 2,
        }
    }

    pub fn finding(&self, facts: &Facts) -> Finding {
        let all = &facts.requests;
        let hits = &self.episode.hits;
        let mut cited = distinct(self.records.iter().copied());
        cited.truncate(MOST_EVIDENCE);
        let cited: Vec<_> = cited.into_iter().map(|record| &all.entries[record]).collect();
        let times = cited.iter().map(|entry| Span::at(entry.time()));
        let writers = distinct(cited.iter().map(|entry| all.text(entry.component)));
        let mut filter = edit::one_of("@component", writers.into_iter());
        if self.kind == FAILED_REQUESTS {
            filter += " (level>=error OR status>=500 OR status=*error)";
        }
        let instances = distinct(hits.iter().map(|visit| all.text(visit.instance).to_owned()));
        let basis = Basis {
            kind: self.kind.clone(),
            subject: Subject::new(format!("{} {}", self.component, self.cause)),
            span: times.fold(self.episode.span(), Span::union),
            count: hits.len() as u64,
            evidence: cited.iter().map(|entry| entry.pointer).collect(),
            filter,
            affected: Affected::default(),
            components: vec![self.component.clone()],
            site: Site { instances, ..Site::default() },
        };
        let mut explanation = self.explanation.clone();
        if all.sampling.one_in > 1 {
            explanation += &format!(" One request in {} was looked at.", all.sampling.one_in);
        }
        let mut severity = self.severity;
        if hits.len() as u64 * all.sampling.one_in < LEAST_GRAVE_REQUESTS {
            severity = severity.min(Severity::Warn);
        }
        if self.episode.surprise < SURE_SURPRISE {
            severity = Severity::Info;
            explanation += " With so few requests, this may be chance.";
        }
        let wording = Wording::new(self.title.clone(), explanation, self.advice);
        let mut finding = basis.into_finding(facts, severity, wording);
        finding.cause = Some(self.cause.to_owned());
        finding.suspects = vec![self.suspect.clone()];
        finding.impact = self.impact;
        // A rare operation may not have been asked for again.
        let patience = self.episode.span().length().max(MINUTE);
        let end = facts.end_of_logs(finding.source());
        finding.ongoing =
            self.episode.is_to_end && end.is_some_and(|end| end <= finding.span.end + patience);
        if !self.is_steady {
            finding.explains.in_component = vec![Kind::STALL, Kind::ERROR_BURST];
        }
        finding
    }
}
