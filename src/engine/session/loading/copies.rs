//! Records that are open twice. A source that surely adds none is closed, and one that may repeat
//! another's gets a warning.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::engine::base::SourceId;
use crate::engine::base::time::Span;
use crate::engine::index::Status;
use crate::engine::report::RecordSet;
use crate::engine::session::SavedReport;

use super::Options;
use super::inventory::{Inventory, Source};

/// Logs that start at the same instant are compared with so many of the earlier ones. A bundle may
/// have thousands that start within one second.
const MOST_COMPARED: usize = 8;

/// An open source, with what tells whether it repeats another.
struct Candidate<'i> {
    id: SourceId,
    source: &'i Source,
    span: Option<Span>,
    /// Its name in its report, or else its path.
    name: &'i str,
    report: Option<&'i SavedReport>,
    own_set: RecordSet,
    /// Its own set, and those from which it was saved.
    within: Vec<RecordSet>,
}

struct Copy {
    id: SourceId,
    original: SourceId,
    reason: String,
}

/// Closes the later of two files with the same content: within a bundle, among all reports, and
/// where one file was added twice. Identical files from elsewhere may be the logs of two replicas.
pub fn close_identical(inventory: &mut Inventory, options: &Options) {
    let mut by_content = BTreeMap::new();
    let mut by_file = BTreeMap::new();
    let mut copies = Vec::new();
    for Candidate { id, source, report, own_set, .. } in candidates(inventory) {
        let mut original = id;
        if let Some(hash) = source.hash {
            let file = inventory.files.get(&id.file);
            let bundle = if report.is_some() { None } else { file.map(|file| file.bundle) };
            original = *by_content.entry((bundle, hash)).or_insert(id);
        }
        // A large file is not hashed, but all of this together tells it as well.
        let file = (&source.member.path, source.member.modified, own_set, source.hash);
        let first = *by_file.entry(file).or_insert(original);
        if first.file != id.file && !options.allows_repeats {
            original = original.min(first);
        }
        if original != id && !inventory.is_forced_open(id) {
            let reason =
                format!("it is identical to {}", inventory.sources[&original].member.name());
            copies.push(Copy { id, original, reason });
        }
    }
    close(inventory, copies);
}

/// Closes each source of a report whose records are all in the log or the report that it was saved
/// from. It compares times, so the clocks must be settled.
pub fn close_contained(inventory: &mut Inventory) {
    if inventory.reports.is_empty() {
        return;
    }
    // The largest is kept, and a log rather than a report of it.
    let mut candidates = candidates(inventory);
    candidates.sort_by_key(|one| (Reverse(one.own_set.records), one.report.is_some(), one.id));
    let mut kept: Vec<Candidate> = Vec::new();
    let mut copies = Vec::new();
    for candidate in candidates {
        let may_close = candidate.report.is_some() && !inventory.is_forced_open(candidate.id);
        match kept.iter().find(|other| may_close && other.can_replace(&candidate)) {
            Some(other) => {
                let reason = format!("its records are all in {}", other.source.member.path);
                copies.push(Copy { id: candidate.id, original: other.id, reason });
            }
            None => kept.push(candidate),
        }
    }
    close(inventory, copies);
}

/// For each open source that may repeat the records of an earlier one, that earlier one.
pub fn overlaps(inventory: &Inventory) -> BTreeMap<SourceId, SourceId> {
    let candidates = candidates(inventory);
    let mut overlaps = BTreeMap::new();
    let mut by_start = BTreeMap::<_, Vec<&Candidate>>::new();
    for log in candidates.iter().filter(|candidate| candidate.report.is_none()) {
        // Without times, a shared start may be no more than a banner, so the sizes must agree too.
        let start = log.span.map(|span| span.start).ok_or(log.own_set);
        let earlier = by_start.entry(start).or_default();
        if let Some(other) = earlier.iter().take(MOST_COMPARED).find(|other| other.starts_like(log))
        {
            overlaps.insert(log.id, other.id);
        }
        earlier.push(log);
    }
    for saved in candidates.iter().filter(|candidate| candidate.report.is_some()) {
        if let Some(other) = candidates.iter().find(|other| saved.may_come_from(other)) {
            overlaps.insert(saved.id, other.id);
        }
    }
    overlaps
}

fn candidates(inventory: &Inventory) -> Vec<Candidate<'_>> {
    let mut saved = BTreeMap::new();
    for report in inventory.reports.values() {
        for (name, id) in &report.sources {
            saved.insert(*id, (report, name));
        }
    }
    let mut candidates = Vec::new();
    for (&id, source) in &inventory.sources {
        if source.status != Status::Open {
            continue;
        }
        let own_set = RecordSet::new(&source.member.identity, source.bytes, source.records());
        let mut candidate = Candidate {
            id,
            source,
            span: source.span(),
            name: &source.member.path,
            report: None,
            own_set,
            within: vec![own_set],
        };
        if let Some(&(report, name)) = saved.get(&id) {
            candidate.name = name;
            candidate.report = Some(report);
            candidate.within.extend(report.investigation.origin_of(name));
        }
        candidates.push(candidate);
    }
    candidates
}

fn close(inventory: &mut Inventory, copies: Vec<Copy>) {
    let originals: BTreeMap<_, _> = copies.iter().map(|copy| (copy.id, copy.original)).collect();
    for Copy { id, original, reason } in copies {
        inventory.release(id, 0);
        if let Some(source) = inventory.sources.get_mut(&id) {
            source.status = Status::Skipped(reason);
            source.copy_of = Some(original);
        }
    }
    // An earlier copy of a source that has just been closed must lead to an open one.
    for source in inventory.sources.values_mut() {
        if let Some(original) = source.copy_of.and_then(|closed| originals.get(&closed)) {
            source.copy_of = Some(*original);
        }
    }
}

impl Candidate<'_> {
    /// Whether this source has all the records of `other`, at the same times, and with the fields
    /// that the query of `other` needs.
    fn can_replace(&self, other: &Self) -> bool {
        let is_whole = |set: &&RecordSet| set.records == self.own_set.records;
        let has_records = self.within.iter().filter(is_whole).any(|set| other.within.contains(set));
        let has_times = match (self.span, other.span) {
            (Some(outer), Some(inner)) => outer.union(inner) == outer,
            (_, inner) => inner.is_none(),
        };
        has_records && has_times && other.tags().iter().all(|tag| self.tags().contains(tag))
    }

    fn tags(&self) -> &[String] {
        self.report.map_or(&[], |report| &report.investigation.tags)
    }

    /// Whether one of the two logs is the other, or has grown from it.
    fn starts_like(&self, other: &Self) -> bool {
        // Replicas start with the same banner.
        let pods =
            [self, other].map(|one| one.source.layout.as_ref().map(|layout| &layout.producer.pod));
        if pods[0] != pods[1] && pods.iter().flatten().all(|pod| !pod.is_empty()) {
            return false;
        }
        self.source.member.identity.starts_like(&other.source.member.identity)
    }

    /// Whether this source of a report may have been saved from the same log as `other`. Of two
    /// reports, only the later is said to. A redacted report does not tell its origin, so its name
    /// and its times must serve.
    fn may_come_from(&self, other: &Self) -> bool {
        if let (Some(own), Some(others)) = (self.report, other.report)
            && (std::ptr::eq(own, others) || self.id < other.id)
        {
            return false;
        }
        if self.within.iter().any(|set| other.within.contains(set)) {
            return true;
        }
        let has_same_name =
            ends_with_name(self.name, other.name) || ends_with_name(other.name, self.name);
        match (self.span, other.span) {
            (Some(own), Some(others)) => {
                let has_same_size = self.own_set.records == other.own_set.records;
                (has_same_name && own.touches(others)) || (has_same_size && own == others)
            }
            (None, None) => has_same_name,
            _ => false,
        }
    }
}

fn ends_with_name(path: &str, name: &str) -> bool {
    path.strip_suffix(name).is_some_and(|folder| folder.is_empty() || folder.ends_with('/'))
}
