//! A small filter that lets a search skip a block without reading it.
//!
//! It is a Bloom filter of the block's six-byte runs, whatever their letter case. Ids would fill it
//! with runs that hold only hex digits, so of those it keeps one in eight, chosen by their hash: a
//! long id still has a few.

use super::Weigh;

const GRAM: usize = 6;
/// A filter starts at a sixteenth of the text's size, and is halved while less than this share of
/// its bits is set.
const BYTES_PER_BIT: usize = 2;
const SPARSE: f64 = 0.12;

/// So that a filter can be halved five times.
const WORD_MULTIPLE: usize = 32;

const GRAM_MASK: u64 = (1 << (8 * GRAM)) - 1;
/// Setting this bit makes an ASCII letter lower case.
const LOWER_CASE_BIT: u8 = 0x20;
/// 2^64 divided by the golden ratio. Multiplying by it mixes every byte into the high bits.
const HASH_FACTOR: u64 = 0x9E37_79B9_7F4A_7C15;

pub struct Grams {
    words: Box<[u64]>,
}

/// Calls `each` with the hash of every run in `text` that the filter keeps.
#[inline(always)]
fn hashes(text: &[u8], mut each: impl FnMut(u64)) {
    let mut window = 0_u64;
    let mut hex_run = 0;
    for (at, byte) in text.iter().enumerate() {
        window = (window << 8 | u64::from(byte | LOWER_CASE_BIT)) & GRAM_MASK;
        hex_run = if byte.is_ascii_hexdigit() { hex_run + 1 } else { 0 };
        let hash = window.wrapping_mul(HASH_FACTOR);
        if at + 1 >= GRAM && (hex_run < GRAM || is_one_in_eight(hash)) {
            each(hash);
        }
    }
}

// From the top down, a hash has 20 bits for its word, 6 for each of its two bits in that word, and
// 3 that say whether a run of hex digits is kept.

/// The word that a hash belongs to, and the two bits that it sets there.
#[inline(always)]
fn place(hash: u64, words: usize) -> (usize, u64) {
    // Scaling, unlike a remainder, keeps the place right when pairs of words are merged.
    let word = ((hash >> 44) * words as u64) >> 20;
    let first_bit = hash >> 38 & 63;
    let second_bit = hash >> 32 & 63;
    (word as usize, 1 << first_bit | 1 << second_bit)
}

#[inline(always)]
fn is_one_in_eight(hash: u64) -> bool {
    hash >> 29 & 7 == 0
}

fn is_sparse(words: &[u64]) -> bool {
    let set_bits: u32 = words.iter().map(|word| word.count_ones()).sum();
    f64::from(set_bits) < SPARSE * 64.0 * words.len() as f64
}

impl Grams {
    pub fn of(text: &str) -> Self {
        let mut words =
            vec![0_u64; (text.len() / BYTES_PER_BIT / 64 + 1).next_multiple_of(WORD_MULTIPLE)];
        hashes(text.as_bytes(), |hash| {
            let (word, bits) = place(hash, words.len());
            words[word] |= bits;
        });
        while words.len().is_multiple_of(2) && is_sparse(&words) {
            words = words.chunks(2).map(|pair| pair[0] | pair[1]).collect();
        }
        Self { words: words.into() }
    }

    /// False only if no part of the text equals the ASCII `word` in any letter case.
    pub fn may_contain(&self, word: &[u8]) -> bool {
        let mut possible = true;
        hashes(word, |hash| {
            let (word, bits) = place(hash, self.words.len());
            possible &= self.words[word] & bits == bits;
        });
        possible
    }
}

impl Weigh for Grams {
    fn bytes(&self) -> usize {
        size_of_val(&*self.words)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn no_part_of_the_text_is_ever_denied(text in "[ -~]{0,40}[0-9a-fA-F]{0,40}[ -~]{1,40}", start in 0..40_usize, length in 0..40_usize) {
            let part: String = text.chars().skip(start).take(length).collect();
            prop_assert!(Grams::of(&text).may_contain(part.to_ascii_uppercase().as_bytes()));
        }
    }

    #[test]
    fn an_absent_word_is_denied() {
        assert!(!Grams::of(&"the oven is lit\n".repeat(500)).may_contain(b"quarantined"));
    }
}
