//! A file's bytes in order: unpacked, and for text turned into UTF-8.

use std::io::{self, ErrorKind, Read};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};

use super::paths::SourceFile;
use super::reader::Reading;
use super::signature::{HEAD_BYTES, check_is_text};
use super::{CHUNK_BYTES, Compression, Doing, cannot, io_error};
use rdd_core::errors::{Error, Result};
use rdd_core::message;
use rdd_core::platform::{Entry, OpenFile};

/// No UTF-8 text holds this byte. It stands for bytes that do not fit another encoding, so that they are reported or
/// replaced in one place, along with bad UTF-8.
const MISFIT: u8 = 0xff;

/// A run of a file's stored bytes.
pub struct Window {
    pub file: Arc<dyn OpenFile>,
    pub bytes: Range<u64>,
}

impl Window {
    /// The offsets are the file's.
    pub fn read_range(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.file.append(range.start, (range.end - range.start) as usize, &mut bytes).map(|_| bytes)
    }

    fn append(&mut self, limit: usize, out: &mut Vec<u8>) -> io::Result<usize> {
        let count = self.bytes.end.saturating_sub(self.bytes.start).min(limit as u64) as usize;
        self.file.append(self.bytes.start, count, out)?;
        self.bytes.start += count as u64;
        Ok(count)
    }
}

impl Read for Window {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut bytes = Vec::new();
        let count = self.append(buffer.len(), &mut bytes)?;
        buffer[..count].copy_from_slice(&bytes);
        Ok(count)
    }
}

impl Reading<'_> {
    /// The file as stored, unless it is a pipe.
    pub(super) fn stored(self) -> Result<Option<Window>> {
        if let Some(contents) = &self.file.contents {
            return Ok(Some(Window { file: contents.clone(), bytes: 0..contents.len() as u64 }));
        }
        let (Some(path), Entry::File(stamp)) = (&self.file.path, self.file.entry) else { return Ok(None) };
        let file = self.files.open(path, stamp).map_err(|cause| self.file.failure(cause))?;
        Ok(Some(Window { file, bytes: 0..stamp.size }))
    }

    /// The file's text after its byte-order mark, if that is UTF-8 which can be read from any offset.
    pub(super) fn plain_text(self) -> Result<Option<Window>> {
        let Some(Window { file, bytes }) = self.stored()?.filter(|_| self.file.compression().is_none()) else {
            return Ok(None);
        };
        let encoding = self.options.encoding()?;
        let mut head = Vec::new();
        file.append(0, HEAD_BYTES, &mut head).map_err(|cause| self.file.failure(cause))?;
        check_is_text(&self.file.name, &head, encoding)?;
        let (encoding, mark) = Encoding::for_bom(&head).unwrap_or((encoding.unwrap_or(UTF_8), 0));
        Ok((encoding == UTF_8).then_some(Window { file, bytes: mark as u64..bytes.end }))
    }

    /// The whole file's bytes.
    pub(super) fn unpacked(self) -> Result<Box<dyn Read + Send>> {
        let stored = match self.stored()? {
            Some(window) => Box::new(window),
            None => self.pipe()?,
        };
        match self.file.compression() {
            Some(compression) => compression.reader(stored).map_err(|cause| self.file.failure(cause)),
            None => Ok(stored),
        }
    }

    /// All that a pipe gives, for a reader that must go through it twice.
    pub(super) fn whole_pipe(self) -> Result<Vec<u8>> {
        const MAX_BYTES: usize = 1 << 30;
        let (name, mut pipe, mut bytes) = (&self.file.name, self.unpacked()?, Vec::new());
        while pipe
            .by_ref()
            .take(CHUNK_BYTES as u64)
            .read_to_end(&mut bytes)
            .map_err(|cause| self.file.failure(cause))?
            > 0
        {
            rdd_core::data::cancellation::check()?;
            if bytes.len() > MAX_BYTES {
                return Err(io_error(message!(
                    "{name} gives more than the limit of 1 GiB for a table whose types are not given",
                    name
                ))
                .help(message!("save it to a file first, or give the type of its rows: `tableFile[Sale](path)`")));
            }
        }
        Ok(bytes)
    }

    fn pipe(self) -> Result<Box<dyn Read + Send>> {
        let file = self.file;
        if !file.opened.swap(true, Ordering::Relaxed)
            && let Some(pipe) = self.files.open_pipe(file.path.as_deref()).map_err(|cause| file.failure(cause))?
        {
            return Ok(pipe);
        }
        Err(io_error(message!("{name} can be read only once, and it has been read already", name = file.name))
            .help(message!("to use its rows in more than one action, `cache` the RDD")))
    }
}

impl SourceFile {
    /// Even nothing takes some bytes to compress, so a file of none is a download or a copy that failed.
    pub fn check_not_empty(&self) -> Result<()> {
        let is_cut = self.size() == Some(0) && self.compression().is_some_and(Compression::has_header);
        if is_cut { Err(self.failure(ErrorKind::UnexpectedEof.into())) } else { Ok(()) }
    }

    pub fn failure(&self, cause: io::Error) -> Error {
        match (self.compression(), cause.kind()) {
            (Some(compression), ErrorKind::UnexpectedEof) => io_error(message!(
                "{name} is cut short: its {other_name} data ends too early",
                name = self.name,
                other_name = compression.name()
            )),
            _ => cannot(Doing::Read, &self.name, cause),
        }
    }
}

/// Text as bytes that are UTF-8 unless the file is at fault.
pub enum TextBytes {
    Plain(Window),
    Streamed { reader: Box<dyn Read + Send>, decoder: Decoder, buffer: Vec<u8>, ended: bool },
}

impl TextBytes {
    pub fn open(reading: Reading) -> Result<TextBytes> {
        let file = reading.file;
        let encoding = reading.options.encoding()?;
        Ok(match reading.plain_text()? {
            Some(window) => TextBytes::Plain(window),
            None => {
                // One read, since a pipe may be long in giving more.
                let mut reader = reading.unpacked()?;
                let mut head = vec![0; CHUNK_BYTES];
                let count = reader.read(&mut head).map_err(|cause| file.failure(cause))?;
                head.truncate(count);
                check_is_text(&file.name, &head[..count.min(HEAD_BYTES)], encoding)?;

                let reader: Box<dyn Read + Send> =
                    if count == 0 { Box::new(io::empty()) } else { Box::new(io::Cursor::new(head).chain(reader)) };
                let decoder = encoding.unwrap_or(UTF_8).new_decoder();
                TextBytes::Streamed { reader, decoder, buffer: vec![0; CHUNK_BYTES], ended: false }
            }
        })
    }

    /// Appends what one read gives. It returns false at the end, and has then appended nothing.
    pub fn append(&mut self, out: &mut Vec<u8>) -> io::Result<bool> {
        match self {
            TextBytes::Plain(window) => Ok(window.append(CHUNK_BYTES, out)? > 0),
            TextBytes::Streamed { ended: true, .. } => Ok(false),
            TextBytes::Streamed { reader, decoder, buffer, ended } => {
                let count = reader.read(buffer)?;
                *ended = count == 0;
                transcode(decoder, &buffer[..count], out);
                Ok(true)
            }
        }
    }
}

/// An empty input is the end of the file.
fn transcode(decoder: &mut Decoder, mut input: &[u8], out: &mut Vec<u8>) {
    let (is_last, mut text) = (input.is_empty(), [0; 8192]);
    loop {
        let (result, read, written) = decoder.decode_to_utf8_without_replacement(input, &mut text, is_last);
        out.extend_from_slice(&text[..written]);
        input = &input[read..];
        match result {
            DecoderResult::InputEmpty => return,
            DecoderResult::OutputFull => {}
            DecoderResult::Malformed(..) => out.push(MISFIT),
        }
    }
}
