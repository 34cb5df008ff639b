//! Where the user is within one search. Back and Forward restore it.

use std::collections::BTreeMap;

use crate::engine::base::RecordId;
use crate::engine::base::time::Instant;
use crate::engine::query::jobs::Select;
use crate::engine::systems::kubernetes::operation::{Aspect, Layer};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tab {
    Findings,
    Records,
    Patterns,
    Traces,
    Compare,
    Notes,
}

impl Tab {
    pub const ALL: [Self; 6] =
        [Self::Findings, Self::Records, Self::Patterns, Self::Traces, Self::Compare, Self::Notes];

    pub fn name(self) -> &'static str {
        match self {
            Self::Findings => "Findings",
            Self::Records => "Records",
            Self::Patterns => "Patterns",
            Self::Traces => "Traces",
            Self::Compare => "Compare",
            Self::Notes => "Notes",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|tab| tab.name() == name)
    }

    /// The tab so many places to the right, or to the left if negative. The row of tabs wraps
    /// round.
    pub fn neighbour(self, places: isize) -> Self {
        let position = Self::ALL.iter().position(|tab| *tab == self).unwrap_or(0);
        let position = (position as isize + places).rem_euclid(Self::ALL.len() as isize);
        Self::ALL[position as usize]
    }
}

/// The table's cursor. It names records, because a row's number changes with every source that is
/// added or hidden.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cursor {
    pub at: RecordId,
    /// The other end of the selected rows.
    pub from: RecordId,
}

impl Cursor {
    pub fn on(record: RecordId) -> Self {
        Self { at: record, from: record }
    }

    pub fn spans_rows(self) -> bool {
        self.at != self.from
    }
}

/// Where the cursor is asked to go.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    /// By so many rows.
    By(i64),
    /// The same, and the rows that it passes are selected.
    Extend(i64),
    NextError,
    PreviousError,
    To(RecordId),
    /// To the first record at this time or later.
    Time(Instant),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MotionRequest {
    pub motion: Motion,
    /// It tells a repeat of a motion from the one that is under way.
    pub number: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum PatternOrder {
    #[default]
    Commonest,
    Rarest,
    Newest,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RequestList {
    Slowest,
    Failed,
    Unfinished,
    Calls,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TraceGrouping {
    /// `None` is the first layer that has traces.
    pub layer: Option<Layer>,
    pub by: Aspect,
    pub requests: RequestList,
}

impl Default for TraceGrouping {
    fn default() -> Self {
        Self { layer: None, by: Aspect::Verb, requests: RequestList::Slowest }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Place {
    /// `None` until the first logs have shown which tab to begin with.
    pub tab: Option<Tab>,
    /// The record whose panel is open.
    pub selected: Option<RecordId>,
    pub cursor: Option<Cursor>,
    /// Whether each finding, or fold of findings, that the user has opened or closed is open.
    pub open_findings: BTreeMap<String, bool>,
    pub pattern_order: PatternOrder,
    pub trace_grouping: TraceGrouping,
}

/// How far things are scrolled. No component shows this, so it is kept beside the state.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scrolled {
    pub table: Option<ScrollAnchor>,
    /// In pixels.
    pub panels: BTreeMap<Tab, i32>,
}

/// A record on the screen, by which the table finds its position again.
#[derive(Clone, Debug, PartialEq)]
pub struct ScrollAnchor {
    /// The search in which it was seen.
    pub select: Select,
    pub record: RecordId,
    pub rows_from_top: f64,
    /// The table had not been scrolled, and its cursor was not on the screen.
    pub is_at_start: bool,
}
