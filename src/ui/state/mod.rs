//! Everything that the user has chosen, and every way in which it changes. No record is kept here.

mod place;

use std::collections::BTreeSet;
use std::rc::Rc;

use yew::Reducible;

pub use self::place::{
    Cursor, Landmark, Motion, PatternOrder, Place, Scrolled, Tab, TraceGrouping,
};
use crate::engine::base::time::{Instant, Span, Zone};
use crate::engine::base::{Error, RecordId, SourceId};
use crate::engine::notebook::{Desk, PlacedNote, Subject};
use crate::engine::query::{Query, Search};
use crate::engine::report::Investigation;

pub const USUAL_COLUMNS: [&str; 5] = ["time", "level", "source", "message", "duration"];

#[derive(Clone, Debug, PartialEq)]
pub enum Dialog {
    Help,
    Paste,
    Source(SourceId),
    NewNote(Subject),
    Note(PlacedNote),
    Report,
    Export,
    Difference,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Baseline {
    #[default]
    None,
    Sources(BTreeSet<SourceId>),
    Range(Span),
}

/// What the report's dialog asks. It outlives the dialog, so that a second save is redacted like the first.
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

#[derive(Clone, Default, PartialEq)]
pub struct State {
    /// The text of the query box, and what is wrong with it.
    pub typed: String,
    pub syntax_error: Option<Error>,
    /// The last query that made sense. The page shows its result, and clicks edit it.
    pub query: Rc<Query>,
    pub range: Option<Span>,
    /// Rises with each search that is to have an entry of its own in the history.
    pub step: u32,
    /// The query is still being typed, so its next form takes the place of this one in the history.
    pub typing: bool,
    pub place: Place,
    /// Until the table has followed it. With a count, so that the same one can be asked for twice.
    pub motion: Option<(Motion, u32)>,
    pub hidden: BTreeSet<SourceId>,
    pub removal: Option<Removal>,
    pub zone: Zone,
    pub relative_to: Option<Instant>,
    pub wrap: bool,
    pub baseline: Baseline,
    pub desk: Desk,
    /// The desk as the notebook last gave it. Where the other differs, the user has changed it since.
    pub kept_desk: Desk,
    pub report: ReportChoices,
    pub dialog: Option<Dialog>,
    pub notices: Vec<String>,
    /// The title and summary of a report that was opened are shown until they are dismissed.
    pub introducing: bool,
    pub has_seen_findings: bool,
    /// On a narrow screen, where the sidebar is otherwise away.
    pub sidebar_open: bool,
}

#[derive(Clone, PartialEq)]
pub enum Action {
    /// The query so far, at a pause in typing.
    Type(String),
    /// What has been typed is a search of its own.
    EndTyping,
    /// Both of those at once.
    Submit(String),
    Query(String),
    /// Adds a term to the filter.
    Narrow(String),
    /// Adds a term, drops the stages that group, and shows the records.
    Drill(String),
    /// Replaces the stages that group.
    Chart(String),
    /// Shows the records of a search.
    Show(Search),
    Range(Option<Span>),
    /// What the address says, and where the user was in that entry of the history.
    Go(Search, Option<Place>),
    /// Forgets the search, which was about other logs.
    StartAfresh,
    Tab(Tab),
    /// Has no effect once a tab is open.
    FirstTab(Tab),
    OpenFinding(String, bool),
    OrderPatterns(PatternOrder),
    GroupTraces(TraceGrouping),
    Select(Option<RecordId>),
    Move(Motion),
    /// Ends a motion, which may have led nowhere.
    Point(Option<Cursor>),
    ShowInContext(RecordId),
    RelativeTo(Option<Instant>),
    ToggleWrap,
    ToggleColumn(String),
    ToggleHighlight(String),
    TogglePin(String),
    Hide(Vec<SourceId>, bool),
    Removed(Removal),
    DismissRemoval,
    /// The source is read anew, and its records may get other numbers.
    Reread(SourceId),
    Zone(Zone),
    Baseline(Baseline),
    Title(String),
    Summary(String),
    /// What the notebook holds for the open logs, now that it has seen the user's changes.
    Recall {
        seen: Box<Desk>,
        kept: Box<Desk>,
    },
    /// The view that a report was saved with.
    Restore(Rc<Investigation>),
    ChooseReport(ReportChoices),
    Dialog(Option<Dialog>),
    Notice(String),
    Dismiss(String),
    DismissIntroduction,
    OpenSidebar(bool),
}

fn toggle(list: &mut Vec<String>, item: String) {
    if list.contains(&item) {
        list.retain(|known| *known != item);
    } else {
        list.push(item);
    }
}

impl State {
    pub fn at(search: Search) -> Self {
        let mut state = Self::default();
        state.apply(Action::Go(search, None));
        state
    }

    pub fn columns(&self) -> Vec<String> {
        if self.desk.columns.is_empty() {
            USUAL_COLUMNS.map(str::to_owned).into()
        } else {
            self.desk.columns.clone()
        }
    }

    fn open_tab(&mut self, tab: Tab) {
        self.place.tab = Some(tab);
        self.has_seen_findings |= tab == Tab::Findings;
    }

    fn set_search(&mut self, Search { query, range }: Search) {
        self.range = range;
        match Query::parse(&query) {
            Ok(parsed) => {
                self.query = Rc::new(parsed);
                self.syntax_error = None;
            }
            Err(error) => self.syntax_error = Some(error),
        }
        self.typed = query;
    }

    /// Goes to a search that is a new step in the history.
    fn search(&mut self, search: Search) {
        self.typing = false;
        if search.query == self.typed && search.range == self.range {
            return;
        }
        // A query that made no sense is not worth going back to.
        if self.syntax_error.is_none() {
            self.step += 1;
        }
        self.place.cursor = self.place.selected.map(Cursor::on);
        self.set_search(search);
    }

    /// Goes to a query, and to the Records tab if the open one would not show what the query does.
    fn ask(&mut self, query: String) {
        let changes = query != self.typed;
        let shaping = self.query.shaping_part();
        self.search(Search { query, range: self.range });
        let shows_queries = !matches!(self.place.tab, None | Some(Tab::Findings | Tab::Notes));
        if changes && (!shows_queries || self.query.shaping_part() != shaping) {
            self.open_tab(Tab::Records);
        }
    }

    fn type_in(&mut self, query: String) {
        let (step, was_typing) = (self.step, self.typing);
        let changes = query != self.typed;
        self.ask(query);
        if was_typing {
            self.step = step;
        }
        self.typing = was_typing || changes;
    }

    fn show(&mut self, search: Search) {
        self.search(search);
        self.dialog = None;
        self.open_tab(Tab::Records);
    }

    fn go(&mut self, search: Search, place: Option<Place>) {
        let step = self.step;
        match place {
            Some(place) => {
                self.search(search);
                self.place = Place { tab: place.tab.or(self.place.tab), ..place };
            }
            None => {
                self.range = search.range;
                self.ask(search.query);
            }
        }
        if self.place.tab.is_none() && self.range.is_some() {
            self.open_tab(Tab::Records);
        }
        // The history has this entry already.
        self.step = step;
        self.motion = None;
    }

    fn move_to(&mut self, motion: Motion) {
        self.open_tab(Tab::Records);
        self.motion = Some((motion, self.motion.map_or(0, |(_, count)| count + 1)));
    }

    fn point(&mut self, cursor: Option<Cursor>) {
        self.motion = None;
        if let Some(cursor) = cursor {
            self.place.cursor = Some(cursor);
            self.place.selected = Some(cursor.at);
        }
    }

    fn leave_records_of(&mut self, sources: &[SourceId]) {
        self.place.selected.take_if(|record| sources.contains(&record.source));
        self.place.cursor.take_if(|cursor| sources.contains(&cursor.at.source));
    }

    fn forget(&mut self, sources: &[SourceId]) {
        self.leave_records_of(sources);
        for source in sources {
            self.hidden.remove(source);
            if let Baseline::Sources(baseline) = &mut self.baseline {
                baseline.remove(source);
            }
        }
    }

    fn restore(&mut self, saved: &Investigation) {
        // A search in the address, or one that the user has begun, outranks the report's.
        if self.typed.is_empty() && self.range.is_none() {
            self.set_search(Search { query: saved.query.clone(), range: saved.range });
            let has_search = !saved.query.is_empty() || saved.range.is_some();
            if let Some(tab) =
                saved.tab.as_deref().and_then(Tab::named).or(has_search.then_some(Tab::Records))
            {
                self.open_tab(tab);
            }
        }
        self.zone = saved.zone;
        self.introducing = true;
    }

    fn apply(&mut self, action: Action) {
        match action {
            Action::Type(query) => self.type_in(query),
            Action::EndTyping => self.typing = false,
            Action::Submit(query) => {
                self.type_in(query);
                self.typing = false;
            }
            Action::Query(query) => self.ask(query),
            Action::Narrow(term) => self.ask(self.query.narrow(&term)),
            Action::Drill(term) => {
                self.show(Search { query: self.query.ungrouped().narrow(&term), range: self.range })
            }
            Action::Chart(stages) => {
                self.place.selected = None;
                self.sidebar_open = false;
                self.show(Search { query: self.query.reshape(&stages), range: self.range });
            }
            Action::Show(search) => self.show(search),
            Action::Range(range) => self.search(Search { query: self.typed.clone(), range }),
            Action::Go(search, place) => self.go(search, place),
            Action::StartAfresh => {
                self.search(Search::default());
                self.place = Place::default();
                self.baseline = Baseline::None;
            }
            Action::Tab(tab) => self.open_tab(tab),
            Action::FirstTab(tab) => self.open_tab(self.place.tab.unwrap_or(tab)),
            Action::OpenFinding(group, open) => {
                self.place.open_findings.insert(group, open);
            }
            Action::OrderPatterns(order) => self.place.pattern_order = order,
            Action::GroupTraces(grouping) => self.place.trace_grouping = grouping,
            Action::Select(record) => {
                self.place.selected = None;
                self.point(record.map(Cursor::on));
            }
            Action::Move(motion) => self.move_to(motion),
            Action::Point(cursor) => self.point(cursor),
            Action::ShowInContext(record) => {
                self.hidden.remove(&record.source);
                self.show(Search {
                    query: String::new(),
                    range: self.range.filter(|range| range.contains(record.time)),
                });
                self.move_to(Motion::To(record));
            }
            Action::RelativeTo(time) => self.relative_to = time,
            Action::ToggleWrap => self.wrap = !self.wrap,
            Action::ToggleColumn(name) => {
                self.desk.columns = self.columns();
                toggle(&mut self.desk.columns, name);
            }
            Action::ToggleHighlight(term) => toggle(&mut self.desk.highlights, term),
            Action::TogglePin(stages) => toggle(&mut self.desk.pinned, stages),
            Action::Hide(sources, true) => self.hidden.extend(sources),
            Action::Hide(sources, false) => {
                self.hidden = &self.hidden - &sources.into_iter().collect()
            }
            Action::Removed(removal) => {
                self.forget(&removal.sources);
                self.removal = Some(removal);
            }
            Action::DismissRemoval => self.removal = None,
            Action::Reread(source) => self.leave_records_of(&[source]),
            Action::Zone(zone) => self.zone = zone,
            Action::Baseline(baseline) => self.baseline = baseline,
            Action::Title(title) => self.desk.title = title,
            Action::Summary(summary) => self.desk.summary = summary,
            Action::Recall { seen, kept } => {
                self.desk.follow(&seen, &kept);
                self.kept_desk = *kept;
            }
            Action::Restore(saved) => self.restore(&saved),
            Action::ChooseReport(choices) => self.report = choices,
            Action::Dialog(dialog) => self.dialog = dialog,
            Action::Notice(text) if self.notices.contains(&text) => {}
            Action::Notice(text) => self.notices.push(text),
            Action::Dismiss(text) => self.notices.retain(|notice| *notice != text),
            Action::DismissIntroduction => self.introducing = false,
            Action::OpenSidebar(open) => self.sidebar_open = open,
        }
    }
}

impl Reducible for State {
    type Action = Action;

    fn reduce(self: Rc<Self>, action: Action) -> Rc<Self> {
        let mut next = (*self).clone();
        next.apply(action);
        if next == *self { self } else { Rc::new(next) }
    }
}
