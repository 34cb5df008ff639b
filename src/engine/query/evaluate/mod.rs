//! The evaluator. It works on a whole [`Batch`] of rows at a time, one expression after another.
//!
//! [`Batch::values`] gives an expression's value for each row, and [`Batch::select`] gives the rows
//! for which it is true. Each kind of expression is worked out by one of the two, and the other
//! converts the result.

mod values;

pub use self::values::Values;
use super::compare::Test;
use super::compute::Operator;
use super::expr::Capture;
use super::needle::Needle;
use super::{Expr, Field};
use crate::engine::base::RecordId;
use crate::engine::base::time::{Duration, NANOSECOND};
use crate::engine::base::value::{Raw, Value};
use crate::engine::index::{Attempt, Bits, Block, ColumnBuilder};

/// The rows that an expression is evaluated on. They are numbered from zero.
#[derive(Clone, Copy)]
pub enum Batch<'a> {
    /// All the records of a block. What is read from their text is cached as columns.
    Block(&'a Block<'a>),
    /// The one record at this position in a block. Only its own text is read.
    Record(&'a Block<'a>, usize),
    /// The rows that a grouping made.
    Table(&'a [Vec<Value>]),
}

impl<'a> Batch<'a> {
    pub fn len(self) -> usize {
        match self {
            Self::Block(block) => block.len(),
            Self::Record(..) => 1,
            Self::Table(rows) => rows.len(),
        }
    }

    pub fn all_rows(self) -> Bits {
        Bits::all(self.len())
    }

    /// If the rows are records: their block, and the position of the first in it.
    #[inline(always)]
    fn records(self) -> Option<(&'a Block<'a>, usize)> {
        match self {
            Self::Block(block) => Some((block, 0)),
            Self::Record(block, at) => Some((block, at)),
            Self::Table(_) => None,
        }
    }

    /// What puts a row in the order of time. The rows of a table all have the same.
    #[inline(always)]
    pub fn id(self, row: usize) -> RecordId {
        match self.records() {
            Some((block, first)) => block.id(first + row),
            None => RecordId::default(),
        }
    }

    pub fn values(self, expr: &Expr) -> Attempt<Values<'a>> {
        match expr {
            Expr::Field(field) => self.field(field),
            Expr::Column(column, _) => Ok(match self {
                Self::Table(rows) => Values::Cells { rows, column: *column },
                Self::Block(_) | Self::Record(..) => Values::Constant(Value::Null),
            }),
            Expr::Extract(from, capture) => self.extract(from, capture),
            Expr::Bucket(time, step) => {
                let step = NANOSECOND.max(*step);
                Ok(match self.values(time)? {
                    Values::Time(index) => Values::Bucket(index, step),
                    times => times.map(self.len(), |value| match value {
                        Value::Time(time) => Value::Time(time.floor(step)),
                        _ => Value::Null,
                    }),
                })
            }
            Expr::Bin(number, bins) => {
                let numbers = self.values(number)?.into_numbers();
                Ok(Values::Bin(Box::new(numbers), *bins))
            }
            Expr::Constant(value, _) => Ok(Values::Constant(value.clone())),
            Expr::Call(operator, arguments, _) => self.call(*operator, arguments),
            Expr::Defined(_, inner) => self.values(inner),
            Expr::Delta(_, _, stored) => Ok(match (stored, self.records()) {
                (Some(stored), Some((block, first))) => Values::Marks(stored.marks(block)?, first),
                _ => Values::Constant(Value::Null),
            }),
            Expr::And(_)
            | Expr::Marked(_)
            | Expr::Near(_)
            | Expr::Or(_)
            | Expr::Not(_)
            | Expr::Search(_)
            | Expr::Compare(..)
            | Expr::Until(..) => Ok(Values::Truth(self.select(expr, &self.all_rows())?)),
        }
    }

    pub fn values_of_each<'e>(
        self,
        exprs: impl IntoIterator<Item = &'e Expr>,
    ) -> Attempt<Vec<Values<'a>>> {
        exprs.into_iter().map(|expr| self.values(expr)).collect()
    }

    fn call(self, operator: Operator, arguments: &[Expr]) -> Attempt<Values<'a>> {
        let columns = self.values_of_each(arguments)?;
        let mut results = Vec::with_capacity(self.len());
        let mut arguments = Vec::new();
        for row in 0..self.len() {
            arguments.clear();
            arguments.extend(columns.iter().map(|values| values.get(row)));
            results.push(operator.apply(&arguments));
        }
        Ok(Values::List(results))
    }

    /// The `candidates` for which `filter` is true.
    pub fn select(self, filter: &Expr, candidates: &Bits) -> Attempt<Bits> {
        if candidates.is_empty() {
            return Ok(candidates.clone());
        }
        match filter {
            Expr::And(parts) => {
                let mut passing = candidates.clone();
                for part in parts {
                    passing = self.select(part, &passing)?;
                }
                Ok(passing)
            }
            Expr::Or(parts) => {
                let mut failing = candidates.clone();
                for part in parts {
                    failing = failing.without(&self.select(part, &failing)?);
                }
                Ok(candidates.without(&failing))
            }
            Expr::Not(inner) => Ok(candidates.without(&self.select(inner, candidates)?)),
            Expr::Search(needle) => self.search(needle, candidates),
            Expr::Compare(left, test) => self.compare(left, test, candidates),
            Expr::Until(sort, last) => {
                let keys = sort.keys(self)?;
                Ok(candidates.filter(|row| keys.of(row) <= *last))
            }
            Expr::Marked(stored) => {
                let Some((block, first)) = self.records() else { return Ok(candidates.clone()) };
                let marks = stored.marks(block)?;
                Ok(candidates.filter(|row| marks.records.contains(first + row)))
            }
            Expr::Near(near) => {
                let Some((block, first)) = self.records() else { return Ok(candidates.clone()) };
                let records = near.records(block)?;
                Ok(candidates.filter(|row| records.contains(first + row)))
            }
            Expr::Field(_)
            | Expr::Constant(..)
            | Expr::Call(..)
            | Expr::Defined(..)
            | Expr::Delta(..)
            | Expr::Column(..)
            | Expr::Extract(..)
            | Expr::Bucket(..)
            | Expr::Bin(..) => {
                Ok(self.values(filter)?.select(candidates, |value| *value == Value::Bool(true)))
            }
        }
    }

    fn field(self, field: &Field) -> Attempt<Values<'a>> {
        match self {
            Self::Block(block) => match Values::indexed(field, block) {
                Some(values) => Ok(values),
                None => Ok(Values::Column(field.column(block)?)),
            },
            Self::Record(block, at) => {
                let mut value = Value::Null;
                match Values::indexed(field, block) {
                    Some(values) => value = values.into_value(at),
                    None => field
                        .read(block, at, &mut String::new(), &mut |raw| value = raw.to_value())?,
                }
                Ok(Values::Constant(value))
            }
            Self::Table(_) => Ok(Values::Constant(Value::Null)),
        }
    }

    fn extract(self, from: &Expr, capture: &Capture) -> Attempt<Values<'a>> {
        let find_all = |found: &mut dyn FnMut(usize, Raw)| {
            self.for_each_text(from, &mut |row, text| {
                if let Some(raw) = capture.find(text) {
                    found(row, raw);
                }
            })
        };
        match self {
            Self::Block(block) => {
                let column = block.cached(&(from, capture), false, || {
                    let mut builder = ColumnBuilder::new(block.len());
                    find_all(&mut |row, raw| builder.set(row, raw))?;
                    Ok(builder.finish())
                })?;
                Ok(Values::Column(column))
            }
            Self::Record(..) => {
                let mut value = Value::Null;
                find_all(&mut |_, raw| value = raw.to_value())?;
                Ok(Values::Constant(value))
            }
            Self::Table(rows) => {
                let mut list = vec![Value::Null; rows.len()];
                find_all(&mut |row, raw| list[row] = raw.to_value())?;
                Ok(Values::List(list))
            }
        }
    }

    /// Calls `visit` with each row in which `expr` has a value, and the text of that value.
    fn for_each_text(self, expr: &Expr, visit: &mut dyn FnMut(usize, &str)) -> Attempt<()> {
        if let Expr::Extract(from, capture) = expr {
            return self.for_each_text(from, &mut |row, text| {
                if let Some(raw) = capture.find(text) {
                    visit(row, raw.text);
                }
            });
        }
        // A column of whole records or messages would be a second copy of the block.
        if let Some((block, first)) = self.records()
            && let Some(field) = expr.field().filter(|field| !field.is_indexed())
        {
            let mut scratch = String::new();
            for row in 0..self.len() {
                field.read(block, first + row, &mut scratch, &mut |raw| {
                    if raw != Raw::json("null") {
                        visit(row, &raw.to_shown());
                    }
                })?;
            }
            return Ok(());
        }
        let values = self.values(expr)?;
        for row in 0..self.len() {
            let value = values.get(row);
            if !value.is_null() {
                visit(row, &value.to_text());
            }
        }
        Ok(())
    }

    fn search(self, needle: &Needle, candidates: &Bits) -> Attempt<Bits> {
        match self {
            Self::Block(block) => {
                let found = block.cached(needle, true, || needle.search(block))?;
                Ok(found.and(candidates))
            }
            Self::Record(block, at) => {
                let text = block.record(at)?.text;
                Ok(candidates.filter(|_| needle.is_in(text)))
            }
            Self::Table(rows) => {
                let holds_needle = |cell: &Value| needle.is_in(&cell.to_text());
                Ok(candidates.filter(|row| rows[row].iter().any(holds_needle)))
            }
        }
    }

    fn compare(self, left: &Expr, test: &Test, candidates: &Bits) -> Attempt<Bits> {
        match (left.field(), test, self.records()) {
            (Some(Field::Raw), _, _) => self.compare_whole_rows(test, candidates),
            // The index answers these two without making a value for each record.
            (Some(Field::Trace), Test::Present, Some((block, first))) => {
                Ok(candidates.filter(|row| block.index.is_trace(first + row)))
            }
            (Some(Field::Duration), Test::Order(relation, literal), Some((block, first))) => {
                let bound = Duration::from_millis_f64(literal.number().unwrap_or(0.0));
                Ok(candidates.filter(|row| match block.index.duration(first + row) {
                    Some(duration) => relation.holds(duration.cmp(&bound)),
                    None => false,
                }))
            }
            _ => Ok(self.values(left)?.select(candidates, |value| test.passes(value))),
        }
    }

    /// Tests the text of records where it lies. A table's row passes if any of its cells does.
    fn compare_whole_rows(self, test: &Test, candidates: &Bits) -> Attempt<Bits> {
        match self {
            Self::Block(block) => {
                // With the whole text at hand, no record can fail to be read.
                block.text()?;
                let passes =
                    |at| block.record(at).is_ok_and(|record| test.passes_text(record.text));
                Ok(candidates.filter(passes))
            }
            Self::Record(block, at) => {
                let text = block.record(at)?.text;
                Ok(candidates.filter(|_| test.passes_text(text)))
            }
            Self::Table(rows) => {
                Ok(candidates.filter(|row| rows[row].iter().any(|cell| test.passes(cell))))
            }
        }
    }
}

/// The result of work on a [`Batch::Table`], which has no text to wait for.
pub(super) fn on_table<T>(attempt: Attempt<T>) -> T {
    attempt.expect("only the records of a block can need text")
}

/// Short forms of the commonest evaluations.
impl Expr {
    /// The `candidates` among the block's records that pass.
    pub fn select(&self, block: &Block, candidates: &Bits) -> Attempt<Bits> {
        Batch::Block(block).select(self, candidates)
    }

    pub fn of_record(&self, block: &Block, at: usize) -> Attempt<Value> {
        Ok(Batch::Record(block, at).values(self)?.into_value(0))
    }

    /// The value as the record has it written, even if it could be read as a number.
    pub fn text_of_record(&self, block: &Block, at: usize) -> Attempt<Option<String>> {
        let mut found = None;
        Batch::Record(block, at)
            .for_each_text(self, &mut |_, text| found = Some(text.to_owned()))?;
        Ok(found)
    }

    pub fn passes_record(&self, block: &Block, at: usize) -> Attempt<bool> {
        let batch = Batch::Record(block, at);
        Ok(batch.select(self, &batch.all_rows())?.contains(0))
    }

    /// Whether one row of a table passes.
    pub fn passes_row(&self, row: &[Value]) -> bool {
        let rows = [row.to_vec()];
        let batch = Batch::Table(&rows);
        on_table(batch.select(self, &batch.all_rows())).contains(0)
    }
}
