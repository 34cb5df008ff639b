//! Small readers that the stages of opening share.

use std::cell::Cell;
use std::fmt;
use std::io::{self, Read, Seek};

use crate::engine::base::units::format_bytes;

/// How much is read at once. Each read costs a decompressor a copy of its window, and a browser a
/// call into JavaScript.
pub const READ_BYTES: usize = 256 << 10;

pub trait ReadSeek: Read + Seek {}

impl<T: Read + Seek> ReadSeek for T {}

/// The error with which a stream ends that was read to its end, but not whole. It is a warning for
/// the user.
#[derive(Debug)]
pub struct Gaps(pub String);

impl fmt::Display for Gaps {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Gaps {}

/// A stream whose first bytes can be looked at before it is read.
pub struct Peekable<R> {
    inner: R,
    ahead: Vec<u8>,
    /// How much of `ahead` has been handed on.
    used: usize,
    /// An error that was met while looking ahead. It is given once the bytes before it have been
    /// read.
    error: Option<io::Error>,
}

impl<R: Read> Peekable<R> {
    pub fn new(inner: R) -> Self {
        Self { inner, ahead: Vec::new(), used: 0, error: None }
    }

    /// The next `length` bytes, or all that are left.
    pub fn peek(&mut self, length: usize) -> &[u8] {
        self.ahead.drain(..std::mem::take(&mut self.used));
        if self.error.is_none() && self.ahead.len() < length {
            let missing = length - self.ahead.len();
            self.ahead.reserve(missing);
            self.error =
                self.inner.by_ref().take(missing as u64).read_to_end(&mut self.ahead).err();
        }
        &self.ahead[..length.min(self.ahead.len())]
    }

    pub fn skip(&mut self, length: usize) {
        self.used += length;
    }

    pub fn take_error(&mut self) -> Option<io::Error> {
        self.error.take()
    }
}

impl<R: Read> Read for Peekable<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let length = (&self.ahead[self.used..]).read(out)?;
        self.used += length;
        if length > 0 {
            return Ok(length);
        }
        match self.error.take() {
            Some(error) => Err(error),
            None => self.inner.read(out),
        }
    }
}

/// Adds what is read to `count`, and fails once that passes `limit`.
pub struct CountingReader<'c, R> {
    pub inner: R,
    pub count: &'c Cell<u64>,
    pub limit: u64,
}

impl<R> CountingReader<'_, R> {
    pub fn check_limit(&self) -> io::Result<()> {
        if self.count.get() <= self.limit {
            return Ok(());
        }
        let limit = format_bytes(self.limit);
        let message = format!(
            "it unpacks to more than {limit}, the limit for an input of this size. \
             If it is real, unpack it first"
        );
        Err(io::Error::new(io::ErrorKind::QuotaExceeded, message))
    }
}

impl<R: Read> Read for CountingReader<'_, R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.check_limit()?;
        let length = self.inner.read(out)?;
        self.count.set(self.count.get() + length as u64);
        Ok(length)
    }
}

/// Fails where a stream that promised `left` bytes ends early.
pub struct ExactReader<R> {
    pub inner: R,
    pub left: u64,
}

impl<R: Read> Read for ExactReader<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let length = self.inner.read(out)?;
        self.left = self.left.saturating_sub(length as u64);
        if length == 0 && self.left > 0 && !out.is_empty() {
            Err(io::ErrorKind::UnexpectedEof.into())
        } else {
            Ok(length)
        }
    }
}
