//! From a query to its view, its table, its timeline and its warnings.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::snapshot::BlockInfo;
use super::{Priority, Session, Snapshot, View};
use crate::engine::index::UNTIMED;
use crate::engine::jobs::{Aggregate, Buckets, HasField, Levels, Matches, Select, Volume};
use crate::engine::query::{Counted, Field, Filter, Query, Reach, Selection, Sort, Stage, Table, complete};
use crate::engine::time::{Span, round_step};
use crate::engine::{Error, Result, SourceId};

/// How many buckets `timechart` makes when it is not told their length.
const AUTOMATIC_BUCKETS: i64 = 120;

/// The records that a query is asked about.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scope {
    pub snapshot: Rc<Snapshot>,
    pub hidden: BTreeSet<SourceId>,
    pub range: Option<Span>,
    pub reach: Reach,
    pub priority: Priority,
}

impl Scope {
    pub fn all(snapshot: Rc<Snapshot>) -> Self {
        Self { snapshot, ..Self::default() }
    }

    pub fn blocks(&self) -> impl Iterator<Item = &BlockInfo> {
        let in_range = |block: &BlockInfo| match (self.range, self.reach) {
            (None, _) | (_, Reach::Outside) => true,
            (Some(range), Reach::Inside) => range.touches(block.span),
            (Some(range), Reach::Overlapping) => {
                range.touches(block.span.union(Span::ending(block.span.start, block.longest_duration)))
            }
        };
        self.snapshot.blocks.iter().filter(move |block| !self.hidden.contains(&block.place.source) && in_range(block))
    }

    /// The span of the sources that are shown, whatever the range.
    pub fn whole_span(&self) -> Option<Span> {
        self.snapshot.span(|source| !self.hidden.contains(&source))
    }

    /// The range or, without one, the span of the records.
    pub fn span(&self) -> Option<Span> {
        let records = self.whole_span();
        let Some(range) = self.range.filter(|_| self.reach != Reach::Outside) else { return records };
        // An address may leave one end open, or have the two the wrong way round.
        let start = if range.start == i64::MIN { records?.start } else { range.start };
        let end = if range.end >= UNTIMED { records?.end } else { range.end };
        Some(Span::new(start, end.max(start.saturating_add(1))))
    }
}

impl Session {
    /// Which records the stages before any grouping leave, and in what order.
    pub async fn select(&self, scope: &Scope, query: &Query) -> Result<Select> {
        if query.uses_patterns {
            self.prepare_patterns(scope).await?;
        }
        let mut select = Select {
            selection: Selection { range: scope.range, reach: scope.reach, ..Selection::default() },
            sort: Sort::default(),
        };
        for stage in query.split().0 {
            let narrower = match stage {
                Stage::Where(filter) => filter.clone(),
                Stage::Head(0) => Filter::Or(Vec::new()),
                Stage::Head(count) => {
                    let last = self
                        .view_of(scope, select.clone(), &|_, _| ())
                        .await?
                        .hits(self, count - 1..*count)
                        .await?
                        .pop();
                    last.map_or_else(Filter::default, |last| Filter::Until(select.sort.clone(), last.key))
                }
                Stage::Sort(sort) => {
                    select.sort.0.splice(0..0, sort.0.iter().cloned());
                    continue;
                }
                Stage::Group(_) => break,
            };
            select.selection.filter = Filter::all(vec![select.selection.filter, narrower]);
        }
        Ok(select)
    }

    /// `partial` sees the matches so far, and the share of the work that is done.
    pub async fn view_of(&self, scope: &Scope, select: Select, partial: &dyn Fn(&Matches, f64)) -> Result<View> {
        let work = scope.blocks().map(|block| (block, Vec::new())).collect();
        let chunks = self.run_on(select.clone(), work, scope.priority, partial).await?;
        Ok(View::new(scope.snapshot.clone(), select, chunks))
    }

    pub async fn view(&self, scope: &Scope, query: &Query) -> Result<View> {
        self.view_of(scope, self.select(scope, query).await?, &|_, _| ()).await
    }

    /// The result of a query that groups.
    pub async fn table(&self, scope: &Scope, query: &Query) -> Result<Table> {
        let [Stage::Group(grouping), later @ ..] = query.split().1 else { return Ok(Table::default()) };
        let mut grouping = grouping.clone();
        if let Some(Field::Bucket(_, step @ 0)) = grouping.keys.first_mut().map(|key| &mut key.field) {
            *step = round_step(scope.span().map_or(0, Span::length), AUTOMATIC_BUCKETS);
        }
        let job = Aggregate { selection: self.select(scope, query).await?.selection, grouping: grouping.clone() };
        let groups = self.run(job, scope.blocks(), scope.priority).await?;
        let has_untimed = groups.ungrouped > 0 && scope.blocks().any(|block| block.untimed > 0);
        let counted = Some(Counted { query: query.ungrouped(), range: scope.range, has_untimed });
        let table = Table { counted, ..Table::new(&grouping, groups)? };
        Ok(later.iter().try_fold(table, Table::apply)?.project(query.columns.as_deref().unwrap_or_default()))
    }

    pub async fn volume(&self, scope: &Scope, selection: Selection, buckets: Buckets) -> Result<Levels> {
        let mut levels = self.run(Volume { selection, buckets }, scope.blocks(), scope.priority).await?;
        levels.by_bucket.resize(buckets.count, Default::default());
        Ok(levels)
    }

    /// One warning for each field that the query names and no record has.
    pub async fn warnings(&self, snapshot: &Rc<Snapshot>, query: &Query) -> Result<Vec<Error>> {
        let mut warnings = Vec::new();
        for (name, span) in query.mentions.iter().filter(|_| !snapshot.blocks.is_empty()) {
            if !self.run(HasField(Field::Own(name.clone())), &snapshot.blocks, Priority::Urgent).await? {
                let everything = self.view(&Scope::all(snapshot.clone()), &Query::default()).await?;
                let census = self.census(&everything, &[], Priority::Urgent).await?;
                let known = census.fields.keys().map(String::as_str).chain(Field::BUILT_IN.map(|(name, _)| name));
                let advice = complete::nearest(name, known).map_or_else(
                    || "To search for it as text, put it in quotes.".to_owned(),
                    |near| format!("Did you mean `{near}`?"),
                );
                warnings.push(Error::at(span.clone(), format!("No record has a field `{name}`. {advice}")));
            }
        }
        Ok(warnings)
    }
}
