use std::cell::Cell;

use super::*;
use crate::engine::base::time::Duration;
use crate::engine::report::Investigation;

const OVEN: SourceId = SourceId { file: 1, member: 0 };
const MILL: SourceId = SourceId { file: 2, member: 0 };

fn after(actions: impl IntoIterator<Item = Action>) -> State {
    let mut state = State::default();
    for action in actions {
        state.apply(action);
    }
    state
}

fn second(count: i64) -> Instant {
    Instant::EPOCH + Duration::seconds(count)
}

fn seconds(start: i64, end: i64) -> Span {
    Span::new(second(start), second(end))
}

/// The record with this number, at as many seconds.
fn record(source: SourceId, number: u64) -> RecordId {
    RecordId { time: second(number as i64), source, record: number }
}

fn search(query: &str) -> Search {
    Search { query: query.to_owned(), range: None }
}

fn typed(query: &str) -> Action {
    Action::Type(query.to_owned())
}

fn submitted(query: &str) -> Action {
    Action::Submit(query.to_owned())
}

#[test]
fn a_query_is_one_step_in_the_history_however_often_typing_pauses() {
    let mut state = after([typed("l"), typed("lo"), submitted("loaf")]);
    assert_eq!(state.history_step, 1);
    state.apply(submitted("loaf"));
    assert_eq!(state.history_step, 1);
    state.apply(typed("loaf 1"));
    assert_eq!(state.history_step, 2);
}

#[test]
fn a_bad_query_leaves_the_last_result_and_is_no_step_to_go_back_to() {
    let mut state = after([submitted("loaf"), submitted("loaf (")]);
    assert!(state.syntax_error.is_some());
    assert_eq!(state.query.text(), "loaf");
    let step = state.history_step;
    state.apply(Action::Narrow("shelf=1".to_owned()));
    assert_eq!(state.typed, "loaf shelf=1");
    assert_eq!(state.syntax_error, None);
    assert_eq!(state.history_step, step);
}

#[test]
fn a_query_changes_the_tab_only_where_the_open_one_would_not_show_it() {
    for (open, query, expected) in [
        (Tab::Findings, "loaf", Tab::Records),
        (Tab::Notes, "loaf", Tab::Records),
        (Tab::Findings, "", Tab::Findings),
        (Tab::Patterns, "loaf", Tab::Patterns),
        (Tab::Patterns, "| top shelf", Tab::Records),
    ] {
        let state = after([Action::OpenTab(open), submitted(query)]);
        assert_eq!(state.place.tab, Some(expected), "{query} on {open:?}");
    }
}

#[test]
fn the_first_tab_never_replaces_the_users() {
    let state = after([Action::OpenTab(Tab::Notes), Action::OpenFirstTab(Tab::Findings)]);
    assert_eq!(state.place.tab, Some(Tab::Notes));
    assert!(!state.has_seen_findings);
}

#[test]
fn going_back_restores_the_place_and_adds_no_step() {
    let mut state = after([submitted("loaf"), Action::Select(record(OVEN, 7))]);
    let place = state.place.clone();
    state.apply(submitted("sack"));
    state.apply(Action::Move(Motion::By(1)));
    let step = state.history_step;
    state.apply(Action::Navigate(search("loaf"), Some(place.clone())));
    assert_eq!(state.query.text(), "loaf");
    assert_eq!(state.place, place);
    assert_eq!(state.history_step, step);
    assert_eq!(state.motion, None);
}

#[test]
fn drilling_drops_the_grouping_and_keeps_the_range() {
    let state = after([
        submitted("loaf | top shelf"),
        Action::SetRange(Some(seconds(0, 9))),
        Action::Drill("shelf=1".to_owned()),
    ]);
    assert_eq!(state.typed, "loaf shelf=1");
    assert_eq!(state.range, Some(seconds(0, 9)));
}

#[test]
fn a_selection_grows_from_its_first_record_until_the_search_changes() {
    let mut state = after([
        Action::Select(record(OVEN, 3)),
        Action::ExtendSelection(record(OVEN, 5)),
        Action::ExtendSelection(record(OVEN, 8)),
    ]);
    assert_eq!(state.place.cursor, Some(Cursor { at: record(OVEN, 8), from: record(OVEN, 3) }));
    state.apply(submitted("loaf"));
    assert_eq!(state.place.cursor, Some(Cursor::on(record(OVEN, 8))));
}

#[test]
fn a_repeated_motion_is_a_new_request() {
    let down = Action::Move(Motion::By(1));
    assert_ne!(after([down.clone()]).motion, after([down.clone(), down]).motion);
}

#[test]
fn showing_a_record_in_context_undoes_whatever_hides_it() {
    let wanted = record(MILL, 20);
    for (range, expected) in [(seconds(0, 9), None), (seconds(0, 30), Some(seconds(0, 30)))] {
        let state = after([
            submitted("loaf"),
            Action::HideSources(vec![OVEN, MILL]),
            Action::SetRange(Some(range)),
            Action::ShowInContext(wanted),
        ]);
        assert_eq!(state.typed, "");
        assert_eq!(state.hidden, BTreeSet::from([OVEN]));
        assert_eq!(state.range, expected);
        assert_eq!(state.motion.map(|request| request.motion), Some(Motion::To(wanted)));
    }
}

#[test]
fn a_removed_source_leaves_nothing_behind() {
    let state = after([
        Action::Select(record(OVEN, 1)),
        Action::HideSources(vec![OVEN]),
        Action::SetBaseline(Baseline::Sources([OVEN, MILL].into())),
        Action::Removed(Removal { label: None, sources: vec![OVEN] }),
    ]);
    assert_eq!(state.place, Place::default());
    assert!(state.hidden.is_empty());
    assert_eq!(state.baseline, Baseline::Sources([MILL].into()));
}

#[test]
fn a_note_is_on_the_open_record_or_else_on_the_range() {
    let mut state = after([Action::WriteNote]);
    assert_eq!(state.note_request, None);
    state.apply(Action::SetRange(Some(seconds(0, 9))));
    state.apply(Action::WriteNote);
    assert_eq!(state.note_request, Some(NoteTarget::Range(seconds(0, 9))));
    state.apply(Action::Select(record(OVEN, 1)));
    assert_eq!(state.note_request, None);
    state.apply(Action::WriteNote);
    assert_eq!(state.note_request, Some(NoteTarget::Record(record(OVEN, 1))));
}

#[test]
fn a_search_in_the_address_outranks_a_reports() {
    let saved = Rc::new(Investigation {
        query: "sack".to_owned(),
        tab: Some("Patterns".to_owned()),
        ..Investigation::default()
    });
    for (address, query, tab) in [("", "sack", Tab::Patterns), ("loaf", "loaf", Tab::Records)] {
        let mut state = State::at(search(address));
        state.apply(Action::Restore(saved.clone()));
        assert_eq!(state.query.text(), query);
        assert_eq!(state.place.tab, Some(tab));
    }
}

#[test]
fn what_is_typed_while_the_desk_is_stored_is_not_lost() {
    let stored = Desk { summary: "From another tab".to_owned(), ..Desk::default() };
    let state = after([
        Action::SetTitle("Smoke".to_owned()),
        Action::DeskStored { written: Box::default(), stored: Box::new(stored) },
    ]);
    assert_eq!(state.desk.title, "Smoke");
    assert_eq!(state.desk.summary, "From another tab");
}

#[test]
fn a_subscriber_hears_only_of_its_own_part_and_only_while_it_lives() {
    let store = Store::new(State::default());
    let calls = Rc::new(Cell::new(0));
    let subscription = store.subscribe(|state| state.query.clone(), {
        let calls = calls.clone();
        move || calls.set(calls.get() + 1)
    });
    store.dispatch(submitted("loaf"));
    assert_eq!(calls.get(), 1);

    store.dispatch(Action::Select(record(OVEN, 1)));
    store.dispatch(Action::SetRange(Some(seconds(0, 9))));
    store.dispatch(typed("loaf ("));
    assert_eq!(calls.get(), 1);

    drop(subscription);
    store.dispatch(submitted("sack"));
    assert_eq!(calls.get(), 1);
}
