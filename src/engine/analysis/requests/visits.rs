//! Requests as visits: one for each time that a request entered a component.

use std::collections::BTreeMap;
use std::ops::Range;

use super::entry::{Entry, Name, Names};
use super::sample::{Sample, Sampling};
use super::tree::{Basis, Tree, uncovered};
use crate::engine::base::time::{Duration, Span};

/// An end that is missing says something only where nearly all others are logged.
const USUAL_ENDS_PERCENT: usize = 80;

/// Something that a component did for a request, which shows the path that its code took.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Action {
    Called(Name),
    /// A statement, and where in the code that is.
    Logged(Name, Name),
    /// It began a span of this operation.
    Ran(Name),
}

/// Records are given by their places among all entries.
pub struct Visit {
    pub request: usize,
    pub record: usize,
    pub basis: Basis,
    pub component: Name,
    pub instance: Name,
    pub operation: Name,
    pub during: Span,
    /// The visit that it was called from, and the record of that call.
    pub caller: Option<(usize, usize)>,
    /// The time that it did not spend in calls to other components.
    pub own: Option<Duration>,
    /// How much longer its caller waited than it took.
    pub gap: Option<Duration>,
    /// Each with its record. Errors are not among them.
    pub actions: Vec<(Action, usize)>,
    pub errors: Vec<usize>,
    /// Something that it called has an error too, so its own may only pass that on.
    pub has_error_below: bool,
    /// Neither it nor what called it logged an end.
    lacks_end: bool,
}

impl Visit {
    pub fn own_errors(&self) -> &[usize] {
        if self.has_error_below { &[] } else { &self.errors }
    }
}

pub struct Request {
    pub id: Name,
    pub during: Span,
    /// Callers come before their callees.
    pub visits: Range<usize>,
    pub records: usize,
    pub is_match: bool,
    pub is_unfinished: bool,
}

#[derive(Default)]
pub struct Requests {
    pub(super) sampling: Sampling,
    pub(super) entries: Vec<Entry>,
    pub(super) names: Names,
    pub(super) requests: Vec<Request>,
    pub(super) visits: Vec<Visit>,
}

impl Requests {
    pub fn of(mut sample: Sample) -> Self {
        sample.put_in_order();
        let mut all = Self { sampling: sample.sampling, names: sample.names, ..Self::default() };
        let mut first_record = 0;
        for entries in sample.entries.chunk_by(|a, b| a.request == b.request) {
            all.add(&Tree::of(entries), first_record);
            first_record += entries.len();
        }
        all.entries = sample.entries;
        all.mark_unfinished();
        all
    }

    pub(super) fn text(&self, name: Name) -> &str {
        self.names.text(name)
    }

    /// The component that called `visit`.
    pub(super) fn caller_of(&self, visit: &Visit) -> Option<Name> {
        visit.caller.map(|(caller, _)| self.visits[caller].component)
    }

    fn add(&mut self, tree: &Tree, first_record: usize) {
        let Some(during) = tree.during() else { return };
        let first_visit = self.visits.len();
        let mut visit_of_step = vec![0; tree.steps.len()];
        let mut calls: Vec<Vec<Span>> = Vec::new();
        for &(place, _) in &tree.order {
            let step = &tree.steps[place];
            let entry = &tree.entries[step.record];
            let record = first_record + step.record;
            let parent = step.parent.map(|parent| (visit_of_step[parent], &tree.steps[parent]));
            if let Some((visit, _)) = parent.filter(|_| !tree.is_entrance(step)) {
                visit_of_step[place] = visit;
                self.visits[visit].actions.push((Action::Ran(entry.text), record));
            } else {
                let mut gap = None;
                if let Some((caller, call)) = parent {
                    let is_call = tree.only_calls(call);
                    if is_call && step.basis != Basis::Peer {
                        gap =
                            Some((call.during.length() - step.during.length()).max(Duration::ZERO));
                    }
                    calls[caller - first_visit].push(if is_call {
                        call.during
                    } else {
                        step.during
                    });
                    self.visits[caller].actions.push((Action::Called(step.component), record));
                }
                visit_of_step[place] = self.visits.len();
                calls.push(Vec::new());
                let is_orphan = step.basis == Basis::Span && entry.parent != Name::NONE;
                self.visits.push(Visit {
                    request: self.requests.len(),
                    record,
                    basis: step.basis,
                    component: step.component,
                    instance: step.instance,
                    operation: entry.text,
                    during: step.during,
                    caller: parent.map(|(caller, call)| (caller, first_record + call.record)),
                    own: None,
                    gap,
                    actions: Vec::new(),
                    errors: Vec::new(),
                    has_error_below: false,
                    lacks_end: parent.is_none() && (is_orphan || step.basis == Basis::Lines),
                });
            }
            let visit = &mut self.visits[visit_of_step[place]];
            visit.errors.extend(step.error.map(|error| first_record + error));
            for note in step.notes.iter().filter(|note| Some(**note) != step.error) {
                let Entry { text, location, is_error, .. } = tree.entries[*note];
                if is_error {
                    visit.errors.push(first_record + note);
                } else {
                    visit.actions.push((Action::Logged(text, location), first_record + note));
                }
            }
        }
        self.finish_visits(first_visit, calls);
        self.requests.push(Request {
            id: tree.entries[0].request,
            during,
            visits: first_visit..self.visits.len(),
            records: tree.entries.len(),
            is_match: tree.entries.iter().any(|entry| entry.is_match),
            is_unfinished: false,
        });
    }

    /// `calls` has, for each visit from `first` on, the times in which it waited for others.
    fn finish_visits(&mut self, first: usize, calls: Vec<Vec<Span>>) {
        for (offset, mut calls) in calls.into_iter().enumerate().rev() {
            let visit = &mut self.visits[first + offset];
            calls.sort_by_key(|call| call.start);
            if visit.basis != Basis::Lines {
                visit.own = Some(uncovered(visit.during, calls.into_iter()));
            }
            if let Some((caller, _)) = visit.caller
                && (visit.has_error_below || !visit.errors.is_empty())
            {
                self.visits[caller].has_error_below = true;
            }
        }
    }

    fn mark_unfinished(&mut self) {
        let mut ends_and_visits = BTreeMap::<Name, (usize, usize)>::new();
        for visit in &self.visits {
            let (ends, visits) = ends_and_visits.entry(visit.component).or_default();
            *ends += usize::from(!visit.lacks_end && visit.basis != Basis::Lines);
            *visits += 1;
        }
        for visit in self.visits.iter().filter(|visit| visit.lacks_end) {
            let (ends, visits) = ends_and_visits[&visit.component];
            self.requests[visit.request].is_unfinished |= ends * 100 >= visits * USUAL_ENDS_PERCENT;
        }
    }
}
