//! The cells of a sheet as CSV cells, and what its merged ranges mean for a table.

use std::collections::BTreeMap;

use calamine::Dimensions;

use super::formulas::{Position, format_reference};
use crate::csv::push_quoted;
use crate::io_error;
use rdd_core::data::cancellation;
use rdd_core::errors::Result;
use rdd_core::message;

/// The `merged` option: which rows get the value of a range that spans several.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MergedCells {
    Repeat,
    First,
}

/// The cells that are not blank.
#[derive(Default)]
pub struct Grid {
    /// The text of all cells.
    pub text: String,
    /// For each row, its cells in column order.
    rows: BTreeMap<u32, Vec<Cell>>,
}

#[derive(Clone, Copy)]
struct Cell {
    column: u32,
    /// Its byte range in [`Grid::text`].
    start: u32,
    end: u32,
}

impl Grid {
    /// Adds a cell whose text is all of [`Grid::text`] from `start` on. Cells must be added in reading order.
    pub fn add_cell(&mut self, (row, column): Position, start: usize) {
        self.rows.entry(row).or_default().push(Cell { column, start: start as u32, end: self.text.len() as u32 });
    }

    fn get_row(&self, row: u32) -> &[Cell] {
        self.rows.get(&row).map_or(&[], Vec::as_slice)
    }

    fn find_cell(&self, (row, column): Position) -> Option<Cell> {
        let cells = self.get_row(row);
        cells.binary_search_by_key(&column, |cell| cell.column).ok().map(|index| cells[index])
    }

    fn get_text(&self, cell: Cell) -> &str {
        &self.text[cell.start as usize..cell.end as usize]
    }

    fn is_string(&self, cell: Cell) -> bool {
        self.get_text(cell).starts_with('"')
    }

    /// The empty columns to the left of the table are no part of it.
    fn get_first_column(&self) -> u32 {
        self.rows.values().filter_map(|cells| cells.first()).map(|cell| cell.column).min().unwrap_or(0)
    }

    /// Replaces a header of several rows, which merged ranges show, by its last row. A column is named by the cells
    /// above it, joined with spaces. Rows before `first_row` are ignored.
    pub fn flatten_header(&mut self, ranges: &[Dimensions], first_row: u32) {
        /// How many rows with a cell are searched for the header.
        const MAX_TITLE_ROWS: usize = 32;
        let is_header_row = |row: u32| self.get_row(row).iter().all(|&cell| self.is_string(cell));
        let mut candidates = self.rows.range(first_row..).map(|(&row, _)| row).take(MAX_TITLE_ROWS);
        let is_above_table = |row: u32| {
            let cell_count = self.get_row(row).len();
            let is_set_apart = |(&next, cells): (&u32, &Vec<Cell>)| next > row + 1 && cells.len() > cell_count;
            cell_count < 2 || self.rows.range(row + 1..).next().is_some_and(is_set_apart)
        };
        let Some(top) = candidates.find(|&row| self.continues_header(row, ranges) || !is_above_table(row)) else {
            return;
        };
        // Below a name that spans it, a row is part of the header even if it has numbers, such as years.
        let is_spanned =
            |row: u32| is_header_row(top) && ranges.iter().any(|range| range.start.0 == top && range.end.0 >= row);
        let is_next_included =
            |row: u32| self.continues_header(row, ranges) && (is_header_row(row + 1) || is_spanned(row + 1));
        let bottom = (top..).take(MAX_TITLE_ROWS).find(|&row| !is_next_included(row)).unwrap_or(top);
        if bottom == top {
            return;
        }

        let ranges: Vec<&Dimensions> = ranges.iter().filter(|range| (top..=bottom).contains(&range.start.0)).collect();
        let mut columns: Vec<u32> = (top..=bottom).flat_map(|row| self.get_row(row)).map(|cell| cell.column).collect();
        columns.sort_unstable();
        columns.dedup();
        let get_name = |column: u32| {
            let find_part = |row: u32| {
                let range = ranges.iter().find(|range| range.start.0 == row && range.contains(row, column));
                let text = self.get_text(self.find_cell(range.map_or((row, column), |range| range.start))?);
                let unquoted = text.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(text);
                Some(unquoted.trim().replace("\"\"", "\""))
            };
            (column, (top..=bottom).filter_map(find_part).collect::<Vec<_>>().join(" "))
        };
        let names: Vec<(u32, String)> = columns.into_iter().map(get_name).collect();
        self.rows.retain(|row, _| !(top..=bottom).contains(row));
        for (column, name) in names {
            let start = self.text.len();
            push_quoted(&name, &mut self.text);
            self.add_cell((bottom, column), start);
        }
    }

    /// Whether merged ranges show that `row` and the next are parts of one header.
    fn continues_header(&self, row: u32, ranges: &[Dimensions]) -> bool {
        let (cells, below) = (self.get_row(row), self.get_row(row.saturating_add(1)));
        let find_range = |cell: &Cell| ranges.iter().find(|range| range.start == (row, cell.column));
        let count_below = |range: &Dimensions| {
            below.iter().filter(|cell| (range.start.1..=range.end.1).contains(&cell.column)).count()
        };
        let is_group = |cell: &Cell| find_range(cell).is_some_and(|range| count_below(range) > 1);
        let spans_rows = |cell: &Cell| self.is_string(*cell) && find_range(cell).is_some_and(|range| range.end.0 > row);
        // Otherwise the row is a label and a value above the table.
        let is_name = |cell: &Cell| is_group(cell) || self.find_cell((row + 1, cell.column)).is_none();
        match (cells, below) {
            ([], _) | (_, []) => false,
            // A title starts at the table's first column.
            ([only], [first, ..]) => is_group(only) && only.column > first.column,
            _ => cells.iter().any(spans_rows) || cells.iter().any(is_group) && cells.iter().all(is_name),
        }
    }

    /// Copies the value of each range to the first column of its other rows, unless such a row has no other cell.
    ///
    /// A number may be a key, which every row has, or an amount, which must be summed once. So outside the first
    /// column it is an error without a `policy`.
    pub fn fill_ranges(&mut self, ranges: &[Dimensions], policy: Option<MergedCells>, file_name: &str) -> Result<()> {
        let first_column = self.get_first_column();
        for range in ranges.iter().filter(|range| range.end.0 > range.start.0 && policy != Some(MergedCells::First)) {
            cancellation::check()?;
            let Some(cell) = self.find_cell(range.start) else { continue };
            let text = self.get_text(cell);
            // A subtotal stays in its own row.
            if text.len() > 1 && text.starts_with('=') {
                continue;
            }
            let is_ambiguous = policy.is_none() && cell.column > first_column && text.parse::<f64>().is_ok();
            for cells in self.rows.range_mut(range.start.0 + 1..=range.end.0).map(|(_, cells)| cells) {
                if is_ambiguous {
                    let range = [range.start, range.end].map(format_reference).join(":");
                    let problem = message!(
                        "{file_name}: the merged range {range} has one number for several rows",
                        file_name,
                        range
                    );
                    return Err(io_error(problem).help(message!(
                        "if it applies to each row, pass `merged = \"repeat\"`; if it must be counted once, `merged = \"first\"`"
                    )));
                }
                match cells.binary_search_by_key(&cell.column, |own| own.column) {
                    Ok(index) => cells[index] = cell,
                    Err(index) => cells.insert(index, cell),
                }
            }
        }
        Ok(())
    }

    /// Line n is row n of the sheet. `None` if the text would be longer than `max_bytes`.
    pub fn to_csv(&self, max_bytes: usize) -> Option<String> {
        let (mut csv, mut last_row, first_column) = (String::new(), 0, self.get_first_column());
        for (&row, cells) in &self.rows {
            let (mut line_break_count, mut last_column) = ((row - last_row) as usize, first_column);
            for &cell in cells {
                let (separator_count, text) = ((cell.column - last_column) as usize, self.get_text(cell));
                if [csv.len(), line_break_count, separator_count, text.len()].into_iter().fold(0, usize::saturating_add)
                    > max_bytes
                {
                    return None;
                }
                csv.extend(std::iter::repeat_n('\n', std::mem::take(&mut line_break_count)));
                csv.extend(std::iter::repeat_n(',', separator_count));
                csv.push_str(text);
                last_column = cell.column;
            }
            last_row = row;
        }
        Some(csv + "\n")
    }
}
