//! Everything that the user has chosen, and every way in which it changes. No record is kept here,
//! and nothing here touches the browser.

mod action;
mod place;
mod reducer;
mod store;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

pub use self::action::Action;
pub use self::place::{
    Cursor, Motion, MotionRequest, PatternOrder, Place, RequestList, ScrollAnchor, Scrolled, Tab,
    TraceGrouping,
};
pub use self::store::{Selector, Store};
use crate::engine::base::time::{Instant, Span, Zone};
use crate::engine::base::{Error, RecordId, SourceId};
use crate::engine::notebook::{Desk, NoteSubject, PlacedNote};
use crate::engine::query::{Query, Search};
use crate::engine::session::Progress;

const USUAL_COLUMNS: [&str; 5] = ["time", "level", "source", "message", "duration"];

#[derive(Clone, Debug, PartialEq)]
pub enum Dialog {
    Help,
    Paste,
    Source(SourceId),
    Note(EditedNote),
    Report,
    Export,
    Setup,
    Difference,
}

#[derive(Clone, Debug, PartialEq)]
pub enum EditedNote {
    New(NoteSubject),
    Existing(PlacedNote),
}

/// What a note can be written on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NoteTarget {
    Record(RecordId),
    Range(Span),
}

/// What the Compare tab compares the other records with.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Baseline {
    #[default]
    None,
    Sources(BTreeSet<SourceId>),
    Range(Span),
}

/// What the report's dialog asks. It outlives the dialog, so that a second save is redacted like
/// the first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReportChoices {
    pub excerpt: bool,
    pub redact: bool,
    /// One to a line.
    pub patterns: String,
}

/// The sources that were removed last, for undoing that.
#[derive(Clone, Debug, PartialEq)]
pub struct Removal {
    /// `None` where there is nothing to bring back.
    pub label: Option<String>,
    pub sources: Vec<SourceId>,
}

/// A finding that is dismissed, with its recurrences.
#[derive(Clone, Debug, PartialEq)]
pub struct Dismissal {
    pub title: String,
    pub ids: Vec<String>,
}

/// What a link leads to.
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Record { source: String, number: u64 },
    Finding(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Download {
    pub link: String,
    pub progress: Progress,
}

#[derive(Clone, Default, PartialEq)]
pub struct State {
    /// The text of the query box, and what is wrong with it.
    pub typed: String,
    pub syntax_error: Option<Error>,
    /// The last query that made sense. The page shows its result, and clicks edit it.
    pub query: Rc<Query>,
    pub range: Option<Span>,
    /// Rises with each search that is to have an entry of its own in the browser's history.
    pub history_step: u32,
    /// The query is still being typed, so its next form takes this one's place in the history.
    pub is_typing: bool,

    pub place: Place,
    /// It stays until the table has followed it.
    pub motion: Option<MotionRequest>,
    /// It stays until the target has been read, and its dialog opens.
    pub note_request: Option<NoteTarget>,
    /// It stays until there are logs to find it in.
    pub target: Option<Target>,

    /// Files are not read on.
    pub is_paused: bool,
    /// The user has scrolled or selected, so the table does not move on with new records.
    pub has_left_end: bool,
    pub was_told_of_unfollowed: bool,

    pub hidden: BTreeSet<SourceId>,
    pub source_filter: String,
    /// Whether each group of sources that the user has opened or closed is open, by its path.
    pub open_source_groups: BTreeMap<String, bool>,
    pub removal: Option<Removal>,
    /// The last one, for undoing it.
    pub dismissal: Option<Dismissal>,
    /// How many components the timeline has room for. `None` until the user chooses.
    pub lanes: Option<usize>,
    pub zone: Zone,
    /// The table shows times as seconds from this one.
    pub relative_to: Option<Instant>,
    pub wrap: bool,
    pub baseline: Baseline,

    pub desk: Desk,
    /// The desk as the notebook last gave it. Where `desk` differs, the user has changed it since.
    pub stored_desk: Desk,
    /// Rises whenever this tab or another writes to the notebook.
    pub notebook_version: u32,

    pub report: ReportChoices,
    pub dialog: Option<Dialog>,
    pub notices: Vec<String>,
    pub download: Option<Download>,
    /// The title and summary of a report that was opened are shown until they are dismissed.
    pub shows_introduction: bool,
    pub has_seen_findings: bool,
    /// Only a narrow screen ever hides the sidebar.
    pub sidebar_open: bool,
}

impl State {
    /// The state of a page that is opened with `search` in its address.
    pub fn at(search: Search) -> Self {
        let mut state = Self::default();
        state.apply(Action::Navigate(search, None));
        state
    }
}

/// The names of the table's columns, given those that the user chose.
pub fn columns_or_usual(chosen: &[String]) -> Vec<String> {
    if chosen.is_empty() { USUAL_COLUMNS.map(str::to_owned).into() } else { chosen.to_vec() }
}
