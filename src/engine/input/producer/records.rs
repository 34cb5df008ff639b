//! The producer of one record, where a source may hold several.

use super::Producer;
use super::names::{without_replica_number, workload_of_pod};
use crate::engine::base::scan::first_line;
use crate::engine::format::{Dialect, FormatId, MORE, ProducerKeys};
use crate::engine::input::split::Found;

pub(super) const COMPONENT: &str = "@component";
const INSTANCE: &str = "@instance";

// The fields in which loggers and their collectors say who wrote a record, the surest first.
// `component` is not one: it usually names a part of a program.
const COMPONENT_KEYS: [&str; 14] = [
    COMPONENT,
    "service.name",
    "resource.service.name",
    "resource.attributes.service.name",
    "process.serviceName",
    "localEndpoint.serviceName",
    "ServiceName",
    "service_name",
    "serviceName",
    "service",
    "app",
    "application",
    "app_name",
    "unit",
];
const POD_KEYS: [&str; 6] = [
    "kubernetes.pod_name",
    "kubernetes.pod.name",
    "k8s.pod.name",
    "resource.labels.pod_name",
    "pod_name",
    "PodName",
];
const INSTANCE_KEYS: [&str; 9] = [
    INSTANCE,
    "service.instance.id",
    "resource.attributes.k8s.pod.name",
    "resource.attributes.service.instance.id",
    "instance",
    "hostname",
    "host.name",
    "resource.attributes.host.name",
    "process.hostname",
];

/// A field that names the writer is in nearly every record. One that is in fewer names what the
/// record is about.
const LEAST_PERCENT: usize = 90;
const RECORDS_TO_SEE: usize = 20;

/// The fields in which the first `records` of `content` name their producer.
pub fn detect_keys(content: &str, records: &[Found], dialect: &Dialect) -> ProducerKeys {
    let known = [&COMPONENT_KEYS[..], &POD_KEYS, &INSTANCE_KEYS, &["host"]].concat();
    let mut counts = vec![0; known.len()];
    let mut seen = 0;
    // Kubernetes' own programs name the services and pods that they work on.
    let may_say = |found: &&Found| found.header.stamp.is_some() && found.format != FormatId::KLOG;
    for found in records.iter().take(RECORDS_TO_SEE).filter(may_say) {
        seen += 1;
        let line = first_line(&content[found.start..]);
        let _ = dialect.format(found.format).fields(line, &mut |name, _| {
            if let Some(place) = known.iter().position(|key| *key == name) {
                counts[place] += 1;
            }
            MORE
        });
    }
    let is_usual = |key: &&&str| {
        let count = known.iter().position(|known| known == *key).map_or(0, |place| counts[place]);
        count > 0 && (key.starts_with('@') || count * 100 >= seen * LEAST_PERCENT)
    };
    let usual = |keys: &[&str]| keys.iter().find(is_usual).map(|key| (*key).to_owned());

    let component = usual(&COMPONENT_KEYS);
    // In any other log, `host` is more often the one that was asked for.
    let is_journal = component.as_deref() == Some("unit");
    let instance = usual(&INSTANCE_KEYS).or_else(|| usual(&["host"]).filter(|_| is_journal));
    ProducerKeys { component, pod: usual(&POD_KEYS), instance }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Names {
    pub component: String,
    pub instance: String,
}

impl Names {
    /// `own` gives the value of one of the record's own fields, and `labels` are its wrappers'.
    pub fn of_record(
        source: &Producer,
        keys: &ProducerKeys,
        labels: &[(String, String)],
        own: &dyn Fn(&str) -> Option<String>,
    ) -> Self {
        let label = |name: &str| {
            labels.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
        };
        let field = |key: &Option<String>| own(key.as_deref()?).filter(|value| !value.is_empty());
        let is_explicit =
            |key: &Option<String>| key.as_ref().is_some_and(|key| key.starts_with('@'));

        let own_pod = field(&keys.pod);
        let pod = label("pod").or(own_pod.as_deref());
        let container = label("container");
        let own_component = field(&keys.component);
        let component = match (own_component.as_deref(), pod) {
            (Some(name), _) if is_explicit(&keys.component) => Some(name),
            (_, Some(pod)) => Some(workload_of_pod(pod, container.unwrap_or_default())),
            (own, None) => {
                label(COMPONENT).or(own).or(container.map(without_replica_number)).or(label("unit"))
            }
        };
        let component =
            component.map_or(&*source.component, |name| name.trim_end_matches(".service"));

        let own_instance = field(&keys.instance);
        let of_source = (component == source.component).then_some(&*source.instance);
        let replica = of_source.filter(|name| without_replica_number(name) != *name);
        let instance = match own_instance.as_deref() {
            Some(name) if is_explicit(&keys.instance) => Some(name),
            // Replicas may share a host, so the number in a file's name says more.
            own => pod.or(container).or(replica).or(own).or(label("host")).or(of_source),
        };
        Self { component: component.to_owned(), instance: instance.unwrap_or(component).to_owned() }
    }
}
