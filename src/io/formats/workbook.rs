//! Excel workbooks. A sheet is converted to CSV in memory, and then inferred and read as CSV.

use super::csv::CSV;
use crate::csv::CsvOptions;
use crate::format::{FileFormat, ReaderConfig, WriterConfig};
use crate::reader::{Reader, Reading};
use crate::table_files::TableFiles;
use crate::workbook::{MAX_ROWS, apply_saved_schemas, read_saved_schemas, sheet_as_csv, write_workbook};
use crate::writer::Writer;
use rdd_core::data::{Column, Type};
use rdd_core::errors::{Error, Result};
use rdd_core::language::grouped;
use rdd_core::message;

pub struct WorkbookFormat;

impl FileFormat for WorkbookFormat {
    fn get_name(&self) -> &'static str {
        "xlsx"
    }

    fn get_extensions(&self) -> &'static [&'static str] {
        &["xlsx", "xlsm"]
    }

    fn is_container(&self) -> bool {
        true
    }

    fn prepare_table(&self, table: &mut TableFiles) -> Result<()> {
        let csv = &mut table.options.csv;
        (csv.separator, csv.quote, csv.escape) = (Some(",".into()), Some(Some(b'"')), None);
        csv.quotes_mark_text = true;
        table.options.read.encoding = None;

        let options = table.options.clone();
        let saved_schemas = read_saved_schemas(table);
        table.replace_contents(|reading| Some(sheet_as_csv(reading, &options)))?;
        apply_saved_schemas(table, &saved_schemas);
        Ok(())
    }

    fn infer_schema(&self, table: &mut TableFiles) -> Result<Type> {
        CSV.infer_schema(table)
    }

    fn read_column_names(&self, reading: Reading, options: &CsvOptions) -> Option<Vec<String>> {
        CSV.read_column_names(reading, options)
    }

    fn create_reader(&self, config: &ReaderConfig) -> Box<dyn Reader> {
        CSV.create_reader(config)
    }

    fn get_driver_row_limit(&self) -> Option<usize> {
        Some(MAX_ROWS)
    }

    /// Excel refuses an `.xlsm` file that has no macro part.
    fn writes_extension(&self, extension: &str) -> bool {
        extension == "xlsx"
    }

    fn create_writer(&self, element: &Type, _: &WriterConfig) -> Box<dyn Writer> {
        Box::new(WorkbookWriter { element: element.clone(), batches: Vec::new() })
    }
}

/// Buffers the rows, since the archive is written at once.
struct WorkbookWriter {
    element: Type,
    batches: Vec<Column>,
}

impl Writer for WorkbookWriter {
    fn write(&mut self, rows: &Column, _: &mut Vec<u8>) -> Result<()> {
        self.batches.push(rows.clone());
        Ok(())
    }

    fn end(&mut self) -> Result<Vec<u8>> {
        let rows = Column::concat(&self.batches);
        if rows.len() > MAX_ROWS {
            return Err(Error::new(message!(
                "a workbook holds {max} rows below its header, and there are more",
                max = grouped(MAX_ROWS as u64)
            ))
            .help(message!("save the table as CSV or Parquet")));
        }
        write_workbook(&rows, &self.element)
    }
}
