//! A file's decimal mark, and a vectorized test for columns of plain numbers.

use crate::inference::DecimalMark::{self, Comma, Point};
use crate::inference::numbers::parse_double;
use rdd_core::data::{Extent, Strings};

/// Looks through a file's number cells for one that can be read with only one of the decimal marks.
#[derive(Default)]
pub struct Survey {
    pub mark: Option<DecimalMark>,
    /// How many rows have passed since the first cell, such as `1,234`, that can be read with either.
    rows_in_doubt: Option<usize>,
}

impl Survey {
    const PATIENCE_ROWS: usize = 10_000;

    pub fn add_row<'a>(&mut self, cells: impl Iterator<Item = &'a str>) {
        for cell in cells.filter(|cell| cell.contains(['.', ','])) {
            match (parse_double(cell, Point), parse_double(cell, Comma)) {
                (Some(_), None) => self.mark = self.mark.or(Some(Point)),
                (None, Some(_)) => self.mark = self.mark.or(Some(Comma)),
                (Some(_), Some(_)) => {
                    self.rows_in_doubt.get_or_insert(0);
                }
                (None, None) => {}
            }
        }
        self.rows_in_doubt = self.rows_in_doubt.map(|rows| rows + 1);
    }

    pub fn is_over(&self) -> bool {
        self.mark.is_some() || self.rows_in_doubt >= Some(Survey::PATIENCE_ROWS)
    }

    pub fn is_in_doubt(&self) -> bool {
        self.rows_in_doubt.is_some() && !self.is_over()
    }
}

/// Whether all the cells are this short, and start with a digit that is no needless zero, perhaps after a minus sign.
#[multiversion::multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
pub fn start_plainly(cells: &Strings, longest: usize) -> bool {
    let text = cells.text.as_bytes();
    let head = |cell: &Extent| text.get(cell.start as usize..)?.first_chunk().copied();
    let heads: Vec<u32> = cells.extents.iter().map(|cell| head(cell).map_or(0, u32::from_le_bytes)).collect();

    // With no branch, the processor tests several cells at a time.
    let mut faults = 0;
    for (&head, cell) in heads.iter().zip(&*cells.extents) {
        let digits = if head & 0xff == u32::from(b'-') { head >> 8 } else { head };
        let (first, second, len) = ((digits & 0xff) ^ u32::from(b'0'), digits >> 8 & 0xff, cell.end - cell.start);
        let is_needless_zero = (first == 0) & (second != u32::from(b'.')) & (len != 1);
        faults |= u32::from(first > 9) | u32::from(is_needless_zero) | u32::from(len > longest as u32);
    }
    faults == 0
}
