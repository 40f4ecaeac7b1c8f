//! Finding records and cells, by RFC 4180. A quote opens a quoted cell only at the cell's start, or after spaces there.
//!
//! The csv crate is the definition, and the tests hold this to it. It cannot serve here, because it copies every
//! cell and reads past a quote that never closes without a word.

use std::ops::Range;

use memchr::{memchr, memchr2};

use super::dialect::{Dialect, MARK};
use super::regular;
use crate::pieces::Cutter;
use crate::{lines, too_long};
use rdd_core::data::Extent;
use rdd_core::errors::Error;
use rdd_core::message;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BadQuote {
    NeverCloses,
    /// As in `"5" nail`.
    TextFollows,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Record {
    pub start: u32,
    /// Its run of [`Records::cells`].
    pub cells: Extent,
}

#[derive(Debug, PartialEq)]
pub struct Records {
    pub all: Vec<Record>,
    /// A quoted cell includes its quotes.
    pub cells: Vec<Extent>,
    /// The index of the record, the offset of the opening quote, and what is wrong with it.
    pub bad_quotes: Vec<(usize, usize, BadQuote)>,
    /// The indexes of the records that have a line break inside quotes.
    pub spreading: Vec<usize>,
    pub has_quotes: bool,
}

impl Records {
    pub fn of(bytes: &[u8], dialect: &Dialect) -> Records {
        let has_quotes = dialect.quote.is_some_and(|quote| memchr(quote, bytes).is_some());
        let mut records = regular::records(bytes, dialect, has_quotes)
            .unwrap_or_else(|| Records::cell_by_cell(bytes, dialect, has_quotes));
        if dialect.is_padded {
            records.cells.iter_mut().for_each(|cell| *cell = dialect.trimmed(bytes, *cell));
        }
        records
    }

    fn cell_by_cell(bytes: &[u8], dialect: &Dialect, has_quotes: bool) -> Records {
        let ends = cell_ends(bytes, dialect.separator.as_bytes());
        let mut records = Records {
            all: Vec::with_capacity(ends.len()),
            cells: Vec::with_capacity(ends.len()),
            bad_quotes: Vec::new(),
            spreading: Vec::new(),
            has_quotes,
        };

        let mut ends = ends.iter().map(|&end| end as usize);
        // The marks inside a quoted cell, and the LF of a CRLF, lie before `from`.
        let mut next_end = |from: usize| ends.find(|&end| end >= from).unwrap_or(bytes.len());
        let separator = dialect.separator.as_bytes();
        let mut start = 0;
        while start < bytes.len() {
            let (record_start, first_cell) = (start, records.cells.len());
            if bytes[start..].starts_with(MARK) {
                start += MARK.len();
            }
            loop {
                let end = match has_quotes.then(|| dialect.opening_quote(bytes, start)).flatten() {
                    Some(quote) => records.push_quoted(bytes, quote, dialect, &mut next_end),
                    None => {
                        let end = next_end(start);
                        records.cells.push(Extent::new(start, end));
                        end
                    }
                };
                if bytes.get(end) != Some(&separator[0]) {
                    start = lines::after_end(bytes, end);
                    break;
                }
                start = end + separator.len();
            }
            records
                .all
                .push(Record { start: record_start as u32, cells: Extent::new(first_cell, records.cells.len()) });
        }
        records
    }

    /// Adds the cell that opens with this quote, and returns where the mark after it is.
    #[inline]
    fn push_quoted(
        &mut self,
        bytes: &[u8],
        quote: usize,
        dialect: &Dialect,
        next_end: &mut impl FnMut(usize) -> usize,
    ) -> usize {
        let record = self.all.len();
        let closed = dialect.quoted_end(bytes, quote + 1).ok();
        let cell_end = closed.unwrap_or(bytes.len());
        self.cells.push(Extent::new(quote, cell_end));

        let mut end = next_end(quote);
        if end < cell_end {
            if memchr2(b'\n', b'\r', &bytes[end..cell_end]).is_some() && self.spreading.last() != Some(&record) {
                self.spreading.push(record);
            }
            end = next_end(cell_end);
        }
        if closed.is_none() || !bytes[cell_end..end].trim_ascii().is_empty() {
            self.bad_quotes.push((record, quote, closed.map_or(BadQuote::NeverCloses, |_| BadQuote::TextFollows)));
        }
        end
    }

    /// From the start of a record to the end of its last cell.
    pub fn extent(&self, record: Record) -> Range<usize> {
        record.start as usize..self.cells[record.cells.end as usize - 1].end as usize
    }

    #[inline]
    pub fn cells(&self, record: Record) -> &[Extent] {
        &self.cells[record.cells.range()]
    }

    /// Whether a record has only blank cells, as spreadsheets write for an empty row.
    ///
    /// A record of which only the first cell is quoted is meant: that is how `saveAsCsv` writes empty strings.
    #[inline]
    pub fn is_empty(&self, bytes: &[u8], record: Record, dialect: &Dialect) -> bool {
        let cells = self.cells(record);
        let is_quoted = |cell: &Extent| dialect.inner(bytes, *cell) != *cell;
        let is_bare = |cell: &Extent| if is_quoted(cell) { cell.len() == 2 } else { dialect.is_blank(bytes, *cell) };
        cells.iter().all(is_bare) && (!is_quoted(&cells[0]) || cells[1..].iter().any(is_quoted))
    }
}

/// Where each separator and each line end is, inside quotes or not.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+popcnt"))]
fn cell_ends(bytes: &[u8], separator: &[u8]) -> Vec<u32> {
    let mut ends = lines::positions(bytes, 0, &[separator[0], b'\n', b'\r']);
    if separator.len() > 1 {
        ends.retain(|&end| bytes[end as usize] != separator[0] || bytes[end as usize..].starts_with(separator));
    }
    ends
}

/// Cuts at line ends that are outside quotes.
pub struct AtRecords {
    dialect: Dialect,
    /// How far the quotes have been followed.
    at: usize,
    in_quotes: bool,
}

impl AtRecords {
    pub fn new(dialect: &Dialect) -> AtRecords {
        AtRecords { dialect: dialect.clone(), at: 0, in_quotes: false }
    }

    /// Steps out of a quoted cell, if its end has arrived. A quote that is the last byte may be the first of a pair.
    fn leave_quotes(&mut self, bytes: &[u8]) {
        (self.at, self.in_quotes) = match self.dialect.quoted_end(bytes, self.at) {
            Ok(end) if end < bytes.len() => (end, false),
            Ok(end) => (end - 1, true),
            Err(reached) => (reached, true),
        };
    }

    fn next_quote(&self, bytes: &[u8]) -> Option<usize> {
        Some(self.at + memchr(self.dialect.quote.filter(|_| !self.in_quotes)?, &bytes[self.at..])?)
    }
}

impl Cutter for AtRecords {
    fn cut(&mut self, bytes: &[u8], _: usize) -> Option<usize> {
        self.proven_cut(bytes).or_else(|| self.follow_quotes(bytes))
    }

    fn too_long(&self, place: &str) -> Error {
        let error = too_long(place, message!("this row"));
        if self.in_quotes { error.help(message!("a quote opens in it, and may never close")) } else { error }
    }
}

impl AtRecords {
    /// As [`Cutter::cut`], but from the last quote that is proof of what follows it, whatever came before these bytes.
    pub fn proven_cut(&mut self, bytes: &[u8]) -> Option<usize> {
        const QUOTES_TRIED: usize = 16;
        let unseen = bytes.get(self.at..lines::last_start(bytes)?)?;
        let quotes = memchr::memrchr_iter(self.dialect.quote?, unseen).take(QUOTES_TRIED);
        let proof = quotes.map(|at| self.at + at).find(|&at| self.dialect.leaves_quotes(bytes, at))?;
        let mut rest = AtRecords { dialect: self.dialect.clone(), at: proof + 1, in_quotes: false };
        rest.follow_quotes(bytes).inspect(|_| *self = rest)
    }

    fn follow_quotes(&mut self, bytes: &[u8]) -> Option<usize> {
        let mut end = None;
        loop {
            if self.in_quotes {
                self.leave_quotes(bytes);
            }
            let Some(quote) = self.next_quote(bytes) else { break };
            end = lines::last_start(&bytes[self.at..=quote]).map(|start| self.at + start).or(end);
            self.in_quotes = self.dialect.precedes_cell(&bytes[..quote]);
            self.at = quote + 1;
        }
        if !self.in_quotes {
            end = lines::last_start(&bytes[self.at..]).map(|start| self.at + start).or(end);
            self.at = bytes.len() - usize::from(bytes.ends_with(b"\r"));
        }
        self.at -= end.unwrap_or(0);
        end
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::CsvOptions;

    fn texts() -> impl Iterator<Item = Vec<u8>> {
        const TIDY: [&str; 9] =
            ["a,", "bc\n", "\"x,y\",", "\"\",", "\"p\"\"q\"\n", ",", "\r\n", "\"z\"\r", "long cell of text,"];
        const WILD: [&str; 7] = ["\"", " ", "\n", "\\", "\u{feff}", "w", "\"\""];
        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(1);
        (0..3000).map(move |round| {
            let wildness = [0.0, 0.02, 0.4][round % 3];
            let count = random.random_range(0..60);
            let bits = (0..count).map(|_| {
                if random.random_bool(wildness) {
                    WILD[random.random_range(0..7)]
                } else {
                    TIDY[random.random_range(0..9)]
                }
            });
            let mut text = bits.collect::<String>().into_bytes();
            text.truncate(text.len().saturating_sub(round % 2));
            text
        })
    }

    #[test]
    fn regular_text_has_the_cells_of_the_definition() {
        let (dialect, mut regular_texts) = (Dialect::new(",", &CsvOptions::default()), 0);
        for text in texts() {
            let has_quotes = text.contains(&b'"');
            if let Some(records) = regular::records(&text, &dialect, has_quotes) {
                assert_eq!(records, Records::cell_by_cell(&text, &dialect, has_quotes), "{:?}", text.escape_ascii());
                regular_texts += 1;
            }
        }
        assert!(regular_texts > 1000);
    }

    #[test]
    fn a_proven_cut_is_the_start_of_a_record_whatever_is_hidden() {
        let mut proofs = 0;
        for (text, round) in texts().zip(0..) {
            let options = CsvOptions { escape: (round % 5 == 0).then_some(b'\\'), ..CsvOptions::default() };
            let (dialect, hidden) =
                (Dialect::new(if round % 7 == 0 { "a," } else { "," }, &options), round % (text.len() + 1));
            if let Some(cut) = AtRecords::new(&dialect).proven_cut(&text[hidden..]) {
                assert_eq!(
                    Some(hidden + cut),
                    AtRecords::new(&dialect).follow_quotes(&text),
                    "{:?}",
                    text.escape_ascii()
                );
                proofs += 1;
            }
        }
        assert!(proofs > 1000);
    }
}
