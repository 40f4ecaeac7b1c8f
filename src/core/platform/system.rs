//! What a computer offers besides named files.

use std::io::{BufRead, Read, Result, Write};

use super::Scratch;

pub trait System: Send + Sync {
    /// A file with no name, which nobody else can open and which goes when it is dropped.
    fn temporary_file(&self) -> Result<Box<dyn TemporaryFile>>;
    /// A folder on the local file system.
    fn temporary_folder(&self) -> Result<Scratch>;
    /// Where those two are, for a message.
    fn temporary_place(&self) -> String;

    fn environment(&self) -> Vec<(String, String)> {
        Vec::new()
    }

    fn standard_input(&self) -> Box<dyn BufRead> {
        Box::new(std::io::empty())
    }

    /// Where there are no threads, it returns at once.
    fn sleep(&self, _time: std::time::Duration) {}
    /// Starts a program, with its arguments and no shell.
    fn start(&self, command: &[String]) -> Result<Box<dyn Process>>;
}

/// Several threads may use it at once, each at its own offset.
pub trait TemporaryFile: Send + Sync {
    fn write_at(&self, bytes: &[u8], offset: u64) -> Result<()>;
    fn read_at(&self, bytes: &mut [u8], offset: u64) -> Result<()>;
}

/// A running program. What is written to this is its input. Dropping it ends the program.
pub trait Process: Write {
    /// Ends its input, waits for it, and gives all its output. If it failed, the error says how.
    fn finish(self: Box<Self>) -> Result<Box<dyn Read>>;
}
