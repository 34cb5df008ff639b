//! Every way in which the state changes.

use std::rc::Rc;

use super::{
    Baseline, Cursor, Dialog, Dismissal, Download, Motion, PatternOrder, Place, Removal,
    ReportChoices, Tab, Target, TraceGrouping,
};
use crate::engine::base::time::{Instant, Span, Zone};
use crate::engine::base::{RecordId, SourceId};
use crate::engine::notebook::Desk;
use crate::engine::query::Search;
use crate::engine::report::Investigation;
use crate::engine::session::Setup;

#[derive(Clone, PartialEq)]
pub enum Action {
    // The search.
    /// The query so far, at a pause in typing.
    Type(String),
    /// What has been typed is a search of its own, and further typing starts another.
    EndTyping,
    /// Both of those at once.
    Submit(String),
    SetQuery(String),
    /// Adds a term to the filter.
    Narrow(String),
    /// Adds a term, drops the stages that group, and shows the records.
    Drill(String),
    /// Replaces the stages that group.
    Chart(String),
    /// Shows the records of a search.
    Show(Search),
    SetRange(Option<Span>),
    /// Zooms to a range, and lists the findings in it.
    ShowFindings(Span),
    /// What the address says, and where the user was in that entry of the history.
    Navigate(Search, Option<Place>),
    /// Forgets the search, which was about other logs.
    StartAfresh,

    // The user's place in the search.
    OpenTab(Tab),
    /// Has no effect once a tab is open.
    OpenFirstTab(Tab),
    OpenFinding {
        group: String,
        open: bool,
    },
    OrderPatterns(PatternOrder),
    GroupTraces(TraceGrouping),
    /// Opens a record's panel and puts the cursor on it.
    Select(RecordId),
    /// Selects the rows from the cursor's fixed end to this record.
    ExtendSelection(RecordId),
    CloseRecord,
    /// Closes the record and, on a narrow screen, the sidebar.
    ClosePanels,
    /// Asks the table to move the cursor.
    Move(Motion),
    /// The table's answer. `None` if the motion led nowhere.
    Moved(Option<Cursor>),
    ShowInContext(RecordId),
    /// What a link leads to. `None` once it has been shown.
    Seek(Option<Target>),
    /// Opens the findings and folds of these names.
    RevealFinding(Vec<String>),

    // Files that grow.
    TogglePause,
    /// The user has scrolled the table, to its end or away from it.
    Scrolled {
        to_end: bool,
    },
    ReturnToEnd,
    /// Only the first such notice is shown.
    NotifyUnfollowed(String),

    // How records are shown.
    SetRelativeTo(Option<Instant>),
    SetZone(Zone),
    ToggleWrap,
    ToggleColumn(String),
    ToggleHighlight(String),
    TogglePin(String),
    /// How many components the timeline has room for.
    SetLanes(usize),

    // Findings.
    DismissFindings(Dismissal),
    /// By their ids.
    RestoreFindings(Vec<String>),
    /// Stops offering to undo the last dismissal.
    ForgetDismissal,

    // Sources.
    FilterSources(String),
    OpenSourceGroup {
        path: String,
        open: bool,
    },
    HideSources(Vec<SourceId>),
    /// Hides these, and shows all others.
    HideOnly(Vec<SourceId>),
    ShowSources(Vec<SourceId>),
    Removed(Removal),
    DismissRemoval,
    /// The source is read anew, and its records may get other numbers.
    Reread(SourceId),
    SetBaseline(Baseline),

    // Notes and reports.
    /// Asks for the dialog of a note on the open record, or else on the time range.
    WriteNote,
    SetTitle(String),
    SetSummary(String),
    NotebookChanged,
    /// The notebook has been given the desk `written`, and now holds `stored` for the open logs.
    DeskStored {
        written: Box<Desk>,
        stored: Box<Desk>,
    },
    /// Goes to the view that a report was saved with.
    Restore(Rc<Investigation>),
    ChooseReport(ReportChoices),
    /// Shows its highlights and charts, and takes up its redaction patterns.
    UseSetup(Rc<Setup>),

    // What lies over the page.
    OpenDialog(Dialog),
    CloseDialog,
    Notify(String),
    DismissNotice(String),
    ShowDownload(Option<Download>),
    DismissIntroduction,
    OpenSidebar(bool),
}
