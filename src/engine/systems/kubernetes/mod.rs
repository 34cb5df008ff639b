//! The control plane of Kubernetes: etcd, the API server and their clients.

pub mod breakdown;
pub mod links;
pub mod operation;
pub mod phases;
pub mod storage_keys;
