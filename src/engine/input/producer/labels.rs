//! A short name for each source, which no other has.

use rustc_hash::FxHashMap;

use super::Producer;
use super::names::shorten_pod;

/// `sources` has the name of each, which is unique, and its producer.
pub fn labels(sources: &[(&str, &Producer)]) -> Vec<String> {
    let candidates: Vec<Vec<String>> =
        sources.iter().map(|(name, producer)| candidates(name, producer)).collect();
    let mut counts = FxHashMap::<&str, usize>::default();
    for candidate in candidates.iter().flatten() {
        *counts.entry(candidate).or_default() += 1;
    }
    let choose = |((name, _), candidates): (&(&str, _), &Vec<String>)| {
        let unique = candidates.iter().find(|candidate| counts[candidate.as_str()] == 1);
        unique.map_or(*name, String::as_str).to_owned()
    };
    sources.iter().zip(&candidates).map(choose).collect()
}

/// The shortest first.
fn candidates(name: &str, producer: &Producer) -> Vec<String> {
    let mut candidates = Vec::new();
    if !producer.pod.is_empty() {
        let pod = shorten_pod(&producer.pod);
        let container =
            if producer.container == producer.component { "" } else { &producer.container };
        let age = if producer.is_previous { "previous" } else { "" };
        let file = name.rsplit('/').next().unwrap_or(name);
        candidates.push(qualified(&producer.component, &[container, age]));
        candidates.push(qualified(&pod, &[container, age]));
        candidates.push(qualified(&pod, &[container, file]));
        candidates.push(qualified(&producer.pod, &[&producer.namespace, container, file]));
    } else if producer.is_service || !producer.node.is_empty() {
        candidates.push(qualified(&producer.component, &[&producer.node]));
    }
    let ends = name.rmatch_indices('/').map(|(slash, _)| &name[slash + 1..]);
    candidates.extend(ends.chain([name]).map(str::to_owned));
    candidates.dedup();
    candidates
}

/// `name (first, second)`, without the qualifiers that are empty.
fn qualified(name: &str, qualifiers: &[&str]) -> String {
    let known: Vec<&str> = qualifiers.iter().copied().filter(|text| !text.is_empty()).collect();
    if known.is_empty() { name.to_owned() } else { format!("{name} ({})", known.join(", ")) }
}
