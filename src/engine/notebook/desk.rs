//! What is about the open logs as a whole: the title, the summary, and how they are shown.
//!
//! Each of these belongs to the set of logs that was open when it was changed. Any set shows that
//! of the set most like it.

use std::cmp::Reverse;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Kind, Logs, Notebook};
use crate::engine::base::SourceId;
use crate::engine::report::Investigation;
use crate::engine::session::Snapshot;

static NONE_DISMISSED: Vec<String> = Vec::new();

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Desk {
    pub title: String,
    pub summary: String,
    /// The table's columns; empty for the usual ones.
    pub columns: Vec<String>,
    pub highlights: Vec<String>,
    /// The stages of each pinned chart.
    pub pinned: Vec<String>,
    /// The ids of the findings that the user has dismissed. A report does not carry them.
    pub dismissed: Vec<String>,
    /// Titles and summaries that were written for some of these logs, and that the ones above do
    /// not hold.
    pub also_written: Vec<String>,
}

impl Desk {
    /// Takes over what has changed from `old` to `new`, except where this desk has changes of its
    /// own.
    pub fn follow(&mut self, old: &Self, new: &Self) {
        fn follow<T: Clone + PartialEq>(own: &mut T, old: &T, new: &T) {
            if own == old {
                own.clone_from(new);
            }
        }
        follow(&mut self.title, &old.title, &new.title);
        follow(&mut self.summary, &old.summary, &new.summary);
        follow(&mut self.columns, &old.columns, &new.columns);
        follow(&mut self.highlights, &old.highlights, &new.highlights);
        follow(&mut self.pinned, &old.pinned, &new.pinned);
        follow(&mut self.dismissed, &old.dismissed, &new.dismissed);
        self.also_written.clone_from(&new.also_written);
    }
}

/// One of the things that might be shown, and its claim to that.
struct Candidate<T> {
    value: T,
    /// A reply outranks the report that it answers, and what was written in that.
    revision: u32,
    is_users: bool,
    likeness: f64,
    first_source: Option<SourceId>,
}

impl Notebook {
    /// The values that are kept for any of the open logs, the one to show first.
    fn ranked<T: DeserializeOwned + Clone>(
        &self,
        kind: Kind,
        snapshot: &Snapshot,
        saved: fn(&Investigation) -> &T,
    ) -> Vec<T> {
        let logs = Logs::open(snapshot);
        let mut candidates = Vec::new();
        for (_, entry) in self.entries::<T>(kind, &logs) {
            let sources = entry.logs.iter().flat_map(|log| logs.find(*log));
            let reports = sources.filter_map(|source| snapshot.report_of(source.id));
            candidates.push(Candidate {
                revision: reports.map(|report| report.investigation.revision).max().unwrap_or(0),
                is_users: true,
                likeness: logs.likeness(&entry.logs),
                first_source: logs.first_of(&entry.logs),
                value: entry.value,
            });
        }
        for report in &snapshot.reports {
            candidates.push(Candidate {
                value: saved(&report.investigation).clone(),
                revision: report.investigation.revision,
                is_users: false,
                likeness: 0.0,
                first_source: report.sources.first().map(|(_, id)| *id),
            });
        }
        candidates.sort_by_key(|candidate| candidate.first_source);
        candidates.sort_by(|a, b| b.likeness.total_cmp(&a.likeness));
        candidates.sort_by_key(|candidate| Reverse((candidate.revision, candidate.is_users)));
        candidates.into_iter().map(|candidate| candidate.value).collect()
    }

    pub fn desk(&self, snapshot: &Snapshot) -> Desk {
        let titles = self.ranked(Kind::Title, snapshot, |saved| &saved.title);
        let summaries = self.ranked(Kind::Summary, snapshot, |saved| &saved.summary);
        let list = |kind, saved| {
            self.ranked::<Vec<String>>(kind, snapshot, saved).into_iter().next().unwrap_or_default()
        };
        let mut desk = Desk {
            title: titles.first().cloned().unwrap_or_default(),
            summary: summaries.first().cloned().unwrap_or_default(),
            columns: list(Kind::Columns, |saved| &saved.columns),
            highlights: list(Kind::Highlights, |saved| &saved.highlights),
            pinned: list(Kind::Pinned, |saved| &saved.pinned),
            dismissed: list(Kind::Dismissed, |_| &NONE_DISMISSED),
            also_written: Vec::new(),
        };
        for text in titles.into_iter().chain(summaries) {
            let is_shown = [&desk.title, &desk.summary]
                .into_iter()
                .chain(&desk.also_written)
                .any(|shown| shown.contains(&text));
            if !is_shown {
                desk.also_written.push(text);
            }
        }
        desk
    }

    /// Keeps the parts of `desk` that differ from `kept`.
    pub fn keep_desk(&self, snapshot: &Snapshot, kept: &Desk, desk: &Desk) {
        let logs = Logs::open(snapshot);
        self.keep_changed(Kind::Title, &logs, &kept.title, &desk.title);
        self.keep_changed(Kind::Summary, &logs, &kept.summary, &desk.summary);
        self.keep_changed(Kind::Columns, &logs, &kept.columns, &desk.columns);
        self.keep_changed(Kind::Highlights, &logs, &kept.highlights, &desk.highlights);
        self.keep_changed(Kind::Pinned, &logs, &kept.pinned, &desk.pinned);
        self.keep_changed(Kind::Dismissed, &logs, &kept.dismissed, &desk.dismissed);
    }

    fn keep_changed<T: Serialize + DeserializeOwned + Clone + PartialEq>(
        &self,
        kind: Kind,
        logs: &Logs,
        old: &T,
        new: &T,
    ) {
        if new != old {
            self.keep(kind, logs, new);
        }
    }
}
