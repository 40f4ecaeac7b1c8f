//! A pair of pipes to a JVM. rdd asks and the JVM answers, one request at a time.

use std::io::{self, BufRead, BufWriter, ErrorKind, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::Duration;

use super::frame::{self, CHUNK_BYTES, Frame, Tag};
use rdd_core::data::cancellation;
use rdd_core::message;

pub struct Link {
    out: BufWriter<Box<dyn Write + Send>>,
    frames: Receiver<Frame>,
    /// Whether the answer to the last request has yet to end.
    is_answering: bool,
}

/// Passes on frames until the input ends.
pub fn listen(mut input: impl BufRead, frames: &SyncSender<Frame>) {
    while Frame::read(&mut input).is_ok_and(|frame| frames.send(frame).is_ok()) {}
}

impl Link {
    /// `listener` gets a thread of its own, so that the end of the input is noticed at once.
    pub fn new(out: impl Write + Send + 'static, listener: impl FnOnce(&SyncSender<Frame>) + Send + 'static) -> Link {
        let (sender, frames) = mpsc::sync_channel(16);
        std::thread::spawn(move || listener(&sender));
        Link { out: BufWriter::with_capacity(64 << 10, Box::new(out)), frames, is_answering: false }
    }

    /// Sends a frame that has no answer. It may wait in the buffer.
    pub fn send(&mut self, tag: Tag, numbers: &[u64], parts: &[&[u8]]) -> io::Result<()> {
        frame::write(&mut self.out, tag, numbers, parts)
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    /// Sends bytes of any length, as blocks.
    pub fn send_blocks(&mut self, numbers: &[u64], bytes: &[u8]) -> io::Result<()> {
        bytes.chunks(CHUNK_BYTES).try_for_each(|chunk| self.send(Tag::Block, numbers, &[chunk]))
    }

    /// Joins the blocks that start at `frame`. It also gives the frame after them.
    pub fn receive_blocks(&mut self, mut frame: Frame) -> io::Result<(Vec<u8>, Frame)> {
        let mut bytes = Vec::new();
        while frame.tag == Tag::Block {
            bytes.extend(frame.bytes);
            frame = self.receive()?;
        }
        Ok((bytes, frame))
    }

    /// Sends a request, and gives the first frame of its answer.
    pub fn ask(&mut self, tag: Tag, numbers: &[u64], parts: &[&[u8]]) -> io::Result<Frame> {
        self.ask_by(|link| link.send(tag, numbers, parts))
    }

    /// For a request of several frames. What is left of the last answer is dropped.
    pub fn ask_by(&mut self, request: impl FnOnce(&mut Link) -> io::Result<()>) -> io::Result<Frame> {
        while self.is_answering {
            self.receive()?;
        }
        match request(self).and_then(|()| self.flush()) {
            // A JVM that has gone may have said why.
            Err(cause) if cause.kind() != ErrorKind::BrokenPipe => return Err(cause),
            _ => self.is_answering = true,
        }
        self.receive()
    }

    /// It notices Ctrl-C while it waits, but gives a quick answer time to come: cleaning up needs those.
    pub fn receive(&mut self) -> io::Result<Frame> {
        loop {
            match self.frames.recv_timeout(Duration::from_millis(200)) {
                Ok(frame) => {
                    self.is_answering &= !frame.ends_answer();
                    return Ok(frame);
                }
                Err(RecvTimeoutError::Timeout) => cancellation::check().map_err(io::Error::other)?,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(io::Error::other(message!("Spark has stopped").english()));
                }
            }
        }
    }

    /// Gives up on the running request, if there is one.
    pub fn cancel(&mut self) {
        if self.is_answering {
            // If the JVM has gone, so has its job.
            let _ = self.send(Tag::Cancel, &[], &[]).and_then(|()| self.flush());
        }
    }

    /// The JVM takes the end of its input as the order to stop.
    pub fn close(&mut self) {
        self.out = BufWriter::new(Box::new(io::sink()));
    }
}
