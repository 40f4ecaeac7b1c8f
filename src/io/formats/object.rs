//! Object files and checkpoints.

use crate::format::{FileFormat, ReaderConfig, WriterConfig};
use crate::object::{ObjectReader, ObjectWriter};
use crate::reader::Reader;
use crate::writer::Writer;
use rdd_core::data::Type;
use rdd_core::errors::{Error, Result};
use rdd_core::message;

pub struct ObjectFormat;

impl FileFormat for ObjectFormat {
    fn get_name(&self) -> &'static str {
        "object"
    }

    fn create_reader(&self, config: &ReaderConfig) -> Box<dyn Reader> {
        Box::new(ObjectReader { element: config.element.clone() })
    }

    fn check_writable(&self, element: &Type, _: &WriterConfig) -> Result<()> {
        if element.is_plain_data() {
            return Ok(());
        }
        Err(Error::new(message!(
            "{element} cannot be saved: a function, an RDD or an object with methods means nothing to another run",
            element
        ))
        .help(message!("`map` each element to a tuple or a plain case class first")))
    }

    fn create_writer(&self, element: &Type, _: &WriterConfig) -> Box<dyn Writer> {
        Box::new(ObjectWriter { element: element.clone() })
    }
}
