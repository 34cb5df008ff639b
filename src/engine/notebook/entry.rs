//! One stored thing, and its key. Users keep these, so both are a format: later versions must read
//! them.

use serde::{Deserialize, Serialize};

use crate::engine::base::to_json;
use crate::engine::input::LogId;

const PREFIX: &str = "logfall.notes.2";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry<T> {
    /// What it is about.
    pub logs: Vec<LogId>,
    pub value: T,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Note,
    Title,
    Summary,
    Columns,
    Highlights,
    Pinned,
    Dismissed,
    Settings,
    /// Says that something in the first format has been taken over.
    Migrated,
}

impl Kind {
    pub fn prefix(self) -> String {
        let name = match self {
            Self::Note => "note",
            Self::Title => "title",
            Self::Summary => "summary",
            Self::Columns => "columns",
            Self::Highlights => "highlights",
            Self::Pinned => "pinned",
            Self::Dismissed => "dismissed",
            Self::Settings => "settings",
            Self::Migrated => "migrated",
        };
        format!("{PREFIX}.{name}.")
    }

    /// A key that depends on `name` alone.
    pub fn key(self, name: &impl Serialize) -> String {
        self.prefix() + &hash_of(name)
    }
}

pub fn hash_of(value: &impl Serialize) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(to_json(value).as_bytes()))
}
