//! A task's side of a save: writing one part.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::compression::Packer;
use super::csv::{CsvStyle, columns_differ};
use super::format::WriterConfig;
use super::writer::{Document, Writer};
use super::{Compression, Doing, Format, cannot};
use rdd_core::data::{Column, Type};
use rdd_core::errors::{Error, Result};
use rdd_core::platform::paths::unique_name;
use rdd_core::platform::{FileSystem, NewFile, Platform};

/// A [`Writer`] as data, which can be sent to another process.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SaveFormat {
    pub format: Format,
    pub config: WriterConfig,
}

impl SaveFormat {
    pub fn for_csv(style: CsvStyle) -> SaveFormat {
        SaveFormat { format: Format::CSV, config: WriterConfig { csv: style, ..WriterConfig::default() } }
    }

    pub fn writer(&self, element: &Type) -> Box<dyn Writer> {
        self.format.create_writer(element, &self.config)
    }

    pub(super) fn check_writable(&self, element: &Type) -> Result<()> {
        self.format.check_writable(element, &self.config)
    }
}

impl From<Format> for SaveFormat {
    fn from(format: Format) -> SaveFormat {
        SaveFormat { format, config: WriterConfig::default() }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Output {
    /// The target, as messages show it.
    pub(super) name: String,
    pub(super) staging: PathBuf,
    pub(super) format: SaveFormat,
    pub(super) element: Type,
    /// The parts will be joined end to end, so each is written without a start or an end.
    pub(super) single: bool,
    pub(super) compression: Option<Compression>,
}

impl Output {
    /// Each attempt has a file of its own, so a task that runs twice does no harm.
    pub fn part(&self, platform: &Platform, partition: usize) -> Result<PartWriter> {
        let files = platform.files(&self.staging).clone();
        let name = unique_name(&format!("attempt-{partition}-"));
        let file = files.create(&self.staging.join(&name)).map_err(|cause| self.failure(cause))?;
        let file = Packer::new(file, self.compression).map_err(|cause| self.failure(cause))?;

        let mut document = Document::new(self.writer());
        if self.single {
            document.leave_out_start();
        }
        Ok(PartWriter { output: self.clone(), files, document, file, name, pending: Vec::new() })
    }

    pub(super) fn writer(&self) -> Box<dyn Writer> {
        self.format.writer(&self.element)
    }

    /// What a single file holds before the rows of these parts. Where only the tasks saw it, they must all agree.
    pub(super) fn start(&self, files: &dyn FileSystem, parts: &[String]) -> Result<Vec<u8>> {
        let mut shared = self.writer().start()?;
        for path in parts.iter().map(|part| self.start_path(part)).filter(|path| files.exists(path)) {
            let mut start = Vec::new();
            files.copy(&path, &mut start).map_err(|cause| self.failure(cause))?;
            if let Some(first) = shared.filter(|first| *first != start) {
                return Err(columns_differ(&String::from_utf8_lossy(&first), &String::from_utf8_lossy(&start)));
            }
            shared = Some(start);
        }
        Ok(shared.unwrap_or_default())
    }

    fn start_path(&self, part: &str) -> PathBuf {
        self.staging.join(part).with_extension("start")
    }

    pub(super) fn failure(&self, cause: std::io::Error) -> Error {
        cannot(Doing::Save, &self.name, cause)
    }
}

pub struct PartWriter {
    output: Output,
    files: Arc<dyn FileSystem>,
    document: Document,
    file: Packer<Box<dyn NewFile>>,
    name: String,
    /// Rows that wait until there are enough for a write.
    pending: Vec<u8>,
}

impl PartWriter {
    pub fn write(&mut self, rows: &Column) -> Result<()> {
        const WRITE_BYTES: usize = 256 << 10;
        self.document.write(rows, &mut self.pending)?;
        if self.pending.len() >= WRITE_BYTES { self.flush() } else { Ok(()) }
    }

    /// Gives the name to hand to [`super::Save::commit`].
    pub fn finish(mut self) -> Result<String> {
        // A part with no rows may still owe its start.
        self.write(&Column::EMPTY)?;
        if self.output.single {
            self.leave_start()?;
        } else {
            self.pending.extend(self.document.end()?);
        }
        self.flush()?;
        self.file.finish().and_then(|file| file.close()).map_err(|cause| self.output.failure(cause))?;
        Ok(self.name)
    }

    /// Puts the start beside the part, if it took the rows to know it.
    fn leave_start(&self) -> Result<()> {
        let (None, Some(start)) = (self.output.writer().start()?, self.document.writer().start()?) else {
            return Ok(());
        };
        self.files.write(&self.output.start_path(&self.name), &start).map_err(|cause| self.output.failure(cause))
    }

    fn flush(&mut self) -> Result<()> {
        self.file.write(&self.pending).map_err(|cause| self.output.failure(cause))?;
        self.pending.clear();
        Ok(())
    }
}
