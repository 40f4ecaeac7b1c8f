//! This machine's temporary files and programs.

use std::fs::File;
use std::io::{self, Read, Result, Seek, Write};
use std::process::{Child, Command, Stdio};

use super::os;
use crate::platform::{Process, Scratch, System, TemporaryFile};

pub struct ThisSystem;

/// The system removes it however the process ends.
fn nameless_file() -> Result<File> {
    let file = tempfile::tempfile()?;
    os::make_private(&file)?;
    Ok(file)
}

impl System for ThisSystem {
    fn environment(&self) -> Vec<(String, String)> {
        std::env::vars_os().map(|(name, value)| (name.display().to_string(), value.display().to_string())).collect()
    }

    fn standard_input(&self) -> Box<dyn std::io::BufRead> {
        Box::new(std::io::stdin().lock())
    }

    fn sleep(&self, time: std::time::Duration) {
        std::thread::sleep(time);
    }

    fn temporary_file(&self) -> Result<Box<dyn TemporaryFile>> {
        Ok(Box::new(nameless_file()?))
    }

    fn temporary_folder(&self) -> Result<Scratch> {
        let folder = tempfile::tempdir()?;
        Ok(Scratch::new(folder.path().into(), |_| drop(folder)))
    }

    fn temporary_place(&self) -> String {
        std::env::temp_dir().display().to_string()
    }

    fn start(&self, command: &[String]) -> Result<Box<dyn Process>> {
        let output = nameless_file()?;
        let child =
            Command::new(&command[0]).args(&command[1..]).stdin(Stdio::piped()).stdout(output.try_clone()?).spawn()?;
        Ok(Box::new(Running { child, output }))
    }
}

impl TemporaryFile for File {
    fn write_at(&self, bytes: &[u8], offset: u64) -> Result<()> {
        os::write_all_at(self, bytes, offset)
    }

    fn read_at(&self, bytes: &mut [u8], offset: u64) -> Result<()> {
        os::read_exact_at(self, bytes, offset)
    }
}

struct Running {
    child: Child,
    /// A file and not a pipe, so that neither side can block the other.
    output: File,
}

impl Write for Running {
    fn write(&mut self, bytes: &[u8]) -> Result<usize> {
        self.child.stdin.as_mut().expect("it was asked for").write(bytes)
    }

    fn flush(&mut self) -> Result<()> {
        Ok(())
    }
}

impl Process for Running {
    fn finish(mut self: Box<Self>) -> Result<Box<dyn Read>> {
        let status = self.child.wait()?;
        if !status.success() {
            return Err(io::Error::other(status.to_string()));
        }
        self.output.rewind()?;
        Ok(Box::new(self.output.try_clone()?))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Neither does anything if it has ended.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
