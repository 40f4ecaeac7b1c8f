//! Parquet.

use std::io::{self, Write};
use std::sync::Arc;

use jiff::tz::TimeZone;

use crate::CsvOptions;
use crate::format::{FileFormat, ReaderConfig, WriterConfig};
use crate::parquet::{self, ParquetReader, ParquetWriter};
use crate::reader::{Reader, Reading};
use crate::table_files::TableFiles;
use crate::writer::Writer;
use rdd_builtins::scalars::lift::Compiled;
use rdd_core::data::Type;
use rdd_core::errors::Result;
use rdd_core::platform::OpenFile;

pub struct ParquetFormat;

impl FileFormat for ParquetFormat {
    fn get_name(&self) -> &'static str {
        "parquet"
    }

    fn get_extensions(&self) -> &'static [&'static str] {
        &["parquet", "pq"]
    }

    fn matches_content(&self, head: &[u8]) -> bool {
        head.starts_with(b"PAR1\x15")
    }

    fn is_container(&self) -> bool {
        true
    }

    fn prepare_table(&self, table: &mut TableFiles) -> Result<()> {
        table.options.read.zone.as_deref().map_or(Ok(()), |zone| TimeZone::compile(zone).map(drop))
    }

    fn infer_schema(&self, table: &mut TableFiles) -> Result<Type> {
        parquet::infer_row_type(table)
    }

    fn check_declared_schema(&self, table: &TableFiles, element: &Type) -> Result<()> {
        parquet::check_time_zones(table, element)
    }

    fn read_column_names(&self, reading: Reading, _: &CsvOptions) -> Option<Vec<String>> {
        Some(parquet::read_footer(reading).ok()?.list_column_names())
    }

    fn create_reader(&self, config: &ReaderConfig) -> Box<dyn Reader> {
        Box::new(ParquetReader::new(config.element.clone(), config.is_inferred))
    }

    fn check_writable(&self, element: &Type, config: &WriterConfig) -> Result<()> {
        parquet::check_writable(element, config)
    }

    fn get_part_suffix(&self) -> &'static str {
        ".parquet"
    }

    fn create_writer(&self, element: &Type, config: &WriterConfig) -> Box<dyn Writer> {
        Box::new(ParquetWriter::new(element, config))
    }

    fn merge_parts(
        &self,
        parts: &mut dyn Iterator<Item = io::Result<Arc<dyn OpenFile>>>,
        element: &Type,
        config: &WriterConfig,
        output: &mut (dyn Write + Send),
    ) -> io::Result<()> {
        parquet::join(parts, (element, config), output)
    }
}
