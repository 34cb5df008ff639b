//! A set of a block's records.

#[derive(Clone, Debug, PartialEq)]
pub struct Bits {
    words: Vec<u64>,
}

impl Bits {
    pub fn none(length: usize) -> Self {
        Self { words: vec![0; length.div_ceil(64)] }
    }

    pub fn all(length: usize) -> Self {
        let mut words = vec![u64::MAX; length / 64];
        words.extend((!length.is_multiple_of(64)).then(|| (1 << (length % 64)) - 1));
        Self { words }
    }

    #[inline(always)]
    pub fn insert(&mut self, at: usize) {
        self.words[at / 64] |= 1 << (at % 64);
    }

    pub fn is_empty(&self) -> bool {
        self.words.iter().all(|word| *word == 0)
    }

    pub fn count(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    #[inline(always)]
    pub fn iter(&self) -> Members<'_> {
        Members { words: &self.words, word: self.words.first().copied().unwrap_or(0), at: 0 }
    }

    /// The members that pass `test`.
    #[inline(always)]
    pub fn filter(&self, mut test: impl FnMut(usize) -> bool) -> Self {
        let mut words = self.words.clone();
        for (at, word) in words.iter_mut().enumerate() {
            let mut left = *word;
            while left != 0 {
                let bit = left.trailing_zeros();
                *word ^= u64::from(!test(at * 64 + bit as usize)) << bit;
                left &= left - 1;
            }
        }
        Self { words }
    }

    pub fn and(&self, other: &Self) -> Self {
        Self { words: self.words.iter().zip(&other.words).map(|(a, b)| a & b).collect() }
    }

    pub fn without(&self, other: &Self) -> Self {
        Self { words: self.words.iter().zip(&other.words).map(|(a, b)| a & !b).collect() }
    }
}

impl super::Weigh for Bits {
    fn bytes(&self) -> usize {
        self.words.len() * 8
    }
}

pub struct Members<'a> {
    words: &'a [u64],
    word: u64,
    at: usize,
}

impl Iterator for Members<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.word == 0 {
            self.at += 1;
            self.word = *self.words.get(self.at)?;
        }
        let bit = self.word.trailing_zeros() as usize;
        self.word &= self.word - 1;
        Some(self.at * 64 + bit)
    }
}
