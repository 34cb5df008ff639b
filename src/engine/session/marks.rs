//! Running `dedup`, `related` and `delta`, whose results the workers keep as marks on records.

use std::cell::RefCell;

use serde_bytes::ByteBuf;

use super::table::smaller_passes;
use super::{Scope, Session};
use crate::engine::base::Result;
use crate::engine::index::{BlockId, Cache};
use crate::engine::protocol::{Request, decode};
use crate::engine::query::jobs::{Aggregate, Judge, Scatter};
use crate::engine::query::partitions::{Pass, hash_of};
use crate::engine::query::{Action, Aggregation, Grouping, Relate, Selection, Stored};

/// So many results are kept although no query uses them, because an edited query will again.
const SPARE_RESULTS: usize = 4;

/// The marks that the workers have, the oldest first.
#[derive(Default)]
pub struct Memo(RefCell<Vec<Known>>);

struct Known {
    stored: Stored,
    /// The hash of what was asked. It is `None` while the marks are being made, and if that was
    /// cancelled.
    question: Option<u64>,
}

impl Memo {
    fn find(&self, question: u64) -> Option<Stored> {
        let all = self.0.borrow();
        let known = all.iter().find(|known| known.question == Some(question))?;
        Some(known.stored.clone())
    }

    fn take_unused(&self) -> Option<Stored> {
        let mut all = self.0.borrow_mut();
        let old = all.len().saturating_sub(SPARE_RESULTS);
        let at = all[..old].iter().position(|known| !known.stored.is_shared())?;
        Some(all.remove(at).stored)
    }

    fn begin(&self) -> Stored {
        let stored = Stored::unique();
        self.0.borrow_mut().push(Known { stored: stored.clone(), question: None });
        stored
    }

    fn finish(&self, stored: &Stored, question: u64) {
        for known in self.0.borrow_mut().iter_mut().filter(|known| known.stored == *stored) {
            known.question = Some(question);
        }
    }
}

pub async fn mark(
    session: &Session,
    scope: &Scope,
    selection: &Selection,
    relate: &Relate,
) -> Result<Stored> {
    let question = Cache::key(&(scope.snapshot.version, &scope.hidden, selection, relate));
    if let Some(stored) = session.marks.find(question) {
        return Ok(stored);
    }
    while let Some(unused) = session.marks.take_unused() {
        session.scheduler.tell_every_worker(&Request::ForgetMarks(unused)).await?;
    }
    let stored = session.marks.begin();
    let only = match relate.action {
        Action::Related => few_keys(session, scope, selection, relate).await?,
        _ => None,
    };
    let mut passes = vec![session.whole_pass()];
    while let Some(pass) = passes.pop() {
        let job = Scatter {
            selection: selection.clone(),
            relate: relate.clone(),
            only: only.clone(),
            pass: pass.clone(),
        };
        let partitions = session.run(job, scope.blocks(), scope.priority).await?;
        if partitions.exceeds(pass.budget) {
            passes.extend(smaller_passes(&pass)?);
            continue;
        }
        let judge = |pieces| Judge { action: relate.action.clone(), pieces }.into();
        let tasks = partitions.into_filled().into_iter().map(judge).collect();
        let marks = RefCell::new(Vec::new());
        let absorb = |output: &[u8]| {
            marks.borrow_mut().extend(decode::<Vec<(BlockId, ByteBuf)>>(output)?);
            Ok(())
        };
        session.scheduler.compute_all(tasks, scope.priority, &absorb).await?;
        hand_to_owners(session, scope, &stored, marks.into_inner()).await?;
    }
    session.marks.finish(&stored, question);
    Ok(stored)
}

/// The sorted hashes of the matches' keys, unless they are many. They spare `related` an entry for
/// every other record.
async fn few_keys(
    session: &Session,
    scope: &Scope,
    selection: &Selection,
    relate: &Relate,
) -> Result<Option<Vec<u64>>> {
    let grouping = Grouping { keys: relate.keys.clone(), aggregates: vec![Aggregation::count()] };
    // Many groups are of no use here, so no partition of them is collected.
    let pass = Pass { partitions: 0..0, ..session.whole_pass() };
    let job = Aggregate { selection: selection.clone(), grouping, pass };
    let groups = session.run(job, scope.blocks(), scope.priority).await?;
    if groups.packed.is_used() {
        return Ok(None);
    }
    let mut hashes: Vec<u64> = groups.keys().map(|key| hash_of(key, 0)).collect();
    hashes.sort_unstable();
    Ok(Some(hashes))
}

async fn hand_to_owners(
    session: &Session,
    scope: &Scope,
    stored: &Stored,
    marks: Vec<(BlockId, ByteBuf)>,
) -> Result<()> {
    let mut by_worker = vec![Vec::new(); session.scheduler.host.workers()];
    for (block, piece) in marks {
        if let Some(info) = scope.snapshot.block(block) {
            by_worker[info.worker].push((block, piece));
        }
    }
    for (worker, marks) in by_worker.into_iter().enumerate() {
        let request = Request::KeepMarks(stored.clone(), marks);
        session.scheduler.call::<()>(worker, &request, None).await?;
    }
    Ok(())
}
