//! Which program wrote a source, or a record: its component and its instance.
//!
//! A component is a program or a workload, such as `postgresql`. An instance is one running copy of
//! it: a replica, a pod or a host.

mod labels;
pub mod names;
mod paths;
mod records;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

pub use self::labels::labels;
pub use self::records::{Names, detect_keys};
use super::Labels;

/// Text that is not known is empty. Reports store this, so its fields may only be added to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Producer {
    pub component: String,
    pub instance: String,
    pub namespace: String,
    pub pod: String,
    pub container: String,
    pub node: String,
    /// The log is that of the container before the present one.
    pub is_previous: bool,
    /// The log is that of one service of a node, whatever its programs call themselves.
    pub is_service: bool,
}

impl Producer {
    pub fn of_container(namespace: &str, pod: &str, container: &str) -> Self {
        Self {
            component: names::workload_of_pod(pod, container).to_owned(),
            instance: pod.to_owned(),
            namespace: namespace.to_owned(),
            pod: pod.to_owned(),
            container: container.to_owned(),
            ..Self::default()
        }
    }

    /// The fields that it gives to each record of its source.
    pub fn fields(&self) -> Labels {
        let service = if self.is_service { &self.component } else { "" };
        let fields = [
            ("namespace", &*self.namespace),
            ("pod", &self.pod),
            ("container", &self.container),
            ("node", &self.node),
            (records::COMPONENT, service),
        ];
        let known = fields.into_iter().filter(|(_, value)| !value.is_empty());
        known.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
    }
}
