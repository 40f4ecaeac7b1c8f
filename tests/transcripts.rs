//! Each file in `tests/transcripts` is a test, and a REPL session: inputs after `rdd> ` and `...> `, `//`
//! comments, and the replies.
//!
//! `RDD_REWRITE=1 cargo test --test transcripts` rewrites the replies, for review with `git diff`.

mod common;

use std::fs;
use std::path::Path;

use common::transcript::{self, typed};
use libtest_mimic::{Arguments, Failed, Trial};

fn replayed(path: &Path, inputs: &str, threads: &str, columns: &str) -> String {
    transcript::replayed(inputs, tempfile::tempdir().unwrap().path(), &transcript::language_of(path), threads, columns)
}

fn first_difference(path: &Path, wanted: &str, found: &str) -> String {
    let same = wanted.lines().zip(found.lines()).take_while(|(wanted, found)| wanted == found).count();
    let rest = |text: &str| text.lines().skip(same).take(8).collect::<Vec<_>>().join("\n");
    format!("{}:{}\n--- wanted\n{}\n--- found\n{}", path.display(), same + 1, rest(wanted), rest(found))
}

fn main() {
    let files = fs::read_dir(common::root().join("tests/transcripts")).unwrap();
    let trial =
        |path: std::path::PathBuf| Trial::test(path.file_stem().unwrap().display().to_string(), move || check(&path));
    let trials: Vec<Trial> = files.map(|file| trial(file.unwrap().path())).collect();
    assert!(!trials.is_empty());
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn check(path: &Path) -> Result<(), Failed> {
    let inputs = typed(&fs::read_to_string(path)?);
    if std::env::var_os("RDD_REWRITE").is_some() {
        fs::write(path, replayed(path, &inputs, "1", "on"))?;
    }
    let wanted = fs::read_to_string(path)?;
    for (threads, columns) in [("1", "on"), ("1", "off"), ("2", "on"), ("7", "on"), ("7", "off")] {
        let found = replayed(path, &inputs, threads, columns);
        if found != wanted {
            let difference = first_difference(path, &wanted, &found);
            return Err(format!("with {threads} threads and columns {columns}: {difference}").into());
        }
    }
    Ok(())
}
