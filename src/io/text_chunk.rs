//! What the readers of text share: a chunk is whole lines or records of UTF-8, and a [`Parser`] turns it into rows.

use std::ops::Range;
use std::sync::Arc;

use super::CHUNK_BYTES;
use super::bytes::{TextBytes, Window};
use super::pieces::{Cutter, Piece, Stream};
use super::reader::{Chunk, Chunks, Decoded, Reading};
use super::text::Text;
use rdd_core::data::{Buffer, Extent};
use rdd_core::errors::Result;
use rdd_core::language::Message;

/// Turns whole records of one format into rows.
pub trait Parser: Send + Sync {
    /// Also gives where each row lies in the text.
    fn parse(&self, text: &Text, ends_file: bool) -> (Decoded, Buffer<Extent>);
}

struct TextChunk<'a> {
    reading: Reading<'a>,
    content: Content,
    parser: Arc<dyn Parser + 'a>,
}

enum Content {
    /// The lines that this range of a plain file owns. They are not read until they are decoded.
    Unread(Arc<Window>, Range<u64>),
    /// The same, but the range is just that of whole records.
    Records(Arc<Window>, Range<u64>),
    Read(Piece),
}

impl TextChunk<'_> {
    fn parse(&self) -> Result<(Text<'_>, Decoded, Buffer<Extent>)> {
        let Reading { file, options, .. } = self.reading;
        let (text, ends_file) = match &self.content {
            Content::Unread(all, range) => (Text::read(file, all, range.clone(), options)?, range.end == all.bytes.end),
            Content::Records(all, range) => {
                (Text::of_records(file, all, range.clone(), options)?, range.end == all.bytes.end)
            }
            Content::Read(piece) => (Text::at_line(file, piece.bytes.clone(), piece.line, options), piece.is_last),
        };
        let (decoded, extents) = self.parser.parse(&text, ends_file);
        Ok((text, decoded, extents))
    }
}

impl Chunk for TextChunk<'_> {
    fn decode(&self) -> Decoded {
        match self.parse() {
            Ok((text, decoded, _)) => {
                Decoded { error: decoded.error.or(text.error), replaced: text.replaced, ..decoded }
            }
            Err(error) => Err(error).into(),
        }
    }

    fn bytes(&self) -> u64 {
        match &self.content {
            Content::Unread(_, range) | Content::Records(_, range) => range.end - range.start,
            Content::Read(piece) => piece.bytes.len() as u64,
        }
    }

    fn may_block(&self) -> bool {
        self.reading.file.size().is_none()
    }

    fn place(&self, row: usize) -> Option<Message> {
        let (text, _, extents) = self.parse().ok()?;
        Some(Message::verbatim(text.place(extents.get(row)?.start as usize)))
    }
}

impl<'a> Reading<'a> {
    /// The whole file's text, from its start.
    pub(super) fn stream(self) -> Result<Stream<'a>> {
        Ok(Stream::new(self.file, TextBytes::open(self)?, 1))
    }

    pub(super) fn is_first(self) -> bool {
        self.split.bytes.start == 0
    }

    /// The split's share of a file that can only be read from its start: all for the first, nothing for the others.
    pub(super) fn unsplit(self, read: impl FnOnce() -> Result<Chunks<'a>>) -> Result<Chunks<'a>> {
        if self.is_first() { read() } else { Ok(Box::new(std::iter::empty())) }
    }

    /// The split's lines, for a file that can be read from any offset.
    pub(super) fn ranges(self, text: Window, parser: Arc<dyn Parser + 'a>) -> Chunks<'a> {
        let text = Arc::new(text);
        Box::new(self.split.bytes.clone().step_by(CHUNK_BYTES).map(move |start| {
            let content = Content::Unread(text.clone(), start..self.split.bytes.end.min(start + CHUNK_BYTES as u64));
            Ok(Box::new(TextChunk { reading: self, content, parser: parser.clone() }) as Box<dyn Chunk>)
        }))
    }

    pub(super) fn records_at(
        self,
        text: Arc<Window>,
        range: Range<u64>,
        parser: Arc<dyn Parser + 'a>,
    ) -> Box<dyn Chunk + 'a> {
        Box::new(TextChunk { reading: self, content: Content::Records(text, range), parser })
    }

    /// A stream, cut wherever the cutter finds the end of a record.
    pub(super) fn cut(self, stream: Stream<'a>, cutter: impl Cutter + 'a, parser: Arc<dyn Parser + 'a>) -> Chunks<'a> {
        Box::new(stream.pieces(cutter).map(move |piece| Ok(self.chunk(piece?, parser.clone()))))
    }

    pub(super) fn chunk(self, piece: Piece, parser: Arc<dyn Parser + 'a>) -> Box<dyn Chunk + 'a> {
        Box::new(TextChunk { reading: self, content: Content::Read(piece), parser })
    }
}
