//! One field of a block's records: its distinct values, and a code for each record.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::{Packed, Weigh};
use crate::engine::base::value::{Raw, Spelling, Value};

/// A field with so many values may have another in each record. Making room for that at once spares
/// hashing them all again and again.
const MANY_VALUES: u32 = 500;

/// Values as they were written, end to end. Code 0 is no value; the first value has code 1.
#[derive(Default)]
struct Dictionary {
    text: String,
    ends: Vec<u32>,
    spellings: Vec<Spelling>,
}

impl Dictionary {
    #[inline(always)]
    fn raw(&self, code: usize) -> Option<Raw<'_>> {
        let at = code.checked_sub(1)?;
        let start = if at == 0 { 0 } else { self.ends[at - 1] };
        Some(Raw {
            spelling: self.spellings[at],
            text: &self.text[start as usize..self.ends[at] as usize],
        })
    }
}

pub struct Column {
    dictionary: Dictionary,
    codes: Packed,
}

impl Column {
    #[inline(always)]
    pub fn code(&self, at: usize) -> usize {
        self.codes.get(at) as usize
    }

    pub fn code_bytes(&self) -> Option<(&[u8], i64)> {
        self.codes.as_bytes()
    }

    /// How many codes there are, with that for no value.
    pub fn codes(&self) -> usize {
        self.dictionary.ends.len() + 1
    }

    pub fn raw(&self, code: usize) -> Option<Raw<'_>> {
        self.dictionary.raw(code)
    }

    pub fn value(&self, code: usize) -> Value {
        self.raw(code).map_or(Value::Null, Raw::to_value)
    }
}

impl Weigh for Column {
    fn bytes(&self) -> usize {
        let Dictionary { text, ends, spellings } = &self.dictionary;
        text.len() + size_of_val(&ends[..]) + size_of_val(&spellings[..]) + self.codes.bytes()
    }
}

pub struct ColumnBuilder {
    dictionary: Dictionary,
    known: HashTable<u32>,
    codes: Vec<i64>,
}

impl ColumnBuilder {
    /// Every record starts without a value.
    pub fn new(records: usize) -> Self {
        Self { dictionary: Dictionary::default(), known: HashTable::new(), codes: vec![0; records] }
    }

    #[inline]
    pub fn set(&mut self, at: usize, raw: Raw) {
        self.codes[at] = i64::from(self.intern(raw));
    }

    pub fn set_code(&mut self, at: usize, code: u32) {
        self.codes[at] = i64::from(code);
    }

    #[inline]
    pub fn intern(&mut self, raw: Raw) -> u32 {
        let Self { dictionary, known, codes } = self;
        let hash = FxBuildHasher.hash_one(raw.text);
        if let Some(code) = known.find(hash, |code| dictionary.raw(*code as usize) == Some(raw)) {
            return *code;
        }
        dictionary.text.push_str(raw.text);
        dictionary.ends.push(dictionary.text.len() as u32);
        dictionary.spellings.push(raw.spelling);
        let code = dictionary.ends.len() as u32;
        let hash_of = |code: &u32| {
            FxBuildHasher.hash_one(dictionary.raw(*code as usize).map_or("", |raw| raw.text))
        };
        if code == MANY_VALUES {
            known.reserve(codes.len(), hash_of);
        }
        known.insert_unique(hash, code, hash_of);
        code
    }

    pub fn finish(self) -> Column {
        let Self { mut dictionary, codes, .. } = self;
        dictionary.text.shrink_to_fit();
        dictionary.ends.shrink_to_fit();
        dictionary.spellings.shrink_to_fit();
        Column { dictionary, codes: Packed::new(&codes) }
    }
}
