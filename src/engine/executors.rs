//! Who runs a stage's tasks and keeps what they leave: this process's [`Store`](super::Store), or a cluster.

use std::sync::Arc;

use super::flow::Flow;
use super::{Engine, Outcome, Sent, Stage};
use rdd_core::errors::Result;
use rdd_plan::{Node, Rdd, Shuffle};

/// What gives a session executors other than its own threads.
pub trait ClusterManager: Send + Sync {
    fn executors(self: Arc<Self>) -> Box<dyn Executors>;
}

pub trait Executors: Send + Sync {
    /// The tasks' outcomes in partition order, at least as far as the first failure. The stage ends at `last`.
    fn run(&self, engine: &Engine, last: &Rdd, stage: &Stage, partitions: &[usize]) -> Vec<Flow<Outcome>>;
    /// Which of a shuffle's map tasks have to run.
    fn missing_maps(&self, shuffle: &Shuffle, maps: usize) -> Vec<usize>;
    /// `outputs` has each map task that ran, with what it wrote.
    fn add_maps(&self, shuffle: &Arc<Shuffle>, maps: usize, outputs: Vec<(usize, Vec<Sent>)>) -> Flow;
    /// Whether a stage may start from this RDD's cache, and leave out its lineage.
    fn can_start_from(&self, rdd: &Node) -> bool;
    /// An RDD's cached partitions, in order.
    fn cache_sizes(&self, rdd: u32) -> Result<Vec<CacheSize>>;
    fn uncache(&self, rdd: u32);
    /// Drops the output of shuffles that no RDD can reach.
    fn sweep(&self);
    /// After a loss, drops what cannot be read, so that it is computed again.
    fn drop_damaged(&self);
    /// How many tasks a cluster could run at once, when its last stage ended.
    fn task_slots(&self) -> Option<usize> {
        None
    }
}

/// The bytes that one cached partition takes.
#[derive(Clone, Copy, Debug)]
pub struct CacheSize {
    pub partition: usize,
    pub memory: usize,
    pub disk: usize,
}
