//! The engine as a whole, driven through its session on files in memory.

mod arbitrary;
mod clicks;
mod copies;
mod encodings;
mod findings;
mod limits;
mod logs;
mod notes;
mod numbers;
mod packaging;
mod queries;
mod redaction;
mod reports;
mod rules;
mod splits;
mod tables;

pub use self::findings::{findings, titles};
pub use self::logs::{etcd, klog, request};
pub use super::testing::Engine;

fn incident() -> Engine {
    Engine::open(&[
        ("etcd.log", include_str!("../../../example/etcd.log")),
        ("kube-apiserver.log", include_str!("../../../example/kube-apiserver.log")),
    ])
}
