//! Detects the format of a table's files.

use std::io::Read;

use crate::paths::SourceFile;
use crate::reader::Reading;
use crate::table_files::TableFiles;
use crate::{Format, io_error};
use rdd_core::errors::{Error, Result};
use rdd_core::message;

/// By the `format` option, else by the file names, else by the first file's content. Pipes are buffered in memory
/// unless one pass suffices, which it does for a text format whose row type is given.
pub(super) fn detect_format(table: &mut TableFiles, is_inferred: bool) -> Result<Format> {
    let named_format = match &table.options.format {
        Some(name) => Some(parse_format_option(name)?),
        None => detect_by_names(&table.files)?,
    };
    if is_inferred || named_format.is_some_and(|format| format.is_container()) {
        table.replace_contents(|reading| reading.file.size().is_none().then(|| reading.whole_pipe()))?;
    }
    named_format.map_or_else(|| table.read_file(0, detect_by_content), Ok)
}

fn parse_format_option(name: &str) -> Result<Format> {
    Format::find_by_extension(name).ok_or_else(|| {
        Error::new(message!("there is no format \"{name}\"", name))
            .help(message!("the formats are csv, tsv, json, parquet and xlsx"))
    })
}

fn detect_by_names(files: &[SourceFile]) -> Result<Option<Format>> {
    let format = Format::find_by_file_name(&files[0].name);
    let Some(other) = files.iter().find(|file| Format::find_by_file_name(&file.name) != format) else {
        return Ok(format);
    };
    Err(io_error(message!(
        "{first} and {other} are not of one format, by their names",
        first = files[0].name,
        other = other.name
    ))
    .help(message!(
        "pick the files with a glob, such as \"data/*.csv\"; or if they are all one, say which: `format = \"csv\"`"
    )))
}

/// For a name with no known extension, such as `part-00000`.
fn detect_by_content(reading: Reading) -> Result<Format> {
    const HEAD_BYTES: u64 = 256;
    let mut head = Vec::new();
    if reading.file.size().is_some() {
        reading.unpacked()?.take(HEAD_BYTES).read_to_end(&mut head).map_err(|cause| reading.file.failure(cause))?;
    }
    Ok(Format::find_by_content(&head))
}
