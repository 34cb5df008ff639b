//! Writing a report, and telling beforehand what it will hold.

mod contents;
mod queries;

use std::collections::BTreeMap;

use self::contents::{Contents, Kept, learn_secrets};
use super::export::Sink;
use super::{BlockInfo, Scope, Session, Snapshot, analysis};
use crate::engine::base::time::Duration;
use crate::engine::base::{Error, Guess, Result, SourceId, to_json};
use crate::engine::index::SourceInfo;
use crate::engine::input::Producer;
use crate::engine::input::report::format::{self, END, Part, START, VERSION, write_part};
use crate::engine::query::jobs::Buckets;
use crate::engine::report::redact::Redactor;
use crate::engine::report::summary::StaticSummary;
use crate::engine::report::{Investigation, OfferedNote, Redaction, Replaced, Viewer};

/// Blocks compressed between two writes.
const BATCH: usize = 8;
/// Records that an estimate looks at; it takes whole blocks until it has them.
const SAMPLED_RECORDS: u64 = 50_000;
const TIMELINE_BUCKETS: usize = 120;

#[derive(Clone, PartialEq)]
pub struct ReportRequest {
    /// What the author saw and wrote, but for the notes.
    pub investigation: Investigation,
    pub notes: Vec<OfferedNote>,
    /// With `excerpt`, the records that are kept: those of this scope that pass the investigation's
    /// filter.
    pub scope: Scope,
    pub excerpt: bool,
    pub redaction: Option<Redaction>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Estimate {
    pub records: u64,
    pub notes: usize,
    pub bytes: u64,
    pub replaced: Replaced,
    /// Only some of the records were looked at.
    pub sampled: bool,
}

/// `kept` has the number of records that the report keeps of each source.
fn saved_source(
    info: &SourceInfo,
    snapshot: &Snapshot,
    kept: &BTreeMap<SourceId, u64>,
    redactor: Option<Redactor>,
) -> format::Source {
    let mut source = format::Source {
        name: info.name.to_string(),
        format: info.format.clone().unwrap_or_default(),
        dialect: info.layout.as_ref().map(|layout| layout.dialect.clone()).unwrap_or_default(),
        guesses: info.guesses.clone(),
        warnings: info.warnings.clone(),
        fingerprint: info.fingerprint().unwrap_or(0),
        // It holds parts of the name, in which a secret may no longer be recognised.
        producer: redactor.is_none().then(|| Producer::clone(&info.producer)),
    };
    // This one is worked out again from the records that the report keeps.
    let shortfall = info.understood.warning();
    source.warnings.retain(|warning| Some(warning) != shortfall.as_ref());
    if let Some((other, warning)) = snapshot.overlap_of(info.id)
        && !kept.contains_key(&other)
    {
        source.warnings.retain(|listed| *listed != warning);
    }
    if info.settings.shift != Duration::ZERO {
        let shift = info.settings.shift.to_string();
        source.guesses.push(Guess::new("clock shift", shift, "set by the report's author"));
    }
    if let Some(redactor) = redactor {
        // The hash of the first kilobyte would confirm a guess at a secret in it.
        source.fingerprint ^= redactor.redaction.salt();
        let reasons = source.guesses.iter_mut().map(|guess| &mut guess.reason);
        let texts = reasons.chain(&mut source.warnings).chain(source.dialect.words_from_log());
        for text in texts.chain([&mut source.name]) {
            *text = redactor.plain(text);
        }
    }
    source
}

pub async fn estimate(
    session: &Session,
    request: &ReportRequest,
    viewer: &Viewer,
) -> Result<Estimate> {
    let kept = Kept::new(session, request).await?;
    let blocks = kept.view.blocks();
    let step = (blocks.iter().map(|(block, _)| block.records).sum::<u64>() / SAMPLED_RECORDS).max(1)
        as usize;
    let (sample, rows): (Vec<&BlockInfo>, Vec<u64>) = blocks.into_iter().step_by(step).unzip();
    let seen: u64 = rows.into_iter().sum();
    let _secrets = match &request.redaction {
        Some(redaction) => {
            let known = learn_secrets(session, request, redaction, sample.iter().copied()).await?;
            Some(analysis::share_secrets(session, &known).await?)
        }
        None => None,
    };
    let sampled = seen < kept.view.total || sample.len() < request.scope.snapshot.blocks.len();
    let chunks =
        session.run(kept.excerpt(request, Vec::new()), sample, request.scope.priority).await?;
    let packed: usize = chunks.lines.iter().map(|(_, line)| line.len()).sum();
    Ok(Estimate {
        records: kept.view.total,
        notes: kept.notes(session, request).await?.len(),
        bytes: (packed as f64 * kept.view.total as f64 / seen.max(1) as f64) as u64
            + viewer.bytes(),
        replaced: chunks.replaced,
        sampled,
    })
}

pub async fn write(
    session: &Session,
    request: &ReportRequest,
    viewer: &Viewer,
    sink: &mut Sink<'_>,
) -> Result<()> {
    let Some(redaction) = &request.redaction else {
        return write_with(session, request, None, viewer, sink).await;
    };
    let known = learn_secrets(session, request, redaction, &request.scope.snapshot.blocks).await?;
    let _secrets = analysis::share_secrets(session, &known).await?;
    write_with(session, request, Some(Redactor { redaction, known: &known }), viewer, sink).await
}

async fn write_with(
    session: &Session,
    request: &ReportRequest,
    redactor: Option<Redactor<'_>>,
    viewer: &Viewer,
    sink: &mut Sink<'_>,
) -> Result<()> {
    let kept = Kept::new(session, request).await?;
    let Contents { investigation, findings, tags } =
        Contents::new(session, request, &kept, redactor).await?;
    let mut counts = BTreeMap::<SourceId, u64>::new();
    for (block, rows) in kept.view.blocks() {
        *counts.entry(block.place.source).or_default() += rows;
    }
    let infos = counts.keys().filter_map(|id| kept.scope.snapshot.source(*id));
    let mut sources: BTreeMap<_, _> = infos
        .map(|info| (info.id, saved_source(info, &kept.scope.snapshot, &counts, redactor)))
        .collect();

    let mut volume = None;
    if let Some(span) = kept.scope.span() {
        let buckets = Buckets::over(span, TIMELINE_BUCKETS);
        let levels =
            session.volume(&kept.scope, kept.view.select.selection.clone(), buckets).await?;
        volume = Some((buckets, levels.by_bucket));
    }
    let listed = sources.iter().map(|(id, source)| (source.name.clone(), counts[id])).collect();
    sink(&viewer.head_with_title(&investigation.title))?;
    sink(
        &StaticSummary { investigation: &investigation, sources: listed, volume, findings }.html(),
    )?;

    sink(&format!(
        "<script id=\"report-data\" type=\"application/octet-stream\">\n{START}{VERSION}\n"
    ))?;
    let json = serde_json::value::RawValue::from_string(to_json(&investigation))
        .map_err(|error| Error::new(error.to_string()))?;
    sink(&write_part(&Part::Investigation(json), ""))?;
    let blocks = kept.blocks();
    let parts = 1 + sources.len() + blocks.len();
    let job = kept.excerpt(request, tags);
    for batch in blocks.chunks(BATCH) {
        let chunks = session.run(job.clone(), batch.iter().copied(), kept.scope.priority).await?;
        let lines: BTreeMap<_, _> = chunks.lines.into_iter().collect();
        for block in batch {
            if let Some(source) = sources.remove(&block.place.source) {
                sink(&write_part(&Part::Source(Box::new(source)), ""))?;
            }
            let Some(line) = lines.get(&block.place.block) else {
                return Err(Error::new(
                    "The records changed while the report was being written. Save it again.",
                ));
            };
            sink(line)?;
        }
    }
    sink(&format!("{END}{parts}\n</script>{}", viewer.tail))
}
