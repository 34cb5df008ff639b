//! The notes that a report may hold. It takes only those that are on records which it keeps.

use super::Note;
use crate::engine::base::RecordId;

/// Where a note is among the open records.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Placed {
    OnRange,
    OnRecord(RecordId),
    /// Its log is open, but does not have that text on that line.
    Nowhere,
}

#[derive(Clone, Debug, PartialEq)]
pub struct OfferedNote {
    pub note: Note,
    pub placed: Placed,
}
