//! How much of which files is looked at, to find the types of their columns.

use std::ops::Range;

use super::CHUNK_BYTES;
use super::paths::SourceFile;

/// Up to this much in all, the files are read whole.
const WHOLE_BYTES: u64 = 16 << 20;
/// Of more, about this many stretches of a chunk's size are.
const STRETCHES: usize = 64;
const GLANCE_STRETCHES: usize = 8;
/// What can only be read from its start gives this much in all, once it is unpacked.
const UNPACKED_BYTES: u64 = 64 << 20;

/// What is read of one file.
#[derive(Clone, Copy, PartialEq)]
pub enum Share {
    Whole,
    /// This many, from end to end.
    Stretches(usize),
}

/// The files to look at, from the first to the last, each by its place and with its share.
pub fn shares(files: &[SourceFile]) -> Vec<(usize, Share)> {
    if files.iter().filter_map(SourceFile::size).sum::<u64>() <= WHOLE_BYTES {
        return (0..files.len()).map(|file| (file, Share::Whole)).collect();
    }
    spread(files, STRETCHES)
}

/// The share of `file` in a [`glance`] at that file alone.
pub fn get_glance_share(file: &SourceFile) -> Share {
    glance(std::slice::from_ref(file))[0].1
}

/// Far less than [`shares`], for a hint.
pub fn glance(files: &[SourceFile]) -> Vec<(usize, Share)> {
    spread(files, GLANCE_STRETCHES)
}

pub fn is_seen_at_a_glance(file: &SourceFile) -> bool {
    let is_plain = super::Compression::of_file(&file.name).is_none();
    is_plain && file.size().is_some_and(|size| size <= (GLANCE_STRETCHES * CHUNK_BYTES) as u64)
}

fn spread(files: &[SourceFile], stretches: usize) -> Vec<(usize, Share)> {
    let count = files.len().min(stretches / 2);
    (0..count).map(|at| (at * (files.len() - 1) / (count - 1).max(1), Share::Stretches(stretches / count))).collect()
}

impl Share {
    /// A small archive may hold a large text, so even a whole one has a limit.
    pub fn bytes_from_the_top(self) -> u64 {
        match self {
            Share::Whole => 4 * UNPACKED_BYTES,
            Share::Stretches(count) => UNPACKED_BYTES * count as u64 / STRETCHES as u64,
        }
    }

    /// The first is at the start of these bytes, and the last at their end.
    pub fn stretches(self, bytes: Range<u64>) -> impl Iterator<Item = Range<u64>> {
        let len = bytes.end - bytes.start;
        let (count, each) = match self {
            Share::Stretches(count) if len > (count * CHUNK_BYTES) as u64 => (count as u64, CHUNK_BYTES as u64),
            _ => (1, len),
        };
        (0..count)
            .map(move |at| bytes.start + at * (len - each) / (count - 1).max(1))
            .map(move |start| start..start + each)
    }
}
