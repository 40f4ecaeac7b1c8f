//! JSON and JSON Lines.

use crate::CsvOptions;
use crate::format::{FileFormat, ReaderConfig, WriterConfig};
use crate::inference::ColumnPath;
use crate::json::JsonReader;
use crate::json_conversion::Conversion;
use crate::json_types::{JsonInference, sample};
use crate::reader::{Reader, Reading};
use crate::sampling::{get_glance_share, shares};
use crate::table_files::TableFiles;
use crate::text_writers::JsonLines;
use crate::writer::Writer;
use rdd_core::data::Type;
use rdd_core::errors::Result;

pub struct JsonFormat;

impl FileFormat for JsonFormat {
    fn get_name(&self) -> &'static str {
        "json"
    }

    fn get_extensions(&self) -> &'static [&'static str] {
        &["json", "jsonl", "ndjson"]
    }

    fn matches_content(&self, head: &[u8]) -> bool {
        let text = head.strip_prefix("\u{feff}".as_bytes()).unwrap_or(head);
        let mut tokens = text.iter().filter(|byte| !byte.is_ascii_whitespace());
        matches!((tokens.next(), tokens.next()), (Some(b'{'), Some(b'"')) | (Some(b'['), Some(b'{')))
    }

    fn infer_schema(&self, table: &mut TableFiles) -> Result<Type> {
        let sample_file = |(index, share)| table.read_file(index, |reading| sample(reading, share));
        let batches = shares(&table.files).into_iter().map(sample_file).collect::<Result<Vec<_>>>()?.concat();
        if batches.iter().all(|batch| batch.is_empty()) {
            return Err(table.create_empty_error());
        }
        let mut inference = JsonInference::new(table.options.csv.create_context(), &table.options.types);
        let element = inference.infer_records(&batches);
        (table.text_reasons, table.options.csv.json_notations) = (inference.text_reasons, inference.notations);
        Ok(element)
    }

    fn read_column_names(&self, reading: Reading, _: &CsvOptions) -> Option<Vec<String>> {
        let batches = sample(reading, get_glance_share(reading.file)).ok()?;
        Some(JsonInference::default().infer_records(&batches).field_names().to_vec())
    }

    fn has_sparse_columns(&self) -> bool {
        true
    }

    fn create_reader(&self, config: &ReaderConfig) -> Box<dyn Reader> {
        let conversion = Conversion::plan(&config.element, &ColumnPath::default(), &config.csv);
        Box::new(JsonReader { element: config.element.clone(), is_inferred: config.is_inferred, conversion })
    }

    fn create_writer(&self, _: &Type, _: &WriterConfig) -> Box<dyn Writer> {
        Box::new(JsonLines)
    }
}
