//! The records that a question is asked about.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::{BlockInfo, Priority, Snapshot};
use crate::engine::analysis::findings::Finding;
use crate::engine::base::SourceId;
use crate::engine::base::time::{Instant, NANOSECOND, Span};
use crate::engine::index::UNTIMED;
use crate::engine::query::Reach;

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

    /// What stays the same while its files only grow.
    pub fn edition(&self) -> impl PartialEq + Clone + use<> {
        let Self { snapshot, hidden, range, reach, .. } = self;
        (snapshot.edition, snapshot.complete, hidden.clone(), *range, *reach)
    }

    /// The blocks that may hold its records.
    pub fn blocks(&self) -> impl Iterator<Item = &BlockInfo> {
        let is_shown = |block: &&BlockInfo| !self.hidden.contains(&block.place.source);
        self.snapshot.blocks.iter().filter(is_shown).filter(|block| self.reaches(block))
    }

    fn reaches(&self, block: &BlockInfo) -> bool {
        let Some(range) = self.range else { return true };
        match self.reach {
            Reach::Outside => true,
            Reach::Inside => range.touches(block.span),
            Reach::Overlapping => {
                let Span { start, end } = block.span;
                let reach = block.longest_duration;
                range.touches(Span::new(start - reach, end + reach))
            }
        }
    }

    pub fn holds(&self, finding: &Finding) -> bool {
        let mut sources = finding.evidence.iter().map(|evidence| evidence.pointer.id.source);
        let is_shown = sources.any(|source| !self.hidden.contains(&source));
        let is_outside = self.reach == Reach::Outside;
        is_shown && self.range.is_none_or(|range| range.touches(finding.span) != is_outside)
    }

    /// The span of the sources that are shown, whatever the range.
    pub fn whole_span(&self) -> Option<Span> {
        self.snapshot.span(|source| !self.hidden.contains(&source))
    }

    /// The range or, without one, the span of the records.
    pub fn span(&self) -> Option<Span> {
        let records = self.whole_span();
        let Some(range) = self.range.filter(|_| self.reach != Reach::Outside) else {
            return records;
        };
        // An address may leave one end open, or have the two the wrong way round.
        let start = if range.start == Instant::MIN { records?.start } else { range.start };
        let end = if range.end >= UNTIMED { records?.end } else { range.end };
        Some(Span::new(start, end.max(start + NANOSECOND)))
    }
}
