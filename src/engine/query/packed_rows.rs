//! Tables with too many groups for the session to merge, or to sort.
//!
//! A worker merges one partition of the groups, runs the stages that need no other partition, sorts
//! the rows and packs them into pages ([`MergeGroups`]). The session keeps the pages of all
//! partitions in the order of their first rows. That tells which few pages may hold row N, and a
//! worker reads those ([`ReadPages`]).

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::evaluate::on_table;
use super::partitions::{Pass, Pieces, pack, unpack};
use super::table::headings;
use super::{Batch, Grouping, Groups, Key, Named, Sort, Stage, Table};
use crate::engine::base::Result;
use crate::engine::base::value::Value;
use crate::engine::index::Task;

/// Smaller pages are more for the session to sort, and larger ones more for a worker to read.
const PAGE_ROWS: usize = 256;

/// It compares as the table orders its rows.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct KeyedRow {
    /// The first bytes of the key and then of the first cell. They decide most comparisons without
    /// following a pointer.
    lead: (u64, u64, u64),
    key: Option<Box<[u8]>>,
    cells: Vec<Value>,
}

impl KeyedRow {
    fn new(key: Key, cells: Vec<Value>) -> Self {
        // Text comes after numbers, times and booleans, and before the other kinds of value.
        let (kind, text): (u8, &[u8]) = match cells.first() {
            Some(Value::Number(_) | Value::Time(_) | Value::Bool(_)) | None => (0, &[]),
            Some(Value::Text(text)) => (1, text.as_bytes()),
            Some(Value::Json(_) | Value::Null) => (2, &[]),
        };
        let mut words = [[0; 8]; 3];
        let mut room = words.as_flattened_mut();
        for part in [key.values.as_deref().unwrap_or_default(), &[kind], text] {
            let (filled, rest) = room.split_at_mut(part.len().min(room.len()));
            filled.copy_from_slice(&part[..filled.len()]);
            room = rest;
        }
        Self { lead: words.map(u64::from_be_bytes).into(), key: key.values, cells }
    }
}

/// What can be done to each partition of a grouping by itself.
#[derive(Clone, Serialize, Deserialize)]
pub struct PartitionPlan {
    pub grouping: Grouping,
    /// The `where` and `eval` stages that follow the grouping.
    steps: Vec<Stage>,
    sort: Sort,
    most_rows: u64,
    /// A second grouping, which takes the place of sorting and packing.
    pub regrouping: Option<Grouping>,
}

impl PartitionPlan {
    /// It takes over as many of the `later` stages as it can, and gives back the rest.
    pub fn new<'s>(grouping: &Grouping, later: &'s [Stage]) -> (Self, &'s [Stage]) {
        let mut plan = Self {
            grouping: grouping.clone(),
            steps: Vec::new(),
            sort: grouping.usual_order(),
            most_rows: u64::MAX,
            regrouping: None,
        };
        let mut rest = later;
        while let [stage, after @ ..] = rest {
            let is_cut = plan.most_rows < u64::MAX;
            match stage {
                Stage::Head(count) => plan.most_rows = plan.most_rows.min(*count),
                Stage::Where(_) | Stage::Eval(_) if !is_cut => plan.steps.push(stage.clone()),
                Stage::Sort(sort) if !is_cut => plan.sort = sort.then_by(&plan.sort),
                Stage::Group(regrouping) if !is_cut => {
                    plan.regrouping = Some(regrouping.clone());
                    return (plan, after);
                }
                _ => break,
            }
            rest = after;
        }
        (plan, rest)
    }

    /// Sentences about the rows that lacked a value.
    pub fn notes(&self, merged: &Merged) -> Vec<String> {
        let counts = self.steps.iter().zip(&merged.lacking);
        counts.filter_map(|(step, lacking)| step.note(*lacking, "row")).collect()
    }
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Page {
    first: KeyedRow,
    rows: u64,
    bytes: ByteBuf,
    /// The pages of one partition have the same number.
    partition: usize,
}

/// What some partitions came to.
#[derive(Default, Serialize, Deserialize)]
pub struct Merged {
    pages: Vec<Page>,
    partitions: usize,
    /// The groups of the second grouping.
    pub groups: Groups,
    /// For each step, how many rows lacked a value.
    lacking: Vec<u64>,
    /// The columns in which a key is a list.
    with_lists: Vec<usize>,
}

impl Merged {
    /// Adds one partition.
    pub fn add(&mut self, one: Self, pass: &Pass) {
        let partition = self.partitions;
        self.partitions += 1;
        self.pages.extend(one.pages.into_iter().map(|page| Page { partition, ..page }));
        self.groups.merge(one.groups);
        self.groups.pack_if_many(pass);
        self.lacking.resize(one.lacking.len(), 0);
        for (sum, lacking) in self.lacking.iter_mut().zip(one.lacking) {
            *sum += lacking;
        }
        self.with_lists.extend(one.with_lists);
    }

    pub fn bytes(&self) -> usize {
        self.groups.packed.bytes() + self.pages.iter().map(|page| page.bytes.len()).sum::<usize>()
    }

    /// A table without rows, and the rows that belong in it.
    pub fn finish(mut self, plan: &PartitionPlan) -> (Table, PackedRows) {
        let mut headings = headings(&plan.grouping, &[]);
        for column in self.with_lists {
            headings[column].has_lists = true;
        }
        self.pages.sort_unstable_by(|a, b| a.first.cmp(&b.first));
        let rows = PackedRows {
            total: plan.most_rows.min(self.pages.iter().map(|page| page.rows).sum()),
            pages: self.pages,
            partitions: self.partitions,
            sort: plan.sort.clone(),
            columns: plan.grouping.columns(),
        };
        (Table { headings, ..Table::default() }, rows)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct MergeGroups {
    pub plan: PartitionPlan,
    pub pieces: Pieces,
    /// For the groups of a second grouping.
    pub pass: Pass,
}

impl Task for MergeGroups {
    type Output = Result<Merged>;

    fn compute(self) -> Result<Merged> {
        let plan = &self.plan;
        let mut table = Table::unordered(&plan.grouping, Groups::unpacked(&self.pieces))?;
        let mut merged = Merged::default();
        merged
            .with_lists
            .extend((0..table.headings.len()).filter(|at| table.headings[*at].has_lists));
        for step in &plan.steps {
            merged.lacking.push(table.count_lacking(step));
            if let Stage::Where(filter) = step {
                table.retain(filter);
            }
        }
        if let Some(regrouping) = &plan.regrouping {
            merged.groups = on_table(regrouping.group(table.batch(), &table.batch().all_rows()));
            merged.groups.pack_if_many(&self.pass);
            return Ok(merged);
        }
        let most_rows = usize::try_from(plan.most_rows).unwrap_or(usize::MAX);
        let keyed = with_keys(table.rows, &plan.sort);
        merged.pages = pages_of(first_rows(&keyed, most_rows));
        Ok(merged)
    }
}

fn with_keys(rows: Vec<Vec<Value>>, sort: &Sort) -> Vec<KeyedRow> {
    let sort_keys = on_table(sort.keys(Batch::Table(&rows)));
    let keys: Vec<Key> = (0..rows.len()).map(|row| sort_keys.of(row)).collect();
    keys.into_iter().zip(rows).map(|(key, cells)| KeyedRow::new(key, cells)).collect()
}

/// The first `count` of `rows`, not yet in order. The rows themselves stay where they are, because
/// freeing them in any other order than they were made in takes longer than sorting them.
fn first_rows(rows: &[KeyedRow], count: usize) -> Vec<&KeyedRow> {
    let mut first: Vec<&KeyedRow> = rows.iter().collect();
    if count < first.len() {
        first.select_nth_unstable(count);
        first.truncate(count);
    }
    first
}

/// The rows are packed before they are sorted, while each still lies beside the next in memory.
fn pages_of(rows: Vec<&KeyedRow>) -> Vec<Page> {
    let mut packed = Vec::new();
    let mut entries = Vec::with_capacity(rows.len());
    for row in rows {
        let start = packed.len();
        pack(&row.cells, &mut packed);
        entries.push((row.lead, row, start, packed.len()));
    }
    entries.sort_unstable();

    let mut pages = Vec::new();
    for entries in entries.chunks(PAGE_ROWS) {
        let parts: Vec<&[u8]> =
            entries.iter().map(|&(.., start, end)| &packed[start..end]).collect();
        let (_, first, ..) = entries[0];
        let bytes = ByteBuf::from(parts.concat());
        pages.push(Page { first: first.clone(), rows: entries.len() as u64, bytes, partition: 0 });
    }
    pages
}

#[derive(Debug)]
pub struct PackedRows {
    pub total: u64,
    /// In the order of their first rows.
    pages: Vec<Page>,
    partitions: usize,
    sort: Sort,
    /// What is made of each row when it is read.
    pub columns: Vec<Named>,
}

/// Comparing the rows themselves would take seconds.
impl PartialEq for PackedRows {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl PackedRows {
    /// The task that gives these `rows`.
    pub fn read(&self, rows: Range<u64>) -> ReadPages {
        let rows = rows.start.min(self.total)..rows.end.min(self.total);
        // The pages before any page hold all the rows before its first row. They hold later rows
        // too, but only in the last page of each partition.
        let most_later_rows = (self.partitions * PAGE_ROWS) as u64;
        let mut straddling: Vec<Option<&Page>> = vec![None; self.partitions];
        let mut pages = Vec::new();
        let mut rows_left_out = 0;
        let mut rows_so_far = 0;
        for page in &self.pages {
            if rows_so_far >= rows.end + most_later_rows {
                break;
            }
            if rows_so_far > rows.start {
                pages.push(page.bytes.clone());
            } else if let Some(earlier) = straddling[page.partition].replace(page) {
                rows_left_out += earlier.rows;
            }
            rows_so_far += page.rows;
        }
        pages.extend(straddling.into_iter().flatten().map(|page| page.bytes.clone()));
        let rows = (rows.start - rows_left_out) as usize..(rows.end - rows_left_out) as usize;
        ReadPages { pages, rows, sort: self.sort.clone(), columns: self.columns.clone() }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ReadPages {
    pages: Pieces,
    /// Which of the pages' rows are wanted, once they are sorted.
    rows: Range<usize>,
    sort: Sort,
    columns: Vec<Named>,
}

impl Task for ReadPages {
    type Output = Vec<Vec<Value>>;

    fn compute(self) -> Self::Output {
        let mut rows = Vec::new();
        unpack(&self.pages, &mut |row| rows.push(row));
        let keyed = with_keys(rows, &self.sort);
        let mut in_order = first_rows(&keyed, self.rows.end);
        in_order.sort_unstable();
        let wanted: Vec<_> =
            in_order.into_iter().skip(self.rows.start).map(|row| row.cells.clone()).collect();
        let exprs = self.columns.iter().map(|column| &column.expr);
        let columns = on_table(Batch::Table(&wanted).values_of_each(exprs));
        let cells_of = |row| columns.iter().map(|column| column.get(row)).collect();
        (0..wanted.len()).map(cells_of).collect()
    }
}
