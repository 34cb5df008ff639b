//! The series of visits in which episodes are looked for.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::episodes::{self, Episode, LEAST_HITS, Mark};
use crate::engine::analysis::requests::entry::Name;
use crate::engine::analysis::requests::visits::{Requests, Visit};

/// The visits of one component: as a whole, and by operation, caller and instance.
///
/// Each error and each bar of slowness asks about the same series, so they are made once. A series
/// is a list of places among the visits.
pub struct Component<'a, 'r> {
    visits: &'a [&'r Visit],
    whole: Vec<usize>,
    by_operation_or_caller: Vec<Vec<usize>>,
    by_instance: Vec<Vec<usize>>,
}

impl<'a, 'r> Component<'a, 'r> {
    /// `visits` are in order of time.
    pub fn of(all: &Requests, visits: &'a [&'r Visit]) -> Self {
        let by_operation = parts(visits, &|visit| visit.operation);
        let by_caller = parts(visits, &|visit| all.caller_of(visit).unwrap_or(Name::NONE));
        Self {
            visits,
            whole: first_of_each_request(visits, 0..visits.len()),
            by_operation_or_caller: [by_operation, by_caller].concat(),
            by_instance: parts(visits, &|visit| visit.instance),
        }
    }

    /// The episodes in which more than `least_share` of the requests are hit. Of those that
    /// overlap, the clearest is kept.
    pub fn episodes(&self, is_hit: &dyn Fn(&Visit) -> bool, least_share: f64) -> Vec<Episode<'r>> {
        let marks = Mark::all(self.visits, is_hit);
        if episodes::count_hits(&marks) < LEAST_HITS {
            return Vec::new();
        }
        let marks_at = |places: &[usize]| Vec::from_iter(places.iter().map(|place| marks[*place]));
        let whole = marks_at(&self.whole);
        let mut found = episodes::in_series(&whole, &Vec::new, least_share);
        for part in &self.by_operation_or_caller {
            found.extend(episodes::in_series(&marks_at(part), &Vec::new, least_share));
        }
        // An instance is also held against its peers, since it may have been bad all along.
        for part in &self.by_instance {
            let instance = self.visits[part[0]].instance;
            let peers = || whole.iter().filter(|m| m.visit.instance != instance).copied().collect();
            found.extend(episodes::in_series(&marks_at(part), &peers, least_share));
        }
        episodes::clearest(found)
    }
}

/// The series of each value of `key`. There are none if all have one value.
fn parts(visits: &[&Visit], key: &dyn Fn(&Visit) -> Name) -> Vec<Vec<usize>> {
    let parts = places_by(visits, key);
    if parts.len() == 1 {
        return Vec::new();
    }
    let long_enough = parts.into_iter().filter(|part| part.len() >= LEAST_HITS);
    long_enough.map(|part| first_of_each_request(visits, part)).collect()
}

/// The visits by `key`, each group in order of time.
pub fn grouped<'r>(visits: &[&'r Visit], key: &dyn Fn(&Visit) -> Name) -> Vec<Vec<&'r Visit>> {
    places_by(visits, key).iter().map(|places| visits_at(visits, places)).collect()
}

/// The visits of one request share their fate, so together they are one piece of evidence.
pub fn one_per_request<'r>(visits: &[&'r Visit]) -> Vec<&'r Visit> {
    visits_at(visits, &first_of_each_request(visits, 0..visits.len()))
}

fn places_by(visits: &[&Visit], key: &dyn Fn(&Visit) -> Name) -> Vec<Vec<usize>> {
    let mut groups = BTreeMap::<Name, Vec<usize>>::new();
    for (place, visit) in visits.iter().enumerate() {
        groups.entry(key(visit)).or_default().push(place);
    }
    groups.into_values().collect()
}

fn first_of_each_request(visits: &[&Visit], places: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let mut seen = FxHashSet::default();
    places.into_iter().filter(|place| seen.insert(visits[*place].request)).collect()
}

fn visits_at<'r>(visits: &[&'r Visit], places: &[usize]) -> Vec<&'r Visit> {
    places.iter().map(|place| visits[*place]).collect()
}
