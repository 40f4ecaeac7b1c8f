//! Which bytes of which file each partition gets. These are Hadoop's rules, which Spark follows.

use hashbrown::DefaultHashBuilder;
use indexmap::IndexMap;
use rdd_core::platform::FileBlock;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::paths::SourceFile;

/// It owns the records whose first byte is after `bytes.start` and not after `bytes.end`. A file's first split also
/// owns the record at 0.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Split {
    pub file: usize,
    pub bytes: Range<u64>,
}

impl Split {
    pub fn whole(file: usize, source: &SourceFile) -> Split {
        Split { file, bytes: 0..source.size().unwrap_or(u64::MAX) }
    }
}

fn total_size(files: &[SourceFile]) -> u64 {
    files.iter().filter_map(SourceFile::size).sum()
}

/// One split a partition. An empty file has none, and one that can only be read from its start has one.
pub fn cut(files: &[SourceFile], min_partitions: usize) -> Vec<Vec<Split>> {
    cut_where(files, min_partitions, |file| file.compression().is_none())
}

pub fn cut_where(files: &[SourceFile], min_partitions: usize, can_split: fn(&SourceFile) -> bool) -> Vec<Vec<Split>> {
    const BLOCK_BYTES: u64 = 32 << 20;
    /// The last split may be this much larger than the others, to spare a tiny one.
    const SLACK: f64 = 1.1;
    let step = (total_size(files) / min_partitions.max(1) as u64).clamp(1, BLOCK_BYTES);
    let mut partitions = Vec::new();
    for (file, source) in files.iter().enumerate() {
        let mut rest = Split::whole(file, source).bytes;
        let can_split = source.size().is_some() && can_split(source);
        while can_split && (rest.end - rest.start) as f64 / step as f64 > SLACK {
            partitions.push(vec![Split { file, bytes: rest.start..rest.start + step }]);
            rest.start += step;
        }
        if !rest.is_empty() {
            partitions.push(vec![Split { file, bytes: rest }]);
        }
    }
    partitions
}

/// Whole files, gathered until a partition has its share of the bytes.
pub fn pack(files: &[SourceFile], min_partitions: usize) -> Vec<Vec<Split>> {
    let share = total_size(files).div_ceil(min_partitions.max(1) as u64).max(1);
    let (mut partitions, mut open, mut bytes) = (Vec::new(), Vec::new(), 0);
    for (file, source) in files.iter().enumerate() {
        open.push(Split::whole(file, source));
        bytes += source.size().unwrap_or(share);
        if bytes >= share || file + 1 == files.len() {
            partitions.push(std::mem::take(&mut open));
            bytes = 0;
        }
    }
    partitions
}

/// The hosts that have the most of these splits' bytes, the best first, and as many as a block has copies.
/// `blocks` has those of each file.
pub fn best_hosts(splits: &[Split], blocks: &[Vec<FileBlock>]) -> Vec<String> {
    let mut bytes_on = IndexMap::<&str, u64, DefaultHashBuilder>::default();
    let mut copies = 0;
    for split in splits {
        for block in &blocks[split.file] {
            let shared = block.bytes.end.min(split.bytes.end).saturating_sub(block.bytes.start.max(split.bytes.start));
            if shared > 0 {
                copies = copies.max(block.hosts.len());
                block.hosts.iter().for_each(|host| *bytes_on.entry(host).or_default() += shared);
            }
        }
    }
    bytes_on.sort_by(|_, own, _, other| other.cmp(own));
    bytes_on.into_keys().take(copies).map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_split_prefers_the_hosts_that_have_most_of_it() {
        let block =
            |start, hosts: [&str; 2]| FileBlock { bytes: start..start + 100, hosts: hosts.map(Into::into).into() };
        let blocks = [vec![block(0, ["a", "b"]), block(100, ["b", "c"]), block(200, ["d", "e"])]];
        let hosts = |bytes| best_hosts(&[Split { file: 0, bytes }], &blocks).join(" ");
        assert_eq!([0..100, 90..200, 0..110, 190..300, 50..50].map(hosts), ["a b", "b c", "b a", "d e", ""]);
    }
}
