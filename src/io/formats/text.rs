//! Plain text.

use crate::format::{FileFormat, ReaderConfig, WriterConfig};
use crate::plain::{Lines, WholeFiles};
use crate::reader::Reader;
use crate::text_writers::Printed;
use crate::writer::Writer;
use rdd_core::data::Type;

pub struct TextFormat {
    /// Whether a record is a file's path and content, instead of one line.
    pub is_whole_file: bool,
}

impl FileFormat for TextFormat {
    fn get_name(&self) -> &'static str {
        if self.is_whole_file { "whole text" } else { "text" }
    }

    fn create_reader(&self, _: &ReaderConfig) -> Box<dyn Reader> {
        if self.is_whole_file { Box::new(WholeFiles) } else { Box::new(Lines) }
    }

    fn create_writer(&self, _: &Type, _: &WriterConfig) -> Box<dyn Writer> {
        Box::new(Printed)
    }
}
