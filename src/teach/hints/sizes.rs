//! Whether there is enough data for a hint about speed to matter.

use rdd_plan::{Op, Rdd};

/// Files that are smaller than this in all are read in about a millisecond.
const TINY_BYTES: u64 = 1 << 20;

/// A list in the script is not counted as tiny: it stands in for large data, in a lesson or a trial.
pub fn is_from_tiny_files(rdd: &Rdd) -> bool {
    let size =
        |node: Rdd| if let Op::Read(input) = &node.op { Some(input.all_bytes().unwrap_or(TINY_BYTES)) } else { None };
    rdd.nearby().into_iter().filter_map(size).reduce(|all, own| all + own).is_some_and(|all| all < TINY_BYTES)
}
