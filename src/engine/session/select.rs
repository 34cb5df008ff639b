//! Running the stages that work on records. Each turns into a filter that a block can apply alone.

use super::{Scope, Session, analysis, marks};
use crate::engine::base::Result;
use crate::engine::query::jobs::{FindEdges, Near, Select};
use crate::engine::query::{Action, Filter, Query, Relate, Selection, Stage};

impl Session {
    /// Which records the stages before any grouping leave, and in what order.
    pub async fn select(&self, scope: &Scope, query: &Query) -> Result<Select> {
        Ok(self.select_by_stage(scope, query).await?.pop().unwrap_or_default())
    }

    /// What reaches each of the stages before any grouping, and then what they leave.
    async fn select_by_stage(&self, scope: &Scope, query: &Query) -> Result<Vec<Select>> {
        if query.uses_patterns {
            analysis::prepare_patterns(self, scope).await?;
        }
        let selection =
            Selection { range: scope.range, reach: scope.reach, ..Selection::default() };
        let mut select = Select { selection, ..Select::default() };
        let mut selects = Vec::new();
        for stage in query.split().0 {
            selects.push(select.clone());
            match stage.bound(&select.deltas) {
                Stage::Where(filter) => select.narrow(filter),
                Stage::Head(count) => select.narrow(self.head(scope, &select, count).await?),
                Stage::Sort(sort) => select.sort = sort.then_by(&select.sort),
                Stage::Relate(relate) => self.relate(scope, &mut select, relate).await?,
                Stage::Context { records, around } => {
                    self.add_context(scope, &mut select, records, around).await?;
                }
                Stage::Eval(_) | Stage::Group(_) => {}
            }
        }
        selects.push(select);
        Ok(selects)
    }

    /// A filter for the first `count` records of `select`.
    async fn head(&self, scope: &Scope, select: &Select, count: u64) -> Result<Filter> {
        if count == 0 {
            return Ok(Filter::Or(Vec::new()));
        }
        let view = self.view_of(scope, select.clone()).await?;
        let last = view.hits(self, count - 1..count).await?.pop();
        match last {
            Some(last) => Ok(Filter::Until(select.sort.clone(), last.key)),
            None => Ok(Filter::default()),
        }
    }

    async fn relate(&self, scope: &Scope, select: &mut Select, relate: Relate) -> Result<()> {
        let stored = marks::mark(self, scope, &select.selection, &relate).await?;
        match relate.action {
            Action::Delta(_) => select.deltas.push(stored),
            Action::Dedup | Action::Related => select.selection.filter = Filter::Marked(stored),
        }
        Ok(())
    }

    async fn add_context(
        &self,
        scope: &Scope,
        select: &mut Select,
        distance: u64,
        around: Filter,
    ) -> Result<()> {
        let matches = select.selection.clone();
        select.before_context.get_or_insert_with(|| matches.clone());
        let mut near = Near { matches, around, distance, at_edges: Vec::new() };
        near.at_edges = self.run(FindEdges(near.clone()), scope.blocks(), scope.priority).await?;
        near.at_edges.sort_unstable();
        select.selection.filter = Filter::Near(Box::new(near));
        Ok(())
    }

    /// Sentences about the records that lack a value which a stage needs.
    pub async fn notes(&self, scope: &Scope, query: &Query) -> Result<Vec<String>> {
        let (stages, _) = query.split();
        let mut notes = Vec::new();
        if stages.iter().all(|stage| stage.lacking().is_none()) {
            return Ok(notes);
        }
        for (stage, select) in stages.iter().zip(self.select_by_stage(scope, query).await?) {
            let Some(lacking) = stage.bound(&select.deltas).lacking() else { continue };
            let mut select = Select { selection: select.selection, ..Select::default() };
            select.narrow(lacking);
            notes.extend(stage.note(self.view_of(scope, select).await?.total, "record"));
        }
        Ok(notes)
    }

    /// The records that the query needs, if it is to give the same answer without any others.
    pub async fn select_needed(&self, scope: &Scope, query: &Query) -> Result<Select> {
        let (stages, _) = query.split();
        let mut selects = self.select_by_stage(scope, query).await?;
        let mut last = selects.pop().unwrap_or_default();
        // What is left after a `dedup` passes it again, so alone it needs no more.
        let needs_others = |stage: &Stage| match stage {
            Stage::Relate(relate) => relate.action != Action::Dedup,
            _ => matches!(stage, Stage::Context { .. }),
        };
        if !stages.iter().any(needs_others) {
            return Ok(last);
        }
        let mut needed = vec![last.selection.filter];
        for (stage, select) in stages.iter().zip(selects) {
            if matches!(stage, Stage::Relate(_) | Stage::Context { .. }) {
                needed.push(select.selection.filter);
            }
        }
        last.selection.filter = Filter::Or(needed);
        Ok(last)
    }
}
