//! The parts of a path, which may be this machine's or have a scheme.

use std::hash::{BuildHasher, RandomState};
use std::path::Path;

/// The `hdfs://host/` or `hdfs:/` of a path with a scheme.
pub fn remote_root(path: &Path) -> Option<&Path> {
    let text = path.to_str()?;
    let (scheme, rest) = text.split_once(":/")?;
    let host = rest.strip_prefix('/').map_or(0, |rest| rest.find('/').map_or(rest.len() + 1, |slash| slash + 2));
    // One letter is a Windows drive.
    let is_scheme = scheme.len() > 1
        && scheme.starts_with(|first: char| first.is_ascii_alphabetic())
        && scheme.chars().all(|letter| letter.is_ascii_alphanumeric() || "+-.".contains(letter));
    is_scheme.then(|| Path::new(&text[..scheme.len() + 2 + host]))
}

/// The folder that holds a path, or for a root, the root.
pub fn parent(path: &Path) -> &Path {
    let parent = path.parent().unwrap_or(path);
    remote_root(path).filter(|root| root.starts_with(parent)).unwrap_or(parent)
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// A name that starts with `prefix` and is nobody else's.
pub fn unique_name(prefix: &str) -> String {
    format!("{prefix}{:016x}", RandomState::new().hash_one(()))
}
