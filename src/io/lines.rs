//! Finding lines. Each ends in LF, CRLF or CR, or at the end of the file.

use std::io;
use std::ops::Range;

use memchr::{memchr, memchr_iter, memchr2, memrchr2};

use super::bytes::Window;
use super::paths::SourceFile;
use super::{CHUNK_BYTES, MAX_RECORD_BYTES};
use rdd_core::data::Extent;
use rdd_core::data::byte_set::{self, ByteSet};

/// Where the `wanted` bytes are, from `start` on.
pub fn positions(bytes: &[u8], start: usize, wanted: &[u8]) -> Vec<u32> {
    byte_set::places(&ByteSet::of(wanted).masks(&bytes[start..]), start as u32)
}

/// The lines of `bytes[start..]`, without their ends.
pub fn extents(bytes: &[u8], mut start: usize) -> Vec<Extent> {
    let has_returns = memchr(b'\r', bytes).is_some();
    let ends = positions(bytes, start, if has_returns { b"\n\r" } else { b"\n" });
    let mut lines = Vec::with_capacity(ends.len() + 1);
    if !has_returns {
        let line = |&end: &u32| Extent::new(std::mem::replace(&mut start, end as usize + 1), end as usize);
        lines.extend(ends.iter().map(line));
    } else {
        for end in ends.into_iter().map(|end| end as usize) {
            if end >= start {
                lines.push(Extent::new(start, end));
                start = after_end(bytes, end);
            }
        }
    }
    lines.extend((start < bytes.len()).then(|| Extent::new(start, bytes.len())));
    lines
}

/// Steps over the line end at `end`.
#[inline]
pub fn after_end(bytes: &[u8], end: usize) -> usize {
    end + 1 + usize::from(bytes[end..].starts_with(b"\r\n"))
}

/// Where the next line starts, after the first line end at or after `from`.
pub fn next_start(bytes: &[u8], from: usize) -> Option<usize> {
    Some(after_end(bytes, from + memchr2(b'\n', b'\r', bytes.get(from..)?)?))
}

/// Where the last line starts. A CR at the very end does not count, since an LF may be on its way.
pub fn last_start(bytes: &[u8]) -> Option<usize> {
    memrchr2(b'\n', b'\r', bytes.strip_suffix(b"\r").unwrap_or(bytes)).map(|end| end + 1)
}

pub fn count_ends(bytes: &[u8]) -> u64 {
    let lone_returns = memchr_iter(b'\r', bytes).filter(|&at| bytes.get(at + 1) != Some(&b'\n'));
    (memchr_iter(b'\n', bytes).count() + lone_returns.count()) as u64
}

/// The number of the line that starts at this offset. It reads the file up to there, unless an earlier call has.
pub fn number_at(file: &SourceFile, text: &Window, offset: u64) -> io::Result<u64> {
    let ends_in = |from: u64, count: usize| {
        let mut bytes = Vec::new();
        text.file.append(from, count + 1, &mut bytes)?;
        let halves_a_pair = count > 0 && bytes[count - 1..] == *b"\r\n";
        io::Result::Ok(count_ends(&bytes[..count]) - u64::from(halves_a_pair))
    };
    let (chunks, rest) = ((offset / CHUNK_BYTES as u64) as usize, (offset % CHUNK_BYTES as u64) as usize);
    let mut totals = file.line_ends.lock();
    while totals.len() < chunks {
        let total = totals.last().unwrap_or(&0) + ends_in(totals.len() as u64 * CHUNK_BYTES as u64, CHUNK_BYTES)?;
        totals.push(total);
    }
    Ok(1 + totals[..chunks].last().unwrap_or(&0) + ends_in(offset - rest as u64, rest)?)
}

/// The whole lines that a range of a file owns, by the rule of [`super::splits::Split`].
pub struct Owned {
    /// From the start of the range.
    pub bytes: Vec<u8>,
    /// Where the first line starts.
    pub start: usize,
    /// Whether the line after these was left out for its length.
    pub too_long: bool,
}

pub fn read_owned(text: &Window, range: Range<u64>) -> io::Result<Owned> {
    /// Reading this far past the range nearly always reaches the end of its last line.
    const OVERHANG: usize = 512;
    let (len, mut bytes) = ((range.end - range.start) as usize, Vec::new());
    text.file.append(range.start, len + OVERHANG, &mut bytes)?;
    let first = if range.start == 0 { Some(text.bytes.start as usize) } else { next_start(&bytes, 0) };
    // A mark's bytes belong to the first line, which the first range owns however short that is.
    let Some(start) = first.filter(|&start| start <= len || range.start == 0) else {
        return Ok(Owned { bytes: Vec::new(), start: 0, too_long: false });
    };
    let (mut searched, mut too_long) = (len, false);
    loop {
        let offset = range.start + bytes.len() as u64;
        match next_start(&bytes, searched) {
            // With a byte to spare, the LF of a CRLF cannot be still to come.
            Some(end) if end < bytes.len() => break bytes.truncate(end),
            _ if offset >= text.bytes.end => break,
            _ if bytes.len() - len > MAX_RECORD_BYTES => {
                too_long = true;
                break bytes.truncate(last_start(&bytes[..=len]).unwrap_or(0).max(start));
            }
            _ => searched = bytes.len() - 2,
        }
        let more = (bytes.len() - len).min(MAX_RECORD_BYTES / 8);
        text.file.append(offset, more, &mut bytes)?;
    }
    Ok(Owned { bytes, start, too_long })
}
