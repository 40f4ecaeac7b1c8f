//! What `calamine` does not report of a workbook, found by a search of its XML.

use std::collections::HashMap;
use std::io::{Cursor, Read};

use memchr::memmem;
use zip::ZipArchive;
use zip::result::ZipResult;

use super::formulas::{Position, parse_reference};
use rdd_core::data::cancellation;

#[derive(Default)]
pub struct ArchiveFacts {
    /// Whether the workbook asks to be recalculated when it is opened. Libraries that cannot compute set this.
    pub needs_recalculation: bool,
    /// Whether any sheet has a formula, or a merged range. Reading either takes another pass over a sheet.
    pub has_formulas: bool,
    pub has_merged_ranges: bool,
    /// The digits of integers that a Double would round, by their position and that Double's bits.
    long_integers: HashMap<(Position, u64), String>,
}

impl ArchiveFacts {
    /// Also checks that each part unpacks to its declared size: the crate stops where one exceeds it.
    pub fn scan(archive: &mut ZipArchive<Cursor<&[u8]>>) -> ZipResult<ArchiveFacts> {
        /// A part is searched in blocks that end at a row, or at this size if it has no rows.
        const BLOCK_BYTES: u64 = 1 << 20;
        let (mut facts, mut block) = (ArchiveFacts::default(), Vec::new());
        for index in 0..archive.len() {
            let mut part = archive.by_index(index)?;
            while cancellation::check().is_ok() && part.by_ref().take(BLOCK_BYTES).read_to_end(&mut block)? > 0 {
                facts.scan_block(&block);
                let scanned_end = memmem::rfind(&block, b"row>").map_or(block.len(), |offset| offset + "row>".len());
                block.drain(..scanned_end);
            }
            block.clear();
        }
        Ok(facts)
    }

    fn scan_block(&mut self, xml: &[u8]) {
        /// A Double holds every integer with fewer digits.
        const MIN_DIGITS: usize = 16;
        let contains_any =
            |needles: &[&str]| needles.iter().any(|needle| memmem::find(xml, needle.as_bytes()).is_some());
        self.needs_recalculation |= contains_any(&["fullCalcOnLoad=\"1\"", "fullCalcOnLoad=\"true\""]);
        self.has_formulas |= contains_any(&["<f>", "<f ", ":f>", ":f "]);
        self.has_merged_ranges |= contains_any(&["mergeCell"]);

        for offset in memmem::find_iter(xml, b"v>") {
            let value = &xml[offset + "v>".len()..];
            let length = value.iter().take_while(|&&byte| byte.is_ascii_digit() || byte == b'-').count();
            if length >= MIN_DIGITS && value[length..].starts_with(b"<") {
                self.add_long_integer(&xml[offset.saturating_sub(1 << 10)..offset], &value[..length]);
            }
        }
    }

    /// `before` is the XML that precedes the value, and ends inside its cell.
    fn add_long_integer(&mut self, before: &[u8], digits: &[u8]) -> Option<()> {
        let attribute = &before[memmem::rfind(before, b" r=\"")? + " r=\"".len()..];
        let position = parse_reference(str::from_utf8(&attribute[..memchr::memchr(b'"', attribute)?]).ok()?)?;
        let digits = str::from_utf8(digits).ok()?;
        self.long_integers.insert((position, digits.parse::<f64>().ok()?.to_bits()), digits.into());
        Some(())
    }

    /// The digits that the file stores for `number`, if it is a long integer.
    pub fn find_digits(&self, position: Position, number: f64) -> Option<&str> {
        (number.abs() >= 1e15).then(|| self.long_integers.get(&(position, number.to_bits())))?.map(String::as_str)
    }
}
