//! What the author saw and wrote. Reports store this, so its JSON is a format.

use serde::{Deserialize, Serialize};

use crate::engine::base::time::{Instant, Span, Zone};

use super::{Origin, RecordSet};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Investigation {
    pub title: String,
    pub summary: String,
    pub notes: Vec<Note>,
    pub query: String,
    pub range: Option<Span>,
    /// The table's columns; empty for the usual ones.
    pub columns: Vec<String>,
    /// The stages of each pinned chart.
    pub pinned: Vec<String>,
    pub highlights: Vec<String>,
    /// The text of the author's setup, or nothing.
    pub setup: String,
    /// The names of hidden sources.
    pub hidden: Vec<String>,
    pub tab: Option<String>,
    pub zone: Zone,
    /// How the records were chosen, if they are not all that the author had.
    pub excerpt: Option<String>,
    pub redacted: bool,
    /// The names of the fields that were added to its records, for its queries to find them by.
    pub tags: Vec<String>,
    /// One more than that of the report from which it was saved.
    pub revision: u32,
    /// These hide their copies in the reports that this one answers.
    pub deleted_notes: Vec<DeletedNote>,
    /// A redacted report has none, since a hash of a log would confirm a guess at a secret in it.
    pub origins: Vec<Origin>,
}

impl Investigation {
    /// The sets that hold all the records of the source with this name.
    pub fn origin_of(&self, source: &str) -> &[RecordSet] {
        let origin = self.origins.iter().find(|origin| origin.source == source);
        origin.map_or(&[], |origin| &origin.within)
    }
}

/// Hides the earlier revisions of the note with this id.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct DeletedNote {
    pub id: String,
    pub revision: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub on: Anchor,
    pub text: String,
    /// By these, a note is known again in the reply to its report. The first release wrote neither.
    #[serde(default)]
    pub id: String,
    #[serde(default)]
    pub revision: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Anchor {
    Record { source: String, record: u64, line: u64, time: Option<Instant> },
    Range(Span),
}

impl Anchor {
    pub fn span(&self) -> Option<Span> {
        match self {
            Self::Record { time, .. } => time.map(|time| Span::new(time, time)),
            Self::Range(span) => Some(*span),
        }
    }

    /// The name of its record's source.
    pub fn source(&self) -> Option<&str> {
        match self {
            Self::Record { source, .. } => Some(source),
            Self::Range(_) => None,
        }
    }

    pub fn describe(&self, zone: Zone) -> String {
        let at = |time| zone.format(time, "%Y-%m-%d %H:%M:%S%.3f");
        match self {
            Self::Record { source, line, time, .. } => {
                format!(
                    "{source}, line {line}{}",
                    time.map(|time| format!(", {}", at(time))).unwrap_or_default()
                )
            }
            Self::Range(span) => format!("{} to {}", at(span.start), at(span.end)),
        }
    }
}
