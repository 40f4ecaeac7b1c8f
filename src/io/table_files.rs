//! The files and options of one table, as a format sees them while it infers the schema.

use crate::inference::TextReason;
use crate::paths::SourceFile;
use crate::reader::Reading;
use crate::splits::Split;
use crate::{CsvOptions, MergedCells, ReadOptions, columns_differ, io_error};
use rdd_core::data::Type;
use rdd_core::errors::{Error, Result};
use rdd_core::message;
use rdd_core::platform::Platform;

#[derive(Clone, Debug, Default)]
pub struct TableOptions {
    /// An extension of the format, if the script names one.
    pub format: Option<String>,
    pub sheet: Option<String>,
    pub merged: Option<MergedCells>,
    /// The columns whose types the script gives.
    pub types: Vec<(String, Type)>,
    pub csv: CsvOptions,
    pub read: ReadOptions,
}

pub struct TableFiles<'a> {
    pub platform: &'a Platform,
    /// Never empty.
    pub files: Vec<SourceFile>,
    pub options: TableOptions,
    /// Why inference left columns as text, by the index in their `Flavour::InferredText`.
    pub text_reasons: Vec<TextReason>,
}

impl TableFiles<'_> {
    /// Calls `read` on the whole of the file at `index`.
    pub fn read_file<T>(&self, index: usize, read: impl FnOnce(Reading) -> T) -> T {
        let file = &self.files[index];
        read(Reading::new(self.platform, file, &Split::whole(index, file), &self.options.read))
    }

    /// Each file for which `convert` returns bytes is read from those bytes afterwards.
    pub fn replace_contents(&mut self, convert: impl Fn(Reading) -> Option<Result<Vec<u8>>>) -> Result<()> {
        for index in 0..self.files.len() {
            if let Some(bytes) = self.read_file(index, &convert).transpose()? {
                self.files[index].hold(bytes);
            }
        }
        Ok(())
    }

    /// For each column of the first file, its index in another file, whose columns may be in any order. Each argument
    /// is a file's index and its column names.
    pub fn align_columns(
        &self,
        (first_file, first_names): (usize, &[String]),
        (other_file, other_names): (usize, &[String]),
    ) -> Result<Vec<usize>> {
        let find_column = |(index, name): (usize, &String)| {
            let is_in_order = other_names.get(index) == Some(name);
            if is_in_order { Some(index) } else { other_names.iter().position(|other| other == name) }
        };
        let indices: Option<Vec<usize>> = first_names.iter().enumerate().map(find_column).collect();
        indices.filter(|indices| indices.len() == other_names.len()).ok_or_else(|| {
            columns_differ((&self.files[first_file].name, first_names), (&self.files[other_file].name, other_names))
        })
    }

    pub fn create_empty_error(&self) -> Error {
        io_error(message!("{name} is empty, so it has no columns", name = self.files[0].name))
            .help(message!("to read a file that may be empty, give the type of its rows: `tableFile[Sale](path)`"))
    }
}
