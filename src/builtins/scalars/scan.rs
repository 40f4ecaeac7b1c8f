//! Looking at many bytes, or many rows, of a text at once.

use std::ops::Range;

use wide::u8x16;

use rdd_core::data::{Column, Extent, Strings};

/// The stretch of text that holds every row, if they are in order and close enough to make one pass worthwhile.
pub fn span(strings: &Strings) -> Option<Range<usize>> {
    let extents: &[Extent] = &strings.extents;
    let span = extents.first()?.start as usize..extents.last()?.end as usize;
    let in_order = extents.iter().zip(&extents[1..]).fold(true, |all, (a, b)| all & (a.end <= b.start));
    (in_order && span.len() <= 2 * strings.total_bytes() + 32 * extents.len()).then_some(span)
}

/// True only if every row is ASCII, but it may be false for the sake of the text between them.
pub fn surely_ascii(strings: &Strings) -> bool {
    span(strings).map_or_else(|| strings.iter().all(str::is_ascii), |span| strings.text[span].is_ascii())
}

/// A test with no loop, which settles most words and fields.
#[inline]
pub fn short_and_ascii(text: &str, row: Extent) -> bool {
    let word = text.as_bytes()[row.start as usize..].first_chunk().filter(|_| row.len() <= 16);
    word.is_some_and(|&word| u8x16::from_array(word).to_bitmask() & ((1 << row.len()) - 1) == 0)
}

/// The characters that are not ASCII. Most texts have few, and the stretches between them are skipped quickly.
pub fn beyond_ascii(text: &str) -> impl Iterator<Item = char> {
    const STRETCH: usize = 32;
    let mixed = text.as_bytes().chunks(STRETCH).zip((0..).step_by(STRETCH)).filter(|(bytes, _)| !bytes.is_ascii());
    let leading = mixed.flat_map(|(bytes, start)| bytes.iter().zip(start..)).filter(|&(&byte, _)| byte >= 0xc0);
    leading.filter_map(|(_, at)| text[at..].chars().next())
}

/// For each row, whether something of `len` bytes fits in it at a place that `find` reports.
///
/// `find` gives the first place in a range of the text. One call skips all the rows before that place.
pub fn rows_with(strings: &Strings, len: usize, find: impl Fn(Range<usize>) -> Option<usize>) -> Vec<bool> {
    let Some(span) = span(strings) else {
        return strings.extents.iter().map(|row| find(row.range()).is_some()).collect();
    };
    let next_from = |start| find(start..span.end).unwrap_or(usize::MAX - len);
    let mut next = next_from(span.start);
    let holds = |row: &Extent| {
        if next < row.start as usize {
            next = next_from(row.start as usize);
        }
        next + len <= row.end as usize
    };
    strings.extents.iter().map(holds).collect()
}

/// Which rows have a length that `fits`, and start with `prefix`. A short prefix is compared as one word.
#[inline]
pub fn rows_starting_with(strings: &Strings, prefix: &str, fits: impl Fn(usize) -> bool) -> Column {
    let (text, prefix) = (strings.text.as_bytes(), prefix.as_bytes());
    let wanted = prefix.iter().take(16).rev().fold(0, |word, &byte| word << 8 | u128::from(byte));
    let mask = prefix.iter().take(16).fold(0u128, |mask, _| mask << 8 | 0xff);
    let holds = |row: &Extent| match text[row.start as usize..].first_chunk() {
        Some(&word) if prefix.len() <= 16 => fits(row.len()) & (u128::from_le_bytes(word) & mask == wanted),
        _ => fits(row.len()) && text[row.range()].starts_with(prefix),
    };
    Column::Bool(strings.extents.iter().map(holds).collect())
}
