//! Paths with wildcards. A folder that cannot be read is an error, since passing over it would lose its rows.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use hashbrown::HashSet;

use super::paths::Folders;
use super::{Doing, cannot, io_error};
use rdd_core::errors::Result;
use rdd_core::message;
use rdd_core::platform::paths::{file_name, remote_root};
use rdd_core::platform::{Entry, FileSystem};

const ANY_DEPTH: &str = "**";

pub fn is_glob(text: &str) -> bool {
    text.contains(['*', '?', '[', '{'])
}

/// In name order, and each once.
pub fn matches(files: &dyn FileSystem, pattern: &str, folders: Folders) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for alternative in expand_braces(pattern)? {
        paths.extend(walk(files, Path::new(&alternative), folders)?);
    }
    paths.sort();
    paths.dedup();
    Ok(paths)
}

/// Matches one step of the pattern at a time.
fn walk(files: &dyn FileSystem, pattern: &Path, folders: Folders) -> Result<Vec<PathBuf>> {
    let root = remote_root(pattern).unwrap_or(Path::new(""));
    let mut paths = vec![root.to_owned()];
    let mut steps: Vec<_> = pattern.strip_prefix(root).unwrap_or(pattern).iter().collect();
    steps.dedup_by(|a, b| *a == ANY_DEPTH && *b == ANY_DEPTH);
    for step in steps {
        let wildcard = step.to_str().and_then(wildcard);
        for folder in std::mem::take(&mut paths) {
            if folder != root && !is_folder(files, &folder)? {
                continue;
            } else if entry(files, &folder.join(step))?.is_some() {
                paths.push(folder.join(step));
            } else if step == ANY_DEPTH {
                paths.extend(tree(files, folder, folders)?);
            } else if let Some(wildcard) = &wildcard {
                let entries = folders.list_visible(files, &folder)?;
                paths.extend(entries.into_iter().filter(|path| wildcard.matches(&file_name(path))));
            }
        }
    }

    // A folder stands for its files, which `**` has reached by themselves.
    if pattern.iter().any(|step| step == ANY_DEPTH) {
        paths.retain(|path| !matches!(is_folder(files, path), Ok(true)));
    }
    Ok(paths)
}

/// Hadoop writes `[^a]` for what the glob crate calls `[!a]`, and within a name takes `**` for `*`.
fn wildcard(step: &str) -> Option<::glob::Pattern> {
    let mut letters: Vec<char> = step.replace("[^", "[!").chars().collect();
    letters.dedup_by(|a, b| *a == '*' && *b == '*');
    ::glob::Pattern::new(&String::from_iter(letters)).ok().filter(|_| is_glob(step))
}

/// A folder and all below it. One that several links lead to is entered once.
fn tree(files: &dyn FileSystem, top: PathBuf, folders: Folders) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    let mut entered = HashSet::new();
    let mut pending = vec![top];
    while let Some(path) = pending.pop() {
        if is_folder(files, &path)? {
            if !entered
                .insert(files.resolve(&path.join(".")).map_err(|cause| cannot(Doing::List, path.display(), cause))?)
            {
                continue;
            }
            pending.extend(folders.list_visible(files, &path)?.into_iter().rev());
        }
        found.push(path);
    }
    Ok(found)
}

/// `None` only where it is known that nothing is there.
fn entry(files: &dyn FileSystem, path: &Path) -> Result<Option<Entry>> {
    use ErrorKind::{InvalidFilename, NotADirectory, NotFound};
    match files.entry(path) {
        Ok(entry) => Ok(Some(entry)),
        Err(cause) if matches!(cause.kind(), NotFound | NotADirectory | InvalidFilename) => Ok(None),
        Err(cause) => Err(cannot(Doing::Read, path.display(), cause)),
    }
}

fn is_folder(files: &dyn FileSystem, path: &Path) -> Result<bool> {
    Ok(path.as_os_str().is_empty() || entry(files, path)? == Some(Entry::Folder))
}

/// `day{1,2}.txt` is `day1.txt` and `day2.txt`.
fn expand_braces(pattern: &str) -> Result<Vec<String>> {
    const MAX_ALTERNATIVES: usize = 100_000;
    let (mut pending, mut expanded) = (vec![pattern.to_owned()], Vec::new());
    while let Some(text) = pending.pop() {
        let innermost = text.split_once('}').and_then(|(start, after)| Some((start.rsplit_once('{')?, after)));
        match innermost {
            Some(((before, choices), after)) => {
                pending.extend(choices.split(',').map(|choice| format!("{before}{choice}{after}")))
            }
            None => expanded.push(text),
        }
        if expanded.len() > MAX_ALTERNATIVES {
            return Err(io_error(message!(
                "the braces in {pattern} make more than {max_alternatives} names",
                pattern,
                max_alternatives = MAX_ALTERNATIVES
            )));
        }
    }
    Ok(expanded)
}
