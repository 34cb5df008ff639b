//! Which components get a lane, and in what order.

use std::cmp::Reverse;

use super::Lane;
use crate::engine::analysis::findings::ComponentHealth;
use crate::engine::query::jobs::ComponentCounts;

/// The unhealthy components in their own order, and then the others by their errors and records.
pub fn rank(totals: &ComponentCounts, unhealthy: &[ComponentHealth]) -> Vec<Lane> {
    let mut ranked = Vec::new();
    for (name, counts) in totals {
        let place = unhealthy.iter().position(|health| health.name == *name);
        let severity = place.map(|place| unhealthy[place].severity);
        let rank = (place.unwrap_or(usize::MAX), Reverse(counts.errors), Reverse(counts.records));
        ranked.push((rank, Lane { component: name.clone(), severity }));
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, lane)| lane).collect()
}

/// As many as there is `room` for, with those that are `present` first. The number does not follow
/// the search, so that a search moves nothing below the timeline.
pub fn choose(ranked: &[Lane], present: Option<&ComponentCounts>, room: usize) -> Vec<Lane> {
    let mut lanes: Vec<&Lane> = ranked.iter().collect();
    if let Some(present) = present.filter(|_| ranked.len() > room) {
        lanes.sort_by_cached_key(|lane| !present.contains_key(&lane.component));
    }
    lanes.into_iter().take(room).cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::query::jobs::Counts;

    fn counts(components: &[(&str, u64, u64)]) -> ComponentCounts {
        let entry =
            |&(name, records, errors): &(&str, _, _)| (name.to_owned(), Counts { records, errors });
        components.iter().map(entry).collect()
    }

    #[test]
    fn a_search_reorders_the_lanes_only_where_some_have_no_room() {
        let ranked = rank(&counts(&[("cart", 5, 0), ("db", 2, 1), ("web", 90, 0)]), &[]);
        let present = counts(&[("cart", 1, 0)]);
        let chosen = |room| {
            let lanes = choose(&ranked, Some(&present), room);
            Vec::from_iter(lanes.into_iter().map(|lane| lane.component))
        };
        assert_eq!(chosen(3), ["db", "web", "cart"]);
        assert_eq!(chosen(2), ["cart", "db"]);
    }
}
