//! What the user writes and chooses about logs, kept for the next time that they are opened.
//!
//! Each note, title, summary and list is one [`Entry`] under a key of its own, with the logs that
//! it is about. Nothing is written but what the user changed, so two tabs cannot undo each other's
//! work. What an open report holds is read as if it were entries too, and the user's own outrank
//! it. `docs/reports.md` describes the format.

mod clocks;
mod desk;
mod entry;
mod format_1;
mod logs;
mod notes;
mod placing;
mod post_mortem;

use std::rc::Rc;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::desk::Desk;
use self::entry::{Entry, Kind};
use self::logs::Logs;
pub use self::notes::{Note, NoteSubject};
pub use self::placing::PlacedNote;
pub use self::post_mortem::PostMortem;
use crate::engine::base::{SourceId, to_json};
use crate::engine::input::settings::Settings;
pub use crate::engine::report::Placed;
use crate::engine::session::Snapshot;

/// Text under keys, such as a browser's local storage. Other tabs may change it at any time.
pub trait Storage {
    fn keys(&self) -> Vec<String>;

    fn get(&self, key: &str) -> Option<String>;

    /// `None` removes the key.
    fn set(&self, key: &str, value: Option<&str>);
}

/// For a host that keeps nothing.
pub struct NoStorage;

impl Storage for NoStorage {
    fn keys(&self) -> Vec<String> {
        Vec::new()
    }

    fn get(&self, _: &str) -> Option<String> {
        None
    }

    fn set(&self, _: &str, _: Option<&str>) {}
}

#[derive(Clone)]
pub struct Notebook(Rc<dyn Storage>);

impl Notebook {
    pub fn new(storage: Rc<dyn Storage>) -> Self {
        Self(storage)
    }

    /// The entries of one kind that are about any of `logs`, with their keys. One that cannot be
    /// read is left alone.
    fn entries<T: DeserializeOwned>(&self, kind: Kind, logs: &Logs) -> Vec<(String, Entry<T>)> {
        let prefix = kind.prefix();
        let mut entries = Vec::new();
        for key in self.0.keys().into_iter().filter(|key| key.starts_with(&prefix)) {
            let entry =
                self.0.get(&key).and_then(|text| serde_json::from_str::<Entry<T>>(&text).ok());
            if let Some(entry) = entry.filter(|entry| logs.has_any(&entry.logs)) {
                entries.push((key, entry));
            }
        }
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        entries
    }

    /// Writes an entry in place of those under `outdated`. They go last, so that a failure in
    /// between loses nothing.
    fn replace<T: Serialize>(&self, outdated: Vec<String>, key: &str, entry: &Entry<T>) {
        self.0.set(key, Some(&to_json(entry)));
        for old in outdated.iter().filter(|old| *old != key) {
            self.0.set(old, None);
        }
    }

    /// The settings that the user once gave to any of the snapshot's sources.
    pub fn settings(&self, snapshot: &Snapshot) -> Vec<(SourceId, Settings)> {
        let entries = self.entries::<Settings>(Kind::Settings, &Logs::all(snapshot));
        let mut found = Vec::new();
        for source in &snapshot.sources {
            let own = entries
                .iter()
                .filter(|(_, entry)| entry.logs.iter().any(|log| source.identity.is(*log)));
            if let Some((_, latest)) = own.max_by_key(|(_, entry)| entry.logs[0].lines()) {
                found.push((source.id, latest.value.clone()));
            }
        }
        found
    }

    pub fn keep_settings(&self, snapshot: &Snapshot, source: SourceId, settings: &Settings) {
        self.keep(Kind::Settings, &Logs::one(snapshot, source), settings);
    }

    /// Keeps `value` for just these logs together. What was kept for any other set of logs stays as
    /// it is.
    fn keep<T: Serialize + DeserializeOwned + Clone>(&self, kind: Kind, logs: &Logs, value: &T) {
        let entry = Entry { logs: logs.ids(), value: value.clone() };
        if entry.logs.is_empty() {
            return;
        }
        let same_logs =
            self.entries::<T>(kind, logs).into_iter().filter(|(_, old)| logs.are(&old.logs));
        self.replace(same_logs.map(|(key, _)| key).collect(), &kind.key(&entry.logs), &entry);
    }
}
