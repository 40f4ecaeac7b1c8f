//! The readers of plain text: `textFile` and `wholeTextFiles`.

use std::sync::Arc;

use super::paths::SourceFile;
use super::pieces::AtLines;
use super::reader::{Chunks, Decoded, Reader, Reading};
use super::splits::{self, Split};
use super::text::Text;
use super::text_chunk::Parser;
use super::{MAX_RECORD_BYTES, too_long};
use rdd_core::data::{Buffer, Column, Extent, Value};
use rdd_core::errors::Result;
use rdd_core::message;
use rdd_core::platform::paths::remote_root;

pub struct Lines;

impl Reader for Lines {
    fn chunks<'a>(&'a self, reading: Reading<'a>) -> Result<Chunks<'a>> {
        match reading.plain_text()? {
            Some(text) => Ok(reading.ranges(text, Arc::new(Lines))),
            None => reading.unsplit(|| Ok(reading.cut(reading.stream()?, AtLines, Arc::new(Lines)))),
        }
    }
}

impl Parser for Lines {
    fn parse(&self, text: &Text, _: bool) -> (Decoded, Buffer<Extent>) {
        let lines = text.lines();
        let extents = lines.extents.clone();
        (Ok(Column::Str(lines)).into(), extents)
    }
}

pub struct WholeFiles;

impl Reader for WholeFiles {
    fn skips_folders(&self) -> bool {
        true
    }

    fn partitions(&self, files: &[SourceFile], at_least: usize) -> Vec<Vec<Split>> {
        splits::pack(files, at_least)
    }

    fn chunks<'a>(&'a self, reading: Reading<'a>) -> Result<Chunks<'a>> {
        let file = reading.file;
        let mut stream = reading.stream()?;
        while !stream.ended {
            if (stream.pending.len() as u64).max(file.size().unwrap_or(0)) > MAX_RECORD_BYTES as u64 {
                return Err(
                    too_long(&file.name, message!("this file")).help(message!("read it line by line, with `textFile`"))
                );
            }
            stream.read_more()?;
        }

        let name = match &file.path {
            None => file.name.clone(),
            Some(path) if remote_root(path).is_some() => path.display().to_string(),
            Some(path) if cfg!(windows) => format!("file:/{}", path.display().to_string().replace('\\', "/")),
            Some(path) => format!("file:{}", path.display()),
        };
        let chunk = reading.chunk(stream.take(stream.pending.len()), Arc::new(Named(name)));
        Ok(Box::new(std::iter::once(Ok(chunk))))
    }
}

/// Gives one row: this name, and all the text.
struct Named(String);

impl Parser for Named {
    fn parse(&self, text: &Text, _: bool) -> (Decoded, Buffer<Extent>) {
        let whole = text.error.is_none().then(|| Extent::new(0, text.text.len()));
        let contents = text.strings(whole.into_iter().collect());
        let names = Column::Const(Value::from(self.0.as_str()), contents.len());
        let extents = contents.extents.clone();
        (Ok(Column::pair(names, Column::Str(contents))).into(), extents)
    }
}
