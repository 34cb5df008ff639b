//! Tables whose rows are spans: they have columns for a span's id and for its parent's.

use serde::{Deserialize, Serialize};

use super::TableFormat;
use super::columns::TableSample;
use crate::engine::base::level::Level;
use crate::engine::base::time::{Duration, MICROSECOND, MILLISECOND, NANOSECOND, Stamp, TimeIs};
use crate::engine::base::units;
use crate::engine::format::Header;
use crate::engine::format::span::{self, SpanField};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SpanColumns {
    end: Option<usize>,
    status: Option<usize>,
}

/// Gives the columns of `table` the roles that they have in a table of spans, if it is one.
pub fn detect(sample: &TableSample, table: &mut TableFormat) {
    let column =
        |field| table.columns.iter().position(|name| SpanField::named(name) == Some(field));
    let is_time = |column: &usize| sample.mostly(*column, |cell| Stamp::from_value(cell).is_some());
    let end = column(SpanField::End).filter(is_time);
    let has_ids = column(SpanField::Id).is_some() && column(SpanField::Parent).is_some();
    if !has_ids || (end.is_none() && table.duration.is_none()) {
        return;
    }
    let start = column(SpanField::Start).filter(is_time);
    let name = table.columns.iter().position(|name| name.eq_ignore_ascii_case("name"));
    table.message = column(SpanField::Operation).or(name).or(table.message);
    table.spans = Some(SpanColumns { end, status: column(SpanField::Status) });
    table.time_is = TimeIs::Start;
    if start.is_some() {
        table.time = start;
        table.date = None;
    }
}

/// Tracers count a span's duration in the unit in which they count its start from 1970.
fn unit_of_epoch(start: &str) -> Option<Duration> {
    match start.bytes().take_while(u8::is_ascii_digit).count() {
        13 => Some(MILLISECOND),
        16 => Some(MICROSECOND),
        19 => Some(NANOSECOND),
        _ => None,
    }
}

impl SpanColumns {
    /// Adds the duration and the level, where no column states them as a log would.
    pub(super) fn complete(&self, table: &TableFormat, row: &str, header: &mut Header) {
        let cell = |column: Option<usize>| Some(table.cells(row).nth(column?)?.inside());
        let Some(start) = header.stamp else { return };
        header.duration = header
            .duration
            .or_else(|| span::time_until(start, cell(self.end)?))
            .or_else(|| units::scaled(cell(table.duration)?, unit_of_epoch(cell(table.time)?)?));
        if cell(self.status).is_some_and(span::is_failure) {
            header.level = Some(Level::Error);
        }
        header.level = header.level.or(Some(Level::Info));
    }
}
