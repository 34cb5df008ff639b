//! Incidents: each finding is linked to its root, and the roots are ranked.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{Facts, Finding, Impact, Severity, distinct, fold};
use crate::engine::base::time::{Duration, Instant, MINUTE};
use crate::engine::input::producer::names::without_domain;

/// A symptom may be logged this long before its cause is, or after that has ended.
const SYMPTOM_WITHIN: Duration = MINUTE;
/// A fault is mended, and the requests that it held up are logged, within this time.
const ENDING: Duration = Duration::seconds(8);
/// A fault that lasted this long is worse than any brief one.
const LONG_FAULT: Duration = Duration::minutes(10);

/// A root finding as it is shown: with its recurrences, and with all that they caused.
pub struct Incident<'f> {
    /// The worst first.
    pub occurrences: Vec<&'f Finding>,
    /// Folded by their groups, the worst first.
    pub symptoms: Vec<Vec<&'f Finding>>,
}

impl<'f> Incident<'f> {
    pub fn root(&self) -> &'f Finding {
        self.occurrences[0]
    }
}

/// The worst first. A finding whose root is not among `findings` stands as one itself.
pub fn incidents<'f>(findings: impl IntoIterator<Item = &'f Finding>) -> Vec<Incident<'f>> {
    let findings: Vec<&Finding> = findings.into_iter().collect();
    let is_caused_by = |finding: &Finding, causes: &[&Finding]| {
        causes.iter().any(|cause| finding.caused_by.as_ref() == Some(&cause.id))
    };
    let roots = findings.iter().copied().filter(|finding| !is_caused_by(finding, &findings));
    let with_symptoms = |occurrences: Vec<&'f Finding>| {
        let caused = findings.iter().copied().filter(|finding| is_caused_by(finding, &occurrences));
        Incident { symptoms: fold(caused), occurrences }
    };
    fold(roots).into_iter().map(with_symptoms).collect()
}

#[derive(Clone, Copy)]
enum Nearness {
    InComponent,
    During,
    OnNode,
    Anywhere,
}

/// Points each finding that has a cause to the root of its chain of causes.
pub(super) fn link(facts: &Facts, findings: &mut [Finding]) {
    let places: BTreeMap<&str, usize> =
        findings.iter().enumerate().map(|(place, finding)| (&*finding.id, place)).collect();
    let mut causes = Causes(vec![None; findings.len()]);
    for (effect, finding) in findings.iter().enumerate() {
        if let Some(cause) = finding.caused_by.as_deref().and_then(|id| places.get(id))
            && causes.root_of(*cause) != effect
        {
            causes.0[effect] = Some(*cause);
        }
    }

    // The nearest explanation is the surest.
    for nearness in [Nearness::InComponent, Nearness::During, Nearness::OnNode, Nearness::Anywhere]
    {
        for effect in 0..findings.len() {
            if causes.0[effect].is_some() {
                continue;
            }
            let candidates = (0..findings.len()).filter(|cause| {
                explains(facts, &findings[*cause], &findings[effect], nearness)
                    && causes.root_of(*cause) != effect
            });
            causes.0[effect] = candidates.min_by_key(|cause| rank(&findings[*cause]));
        }
    }

    for effect in 0..findings.len() {
        let root = causes.root_of(effect);
        findings[effect].caused_by = (root != effect).then(|| findings[root].id.clone());
        if root != effect {
            findings[root].severity = findings[root].severity.max(findings[effect].severity);
            if !findings[root].suspects.is_empty() {
                findings[effect].suspects = findings[root].suspects.clone();
            }
        }
    }
}

/// For each finding, the place of its direct cause. There is no cycle.
struct Causes(Vec<Option<usize>>);

impl Causes {
    fn root_of(&self, mut place: usize) -> usize {
        while let Some(cause) = self.0[place] {
            place = cause;
        }
        place
    }
}

fn explains(facts: &Facts, cause: &Finding, effect: &Finding, nearness: Nearness) -> bool {
    let kinds = match nearness {
        Nearness::InComponent => &cause.explains.in_component,
        Nearness::During => &cause.explains.during,
        Nearness::OnNode => &cause.explains.on_node,
        Nearness::Anywhere => &cause.explains.anywhere,
    };
    if !kinds.contains(&effect.kind) || !can_account_for(cause, effect) {
        return false;
    }
    let is_near = match nearness {
        Nearness::InComponent => {
            effect.components.iter().any(|name| cause.concerns(&effect.site.namespace, name))
        }
        Nearness::During => falls_within(cause, effect),
        Nearness::OnNode => share_a_node(cause, effect),
        Nearness::Anywhere => true,
    };
    is_near && facts.are_of_one_installation(cause.source(), effect.source())
}

/// Whether most of `effect` is in the time of `cause`, or in the moments in which that ends.
fn falls_within(cause: &Finding, effect: &Finding) -> bool {
    let time = cause.span.widened(ENDING);
    time.touches(effect.span) && time.intersection(effect.span).length() * 4 >= effect.span.length()
}

/// What was routine explains no trouble, and what has ended explains nothing that goes on.
fn can_account_for(cause: &Finding, effect: &Finding) -> bool {
    if cause.severity == Severity::Info && effect.severity > Severity::Info {
        return false;
    }
    if effect.ongoing || effect.interval().is_none() {
        return cause.ongoing;
    }
    let mut span = cause.span.widened(SYMPTOM_WITHIN);
    if cause.ongoing {
        span.end = span.end.max(effect.span.end);
    }
    span.contains(effect.span.start) || (cause.ongoing && span.contains(effect.span.end))
}

/// The log of a node's service may not name its node. Then it is taken to be the one in trouble.
fn share_a_node(cause: &Finding, effect: &Finding) -> bool {
    let is_of_cause = |node: &String| {
        cause.site.nodes.iter().any(|own| without_domain(own) == without_domain(node))
    };
    cause.site.nodes.is_empty() || effect.site.nodes.iter().any(is_of_cause)
}

/// The least is the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    is_routine: bool,
    is_symptom: bool,
    has_ended: bool,
    severity: Reverse<Severity>,
    /// How many components are known not to work.
    broken: Reverse<u64>,
    was_brief: bool,
    impact: Reverse<Impact>,
    start: Instant,
}

pub(super) fn rank(finding: &Finding) -> Rank {
    Rank {
        is_routine: finding.severity == Severity::Info,
        is_symptom: finding.caused_by.is_some(),
        has_ended: !finding.ongoing,
        severity: Reverse(finding.severity),
        broken: Reverse(if let Impact::Broken(count) = finding.impact { count } else { 0 }),
        was_brief: finding.span.length() < LONG_FAULT,
        impact: Reverse(finding.impact),
        start: finding.span.start,
    }
}

/// A root has broken whatever its symptoms say is broken.
pub(super) fn add_up_impact(findings: &mut [Finding]) {
    for root in 0..findings.len() {
        let id = &findings[root].id;
        let members = findings
            .iter()
            .filter(|finding| finding.id == *id || finding.caused_by.as_ref() == Some(id));
        let broken = members.filter(|finding| matches!(finding.impact, Impact::Broken(_)));
        let count = distinct(broken.flat_map(|finding| &finding.components)).len();
        if count > 0 {
            findings[root].impact = Impact::Broken(count as u64);
        }
    }
}

/// Findings of unrelated installations are no recurrences of each other, so all but the first
/// installation get a group of their own.
pub(super) fn part_groups(facts: &Facts, findings: &mut [Finding]) {
    findings.sort_by_cached_key(|finding| finding.span.start);
    let mut installations = BTreeMap::<String, Vec<_>>::new();
    for finding in findings {
        let source = finding.source();
        let known = installations.entry(finding.group.clone()).or_default();
        let place = known.iter().position(|other| facts.are_of_one_installation(*other, source));
        let place = place.unwrap_or_else(|| {
            known.push(source);
            known.len() - 1
        });
        if place > 0 {
            finding.group += &format!("#{}", place + 1);
        }
    }
}
