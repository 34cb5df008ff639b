//! Deciding what a report holds: which records and notes, and each text in the form in which it may
//! leave.

use std::collections::BTreeSet;

use super::ReportRequest;
use super::queries::{self, SavedQuery, Tags};
use crate::engine::analysis::findings::Finding;
use crate::engine::analysis::rules::OwnRules;
use crate::engine::base::Result;
use crate::engine::base::units::{format_count, plural};
use crate::engine::input::{Producer, producer};
use crate::engine::query::jobs::Select;
use crate::engine::query::syntax::Role;
use crate::engine::query::{Query, Selection};
use crate::engine::report::redact::{KnownSecrets, Passage, Redactor};
use crate::engine::report::{
    Anchor, Excerpt, Investigation, LearnSecrets, Note, Origin, Placed, Proofread, Redaction,
    Rewrite, Tag,
};
use crate::engine::session::{BlockInfo, Scope, Section, Session, Setup, View, analysis};
use crate::engine::systems::Diagnose;

/// The records that a report keeps.
pub(super) struct Kept {
    pub scope: Scope,
    pub view: View,
}

/// Everything in a report but the records and their sources.
pub(super) struct Contents {
    pub investigation: Investigation,
    pub findings: Vec<Finding>,
    pub tags: Vec<Tag>,
}

impl Kept {
    pub async fn new(session: &Session, request: &ReportRequest) -> Result<Self> {
        let query = Query::parse(&request.investigation.query)?;
        let (scope, query) = if request.excerpt {
            (request.scope.clone(), query)
        } else {
            (Scope::all(request.scope.snapshot.clone()), Query::default())
        };
        let select = session.select_needed(&scope, &query).await?;
        Ok(Self { view: session.view_of(&scope, select).await?, scope })
    }

    fn is_all(&self) -> bool {
        self.view.total == self.scope.snapshot.records()
    }

    pub fn blocks(&self) -> Vec<&BlockInfo> {
        self.view.blocks().into_iter().map(|(block, _)| block).collect()
    }

    pub fn excerpt(&self, request: &ReportRequest, tags: Vec<Tag>) -> Excerpt {
        Excerpt {
            selection: self.view.select.selection.clone(),
            redaction: request.redaction.clone(),
            tags,
        }
    }

    /// The notes on what is kept. A note on anything else could give away what the author chose to
    /// leave out.
    pub async fn notes(&self, session: &Session, request: &ReportRequest) -> Result<Vec<Note>> {
        let mut notes = Vec::new();
        for note in &request.notes {
            let is_kept = match (note.placed, &note.note.on) {
                (Placed::OnRecord(record), _) => self.view.key_of(session, record).await?.is_some(),
                (Placed::OnRange, _) if self.is_all() => true,
                (Placed::OnRange, Anchor::Range(range)) => {
                    let range = self.scope.range.map_or(*range, |kept| kept.intersection(*range));
                    let selection =
                        Selection { range: Some(range), ..self.view.select.selection.clone() };
                    let select = Select { selection, ..Select::default() };
                    session.view_of(&self.scope, select).await?.total > 0
                }
                _ => false,
            };
            if is_kept {
                notes.push(note.note.clone());
            }
        }
        Ok(notes)
    }

    /// How the records were chosen, unless they are all that there ever were. `query` is the saved
    /// one.
    fn describe(&self, query: &Query, is_redacted: bool) -> Option<String> {
        let snapshot = &self.scope.snapshot;
        let open_reports = snapshot.reports.iter().filter(|report| {
            let mut sources = report.sources.iter().filter_map(|(_, id)| snapshot.source(*id));
            sources.any(|source| source.is_open())
        });
        let earlier: BTreeSet<&str> = open_reports
            .clone()
            .filter_map(|report| report.investigation.excerpt.as_deref())
            .collect();
        let mut earlier = Vec::from_iter(earlier).join(" ");
        if is_redacted
            && open_reports.clone().any(|report| {
                report.investigation.excerpt.is_some() && !report.investigation.redacted
            })
        {
            // It quotes a query, which may hold a part of a secret.
            earlier = "some of the records of the original logs.".to_owned();
        }
        if self.is_all() {
            return Some(earlier).filter(|earlier| !earlier.is_empty());
        }
        let mut text = format!(
            "{} of {}",
            format_count(self.view.total),
            plural(snapshot.records(), "record")
        );
        let filter = query.records_part();
        if !filter.is_empty() {
            text += &format!(", matching {filter}");
        }
        if let Some(range) = self.scope.range.and(self.scope.span()) {
            text += &format!(", from {} to {}", range.start, range.end);
        }
        text.push('.');
        if !earlier.is_empty() {
            text += &format!(" Those were an excerpt already: {earlier}");
        }
        Some(text)
    }
}

fn search_for(term: &str) -> Result<Query> {
    Query::parse(&Role::Search.write(term))
}

/// The first reading of everything that the author wrote, and of the records in `blocks`.
pub(super) async fn learn_secrets<'b>(
    session: &Session,
    request: &ReportRequest,
    redaction: &Redaction,
    blocks: impl IntoIterator<Item = &'b BlockInfo>,
) -> Result<KnownSecrets> {
    let mut known =
        session.run(LearnSecrets(redaction.clone()), blocks, request.scope.priority).await?;
    let Investigation { title, summary, query, pinned, highlights, .. } = &request.investigation;
    let notes = request.notes.iter().map(|placed| &*placed.note.text);
    let names = request.scope.snapshot.sources.iter().map(|source| &*source.name);
    for text in
        [title, summary].into_iter().chain(highlights).map(String::as_str).chain(notes).chain(names)
    {
        redaction.learn(Passage::Plain(text), &mut known);
    }
    for query in pinned.iter().chain([query]).filter_map(|text| Query::parse(text).ok()) {
        queries::learn_secrets(&query, redaction, &mut known);
    }
    Ok(known)
}

impl Contents {
    pub async fn new(
        session: &Session,
        request: &ReportRequest,
        kept: &Kept,
        redactor: Option<Redactor<'_>>,
    ) -> Result<Self> {
        let snapshot = &kept.scope.snapshot;
        let reports = || snapshot.reports.iter().map(|report| &report.investigation);
        let came_redacted =
            |source| snapshot.report_of(source).is_some_and(|report| report.investigation.redacted);
        let sources: BTreeSet<_> = kept.blocks().iter().map(|block| block.place.source).collect();
        let names: BTreeSet<&str> =
            kept.blocks().iter().map(|block| &*block.place.source_name).collect();
        let mut investigation = Investigation {
            notes: kept.notes(session, request).await?,
            redacted: redactor.is_some()
                || (!sources.is_empty() && sources.iter().copied().all(came_redacted)),
            revision: reports().map(|saved| saved.revision.saturating_add(1)).max().unwrap_or(0),
            ..request.investigation.clone()
        };
        let earlier_deletions = reports().flat_map(|saved| saved.deleted_notes.iter().cloned());
        investigation.deleted_notes.extend(earlier_deletions);
        investigation.deleted_notes.sort();
        investigation.deleted_notes.dedup();
        investigation.origins.clear();
        if redactor.is_none() {
            for source in sources.iter().filter_map(|id| snapshot.source(*id)) {
                let within = snapshot.sets_holding(source);
                investigation.origins.push(Origin { source: source.name.to_string(), within });
            }
        }
        investigation.hidden.retain(|name| names.contains(name.as_str()));
        let mut tags =
            Tags::new(redactor, reports().flat_map(|saved| saved.tags.iter().cloned()).collect());

        let findings = if redactor.is_none() && kept.is_all() {
            analysis::diagnosis(session, snapshot, kept.scope.priority).await?.findings.clone()
        } else {
            Self::rewrite_searches(session, request, kept, redactor, &mut investigation, &mut tags)
                .await?
        };
        investigation.excerpt =
            kept.describe(&Query::parse(&investigation.query)?, redactor.is_some());
        investigation.tags = tags.names();
        // Any word of a setup may be a secret, and its patterns say what the secrets look like.
        investigation.setup =
            if redactor.is_some() { String::new() } else { carried(&snapshot.setup)? };
        if let Some(redactor) = redactor {
            redact_writing(&mut investigation, redactor);
        }
        Ok(Self { investigation, findings, tags: tags.list })
    }

    /// Makes the query, the pinned charts and the highlights fit the report's records, and gives
    /// the findings of those records. One reading serves both.
    async fn rewrite_searches(
        session: &Session,
        request: &ReportRequest,
        kept: &Kept,
        redactor: Option<Redactor<'_>>,
        investigation: &mut Investigation,
        tags: &mut Tags<'_>,
    ) -> Result<Vec<Finding>> {
        let original = Query::parse(&investigation.query)?;
        let save = async |query| SavedQuery::new(session, &request.scope, query, redactor).await;
        let mut pinned = Vec::new();
        for chart in investigation
            .pinned
            .iter()
            .filter_map(|stages| Query::parse(&original.reshape(stages)).ok())
        {
            pinned.push(save(chart).await?);
        }
        let mut highlights = Vec::new();
        for term in &investigation.highlights {
            highlights.push(save(search_for(term)?).await?);
        }
        let query = save(original).await?;

        let all = pinned.iter().chain(&highlights).chain([&query]);
        let rewrites: Vec<Rewrite> = all.flat_map(SavedQuery::rewrites).collect();
        let (failed, findings) = proofread(session, request, kept, redactor, rewrites).await?;

        investigation.query = query.finish(&failed, tags)?.text().to_owned();
        investigation.pinned.clear();
        for chart in pinned {
            investigation.pinned.push(chart.finish(&failed, tags)?.shaping_part());
        }
        // A highlight that no longer finds its records is a part of a secret.
        let terms = std::mem::take(&mut investigation.highlights).into_iter().zip(highlights);
        investigation.highlights =
            terms.filter(|(_, saved)| saved.holds(&failed)).map(|(term, _)| term).collect();
        Ok(findings)
    }
}

/// The rewrites that fail, and the findings of the kept records alone, which give away none of the
/// others.
async fn proofread(
    session: &Session,
    request: &ReportRequest,
    kept: &Kept,
    redactor: Option<Redactor<'_>>,
    rewrites: Vec<Rewrite>,
) -> Result<(Vec<Rewrite>, Vec<Finding>)> {
    let Some(redactor) = redactor else {
        return Ok((
            Vec::new(),
            analysis::diagnose(session, &kept.scope, kept.view.select.selection.clone())
                .await?
                .findings,
        ));
    };
    let (collect, mut sources) =
        analysis::collector(session, &kept.scope, Selection::default()).await?;
    for profile in sources.values_mut() {
        profile.name = redactor.plain(&profile.name).into();
        profile.producer = Producer::of_path(&profile.name, 0).into();
    }
    let named: Vec<_> = sources.values().map(|source| (&*source.name, &*source.producer)).collect();
    let labels = producer::labels(&named);
    for (profile, label) in sources.values_mut().zip(labels) {
        profile.label = label.into();
    }
    let job = Proofread {
        excerpt: kept.excerpt(request, Vec::new()),
        rewrites: rewrites.clone(),
        collect,
    };
    let proof = session.run(job, kept.blocks(), kept.scope.priority).await?;
    let signals = vec![proof.signals.into()];
    let diagnose = Diagnose { sources, signals, rules: OwnRules::default() };
    let diagnosis = session.scheduler.compute(diagnose).await?;
    Ok((
        proof.failed.into_iter().map(|number| rewrites[number].clone()).collect(),
        diagnosis.findings,
    ))
}

/// Each source carries its own format, without the samples, which may be lines of another log.
fn carried(setup: &Setup) -> Result<String> {
    let setup = setup.only(|entry| entry.section != Section::Format)?;
    Ok(if setup.entries.is_empty() { String::new() } else { setup.text() })
}

/// Every text but the queries, and the description of an excerpt, which is made from those.
fn redact_writing(investigation: &mut Investigation, redactor: Redactor) {
    let Investigation { title, summary, notes, columns, highlights, hidden, .. } = investigation;
    let mut texts = vec![title, summary];
    texts.extend([columns, highlights, hidden].into_iter().flatten());
    for Note { on, text, .. } in notes {
        texts.push(text);
        if let Anchor::Record { source, .. } = on {
            texts.push(source);
        }
    }
    for text in texts {
        *text = redactor.plain(text);
    }
}
