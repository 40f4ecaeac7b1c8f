//! The values of Spark's API that a task may use too: broadcasts, accumulators, partitioners and statistics.

mod partitioner;
mod shared;
mod stats;

pub use partitioner::{MAX_PARTITIONS, Partitioner, partition_count};
pub use stats::Stats;

use super::Family;

pub static FAMILIES: &[Family] =
    &[("Shared variables", shared::METHODS), ("Partitioners", partitioner::METHODS), ("Statistics", stats::METHODS)];
