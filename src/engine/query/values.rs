//! A field's values across a block, as codes.

use std::rc::Rc;

use super::Field;
use super::bins::{bin, bucket};
use crate::engine::base::level::Level;
use crate::engine::base::time::{Duration, Instant};
use crate::engine::base::value::Value;
use crate::engine::index::{Attempt, Block, Column};

impl Field {
    /// The values of a field that needs no text.
    pub(super) fn indexed<'b>(&self, block: &'b Block<'b>) -> Option<Values<'b>> {
        let kind = match self {
            Self::Source => Kind::Source,
            Self::Record => Kind::Record,
            Self::Line => Kind::Line,
            Self::Time => Kind::Time,
            Self::Level => Kind::Level,
            Self::Duration => Kind::Duration,
            Self::Bucket(inner, step) if **inner == Self::Time => Kind::Bucket(*step),
            _ => return None,
        };
        Some(Values { block, kind })
    }

    /// The field's values for the whole block. A field that is in the text becomes a column on its first use.
    pub fn values<'b>(&self, block: &'b Block<'b>) -> Attempt<Values<'b>> {
        if let Some(values) = self.indexed(block) {
            return Ok(values);
        }
        let kind = match self {
            Self::Bin(inner, width) => {
                let inner = inner.values(block)?;
                Kind::Bin(inner.numbers(), Box::new(inner), *width)
            }
            _ => Kind::Column(self.column(block)?),
        };
        Ok(Values { block, kind })
    }
}

/// One field across one block. Records with equal codes have equal values.
pub struct Values<'b> {
    block: &'b Block<'b>,
    kind: Kind<'b>,
}

enum Kind<'b> {
    Source,
    Record,
    Line,
    Time,
    Level,
    Duration,
    Bucket(Duration),
    Bin(Option<Vec<Option<f64>>>, Box<Values<'b>>, Option<u64>),
    Column(Rc<Column>),
}

impl Values<'_> {
    const ABSENT: i64 = i64::MIN;

    #[inline(always)]
    pub fn code(&self, at: usize) -> i64 {
        let index = self.block.index;
        match &self.kind {
            Kind::Column(column) => column.code(at) as i64,
            Kind::Level => i64::from(index.level_code(at)),
            Kind::Duration => index.duration(at).map_or(Self::ABSENT, Duration::as_nanos),
            Kind::Time => index.time(at).map_or(Self::ABSENT, Instant::as_nanos),
            Kind::Bucket(step) => {
                index.time(at).map_or(Self::ABSENT, |time| bucket(time, *step).as_nanos())
            }
            Kind::Source => 0,
            Kind::Record => self.block.number(at) as i64,
            Kind::Line => self.block.line(at) as i64,
            Kind::Bin(numbers, inner, width) => inner.binned(at, numbers.as_deref(), *width),
        }
    }

    fn binned(&self, at: usize, numbers: Option<&[Option<f64>]>, width: Option<u64>) -> i64 {
        self.number(at, numbers)
            .map_or(Self::ABSENT, |number| (bin(number, width) + 0.0).to_bits() as i64)
    }

    /// Where one byte for each record tells its code: those bytes, and the code that each stands for.
    pub fn bytes(&self) -> Option<(&[u8], impl Fn(usize) -> i64)> {
        let (bytes, mask, least) = match &self.kind {
            Kind::Column(column) => {
                column.code_bytes().map(|(bytes, least)| (bytes, u8::MAX, least))?
            }
            Kind::Level => {
                Some(self.block.index.level_bytes()).map(|(bytes, mask)| (bytes, mask, 0))?
            }
            _ => return None,
        };
        Some((bytes, move |byte| least + i64::from(byte as u8 & mask)))
    }

    /// How many codes there are, if they count up from zero.
    pub fn dense_codes(&self) -> Option<usize> {
        match &self.kind {
            Kind::Column(column) => Some(column.codes()),
            Kind::Level => Some(Level::ALL.len() + 1),
            Kind::Source => Some(1),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn value(&self, code: i64) -> Value {
        match &self.kind {
            _ if code == Self::ABSENT => Value::Null,
            Kind::Duration => Value::Number(Duration::nanos(code).as_millis_f64()),
            Kind::Time | Kind::Bucket(_) => Value::Time(Instant::from_nanos(code)),
            Kind::Record | Kind::Line => Value::Number(code as f64),
            Kind::Bin(..) => Value::Number(f64::from_bits(code as u64)),
            Kind::Column(column) => column.value(code as usize),
            Kind::Level => {
                Level::from_code(code as u8).map_or(Value::Null, |level| level.name().into())
            }
            Kind::Source => (*self.block.place.source_name).into(),
        }
    }

    pub fn is_present(&self, at: usize) -> bool {
        !self.value(self.code(at)).is_null()
    }

    /// `f` of the value of each code, if codes are dense. Working per distinct value is what makes a column fast.
    pub fn by_code<T>(&self, f: impl Fn(Value) -> T) -> Option<Vec<T>> {
        Some((0..self.dense_codes()?).map(|code| f(self.value(code as i64))).collect())
    }

    pub fn numbers(&self) -> Option<Vec<Option<f64>>> {
        self.by_code(|value| value.to_number())
    }

    /// `numbers` is what [`Self::numbers`] gave.
    #[inline(always)]
    pub fn number(&self, at: usize, numbers: Option<&[Option<f64>]>) -> Option<f64> {
        match (numbers, &self.kind) {
            (Some(numbers), _) => numbers[self.code(at) as usize],
            (None, Kind::Duration) => self.block.index.duration(at).map(Duration::as_millis_f64),
            (None, _) => self.value(self.code(at)).to_number(),
        }
    }
}
