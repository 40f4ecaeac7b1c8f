//! Where records start in a file that can be read from any offset.
//!
//! A line break may lie inside quotes, which in general can only be told by following them from a known record. But most
//! closing quotes are proof by themselves, so a short look is tried first.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;

use super::dialect::Dialect;
use super::records::{AtRecords, Records};
use crate::bytes::Window;
use crate::paths::SourceFile;
use crate::pieces::Cutter;
use crate::{CHUNK_BYTES, MAX_RECORD_BYTES, lines};
use rdd_core::data::cancellation;
use rdd_core::errors::Result;

/// Most jobs read only some columns, so a batch can be made of more bytes than other text's.
const RUN_BYTES: usize = 2 * CHUNK_BYTES;
const LOOK_BYTES: u64 = 1024;

/// The starts that some task has found by following the quotes, so that no other repeats that.
pub type Known = Arc<Mutex<BTreeSet<u64>>>;

pub struct Starts<'a> {
    pub file: &'a SourceFile,
    /// From the first row to the end of the last.
    pub body: Arc<Window>,
    pub dialect: Dialect,
    pub known: Known,
}

impl<'a> Starts<'a> {
    /// The records that a split owns, in runs of about a chunk.
    pub fn runs(self, split: Range<u64>) -> Result<impl Iterator<Item = Result<Range<u64>>> + Send + 'a> {
        let (mut start, end) = (self.first_after(split.start)?, self.first_after(split.end)?);
        Ok(std::iter::from_fn(move || {
            let next = (start < end).then(|| self.a_chunk_after(start).map(|next| next.min(end)))?;
            let from = std::mem::replace(&mut start, *next.as_ref().unwrap_or(&end));
            Some(next.map(|next| from..next))
        }))
    }

    fn first_after(&self, offset: u64) -> Result<u64> {
        let body = &self.body.bytes;
        if offset == 0 || !body.contains(&offset) {
            return Ok(offset.clamp(body.start, body.end));
        }
        let mut known = self.known.lock();
        let nearest = known.range(..=offset).next_back().copied();
        let mut start = self.proven_before(offset)?.max(nearest).unwrap_or(body.start);
        let mut next = self.followed(start, &mut known)?;
        while next <= offset {
            (start, next) = (next, self.followed(next, &mut known)?);
        }
        let records = Records::of(&self.read(start..next)?, &self.dialect);
        Ok(records.all.iter().map(|record| start + u64::from(record.start)).find(|&at| at > offset).unwrap_or(next))
    }

    fn a_chunk_after(&self, start: u64) -> Result<u64> {
        let goal = start + RUN_BYTES as u64;
        if goal >= self.body.bytes.end {
            return Ok(self.body.bytes.end);
        }
        let known = self.known.lock().range(start + 1..goal + RUN_BYTES as u64).next().copied();
        match known {
            Some(next) => Ok(next),
            None if let Some(next) = self.proven_before(goal)? => Ok(next),
            None => self.followed(start, &mut self.known.lock()),
        }
    }

    /// A start shortly before this offset, if the bytes there prove one.
    fn proven_before(&self, offset: u64) -> Result<Option<u64>> {
        let from = offset.saturating_sub(LOOK_BYTES).max(self.body.bytes.start);
        let bytes = self.read(from..offset)?;
        Ok(AtRecords::new(&self.dialect).proven_cut(&bytes).map(|at| from + at as u64))
    }

    /// The last start within about a chunk of this one, or the end.
    fn followed(&self, start: u64, known: &mut BTreeSet<u64>) -> Result<u64> {
        let (mut cutter, mut bytes) = (AtRecords::new(&self.dialect), Vec::new());
        loop {
            cancellation::check()?;
            let (seen, from) = (bytes.len(), start + bytes.len() as u64);
            if from + RUN_BYTES as u64 >= self.body.bytes.end {
                return Ok(self.body.bytes.end);
            }
            self.body.file.append(from, RUN_BYTES, &mut bytes).map_err(|cause| self.file.failure(cause))?;
            if let Some(len) = cutter.cut(&bytes, seen) {
                known.insert(start + len as u64);
                return Ok(start + len as u64);
            } else if bytes.len() > MAX_RECORD_BYTES {
                let line = lines::number_at(self.file, &self.body, start).map_err(|cause| self.file.failure(cause))?;
                return Err(cutter.too_long(&format!("{}:{line}", self.file.name)));
            }
        }
    }

    fn read(&self, range: Range<u64>) -> Result<Vec<u8>> {
        self.body.read_range(range).map_err(|cause| self.file.failure(cause))
    }
}
