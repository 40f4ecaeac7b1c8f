//! Finding the records and cells of regular text, 64 bytes at a time. `records` has the definition, and reads the rest.
//!
//! Text is regular if each quote opens a cell, closes one or is doubled, and no line ends inside quotes. Then a byte is
//! inside quotes just when an odd number of them come before it.

use multiversion::multiversion;

use super::dialect::{Dialect, MARK};
use super::records::{Record, Records};
use rdd_core::data::Extent;
use rdd_core::data::byte_set::{self, ByteSet};

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl+bmi1+bmi2+popcnt", "x86_64+avx2+bmi1+bmi2+popcnt"))]
pub fn records(bytes: &[u8], dialect: &Dialect, has_quotes: bool) -> Option<Records> {
    let (&[separator], None, Some(last)) = (dialect.separator.as_bytes(), dialect.escape, bytes.last()) else {
        return None;
    };
    let masks = |wanted: &[u8]| ByteSet::of(wanted).masks(bytes);
    let (mut cuts, mut line_ends) = (masks(&[separator]), masks(b"\n"));
    if !matches!(last, b'\n' | b'\r') {
        line_ends[bytes.len() / 64] |= 1 << (bytes.len() % 64);
    }

    // A line may end in CR too. The LF of a CRLF is then no end of its own, but a cell may still start after it.
    let returns = memchr::memchr(b'\r', bytes).map(|_| masks(b"\r"));
    line_ends.iter_mut().zip(returns.iter().flatten()).for_each(|(ends, returns)| *ends |= returns);
    cuts.iter_mut().zip(&line_ends).for_each(|(cuts, ends)| *cuts |= ends);
    if has_quotes {
        leave_out_quoted(&mut cuts, &line_ends, &masks(dialect.quote.as_slice()))?;
    }
    if let Some(returns) = &returns {
        let mut carry = 0;
        for (((cuts, ends), returns), feeds) in cuts.iter_mut().zip(&mut line_ends).zip(returns).zip(masks(b"\n")) {
            let second_halves = feeds & (returns << 1 | carry);
            (*cuts, *ends, carry) = (*cuts & !second_halves, *ends & !second_halves, returns >> 63);
        }
    }

    // A cell ends at each cut.
    let ends = byte_set::places(&cuts, 0);
    let mut cells = Vec::with_capacity(ends.len());
    cells.push(Extent { start: 0, end: ends[0] });
    cells.extend(ends.iter().zip(&ends[1..]).map(|(&before, &end)| Extent { start: before + 1, end }));

    let mut cuts_before = Vec::with_capacity(cuts.len());
    let mut total = 0;
    cuts_before.extend(cuts.iter().map(|mask| (total, total += mask.count_ones()).0));
    let line_ends = byte_set::places(&line_ends, 0);
    let (mut all, mut first_cell, mut start) = (Vec::with_capacity(line_ends.len()), 0, 0);
    for end in line_ends.into_iter().map(|end| end as usize) {
        if bytes[start..].starts_with(MARK) {
            return None;
        }
        let next_cell = cuts_before[end / 64] + (cuts[end / 64] & !(u64::MAX << (end % 64))).count_ones() + 1;
        cells[first_cell as usize].start = start as u32;
        all.push(Record { start: start as u32, cells: Extent { start: first_cell, end: next_cell } });
        (first_cell, start) = (next_cell, crate::lines::after_end(bytes, end));
    }
    Some(Records { all, cells, bad_quotes: Vec::new(), spreading: Vec::new(), has_quotes })
}

/// Clears the cuts that are inside quotes. It gives nothing if the text is not regular.
#[inline(always)]
fn leave_out_quoted(cuts: &mut [u64], line_ends: &[u64], quotes: &[u64]) -> Option<()> {
    // What each block of 64 bytes hands on to the next.
    let (mut is_inside, mut may_open, mut has_closed) = (0, 1, 0);
    let mut faults = 0;
    for ((cuts, &line_ends), &quotes) in cuts.iter_mut().zip(line_ends).zip(quotes) {
        let inside = running_parity(quotes) ^ is_inside;
        let (opening, closing, edges) = (quotes & inside, quotes & !inside, *cuts | quotes);
        faults |= opening & !(edges << 1 | may_open);
        faults |= (closing << 1 | has_closed) & !edges;
        faults |= line_ends & inside;
        *cuts &= !inside;
        (is_inside, may_open, has_closed) = ((inside as i64 >> 63) as u64, edges >> 63, closing >> 63);
    }
    (faults == 0).then_some(())
}

/// Each bit is whether an odd number are set, up to it.
#[inline(always)]
fn running_parity(bits: u64) -> u64 {
    [1, 2, 4, 8, 16, 32].into_iter().fold(bits, |bits, step| bits ^ (bits << step))
}
