//! Reading and saving files.

mod csv;
mod directories;
mod inference;
mod json;
mod parquet;
#[cfg(unix)]
mod processes;
mod round_trips;
mod saving;
mod tables;
mod text;
mod workbooks;

use std::io::Write;
use std::path::Path;

use proptest::prelude::ProptestConfig;
use proptest::test_runner::RngSeed;
use rdd::data::{Class, Kind, Type, Value};
use rdd::errors::{Error, Result};
use rdd::io::{Input, ReadFormat, ReadOptions};
use rdd::platform::Platform;
use std::sync::LazyLock;
use tempfile::TempDir;

static PLATFORM: LazyLock<Platform> = LazyLock::new(Platform::default);

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() }
}

struct Folder(TempDir);

impl Folder {
    fn new() -> Folder {
        Folder(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> String {
        format!("{}/{name}", self.0.path().display())
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.path(name);
        std::fs::create_dir_all(Path::new(&path).parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    /// Hidden ones too.
    fn names(&self, folder: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The message and the help, without this folder's path.
    fn describe(&self, error: &Error) -> String {
        format!("{error} ({})", error.help.clone().unwrap_or_default().english())
            .replace(&self.path(""), "")
            .replace(std::path::MAIN_SEPARATOR, "/")
    }
}

fn case_class(name: &str, fields: &[(&str, Type)]) -> Type {
    let class = Class::declare(name, fields.iter().map(|(name, _)| name.to_string()).collect(), None);
    Type::new(Kind::Record(class), fields.iter().map(|(_, ty)| ty.clone()))
}

/// An archive of tiny members. Each read of it gives one, so it stands for a read buffer of this size.
fn dribbled(content: &[u8], size: usize) -> Vec<u8> {
    let member = |part: &[u8]| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
        encoder.write_all(part).unwrap();
        encoder.finish().unwrap()
    };
    content.chunks(size).flat_map(member).collect()
}

fn partition(input: &Input, index: usize, skipped: &mut Vec<Value>) -> Result<Vec<Value>> {
    let mut rows = Vec::new();
    for chunk in input.chunks(&PLATFORM, index, None) {
        let decoded = chunk?.decode();
        rows.extend(decoded.rows.values());
        skipped.extend(decoded.skipped.iter().map(|why| Value::from(why.english())));
        decoded.error.map_or(Ok(()), Err)?;
    }
    Ok(rows)
}

fn partitions(input: &Input) -> Result<Vec<Vec<Value>>> {
    (0..input.partitions()).map(|index| partition(input, index, &mut Vec::new())).collect()
}

/// The rows, then the report of each that was skipped.
fn read(path: &str, format: &ReadFormat, min_partitions: usize) -> Result<Vec<Value>> {
    read_or_skip(path, format, min_partitions, false)
}

fn read_or_skip(path: &str, format: &ReadFormat, min_partitions: usize, skip_bad: bool) -> Result<Vec<Value>> {
    let options = ReadOptions { skip_bad, ..ReadOptions::default() };
    let (input, mut skipped) = (Input::open(&PLATFORM, path, format.clone(), options, min_partitions)?, Vec::new());
    let rows =
        (0..input.partitions()).map(|index| partition(&input, index, &mut skipped)).collect::<Result<Vec<_>>>()?;
    Ok([rows.concat(), skipped].concat())
}

/// The rows, or the error, having checked that no partition count or buffer size changes them.
fn outcome(content: impl AsRef<[u8]>, format: &ReadFormat) -> String {
    outcome_or_skip(content, format, false)
}

fn outcome_or_skip(content: impl AsRef<[u8]>, format: &ReadFormat, skip_bad: bool) -> String {
    let (folder, content) = (Folder::new(), content.as_ref());
    let describe = |path: &str, min_partitions| match read_or_skip(path, format, min_partitions, skip_bad) {
        Ok(rows) => Value::from(rows).to_string().replace(&folder.path(""), "").replace("in.gz", "in"),
        Err(error) => folder.describe(&error).replace("in.gz", "in"),
    };
    let (plain, is_small) = (folder.write("in", content), content.len() < 2000);
    let expected = describe(&plain, 1);
    for count in [2, 3, 7, if is_small { content.len() } else { 40 }] {
        assert_eq!(describe(&plain, count), expected, "in {count} partitions");
    }
    for size in if is_small { [1, 5] } else { [1001, 70_000] } {
        assert_eq!(describe(&folder.write("in.gz", dribbled(content, size)), 1), expected, "{size} bytes at a time");
    }
    expected
}

/// Runs `script` in `folder`, and checks all that it prints.
#[track_caller]
fn assert_prints(folder: &Folder, script: &str, expected: &str) {
    assert_eq!(tables::run(folder, &[], script), Ok(format!("{expected}\n")), "{script}");
}

/// Runs `script` in `folder`, and checks that it fails with a message that has all of `parts`.
#[track_caller]
fn assert_fails(folder: &Folder, script: &str, parts: &[&str]) {
    let message = tables::run(folder, &[], script).unwrap_err();
    let words: Vec<&str> = message.split_whitespace().filter(|word| *word != "│").collect();
    assert_mentions(&words.join(" ").replace(std::path::MAIN_SEPARATOR, "/"), parts);
}

#[track_caller]
fn assert_mentions(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "expected {parts:?} in: {text}");
}
