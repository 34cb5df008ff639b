//! Notes on records and on time ranges: gathering them from storage and from reports, and writing
//! them.

use serde::{Deserialize, Serialize};

use super::clocks::{self, LogStart};
use super::entry::hash_of;
use super::{Entry, Kind, Logs, Notebook, PlacedNote};
use crate::engine::base::SourceId;
use crate::engine::base::scan::{clip, first_line};
use crate::engine::base::time::Span;
use crate::engine::index::SourceInfo;
use crate::engine::input::LogId;
use crate::engine::query::jobs::Row;
use crate::engine::report::{self, Anchor, DeletedNote};
use crate::engine::session::Snapshot;

/// Enough of a record's first line to hold its time and what tells it from its neighbours.
const QUOTED_BYTES: usize = 300;

/// The browser stores this, so its JSON is a format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    /// It stays the same through every edit, and in every report.
    pub id: String,
    /// Rises with each edit. Of two with one id, the higher counts.
    pub revision: u32,
    pub on: Anchor,
    /// The start of its record. A note that came in a report has none, since those records cannot
    /// change.
    pub quote: String,
    /// Empty once the note is deleted, which hides its copy in a report too.
    pub text: String,
    /// For a note on a range, the clocks by which that range is given.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub starts: Vec<LogStart>,
}

/// What a new note is to be on.
#[derive(Clone, Debug, PartialEq)]
pub enum NoteSubject {
    Record { source: SourceId, on: Anchor, quote: String },
    Range(Span),
}

impl NoteSubject {
    pub fn of_row(row: &Row) -> Self {
        let on = Anchor::Record {
            source: row.source.clone(),
            record: row.id.record,
            line: row.line,
            time: row.time,
        };
        Self::Record { source: row.id.source, on, quote: quote_of(row) }
    }

    pub fn anchor(&self) -> Anchor {
        match self {
            Self::Record { on, .. } => on.clone(),
            Self::Range(range) => Anchor::Range(*range),
        }
    }
}

pub(super) fn quote_of(row: &Row) -> String {
    clip(first_line(&row.raw), QUOTED_BYTES).to_owned()
}

impl Note {
    /// The first release gave notes no ids, and allowed one on each record or range.
    pub(super) fn from_report(saved: &report::Note) -> Self {
        let id = if saved.id.is_empty() { hash_of(&saved.on) } else { saved.id.clone() };
        Self {
            id,
            revision: saved.revision,
            on: saved.on.clone(),
            quote: String::new(),
            text: saved.text.clone(),
            starts: Vec::new(),
        }
    }
}

/// A note, and the open sources that may hold its record, the likeliest first.
pub(super) struct Gathered {
    pub note: Note,
    pub sources: Vec<SourceId>,
    /// The logs with which it, and so an edit of it, is kept.
    pub logs: Vec<LogId>,
}

/// Where a source's records are open.
fn shown_in(source: &SourceInfo) -> SourceId {
    source.copy_of.unwrap_or(source.id)
}

impl Notebook {
    /// Every revision of every note that is about an open log.
    pub(super) fn gather(&self, snapshot: &Snapshot) -> Vec<Gathered> {
        let logs = Logs::open(snapshot);
        let mut all = Vec::new();
        for (_, Entry { logs: about, value: note }) in self.entries::<Note>(Kind::Note, &logs) {
            let mut sources: Vec<&SourceInfo> =
                about.iter().flat_map(|log| logs.find(*log)).collect();
            // Of two copies of a log, the note goes to the one that it was written on.
            if let Some(named) =
                sources.iter().position(|source| Some(&*source.name) == note.on.source())
            {
                sources.swap(0, named);
            }
            all.push(Gathered {
                note,
                sources: sources.into_iter().map(shown_in).collect(),
                logs: about,
            });
        }
        for report in &snapshot.reports {
            for saved in &report.investigation.notes {
                let sources = || {
                    report
                        .sources
                        .iter()
                        .filter_map(|(name, id)| Some((name, snapshot.source(*id)?)))
                };
                let is_named =
                    |name: &String| saved.on.source().is_none_or(|source| source == name);
                let named: Vec<&SourceInfo> = sources()
                    .filter(|(name, _)| is_named(name))
                    .map(|(_, source)| source)
                    .collect();
                // A report of the first release may hold a note on a source that it left out.
                let is_stray = !report.sources.iter().any(|(name, _)| is_named(name));
                let kept_with = if is_stray {
                    sources().map(|(_, source)| source).collect()
                } else {
                    named.clone()
                };
                if !kept_with.is_empty() {
                    let mut note = Note::from_report(saved);
                    if let Anchor::Range(range) = note.on {
                        note.starts = clocks::starts_as_saved(snapshot, &named, range);
                    }
                    all.push(Gathered {
                        note,
                        sources: named.into_iter().map(shown_in).collect(),
                        logs: kept_with
                            .iter()
                            .filter_map(|source| source.identity.current())
                            .collect(),
                    });
                }
            }
        }
        all
    }

    /// `id` must be new.
    pub fn add_note(&self, snapshot: &Snapshot, id: String, subject: &NoteSubject, text: String) {
        let (logs, quote) = match subject {
            NoteSubject::Record { source, quote, .. } => {
                (Logs::one(snapshot, *source), quote.clone())
            }
            NoteSubject::Range(_) => (Logs::open(snapshot), String::new()),
        };
        let starts = match subject {
            NoteSubject::Record { .. } => Vec::new(),
            NoteSubject::Range(range) => clocks::starts_now(snapshot, *range),
        };
        self.write_note(&logs, Note { id, revision: 0, on: subject.anchor(), quote, text, starts });
    }

    /// The notes about the open logs that the user has deleted, for a report to pass on.
    pub fn deleted_notes(&self, snapshot: &Snapshot) -> Vec<DeletedNote> {
        let mut deleted = Vec::new();
        for (_, entry) in self.entries::<Note>(Kind::Note, &Logs::open(snapshot)) {
            let Note { id, revision, text, .. } = entry.value;
            if text.is_empty() {
                deleted.push(DeletedNote { id, revision });
            }
        }
        deleted
    }

    /// Empty text deletes the note.
    pub fn edit_note(&self, snapshot: &Snapshot, placed: &PlacedNote, text: String) {
        let id = &placed.note.id;
        let mut edited = Entry { logs: Vec::new(), value: Note { text, ..placed.note.clone() } };
        // Another tab may have edited it since it was read.
        for copy in self.gather(snapshot).into_iter().filter(|other| other.note.id == *id) {
            edited.value.revision = edited.value.revision.max(copy.note.revision.saturating_add(1));
            edited.logs.extend(copy.logs);
        }
        if edited.logs.is_empty() {
            edited.logs = Logs::open(snapshot).ids();
        }
        edited.logs.sort();
        edited.logs.dedup();
        let stored = self.entries::<Note>(Kind::Note, &Logs::open(snapshot));
        let outdated =
            stored.into_iter().filter(|(_, old)| old.value.id == *id).map(|(key, _)| key);
        self.replace(outdated.collect(), &Kind::Note.key(&(id, &edited.logs)), &edited);
    }

    pub(super) fn write_note(&self, logs: &Logs, note: Note) {
        let entry = Entry { logs: logs.ids(), value: note };
        self.replace(Vec::new(), &Kind::Note.key(&(&entry.value.id, &entry.logs)), &entry);
    }
}

/// Whether an open report says that a later revision of `note` deleted it.
fn is_deleted_in_report(note: &Note, snapshot: &Snapshot) -> bool {
    let mut deletions =
        snapshot.reports.iter().flat_map(|report| &report.investigation.deleted_notes);
    deletions.any(|deleted| deleted.id == note.id && deleted.revision > note.revision)
}

/// The latest revision of each note, unless that deletes it.
pub(super) fn latest(all: Vec<Gathered>, snapshot: &Snapshot) -> Vec<Gathered> {
    let mut latest: Vec<Gathered> = Vec::new();
    for gathered in all {
        let note = &gathered.note;
        let is_outdated =
            |other: &Gathered| other.note.id == note.id && other.note.revision < note.revision;
        latest.retain(|other| !is_outdated(other));
        // Two people may each have edited one revision, and then both texts stay.
        let outdates = |other: &Gathered| {
            other.note.id == note.id
                && (other.note.revision > note.revision || other.note.text == note.text)
        };
        if !latest.iter().any(outdates) {
            latest.push(gathered);
        }
    }
    latest.retain(|Gathered { note, .. }| {
        !note.text.is_empty() && !is_deleted_in_report(note, snapshot)
    });
    latest
}
