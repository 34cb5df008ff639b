//! The timeline's latency lane. Operations that would be drawn in one place become one mark, so a million draw like a few.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::kubernetes::operation::Aspect;
use super::kubernetes::phases::Phase;
use crate::engine::base::RecordId;
use crate::engine::base::time::{Duration, Span};
use crate::engine::index::{Attempt, Block, Job};
use crate::engine::query::{Batch, Expr, Field, Selection};

pub const COLUMNS: u16 = 360;

#[derive(Clone, Serialize, Deserialize)]
pub struct Plot {
    pub selection: Selection,
    pub span: Span,
}

/// The longest of the operations that end in one column with about one duration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    pub count: u64,
    pub duration: Duration,
    pub id: RecordId,
}

/// By column, by the logarithm of the duration, and by phase.
pub type Marks = FxHashMap<(u16, u16, Phase), Mark>;

/// Two rows to each doubling.
#[inline]
fn row(duration: Duration) -> u16 {
    ((duration.as_nanos() as f32).to_bits() >> 22) as u16
}

#[inline]
fn absorb(marks: &mut Marks, place: (u16, u16, Phase), new: Mark) {
    let mark = marks.entry(place).or_insert(Mark { count: 0, ..new });
    mark.count += new.count;
    if new.duration > mark.duration || (new.duration == mark.duration && new.id < mark.id) {
        (mark.duration, mark.id) = (new.duration, new.id);
    }
}

impl Job for Plot {
    type Output = Marks;

    fn run(&self, block: &Block, _: &[u32]) -> Attempt<Marks> {
        let selected = self.selection.of(block)?;
        let mut marks = Marks::default();
        if selected.is_empty() {
            return Ok(marks);
        }
        let from_etcd = block.layout.format == "etcd";
        let column = (!from_etcd && block.index.summary.traces > 0)
            .then(|| Batch::Block(block).values(&Expr::Field(Field::named(Aspect::Phase.name()))))
            .transpose()?;
        let phases = column.as_ref().and_then(|values| {
            values.by_code(|value| {
                Phase::ALL.into_iter().find(|phase| phase.name() == value.to_text())
            })
        });
        for at in selected.iter() {
            let duration = block.index.duration(at).filter(|duration| duration.is_positive());
            let Some((duration, time)) = duration.zip(block.index.time(at)) else {
                continue;
            };
            let traced = column
                .as_ref()
                .zip(phases.as_ref())
                .and_then(|(values, phases)| phases[values.code(at) as usize]);
            let phase = traced.unwrap_or(if from_etcd { Phase::Etcd } else { Phase::Other });
            // An operation may end after the span does.
            let x = (self.span.fraction_of(time).min(1.0) * f64::from(COLUMNS)) as u16;
            absorb(
                &mut marks,
                (x, row(duration), phase),
                Mark { count: 1, duration, id: block.id(at) },
            );
        }
        Ok(marks)
    }

    fn merge(&self, into: &mut Marks, part: Marks) {
        part.into_iter().for_each(|(place, mark)| absorb(into, place, mark));
    }
}
