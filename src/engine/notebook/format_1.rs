//! Taking over what the first release stored: a title, a summary and notes, under a hash of a log's
//! first kilobyte.
//!
//! Two logs with one start-up banner share that hash, so a note is taken over only by a log whose
//! record has the note's time. The old keys stay, because a report of that release still reads and
//! writes them.

use std::rc::Rc;

use serde::Serialize;

use super::entry::hash_of;
use super::notes::quote_of;
use super::placing::{NO_RECORD, find_record};
use super::{Kind, Logs, Note, Notebook, Placed, PlacedNote};
use crate::engine::base::time::{Duration, Instant};
use crate::engine::index::SourceInfo;
use crate::engine::report::{self, Anchor, Investigation};
use crate::engine::session::{Session, Snapshot};

/// A note's time may have been read in another zone or year, and those differ by multiples of this.
const ZONE_STEP: Duration = Duration::minutes(15);

fn is_same_time(noted: Option<Instant>, now: Option<Instant>) -> bool {
    noted.map(|time| time.offset_in(ZONE_STEP)) == now.map(|time| time.offset_in(ZONE_STEP))
}

async fn convert(
    session: &Session,
    snapshot: &Rc<Snapshot>,
    source: &SourceInfo,
    old: &report::Note,
) -> PlacedNote {
    let mut note = Note::from_report(old);
    if snapshot.report_of(source.id).is_some() {
        // It is the report's own note, or an edit of that.
        note.revision += 1;
    } else {
        note.id = hash_of(&(&old.on, &old.text));
    }
    let Anchor::Record { time, .. } = old.on else {
        return PlacedNote { note, placed: Placed::OnRange };
    };
    match find_record(session, snapshot, source.id, &old.on, "").await {
        Ok(Some(row)) if is_same_time(time, row.time) => {
            note.quote = quote_of(&row);
            PlacedNote { note, placed: Placed::OnRecord(row.id) }
        }
        _ => PlacedNote {
            note: Note { quote: NO_RECORD.to_owned(), ..note },
            placed: Placed::Nowhere,
        },
    }
}

impl Notebook {
    /// Takes over what belongs to the open logs, and gives the notes that may belong to them but
    /// fit no record.
    pub(super) async fn migrate(
        &self,
        session: &Session,
        snapshot: &Rc<Snapshot>,
    ) -> Vec<PlacedNote> {
        let mut strays = Vec::new();
        for source in snapshot.open_sources() {
            let Some(fingerprint) = source.fingerprint() else { continue };
            let Some(text) = self.0.get(&format!("logfall.notes.1.{fingerprint:016x}")) else {
                continue;
            };
            let Ok(old) = serde_json::from_str::<Investigation>(&text) else { continue };
            let logs = Logs::one(snapshot, source.id);
            let mut notes = Vec::new();
            for note in &old.notes {
                notes.push(convert(session, snapshot, source, note).await);
            }
            let fits_none = !notes.iter().any(|note| matches!(note.placed, Placed::OnRecord(_)));
            let is_doubtful = fits_none && notes.iter().any(|note| note.placed == Placed::Nowhere);

            for (PlacedNote { note, placed }, old) in notes.into_iter().zip(&old.notes) {
                let item = (fingerprint, old);
                if placed != Placed::Nowhere {
                    self.once(&item, || self.write_note(&logs, note));
                } else if self.0.get(&Kind::Migrated.key(&item)).is_none() {
                    strays.push(PlacedNote { note, placed });
                }
            }
            // While it is in doubt which log the words were about, the next one with that banner
            // gets them too.
            let log = source.identity.current().filter(|_| is_doubtful);
            for (kind, words) in [(Kind::Title, &old.title), (Kind::Summary, &old.summary)] {
                let is_claimed = self
                    .0
                    .get(&Kind::Migrated.key(&(fingerprint, kind.prefix(), words, None::<()>)))
                    .is_some();
                if !words.is_empty() && !is_claimed {
                    self.once(&(fingerprint, kind.prefix(), words, log), || {
                        self.keep(kind, &logs, words)
                    });
                }
            }
        }
        strays
    }

    fn once(&self, item: &impl Serialize, take_over: impl FnOnce()) {
        let marker = Kind::Migrated.key(item);
        if self.0.get(&marker).is_none() {
            take_over();
            self.0.set(&marker, Some(""));
        }
    }
}
