//! Which step called which, where no ids say so and only their times can.

use super::tree::{Basis, Step};
use crate::engine::base::time::{Duration, SECOND, Span};

/// Logs round their times and durations, and are written a moment after the work is done.
const TOLERANCE: Duration = Duration::millis(3);

/// Gives a parent to each step that has none and began while another was under way.
pub fn by_time(steps: &mut [Step]) {
    if steps.iter().all(|step| step.basis == Basis::Span) {
        return;
    }
    align_coarse(steps);
    let mut earlier: Vec<usize> = Vec::new();
    for place in outer_first(steps) {
        let step = &steps[place];
        if step.parent.is_none() {
            // Between spans, only ids count.
            let may_call = |other: &&usize| {
                let other = &steps[**other];
                (other.basis != Basis::Span || step.basis != Basis::Span)
                    && is_under_way(other, step)
            };
            let encloses =
                |other: &&usize| step.during.end <= steps[**other].during.end + TOLERANCE;
            let mut callers = earlier.iter().rev().filter(may_call);
            // A caller that gave up ends before its callee does.
            let parent = callers.clone().find(encloses).or(callers.next()).copied();
            steps[place].parent = parent;
        }
        earlier.push(place);
    }
}

/// Whether `caller`, which began first, had not ended when `step` began. A short step that follows
/// another at once is no part of it.
fn is_under_way(caller: &Step, step: &Step) -> bool {
    let middle = step.during.start + step.during.length().min(TOLERANCE) / 2;
    let is_next = caller.component == step.component && caller.during.end <= middle;
    !is_next && step.during.start <= caller.during.end
}

pub fn in_order_of_start(steps: &[Step]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..steps.len()).collect();
    order.sort_by_key(|place| steps[*place].during.start);
    order
}

/// In order of their starts. Of two that start together, the longer is taken to be the caller.
fn outer_first(steps: &[Step]) -> Vec<usize> {
    let mut order = in_order_of_start(steps);
    for from in 1..order.len() {
        for at in (1..=from).rev() {
            let (before, step) = (&steps[order[at - 1]], &steps[order[at]]);
            let start_together = step.during.start - before.during.start <= TOLERANCE;
            let is_longer = step.during.length() > before.during.length();
            let overlap = step.during.start < before.during.end;
            if before.is_coarse || !(start_together && is_longer && overlap) {
                break;
            }
            order.swap(at - 1, at);
        }
    }
    order
}

/// Moves each step whose time is a whole second to where in that second it fits the others.
fn align_coarse(steps: &mut [Step]) {
    let is_timed = |step: &&Step| step.basis != Basis::Lines;
    let surest =
        steps.iter().max_by_key(|step| (!step.is_coarse, is_timed(step), step.during.length()));
    let Some(anchor) = surest.map(|step| step.during) else { return };
    for step in steps.iter_mut().filter(|step| step.is_coarse && step.basis != Basis::Lines) {
        let length = step.during.length();
        let centred = anchor.start + (anchor.length() - length) / 2;
        // A proxy may count a little less than its backend does, or far less if it gave up.
        let is_outer = step.error.is_some() || (length + TOLERANCE) * 2 >= anchor.length();
        let wanted = if is_outer && step.during != anchor {
            centred.min(anchor.start - Duration::nanos(1))
        } else {
            centred
        };
        let shift = wanted - step.during.start;
        // Either may have logged first, and the second may have turned in between.
        if -SECOND < shift && shift < 2 * SECOND {
            // Lengths that were rounded to nothing would enclose nothing.
            step.during = Span::new(wanted, wanted + length.max(Duration::nanos(1)));
        }
    }
}
