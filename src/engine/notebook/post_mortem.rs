//! An investigation as Markdown: what happened, in order of time.

use super::PlacedNote;
use crate::engine::analysis::findings::{Finding, Severity, verdict};
use crate::engine::base::Result;
use crate::engine::base::scan::first_line;
use crate::engine::base::time::Zone;
use crate::engine::output::markdown::{self, Happening};
use crate::engine::query::jobs::{Row, Rows};
use crate::engine::report::{Anchor, Placed};
use crate::engine::session::{Priority, Scope, Session, analysis};

const QUOTED_BYTES: usize = 240;
/// A post-mortem is read, and the findings' own list has the rest.
const MOST_FINDINGS: usize = 25;

pub struct PostMortem<'a> {
    pub title: &'a str,
    pub summary: &'a str,
    pub notes: &'a [PlacedNote],
    /// The ids of the findings to leave out.
    pub dismissed: &'a [String],
    pub zone: Zone,
}

impl PostMortem<'_> {
    /// It has the roots above `info` that are in `scope`, and all the notes.
    pub async fn write(&self, session: &Session, scope: &Scope) -> Result<String> {
        let diagnosis = analysis::diagnosis(session, &scope.snapshot, Priority::Urgent).await?;
        let is_chosen = |finding: &&Finding| {
            let is_trouble = finding.caused_by.is_none() && finding.severity > Severity::Info;
            is_trouble && scope.holds(finding) && !self.dismissed.contains(&finding.id)
        };
        let chosen: Vec<&Finding> = diagnosis.findings.iter().filter(is_chosen).collect();
        let row =
            async |id| session.record(&scope.snapshot, id, Rows::clipped_to(QUOTED_BYTES)).await;

        let mut happenings = Vec::new();
        for finding in chosen.iter().take(MOST_FINDINGS) {
            let evidence = match finding.evidence.first() {
                Some(evidence) => row(evidence.pointer.id).await?,
                None => None,
            };
            happenings.push(Happening {
                span: finding.interval(),
                kind: finding.severity.level().name(),
                text: finding.title.clone(),
                quote: evidence.as_ref().map(quote),
            });
        }
        for PlacedNote { note, placed } in self.notes {
            let quote = match (placed, &note.on) {
                (Placed::OnRecord(id), _) => row(*id).await?.as_ref().map(quote),
                (_, Anchor::Record { source, line, .. }) => {
                    Some((format!("{source}:{line}"), String::new()))
                }
                (_, Anchor::Range(_)) => None,
            };
            happenings.push(Happening {
                span: note.on.span(),
                kind: "note",
                text: note.text.clone(),
                quote,
            });
        }
        happenings.sort_by_key(|one| (one.span.is_none(), one.span.map(|span| span.start)));

        let mut verdict = verdict(chosen.iter().copied());
        if chosen.len() > MOST_FINDINGS {
            verdict += &format!(" Only the worst {MOST_FINDINGS} findings are listed.");
        }
        Ok(markdown::post_mortem(self.title, self.summary, &verdict, &happenings, self.zone))
    }
}

fn quote(row: &Row) -> (String, String) {
    (format!("{}:{}", row.label, row.line), first_line(&row.message).to_owned())
}
