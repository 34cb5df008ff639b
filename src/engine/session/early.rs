//! Findings that are shown while the signals of a large log are still being collected.

use std::cell::Cell;
use std::collections::BTreeMap;

use futures::StreamExt;
use futures::channel::mpsc;
use futures::future::try_join;

use super::{BlockInfo, Priority, Scope, Session, Snapshot, Work};
use crate::engine::analysis::findings::{EarlyFinding, SourceProfile};
use crate::engine::analysis::signals::Signals;
use crate::engine::base::{Result, SourceId};
use crate::engine::systems::{Collect, Glance};

/// Fewer blocks are read in a second or two, which is too short a wait to matter.
const MANY_BLOCKS: usize = 64;
/// A glance takes a worker from reading, so there is one for each such share of the work.
const SHARE_BETWEEN_GLANCES: f64 = 0.25;
/// A glance has only the gravest runs, since a copy of all would take much time and memory.
const RUNS_OF_EACH_SIGNAL: usize = 20;

/// The findings so far, and the edition of the records that they are about.
#[derive(Default)]
pub(super) struct Early {
    edition: u64,
    findings: Vec<EarlyFinding>,
}

/// What has been found in `snapshot` before its diagnosis is complete.
pub fn findings(session: &Session, snapshot: &Snapshot) -> Vec<EarlyFinding> {
    let early = session.memo.early.borrow();
    if early.edition == snapshot.edition { early.findings.clone() } else { Vec::new() }
}

/// Runs `job` on `blocks`, and keeps [`findings`] up to date meanwhile.
pub(super) async fn collect(
    session: &Session,
    scope: &Scope,
    job: Collect,
    blocks: Vec<&BlockInfo>,
    sources: &BTreeMap<SourceId, SourceProfile>,
) -> Result<Signals> {
    // Whoever asks urgently waits for the whole answer, as the command line does.
    if scope.priority == Priority::Urgent || blocks.len() < MANY_BLOCKS {
        return session.run(job, blocks, scope.priority).await;
    }

    let (sender, mut receiver) = mpsc::unbounded();
    let next_share = Cell::new(SHARE_BETWEEN_GLANCES / 2.0);
    let watch = move |signals: &Signals, share_done: f64| {
        if (next_share.get()..1.0).contains(&share_done) {
            next_share.set(share_done + SHARE_BETWEEN_GLANCES);
            sender.unbounded_send(signals.runs.gravest(RUNS_OF_EACH_SIGNAL)).ok();
        }
    };
    // It owns `watch`, so that the channel closes when the job ends.
    let collecting = async move {
        let work = blocks.into_iter().map(Work::whole).collect();
        session.run_watched(job, work, scope.priority, &watch).await
    };
    let glancing = async {
        while let Some(runs) = receiver.next().await {
            let rules = scope.snapshot.setup.rules.clone();
            let glance = Glance { sources: sources.clone(), runs, rules };
            let findings = session.scheduler.compute(glance).await?;
            session.memo.early.replace(Early { edition: scope.snapshot.edition, findings });
        }
        Ok(())
    };
    let (signals, ()) = try_join(collecting, glancing).await?;
    Ok(signals)
}
