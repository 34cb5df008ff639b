//! Everything that the user has chosen, and every way in which it changes. No record is kept here.

use std::collections::BTreeSet;
use std::rc::Rc;

use yew::Reducible;

use crate::engine::query::edit;
use crate::engine::report::{Anchor, Investigation, Note};
use crate::engine::time::{Span, Zone};
use crate::engine::{RecordId, SourceId};

pub const USUAL_COLUMNS: [&str; 5] = ["time", "level", "source", "message", "duration"];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tab {
    Findings,
    #[default]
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
        ["Findings", "Records", "Patterns", "Traces", "Compare", "Notes"][self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|tab| tab.name() == name)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Dialog {
    Help,
    Paste,
    Source(SourceId),
    Note(Anchor),
    Report,
    Export,
    Difference,
}

/// Where the table's cursor is asked to go.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    By(i64),
    /// The same, and the rows that it passes are selected.
    Extend(i64),
    Error {
        forward: bool,
    },
    To(RecordId),
    /// To the first row at this time or later.
    Time(i64),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Baseline {
    #[default]
    None,
    Sources(BTreeSet<SourceId>),
    Range(Span),
}

#[derive(Clone, Default, PartialEq)]
pub struct State {
    /// The part that a report saves.
    pub investigation: Investigation,
    /// The query is being typed, so its history entry is replaced and not added to.
    pub typing: bool,
    pub selected: Option<RecordId>,
    /// Until the table has followed it. With a count, so that the same one can be asked for twice.
    pub motion: Option<(Motion, u32)>,
    pub relative_to: Option<i64>,
    pub wrap: bool,
    pub baseline: Baseline,
    pub dialog: Option<Dialog>,
    pub notices: Vec<String>,
    /// The title and summary of a report that was opened are shown until they are dismissed.
    pub introducing: bool,
    /// On a narrow screen, where the sidebar is otherwise away.
    pub sidebar_open: bool,
}

#[derive(Clone, PartialEq)]
pub enum Action {
    Type(String),
    Query(String),
    /// Adds a term to the filter.
    Narrow(String),
    /// Adds a term, drops the stages that group, and shows the records.
    Drill(String, Option<Span>),
    /// Replaces the stages that group.
    Chart(String),
    /// What the address says. An entry of the history also knows its tab.
    Go {
        query: String,
        range: Option<Span>,
        tab: Option<Tab>,
    },
    /// Shows the records of a query and a range.
    Show(String, Option<Span>),
    Range(Option<Span>),
    Tab(Tab),
    /// Opens the Findings tab, unless the user has already begun to look elsewhere.
    SuggestFindings,
    Select(Option<RecordId>),
    Move(Motion),
    ShowInContext(RecordId),
    RelativeTo(Option<i64>),
    ToggleWrap,
    ToggleColumn(String),
    ToggleHighlight(String),
    TogglePin(String),
    Hide(Vec<String>, bool),
    Zone(Zone),
    Baseline(Baseline),
    Title(String),
    Summary(String),
    /// `None` removes the note.
    Note(Anchor, Option<String>),
    /// What the browser had kept for the open files.
    Recall(Box<Investigation>),
    /// What a report holds.
    Restore(Box<Investigation>),
    Dialog(Option<Dialog>),
    Notice(String),
    Dismiss(String),
    DismissIntroduction,
    OpenSidebar(bool),
}

fn toggle(list: &mut Vec<String>, item: String) {
    match list.iter().position(|known| *known == item) {
        Some(at) => _ = list.remove(at),
        None => list.push(item),
    }
}

impl State {
    pub fn tab(&self) -> Tab {
        self.investigation.tab.as_deref().and_then(Tab::named).unwrap_or_default()
    }

    pub fn columns(&self) -> Vec<String> {
        if self.investigation.columns.is_empty() {
            USUAL_COLUMNS.map(str::to_owned).into()
        } else {
            self.investigation.columns.clone()
        }
    }

    pub fn note_on(&self, anchor: &Anchor) -> Option<&Note> {
        self.investigation.notes.iter().find(|note| note.on.is(anchor))
    }

    fn open_tab(&mut self, tab: Tab) {
        self.investigation.tab = Some(tab.name().to_owned());
    }

    /// The Findings and Notes tabs do not show what a query does.
    fn ask(&mut self, query: String) {
        let reshaped = edit::split_records(&query).1 != edit::split_records(&self.investigation.query).1;
        if query != self.investigation.query && (reshaped || matches!(self.tab(), Tab::Findings | Tab::Notes)) {
            self.open_tab(Tab::Records);
        }
        self.investigation.query = query;
    }

    fn move_to(&mut self, motion: Motion) {
        self.open_tab(Tab::Records);
        self.motion = Some((motion, self.motion.map_or(0, |(_, count)| count + 1)));
    }

    fn recall(&mut self, kept: Investigation) {
        let own = &mut self.investigation;
        let new: Vec<Note> =
            kept.notes.into_iter().filter(|note| !own.notes.iter().any(|known| known.on.is(&note.on))).collect();
        own.notes.extend(new);
        for (text, kept) in [(&mut own.title, kept.title), (&mut own.summary, kept.summary)] {
            *text = if text.is_empty() { kept } else { std::mem::take(text) };
        }
    }

    fn apply(&mut self, action: Action) {
        self.typing = matches!(action, Action::Type(_));
        let own = &mut self.investigation;
        let query = own.query.clone();
        match action {
            Action::Type(query) | Action::Query(query) => self.ask(query),
            Action::Narrow(term) => self.ask(edit::narrow(&query, &term)),
            Action::Drill(term, range) => {
                let range = range.or(own.range);
                self.apply(Action::Show(edit::narrow(edit::split_records(&query).0, &term), range));
            }
            Action::Chart(stages) => {
                own.query = edit::reshape(&query, &stages);
                (self.selected, self.sidebar_open) = (None, false);
                self.open_tab(Tab::Records);
            }
            Action::Go { query, range, tab } => {
                own.range = range;
                self.ask(query);
                tab.into_iter().for_each(|tab| self.open_tab(tab));
            }
            Action::Show(query, range) => {
                (own.query, own.range, self.dialog) = (query, range, None);
                self.open_tab(Tab::Records);
            }
            Action::Range(range) => own.range = range,
            Action::Tab(tab) => self.open_tab(tab),
            Action::SuggestFindings
                if own.tab.is_none() && query.is_empty() && own.range.is_none() && self.selected.is_none() =>
            {
                self.open_tab(Tab::Findings)
            }
            Action::SuggestFindings => {}
            Action::Select(record) => (self.selected, self.motion) = (record, None),
            Action::Move(motion) => self.move_to(motion),
            Action::ShowInContext(record) => {
                (own.query, own.range) = (String::new(), own.range.filter(|range| range.contains(record.time)));
                self.move_to(Motion::To(record));
            }
            Action::RelativeTo(time) => self.relative_to = time,
            Action::ToggleWrap => self.wrap = !self.wrap,
            Action::ToggleColumn(name) => {
                self.investigation.columns = self.columns();
                toggle(&mut self.investigation.columns, name);
            }
            Action::ToggleHighlight(term) => toggle(&mut own.highlights, term),
            Action::TogglePin(stages) => toggle(&mut own.pinned, stages),
            Action::Hide(names, hidden) => {
                let changed: BTreeSet<&String> = names.iter().collect();
                own.hidden.retain(|name| !changed.contains(name));
                own.hidden.extend(names.iter().filter(|_| hidden).cloned());
            }
            Action::Zone(zone) => own.zone = zone,
            Action::Baseline(baseline) => self.baseline = baseline,
            Action::Title(title) => own.title = title,
            Action::Summary(summary) => own.summary = summary,
            Action::Note(on, text) => {
                own.notes.retain(|note| !note.on.is(&on));
                own.notes.extend(text.map(|text| Note { on, text }));
                self.dialog = None;
            }
            Action::Recall(kept) => self.recall(*kept),
            Action::Restore(saved) => {
                // A query in the address, and notes that were written here, outrank the report's.
                let before = std::mem::replace(own, *saved);
                if !before.query.is_empty() || before.range.is_some() {
                    self.apply(Action::Show(before.query.clone(), before.range));
                }
                let saved = self.investigation.clone();
                (self.investigation.notes, self.investigation.title, self.investigation.summary) =
                    (before.notes, before.title, before.summary);
                self.recall(saved);
                self.introducing = true;
            }
            Action::Dialog(dialog) => self.dialog = dialog,
            Action::Notice(text) => self.notices.extend(Some(text).filter(|text| !self.notices.contains(text))),
            Action::Dismiss(text) => self.notices.retain(|notice| *notice != text),
            Action::DismissIntroduction => self.introducing = false,
            Action::OpenSidebar(open) => self.sidebar_open = open,
        }
    }
}

impl Reducible for State {
    type Action = Action;

    fn reduce(mut self: Rc<Self>, action: Action) -> Rc<Self> {
        let mut next = (*self).clone();
        next.apply(action);
        if next != *self {
            self = Rc::new(next);
        }
        self
    }
}
