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
        if !length.is_multiple_of(64) {
            words.push((1 << (length % 64)) - 1);
        }
        Self { words }
    }

    #[inline(always)]
    pub fn insert(&mut self, at: usize) {
        self.words[at / 64] |= 1 << (at % 64);
    }

    #[inline(always)]
    pub fn contains(&self, at: usize) -> bool {
        self.words[at / 64] >> (at % 64) & 1 == 1
    }

    pub fn is_empty(&self) -> bool {
        self.words.iter().all(|word| *word == 0)
    }

    pub fn count(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    #[inline(always)]
    pub fn iter(&self) -> Positions<'_> {
        Positions { words: &self.words, word: self.words.first().copied().unwrap_or(0), at: 0 }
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

    /// The members whose byte passes. It looks at every record, and is still several times faster
    /// than [`Self::filter`].
    #[inline(never)]
    pub fn filter_bytes(&self, bytes: &[u8], passes: &[bool; 256]) -> Self {
        let bit = |eight: &[u8; 8], at: usize| u64::from(passes[usize::from(eight[at])]) << at;
        let mut words = self.words.clone();
        for (word, bytes) in words.iter_mut().zip(bytes.chunks(64)) {
            let (eights, rest) = bytes.as_chunks();
            let mut passing = 0;
            for byte in rest.iter().rev() {
                passing = passing << 1 | u64::from(passes[usize::from(*byte)]);
            }
            // Written out, because the page's build unrolls no loops.
            for eight in eights.iter().rev() {
                let low = bit(eight, 0) | bit(eight, 1) | bit(eight, 2) | bit(eight, 3);
                let high = bit(eight, 4) | bit(eight, 5) | bit(eight, 6) | bit(eight, 7);
                passing = passing << 8 | high | low;
            }
            *word &= passing;
        }
        Self { words }
    }

    /// How many members have each byte.
    #[inline(never)]
    pub fn count_bytes(&self, bytes: &[u8]) -> [u32; 256] {
        let mut counts = [0; 256];
        for at in self.iter() {
            counts[usize::from(bytes[at])] += 1;
        }
        counts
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

pub struct Positions<'a> {
    words: &'a [u64],
    word: u64,
    at: usize,
}

impl Iterator for Positions<'_> {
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
