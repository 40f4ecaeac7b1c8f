//! What the driver sends for a stage. Its large parts go apart: a broadcast once to each executor, and of the list of a
//! `parallelize` only its own slice to each task.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::reads::reached;
use super::report::{Slot, decode, encode};
use rdd_core::data::{Broadcast, List, with_broadcasts_apart};
use rdd_core::errors::Result;
use rdd_engine::{Budget, Stage};
use rdd_plan::Op;

/// The same for all the tasks of a stage.
#[derive(Serialize, Deserialize)]
pub struct Work {
    /// See [`encode_stage`].
    pub stage: Vec<u8>,
    /// The keys of the stage's broadcasts, in the order that it counts them.
    pub broadcasts: Vec<u64>,
    /// The keys of all that are still worth keeping.
    pub live_broadcasts: Vec<u64>,
    /// Added to the id of a shuffle or a cached RDD, it gives the bridge's key for it.
    pub first_key: u64,
    pub budget: Budget,
    /// The driver's working folder.
    pub folder: Option<PathBuf>,
    /// What `addFile` was given.
    pub added_files: Vec<PathBuf>,
}

/// The partitions of a `parallelize` that one task reads.
pub type Slices = Vec<(Slot, List)>;

/// The stage without its lists and broadcasts, and those broadcasts.
pub fn encode_stage(stage: &Stage) -> Result<(Vec<u8>, Vec<Broadcast>)> {
    let (mut bare, mut broadcasts) = (stage.clone(), Vec::new());
    for node in &mut bare.nodes {
        if let Op::Items(items) = &mut node.op {
            *items = List::default();
        }
    }
    Ok((with_broadcasts_apart(&mut broadcasts, || encode(&bare))?, broadcasts))
}

pub fn decode_stage(bytes: &[u8], mut broadcasts: Vec<Broadcast>) -> Result<Stage> {
    with_broadcasts_apart(&mut broadcasts, || decode(bytes))
}

pub fn encode_slices(stage: &Stage, partition: usize) -> Result<Vec<u8>> {
    let mut slices = Slices::new();
    for (node, partition) in reached(stage, (Stage::LAST_RDD, partition), |_| false) {
        if let Op::Items(items) = &node.op {
            slices.push(((node.id, partition), node.slice_of(items, partition)));
        }
    }
    encode(&slices)
}
