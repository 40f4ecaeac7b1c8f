//! The formats that have a line of text for each row.

use super::csv::{CsvStyle, CsvWriter};
use super::writer::Writer;
use rdd_builtins::formats::JsonPrinter;
use rdd_core::data::{Column, Type};
use rdd_core::errors::Result;

/// Each row as `println` shows it.
pub struct Printed;

impl Writer for Printed {
    fn write(&mut self, rows: &Column, out: &mut Vec<u8>) -> Result<()> {
        rows.print_lines(out);
        Ok(())
    }
}

pub struct JsonLines;

impl Writer for JsonLines {
    fn write(&mut self, rows: &Column, out: &mut Vec<u8>) -> Result<()> {
        let printer = JsonPrinter::new(rows);
        let mut lines = String::new();
        for row in 0..rows.len() {
            printer.print(row, &mut lines);
            lines.push('\n');
        }
        out.extend_from_slice(lines.as_bytes());
        Ok(())
    }
}

pub struct Csv {
    writer: CsvWriter,
    has_header: bool,
}

impl Csv {
    pub fn new(element: &Type, style: CsvStyle) -> Csv {
        Csv { has_header: style.header, writer: CsvWriter::new(element, style) }
    }
}

impl Writer for Csv {
    fn start(&self) -> Result<Option<Vec<u8>>> {
        Ok(if self.has_header { self.writer.header().map(String::into_bytes) } else { Some(Vec::new()) })
    }

    fn write(&mut self, rows: &Column, out: &mut Vec<u8>) -> Result<()> {
        let mut lines = String::new();
        self.writer.write(rows, &mut lines)?;
        out.extend_from_slice(lines.as_bytes());
        Ok(())
    }
}
