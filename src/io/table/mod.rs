//! `tableFile`: files of any format that has columns, with the names and types that they themselves show.
//!
//! `detection` finds the format, `inference` the type of the rows, and `folders` adds the columns of directories such as
//! `year=2012`. The rows are then read by the format's ordinary reader.

mod detection;
mod folders;
mod inference;
mod reasons;

use std::sync::Arc;

use parking_lot::Mutex;

use self::reasons::TableReason;
use super::format::ReaderConfig;
use super::paths::{self, Folders, SourceFile};
use super::table_files::{TableFiles, TableOptions};
use super::{Format, Input, ReadFormat, ReadOptions, io_error};
use rdd_core::data::Type;
use rdd_core::errors::{Error, Result};
use rdd_core::message;
use rdd_core::platform::Platform;

/// Some files, and how to read their rows.
pub struct Table {
    pub element: Type,
    files: Vec<SourceFile>,
    format: ReadFormat,
    options: ReadOptions,
}

/// The last few tables whose types were worked out. The checker asks for each, perhaps several times, and then the run.
#[derive(Default)]
pub struct Tables {
    cache: Mutex<Vec<(String, Arc<Table>)>>,
    /// It only grows, since any type of the session may refer to an entry.
    text_reasons: Mutex<Vec<Arc<TableReason>>>,
}

impl Tables {
    pub fn inferred(&self, platform: &Platform, path: &str, options: &TableOptions) -> Result<Arc<Table>> {
        const KEPT: usize = 16;
        let files = list(platform, path)?;
        let stamps: Vec<_> = files.iter().map(|file| (&file.name, &file.path, file.entry)).collect();
        let key = format!("{stamps:?} {options:?}");
        if let Some((_, table)) = self.cache.lock().iter().find(|(known, _)| *known == key) {
            return Ok(table.clone());
        }

        let mut opened = Opened::new(platform, files, options.clone(), true)?;
        let element = opened.infer()?;
        let own_reasons = std::mem::take(&mut opened.table.text_reasons);
        let mut text_reasons = self.text_reasons.lock();
        let table = Arc::new(opened.into_table(reasons::offset_indices(&element, text_reasons.len()))?);
        text_reasons.extend(own_reasons.into_iter().map(|reason| Arc::new(TableReason::new(table.clone(), reason))));

        let mut known = self.cache.lock();
        known.insert(0, (key, table.clone()));
        known.truncate(KEPT);
        Ok(table)
    }

    /// The error that says why a column with this index in its `Flavour::InferredText` is text.
    pub fn get_text_reason(&self, platform: &Platform, index: u32) -> Option<Error> {
        let reason = self.text_reasons.lock().get(index as usize)?.clone();
        Some(reason.create_error(platform))
    }
}

impl Table {
    pub fn typed(platform: &Platform, path: &str, options: &TableOptions, element: Type) -> Result<Table> {
        let mut opened = Opened::new(platform, list(platform, path)?, options.clone(), false)?;
        opened.folder_columns = folders::find_partition_fields(&opened.table, &element, || opened.own_names());
        opened.format.check_declared_schema(&opened.table, &element)?;
        opened.into_table(element)
    }

    pub fn input(&self, min_partitions: usize) -> Input {
        Input::of_files(self.files.clone(), self.format.clone(), self.options.clone(), min_partitions)
    }
}

fn list(platform: &Platform, path: &str) -> Result<Vec<SourceFile>> {
    let files = paths::list(platform, path, Folders::OfColumns)?;
    files.iter().try_for_each(SourceFile::check_not_empty)?;
    if files.is_empty() { Err(io_error(message!("{path} holds no files", path))) } else { Ok(files) }
}

/// A table whose format is known, and has prepared its files.
struct Opened<'a> {
    table: TableFiles<'a>,
    format: Format,
    is_inferred: bool,
    /// The partition columns: the field index of each, and its name in the directory names.
    folder_columns: Vec<(usize, String)>,
}

impl<'a> Opened<'a> {
    fn new(
        platform: &'a Platform,
        files: Vec<SourceFile>,
        options: TableOptions,
        is_inferred: bool,
    ) -> Result<Opened<'a>> {
        options.read.encoding()?;
        let mut table = TableFiles { platform, files, options, text_reasons: Vec::new() };
        let format = detection::detect_format(&mut table, is_inferred)?;
        if table.options.read.zone.is_some() && format != Format::PARQUET {
            return Err(Error::new(message!("`zone` applies only to Parquet files")));
        }
        format.prepare_table(&mut table)?;
        Ok(Opened { table, format, is_inferred, folder_columns: Vec::new() })
    }

    fn into_table(self, element: Type) -> Result<Table> {
        let partition_columns =
            folders::parse_partition_columns(&self.table, &element, &self.folder_columns, self.is_inferred)?;
        let TableFiles { files, options, .. } = self.table;
        let config = ReaderConfig {
            element: folders::remove_partition_fields(&element, &self.folder_columns),
            is_inferred: self.is_inferred,
            csv: options.csv,
        };
        let format = ReadFormat { format: self.format, config, partition_columns };
        Ok(Table { element, files, format, options: options.read })
    }
}
