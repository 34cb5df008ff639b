//! Once everything has been read, finding the ids of requests that only several sources together
//! reveal.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Loader;
use crate::engine::analysis::findings::SourceProfile;
use crate::engine::analysis::requests::SightIds;
use crate::engine::base::SourceId;
use crate::engine::format::loose_ids::RecurringIds;
use crate::engine::index::{BlockId, SourceInfo};
use crate::engine::input::Layout;
use crate::engine::protocol::Request;
use crate::engine::session::scheduler::Work;
use crate::engine::session::{Priority, Snapshot};
use crate::engine::systems::SYSTEMS;

/// Logs that are collected together start together or end together, so only the blocks with so many
/// records at either end are read.
const RECORDS_AT_EACH_END: u64 = 10_000;

pub async fn learn_ids(loader: &Loader) {
    let snapshot = loader.inventory.borrow().snapshot(false);
    let sources = sources_to_compare(&snapshot);
    let mut work = Vec::new();
    for block in &snapshot.blocks {
        let Some(source) = sources.get(&block.place.source) else { continue };
        let before = block.place.records_before;
        let after = source.records.saturating_sub(before + block.records);
        if before.min(after) < RECORDS_AT_EACH_END {
            work.push(Work::whole(block));
        }
    }
    if work.is_empty() {
        return;
    }
    // A source that cannot be read says so when it is shown.
    let Ok(sightings) = loader.scheduler.run(SightIds, work, Priority::Urgent, &|_, _| ()).await
    else {
        return;
    };
    let Some((ids, found_in)) = sightings.judge() else { return };
    for source in found_in {
        give_ids(loader, source, &ids).await;
    }
}

/// Those with ids of either kind, or none if there is nothing to learn from them.
fn sources_to_compare(snapshot: &Snapshot) -> BTreeMap<SourceId, &SourceInfo> {
    let mut sources = BTreeMap::new();
    let mut layouts: Vec<&Layout> = Vec::new();
    for source in snapshot.open_sources() {
        let Some(layout) = source.layout.as_deref() else { continue };
        // The ids in the logs of such a system are those of its objects.
        let profile = SourceProfile {
            format: layout.format.clone(),
            is_snapshot: layout.is_snapshot(),
            ..SourceProfile::default()
        };
        let is_of_known_system = SYSTEMS.iter().any(|system| system.diagnoses(&profile));
        if layout.dialect.has_requests || (layout.has_loose_ids && !is_of_known_system) {
            sources.insert(source.id, source);
            layouts.push(layout);
        }
    }
    let has_unexplained = layouts.iter().any(|layout| layout.has_loose_ids);
    let has_several = layouts.len() > 1 || layouts.iter().any(|it| it.may_mix_components());
    if has_unexplained && has_several { sources } else { BTreeMap::new() }
}

async fn give_ids(loader: &Loader, id: SourceId, ids: &RecurringIds) {
    let mut blocks_of_worker = BTreeMap::<usize, Vec<BlockId>>::new();
    let layout = {
        let inventory = loader.inventory.borrow();
        let Some(source) = inventory.sources.get(&id) else { return };
        let Some(mut layout) = source.layout.as_deref().cloned() else { return };
        layout.use_recurring_ids(ids.clone());
        for slot in &source.blocks {
            if let Some(worker) = slot.worker {
                blocks_of_worker.entry(worker).or_default().push(slot.id);
            }
        }
        Arc::new(layout)
    };
    for (worker, blocks) in blocks_of_worker {
        let request = Request::UseLayout(blocks, layout.clone());
        // A worker that has failed is replaced, and its sources are read again.
        let _ = loader.scheduler.call::<()>(worker, &request, None).await;
    }
    loader.change(|inventory| {
        inventory.version += 1;
        inventory.sources.entry(id).and_modify(|source| source.layout = Some(layout));
    });
}
