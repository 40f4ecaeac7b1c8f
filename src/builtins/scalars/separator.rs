//! Splitting at a class of bytes, which are found 64 at a time as the bits of a mask.

use std::ops::Range;

use multiversion::multiversion;
use regex_syntax::hir::{Hir, HirKind, Repetition};

use super::regex::classes::{Beyond, as_bytes};
use super::scan;
use rdd_core::data::byte_set::{self, ByteSet};
use rdd_core::data::{Extent, Strings};

pub struct Separator {
    bytes: ByteSet,
    /// Whether neighbouring separators count as one, as with `\s+`.
    merges: bool,
    /// Whether `bytes` is right only for ASCII text.
    pub ascii_only: bool,
}

impl Separator {
    pub fn new(contains: impl Fn(u8) -> bool, merges: bool, ascii_only: bool) -> Separator {
        Separator { bytes: ByteSet::new(contains), merges, ascii_only }
    }

    /// The separator that a regex describes, if it is one character or a run of them.
    pub fn of(regex: &Hir) -> Option<Separator> {
        let (one, merges) = match regex.kind() {
            HirKind::Repetition(Repetition { min: 1, max: None, greedy: true, sub }) => (&**sub, true),
            _ => (regex, false),
        };
        match one.kind() {
            HirKind::Literal(text) if text.0.len() == 1 => {
                Some(Separator::new(|byte| byte == text.0[0], merges, false))
            }
            HirKind::Class(class) => {
                let (members, beyond) = as_bytes(class);
                let bytewise = merges && beyond == Beyond::All;
                let contains = |byte: u8| members[usize::from(byte)] || (bytewise && !byte.is_ascii());
                Some(Separator::new(contains, merges, beyond != Beyond::None && !bytewise))
            }
            _ => None,
        }
    }

    /// Whether this separator is right for a text.
    #[inline]
    pub fn suits(&self, text: &str) -> bool {
        !self.ascii_only || text.is_ascii()
    }

    /// Visits every piece of one row, the empty ones too.
    #[inline(always)]
    pub fn split(&self, text: &[u8], row: Range<usize>, mut visit: impl FnMut(Extent)) {
        let (mut start, mut carry) = (row.start, 0);
        for block in row.clone().step_by(64) {
            let inside = u64::MAX >> 64usize.saturating_sub(row.end - block);
            let mask = self.bytes.mask(&text[block..]) & inside;
            // The first byte of each separator, and the byte after its last, which may be in the next block.
            let after = mask << 1 | carry;
            let (mut opens, mut closes) = if self.merges { (mask & !after, after & !mask) } else { (mask, mask) };
            if self.merges && carry == 1 {
                start = block + closes.trailing_zeros() as usize;
                closes &= closes.wrapping_sub(1);
            }
            while opens != 0 {
                visit(Extent::new(start, block + opens.trailing_zeros() as usize));
                start = block + closes.trailing_zeros() as usize + usize::from(!self.merges);
                opens &= opens - 1;
                closes &= closes.wrapping_sub(1);
            }
            carry = mask >> 63;
        }
        visit(Extent::new(start, row.end));
    }

    /// Splits all rows in one pass, if they lie like the lines of a file. Gives the pieces, and each row's run.
    pub fn split_lines(&self, rows: &Strings) -> Option<(Vec<Extent>, Vec<Extent>)> {
        let span = scan::span(rows).filter(|_| !self.merges)?;
        cut_lines(&self.bytes, rows.text.as_bytes(), span, &rows.extents)
    }
}

/// The byte on either side of a row counts as a separator too. Pieces between rows belong to no run.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl+bmi1+bmi2+popcnt", "x86_64+avx2+bmi1+bmi2+popcnt"))]
fn cut_lines(set: &ByteSet, text: &[u8], span: Range<usize>, rows: &[Extent]) -> Option<(Vec<Extent>, Vec<Extent>)> {
    let base = span.start;
    let mut cuts = set.masks(&text[span.clone()]);
    cuts[span.len() / 64] |= 1 << (span.len() % 64);
    for (row, next) in rows.iter().zip(&rows[1..]) {
        let (end, start) = (row.end as usize, next.start as usize);
        if end == start || !(text[end] | text[start - 1]).is_ascii() {
            return None;
        }
        cuts[(end - base) / 64] |= 1 << ((end - base) % 64);
        if start - 1 != end {
            cuts[(start - 1 - base) / 64] |= 1 << ((start - 1 - base) % 64);
        }
    }

    // A piece ends at each cut.
    let ends = byte_set::places(&cuts, base as u32);
    let mut pieces = vec![Extent::default(); ends.len()];
    pieces[0] = Extent { start: base as u32, end: ends[0] };
    for ((piece, &before), &end) in pieces[1..].iter_mut().zip(&ends).zip(&ends[1..]) {
        *piece = Extent { start: before + 1, end };
    }

    let (mut earlier, mut total) = (vec![0; cuts.len()], 0);
    for (count, mask) in earlier.iter_mut().zip(&cuts) {
        *count = total;
        total += mask.count_ones();
    }
    let cuts_before = |place: u32| {
        let offset = place as usize - base;
        earlier[offset / 64] + (cuts[offset / 64] & !(u64::MAX << (offset % 64))).count_ones()
    };
    let mut runs = vec![Extent::default(); rows.len()];
    for (run, row) in runs.iter_mut().zip(rows) {
        *run = Extent { start: cuts_before(row.start), end: cuts_before(row.end) + 1 };
    }
    Some((pieces, runs))
}
