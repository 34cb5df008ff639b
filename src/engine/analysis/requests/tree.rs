//! The records of one request as a tree of steps.

use rustc_hash::FxHashMap;

use super::entry::{Entry, Name};
use super::nesting;
use crate::engine::base::time::{Duration, Span};

/// What shows that a step took place.
#[derive(Clone, Copy, PartialEq)]
pub enum Basis {
    Span,
    /// A line of a log with a duration.
    TimedLine,
    /// Only lines without one. The step lasted at least from the first to the last.
    Lines,
    /// A span says that it called something, such as a database, which wrote no span.
    Peer,
}

/// Some work of one component. Records are given by their place among those of the request.
pub struct Step {
    pub basis: Basis,
    pub record: usize,
    pub component: Name,
    pub instance: Name,
    pub during: Span,
    /// Its length is known, but not where in a second it lay.
    pub is_coarse: bool,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    /// The other records that were logged in it.
    pub notes: Vec<usize>,
    /// The record that best says what went wrong in it.
    pub error: Option<usize>,
}

impl Step {
    fn new(basis: Basis, record: usize, entry: &Entry) -> Self {
        Self {
            basis,
            record,
            component: entry.component,
            instance: entry.instance,
            during: entry.during(),
            is_coarse: entry.is_coarse,
            parent: None,
            children: Vec::new(),
            notes: Vec::new(),
            error: entry.is_error.then_some(record),
        }
    }
}

pub struct Tree<'e> {
    /// In order of time.
    pub entries: &'e [Entry],
    pub steps: Vec<Step>,
    /// Each step with its depth, after its parent and its earlier siblings.
    pub order: Vec<(usize, usize)>,
}

impl<'e> Tree<'e> {
    pub fn of(entries: &'e [Entry]) -> Self {
        let mut tree = Self { entries, steps: Vec::new(), order: Vec::new() };
        let spans = tree.add_spans();
        tree.add_lines(&spans);
        nesting::by_time(&mut tree.steps);
        tree.add_peers();
        tree.put_in_order();
        tree
    }

    fn add_spans(&mut self) -> SpanIndex {
        let mut spans = SpanIndex::default();
        for (record, entry) in self.entries.iter().enumerate().filter(|(_, entry)| entry.is_span) {
            // Exports that overlap repeat their spans.
            if !spans.has(entry.span, entry.component) {
                spans.add(entry, self.steps.len());
                self.steps.push(Step::new(Basis::Span, record, entry));
            }
        }
        for (place, step) in self.steps.iter_mut().enumerate() {
            let entry = &self.entries[step.record];
            // In Zipkin, the server of a call may share the span of its client.
            let client = spans.first.get(&entry.span).copied().filter(|first| *first != place);
            step.parent = client.or(spans.find(entry.parent, entry.component));
        }
        spans
    }

    fn add_lines(&mut self, spans: &SpanIndex) {
        let with_spans: Vec<Name> = self.steps.iter().map(|step| step.component).collect();
        let mut notes = Vec::new();
        for (record, entry) in self.entries.iter().enumerate().filter(|(_, entry)| !entry.is_span) {
            match spans.find(entry.span, entry.component) {
                Some(step) => self.add_note(step, record),
                None if entry.duration.is_some() && !with_spans.contains(&entry.component) => {
                    self.steps.push(Step::new(Basis::TimedLine, record, entry));
                }
                None => notes.push(record),
            }
        }
        for record in notes {
            let entry = &self.entries[record];
            let step = self.nearest_step(entry).unwrap_or_else(|| {
                self.steps.push(Step::new(Basis::Lines, record, entry));
                self.steps.len() - 1
            });
            if self.steps[step].basis == Basis::Lines {
                self.steps[step].during.end = entry.time();
            }
            self.add_note(step, record);
        }
    }

    /// The innermost step of its component that was under way when `entry` was logged, or else the
    /// nearest.
    fn nearest_step(&self, entry: &Entry) -> Option<usize> {
        let distance = |place: &usize| {
            let Step { during, instance, .. } = self.steps[*place];
            let outside = (during.start - entry.time()).max(entry.time() - during.end);
            (instance != entry.instance, outside.max(Duration::ZERO), during.length())
        };
        let places = 0..self.steps.len();
        places.filter(|place| self.steps[*place].component == entry.component).min_by_key(distance)
    }

    fn add_note(&mut self, step: usize, record: usize) {
        let step = &mut self.steps[step];
        step.notes.push(record);
        // A message says more than the status of the step's own record.
        let has_only_status = step.error == Some(step.record) && step.basis != Basis::Lines;
        if self.entries[record].is_error && (step.error.is_none() || has_only_status) {
            step.error = Some(record);
        }
    }

    fn add_peers(&mut self) {
        let mut is_leaf = vec![true; self.steps.len()];
        for parent in self.steps.iter().filter_map(|step| step.parent) {
            is_leaf[parent] = false;
        }
        for place in (0..is_leaf.len()).filter(|place| is_leaf[*place]) {
            let caller = &self.steps[place];
            let entry = &self.entries[caller.record];
            // A server's span may name its client as its peer.
            let is_inner = caller
                .parent
                .is_some_and(|parent| self.steps[parent].component == caller.component);
            if is_inner && ![Name::NONE, caller.component].contains(&entry.peer) {
                let step = Step::new(Basis::Peer, caller.record, entry);
                let peer = entry.peer;
                self.steps.push(Step {
                    component: peer,
                    instance: peer,
                    parent: Some(place),
                    ..step
                });
            }
        }
    }

    fn put_in_order(&mut self) {
        let by_start = nesting::in_order_of_start(&self.steps);
        for place in &by_start {
            if let Some(parent) = self.steps[*place].parent {
                self.steps[parent].children.push(*place);
            }
        }
        for step in &mut self.steps {
            step.notes.sort_unstable();
        }
        let mut is_placed = vec![false; self.steps.len()];
        let roots: Vec<usize> =
            by_start.iter().copied().filter(|place| self.steps[*place].parent.is_none()).collect();
        // Spans that are each other's parents are left over by the roots.
        for root in roots.into_iter().chain(by_start) {
            if is_placed[root] {
                continue;
            }
            if let Some(parent) = self.steps[root].parent.take() {
                self.steps[parent].children.retain(|child| *child != root);
            }
            let mut waiting = vec![(root, 0)];
            while let Some((place, depth)) = waiting.pop() {
                is_placed[place] = true;
                self.order.push((place, depth));
                let children = self.steps[place].children.iter().rev();
                waiting.extend(children.map(|child| (*child, depth + 1)));
            }
        }
    }

    pub fn during(&self) -> Option<Span> {
        self.steps.iter().map(|step| step.during).reduce(Span::union)
    }

    /// Whether the request came into a component with this step.
    pub fn is_entrance(&self, step: &Step) -> bool {
        step.parent.is_none_or(|parent| self.steps[parent].component != step.component)
    }

    /// Whether `step` does nothing but call another component. The time that it does not spend in
    /// that is spent on the way.
    pub fn only_calls(&self, step: &Step) -> bool {
        let [child] = step.children[..] else { return false };
        let child = &self.steps[child];
        let text = |step: &Step| self.entries[step.record].text;
        let is_proxy = step.basis == Basis::TimedLine && text(step) == text(child);
        self.is_entrance(child)
            && child.basis != Basis::Lines
            && (is_proxy || !self.is_entrance(step))
    }
}

/// The steps that are spans, by their ids.
#[derive(Default)]
struct SpanIndex {
    first: FxHashMap<Name, usize>,
    in_component: FxHashMap<(Name, Name), usize>,
}

impl SpanIndex {
    fn add(&mut self, entry: &Entry, step: usize) {
        if entry.span != Name::NONE {
            self.first.entry(entry.span).or_insert(step);
            self.in_component.insert((entry.span, entry.component), step);
        }
    }

    fn has(&self, id: Name, component: Name) -> bool {
        self.in_component.contains_key(&(id, component))
    }

    fn find(&self, id: Name, component: Name) -> Option<usize> {
        self.in_component.get(&(id, component)).or(self.first.get(&id)).copied()
    }
}

/// How much of `whole` none of `parts` covers. They are in order of their starts.
pub fn uncovered(whole: Span, parts: impl Iterator<Item = Span>) -> Duration {
    let mut left = whole.length();
    let mut reached = whole.start;
    for part in parts {
        let end = part.end.min(whole.end);
        left -= (end - part.start.max(reached)).max(Duration::ZERO);
        reached = reached.max(end);
    }
    left
}
