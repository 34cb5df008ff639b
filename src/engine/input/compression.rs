//! Compressed streams, recognised by their first bytes.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::GzDecoder;
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

use super::stream::READ_BYTES;
use crate::engine::base::units::format_bytes;

/// An xz header may ask for any amount of memory. The largest preset needs about 65 MiB.
const XZ_MEMORY_KIB: u32 = 512 << 10;

#[derive(Clone, Copy)]
pub enum Compression {
    Gzip,
    Zstd,
    Xz,
    Bzip2,
}

impl Compression {
    pub fn detect(start: &[u8]) -> Option<Self> {
        match start {
            [0x1F, 0x8B, ..] => Some(Self::Gzip),
            [0x28, 0xB5, 0x2F, 0xFD, ..] => Some(Self::Zstd),
            // A frame that is to be skipped, with which pzstd begins its files.
            [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => Some(Self::Zstd),
            [0xFD, b'7', b'z', b'X', b'Z', 0, ..] => Some(Self::Xz),
            // Text could start with "BZh1" too, so the mark of a block or of the end must follow.
            [b'B', b'Z', b'h', b'1'..=b'9', 0x31 | 0x17, 0x41 | 0x72, ..] => Some(Self::Bzip2),
            _ => None,
        }
    }

    /// Each of these reads on through streams that were joined end to end.
    #[inline(never)]
    pub fn decoder<'a>(self, input: impl Read + 'a) -> Box<dyn Read + 'a> {
        let input = BufReader::with_capacity(READ_BYTES, input);
        match self {
            Self::Gzip => Box::new(GzipStreams::new(input)),
            Self::Zstd => Box::new(ZstdFrames { input, decoder: FrameDecoder::new() }),
            Self::Xz => Box::new(lzma_rust2::XzReader::new_mem_limit(input, true, XZ_MEMORY_KIB)),
            Self::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(input)),
        }
    }
}

/// `dd` and `tar` fill their last block with zeros, which flate2's `MultiGzDecoder` calls damage.
struct GzipStreams<R> {
    /// `None` after the last stream.
    current: Option<GzDecoder<R>>,
}

impl<R: BufRead> GzipStreams<R> {
    fn new(input: R) -> Self {
        Self { current: Some(GzDecoder::new(input)) }
    }
}

impl<R: BufRead> Read for GzipStreams<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while let Some(decoder) = &mut self.current {
            let length = decoder.read(out)?;
            if length > 0 || out.is_empty() {
                return Ok(length);
            }
            let input = decoder.get_mut();
            skip_zeros(input)?;
            if input.fill_buf()?.is_empty() {
                self.current = None;
            } else {
                self.current = self.current.take().map(|ended| GzDecoder::new(ended.into_inner()));
            }
        }
        Ok(0)
    }
}

fn skip_zeros(input: &mut impl BufRead) -> io::Result<()> {
    loop {
        let zeros = input.fill_buf()?.iter().take_while(|byte| **byte == 0).count();
        if zeros == 0 {
            return Ok(());
        }
        input.consume(zeros);
    }
}

/// ruzstd's own reader stops after one frame.
struct ZstdFrames<R> {
    input: R,
    decoder: FrameDecoder,
}

impl<R: BufRead> ZstdFrames<R> {
    fn start_frame(&mut self) -> io::Result<()> {
        match self.decoder.reset(&mut self.input) {
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                length,
                ..
            })) => {
                let mut skipped = self.input.by_ref().take(u64::from(length));
                io::copy(&mut skipped, &mut io::sink())?;
                Ok(())
            }
            Err(FrameDecoderError::WindowSizeTooBig { requested, max }) => {
                let needed = format_bytes(requested);
                let most = format_bytes(max);
                let cause = format!(
                    "it was compressed with `zstd --long` and a window of {needed}, and logfall \
                     unpacks windows of up to {most}. Unpack it with `zstd -d --long=31`"
                );
                Err(io::Error::new(io::ErrorKind::Unsupported, cause))
            }
            outcome => outcome.map_err(io::Error::other),
        }
    }
}

impl<R: BufRead> Read for ZstdFrames<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.decoder.can_collect() == 0 {
            if !self.decoder.is_finished() {
                self.decoder
                    .decode_blocks(&mut self.input, BlockDecodingStrategy::UptoBlocks(1))
                    .map_err(io::Error::other)?;
            } else if self.input.fill_buf()?.is_empty() {
                return Ok(0);
            } else {
                self.start_frame()?;
            }
        }
        self.decoder.read(out)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn gzip(text: &str) -> Vec<u8> {
        let mut writer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        writer.write_all(text.as_bytes()).unwrap();
        writer.finish().unwrap()
    }

    fn gunzip(packed: &[u8]) -> io::Result<String> {
        io::read_to_string(Compression::Gzip.decoder(packed))
    }

    #[test]
    fn zeros_after_a_gzip_stream_are_padding_and_other_bytes_are_an_error() {
        let padded = [gzip("a"), gzip(""), vec![0; 700]].concat();
        assert_eq!(gunzip(&padded.repeat(2)).unwrap(), "aa");
        assert!(gunzip(&[&padded[..], b"the oven is lit"].concat()).is_err());
    }

    #[test]
    fn any_cut_and_a_wrong_checksum_are_errors() {
        let mut packed = gzip("the oven is lit\n");
        for end in 1..packed.len() {
            assert!(gunzip(&packed[..end]).is_err(), "{end}");
        }
        let checksum_at = packed.len() - 8;
        packed[checksum_at] ^= 1;
        assert!(gunzip(&packed).unwrap_err().to_string().contains("checksum"));
    }
}
