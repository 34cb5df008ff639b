//! What the author saw and wrote. Reports and the browser store this, so its JSON is a format.

use serde::{Deserialize, Serialize};

use crate::engine::time::{Span, Zone};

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
    /// The names of hidden sources.
    pub hidden: Vec<String>,
    pub tab: Option<String>,
    pub zone: Zone,
    /// How the records were chosen, if they are not all that the author had.
    pub excerpt: Option<String>,
    pub redacted: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub on: Anchor,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Anchor {
    Record { source: String, record: u64, line: u64, time: Option<i64> },
    Range(Span),
}

impl Anchor {
    pub fn span(&self) -> Option<Span> {
        match self {
            Self::Record { time, .. } => time.map(|time| Span::new(time, time)),
            Self::Range(span) => Some(*span),
        }
    }

    /// Whether both are about the same thing. A record is the same although its time was corrected.
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Record { source, record, .. }, Self::Record { source: theirs, record: number, .. }) => {
                (source, record) == (theirs, number)
            }
            _ => self == other,
        }
    }

    pub fn describe(&self, zone: Zone) -> String {
        let at = |time| zone.format(time, "%Y-%m-%d %H:%M:%S%.3f");
        match self {
            Self::Record { source, line, time, .. } => {
                format!("{source}, line {line}{}", time.map(|time| format!(", {}", at(time))).unwrap_or_default())
            }
            Self::Range(span) => format!("{} to {}", at(span.start), at(span.end)),
        }
    }
}

impl Investigation {
    /// Every text in it that a person wrote or a log supplied.
    pub(super) fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        let notes = self.notes.iter_mut().flat_map(|Note { on, text }| {
            [if let Anchor::Record { source, .. } = on { Some(source) } else { None }, Some(text)]
        });
        let lists = [&mut self.columns, &mut self.pinned, &mut self.highlights, &mut self.hidden].into_iter().flatten();
        [&mut self.title, &mut self.summary, &mut self.query]
            .into_iter()
            .chain(notes.flatten())
            .chain(lists)
            .chain(&mut self.excerpt)
    }
}
