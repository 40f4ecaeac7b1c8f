//! Cutting a stream of text into pieces that each hold whole records.

use super::bytes::TextBytes;
use super::paths::SourceFile;
use super::{MAX_RECORD_BYTES, lines, too_long};
use rdd_core::data::cancellation;
use rdd_core::errors::{Error, Result};
use rdd_core::message;

/// Knows where one format's records end.
pub trait Cutter: Send {
    /// Where the last whole record of `bytes` ends. Those before `fresh` were seen by earlier calls, and what lies
    /// before a cut is never shown again.
    fn cut(&mut self, bytes: &[u8], fresh: usize) -> Option<usize>;

    fn too_long(&self, place: &str) -> Error {
        too_long(place, message!("this line"))
    }
}

pub struct AtLines;

impl Cutter for AtLines {
    fn cut(&mut self, bytes: &[u8], fresh: usize) -> Option<usize> {
        let from = fresh.saturating_sub(1);
        Some(from + lines::last_start(&bytes[from..])?)
    }
}

pub struct Piece {
    pub bytes: Vec<u8>,
    /// The number of its first line.
    pub line: u64,
    /// The last piece is whatever follows the last cut, which may be nothing.
    pub is_last: bool,
}

/// A text that is being read from start to end.
pub struct Stream<'a> {
    pub file: &'a SourceFile,
    source: TextBytes,
    /// Read, and not yet handed over.
    pub pending: Vec<u8>,
    /// The number of the first pending line.
    pub line: u64,
    /// How many bytes have been handed over.
    pub taken: u64,
    pub ended: bool,
}

impl<'a> Stream<'a> {
    pub fn new(file: &'a SourceFile, source: TextBytes, line: u64) -> Stream<'a> {
        Stream { file, source, pending: Vec::new(), line, taken: 0, ended: false }
    }

    /// Adds to the pending bytes, or finds the end.
    pub fn read_more(&mut self) -> Result<()> {
        cancellation::check()?;
        self.ended = !self.source.append(&mut self.pending).map_err(|cause| self.file.failure(cause))?;
        Ok(())
    }

    /// Whether there is a pending byte at this index, once enough has been read.
    pub fn has(&mut self, index: usize) -> Result<bool> {
        while index >= self.pending.len() && !self.ended {
            self.read_more()?;
        }
        Ok(index < self.pending.len())
    }

    /// Reads until this many lines are pending, or all there are, and gives their length.
    pub fn lines(&mut self, count: usize) -> Result<usize> {
        let (mut end, mut found) = (0, 0);
        while found < count && self.has(end)? {
            if end > MAX_RECORD_BYTES {
                return Err(too_long(&self.place(), message!("this row")));
            }
            end = match memchr::memchr2(b'\n', b'\r', &self.pending[end..]).map(|at| end + at) {
                None => self.pending.len(),
                Some(at) => {
                    found += 1;
                    if self.pending[at] == b'\r' && self.has(at + 1)? {
                        lines::after_end(&self.pending, at)
                    } else {
                        at + 1
                    }
                }
            };
        }
        Ok(end)
    }

    /// Hands over the first pending bytes.
    pub fn take(&mut self, count: usize) -> Piece {
        let rest = self.pending.split_off(count);
        let (bytes, line) = (std::mem::replace(&mut self.pending, rest), self.line);
        self.taken += count as u64;
        self.line += lines::count_ends(&bytes);
        Piece { bytes, line, is_last: self.ended && self.pending.is_empty() }
    }

    pub fn place(&self) -> String {
        format!("{}:{}", self.file.name, self.line)
    }

    pub fn pieces(mut self, mut cutter: impl Cutter) -> impl Iterator<Item = Result<Piece>> + Send {
        let (mut seen, mut done) = (0, false);
        std::iter::from_fn(move || {
            let piece = (!done).then(|| self.next_piece(&mut cutter, seen))?;
            (seen, done) = (self.pending.len(), piece.as_ref().map_or(true, |piece| piece.is_last));
            Some(piece)
        })
    }

    fn next_piece(&mut self, cutter: &mut impl Cutter, mut seen: usize) -> Result<Piece> {
        loop {
            if self.ended {
                return Ok(self.take(self.pending.len()));
            }
            if let Some(end) = (seen < self.pending.len()).then(|| cutter.cut(&self.pending, seen)).flatten() {
                return Ok(self.take(end));
            }
            seen = self.pending.len();
            if seen > MAX_RECORD_BYTES {
                return Err(cutter.too_long(&self.place()));
            }
            self.read_more()?;
        }
    }
}
