//! The registry of file formats. To add a format, implement [`FileFormat`] in a file here and list it in [`REGISTRY`].

mod csv;
mod json;
mod object;
mod parquet;
mod text;
mod workbook;

use std::fmt;
use std::ops::Deref;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Compression;
use crate::format::FileFormat;

const REGISTRY: [Format; 8] = [
    Format::TEXT,
    Format::WHOLE_TEXT,
    Format::CSV,
    Format::TSV,
    Format::JSON,
    Format::OBJECT,
    Format::PARQUET,
    Format::WORKBOOK,
];

/// A registered format. It is serialized as its name, so that it can be sent to an executor.
#[derive(Clone, Copy)]
pub struct Format(&'static dyn FileFormat);

impl Format {
    pub const TEXT: Format = Format(&text::TextFormat { is_whole_file: false });
    pub const WHOLE_TEXT: Format = Format(&text::TextFormat { is_whole_file: true });
    pub const CSV: Format = Format(&csv::CSV);
    pub const TSV: Format = Format(&csv::TSV);
    pub const JSON: Format = Format(&json::JsonFormat);
    pub const OBJECT: Format = Format(&object::ObjectFormat);
    pub const PARQUET: Format = Format(&parquet::ParquetFormat);
    pub const WORKBOOK: Format = Format(&workbook::WorkbookFormat);

    pub(crate) fn list_all() -> impl Iterator<Item = Format> {
        REGISTRY.into_iter()
    }

    pub fn find_by_extension(extension: &str) -> Option<Format> {
        let extension = extension.to_lowercase();
        Format::list_all().find(|format| format.get_extensions().contains(&extension.as_str()))
    }

    pub(crate) fn find_by_file_name(name: &str) -> Option<Format> {
        Format::find_by_extension(get_extension(name)?)
    }

    /// The format that `saveAsTable` writes to a file of this name.
    pub fn find_for_saving(name: &str) -> Option<Format> {
        let extension = get_extension(name)?.to_lowercase();
        let format = Format::find_by_extension(&extension).filter(|format| format.writes_extension(&extension))?;
        (!format.is_container() || Compression::of_file(name).is_none()).then_some(format)
    }

    /// CSV has no signature, so it is the format of a file that no other format matches.
    pub(crate) fn find_by_content(head: &[u8]) -> Format {
        Format::list_all().find(|format| format.matches_content(head)).unwrap_or(Format::CSV)
    }
}

/// The extension before that of any compression: `csv` for `sales.csv.gz`.
fn get_extension(name: &str) -> Option<&str> {
    Some(Compression::strip_extension(name).rsplit_once('.')?.1)
}

impl Deref for Format {
    type Target = dyn FileFormat;

    fn deref(&self) -> &Self::Target {
        self.0
    }
}

impl PartialEq for Format {
    fn eq(&self, other: &Format) -> bool {
        self.get_name() == other.get_name()
    }
}

impl fmt::Debug for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.get_name())
    }
}

impl Serialize for Format {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.get_name())
    }
}

impl<'de> Deserialize<'de> for Format {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Format, D::Error> {
        let name = String::deserialize(deserializer)?;
        let format = Format::list_all().find(|format| format.get_name() == name);
        format.ok_or_else(|| D::Error::custom(format_args!("unknown file format `{name}`")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_format_is_found_by_its_name_and_its_extensions() {
        for (index, format) in Format::list_all().enumerate() {
            let decoded: Format = postcard::from_bytes(&postcard::to_vec(&format).unwrap()).unwrap();
            assert_eq!(Format::list_all().position(|other| other == decoded), Some(index));
            for extension in format.get_extensions() {
                let name = format!("sales.{}.gz", extension.to_uppercase());
                assert_eq!(Format::find_by_file_name(&name), Some(format));
            }
        }
    }
}
