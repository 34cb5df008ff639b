//! An expression's value in each row of a batch.

use std::rc::Rc;

use crate::engine::base::level::Level;
use crate::engine::base::time::{Duration, Instant};
use crate::engine::base::value::Value;
use crate::engine::index::{Bits, Block, Column, Index};
use crate::engine::query::stored::Marks;
use crate::engine::query::{Bins, Field};

/// Each row has a code, an integer that stands for its value and is cheap to get. Rows with equal
/// codes have equal values, so most work is done once for each code and not for each row.
pub enum Values<'a> {
    /// The same in every row.
    Constant(Value),
    /// Worked out for each row.
    List(Vec<Value>),
    Cells {
        rows: &'a [Vec<Value>],
        column: usize,
    },
    Column(Rc<Column>),
    /// True in these rows, and false in the others.
    Truth(Bits),
    Bin(Box<Numbers<'a>>, Bins),
    /// The numbers of a block's marks, from the record at this position on.
    Marks(Rc<Marks>, usize),

    // The rest are read from a block's index when they are asked for.
    Record(&'a Block<'a>),
    Line(&'a Block<'a>),
    Time(&'a Index),
    Bucket(&'a Index, Duration),
    Level(&'a Index),
    Duration(&'a Index),
}

/// The code of a row that has no time, duration or bin.
const ABSENT: i64 = i64::MIN;

/// One byte for each row, which tells the row's code.
pub struct CodeBytes<'a> {
    pub bytes: &'a [u8],
    mask: u8,
    least: i64,
}

impl CodeBytes<'_> {
    pub fn code(&self, byte: u8) -> i64 {
        self.least + i64::from(byte & self.mask)
    }
}

impl<'a> Values<'a> {
    /// The values of a field in a whole block, if they need no text.
    pub(super) fn indexed(field: &Field, block: &'a Block<'a>) -> Option<Self> {
        match field {
            Field::Source => Some(Self::Constant(Value::from(&*block.place.source_name))),
            Field::Component => Some(Self::Constant(Value::from(&*block.sole_component()?))),
            Field::Record => Some(Self::Record(block)),
            Field::Line => Some(Self::Line(block)),
            Field::Time => Some(Self::Time(block.index)),
            Field::Level => Some(Self::Level(block.index)),
            Field::Duration => Some(Self::Duration(block.index)),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn code(&self, row: usize) -> i64 {
        match self {
            Self::Constant(_) => 0,
            Self::List(_) | Self::Cells { .. } | Self::Marks(..) => row as i64,
            Self::Column(column) => column.code(row) as i64,
            Self::Truth(rows) => i64::from(rows.contains(row)),
            Self::Bin(numbers, bins) => bin_code(numbers, *bins, row),
            Self::Record(block) => block.number(row) as i64,
            Self::Line(block) => block.line(row) as i64,
            Self::Time(index) => index.time(row).map_or(ABSENT, Instant::as_nanos),
            Self::Bucket(index, step) => match index.time(row) {
                Some(time) => time.floor(*step).as_nanos(),
                None => ABSENT,
            },
            Self::Level(index) => i64::from(index.level_code(row)),
            Self::Duration(index) => index.duration(row).map_or(ABSENT, Duration::as_nanos),
        }
    }

    /// The value that `code` stands for.
    #[inline(always)]
    pub fn value(&self, code: i64) -> Value {
        if code == ABSENT {
            return Value::Null;
        }
        match self {
            Self::Constant(value) => value.clone(),
            Self::List(list) => list[code as usize].clone(),
            Self::Cells { rows, column } => rows[code as usize][*column].clone(),
            Self::Column(column) => column.value(code as usize),
            Self::Marks(marks, first) => {
                let at = first + code as usize;
                let number = marks.numbers.get(at).filter(|_| marks.records.contains(at));
                number.map_or(Value::Null, |number| Value::Number(*number))
            }
            Self::Truth(_) => Value::Bool(code != 0),
            Self::Bin(..) => Value::Number(f64::from_bits(code as u64)),
            Self::Record(_) | Self::Line(_) => Value::Number(code as f64),
            Self::Time(_) | Self::Bucket(..) => Value::Time(Instant::from_nanos(code)),
            Self::Level(_) => match Level::from_code(code as u8) {
                Some(level) => Value::from(level.name()),
                None => Value::Null,
            },
            Self::Duration(_) => Value::Number(Duration::nanos(code).as_millis_f64()),
        }
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> Value {
        self.value(self.code(row))
    }

    /// As [`Self::get`], but a constant is not copied.
    pub(super) fn into_value(self, row: usize) -> Value {
        match self {
            Self::Constant(value) => value,
            _ => self.get(row),
        }
    }

    /// How many codes there are, if they count up from zero.
    pub fn dense_codes(&self) -> Option<usize> {
        match self {
            Self::Constant(_) => Some(1),
            Self::Column(column) => Some(column.codes()),
            Self::Truth(_) => Some(2),
            Self::Level(_) => Some(Level::ALL.len() + 1),
            _ => None,
        }
    }

    /// `convert` of the value of each code, if the codes are dense.
    pub fn by_code<T>(&self, convert: impl Fn(Value) -> T) -> Option<Vec<T>> {
        let codes = 0..self.dense_codes()? as i64;
        Some(codes.map(|code| convert(self.value(code))).collect())
    }

    pub fn code_bytes(&self) -> Option<CodeBytes<'_>> {
        match self {
            Self::Column(column) => {
                let (bytes, least) = column.code_bytes()?;
                Some(CodeBytes { bytes, mask: u8::MAX, least })
            }
            Self::Level(index) => {
                let (bytes, mask) = index.level_bytes();
                Some(CodeBytes { bytes, mask, least: 0 })
            }
            _ => None,
        }
    }

    /// `convert` of the value in each of the batch's `rows`.
    pub(super) fn map(&self, rows: usize, convert: impl Fn(Value) -> Value) -> Self {
        Self::List((0..rows).map(|row| convert(self.get(row))).collect())
    }

    /// The `candidates` whose value passes `test`.
    pub(super) fn select(&self, candidates: &Bits, test: impl Fn(&Value) -> bool) -> Bits {
        let Some(passes_by_code) = self.by_code(|value| test(&value)) else {
            return candidates.filter(|row| test(&self.get(row)));
        };
        let Some(codes) = self.code_bytes() else {
            return candidates.filter(|row| passes_by_code[self.code(row) as usize]);
        };
        let passes_by_byte = std::array::from_fn(|byte| {
            let code = codes.code(byte as u8);
            passes_by_code.get(code as usize) == Some(&true)
        });
        candidates.filter_bytes(codes.bytes, &passes_by_byte)
    }

    pub fn into_numbers(self) -> Numbers<'a> {
        Numbers { by_code: self.by_code(|value| value.to_number()), values: self }
    }
}

/// Values that are read as amounts. Each distinct text is parsed once.
pub struct Numbers<'a> {
    values: Values<'a>,
    by_code: Option<Vec<Option<f64>>>,
}

impl Numbers<'_> {
    #[inline(always)]
    pub fn get(&self, row: usize) -> Option<f64> {
        match (&self.by_code, &self.values) {
            (Some(numbers), values) => numbers[values.code(row) as usize],
            (None, Values::Duration(index)) => index.duration(row).map(Duration::as_millis_f64),
            (None, values) => values.get(row).to_number(),
        }
    }

    /// Whether the row has any value, be it a number or not.
    pub fn has_value(&self, row: usize) -> bool {
        !self.values.get(row).is_null()
    }
}

/// The bits of the start of the row's bin.
fn bin_code(numbers: &Numbers, bins: Bins, row: usize) -> i64 {
    let Some(number) = numbers.get(row) else { return ABSENT };
    // Adding zero turns -0 into 0, whose bits would otherwise be those of `ABSENT`.
    let start = bins.start(number) + 0.0;
    start.to_bits() as i64
}
