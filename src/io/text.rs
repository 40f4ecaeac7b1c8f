//! A chunk's bytes as checked text that knows its place in the file.

use std::ops::Range;
use std::sync::Arc;

use super::bytes::Window;
use super::paths::SourceFile;
use super::{ReadOptions, io_error, lines, too_long};
use rdd_builtins::formats::excerpt;
use rdd_core::data::{Extent, Strings, utf8};
use rdd_core::errors::{Error, Result};
use rdd_core::message;

pub struct Text<'a> {
    pub text: Arc<String>,
    /// Where the first record starts. What lies before is blanked.
    pub start: usize,
    /// What is wrong with the line that would come next.
    pub error: Option<Error>,
    pub replaced: usize,
    file: &'a SourceFile,
    origin: Origin<'a>,
}

/// Where a text's first record lies in its file.
#[derive(Clone, Copy)]
enum Origin<'a> {
    Line(u64),
    /// Lines are counted only if a message needs their number.
    Offset(&'a Window, u64),
}

impl<'a> Text<'a> {
    pub fn at_line(file: &'a SourceFile, bytes: Vec<u8>, line: u64, options: &ReadOptions) -> Text<'a> {
        Text::new(file, bytes, 0, Origin::Line(line), options)
    }

    pub fn of_records(
        file: &'a SourceFile,
        all: &'a Window,
        range: Range<u64>,
        options: &ReadOptions,
    ) -> Result<Text<'a>> {
        let bytes = all.read_range(range.clone()).map_err(|cause| file.failure(cause))?;
        Ok(Text::new(file, bytes, 0, Origin::Offset(all, range.start), options))
    }

    /// Reads the lines that a range of a plain file owns.
    pub fn read(file: &'a SourceFile, all: &'a Window, range: Range<u64>, options: &ReadOptions) -> Result<Text<'a>> {
        let mut owned = lines::read_owned(all, range.clone()).map_err(|cause| file.failure(cause))?;
        // The range may start in the middle of a character.
        owned.bytes[..owned.start].fill(b' ');
        let origin = Origin::Offset(all, range.start + owned.start as u64);
        let mut text = Text::new(file, owned.bytes, owned.start, origin, options);
        if owned.too_long && text.error.is_none() {
            text.error = Some(too_long(&text.place(text.text.len()), message!("this line")));
        }
        Ok(text)
    }

    fn new(file: &'a SourceFile, bytes: Vec<u8>, start: usize, origin: Origin<'a>, options: &ReadOptions) -> Text<'a> {
        let of = |text: String| Text { text: Arc::new(text), start, error: None, replaced: 0, file, origin };
        let bytes = match utf8(bytes) {
            Ok(text) => return of(text),
            Err(bytes) if options.replace_invalid => {
                let replaced = bytes.utf8_chunks().filter(|run| !run.invalid().is_empty()).count();
                return Text { replaced, ..of(String::from_utf8_lossy(&bytes).into_owned()) };
            }
            Err(bytes) => bytes,
        };
        let valid = bytes.utf8_chunks().next().map_or("", |run| run.valid());
        let good_lines = valid.rfind(['\n', '\r']).map_or(start, |end| end + 1);
        let text = of(valid[..good_lines].to_owned());
        let error = misfit(&text.place(good_lines), &bytes[good_lines..], options);
        Text { error: Some(error), ..text }
    }

    pub fn lines(&self) -> Strings {
        self.strings(lines::extents(self.text.as_bytes(), self.start))
    }

    pub fn strings(&self, extents: Vec<Extent>) -> Strings {
        Strings { text: self.text.clone(), extents: extents.into() }
    }

    /// `file:line` of a byte of this text.
    pub fn place(&self, offset: usize) -> String {
        self.places()(offset)
    }

    /// [`Text::place`] for rising offsets, counting each line once.
    pub fn places(&self) -> impl FnMut(usize) -> String {
        let mut line = match self.origin {
            Origin::Line(line) => Some(line),
            Origin::Offset(all, offset) => lines::number_at(self.file, all, offset).ok(),
        };
        let mut counted = self.start;
        move |offset| {
            let below = lines::count_ends(&self.text.as_bytes()[std::mem::replace(&mut counted, offset)..offset]);
            line = line.map(|line| line + below);
            line.map_or_else(|| self.file.name.clone(), |line| format!("{}:{line}", self.file.name))
        }
    }

    /// Starts an error's message with the place of a byte.
    pub fn locate(&self, offset: usize, mut error: Error) -> Error {
        error.message = message!("{place}: {message}", place = self.place(offset), message = error.message.clone());
        error
    }
}

fn misfit(place: &str, rest: &[u8], options: &ReadOptions) -> Error {
    let encoding = options.encoding.as_deref().unwrap_or("UTF-8");
    io_error(message!("{place}: this line is not {encoding} text", place, encoding))
        .note(message!("the line is: {rest}", rest = excerpt(rest)))
        .help(message!(
            "name the file's encoding, such as `encoding = \"gbk\"` or `encoding = \"windows-1252\"`, \
         or put \u{fffd} for what does not fit with `invalid = \"replace\"`"
        ))
}
