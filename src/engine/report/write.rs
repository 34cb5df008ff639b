//! Writing a report.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::format::{self, END, Part, START, VERSION, write_part};
use super::summary::{Summary, escape};
use super::{Excerpt, Investigation, Redaction, Replaced};
use crate::engine::arrange::Arrange;
use crate::engine::jobs::Buckets;
use crate::engine::output::json;
use crate::engine::query::{Query, edit};
use crate::engine::session::{BlockInfo, Scope, Session, Sink, SourceInfo, View};
use crate::engine::settings::Guess;
use crate::engine::time::rfc3339;
use crate::engine::units::{format_count, format_duration, plural};
use crate::engine::{Error, Result, SourceId};

/// Blocks compressed between two writes.
const BATCH: usize = 8;
/// Records that an estimate looks at; it takes whole blocks until it has them.
const SAMPLED_RECORDS: u64 = 50_000;

/// The one-file viewer, in two parts with the report's place between them.
pub struct Viewer {
    head: String,
    tail: String,
}

fn split<'h>(html: &'h str, slot: &str) -> Result<(&'h str, &'h str)> {
    let (open, close) = (format!("<!--{slot}-->"), format!("<!--/{slot}-->"));
    let ends = html.find(&open).zip(html.rfind(&close)).map(|(start, end)| (&html[..start + open.len()], &html[end..]));
    ends.ok_or_else(|| Error::new("it is not logfall's one-file viewer"))
}

impl Viewer {
    /// `html` may be a report, whose records are left out.
    pub fn new(html: &str) -> Result<Self> {
        let (head, tail) = split(html, "report")?;
        Ok(Self { head: head.to_owned(), tail: tail.to_owned() })
    }

    /// The site's page becomes the one-file viewer by taking in its packed WebAssembly.
    pub fn of_site(html: &str, engine: &[u8]) -> Result<Self> {
        let ((head, tail), packed) = (split(html, "engine")?, STANDARD.encode(engine));
        Self::new(&format!("{head}<script id=\"engine\" type=\"application/octet-stream\">{packed}</script>{tail}"))
    }

    fn head_with_title(&self, title: &str) -> String {
        let parts =
            self.head.split_once("<title>").and_then(|(before, rest)| Some((before, rest.split_once("</title>")?.1)));
        parts.map_or_else(
            || self.head.clone(),
            |(before, after)| {
                format!(
                    "{before}<title>{}</title>{after}",
                    escape(if title.is_empty() { "logfall report" } else { title })
                )
            },
        )
    }
}

#[derive(Clone, PartialEq)]
pub struct Order {
    pub investigation: Investigation,
    /// With `excerpt`, the records that are kept: those of this scope that pass the investigation's filter.
    pub scope: Scope,
    pub excerpt: bool,
    pub redaction: Option<Redaction>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Estimate {
    pub records: u64,
    pub bytes: u64,
    pub replaced: Replaced,
    /// Only some of the records were looked at.
    pub sampled: bool,
}

impl Order {
    fn redact(&self, text: &mut String) {
        if let Some(redaction) = &self.redaction {
            *text = redaction.apply(text, &mut Replaced::default()).into_owned();
        }
    }

    fn investigation(&self, view: &View) -> Investigation {
        let mut investigation = self.investigation.clone();
        let all = view.snapshot.records();
        if view.total < all {
            let filter = Some(edit::split_records(&investigation.query).0)
                .filter(|filter| !filter.is_empty())
                .map(|filter| format!(", matching {filter}"));
            let range =
                self.scope.range.map(|range| format!(", from {} to {}", rfc3339(range.start), rfc3339(range.end)));
            let earlier = investigation.excerpt.map(|earlier| format!(" Those were an excerpt already: {earlier}"));
            let [filter, range, earlier] = [filter, range, earlier].map(Option::unwrap_or_default);
            investigation.excerpt =
                Some(format!("{} of {}{filter}{range}.{earlier}", format_count(view.total), plural(all, "record")));
            investigation.hidden.clear();
        }
        investigation.redacted |= self.redaction.is_some();
        investigation.texts().for_each(|text| self.redact(text));
        investigation
    }

    fn source(&self, info: &SourceInfo) -> format::Source {
        let mut source = format::Source {
            name: info.name.to_string(),
            format: info.format.clone().unwrap_or_default(),
            dialect: info.layout.as_ref().map(|layout| layout.dialect.clone()).unwrap_or_default(),
            guesses: info.guesses.clone(),
            warnings: info.warnings.clone(),
            fingerprint: info.fingerprint().unwrap_or(0)
                ^ self
                    .redaction
                    .as_ref()
                    .map_or(0, |redaction| xxhash_rust::xxh3::xxh3_64(&redaction.key.to_le_bytes())),
        };
        source
            .guesses
            .extend((info.settings.shift != 0).then(|| {
                Guess::new("clock shift", format_duration(info.settings.shift), "set by the report's author")
            }));
        std::iter::once(&mut source.name)
            .chain(&mut source.warnings)
            .chain(source.dialect.column_names())
            .for_each(|text| self.redact(text));
        source
    }
}

impl Session {
    /// The records that the report keeps.
    async fn kept(&self, order: &Order) -> Result<(Scope, View)> {
        let scope = if order.excerpt { order.scope.clone() } else { Scope::all(order.scope.snapshot.clone()) };
        let query = Query::parse(&order.investigation.query)?;
        let view = self.view(&scope, &if order.excerpt { query } else { Query::default() }).await?;
        Ok((scope, view))
    }

    pub async fn estimate_report(&self, order: &Order, viewer: &Viewer) -> Result<Estimate> {
        let (_, view) = self.kept(order).await?;
        let (blocks, rows) = (blocks_of(&view), view.rows_by_block());
        let step = (blocks.iter().map(|block| block.records).sum::<u64>() / SAMPLED_RECORDS).max(1) as usize;
        let sample: Vec<&BlockInfo> = blocks.into_iter().step_by(step).collect();
        let seen: u64 = sample.iter().map(|block| rows[&block.place.block]).sum();
        let chunks = self
            .run(
                Excerpt { selection: view.select.selection.clone(), redaction: order.redaction.clone() },
                sample,
                order.scope.priority,
            )
            .await?;
        let packed = chunks.lines.iter().map(|(_, line)| line.len() as f64).sum::<f64>() * view.total as f64
            / seen.max(1) as f64;
        Ok(Estimate {
            records: view.total,
            bytes: packed as u64 + (viewer.head.len() + viewer.tail.len()) as u64,
            replaced: chunks.replaced,
            sampled: seen < view.total,
        })
    }

    pub async fn write_report(&self, order: &Order, viewer: &Viewer, sink: &mut Sink<'_>) -> Result<()> {
        let (scope, view) = self.kept(order).await?;
        let (investigation, blocks, rows) = (order.investigation(&view), blocks_of(&view), view.rows_by_block());
        let mut counts = BTreeMap::<SourceId, u64>::new();
        blocks.iter().for_each(|block| *counts.entry(block.place.source).or_default() += rows[&block.place.block]);
        let mut sources: BTreeMap<SourceId, format::Source> =
            counts.keys().filter_map(|id| Some((*id, order.source(scope.snapshot.source(*id)?)))).collect();

        // Findings are drawn from the kept records alone, so that they give away none of the others.
        let selection = view.select.selection.clone();
        let diagnosis = if view.total < scope.snapshot.records() {
            self.diagnose(&scope, selection.clone()).await?
        } else {
            (*self.diagnosis(&scope.snapshot, scope.priority).await?).clone()
        };
        let mut findings = diagnosis.findings;
        findings
            .iter_mut()
            .flat_map(|finding| [&mut finding.title, &mut finding.explanation])
            .for_each(|text| order.redact(text));
        let volume = match scope.span().map(|span| Buckets::over(span, 120)) {
            Some(buckets) => Some((buckets, self.volume(&scope, selection.clone(), buckets).await?)),
            None => None,
        };
        let listed = sources.iter().map(|(id, source)| (source.name.clone(), counts[id])).collect();
        sink(&viewer.head_with_title(&investigation.title))?;
        sink(&Summary { investigation: &investigation, sources: listed, volume, findings }.html())?;

        sink(&format!("<script id=\"report-data\" type=\"application/octet-stream\">\n{START}{VERSION}\n"))?;
        let json = serde_json::value::RawValue::from_string(json::text(&investigation))
            .map_err(|error| Error::new(error.to_string()))?;
        sink(&write_part(&Part::Investigation(json), ""))?;
        let parts = 1 + sources.len() + blocks.len();
        for batch in blocks.chunks(BATCH) {
            let job = Excerpt { selection: selection.clone(), redaction: order.redaction.clone() };
            let lines: BTreeMap<_, _> =
                self.run(job, batch.iter().copied(), scope.priority).await?.lines.into_iter().collect();
            for block in batch {
                sources
                    .remove(&block.place.source)
                    .into_iter()
                    .try_for_each(|source| sink(&write_part(&Part::Source(Box::new(source)), "")))?;
                sink(lines.get(&block.place.block).ok_or_else(|| {
                    Error::new("The records changed while the report was being written. Save it again.")
                })?)?;
            }
        }
        sink(&format!("{END}{parts}\n</script>{}", viewer.tail))
    }
}

/// The blocks that hold a view's records, in the order of the files.
fn blocks_of(view: &View) -> Vec<&BlockInfo> {
    let rows = view.rows_by_block();
    let mut blocks: Vec<&BlockInfo> =
        view.snapshot.blocks.iter().filter(|block| rows.contains_key(&block.place.block)).collect();
    blocks.arrange_by_key(|block| (block.place.source, block.place.block));
    blocks
}
