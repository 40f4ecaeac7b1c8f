//! The [`FileFormat`] trait: how one format is detected, inferred, read and written. `formats` has the registry.

use std::io::{self, Write};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::reader::{Reader, Reading};
use crate::table_files::TableFiles;
use crate::writer::Writer;
use crate::{CsvOptions, CsvStyle};
use rdd_core::data::Type;
use rdd_core::errors::Result;
use rdd_core::platform::OpenFile;

pub trait FileFormat: Sync {
    /// Unique in the registry.
    fn get_name(&self) -> &'static str;

    // Detection

    /// The lowercase extensions that select it for a table. A format with none is never a table's format.
    fn get_extensions(&self) -> &'static [&'static str] {
        &[]
    }

    /// Whether the first bytes of a file identify this format.
    fn matches_content(&self, _head: &[u8]) -> bool {
        false
    }

    /// Whether a file has internal compression and an index. Such a file cannot be read from a pipe as it arrives,
    /// compressed as a whole, or concatenated with another.
    fn is_container(&self) -> bool {
        false
    }

    // Inference

    /// Adjusts a table's options or contents before it is inferred or read.
    fn prepare_table(&self, _table: &mut TableFiles) -> Result<()> {
        Ok(())
    }

    /// The row type of a table. What the reader needs of the inference is recorded in `table.options`.
    fn infer_schema(&self, _table: &mut TableFiles) -> Result<Type> {
        unreachable!("{} has no extension, so no table has this format", self.get_name())
    }

    /// Fails if the files of `table` cannot be read together as `element`, a row type that the script gives.
    fn check_declared_schema(&self, _table: &TableFiles, _element: &Type) -> Result<()> {
        Ok(())
    }

    /// The column names of one file, or `None` if they cannot be read.
    fn read_column_names(&self, _reading: Reading, _options: &CsvOptions) -> Option<Vec<String>> {
        None
    }

    /// Whether a column may be absent from every sampled record.
    fn has_sparse_columns(&self) -> bool {
        false
    }

    // Reading

    fn create_reader(&self, config: &ReaderConfig) -> Box<dyn Reader>;

    // Writing

    /// Fails if rows of type `element` cannot be written with `config`.
    fn check_writable(&self, _element: &Type, _config: &WriterConfig) -> Result<()> {
        Ok(())
    }

    /// What the driver must put into the [`WriterConfig`] before rows of type `element` are written.
    fn get_write_prerequisite(&self, _element: &Type) -> Option<WritePrerequisite> {
        None
    }

    /// For a format that only the driver writes, the maximum row count of a file.
    fn get_driver_row_limit(&self) -> Option<usize> {
        None
    }

    /// Whether `saveAsTable` writes this format to a file whose name has this extension.
    fn writes_extension(&self, _extension: &str) -> bool {
        true
    }

    /// The suffix of the name of an uncompressed part file, including its dot.
    fn get_part_suffix(&self) -> &'static str {
        ""
    }

    fn create_writer(&self, element: &Type, config: &WriterConfig) -> Box<dyn Writer>;

    /// Writes the complete files `parts` of a container format to `output` as one file.
    fn merge_parts(
        &self,
        _parts: &mut dyn Iterator<Item = io::Result<Arc<dyn OpenFile>>>,
        _element: &Type,
        _config: &WriterConfig,
        _output: &mut (dyn Write + Send),
    ) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

/// What a [`Reader`] is created from. Each format ignores the fields of the others.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReaderConfig {
    pub element: Type,
    /// Whether `element` was inferred from a sample, so that other records may have more fields.
    pub is_inferred: bool,
    pub csv: CsvOptions,
}

/// What a [`Writer`] is created from. Each format ignores the fields of the others.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct WriterConfig {
    pub csv: CsvStyle,
    /// The internal compression of a container format, if not its default.
    pub codec: Option<String>,
    /// The `decimalScale` option: the scale of every BigDecimal column of a Parquet file.
    pub decimal_scale: Option<i64>,
}

/// Information about the rows that their type does not give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WritePrerequisite {
    /// An [`Outline`](crate::Outline) of all the rows, which takes a job.
    Outline,
    /// The header of the file that the rows were read from, for an output with no rows.
    SourceHeader,
}
