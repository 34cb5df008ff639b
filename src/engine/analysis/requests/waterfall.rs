//! One request, laid out for drawing.

use std::cmp::Reverse;

use super::entry::{Entry, Names};
use super::sample::{SHORTEST_UNIQUE_ID, Sample};
use super::tree::{Basis, Step, Tree, uncovered};
use super::visits::Requests;
use crate::engine::base::RecordId;
use crate::engine::base::time::{Duration, Span};
use crate::engine::format::request_id;
use crate::engine::index::UNTIMED;
use crate::engine::query::edit;

/// A step of a request, or a record that was logged in one.
#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub record: RecordId,
    pub depth: usize,
    pub component: String,
    pub instance: String,
    pub text: String,
    pub during: Span,
    /// The part of a step that no step below it covers. A mere record has none.
    pub own: Option<Duration>,
    /// The step only calls another component, so its own time was spent on the way there and back.
    pub is_call: bool,
    /// The step lasted at least this long: from its first record to its last.
    pub is_lower_bound: bool,
    pub is_error: bool,
    /// The request came into its component with this step.
    pub is_entrance: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Waterfall {
    pub id: String,
    pub during: Option<Span>,
    pub lines: Vec<Line>,
    /// The own time of each component, the longest first.
    pub own_times: Vec<(String, Duration)>,
    /// The time that calls spent between components.
    pub gaps: Duration,
    /// The line of the earliest error that does not only pass on one from below.
    pub first_error: Option<usize>,
    /// Some steps are nested by their times, for want of ids.
    pub is_inferred: bool,
    pub records: u64,
    /// Those of its records that are beyond the limit, or have no time.
    pub left_out: u64,
}

impl Waterfall {
    pub fn of(id: &str, mut sample: Sample) -> Self {
        sample.put_in_order();
        // A record without a time has no place beside those that have one.
        if sample.entries.first().is_some_and(|first| first.time() < UNTIMED) {
            sample.entries.retain(|entry| entry.time() < UNTIMED);
        }
        let tree = Tree::of(&sample.entries);
        let is_nested_line = |step: &Step| {
            let is_line = matches!(step.basis, Basis::TimedLine | Basis::Lines);
            is_line && (step.parent.is_some() || !step.children.is_empty())
        };
        let mut waterfall = Self {
            id: id.to_owned(),
            during: tree.during(),
            is_inferred: tree.steps.iter().any(is_nested_line),
            records: sample.gathered,
            left_out: sample.gathered - sample.entries.len() as u64,
            ..Self::default()
        };
        waterfall.lines = lines(&sample.names, &tree);
        if let Some(record) = first_error(&tree) {
            let id = tree.entries[record].pointer.id;
            waterfall.first_error = waterfall.lines.iter().rposition(|line| line.record == id);
        }
        waterfall.add_up(&Requests::of(sample));
        waterfall
    }

    /// A filter for its records.
    pub fn query(&self) -> String {
        if self.id.len() >= SHORTEST_UNIQUE_ID {
            edit::quoted(&self.id)
        } else {
            edit::one_of(request_id::FIELD, [self.id.as_str()].into_iter())
        }
    }

    /// By visits, since the steps within one may overlap.
    fn add_up(&mut self, request: &Requests) {
        for visit in &request.visits {
            self.gaps += visit.gap.unwrap_or_default();
            let Some(own) = visit.own else { continue };
            let component = request.text(visit.component);
            match self.own_times.iter_mut().find(|(name, _)| name == component) {
                Some((_, sum)) => *sum += own,
                None => self.own_times.push((component.to_owned(), own)),
            }
        }
        self.own_times.sort_by_cached_key(|(_, time)| Reverse(*time));
    }
}

/// Below each step, its notes and its children follow in order of time.
fn lines(names: &Names, tree: &Tree) -> Vec<Line> {
    let mut lines = Vec::new();
    // The notes of the steps that are open, the next one last.
    let mut waiting: Vec<Line> = Vec::new();
    for &(place, depth) in &tree.order {
        let step = &tree.steps[place];
        let is_due = |note: &mut Line| {
            note.depth > depth || (note.depth == depth && note.during.start <= step.during.start)
        };
        while let Some(note) = waiting.pop_if(is_due) {
            lines.push(note);
        }
        lines.push(step_line(names, tree, step, depth));
        let notes = step.notes.iter().rev();
        waiting.extend(notes.map(|note| record_line(names, &tree.entries[*note], depth + 1)));
    }
    lines.extend(waiting.into_iter().rev());
    lines
}

fn record_line(names: &Names, entry: &Entry, depth: usize) -> Line {
    Line {
        record: entry.pointer.id,
        depth,
        component: names.text(entry.component).to_owned(),
        instance: names.text(entry.instance).to_owned(),
        text: names.text(entry.text).to_owned(),
        during: Span::at(entry.time()),
        own: None,
        is_call: false,
        is_lower_bound: false,
        is_error: entry.is_error,
        is_entrance: false,
    }
}

fn step_line(names: &Names, tree: &Tree, step: &Step, depth: usize) -> Line {
    let is_call = tree.only_calls(step);
    let own = match step.children[..] {
        // The clocks of two machines may differ by more than the gap between them.
        [callee] if is_call => step.during.length() - tree.steps[callee].during.length(),
        _ => uncovered(step.during, step.children.iter().map(|child| tree.steps[*child].during)),
    };
    let line = Line {
        component: names.text(step.component).to_owned(),
        instance: names.text(step.instance).to_owned(),
        during: step.during,
        own: Some(own.max(Duration::ZERO)),
        is_call,
        is_entrance: tree.is_entrance(step),
        ..record_line(names, &tree.entries[step.record], depth)
    };
    match step.basis {
        // Its record follows, as the first of its notes.
        Basis::Lines => Line { text: String::new(), is_lower_bound: true, is_error: false, ..line },
        _ => line,
    }
}

fn first_error(tree: &Tree) -> Option<usize> {
    let mut has_error_below = vec![false; tree.steps.len()];
    let mut own_errors = Vec::new();
    for &(place, _) in tree.order.iter().rev() {
        let step = &tree.steps[place];
        own_errors.extend(step.error.filter(|_| !has_error_below[place]));
        if let Some(parent) = step.parent {
            has_error_below[parent] |= has_error_below[place] || step.error.is_some();
        }
    }
    own_errors.into_iter().min_by_key(|record| tree.entries[*record].during().end)
}
