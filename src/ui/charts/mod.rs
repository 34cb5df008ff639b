//! A grouped result, drawn as what it is and also as a table; and the charts that are pinned.

mod bins;
mod frame;
mod heatmap;
mod over_time;
mod pinned;
mod ranked;
mod result;
mod rows;
mod series;
pub mod svg;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use yew::prelude::*;

use self::over_time::OverTime;
pub use self::pinned::PinnedCharts;
pub use self::result::GroupedResult;
use super::app::{App, use_app, use_zone};
use super::hooks::{Outcome, Size, use_size, use_work};
use super::labels::{SourceLabels, use_source_labels};
use super::providers::use_scope;
use super::state::Action;
use crate::engine::base::time::Zone;
use crate::engine::base::value::Value;
use crate::engine::query::{Expr, Query, Table};

pub const SMALL_HEIGHT: f64 = 110.0;
/// A chart is drawn this wide until it has been measured.
const LEAST_WIDTH: f64 = 160.0;

/// What every kind of chart is drawn from.
#[derive(Clone, PartialEq)]
struct ChartData {
    app: App,
    table: Rc<Table>,
    zone: Zone,
    labels: Rc<SourceLabels>,
}

impl ChartData {
    /// What a click on a mark does: it shows the records of its `rows`, if those are groups of
    /// records.
    fn drill(&self, rows: Vec<usize>) -> Option<Callback<MouseEvent>> {
        self.table.counted.as_ref()?;
        let Self { app, table, .. } = self.clone();
        Some(Callback::from(move |_| {
            let rows: Vec<&[Value]> = rows.iter().map(|row| &table.rows[*row][..]).collect();
            if let Some(search) = table.records_of(&rows) {
                app.dispatch(Action::Show(search));
            }
        }))
    }

    fn cell_text(&self, row: usize, column: usize) -> String {
        self.labels.cell(&self.table.headings[column], &self.table.rows[row][column], self.zone)
    }
}

/// The keys come first, so this is also the column of the first aggregate.
fn key_count(table: &Table) -> usize {
    table.headings.iter().take_while(|heading| heading.key.is_some()).count()
}

/// The table of `query` within the page's scope.
#[hook]
pub fn use_table(query: String) -> Outcome<Table> {
    let session = use_app().session();
    let scope = use_scope();
    use_work((scope, query), |(scope, query)| async move {
        session.table_of_any_size(&scope, &Query::parse(&query)?).await
    })
}

#[derive(Properties, PartialEq)]
pub struct ChartProps {
    pub table: Rc<Table>,
    pub height: f64,
}

/// The kind of chart follows from the table's keys.
#[component]
pub fn Chart(ChartProps { table, height }: &ChartProps) -> Html {
    let data = ChartData {
        app: use_app(),
        table: table.clone(),
        zone: use_zone(),
        labels: use_source_labels(),
    };
    let node = use_node_ref();
    let size = Size { width: use_size(&node).width.max(LEAST_WIDTH), height: *height };
    let keys: Vec<&Expr> =
        table.headings.iter().map_while(|heading| heading.key.as_ref()).collect();
    let chart = match keys[..] {
        _ if table.rows.is_empty() => html! { <span class="dim">{ "No records match." }</span> },
        _ if keys.len() == table.headings.len() => Html::default(),
        [Expr::Bucket(..), ..] | [Expr::Bin(..)] if table.packed.is_some() => {
            html! { <span class="dim">{ "There are too many rows to chart." }</span> }
        }
        [] => ranked::figures(&data),
        [Expr::Bucket(_, step), Expr::Bin(..)] => heatmap::draw(&data, *step, size),
        [Expr::Bucket(_, step), ..] => html! { <OverTime {data} step={*step} {size} /> },
        [Expr::Bin(..)] => ranked::histogram(&data, size),
        _ => ranked::bars(&data, size),
    };
    html! { <div class="chart" ref={node}>{ chart }</div> }
}
