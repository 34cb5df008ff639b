//! Reading gzip, with a checksum that keeps up.
//!
//! WebAssembly has no carry-less product, so flate2's own reader spends a third of its time on the CRC.

use std::cell::Cell;
use std::io::{self, BufRead, Read};

use flate2::bufread::DeflateDecoder;
use wide::u8x16;

use crate::engine::base::scan::LANES;

/// Flags that announce the optional parts of a header.
const HEADER_CRC: u8 = 1 << 1;
const EXTRA: u8 = 1 << 2;
const NAME: u8 = 1 << 3;
const COMMENT: u8 = 1 << 4;

/// One member, or several end to end.
pub struct Gzip<R> {
    inflater: DeflateDecoder<R>,
    /// The CRC and the length so far, once a member has begun.
    member: Option<(u32, u32)>,
    scratch: Vec<u8x16>,
}

impl<R: BufRead> Gzip<R> {
    pub fn new(input: R) -> Self {
        Self { inflater: DeflateDecoder::new(input), member: None, scratch: Vec::new() }
    }
}

impl<R: BufRead> Read for Gzip<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while !out.is_empty() {
            let Some((crc, length)) = self.member else {
                if !skip_padding(self.inflater.get_mut())? {
                    break;
                }
                skip_header(self.inflater.get_mut())?;
                self.member = Some((0, 0));
                continue;
            };
            if let read @ 1.. = self.inflater.read(out)? {
                self.member = Some((
                    crc32(crc, &out[..read], &mut self.scratch),
                    length.wrapping_add(read as u32),
                ));
                return Ok(read);
            }
            let mut number = || bytes(self.inflater.get_mut()).map(u32::from_le_bytes);
            if (number()?, number()?) != (crc, length) {
                return Err(io::Error::other("its gzip checksum does not match"));
            }
            self.inflater.reset_data();
            self.member = None;
        }
        Ok(0)
    }
}

fn bytes<const N: usize>(input: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes).map(|()| bytes)
}

/// Skips the zeros with which `dd` and `tar` fill their last block, and tells whether anything follows.
fn skip_padding(input: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let buffered = input.fill_buf()?;
        match buffered.iter().take_while(|byte| **byte == 0).count() {
            0 => return Ok(!buffered.is_empty()),
            zeros => input.consume(zeros),
        }
    }
}

fn skip_header(input: &mut impl BufRead) -> io::Result<()> {
    let [0x1F, 0x8B, 8, flags @ ..0x20, ..] = bytes::<10>(input)? else {
        return Err(io::Error::other("invalid gzip header"));
    };
    if flags & EXTRA != 0 {
        let length = u16::from_le_bytes(bytes(input)?);
        io::copy(&mut input.take(length.into()), &mut io::sink())?;
    }
    for _ in 0..(flags & (NAME | COMMENT)).count_ones() {
        input.skip_until(0)?;
    }
    if flags & HEADER_CRC != 0 {
        bytes::<2>(input)?;
    }
    Ok(())
}

/// The CRC of `bytes` after text whose CRC is `before`.
///
/// x³⁰⁰ + x¹⁵⁵ + x¹¹⁷ + x⁸⁹ + 1 is a multiple of the CRC's polynomial, and so is the same in x¹²⁸. Dividing by that takes
/// four XORs for each vector and keeps the CRC, which is then needed only of the remainder.
fn crc32(before: u32, bytes: &[u8], scratch: &mut Vec<u8x16>) -> u32 {
    const DEGREE: usize = 300;
    let plainly = |before, parts: &[&[u8]]| {
        let mut hasher = crc32fast::Hasher::new_with_initial(before);
        parts.iter().for_each(|part| hasher.update(part));
        hasher.finalize()
    };
    let (vectors, odd) = bytes.as_chunks::<LANES>();
    let Some(([first, divided @ ..], last)) = vectors.split_last_chunk::<DEGREE>() else {
        return plainly(before, &[bytes]);
    };
    // The quotient, with zeros on both sides.
    scratch.resize(DEGREE + vectors.len(), u8x16::ZERO);
    scratch[vectors.len()..].fill(u8x16::ZERO);
    scratch[DEGREE] =
        u8x16::from_array(*first) ^ u8x16::from_array(u128::from(!before).to_le_bytes());
    let mut windows = Cell::from_mut(&mut scratch[1..]).as_slice_of_cells().windows(DEGREE + 1);
    let reduced = |vector: &[u8; LANES], earlier: &[Cell<u8x16>]| {
        u8x16::from_array(*vector)
            ^ earlier[0].get()
            ^ earlier[89].get()
            ^ earlier[117].get()
            ^ earlier[155].get()
    };
    divided
        .iter()
        .zip(&mut windows)
        .for_each(|(vector, window)| window[DEGREE].set(reduced(vector, window)));
    let remainder: Vec<_> = last
        .iter()
        .zip(windows)
        .map(|(vector, window)| reduced(vector, window).to_array())
        .collect();
    plainly(!0, &[remainder.as_flattened(), odd])
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::{Compression, GzBuilder};
    use proptest::prelude::*;

    use super::*;

    fn member(builder: GzBuilder, text: &str) -> Vec<u8> {
        let mut writer = builder.write(Vec::new(), Compression::fast());
        writer.write_all(text.as_bytes()).unwrap();
        writer.finish().unwrap()
    }

    fn read(packed: &[u8]) -> io::Result<String> {
        io::read_to_string(Gzip::new(packed))
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(32))]

        #[test]
        fn the_crc_is_the_usual_one(parts in prop::collection::vec(prop::collection::vec(any::<u8>(), 0..20_000), 1..4)) {
            let mut scratch = Vec::new();
            let crc = parts.iter().fold(0, |crc, part| crc32(crc, part, &mut scratch));
            prop_assert_eq!(crc, crc32fast::hash(&parts.concat()));
        }
    }

    #[test]
    fn members_join_whatever_their_headers_hold() {
        let full = GzBuilder::new().extra([0, 1, 0]).filename("oven.log").comment("hot");
        let mut checked = member(GzBuilder::new(), "c");
        checked[3] |= HEADER_CRC;
        checked.splice(10..10, [0, 0]);
        assert_eq!(
            read(&[member(full, "a"), member(GzBuilder::new(), ""), checked].concat()).unwrap(),
            "ac"
        );
    }

    #[test]
    fn zeros_after_a_member_are_padding_and_other_bytes_are_an_error() {
        let padded = [member(GzBuilder::new(), "a"), vec![0; 700]].concat();
        assert_eq!(read(&padded.repeat(2)).unwrap(), "aa");
        assert_eq!(
            read(&[&padded[..], b"the oven is lit"].concat()).unwrap_err().to_string(),
            "invalid gzip header"
        );
    }

    #[test]
    fn any_cut_and_a_wrong_checksum_are_errors() {
        let mut packed =
            member(GzBuilder::new().extra([1, 2]).filename("oven.log"), "the oven is lit\n");
        (1..packed.len()).for_each(|end| assert!(read(&packed[..end]).is_err(), "{end}"));
        let crc = packed.len() - 8;
        packed[crc] ^= 1;
        assert_eq!(read(&packed).unwrap_err().to_string(), "its gzip checksum does not match");
    }
}
