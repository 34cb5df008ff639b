//! Patterns and findings, which are worked out once for each state of the records.

use std::collections::BTreeMap;
use std::rc::Rc;

use futures::future::try_join_all;
use futures::lock::{Mutex, MutexGuard};

use super::{Priority, Scope, Session, Snapshot};
use crate::engine::analysis::findings::{Diagnose, Diagnosis, Witness};
use crate::engine::analysis::patterns::{Cluster, Shapes, Tallied, Tally};
use crate::engine::analysis::signals::{Collect, Scale};
use crate::engine::jobs::{Buckets, PrepareSearch};
use crate::engine::query::{Query, Selection};
use crate::engine::report::Known;
use crate::engine::shard::Request;
use crate::engine::time::round_step;
use crate::engine::units::{MILLISECOND, MINUTE, SECOND, nanos_from_millis};
use crate::engine::{Result, SourceId};

const SPARKLINE_BUCKETS: usize = 32;

/// Each holds the version of the records that it was made from.
#[derive(Default)]
pub(super) struct Memo {
    patterns: Mutex<Option<u64>>,
    diagnosis: Mutex<Option<(u64, Rc<Diagnosis>)>>,
    secrets: Mutex<()>,
}

impl Session {
    /// Gives every worker the patterns of all the records, shown or not, so that hiding a source changes none.
    pub async fn prepare_patterns(&self, scope: &Scope) -> Result<()> {
        let mut version = self.analysed.patterns.lock().await;
        if *version != Some(scope.snapshot.version) {
            *version = None;
            let shapes = self.run(Shapes, &scope.snapshot.blocks, scope.priority).await?;
            let request = Request::UsePatterns(self.compute(Cluster(shapes.into_values().collect())).await?);
            try_join_all((0..self.host.workers()).map(|worker| self.call::<()>(worker, &request, None))).await?;
            *version = Some(scope.snapshot.version);
        }
        Ok(())
    }

    /// Gives every worker the values to redact. They stay the same for as long as the guard is kept.
    pub async fn share_secrets(&self, known: &Known) -> Result<MutexGuard<'_, ()>> {
        let guard = self.analysed.secrets.lock().await;
        let request = Request::UseSecrets(known.clone());
        try_join_all((0..self.host.workers()).map(|worker| self.call::<()>(worker, &request, None))).await?;
        Ok(guard)
    }

    pub async fn patterns(&self, scope: &Scope, query: &Query) -> Result<Tallied> {
        self.prepare_patterns(scope).await?;
        let buckets = scope
            .span()
            .map(|span| Buckets::over(span, SPARKLINE_BUCKETS))
            .unwrap_or(Buckets { step: 1, ..Buckets::default() });
        self.run(
            Tally { selection: self.select(scope, query).await?.selection, buckets },
            scope.blocks(),
            scope.priority,
        )
        .await
    }

    pub async fn diagnosis(&self, snapshot: &Rc<Snapshot>, priority: Priority) -> Result<Rc<Diagnosis>> {
        let mut memo = self.analysed.diagnosis.lock().await;
        if let Some((_, diagnosis)) = memo.as_ref().filter(|(version, _)| *version == snapshot.version) {
            return Ok(diagnosis.clone());
        }
        let diagnosis =
            self.diagnose(&Scope { priority, ..Scope::all(snapshot.clone()) }, Selection::default()).await?;
        Ok(memo.insert((snapshot.version, Rc::new(diagnosis))).1.clone())
    }

    pub async fn diagnose(&self, scope: &Scope, selection: Selection) -> Result<Diagnosis> {
        let (collect, sources) = self.collector(scope, selection).await?;
        let signals = self.run(collect, scope.blocks(), scope.priority).await?;
        self.compute(Diagnose { sources, signals }).await
    }

    /// The job that gathers what findings are made from, and what they must know about each source.
    pub async fn collector(
        &self,
        scope: &Scope,
        selection: Selection,
    ) -> Result<(Collect, BTreeMap<SourceId, Witness>)> {
        let medians = self.table(scope, &Query::parse("duration>=0 | stats p50(duration) by source")?).await?.rows;
        let medians: BTreeMap<_, _> =
            medians.iter().filter_map(|row| Some((row[0].to_text(), nanos_from_millis(row[1].to_number()?)))).collect();
        let (mut scales, mut sources) = (BTreeMap::new(), BTreeMap::new());
        for source in scope.snapshot.open_sources() {
            let length = source.span.map_or(0, |span| span.length());
            let step = round_step(length, 300).clamp(5 * SECOND, MINUTE).max(length / 50_000);
            // Ten times the median, but never under a quarter of a second, and ten seconds always are slow.
            let slow = medians
                .get(&*source.name)
                .map_or(0, |median| median.saturating_mul(10))
                .clamp(250 * MILLISECOND, 10 * SECOND);
            scales.insert(source.id, Scale { slow, step });
            sources.insert(
                source.id,
                Witness {
                    name: source.name.clone(),
                    format: source.format.clone().unwrap_or_default(),
                    span: source.span,
                    step,
                },
            );
        }
        Ok((Collect { selection, scales }, sources))
    }

    /// Lets later searches skip blocks. It uses only time that nothing else wants.
    pub async fn prepare_search(&self, snapshot: &Snapshot) -> Result<()> {
        self.run(PrepareSearch, &snapshot.blocks, Priority::Idle).await
    }
}
