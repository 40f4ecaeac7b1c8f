//! The first rows of a file as one separator reads them, and what they show of its header.
//!
//! The only evidence is a column of values: numbers, dates and the like. A word above one is a name, and a value
//! above one is data.

use super::dialect::Dialect;
use super::records::{BadQuote, Records};
use crate::inference::is_missing;
use rdd_core::data::Extent;

/// A row that is not empty.
pub struct Row {
    pub cells: Vec<String>,
    pub start: usize,
    pub end: usize,
    follows_gap: bool,
    has_bad_quote: bool,
    /// Whether any of its bare cells has spaces around it, and whether each but the first starts with one.
    pub is_padded: bool,
    pub is_spaced: bool,
}

impl Row {
    pub fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.trim().is_empty()).count()
    }

    /// Without the blank cells at its end.
    pub fn width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.trim().is_empty()).map_or(0, |last| last + 1)
    }

    fn has_value(&self) -> bool {
        self.cells.iter().any(|cell| is_value(cell))
    }

    fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell.trim())
    }
}

/// A number, an amount, a date, a time, a Boolean or an address: what nobody would call a column.
pub fn is_value(cell: &str) -> bool {
    let cell = cell.trim();
    let count = |test: fn(char) -> bool| cell.chars().filter(|&letter| test(letter)).count();
    let unsigned = cell.trim_start_matches(['+', '-', '−', '.', '(', '$', '€', '£', '¥']);
    let is_numeric = unsigned.starts_with(|first: char| first.is_ascii_digit())
        && count(char::is_numeric) > count(char::is_alphabetic);
    let is_address = !cell.contains(' ') && (cell.contains("://") || (cell.contains('@') && cell.contains('.')));
    is_numeric || is_address || ["true", "false"].iter().any(|word| word.eq_ignore_ascii_case(cell))
}

pub struct Sample {
    pub dialect: Dialect,
    pub rows: Vec<Row>,
}

impl Sample {
    /// If these bytes are not `all` the file, a last record may have been cut short.
    pub fn of(bytes: &[u8], dialect: Dialect, is_all: bool) -> Sample {
        let mut records = Records::of(bytes, &dialect);
        let mut end = bytes.len();
        if !is_all && matches!(records.bad_quotes.last(), Some((.., BadQuote::NeverCloses))) {
            end = records.all.pop().map_or(end, |cut_short| cut_short.start as usize);
        }

        // The spaces before a quoted cell lie outside it.
        let is_after_space = |cell: &Extent| {
            let is_quoted = dialect.inner(bytes, *cell) != *cell;
            let (before, own) = bytes.split_at(cell.start as usize);
            !dialect.separator.contains(' ') && if is_quoted { before.ends_with(b" ") } else { own.starts_with(b" ") }
        };
        let mut rows = Vec::new();
        let mut follows_gap = false;
        for (index, &record) in records.all.iter().enumerate() {
            let cells = records.cells(record);
            let is_empty = records.is_empty(bytes, record, &dialect);
            if !is_empty {
                rows.push(Row {
                    cells: cells.iter().map(|cell| cell_text(&bytes[cell.range()], &dialect)).collect(),
                    start: record.start as usize,
                    end: records.all.get(index + 1).map_or(end, |next| next.start as usize),
                    follows_gap,
                    has_bad_quote: records.bad_quotes.binary_search_by_key(&index, |bad| bad.0).is_ok(),
                    is_padded: cells.len() > 1
                        && cells.iter().any(|cell| dialect.trimmed(bytes, *cell) != *cell || is_after_space(cell)),
                    is_spaced: cells.len() > 1 && cells[1..].iter().all(is_after_space),
                });
            }
            follows_gap = is_empty;
        }
        Sample { dialect, rows }
    }

    /// Whether most of a column's cells below this row are values.
    fn has_values_below(&self, row: usize, column: usize) -> bool {
        let cells = self.rows[row + 1..].iter().map(|row| row.cell(column)).filter(|cell| !is_missing(cell));
        let (values, words): (Vec<&str>, Vec<&str>) = cells.partition(|cell| is_value(cell));
        values.len() > words.len()
    }

    /// Whether this row has no values, and a name above each column of them, which start in the next row.
    pub fn is_clear_header(&self, index: usize) -> bool {
        let row = &self.rows[index];
        if row.filled() < 2 || row.has_value() || !self.rows.get(index + 1).is_some_and(Row::has_value) {
            return false;
        }
        let valued: Vec<usize> = (0..row.cells.len()).filter(|&column| self.has_values_below(index, column)).collect();
        let is_named = |column: &usize| !is_missing(row.cell(*column));
        // A first column of row numbers often has no name.
        valued.iter().any(is_named) && valued.iter().all(|column| is_named(column) || *column == 0)
    }

    /// Drops the rows of one cell at the top, where they can only be titles.
    pub fn drop_titles(&mut self) {
        let Some(header) = self.rows.iter().position(|row| row.filled() > 1).filter(|&header| header > 0) else {
            return;
        };
        let (titles, table) = self.rows.split_at(header);
        let is_set_apart = table[0].follows_gap && table.get(1).is_some_and(|next| !next.follows_gap);
        let have_no_separator = titles.iter().all(|title| title.cells.len() == 1);
        let is_even = table.iter().all(|row| row.cells.len() == table[0].cells.len());

        let are_above_a_header = self.is_clear_header(header) && (table[0].follows_gap || have_no_separator);
        let is_lone_title = header == 1 && is_set_apart && is_even && !table[0].has_value();
        if are_above_a_header || is_lone_title {
            self.rows.drain(..header);
        }
    }

    /// A later row that may be the real header, so that the first may be a title or a comment.
    pub fn rival_header(&self) -> Option<usize> {
        let first = &self.rows[0];
        let first_valued = self.rows.iter().position(|row| row.filled() > 1 && row.has_value()).unwrap_or(0);
        let is_rival = |&index: &usize| {
            let row = &self.rows[index];
            (index < first_valued || row.follows_gap) && row.cells != first.cells && self.is_clear_header(index)
        };
        let below_lone_cell = || {
            self.rows
                .iter()
                .position(|row| row.filled() > 1)
                .filter(|&index| first.width() == 1 && !self.rows[index].has_value())
        };
        (1..self.rows.len()).find(is_rival).or_else(below_lone_cell)
    }

    /// The second row, if it has only words, and those only above columns of values.
    pub fn row_of_units(&self) -> Option<&Row> {
        let row = self.rows.get(1).filter(|row| row.cells.len() > 1 && !row.has_value())?;
        let mut words = (0..row.cells.len()).filter(|&column| !is_missing(row.cell(column))).peekable();
        (words.peek().is_some() && words.all(|column| self.has_values_below(1, column))).then_some(row)
    }

    /// Whether the first row is like the rows below it.
    pub fn starts_with_data(&self) -> bool {
        let first = &self.rows[0];
        let may_be_words = first.cells.len() > 1 && !self.is_clear_header(0);
        let is_like_those_below = |(column, cell): (usize, &String)| {
            let comes_again = |row: &Row| row.cell(column) == cell.trim() && row.cells != first.cells;
            let is_repeated = may_be_words && !is_missing(cell) && self.rows[1..].iter().any(comes_again);
            is_repeated || (is_value(cell) && self.has_values_below(0, column))
        };
        let are_all_values = first.cells[..first.width()].iter().all(|cell| is_value(cell));
        are_all_values || first.cells.iter().enumerate().any(is_like_those_below)
    }

    /// Whether every row before the last has at least `width` cells.
    pub fn is_rectangular(&self, width: usize) -> bool {
        self.rows.iter().rev().skip(1).all(|row| row.cells.len() >= width)
    }

    /// How many rows have a number of cells that passes the test.
    pub fn count(&self, test: impl Fn(usize) -> bool) -> usize {
        self.rows.iter().filter(|row| !row.has_bad_quote && test(row.cells.len())).count()
    }

    /// The row from which all the rest are split alike, if they are at least two.
    pub fn start_of_even_rows(&self) -> Option<usize> {
        let width = self.rows.last()?.cells.len();
        let even = self.rows.iter().rev().take_while(|row| row.cells.len() == width).count();
        (width > 1 && even > 1).then(|| self.rows.len() - even)
    }
}

fn cell_text(cell: &[u8], dialect: &Dialect) -> String {
    let text = String::from_utf8_lossy(cell);
    dialect.content(&text, Extent::new(0, text.len())).into_owned()
}
