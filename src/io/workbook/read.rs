//! A sheet as CSV text, with a line for each of its rows. People lay out a sheet as they do a CSV file, with titles
//! above it and totals below, so from here on the two are read alike. Every text cell is quoted, and no other is.
//!
//! A bare `=` stands for a formula with no computed value, and `=` before a value marks an aggregate of other rows.

use std::collections::{HashMap, HashSet};
use std::io::{Cursor, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Style, Xlsx, XlsxError};

use super::archive::ArchiveFacts;
use super::cells::{NumberFormat, is_blank, push_cell};
use super::formulas::{Position, is_aggregate};
use super::grid::Grid;
use crate::inference::UNCOMPUTED_FORMULA;
use crate::reader::Reading;
use crate::{TableOptions, io_error};
use rdd_builtins::formats::{excerpt, listed};
use rdd_core::data::cancellation;
use rdd_core::errors::{Error, Result, guarded};
use rdd_core::language::{Message, foreign};
use rdd_core::message;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

/// The most that a workbook may come to when it is unpacked, and its sheet as text.
const MAX_UNPACKED_BYTES: u64 = 1 << 30;

fn too_large(name: &str) -> Error {
    io_error(message!("{name} unpacks to more than the limit of {limit} GiB", name, limit = MAX_UNPACKED_BYTES >> 30))
        .help(message!("if it really holds so much, export its sheet as CSV"))
}

fn unreadable(name: &str, cause: impl ToString) -> Error {
    damaged(name, foreign(excerpt(cause.to_string())))
}

fn damaged(name: &str, cause: Message) -> Error {
    io_error(message!("{name} cannot be read as a workbook: {cause}", name, cause)).help(message!(
        "it may be damaged, locked by a password, or of an older format: open it, and save it as .xlsx or CSV"
    ))
}

/// The sheet that `options` names, or else the first that is not hidden.
pub fn sheet_as_csv(reading: Reading, options: &TableOptions) -> Result<Vec<u8>> {
    let (name, mut bytes) = (&reading.file.name, Vec::new());
    reading
        .unpacked()?
        .take(MAX_UNPACKED_BYTES)
        .read_to_end(&mut bytes)
        .map_err(|cause| reading.file.failure(cause))?;
    let facts = scan_archive(name, &bytes)?;

    // The crate may panic on a file that contradicts itself.
    let text = guarded(|| {
        Ok(Xlsx::new(Cursor::new(&bytes[..])).map_err(|cause| unreadable(name, cause)).and_then(|mut workbook| {
            let sheet = chosen_sheet(name, &workbook, options.sheet.as_deref())?;
            SheetReader { file_name: name, workbook: &mut workbook, sheet: &sheet, facts: &facts }.read_csv(options)
        }))
    });
    text.unwrap_or_else(|_| Err(damaged(name, message!("its parts do not fit together")))).map(String::into_bytes)
}

/// An archive may lie about its sizes, which the scan finds out.
fn scan_archive(name: &str, bytes: &[u8]) -> Result<ArchiveFacts> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|cause| unreadable(name, cause))?;
    let sizes = (0..archive.len())
        .map(|part| archive.by_index_raw(part).map(|part| part.size()).map_err(|cause| unreadable(name, cause)));
    let sizes: Vec<u64> = sizes.collect::<Result<_>>()?;
    if sizes.iter().copied().fold(0, u64::saturating_add) > MAX_UNPACKED_BYTES {
        return Err(too_large(name));
    }
    let facts = ArchiveFacts::scan(&mut archive).map_err(|cause| unreadable(name, cause))?;
    cancellation::check().map(|()| facts)
}

fn chosen_sheet(name: &str, workbook: &Workbook, wanted: Option<&str>) -> Result<String> {
    let sheets = || workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let names: Vec<&str> = sheets().map(|sheet| sheet.name.as_str()).collect();
    let Some(wanted) = wanted else {
        let first = sheets().find(|sheet| sheet.visible == SheetVisible::Visible).or(sheets().next());
        return first.map(|sheet| sheet.name.clone()).ok_or_else(|| damaged(name, message!("it has no sheet")));
    };
    names.iter().find(|own| own.to_lowercase() == wanted.to_lowercase()).map(|&own| own.into()).ok_or_else(|| {
        io_error(message!(
            "{name} has no sheet `{wanted}`; its sheets are {sheets}",
            name,
            wanted,
            sheets = listed(&names)
        ))
        .suggest(wanted, names.iter().copied())
    })
}

struct SheetReader<'a, 'b> {
    file_name: &'a str,
    workbook: &'a mut Workbook<'b>,
    sheet: &'a str,
    facts: &'a ArchiveFacts,
}

/// The formula cells whose stored value is not simply data.
#[derive(Default)]
struct Formulas {
    uncomputed: HashSet<Position>,
    aggregates: HashSet<Position>,
}

impl SheetReader<'_, '_> {
    fn read_csv(mut self, options: &TableOptions) -> Result<String> {
        let mut formulas = if self.facts.has_formulas { self.read_formulas()? } else { Formulas::default() };
        if options.csv.footer == Some(0) {
            formulas.aggregates.clear();
        }
        let mut grid = self.read_cells(&formulas)?;

        if self.facts.has_merged_ranges {
            let ranges = self.workbook.merge_cells_by_sheet_name(self.sheet);
            let mut ranges = ranges.map_err(|cause| unreadable(self.file_name, cause))?;
            let first_row = u32::try_from(options.csv.skip).unwrap_or(u32::MAX);
            if options.csv.header != Some(false) {
                grid.flatten_header(&ranges, first_row);
            }
            ranges.retain(|range| range.end.0 >= first_row);
            grid.fill_ranges(&ranges, options.merged, self.file_name)?;
        }
        grid.to_csv(MAX_UNPACKED_BYTES as usize).ok_or_else(|| too_large(self.file_name))
    }

    fn read_formulas(&mut self) -> Result<Formulas> {
        let failure = |cause: XlsxError| unreadable(self.file_name, cause);
        let mut cells = self.workbook.worksheet_cells_reader(self.sheet).map_err(failure)?;
        let (mut formulas, mut zeros, mut has_computed_value) = (Formulas::default(), Vec::new(), false);
        // The cells of a shared formula differ only by an offset, so each is an aggregate if the first is.
        let mut shared_aggregates = HashMap::new();
        while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(failure)? {
            use calamine::XlsxFormulaMetadata::{Normal, Shared};
            let Some(metadata) = cell.formula else { continue };
            cancellation::check()?;
            let is_aggregate = match &metadata {
                Normal { formula } | Shared { formula, .. } => is_aggregate(formula, cell.pos, &formulas.aggregates),
                _ => false,
            };
            let shared = metadata.shared_index().map(|index| *shared_aggregates.entry(index).or_insert(is_aggregate));
            formulas.aggregates.extend(shared.unwrap_or(is_aggregate).then_some(cell.pos));
            match cell.value {
                DataRef::Empty => drop(formulas.uncomputed.insert(cell.pos)),
                DataRef::Float(0.0) => zeros.push(cell.pos),
                DataRef::DateTime(time) if time.as_f64() == 0.0 => zeros.push(cell.pos),
                _ => has_computed_value = true,
            }
        }
        // XlsxWriter stores 0 as the value of every formula.
        if self.facts.needs_recalculation && !has_computed_value {
            formulas.uncomputed.extend(zeros);
        }
        Ok(formulas)
    }

    fn read_cells(&mut self, formulas: &Formulas) -> Result<Grid> {
        let failure = |cause: XlsxError| unreadable(self.file_name, cause);
        let mut cells = self.workbook.worksheet_cells_reader(self.sheet).map_err(failure)?;
        let parse_format =
            |style: &Style| style.number_format.as_ref().map(|own| NumberFormat::parse(&own.format_code));
        let formats: Vec<NumberFormat> =
            cells.styles().iter().map(|style| parse_format(style).unwrap_or_default()).collect();

        let (mut grid, mut last_position, general) = (Grid::default(), None, NumberFormat::default());
        while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(failure)? {
            let (position, value, start) = (cell.get_position(), cell.get_value(), grid.text.len());
            let is_uncomputed = formulas.uncomputed.contains(&position);
            if is_blank(value) && !is_uncomputed {
                continue;
            }
            if last_position.replace(position) >= Some(position) {
                return Err(damaged(self.file_name, message!("its cells are out of order")));
            }
            cancellation::check()?;

            match value {
                DataRef::Float(number) if formulas.aggregates.contains(&position) => grid.text += &format!("={number}"),
                _ if formulas.aggregates.contains(&position) => grid.text += "=SUM",
                _ if is_uncomputed => grid.text += UNCOMPUTED_FORMULA,
                DataRef::Float(number) if let Some(digits) = self.facts.find_digits(position, *number) => {
                    grid.text += digits
                }
                _ => push_cell(value, formats.get(style).unwrap_or(&general), &mut grid.text),
            }
            if grid.text.len() as u64 > MAX_UNPACKED_BYTES {
                return Err(too_large(self.file_name));
            }
            grid.add_cell(position, start);
        }
        Ok(grid)
    }
}
