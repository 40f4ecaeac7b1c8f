//! Refuses to list the data files of a Delta Lake, Iceberg or Hudi table. Such a directory also holds deleted and
//! uncommitted files, and only the table's transaction log says which are live.

use std::path::{Path, PathBuf};

use hashbrown::HashSet;

use super::io_error;
use rdd_core::errors::{Error, Result};
use rdd_core::message;
use rdd_core::platform::paths::{file_name, parent};
use rdd_core::platform::{Entry, FileSystem};

struct TableFormat {
    name: &'static str,
    /// The argument of Spark's `DataFrameReader.format`.
    spark_source: &'static str,
    log_directory: &'static str,
    /// If the directory's name is a common one, a test for the name of a file that identifies it.
    is_log_file: Option<fn(&str) -> bool>,
}

const TABLE_FORMATS: [TableFormat; 3] = [
    TableFormat { name: "Delta Lake", spark_source: "delta", log_directory: "_delta_log", is_log_file: None },
    TableFormat { name: "Apache Hudi", spark_source: "hudi", log_directory: ".hoodie", is_log_file: None },
    TableFormat {
        name: "Apache Iceberg",
        spark_source: "iceberg",
        log_directory: "metadata",
        is_log_file: Some(is_iceberg_metadata_file),
    },
];

/// Such as `v3.metadata.json` or `00003-UUID.metadata.json`, perhaps compressed.
fn is_iceberg_metadata_file(name: &str) -> bool {
    name.trim_start_matches('v').starts_with(|first: char| first.is_ascii_digit()) && name.contains(".metadata.json")
}

const DATA_FILE_EXTENSIONS: [&str; 4] = ["parquet", "orc", "avro", "hfile"];

/// Checks the paths of one listing. Each directory is examined once.
#[derive(Default)]
pub struct TransactionLogCheck {
    checked_parents: HashSet<PathBuf>,
    checked_ancestors: HashSet<PathBuf>,
}

impl TransactionLogCheck {
    /// Fails if `file` is a data file at any depth in a table. The log's own files may be read.
    pub fn check_file(&mut self, files: &dyn FileSystem, file: &Path) -> Result<()> {
        let is_data_file = DATA_FILE_EXTENSIONS.iter().any(|known| file.extension() == Some(known.as_ref()));
        if !is_data_file || !self.checked_parents.insert(parent(file).into()) {
            return Ok(());
        }
        let resolved = files.resolve(parent(file)).unwrap_or_else(|_| parent(file).into());
        let mut directory = resolved.as_path();
        while self.checked_ancestors.insert(directory.into()) {
            if let Some(format) = find_table_format(files, directory) {
                if resolved.starts_with(directory.join(format.log_directory)) {
                    // The table's other directories must still fail.
                    self.checked_ancestors.clear();
                    return Ok(());
                }
                return Err(format.create_error(directory));
            }
            directory = parent(directory);
        }
        Ok(())
    }
}

/// Fails if `directory` is the root of a table.
pub fn check_is_not_table_root(files: &dyn FileSystem, directory: &Path) -> Result<()> {
    find_table_format(files, directory).map_or(Ok(()), |format| Err(format.create_error(directory)))
}

fn find_table_format(files: &dyn FileSystem, directory: &Path) -> Option<&'static TableFormat> {
    TABLE_FORMATS.iter().find(|format| {
        let log = directory.join(format.log_directory);
        let has_file = |is_log_file: fn(&str) -> bool| {
            files.list(&log).is_ok_and(|paths| paths.iter().any(|path| is_log_file(&file_name(path))))
        };
        matches!(files.entry(&log), Ok(Entry::Folder)) && format.is_log_file.is_none_or(has_file)
    })
}

impl TableFormat {
    fn create_error(&self, root: &Path) -> Error {
        let root = root.display().to_string().replace(std::path::MAIN_SEPARATOR, "/");
        io_error(message!("{root} is a table in the {format} format, which is unsupported", root, format = self.name))
            .note(message!("its data files may include deleted rows, which only its transaction log identifies"))
            .help(message!(
                "export the current rows and read the export; in Spark: \
                 `spark.read.format(\"{source}\").load(\"{root}\").write.parquet(\"export\")`",
                source = self.spark_source,
                root
            ))
    }
}
