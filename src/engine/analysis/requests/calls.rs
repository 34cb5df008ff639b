//! Who calls whom.

use std::collections::BTreeMap;

use super::Requests;

/// Where only times show the calls, a few seem to go the wrong way.
const TIMES_RARER: u64 = 10;

/// Pairs of a caller and its callee, by the names of their components.
#[derive(Default)]
pub struct Calls(Vec<(String, String)>);

impl Calls {
    pub fn of(requests: &Requests) -> Self {
        let mut counts = BTreeMap::<_, u64>::new();
        for visit in &requests.visits {
            if let Some(caller) = requests.caller_of(visit) {
                *counts.entry((caller, visit.component)).or_default() += 1;
            }
        }
        let mut pairs = Vec::new();
        for (&(caller, callee), count) in &counts {
            let reverse = counts.get(&(callee, caller)).copied().unwrap_or(0);
            if count * TIMES_RARER > reverse {
                pairs.push((requests.text(caller).to_owned(), requests.text(callee).to_owned()));
            }
        }
        Self(pairs)
    }

    /// The components that `component` calls itself.
    pub fn callees(&self, component: &str) -> Vec<&str> {
        let pairs = self.0.iter().filter(|(caller, _)| caller == component);
        pairs.map(|(_, callee)| callee.as_str()).collect()
    }

    /// Whether `caller` calls `callee`, itself or through others.
    pub fn depends_on(&self, caller: &str, callee: &str) -> bool {
        let mut reached = self.callees(caller);
        let mut next = 0;
        while let Some(&component) = reached.get(next) {
            if component == callee {
                return true;
            }
            for further in self.callees(component) {
                if !reached.contains(&further) {
                    reached.push(further);
                }
            }
            next += 1;
        }
        false
    }
}
