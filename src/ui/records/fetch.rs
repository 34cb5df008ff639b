//! Fetching the rows around those on the screen. The page holds no others.

use std::ops::Range;
use std::rc::Rc;

use futures::future::pending;
use yew::prelude::*;

use crate::engine::base::RecordId;
use crate::engine::query::jobs::{Row, Rows};
use crate::engine::query::{Field, Named};
use crate::engine::session::{View, analysis};
use crate::ui::app::{use_app, use_selector};
use crate::ui::hooks::{Outcome, use_work};
use crate::ui::providers::{Results, use_scope};

/// Rows are fetched in batches of this many, with one to spare on each side, so that scrolling
/// seldom waits.
const BATCH_ROWS: u64 = 30;
/// No cell shows more of its text.
const CELL_BYTES: usize = 2000;

/// A record, and the number of its row in the view.
pub struct NumberedRecord {
    pub number: u64,
    pub id: RecordId,
}

pub struct FetchedRows {
    pub view: Rc<View>,
    pub columns: Vec<Named>,
    first: u64,
    rows: Vec<Row>,
}

/// Comparing the rows themselves would cost more than drawing them.
impl PartialEq for FetchedRows {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl FetchedRows {
    pub fn row(&self, number: u64) -> Option<&Row> {
        let index = number.checked_sub(self.first)?;
        self.rows.get(index as usize)
    }

    /// The records of the rows with these `numbers`, or none if any is missing.
    pub fn records(&self, numbers: Range<u64>) -> Vec<NumberedRecord> {
        let mut records = Vec::new();
        for number in numbers {
            let Some(row) = self.row(number) else { return Vec::new() };
            records.push(NumberedRecord { number, id: row.id });
        }
        records
    }
}

#[hook]
pub fn use_rows(
    results: &Results,
    columns: &[Named],
    top: u64,
    screen_rows: u64,
) -> Outcome<FetchedRows> {
    let session = use_app().session();
    let scope = use_scope();
    let extracted = use_selector(|state| state.query.extracted.clone());
    let job = Rows { columns: columns.to_vec(), extracted, ..Rows::clipped_to(CELL_BYTES) };
    let first = (top / BATCH_ROWS).saturating_sub(1) * BATCH_ROWS;
    let wanted = first..first + screen_rows + 3 * BATCH_ROWS;
    use_work((results.view.clone(), wanted, job), |(view, wanted, job)| async move {
        let Some(view) = view else { return pending().await };
        if job.columns.iter().any(|column| column.expr.is(&Field::Pattern)) {
            analysis::prepare_patterns(&session, &scope).await?;
        }
        let columns = job.columns.clone();
        let rows = view.rows(&session, wanted, job).await?;
        Ok(FetchedRows { view, columns, first, rows })
    })
}
