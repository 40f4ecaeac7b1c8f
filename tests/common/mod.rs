//! Running the real binary.
#![allow(dead_code, reason = "each test file uses its own part")]

pub mod transcript;

use std::path::Path;
use std::process::{Command, Stdio};

pub const RDD: &str = env!("CARGO_BIN_EXE_rdd");

pub struct Ran {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn rdd() -> Command {
    let mut command = Command::new(RDD);
    command.stdin(Stdio::null()).env("RDD_LANG", "en").env("TZ", "UTC");
    command
}

pub fn run(command: &mut Command) -> Ran {
    let output = command.output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Ran { status: output.status.code(), out: text(&output.stdout), err: text(&output.stderr) }
}

/// What a script prints, run in an empty folder. It must succeed.
pub fn printed(script: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let ran = run(rdd().args(["-e", script]).current_dir(&folder));
    assert_eq!(ran.status, Some(0), "{script}\n{}", ran.err);
    ran.out
}
