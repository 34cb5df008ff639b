//! The signals of all the records. Of logs that grow, each round reads only the blocks that are new.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::analysis::{collector, profile_of};
use super::{BlockInfo, Scope, Session, Snapshot, early};
use crate::engine::analysis::findings::SourceProfile;
use crate::engine::analysis::signals::Signals;
use crate::engine::base::time::Span;
use crate::engine::base::{Result, SourceId};
use crate::engine::index::BlockId;
use crate::engine::query::Selection;
use crate::engine::systems::Collect;

/// Fewer blocks are read again in a second or two, so their scales are kept exact.
const BLOCKS_WORTH_KEEPING: usize = 64;

type Profiles = BTreeMap<SourceId, SourceProfile>;

/// The signals of the blocks that growth will not replace.
pub(super) struct Settled {
    edition: u64,
    plan: Plan,
    /// Each with its span, which changes with its clock.
    blocks: FxHashMap<BlockId, Span>,
    signals: Arc<Signals>,
}

/// A job, and how many records each source had when its scales were chosen.
#[derive(Clone)]
struct Plan {
    job: Collect,
    records: BTreeMap<SourceId, u64>,
}

impl Settled {
    fn is_part_of(&self, snapshot: &Snapshot) -> bool {
        let is_unchanged = |(id, span): (&BlockId, &Span)| {
            snapshot.block(*id).is_some_and(|block| block.span == *span)
        };
        self.edition == snapshot.edition && self.blocks.iter().all(is_unchanged)
    }

    /// A new scale means reading everything again, so a large log keeps its plan until some source
    /// has grown by half.
    fn lasting_plan(&self, snapshot: &Snapshot) -> Option<(Plan, Profiles)> {
        if self.blocks.len() < BLOCKS_WORTH_KEEPING || !self.is_part_of(snapshot) {
            return None;
        }
        let mut profiles = Profiles::new();
        for source in snapshot.open_sources() {
            let records_then = *self.plan.records.get(&source.id)?;
            if source.records > records_then + records_then / 2 {
                return None;
            }
            let scale = self.plan.job.scales.get(&source.id)?;
            profiles.insert(source.id, profile_of(source, scale.step));
        }
        Some((self.plan.clone(), profiles))
    }
}

async fn plan(session: &Session, scope: &Scope) -> Result<(Plan, Profiles)> {
    let snapshot = &scope.snapshot;
    if let Some(settled) = &*session.memo.settled.borrow()
        && let Some(lasting) = settled.lasting_plan(snapshot)
    {
        return Ok(lasting);
    }
    let (job, profiles) = collector(session, scope, Selection::default()).await?;
    let records = snapshot.open_sources().map(|source| (source.id, source.records)).collect();
    Ok((Plan { job, records }, profiles))
}

/// The signals of all the records, and what findings must know about each source.
pub(super) async fn collect(
    session: &Session,
    scope: &Scope,
) -> Result<(Vec<Arc<Signals>>, Profiles)> {
    let snapshot = &scope.snapshot;
    let (plan, profiles) = plan(session, scope).await?;
    let job = plan.job.clone();
    let still_holds =
        |settled: &Settled| settled.is_part_of(snapshot) && job.goes_on_from(&settled.plan.job);
    let (mut blocks, mut signals) = match session.memo.settled.take().filter(still_holds) {
        Some(settled) => (settled.blocks, settled.signals),
        None => Default::default(),
    };

    let unread = snapshot.blocks.iter().filter(|block| !blocks.contains_key(&block.place.block));
    let tail_ids = snapshot.tails();
    let (tails, settling): (Vec<&BlockInfo>, Vec<_>) =
        unread.partition(|block| tail_ids.contains(&block.place.block));
    let more = early::collect(session, scope, job.clone(), settling.clone(), &profiles).await?;
    if blocks.is_empty() {
        signals = Arc::new(more);
    } else {
        Arc::make_mut(&mut signals).merge(more);
    }
    // Where nothing can grow, no further round will ask for them.
    if tail_ids.is_empty() {
        return Ok((vec![signals], profiles));
    }
    blocks.extend(settling.iter().map(|block| (block.place.block, block.span)));
    let settled = Settled { edition: snapshot.edition, plan, blocks, signals: signals.clone() };
    session.memo.settled.replace(Some(settled));

    let of_tails = session.run(job, tails, scope.priority).await?;
    Ok((vec![signals, Arc::new(of_tails)], profiles))
}
