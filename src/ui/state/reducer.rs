//! What each action does to the state.

use std::rc::Rc;

use super::{
    Action, Baseline, Cursor, Motion, MotionRequest, NoteTarget, Place, State, Tab,
    columns_or_usual,
};
use crate::engine::analysis::findings::distinct;
use crate::engine::base::{RecordId, SourceId};
use crate::engine::query::{Query, Search};
use crate::engine::report::Investigation;
use crate::engine::session::Setup;

impl State {
    pub(super) fn apply(&mut self, action: Action) {
        match action {
            Action::Type(query) => self.type_query(query),
            Action::EndTyping => self.is_typing = false,
            Action::Submit(query) => {
                self.type_query(query);
                self.is_typing = false;
            }
            Action::SetQuery(query) => self.run_query(query),
            Action::Narrow(term) => self.run_query(self.query.narrow(&term)),
            Action::Drill(term) => {
                let query = self.query.ungrouped().narrow(&term);
                self.show(Search { query, range: self.range });
            }
            Action::Chart(stages) => {
                self.close_panels();
                self.show(Search { query: self.query.reshape(&stages), range: self.range });
            }
            Action::Show(search) => self.show(search),
            Action::SetRange(range) => {
                self.push_search(Search { query: self.typed.clone(), range })
            }
            Action::ShowFindings(range) => {
                self.push_search(Search { query: self.typed.clone(), range: Some(range) });
                self.open_tab(Tab::Findings);
            }
            Action::Navigate(search, place) => self.navigate(search, place),
            Action::StartAfresh => {
                self.push_search(Search::default());
                self.place = Place::default();
                self.baseline = Baseline::None;
            }

            Action::OpenTab(tab) => self.open_tab(tab),
            Action::OpenFirstTab(tab) => self.open_tab(self.place.tab.unwrap_or(tab)),
            Action::OpenFinding { group, open } => {
                self.place.open_findings.insert(group, open);
            }
            Action::OrderPatterns(order) => self.place.pattern_order = order,
            Action::GroupTraces(grouping) => self.place.trace_grouping = grouping,
            Action::Select(record) => self.put_cursor(Cursor::on(record)),
            Action::ExtendSelection(record) => {
                let from = self.place.cursor.map_or(record, |cursor| cursor.from);
                self.put_cursor(Cursor { at: record, from });
            }
            Action::CloseRecord => self.close_record(),
            Action::ClosePanels => self.close_panels(),
            Action::Move(motion) => self.request_motion(motion),
            Action::Moved(Some(cursor)) => self.put_cursor(cursor),
            Action::Moved(None) => self.motion = None,
            Action::ShowInContext(record) => self.show_in_context(record),
            Action::Seek(target) => self.target = target,
            Action::RevealFinding(names) => {
                self.open_tab(Tab::Findings);
                self.place.open_findings.extend(names.into_iter().map(|name| (name, true)));
            }

            Action::TogglePause => self.is_paused = !self.is_paused,
            Action::Scrolled { to_end } => {
                self.has_left_end = !to_end || self.place.selected.is_some();
            }
            Action::ReturnToEnd => self.return_to_end(),
            Action::NotifyUnfollowed(text) => {
                if !std::mem::replace(&mut self.was_told_of_unfollowed, true) {
                    self.notices.push(text);
                }
            }

            Action::SetRelativeTo(time) => self.relative_to = time,
            Action::SetZone(zone) => self.zone = zone,
            Action::ToggleWrap => self.wrap = !self.wrap,
            Action::ToggleColumn(name) => {
                self.desk.columns = columns_or_usual(&self.desk.columns);
                toggle(&mut self.desk.columns, name);
            }
            Action::ToggleHighlight(term) => toggle(&mut self.desk.highlights, term),
            Action::TogglePin(stages) => toggle(&mut self.desk.pinned, stages),
            Action::SetLanes(count) => self.lanes = Some(count),

            Action::DismissFindings(dismissal) => {
                self.desk.dismissed.extend(dismissal.ids.iter().cloned());
                self.dismissal = Some(dismissal);
            }
            Action::RestoreFindings(ids) => {
                self.desk.dismissed.retain(|id| !ids.contains(id));
                self.dismissal = None;
            }
            Action::ForgetDismissal => self.dismissal = None,

            Action::FilterSources(filter) => {
                self.source_filter = filter;
                // A group that was closed by hand must not hide what the filter finds.
                self.open_source_groups.clear();
            }
            Action::OpenSourceGroup { path, open } => {
                self.open_source_groups.insert(path, open);
            }
            Action::HideSources(sources) => self.hidden.extend(sources),
            Action::HideOnly(sources) => self.hidden = sources.into_iter().collect(),
            Action::ShowSources(sources) => self.hidden.retain(|id| !sources.contains(id)),
            Action::Removed(removal) => {
                self.forget_sources(&removal.sources);
                self.removal = Some(removal);
            }
            Action::DismissRemoval => self.removal = None,
            Action::Reread(source) => self.deselect_records_of(&[source]),
            Action::SetBaseline(baseline) => self.baseline = baseline,

            Action::WriteNote => self.note_request = self.note_target(),
            Action::SetTitle(title) => self.desk.title = title,
            Action::SetSummary(summary) => self.desk.summary = summary,
            Action::NotebookChanged => self.notebook_version += 1,
            Action::DeskStored { written, stored } => {
                self.desk.follow(&written, &stored);
                self.stored_desk = *stored;
            }
            Action::Restore(saved) => self.restore(&saved),
            Action::UseSetup(setup) => self.use_setup(&setup),
            Action::ChooseReport(choices) => self.report = choices,

            Action::OpenDialog(dialog) => {
                self.dialog = Some(dialog);
                self.note_request = None;
            }
            Action::CloseDialog => self.dialog = None,
            Action::Notify(text) => {
                if !self.notices.contains(&text) {
                    self.notices.push(text);
                }
            }
            Action::DismissNotice(text) => self.notices.retain(|notice| *notice != text),
            Action::ShowDownload(download) => self.download = download,
            Action::DismissIntroduction => self.shows_introduction = false,
            Action::OpenSidebar(open) => self.sidebar_open = open,
        }
        // A dialog must not open later on something that the user has left.
        if self.note_request != self.note_target() {
            self.note_request = None;
        }
    }

    fn set_search(&mut self, Search { query, range }: Search) {
        match Query::parse(&query) {
            Ok(parsed) => {
                self.query = Rc::new(parsed);
                self.syntax_error = None;
            }
            Err(error) => self.syntax_error = Some(error),
        }
        self.typed = query;
        self.range = range;
    }

    /// Goes to a search that is a new step in the history.
    fn push_search(&mut self, search: Search) {
        self.is_typing = false;
        if search.query == self.typed && search.range == self.range {
            return;
        }
        // A query that made no sense is not worth going back to.
        if self.syntax_error.is_none() {
            self.history_step += 1;
        }
        self.place.cursor = self.place.selected.map(Cursor::on);
        self.set_search(search);
    }

    /// Goes to a query, and to the Records tab if the open one would not show what the query does.
    fn run_query(&mut self, query: String) {
        let is_new = query != self.typed;
        let old_shaping = self.query.shaping_part();
        self.push_search(Search { query, range: self.range });
        let tab_follows_filter = !matches!(self.place.tab, None | Some(Tab::Findings | Tab::Notes));
        let is_reshaped = self.query.shaping_part() != old_shaping;
        if is_new && (is_reshaped || !tab_follows_filter) {
            self.open_tab(Tab::Records);
        }
    }

    /// All the forms that a query takes while it is typed share one step in the history.
    fn type_query(&mut self, query: String) {
        let step = self.history_step;
        let was_typing = self.is_typing;
        let is_new = query != self.typed;
        self.run_query(query);
        if was_typing {
            self.history_step = step;
        }
        self.is_typing = was_typing || is_new;
    }

    fn show(&mut self, search: Search) {
        self.push_search(search);
        self.dialog = None;
        self.open_tab(Tab::Records);
    }

    fn show_in_context(&mut self, record: RecordId) {
        self.hidden.remove(&record.source);
        let range = self.range.filter(|range| range.contains(record.time));
        self.show(Search { query: String::new(), range });
        self.request_motion(Motion::To(record));
    }

    fn navigate(&mut self, search: Search, place: Option<Place>) {
        let step = self.history_step;
        match place {
            Some(place) => {
                self.push_search(search);
                self.place = Place { tab: place.tab.or(self.place.tab), ..place };
            }
            None => {
                self.range = search.range;
                self.run_query(search.query);
            }
        }
        if self.place.tab.is_none() && self.range.is_some() {
            self.open_tab(Tab::Records);
        }
        // The history has this entry already.
        self.history_step = step;
        self.motion = None;
    }

    fn use_setup(&mut self, setup: &Setup) {
        let with = |own: &[String], more: &[String]| distinct(own.iter().chain(more).cloned());
        let charts: Vec<String> = setup.charts.iter().map(|chart| chart.query.clone()).collect();
        let patterns: Vec<String> = self.report.patterns.lines().map(str::to_owned).collect();
        self.desk.highlights = with(&self.desk.highlights, &setup.highlights);
        self.desk.pinned = with(&self.desk.pinned, &charts);
        self.report.patterns = with(&patterns, &setup.redaction_patterns).join("\n");
    }

    fn restore(&mut self, saved: &Investigation) {
        self.zone = saved.zone;
        self.shows_introduction = true;
        // A search in the address, or one that the user has begun, outranks the report's.
        if !self.typed.is_empty() || self.range.is_some() {
            return;
        }
        self.set_search(Search { query: saved.query.clone(), range: saved.range });
        if let Some(tab) = saved.tab.as_deref().and_then(Tab::named) {
            self.open_tab(tab);
        } else if !saved.query.is_empty() || saved.range.is_some() {
            self.open_tab(Tab::Records);
        }
    }

    fn open_tab(&mut self, tab: Tab) {
        self.place.tab = Some(tab);
        if tab == Tab::Findings {
            self.has_seen_findings = true;
        }
    }

    fn return_to_end(&mut self) {
        self.push_search(Search { query: self.typed.clone(), range: None });
        self.open_tab(Tab::Records);
        self.close_record();
        self.place.cursor = None;
        self.has_left_end = false;
        self.is_paused = false;
    }

    fn request_motion(&mut self, motion: Motion) {
        self.has_left_end = true;
        self.open_tab(Tab::Records);
        let number = self.motion.map_or(0, |earlier| earlier.number + 1);
        self.motion = Some(MotionRequest { motion, number });
    }

    fn put_cursor(&mut self, cursor: Cursor) {
        self.has_left_end = true;
        self.motion = None;
        self.place.cursor = Some(cursor);
        self.place.selected = Some(cursor.at);
    }

    /// The cursor stays, so that the next key moves on from it.
    fn close_record(&mut self) {
        self.motion = None;
        self.place.selected = None;
    }

    fn close_panels(&mut self) {
        self.close_record();
        self.sidebar_open = false;
    }

    fn note_target(&self) -> Option<NoteTarget> {
        match self.place.selected {
            Some(record) => Some(NoteTarget::Record(record)),
            None => self.range.map(NoteTarget::Range),
        }
    }

    fn deselect_records_of(&mut self, sources: &[SourceId]) {
        self.place.selected.take_if(|record| sources.contains(&record.source));
        self.place.cursor.take_if(|cursor| sources.contains(&cursor.at.source));
    }

    fn forget_sources(&mut self, sources: &[SourceId]) {
        self.deselect_records_of(sources);
        for source in sources {
            self.hidden.remove(source);
            if let Baseline::Sources(baseline) = &mut self.baseline {
                baseline.remove(source);
            }
        }
    }
}

fn toggle(list: &mut Vec<String>, item: String) {
    if list.contains(&item) {
        list.retain(|known| *known != item);
    } else {
        list.push(item);
    }
}
