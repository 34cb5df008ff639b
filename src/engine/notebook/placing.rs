//! Finding a note's record again: by its line and its text, since its number depends on how records
//! are split.

use std::rc::Rc;

use super::notes::{Gathered, latest};
use super::{Logs, Note, Notebook, clocks};
use crate::engine::base::scan::first_line;
use crate::engine::base::time::Instant;
use crate::engine::base::{RecordId, Result, SourceId};
use crate::engine::query::jobs::{Row, Rows};
use crate::engine::query::{Query, edit};
use crate::engine::report::{self, Anchor, OfferedNote, Placed};
use crate::engine::session::{Scope, Session, Snapshot};

/// A JSON document can have any number of records on one line. So many of those with the right text
/// are looked at.
const MOST_ON_ONE_LINE: u64 = 20;

/// The quote of a note whose record is not known. No line holds a line break.
pub(super) const NO_RECORD: &str = "\n";

/// A note whose anchor says where its record is now.
#[derive(Clone, Debug, PartialEq)]
pub struct PlacedNote {
    pub note: Note,
    pub placed: Placed,
}

impl PlacedNote {
    pub fn is_on(&self, record: RecordId) -> bool {
        matches!(self.placed, Placed::OnRecord(own) if own.is(record))
    }

    /// The note as a report gets it, to keep or to leave out.
    pub fn offer(&self) -> OfferedNote {
        OfferedNote { note: self.for_report(), placed: self.placed }
    }

    pub fn for_report(&self) -> report::Note {
        let Note { id, revision, on, text, .. } = self.note.clone();
        report::Note { on, text, id, revision }
    }
}

/// A change of format may add or take off a wrapper around the line, or join the line to the record
/// above.
fn holds(row: &Row, line: u64, quote: &str) -> bool {
    let own = first_line(&row.raw);
    let is_unwrapped = row.line == line && !own.is_empty() && quote.contains(own);
    let reaches_line = (row.line..row.line + row.lines as u64).contains(&line);
    is_unwrapped || (reaches_line && row.raw.contains(quote))
}

/// The record of `source` that has `quote` on the line of `on`.
pub(super) async fn find_record(
    session: &Session,
    snapshot: &Rc<Snapshot>,
    source: SourceId,
    on: &Anchor,
    quote: &str,
) -> Result<Option<Row>> {
    let Anchor::Record { record, line, .. } = *on else { return Ok(None) };
    if quote == NO_RECORD {
        return Ok(None);
    }
    let same_number = session
        .record(snapshot, RecordId { time: Instant::EPOCH, source, record }, Rows::default())
        .await?;
    if let Some(row) = same_number.filter(|row| holds(row, line, quote)) {
        return Ok(Some(row));
    }
    let others = snapshot.sources.iter().map(|other| other.id).filter(|id| *id != source);
    let scope = Scope { hidden: others.collect(), ..Scope::all(snapshot.clone()) };
    let starts =
        session.table(&scope, &Query::parse(&format!("line<={line} | stats max(line)"))?).await?;
    let Some(start) = starts.rows[0][0].to_number() else { return Ok(None) };
    for filter in [format!("line={start}"), format!("line={start} {}", edit::quoted(quote))] {
        let view = session.view(&scope, &Query::parse(&filter)?).await?;
        let rows = view.rows(session, 0..MOST_ON_ONE_LINE, Rows::default()).await?;
        if let Some(row) = rows.into_iter().find(|row| holds(row, line, quote)) {
            return Ok(Some(row));
        }
    }
    Ok(None)
}

async fn place(
    session: &Session,
    snapshot: &Rc<Snapshot>,
    Gathered { note, sources, .. }: Gathered,
) -> PlacedNote {
    let Anchor::Record { line, .. } = note.on else {
        return PlacedNote { note, placed: Placed::OnRange };
    };
    for source in sources {
        // A file that can no longer be read is reported elsewhere, and must not hide the notes.
        if let Ok(Some(row)) = find_record(session, snapshot, source, &note.on, &note.quote).await {
            // It keeps its own line, which may be within the record, for when records are split
            // another way again.
            let on =
                Anchor::Record { source: row.source, record: row.id.record, line, time: row.time };
            return PlacedNote { note: Note { on, ..note }, placed: Placed::OnRecord(row.id) };
        }
    }
    PlacedNote { note, placed: Placed::Nowhere }
}

impl Notebook {
    /// The notes about the open logs, in order of time.
    pub async fn notes(&self, session: &Session, snapshot: &Rc<Snapshot>) -> Vec<PlacedNote> {
        let mut notes =
            if snapshot.complete { self.migrate(session, snapshot).await } else { Vec::new() };
        let all = self.gather(snapshot);
        // An old note that fits no record is the user's to edit or delete all the same.
        notes.retain(|stray| all.iter().all(|gathered| gathered.note.id != stray.note.id));
        let logs = Logs::open(snapshot);
        for mut gathered in latest(all, snapshot) {
            if let Note { on: Anchor::Range(range), starts, .. } = &mut gathered.note {
                clocks::follow(snapshot, &logs, range, starts);
            }
            notes.push(place(session, snapshot, gathered).await);
        }
        notes.sort_by_key(|placed| placed.note.on.span().map(|span| span.start));
        notes
    }
}
