//! Standard input and other pipes.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Result};
use std::path::Path;
use std::time::Duration;

use hashbrown::HashSet;
use parking_lot::Mutex;

use super::os;
use crate::data::cancellation;

/// The inherited pipes that have been read.
#[derive(Default)]
pub struct Pipes(Mutex<HashSet<(u64, u64)>>);

impl Pipes {
    /// No path means standard input. A named pipe can be written to again, so only an inherited one is ever refused.
    pub fn open(&self, path: Option<&Path>) -> Result<Option<Box<dyn Read + Send>>> {
        let (file, inherited) = os::open_pipe(path)?;
        let is_new = inherited.is_none_or(|pipe| self.0.lock().insert(pipe));
        Ok(is_new.then(|| Box::new(Pipe(file)) as _))
    }
}

/// Hands over what has arrived, and notices Ctrl-C while it waits.
struct Pipe(File);

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        const PATIENCE: Duration = Duration::from_millis(50);
        loop {
            cancellation::check().map_err(io::Error::other)?;
            if !os::is_ready(&self.0, PATIENCE)? {
                continue;
            }
            match self.0.read(buffer) {
                Err(cause) if matches!(cause.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                result => return result,
            }
        }
    }
}
