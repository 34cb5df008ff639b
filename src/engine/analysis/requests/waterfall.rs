//! One request, laid out for drawing.

use std::cmp::Reverse;

use super::entry::Name;
use super::sample::{SHORTEST_UNIQUE_ID, Sample};
use super::tree::{Basis, Step, Tree, uncovered};
use crate::engine::base::RecordId;
use crate::engine::base::time::{Duration, Span};
use crate::engine::format::request_id;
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
    /// Those of its records that are beyond the limit.
    pub left_out: u64,
}

impl Waterfall {
    pub fn of(id: &str, mut sample: Sample) -> Self {
        sample.put_in_order();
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
        for &(place, depth) in &tree.order {
            waterfall.add_step(&sample, &tree, &tree.steps[place], depth);
        }
        waterfall.own_times.sort_by_key(|(_, time)| Reverse(*time));
        if let Some(record) = first_error(&tree) {
            let id = tree.entries[record].pointer.id;
            waterfall.first_error = waterfall.lines.iter().rposition(|line| line.record == id);
        }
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

    fn add_step(&mut self, sample: &Sample, tree: &Tree, step: &Step, depth: usize) {
        let text = |name: Name| sample.names.text(name).to_owned();
        let line_of = |record: usize, depth| {
            let entry = &tree.entries[record];
            Line {
                record: entry.pointer.id,
                depth,
                component: text(step.component),
                instance: text(step.instance),
                text: text(entry.text),
                during: Span::at(entry.time()),
                own: None,
                is_call: false,
                is_lower_bound: false,
                is_error: entry.is_error,
                is_entrance: false,
            }
        };
        let is_call = tree.only_calls(step);
        let own = match step.children[..] {
            // The clocks of two machines may differ by more than the gap between them.
            [callee] if is_call => step.during.length() - tree.steps[callee].during.length(),
            _ => {
                uncovered(step.during, step.children.iter().map(|child| tree.steps[*child].during))
            }
        };
        let own = own.max(Duration::ZERO);
        let mut line =
            Line { during: step.during, own: Some(own), is_call, ..line_of(step.record, depth) };
        line.is_entrance = tree.is_entrance(step);
        if step.basis == Basis::Lines {
            line = Line { text: String::new(), is_lower_bound: true, is_error: false, ..line };
        }
        if is_call {
            self.gaps += own;
        } else {
            self.add_own_time(&line.component, own);
        }
        self.lines.push(line);
        self.lines.extend(step.notes.iter().map(|note| line_of(*note, depth + 1)));
    }

    fn add_own_time(&mut self, component: &str, time: Duration) {
        match self.own_times.iter_mut().find(|(name, _)| name == component) {
            Some((_, sum)) => *sum += time,
            None => self.own_times.push((component.to_owned(), time)),
        }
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
