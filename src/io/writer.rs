//! What it takes to write a format. Nothing here assumes that a file is text.

use rdd_core::data::Column;
use rdd_core::errors::Result;

/// A file is the start, then what `write` makes of each batch, then the end. The rows of several parts may be put
/// between one start and one end.
pub trait Writer: Send {
    /// `None` while it depends on rows that have not been written yet, as the header of CSV Rows does.
    fn start(&self) -> Result<Option<Vec<u8>>> {
        Ok(Some(Vec::new()))
    }

    /// It is never given an empty batch.
    fn write(&mut self, rows: &Column, out: &mut Vec<u8>) -> Result<()>;

    fn end(&mut self) -> Result<Vec<u8>> {
        Ok(Vec::new())
    }
}

/// One whole file, as it is written.
pub struct Document {
    writer: Box<dyn Writer>,
    has_started: bool,
}

impl Document {
    pub fn new(writer: Box<dyn Writer>) -> Document {
        Document { writer, has_started: false }
    }

    /// Appends the rows, after the start if that is still due. An empty batch writes just that.
    pub fn write(&mut self, rows: &Column, out: &mut Vec<u8>) -> Result<()> {
        let before = out.len();
        if !rows.is_empty() {
            self.writer.write(rows, out)?;
        }
        if !self.has_started
            && let Some(start) = self.writer.start()?
        {
            out.splice(before..before, start);
            self.has_started = true;
        }
        Ok(())
    }

    /// From now on only rows are written, for a file whose start is written by someone else.
    pub(super) fn leave_out_start(&mut self) {
        self.has_started = true;
    }

    pub(super) fn end(&mut self) -> Result<Vec<u8>> {
        self.writer.end()
    }

    pub(super) fn writer(&self) -> &dyn Writer {
        &*self.writer
    }
}
