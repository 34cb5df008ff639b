//! What is known of a source once its blocks have been indexed.

use std::sync::Arc;

use super::Understood;
use crate::engine::base::level::LevelCounts;
use crate::engine::base::time::Span;
use crate::engine::base::{Guess, SourceId};
use crate::engine::input::settings::Settings;
use crate::engine::input::{Identity, Layout, Producer};

#[derive(Clone, Debug, PartialEq)]
pub enum Status {
    Reading,
    Open,
    /// Left closed on purpose, for this reason.
    Skipped(String),
    /// A message that names the file and the cause.
    Failed(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct SourceInfo {
    pub id: SourceId,
    pub name: Arc<str>,
    /// Short, and unique too. It is for display, and may change when sources are added.
    pub label: Arc<str>,
    pub producer: Arc<Producer>,
    pub identity: Identity,
    pub status: Status,
    /// It was left closed because this source is identical.
    pub copy_of: Option<SourceId>,
    /// Its file has changed since it was read.
    pub changed: bool,
    pub format: Option<String>,
    pub layout: Option<Arc<Layout>>,
    pub bytes: u64,
    pub records: u64,
    pub levels: LevelCounts,
    pub understood: Understood,
    /// The earliest and latest time, both included.
    pub span: Option<Span>,
    pub warnings: Vec<String>,
    pub guesses: Vec<Guess>,
    pub settings: Settings,
}

impl SourceInfo {
    pub fn is_open(&self) -> bool {
        matches!(self.status, Status::Open | Status::Reading)
    }

    /// See [`Layout::fingerprint`].
    pub fn fingerprint(&self) -> Option<u64> {
        self.layout.as_ref().map(|layout| layout.fingerprint)
    }
}
