//! Replaying a REPL session.

use std::fs;
use std::path::Path;

use rdd::repl::{CONTINUATION, PROMPT};

/// What was typed. A blank line is kept where it comes before a comment.
pub fn typed(transcript: &str) -> String {
    let (mut inputs, mut follows_blank) = (String::new(), false);
    for line in transcript.lines() {
        if let Some(code) = line.strip_prefix(PROMPT).or_else(|| line.strip_prefix(CONTINUATION)) {
            inputs += &format!("{code}\n");
        } else if line.starts_with("//") {
            inputs += &format!("{}{line}\n", if follows_blank { "\n" } else { "" });
        }
        follows_blank = line.is_empty();
    }
    inputs
}

/// That of a file such as `README.zh.md`.
pub fn language_of(path: &Path) -> String {
    path.with_extension("").extension().map_or("en".into(), |code| code.display().to_string())
}

/// The transcript of these inputs, run in this folder.
pub fn replayed(inputs: &str, folder: &Path, language: &str, threads: &str, columns: &str) -> String {
    let script = tempfile::NamedTempFile::new().unwrap();
    fs::write(&script, inputs).unwrap();
    let mut command = super::rdd();
    command
        .args(["--lang", language, "--threads", threads, "--echo"])
        .arg(script.path())
        .env("RDD_COLUMNS", columns)
        .current_dir(folder);
    let ran = super::run(&mut command);
    ran.out + &ran.err
}
