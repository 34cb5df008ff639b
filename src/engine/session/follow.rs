//! Writing the matches of a query as the records arrive, and keeping none.

use std::collections::BTreeMap;

use super::export::{CONTEXT_RULE, Sink, job_for};
use super::{Scope, Session};
use crate::engine::base::time::Instant;
use crate::engine::base::{Error, RecordId, Result, SourceId};
use crate::engine::index::Status;
use crate::engine::input::{Feed, Stored};
use crate::engine::output::Shape;
use crate::engine::query::{Action, Query, Stage};

pub struct Follower {
    query: Query,
    shape: Shape,
    /// How far the query's context reaches.
    context: u64,
    rows_left: u64,
    /// The number of the last record that was written, for each source.
    written: BTreeMap<SourceId, u64>,
    previous: Option<RecordId>,
}

impl Follower {
    /// An error names the part of the query that needs the end of the input.
    pub fn new(mut query: Query, shape: Shape, limit: Option<u64>) -> Result<Self> {
        let mut rows_left = limit.unwrap_or(u64::MAX);
        while let Some(&Stage::Head(count)) = query.stages.last() {
            rows_left = rows_left.min(count);
            query.stages.pop();
        }
        if let Some(part) = part_that_needs_the_end(&query) {
            return Err(Error::new(format!(
                "{part} needs the end of the input, so it cannot follow a log. Leave it out, or \
                 run the query without --follow."
            )));
        }
        let mut context = 0_u64;
        for stage in &query.stages {
            if let Stage::Context { records, .. } = stage {
                context = context.saturating_add(*records);
            }
        }
        Ok(Self { query, shape, context, rows_left, written: BTreeMap::new(), previous: None })
    }

    /// What comes before the first row.
    pub fn opening(&self) -> String {
        let names: Vec<&str> = self.query.columns.iter().flatten().map(|it| &*it.name).collect();
        self.shape.opening(0, &names)
    }

    pub fn is_done(&self) -> bool {
        self.rows_left == 0
    }

    /// Adds `block` to the source `id`, and writes the rows that this brings.
    pub async fn write(
        &mut self,
        session: &Session,
        id: SourceId,
        (feed, block): (&Feed, Stored),
        modified: Instant,
        sink: &mut Sink<'_>,
    ) -> Result<()> {
        session.loader.append(id, feed, block, modified, self.context).await;
        let snapshot = session.snapshot();
        if let Some(Status::Failed(message)) = snapshot.source(id).map(|source| &source.status) {
            return Err(Error::new(message));
        }
        let others = snapshot.sources.iter().map(|source| source.id).filter(|other| *other != id);
        let scope = Scope { hidden: others.collect(), ..Scope::all(snapshot) };

        let view = session.view(&scope, &self.query).await?;
        let written = self.written.entry(id).or_default();
        let mut hits = view.hits(session, 0..view.total).await?;
        hits.retain(|hit| hit.key.id.record > *written);
        hits.sort_by_key(|hit| hit.key.id.record);
        hits.truncate(self.rows_left.try_into().unwrap_or(usize::MAX));
        self.rows_left -= hits.len() as u64;

        let job = job_for(&self.query, &view, self.shape);
        let has_rules = job.has_rules();
        let (_, after_row) = self.shape.separators();
        let mut text = String::new();
        for (record, row) in view.read(session, &hits, job, |(record, _)| *record).await? {
            let starts_group = self.previous.is_some_and(|before| !before.adjoins(record));
            if has_rules && starts_group {
                text += CONTEXT_RULE;
                text += "\n";
            }
            text += &row;
            text += after_row;
            self.previous = Some(record);
            *written = record.record;
        }
        sink(&text)
    }
}

fn part_that_needs_the_end(query: &Query) -> Option<&'static str> {
    if query.uses_patterns {
        return Some("The field pattern");
    }
    query.stages.iter().find_map(|stage| match stage {
        Stage::Where(_) | Stage::Eval(_) | Stage::Context { .. } => None,
        Stage::Sort(_) => Some("sort"),
        Stage::Head(_) => Some("A head that is not the last stage"),
        Stage::Group(_) => Some("Grouping with stats, top or timechart"),
        Stage::Relate(relate) => Some(match relate.action {
            Action::Dedup => "dedup",
            Action::Related => "related",
            Action::Delta(_) => "delta",
        }),
    })
}
