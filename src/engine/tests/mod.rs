//! The engine as a whole, driven through its session on files in memory.

mod arbitrary;
mod clicks;
mod clusters;
mod components;
mod copies;
mod doubts;
mod encodings;
mod exports;
mod findings;
mod growth;
mod limits;
mod logs;
mod misjudged;
mod notes;
mod numbers;
mod own_formats;
mod packaging;
mod queries;
mod records;
mod recurring_ids;
mod redaction;
mod reports;
mod requests;
mod rules;
mod splits;
mod stages;
mod tables;
mod timeline;
mod untraced;
mod windows;

pub use self::findings::{findings, titles};
pub use self::logs::{audited, etcd, klog, request};
pub use super::testing::Engine;

impl Engine {
    fn of(text: &str) -> Self {
        Self::open(&[("a.log", text)])
    }

    /// The value of `field` in each record, in the order of the file.
    fn column(&self, field: &str) -> serde_json::Value {
        let rows = self.rows(&format!("| sort record | fields {field}"));
        rows.into_iter().map(|mut row| row[field].take()).collect()
    }

    /// Those of the first source, as one text.
    fn warnings(&self) -> String {
        self.0.snapshot().sources[0].warnings.join("\n")
    }
}

fn incident() -> Engine {
    Engine::open(&[
        ("etcd.log", include_str!("../../../example/etcd.log")),
        ("kube-apiserver.log", include_str!("../../../example/kube-apiserver.log")),
    ])
}
