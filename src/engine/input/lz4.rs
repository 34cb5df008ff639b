//! Packing text as an LZ4 block, which lz4_flex unpacks.
//!
//! Its own packer compares four bytes at a time in WebAssembly, and took longer than inflating a gzip. Logs repeat long
//! phrases, so this one looks only for those, and follows them a vector at a time.

use crate::engine::base::scan::{LANES, load};

/// The shortest repeat that is looked for, and the shortest that the format can hold.
const SOUGHT: usize = 8;
const SHORTEST: usize = 4;
const TABLE_BITS: u32 = 13;
/// Places are tried this far apart. A repeat that began between two is followed back to its start.
const STRIDE: usize = 2;
/// A count this large goes on in further bytes.
const LONG: usize = 15;

/// The block, after the length of `text` as four bytes.
pub fn pack(text: &[u8]) -> Vec<u8> {
    let mut block = Block { bytes: vec![0; text.len() + text.len() / 255 + 4 * LANES], length: 4 };
    block.bytes[..4].copy_from_slice(&(text.len() as u32).to_le_bytes());
    // The format wants the last bytes as they are.
    let searched = &text[..text.len().saturating_sub(LANES)];
    // Repeats reach back less than 64 KiB, so the low bits of a position are enough.
    let mut seen = [0_u16; 1 << TABLE_BITS];
    let (mut packed, mut at) = (0, 0);
    while let Some(word) = word_at(searched, at) {
        let slot =
            &mut seen[(word.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - TABLE_BITS)) as usize];
        let distance = (at as u16).wrapping_sub(std::mem::replace(slot, at as u16));
        let back = usize::from(distance);
        if back == 0 || word_at(searched, at.wrapping_sub(back)) != Some(word) {
            at += STRIDE;
            continue;
        }
        let end = end_of_repeat(searched, at + SOUGHT, back);
        while at > packed.max(back) && text[at - 1] == text[at - 1 - back] {
            at -= 1;
        }
        block.literals(&text[packed..], at - packed, end - at - SHORTEST);
        block.repeat(distance, end - at - SHORTEST);
        (packed, at) = (end, end);
    }
    block.literals(&text[packed..], text.len() - packed, 0);
    block.bytes[..block.length].to_vec()
}

#[inline(always)]
fn word_at(text: &[u8], at: usize) -> Option<u64> {
    text.get(at..)?.first_chunk::<SOUGHT>().map(|word| u64::from_le_bytes(*word))
}

/// How far from `at` on the text is the same as `back` bytes earlier.
#[inline(always)]
fn end_of_repeat(text: &[u8], mut at: usize, back: usize) -> usize {
    while let (Some(here), Some(there)) = (load(text, at), load(text, at - back)) {
        match here.simd_eq(there).to_bitmask() {
            0xFFFF => at += LANES,
            alike => return at + alike.trailing_ones() as usize,
        }
    }
    at
}

struct Block {
    /// With room for the worst case, and for a copy that runs over.
    bytes: Vec<u8>,
    length: usize,
}

impl Block {
    #[inline(always)]
    fn push(&mut self, byte: u8) {
        self.bytes[self.length] = byte;
        self.length += 1;
    }

    #[inline(always)]
    fn rest_of_count(&mut self, count: usize) {
        let Some(mut rest) = count.checked_sub(LONG) else { return };
        while rest >= 255 {
            self.push(255);
            rest -= 255;
        }
        self.push(rest as u8);
    }

    /// The first `count` bytes of `text`, in a sequence whose repeat has the count `repeated`.
    #[inline(always)]
    fn literals(&mut self, text: &[u8], count: usize, repeated: usize) {
        self.push((count.min(LONG) << 4 | repeated.min(LONG)) as u8);
        self.rest_of_count(count);
        let room = &mut self.bytes[self.length..];
        // Copying a fixed length needs no call.
        match (text.first_chunk::<{ 2 * LANES }>(), room.first_chunk_mut()) {
            (Some(enough), Some(room)) if count <= enough.len() => *room = *enough,
            _ => room[..count].copy_from_slice(&text[..count]),
        }
        self.length += count;
    }

    #[inline(always)]
    fn repeat(&mut self, distance: u16, count: usize) {
        let [low, high] = distance.to_le_bytes();
        self.push(low);
        self.push(high);
        self.rest_of_count(count);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn unpacked(text: &[u8]) -> Vec<u8> {
        lz4_flex::decompress_size_prepended(&pack(text)).unwrap()
    }

    proptest! {
        #[test]
        fn text_comes_back(phrases in prop::collection::vec(prop::collection::vec(any::<u8>(), 0..600), 1..6), order: Vec<(u8, u8)>) {
            let phrase = |(which, skip): &(u8, u8)| phrases[usize::from(*which) % phrases.len()].iter().skip(usize::from(*skip));
            let text: Vec<u8> = order.iter().flat_map(phrase).copied().collect();
            prop_assert_eq!(unpacked(&text), text);
        }
    }

    #[test]
    fn repeats_shrink_and_noise_survives_at_any_distance() {
        let noise = |length: u64| {
            (0..length)
                .map(|at| xxhash_rust::xxh3::xxh3_64(&at.to_le_bytes()) as u8)
                .collect::<Vec<_>>()
        };
        for period in [1, 3, 17, 65_535, 65_536, 65_537, 300_000] {
            let text = noise(period).repeat(300_000 / period as usize);
            assert!(unpacked(&text) == text, "{period}");
        }
        assert!(pack(&noise(100).repeat(1000)).len() < 1000);
    }
}
