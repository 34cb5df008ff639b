//! Running a query that groups. The session merges a few groups itself, and has the workers merge
//! many.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use super::{Scope, Session};
use crate::engine::base::time::{Duration, Span, round_step};
use crate::engine::base::units::{format_bytes, format_count};
use crate::engine::base::value::Value;
use crate::engine::base::{Error, Result, limits};
use crate::engine::protocol::decode;
use crate::engine::query::jobs::Aggregate;
use crate::engine::query::packed_rows::{MergeGroups, Merged, PackedRows, PartitionPlan};
use crate::engine::query::partitions::Pass;
use crate::engine::query::{Counted, Expr, Grouping, Groups, Named, Query, Stage, Table};

/// How many buckets `timechart` makes when it is not told their length.
const AUTOMATIC_BUCKETS: i64 = 120;
/// So many rows of a table that stays packed are unpacked at once, for its first screen.
const FIRST_ROWS: u64 = 200;
const ADVICE: &str = "Narrow the filter or the time range, or use a field with fewer values.";

/// A table, and the stages that are yet to be applied to it.
struct Unfinished<'q> {
    table: Table,
    /// Its rows, if the workers made them.
    packed: Option<PackedRows>,
    stages: &'q [Stage],
}

impl Session {
    /// The result of a query that groups, with all its rows at hand.
    pub async fn table(&self, scope: &Scope, query: &Query) -> Result<Table> {
        let table = self.table_of_any_size(scope, query).await?;
        if table.packed.is_some() {
            let limit = format_count(limits::UNPACKED_ROWS);
            return Err(Error::new(format!("There are more than {limit} groups. {ADVICE}")));
        }
        Ok(table)
    }

    /// The result of a query that groups. [`Self::table_rows`] gives the rows that it lacks.
    pub async fn table_of_any_size(&self, scope: &Scope, query: &Query) -> Result<Table> {
        let [first, later @ ..] = query.split().1 else { return Ok(Table::default()) };
        let select = self.select(scope, query).await?;
        let Stage::Group(mut grouping) = first.bound(&select.deltas) else {
            return Ok(Table::default());
        };
        choose_bucket_length(&mut grouping, scope);
        let job = Aggregate { selection: select.selection, grouping, pass: self.whole_pass() };
        let groups = self.run(job.clone(), scope.blocks(), scope.priority).await?;

        // Groups that were cut short by the budget have not counted all that lack a key.
        let has_ungrouped = groups.ungrouped > 0 || groups.packed.exceeds(job.pass.budget);
        let has_untimed = has_ungrouped && scope.blocks().any(|block| block.untimed > 0);
        let mut unfinished = if groups.packed.is_used() {
            self.merge_in_workers(scope, job, groups, later).await?
        } else {
            Unfinished { table: Table::new(&job.grouping, groups)?, packed: None, stages: later }
        };
        if !later.iter().any(|stage| matches!(stage, Stage::Group(_))) {
            let counted = Counted { query: query.ungrouped(), range: scope.range, has_untimed };
            unfinished.table.counted = Some(counted);
        }
        let mut table =
            self.finish(unfinished, query.columns.as_deref().unwrap_or_default()).await?;
        table.notes = [self.notes(scope, query).await?, table.notes].concat();
        Ok(table)
    }

    /// Those of `rows` that the table has.
    pub async fn table_rows(&self, table: &Table, rows: Range<u64>) -> Result<Vec<Vec<Value>>> {
        let at_hand = table.rows.len() as u64;
        match &table.packed {
            Some(packed) if rows.end > at_hand => self.scheduler.compute(packed.read(rows)).await,
            _ => {
                let rows = rows.start.min(at_hand) as usize..rows.end.min(at_hand) as usize;
                Ok(table.rows[rows].to_vec())
            }
        }
    }

    pub(super) fn whole_pass(&self) -> Pass {
        Pass::whole(self.loader.options.group_budget)
    }

    /// `groups` are what `job` gave.
    async fn merge_in_workers<'q>(
        &self,
        scope: &Scope,
        mut job: Aggregate,
        mut groups: Groups,
        later: &'q [Stage],
    ) -> Result<Unfinished<'q>> {
        let (mut plan, mut stages) = PartitionPlan::new(&job.grouping, later);
        let mut merged = Merged::default();
        let mut notes = Vec::new();
        let mut passes = Vec::new();
        loop {
            if groups.packed.exceeds(job.pass.budget) {
                passes.extend(smaller_passes(&job.pass)?);
            } else {
                // Every pass sees all the records, and so has the same notes.
                notes = groups.notes(&job.grouping);
                self.merge_pass(scope, &plan, &job.pass, &mut groups, &mut merged).await?;
            }
            let Some(pass) = passes.pop() else { break };
            job.pass = pass;
            groups = self.run(job.clone(), scope.blocks(), scope.priority).await?;
        }
        notes.extend(plan.notes(&merged));

        while let Some(regrouping) = plan.regrouping.take() {
            let mut groups = std::mem::take(&mut merged).groups;
            if !groups.packed.is_used() {
                let mut table = Table::new(&regrouping, groups)?;
                table.notes = [notes, table.notes].concat();
                return Ok(Unfinished { table, packed: None, stages });
            }
            (plan, stages) = PartitionPlan::new(&regrouping, stages);
            notes.extend(groups.notes(&regrouping));
            self.merge_pass(scope, &plan, &self.whole_pass(), &mut groups, &mut merged).await?;
            notes.extend(plan.notes(&merged));
        }
        let (table, packed) = merged.finish(&plan);
        Ok(Unfinished { table: Table { notes, ..table }, packed: Some(packed), stages })
    }

    /// Has the workers merge each partition of `groups`, and adds the results to `merged`.
    async fn merge_pass(
        &self,
        scope: &Scope,
        plan: &PartitionPlan,
        pass: &Pass,
        groups: &mut Groups,
        merged: &mut Merged,
    ) -> Result<()> {
        if let Some(error) = groups.stopped.take() {
            return Err(error);
        }
        groups.pack(pass);
        let whole = self.whole_pass();
        let task = |pieces| MergeGroups { plan: plan.clone(), pieces, pass: whole.clone() }.into();
        let tasks =
            std::mem::take(&mut groups.packed).into_filled().into_iter().map(task).collect();
        let merged = RefCell::new(merged);
        let absorb = |output: &[u8]| {
            let mut merged = merged.borrow_mut();
            merged.add(decode::<Result<Merged>>(output)??, &whole);
            if merged.bytes() > limits::TABLE_BYTES {
                let limit = format_bytes(limits::TABLE_BYTES as u64);
                return Err(Error::new(format!(
                    "The result's rows take more than {limit}. Keep fewer with `where` or `head`."
                )));
            }
            Ok(())
        };
        self.scheduler.compute_all(tasks, scope.priority, &absorb).await
    }

    async fn finish(&self, unfinished: Unfinished<'_>, columns: &[Named]) -> Result<Table> {
        let Unfinished { mut table, packed, stages } = unfinished;
        match packed {
            Some(packed) if packed.total <= limits::UNPACKED_ROWS => {
                table.rows = self.scheduler.compute(packed.read(0..packed.total)).await?;
            }
            Some(mut packed) if stages.is_empty() => {
                table.rows = self.scheduler.compute(packed.read(0..FIRST_ROWS)).await?;
                packed.columns = columns.to_vec();
                table.packed = Some(Rc::new(packed));
            }
            Some(_) => {
                return Err(Error::new(format!(
                    "After a grouping, `delta`, `dedup` and whatever follows `head` take at most {} \
                     rows. Keep fewer with `where` or `head`.",
                    format_count(limits::UNPACKED_ROWS)
                )));
            }
            None => {}
        }
        for stage in stages {
            table = table.apply(stage)?;
        }
        Ok(table.project(columns))
    }
}

/// What takes the place of a pass that did not fit the budget.
pub(super) fn smaller_passes(pass: &Pass) -> Result<[Pass; 2]> {
    pass.halves().ok_or_else(|| {
        let limit = format_bytes(pass.budget.packed_bytes as u64);
        Error::new(format!("Records that must be compared take more than {limit}. {ADVICE}"))
    })
}

fn choose_bucket_length(grouping: &mut Grouping, scope: &Scope) {
    if let Some(key) = grouping.keys.first_mut()
        && let Expr::Bucket(_, step @ Duration::ZERO) = &mut key.expr
    {
        let length = scope.span().map_or(Duration::ZERO, Span::length);
        *step = round_step(length, AUTOMATIC_BUCKETS);
    }
}
