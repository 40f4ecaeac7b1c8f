//! What a task sends back: the text that it printed, and then its outcome or its error. It is a run of frames, which
//! moves to a temporary file when it grows.

use std::io::{self, BufReader, BufWriter, Seek, Write};

use serde::{Deserialize, Serialize};
use tempfile::SpooledTempFile;

use super::frame::{self, CHUNK_BYTES, Frame, Tag};
use rdd_builtins::Stream;
use rdd_core::data::{Block, with_handles_as_text};
use rdd_core::errors::{Error, Result};
use rdd_core::language::{Message, foreign};
use rdd_core::message;
use rdd_engine::{Flow, Halt, Outcome, Tally};
use rdd_eval::Adds;

/// A partition of a cached RDD.
pub type Slot = (u32, usize);

pub struct Report(BufWriter<SpooledTempFile>);

#[derive(Serialize, Deserialize)]
struct Summary {
    adds: Vec<(Slot, Adds)>,
    skipped: Vec<Message>,
    tally: Tally,
    filled: Vec<Slot>,
}

impl Report {
    pub fn new() -> Report {
        Report(BufWriter::new(SpooledTempFile::new(CHUNK_BYTES)))
    }

    /// `filling` is the cached partition that the task is computing, if any.
    pub fn print(&mut self, stream: Stream, filling: Option<Slot>, text: &[u8]) -> io::Result<()> {
        let slot = filling.map_or(Vec::new(), |(rdd, partition)| vec![rdd.into(), partition as u64]);
        frame::write(&mut self.0, if stream == Stream::Out { Tag::Out } else { Tag::Err }, &slot, &[text])
    }

    /// `filled` are the cached partitions that the task computed.
    pub fn succeed(&mut self, outcome: Outcome, filled: Vec<Slot>) -> Result<()> {
        let Outcome { result, adds, skipped, tally, .. } = outcome;
        let (summary, result) = (encode(&Summary { adds, skipped, tally, filled })?, Block::encode(&result)?);
        frame::write(&mut self.0, Tag::Done, &[result.0.len() as u64], &[&result.0, &summary]).map_err(cannot_keep)
    }

    pub fn fail(&mut self, halt: Halt) -> Result<()> {
        let (tag, error) = match halt {
            Halt::Failed { error, .. } => (Tag::Failed, error),
            Halt::Lost(error) => (Tag::Lost, error),
            Halt::Enough => unreachable!("whoever says enough also hears it"),
        };
        frame::write(&mut self.0, tag, &[], &[&encode(&error)?]).map_err(cannot_keep)
    }

    /// Adds a chunk of a report that another process made.
    pub fn append(&mut self, chunk: &[u8]) -> Result<()> {
        self.0.write_all(chunk).map_err(cannot_keep)
    }

    /// Its size, and its bytes.
    pub fn into_bytes(self) -> io::Result<(u64, BufReader<SpooledTempFile>)> {
        let mut file = self.0.into_inner()?;
        let size = file.stream_position()?;
        file.rewind().map(|()| (size, BufReader::new(file)))
    }

    /// Hands `print` what the task printed. Gives its outcome, and the cached partitions that it computed.
    pub fn open(self, mut print: impl FnMut(Stream, Option<Slot>, &str) -> Result<()>) -> Flow<(Outcome, Vec<Slot>)> {
        let (_, mut bytes) = self.into_bytes().map_err(cannot_keep)?;
        loop {
            let mut frame = Frame::read(&mut bytes).map_err(cannot_keep)?;
            let stream = match frame.tag {
                Tag::Out => Stream::Out,
                Tag::Err => Stream::Err,
                Tag::Failed => return Err(decode::<Error>(&frame.bytes)?.into()),
                Tag::Lost => return Err(Halt::Lost(decode(&frame.bytes)?)),
                _ => {
                    let summary = frame.bytes.split_off(frame.numbers[0] as usize);
                    let (Summary { adds, skipped, tally, filled }, result) = (decode(&summary)?, Block(frame.bytes));
                    return Ok((
                        Outcome { result: result.decode()?, shuffled: Vec::new(), adds, skipped, tally },
                        filled,
                    ));
                }
            };
            let filling = frame.numbers.first_chunk().map(|&[rdd, partition]| (rdd as u32, partition as usize));
            print(stream, filling, &frame.text())?;
        }
    }
}

pub fn encode(item: &impl Serialize) -> Result<Vec<u8>> {
    with_handles_as_text(|| postcard::to_vec(item)).map_err(|cause| {
        Error::new(message!("this job cannot be sent to another process: {cause}", cause = foreign(&cause)))
    })
}

pub fn decode<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(|_| {
        Error::new(message!("the executors run a different build of rdd"))
            .help(message!("build `spark.rdd.binary` from the same source as this rdd"))
    })
}

fn cannot_keep(cause: io::Error) -> Error {
    Error::new(message!(
        "cannot keep a task's result in {temp_dir}: {cause}",
        temp_dir = std::env::temp_dir().display(),
        cause = foreign(&cause)
    ))
    .help(message!("free some space there, or point TMPDIR at a larger disk"))
}
