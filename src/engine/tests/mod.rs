//! The engine as a whole, driven through its session on files in memory.

mod host;
mod logs;
mod packaging;
mod queries;
mod reports;
mod splits;

pub use self::host::{Engine, findings, titles};
pub use self::logs::{etcd, klog, request};
