//! Which fields the records have: choosing those from which a census is taken.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::{BlockInfo, Priority, Scope, Session, Snapshot, View};
use crate::engine::base::{Error, Result};
use crate::engine::index::BlockId;
use crate::engine::query::jobs::{Census, HasField, Sampling, TakeCensus};
use crate::engine::query::{Field, Named, Query, complete};

/// The list of fields must come quickly, so it reads about so many blocks of full size, and so many
/// records in them.
const QUICK_BLOCKS: u64 = 8;
const QUICK_RECORDS: u64 = 6000;
const FULL_BLOCK_RECORDS: u64 = 20_000;
/// So many sources are looked at however small they are, since each may have fields of its own.
const QUICK_SOURCES: usize = 32;
/// A small block gives at least about so many records, or all that it has.
const LEAST_FROM_BLOCK: u64 = 4;
/// With so many records, a share is known to within a percentage point.
const THOROUGH_RECORDS: u64 = 20_000;

/// A block that a quick census reads.
struct Chosen {
    block: BlockId,
    rows: u64,
    /// Its rows, and those of the blocks after it that are passed over.
    stands_for: u64,
}

/// The fields of a view's records. If there are many, those of a sample that is spread over its
/// sources and its time.
pub async fn quick(
    session: &Session,
    view: &View,
    extracted: &[Named],
    priority: Priority,
) -> Result<Census> {
    let chosen = choose_blocks(&view.blocks());
    let one_in = chosen.iter().map(|chosen| chosen.rows).sum::<u64>().div_ceil(QUICK_RECORDS);
    let mut sampling = BTreeMap::new();
    for Chosen { block, rows, stands_for } in chosen {
        let one_in = one_in.min(rows / LEAST_FROM_BLOCK).max(1);
        sampling.insert(block, Sampling { one_in, stands_for });
    }
    let selection = view.select.selection.clone();
    let job = TakeCensus {
        selection,
        extracted: view.select.bound(extracted),
        sampling,
        thorough: false,
    };
    take(session, view, job, priority).await
}

fn choose_blocks(blocks: &[(&BlockInfo, u64)]) -> Vec<Chosen> {
    let records: u64 = blocks.iter().map(|(block, _)| block.records).sum();
    let step = (records / FULL_BLOCK_RECORDS / QUICK_BLOCKS).max(1) as usize;
    let mut chosen: Vec<Chosen> = Vec::new();
    let mut sources = BTreeSet::new();
    for (at, &(block, rows)) in blocks.iter().enumerate() {
        let is_new_source = sources.len() < QUICK_SOURCES && sources.insert(block.place.source);
        match chosen.last_mut() {
            Some(last) if !is_new_source && at % step != 0 => last.stands_for += rows,
            _ => chosen.push(Chosen { block: block.place.block, rows, stands_for: rows }),
        }
    }
    chosen
}

/// Every value and pattern of a sample in which each of the view's records has the same chance, as
/// a test of significance needs. It reads all of their blocks.
pub async fn thorough(
    session: &Session,
    view: &View,
    extracted: &[Named],
    priority: Priority,
) -> Result<Census> {
    let one_in = view.total.div_ceil(THOROUGH_RECORDS).max(1);
    let mut sampling = BTreeMap::new();
    for (block, rows) in view.blocks() {
        sampling.insert(block.place.block, Sampling { one_in, stands_for: rows });
    }
    let selection = view.select.selection.clone();
    let job =
        TakeCensus { selection, extracted: view.select.bound(extracted), sampling, thorough: true };
    take(session, view, job, priority).await
}

async fn take(
    session: &Session,
    view: &View,
    job: TakeCensus,
    priority: Priority,
) -> Result<Census> {
    let blocks: Vec<&BlockInfo> =
        job.sampling.keys().filter_map(|block| view.snapshot.block(*block)).collect();
    let mut census = session.run(job, blocks, priority).await?;
    census.sampled = census.records < view.total;
    Ok(census)
}

/// One warning for each field that the query names and no record has.
pub async fn unknown_fields(
    session: &Session,
    snapshot: &Rc<Snapshot>,
    query: &Query,
) -> Result<Vec<Error>> {
    let mut warnings = Vec::new();
    if snapshot.blocks.is_empty() {
        return Ok(warnings);
    }
    for (name, span) in &query.mentions {
        let has_field = HasField(Field::Own(name.clone()));
        if session.run(has_field, &snapshot.blocks, Priority::Urgent).await? {
            continue;
        }
        let everything = session.view(&Scope::all(snapshot.clone()), &Query::default()).await?;
        let census = quick(session, &everything, &[], Priority::Urgent).await?;
        let known =
            census.fields.keys().map(String::as_str).chain(Field::BUILT_IN.map(|(name, _)| name));
        let advice = match complete::nearest(name, known) {
            Some(near) => format!("Did you mean `{near}`?"),
            None => "To search for it as text, put it in quotes.".to_owned(),
        };
        warnings.push(Error::at(span.clone(), format!("No record has a field `{name}`. {advice}")));
    }
    Ok(warnings)
}
