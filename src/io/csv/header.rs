//! The top of a CSV file: its separator, its title rows and its header.
//!
//! No row that could be data is dropped, or taken for the header, on a guess. Where the rows do not settle it, the
//! job stops and names the option that does.

use super::dialect::Dialect;
use super::sample::{Row, Sample, is_value};
use super::table::{Header, Table};
use super::{CsvReading, fields, shape};
use crate::pieces::Stream;
use crate::text::Text;
use crate::{io_error, lines};
use rdd_builtins::formats::{excerpt, same_name};
use rdd_core::errors::{Error, Result};
use rdd_core::language::Message;
use rdd_core::message;

/// Hive's is Ctrl-A. The last is the comma of a Chinese keyboard.
pub const SEPARATORS: [&str; 6] = [",", ";", "\t", "|", "\x01", "，"];

/// How many lines the layout is judged by.
const SAMPLE_LINES: usize = 32;
/// How far to look for a table below lines that no separator splits.
const PREAMBLE_LINES: usize = 1024;

/// The top of the file, from the row that would be the header.
struct Top {
    sample: Sample,
    /// Whether that row names every field of the element.
    is_named: bool,
}

/// Reads up to the first row of data. A file of only empty rows has no table.
pub fn read<'a>(stream: &mut Stream, csv: CsvReading<'a>) -> Result<Option<Table<'a>>> {
    for _ in 0..csv.options.skip {
        match stream.lines(1)? {
            0 => break,
            end => stream.take(end),
        };
    }
    let declared = declared_separator(stream)?;
    let known = csv.options.separator.as_deref().or(declared.as_deref());
    let Some(Top { sample, is_named }) = top(stream, csv, known)? else { return Ok(None) };
    let first = &sample.rows[0];

    if csv.options.header == Some(false) {
        stream.take(first.start);
        let width = sample.rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        let is_rectangular = sample.is_rectangular(width);
        let table = Table::without_header(csv, Dialect { is_padded: first.is_spaced, ..sample.dialect }, width)?;
        return Ok(Some(Table { is_rectangular, ..table }));
    }

    let doubt = (csv.options.header.is_none() && !is_named).then(|| doubt(stream, &sample, csv)).flatten();
    stream.take(first.start);
    let line = stream.take(first.end - first.start);
    let text = Text::at_line(stream.file, line.bytes, line.line, csv.reading.options);
    if let Some(error) = text.error.clone().or_else(|| shape::first_bad_quote(&text, &sample.dialect)).or(doubt) {
        return Err(error);
    }

    let header = header_of(&sample, &text.text, csv);
    let is_rectangular = sample.is_rectangular(header.names.len());
    let dialect = Dialect { is_padded: first.is_padded, ..sample.dialect };
    let table = Table::with_header(csv, dialect, header).map_err(|error| text.locate(0, error))?;
    Ok(Some(Table { is_rectangular, ..table }))
}

fn header_of(sample: &Sample, line: &str, csv: CsvReading) -> Header {
    let first = &sample.rows[0];
    // A last column with no name counts if the rows have something in it.
    let width = sample.rows.iter().map(Row::width).max().unwrap_or(0).min(first.cells.len());
    let name = |cell: &String| if first.is_padded { cell.trim().into() } else { cell.clone() };
    let has_number_field = fields::of(csv.element).iter().any(fields::Field::is_number);
    Header {
        names: first.cells[..width].iter().map(name).collect(),
        cells: first.cells.len(),
        line: line.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).into(),
        is_unlike_data: has_number_field || sample.is_clear_header(0),
    }
}

/// Takes a first line such as `sep=;`, which Excel reads.
fn declared_separator(stream: &mut Stream) -> Result<Option<String>> {
    let end = stream.lines(1)?;
    let line: Vec<u8> =
        stream.pending[..end.min(256)].iter().copied().filter(|byte| !b"\"\r\n".contains(byte)).collect();
    match line.split_at_checked(4) {
        Some((word, [separator, padding @ ..]))
            if word.eq_ignore_ascii_case(b"sep=") && padding.iter().all(|byte| byte == separator) =>
        {
            stream.take(end);
            Ok(separator.is_ascii().then(|| char::from(*separator).into()))
        }
        _ => Ok(None),
    }
}

/// Reads more and more lines, until they show the layout.
fn top(stream: &mut Stream, csv: CsvReading, known: Option<&str>) -> Result<Option<Top>> {
    let has_header = csv.options.header != Some(false);
    let is_by_name = has_header && fields::are_named(csv.element);
    let is_pipe = stream.file.size().is_none();
    // A header that names every field is known at once, so a pipe need not wait for more lines.
    let mut count = if is_by_name && is_pipe { 1 } else { SAMPLE_LINES };
    loop {
        let end = stream.lines(count)?;
        let is_all = stream.ended && end == stream.pending.len();
        let mut samples = samples(&stream.pending[..end], is_all, csv, known);

        if let Some((index, row)) = row_of_field_names(&samples, csv).filter(|_| has_header) {
            let mut sample = samples.swap_remove(index);
            sample.rows.drain(..row);
            return Ok(Some(Top { sample, is_named: true }));
        }

        let has_rows = samples.iter().all(|sample| !sample.rows.is_empty());
        let shows_table = samples.iter().any(|sample| 2 * sample.count(|cells| cells > 1) > sample.rows.len());
        let has_seen_enough = count >= PREAMBLE_LINES || (count >= SAMPLE_LINES && (shows_table || is_pipe));
        if has_rows && (is_all || has_seen_enough) {
            return choose(samples, stream, csv).map(|sample| Some(Top { sample, is_named: false }));
        } else if is_all {
            return Ok(None);
        }
        count = SAMPLE_LINES.max(4 * count);
    }
}

/// The lines as each separator that they hold would read them. The first is there in any case.
fn samples(bytes: &[u8], is_all: bool, csv: CsvReading, known: Option<&str>) -> Vec<Sample> {
    let is_held = |separator: &&str| memchr::memmem::find(bytes, separator.as_bytes()).is_some();
    let others = SEPARATORS[1..].iter().copied().filter(is_held).filter(|_| known.is_none());
    let separators = [known.unwrap_or(SEPARATORS[0])].into_iter().chain(others);
    separators.map(|separator| Sample::of(bytes, Dialect::new(separator, csv.options), is_all)).collect()
}

/// The first row that names every field, and its sample. For a tuple that can only be the header that a save wrote.
fn row_of_field_names(samples: &[Sample], csv: CsvReading) -> Option<(usize, usize)> {
    let fields = fields::of(csv.element);
    let position = |sample: &Sample| {
        if fields::are_named(csv.element) {
            let has = |row: &Row, name: &str| row.cells.iter().any(|cell| same_name(cell, name));
            sample.rows.iter().position(|row| fields.iter().all(|field| has(row, &field.name)))
        } else {
            sample.rows.first()?.cells.iter().eq(fields.iter().map(|field| &field.name)).then_some(0)
        }
    };
    let found = samples.iter().enumerate().filter_map(|(index, sample)| Some((index, position(sample)?)));
    found.min_by_key(|&(index, row)| samples[index].rows[row].start)
}

/// The sample whose separator splits the rows most evenly.
fn choose(mut samples: Vec<Sample>, stream: &Stream, csv: CsvReading) -> Result<Sample> {
    if csv.options.header != Some(false) {
        samples.iter_mut().for_each(Sample::drop_titles);
    }
    let merits = samples.iter().map(|sample| merit(sample, csv));
    let mut ranked: Vec<_> = merits.enumerate().filter_map(|(index, merit)| Some((merit?, index))).collect();
    ranked.sort();

    let best = match ranked[..] {
        [.., (merit, one), (best, other)] if merit == best => {
            let [one, other] = [one, other].map(|index| literal(&samples[index].dialect.separator));
            return Err(io_error(message!(
                "{place}: the separator could be {one} or {other}",
                place = stream.place(),
                one,
                other
            ))
            .help(message!("say which, with `sep = {one}` or `sep = {other}`", one, other)));
        }
        [.., (_, best)] => best,
        [] => 0,
    };

    // What looks like one column may be a table of another separator, below some lines of notes.
    let is_one_column = 2 * samples[best].count(|cells| cells > 1) <= samples[best].rows.len();
    let mut others = samples.iter().enumerate().filter(|&(index, _)| index != best && is_one_column);
    if let Some((other, row)) = others.find_map(|(_, other)| Some((other, other.start_of_even_rows()?))) {
        return Err(one_column_or_table(stream, &samples[best], other, row));
    }
    Ok(samples.swap_remove(best))
}

/// Greater is better. A separator that does not split the file has none.
fn merit(sample: &Sample, csv: CsvReading) -> Option<(bool, isize, usize)> {
    let width = sample.rows[0].cells.len();
    let split = sample.count(|cells| cells > 1);
    let unsplit = sample.rows.len() - split;
    let has_header = csv.options.header != Some(false);
    let has_width_of_element = width == fields::of(csv.element).len();
    let splits = match sample.dialect.separator.as_str() {
        _ if has_header => width > 1,
        "," => split > unsplit,
        // With no header to go by, the others are too common in text.
        "，" => width > 1 && has_width_of_element,
        _ => split > unsplit && (has_width_of_element || sample.rows.iter().all(|row| row.cells.len() > 1)),
    };
    let even = sample.count(|cells| cells == width);
    splits.then_some((!has_header && has_width_of_element, split as isize - unsplit as isize, even))
}

/// Why the first row may not be the header.
fn doubt(stream: &Stream, sample: &Sample, csv: CsvReading) -> Option<Error> {
    let about = |row: &Row, message: Message| {
        io_error(message!(
            "{name}:{line_of}: {message}",
            name = stream.file.name,
            line_of = line_of(stream, row),
            message
        ))
        .note(message!("the row is: {pending}", pending = excerpt(&stream.pending[row.start..])))
    };
    let first = &sample.rows[0];
    if let Some(rival) = sample.rival_header().map(|index| &sample.rows[index]) {
        let (own, other) = (line_of(stream, first), line_of(stream, rival));
        return Some(about(rival, message!("the header may be this row, or that on line {own}", own)).help(message!(
            "if it is this row, pass `skip = {other}`; if it is that on line {own}, `header = true`",
            other = other - 1,
            own
        )));
    }

    if let Some(units) = sample.row_of_units() {
        return Some(about(units, message!("this row looks like units, not like data")).help(message!(
            "pass `header = true` to read it as a row, which `filter` or `bad = \"skip\"` can then leave out"
        )));
    }

    let fits_its_field = |(field, cell): (&fields::Field, &String)| field.is_number() && is_value(cell);
    let is_data = sample.starts_with_data() || fields::of(csv.element).iter().zip(&first.cells).any(fits_its_field);
    is_data.then(|| {
        about(first, message!("this row looks like data, not like column names"))
            .help(message!("if the file has no header, pass `header = false`; if this is its header, `header = true`"))
    })
}

fn one_column_or_table(stream: &Stream, column: &Sample, table: &Sample, row: usize) -> Error {
    let [own, other] = [column, table].map(|sample| literal(&sample.dialect.separator));
    let line = line_of(stream, &table.rows[row]);
    io_error(message!(
        "{name}:{line}: {other} splits the rows from here on, but not those above",
        name = stream.file.name,
        line,
        other
    ))
    .help(message!(
        "if a table starts here, pass `skip = {line}`; if {other} is only text, `sep = {own}`",
        line = line - 1,
        other,
        own
    ))
}

fn line_of(stream: &Stream, row: &Row) -> u64 {
    stream.line + lines::count_ends(&stream.pending[..row.start])
}

/// As a script would write it.
pub fn literal(separator: &str) -> String {
    serde_json::Value::from(separator).to_string()
}
