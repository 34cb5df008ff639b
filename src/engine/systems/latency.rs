//! The timeline's latency lane. Operations that would be drawn in one place become one mark, so a
//! million draw like a few.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::kubernetes::operation::Aspect;
use super::kubernetes::phases::Phase;
use crate::engine::base::RecordId;
use crate::engine::base::time::{Duration, Span, TimeIs};
use crate::engine::index::{Attempt, Block, Job};
use crate::engine::query::{Field, FoldedTime, Selection};

/// A few pixels each, on a usual screen.
const COLUMNS: f64 = 360.0;

#[derive(Clone, Serialize, Deserialize)]
pub struct Plot {
    pub selection: Selection,
    pub scale: FoldedTime,
}

/// Operations that end in one column, with about one duration and the same longest phase.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PlotCell {
    column: u16,
    row: u16,
    pub phase: Phase,
}

/// The longest of the operations in a cell, and of equals the earliest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    pub count: u64,
    pub duration: Duration,
    pub time_is: TimeIs,
    pub id: RecordId,
}

impl Mark {
    pub fn operation(&self) -> Span {
        self.time_is.operation(self.id.time, self.duration)
    }
}

pub type Marks = FxHashMap<PlotCell, Mark>;

/// Two rows to each doubling: a float's exponent, and the first bit of its fraction.
#[inline]
fn row(duration: Duration) -> u16 {
    const OTHER_FRACTION_BITS: u32 = f32::MANTISSA_DIGITS - 2;
    ((duration.as_nanos() as f32).to_bits() >> OTHER_FRACTION_BITS) as u16
}

#[inline]
fn add(marks: &mut Marks, cell: PlotCell, new: Mark) {
    let mark = marks.entry(cell).or_insert(Mark { count: 0, ..new });
    mark.count += new.count;
    if (new.duration, Reverse(new.id)) > (mark.duration, Reverse(mark.id)) {
        *mark = Mark { count: mark.count, ..new };
    }
}

/// What tells the longest phase of each record of `block`.
fn phases(block: &Block) -> Attempt<impl Fn(usize) -> Phase + use<>> {
    let is_etcd = block.layout.format == "etcd";
    let untraced = if is_etcd { Phase::Etcd } else { Phase::Other };
    let mut column = None;
    let mut by_code = Vec::new();
    if !is_etcd && block.index.summary.traces > 0 {
        let names = Field::named(Aspect::Phase.name()).column(block)?;
        for code in 0..names.codes() {
            let name = names.raw(code).map_or("", |name| name.text);
            by_code.push(Phase::ALL.into_iter().find(|phase| phase.name() == name));
        }
        column = Some(names);
    }
    Ok(move |at| column.as_ref().and_then(|names| by_code[names.code(at)]).unwrap_or(untraced))
}

impl Job for Plot {
    type Output = Marks;

    fn run(&self, block: &Block, _: &[u32]) -> Attempt<Marks> {
        let selected = self.selection.of(block)?;
        let mut marks = Marks::default();
        if selected.is_empty() {
            return Ok(marks);
        }
        let phase_of = phases(block)?;
        for at in selected.iter() {
            if let Some(duration) = block.index.duration(at)
                && duration.is_positive()
                && block.index.time(at).is_some()
            {
                let time_is = block.index.time_is(at);
                let mark = Mark { count: 1, duration, time_is, id: block.id(at) };
                let column = (self.scale.fraction_of(mark.operation().end) * COLUMNS) as u16;
                let cell = PlotCell { column, row: row(duration), phase: phase_of(at) };
                add(&mut marks, cell, mark);
            }
        }
        Ok(marks)
    }

    fn merge(&self, into: &mut Marks, part: Marks) {
        for (cell, mark) in part {
            add(into, cell, mark);
        }
    }

    fn is_repeated(&self) -> bool {
        self.selection.is_open_ended()
    }
}
