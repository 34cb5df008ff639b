//! Which sources come from one installation, and when its logs end.

use std::collections::BTreeMap;

use super::SourceProfile;
use crate::engine::base::SourceId;
use crate::engine::base::time::{Duration, Instant, Span};

/// The logs of one installation leave no longer gap between them all.
const LONGEST_GAP: Duration = Duration::hours(1);
/// A bundle's own folders start with one of these.
const LAYOUT_FOLDERS: [&str; 3] =
    ["cluster-resources/", "cluster-scoped-resources/", "namespaces/"];

/// Stretches of time in which some log or other has records.
pub(super) struct Periods(Vec<Span>);

impl Periods {
    pub fn of(sources: &BTreeMap<SourceId, SourceProfile>) -> Self {
        let exact = sources.values().filter(|source| source.ages_from.is_none());
        Self(Span::join_all(exact.filter_map(|source| source.span).collect(), LONGEST_GAP))
    }

    /// The end of the period that a source is in.
    pub fn end_of(&self, source: &SourceProfile) -> Option<Instant> {
        if source.ages_from.is_some() {
            return None;
        }
        let start = source.span?.start;
        let place = self.0.partition_point(|period| period.end < start);
        Some(self.0.get(place)?.end)
    }
}

/// Whether two sources were collected apart, to judge by their names and their files.
pub(super) fn are_in_different_bundles(
    sources: &BTreeMap<SourceId, SourceProfile>,
    a: SourceId,
    b: SourceId,
) -> bool {
    let [name_of_a, name_of_b] =
        [a, b].map(|id| sources.get(&id).map_or("", |source| &source.name));
    if let (Some(root_of_a), Some(root_of_b)) = (layout_root(name_of_a), layout_root(name_of_b))
        && root_of_a != root_of_b
    {
        return true;
    }
    if a.file == b.file {
        return false;
    }
    match (name_of_a.split_once('/'), name_of_b.split_once('/')) {
        (Some((folder_of_a, _)), Some((folder_of_b, _))) => folder_of_a != folder_of_b,
        _ => false,
    }
}

fn layout_root(name: &str) -> Option<&str> {
    let start = LAYOUT_FOLDERS.iter().filter_map(|folder| name.find(folder)).min()?;
    Some(&name[..start])
}
