//! The logs that the welcome screen offers to open.

/// The smallest, with which the page warms up.
pub const SCHEDULER_LOG: &str = include_str!("../../example/kube-scheduler.log");

pub struct Example {
    pub label: &'static str,
    /// Names and contents.
    pub files: &'static [(&'static str, &'static [u8])],
}

pub static EXAMPLES: [Example; 3] = [
    Example {
        label: "A web shop",
        files: &[("shop", include_bytes!("../../example-apps/shop.tar.xz"))],
    },
    Example {
        label: "A failed build",
        files: &[("failed-build.log", include_bytes!("../../example-apps/failed-build.log"))],
    },
    Example {
        label: "A slow cluster",
        files: &[
            ("etcd.log", include_bytes!("../../example/etcd.log")),
            ("kube-apiserver.log", include_bytes!("../../example/kube-apiserver.log")),
            ("kube-scheduler.log", SCHEDULER_LOG.as_bytes()),
        ],
    },
];
