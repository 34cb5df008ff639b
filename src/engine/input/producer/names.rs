//! From the name of an instance to that of its component.

/// Kubernetes makes the ends of names from these, so that they spell no word.
const GENERATED_CHARACTERS: &str = "bcdfghjklmnpqrstvwxz2456789";
const SUFFIX_LENGTH: usize = 5;
const TEMPLATE_HASH_LENGTHS: std::ops::RangeInclusive<usize> = 6..=10;
/// A longer number is a port, a date or a process.
const MOST_REPLICA_DIGITS: usize = 2;

/// These run as static pods, whose names end in the name of their node.
const CONTROL_PLANE: [&str; 6] = [
    "etcd",
    "kube-apiserver",
    "kube-controller-manager",
    "kube-scheduler",
    "openshift-kube-scheduler",
    "kube-proxy",
];

fn is_generated(part: &str) -> bool {
    part.chars().all(|character| GENERATED_CHARACTERS.contains(character))
}

fn is_number(part: &str) -> bool {
    !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit())
}

/// `cart-7d9f8b6c5` from `cart-7d9f8b6c5-x2k4p`.
pub fn without_suffix(pod: &str) -> Option<&str> {
    let (owner, suffix) = pod.rsplit_once('-')?;
    (suffix.len() == SUFFIX_LENGTH && is_generated(suffix)).then_some(owner)
}

/// A ReplicaSet's name ends in the hash of its template, and that of a CronJob's Job in a time.
pub fn workload_of_owner(owner: &str) -> &str {
    match owner.rsplit_once('-') {
        Some((workload, end))
            if TEMPLATE_HASH_LENGTHS.contains(&end.len())
                && (is_generated(end) || is_number(end)) =>
        {
            workload
        }
        _ => owner,
    }
}

/// `container` is empty if it is not known.
pub fn workload_of_pod<'a>(pod: &'a str, container: &str) -> &'a str {
    if let Some(owner) = without_suffix(pod) {
        return workload_of_owner(owner);
    }
    let starts_with =
        |name: &&str| pod.strip_prefix(*name).is_some_and(|rest| rest.starts_with('-'));
    if let Some(program) = CONTROL_PLANE.into_iter().find(starts_with) {
        return &pod[..program.len()];
    }
    // A StatefulSet numbers its pods.
    let numbered = pod
        .match_indices('-')
        .find(|(dash, _)| pod[dash + 1..].split(['-', '.']).next().is_some_and(is_number));
    let ends_in_number = pod.rsplit('-').next().is_some_and(is_number);
    match numbered {
        Some(_) if ends_in_number && !pod.contains('.') => without_replica_number(pod),
        _ if starts_with(&container) => &pod[..container.len()],
        Some((dash, _)) => &pod[..dash],
        None => pod,
    }
}

/// For a name that may be anything. A suffix alone could be a word such as `https`.
pub fn looks_like_pod(name: &str) -> bool {
    let Some(owner) = without_suffix(name) else { return false };
    let suffix = &name[owner.len() + 1..];
    let has_digit_inside = suffix[..SUFFIX_LENGTH - 1].contains(|c: char| c.is_ascii_digit());
    workload_of_owner(owner) != owner || (has_digit_inside && !is_number(suffix))
}

/// `shop` from `shop-2` or `shop_2`.
pub fn without_replica_number(instance: &str) -> &str {
    match instance.rsplit_once(['-', '_']) {
        Some((component, number))
            if !component.is_empty()
                && is_number(number)
                && number.len() <= MOST_REPLICA_DIGITS =>
        {
            component
        }
        _ => instance,
    }
}

/// A pod's name without the hash of its template, or the domain of its node.
pub fn shorten_pod(pod: &str) -> String {
    match without_suffix(pod) {
        Some(owner) => format!("{}{}", workload_of_owner(owner), &pod[owner.len()..]),
        None => without_domain(pod).to_owned(),
    }
}

/// An address stays whole.
pub fn without_domain(host: &str) -> &str {
    match host.split_once('.') {
        Some((first, _)) if !is_number(first) => first,
        _ => host,
    }
}
