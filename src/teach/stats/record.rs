//! The record of one job. It holds no RDD, so it keeps no cache or shuffle output alive.

use std::time::Duration;

use web_time::Instant;

use ecow::EcoString;
use hashbrown::HashSet;

use super::keys::{self, HotKeys};
use rdd_core::say;
use rdd_engine::{Event, Goal, Input, Stage, Store, Tally};
use rdd_plan::{Node, Op, Origin, Rdd, Shuffle};

/// Of many stages, a report shows this many at each end.
const STAGES_SHOWN: usize = 6;

pub struct Job {
    pub number: u64,
    pub origin: Origin,
    pub stages: Vec<StageRecord>,
    pub time: Duration,
    pub succeeded: bool,
    started: Instant,
    stage_started: Instant,
    /// The shuffles so far that move every record under the script's own key.
    whole_shuffles: HashSet<u32>,
}

#[derive(Default)]
pub struct StageRecord {
    /// Its operators in order, along each one's first input.
    pub operators: Vec<EcoString>,
    pub partitions: usize,
    /// Whether an earlier job left its output.
    pub is_skipped: bool,
    pub combines: bool,
    pub time: Duration,
    pub total: Tally,
    /// Each task's partition, and how many records it handled.
    pub tasks: Vec<(usize, u64)>,
    /// The shuffles that it reads and in which a key can be hot, until their keys are counted.
    keyed_inputs: Vec<u32>,
    pub hot: Option<HotKeys>,
}

impl Job {
    pub fn new(number: u64, origin: &Origin) -> Job {
        let now = Instant::now();
        Job {
            number,
            origin: origin.clone(),
            stages: Vec::new(),
            time: Duration::ZERO,
            succeeded: false,
            started: now,
            stage_started: now,
            whole_shuffles: HashSet::new(),
        }
    }

    pub fn take_in(&mut self, event: &Event) {
        match (event, self.stages.last_mut()) {
            (Event::StageSkipped { dependency }, _) => self.skip(&dependency.rdd, dependency.shuffle.as_deref()),
            (Event::StageStarted { rdd, stage, .. }, _) => self.start(rdd, stage),
            (Event::TaskEnded { partition, tally }, Some(stage)) => stage.add(*partition, tally),
            (Event::StageEnded, Some(stage)) => {
                stage.time = self.stage_started.elapsed();
                stage.tasks.sort_unstable();
            }
            (Event::JobEnded { succeeded }, _) => (self.time, self.succeeded) = (self.started.elapsed(), *succeeded),
            _ => {}
        }
    }

    /// The numbers of the stages that a report leaves out.
    pub fn left_out(&self) -> std::ops::Range<usize> {
        STAGES_SHOWN..self.stages.len().saturating_sub(STAGES_SHOWN)
    }

    pub fn count_keys(&mut self, store: &Store) {
        const SAMPLE: usize = 10_000;
        let left_out = self.left_out();
        for (number, stage) in self.stages.iter_mut().enumerate() {
            if !stage.keyed_inputs.is_empty() && !left_out.contains(&number) {
                let pieces: Vec<_> = stage.keyed_inputs.drain(..).flat_map(|id| store.outputs.pieces(id)).collect();
                stage.hot = Some(keys::hottest(&pieces, SAMPLE));
            }
        }
    }

    fn skip(&mut self, rdd: &Node, shuffle: Option<&Shuffle>) {
        self.note(rdd, shuffle);
        let (operators, partitions) = (vec![rdd.origin.operator.clone()], rdd.partitions);
        self.stages.push(StageRecord { operators, partitions, is_skipped: true, ..StageRecord::default() });
    }

    fn start(&mut self, rdd: &Rdd, stage: &Stage) {
        let shuffle = if let Goal::Shuffle(shuffle) = &stage.goal { Some(shuffle) } else { None };
        self.note(rdd, shuffle);
        let keyed = |input: &Input| match input {
            Input::Shuffle(id) => self.whole_shuffles.get(id).copied(),
            Input::Narrow(_) => None,
        };
        self.stages.push(StageRecord {
            operators: operators(rdd, stage),
            partitions: rdd.partitions,
            combines: shuffle.is_some_and(|shuffle| shuffle.combiner.is_some()),
            keyed_inputs: stage.nodes.iter().flat_map(|node| &node.inputs).filter_map(keyed).collect(),
            ..StageRecord::default()
        });
        self.stage_started = Instant::now();
    }

    fn note(&mut self, rdd: &Node, shuffle: Option<&Shuffle>) {
        self.whole_shuffles.extend(shuffle.filter(|shuffle| keys::can_be_hot(rdd, shuffle)).map(|shuffle| shuffle.id));
    }
}

/// Walks up the plan and the stage together. One call may have made several nodes, and is named once.
fn operators(last: &Rdd, stage: &Stage) -> Vec<EcoString> {
    let (mut node, mut at, mut names, mut span) = (last.clone(), 0, Vec::new(), None);
    loop {
        let cut = &stage.nodes[at];
        if span.replace(node.origin.span) != Some(node.origin.span) {
            let name = &node.origin.operator;
            names.push(if matches!(cut.op, Op::Stored) { say!("{name} (cached)", name).into() } else { name.clone() });
        }
        match (cut.inputs.first(), node.parents().first()) {
            (Some(&Input::Narrow(next)), Some(parent))
                if stage.nodes[next].id == parent.rdd.id && !parent.rdd.is_checkpoint() =>
            {
                (node, at) = (parent.rdd.clone(), next);
            }
            (Some(Input::Narrow(_)), _) => break names.push("checkpoint".into()),
            _ => break,
        }
    }
    names.reverse();
    names
}

impl StageRecord {
    fn add(&mut self, partition: usize, tally: &Tally) {
        // A task that starts from the cache reads nothing, so its size is what it gives.
        let taken_in = tally.rows_read + tally.rows_from_shuffle;
        self.tasks.push((partition, if taken_in > 0 { taken_in } else { tally.rows_out }));
        let total = &mut self.total;
        total.rows_read += tally.rows_read;
        total.bytes_read += tally.bytes_read;
        total.rows_from_shuffle += tally.rows_from_shuffle;
        total.rows_out += tally.rows_out;
        total.rows_to_shuffle += tally.rows_to_shuffle;
        total.bytes_to_shuffle += tally.bytes_to_shuffle;
        total.bytes_spilled += tally.bytes_spilled;
        total.cache_hits += tally.cache_hits;
        total.cache_misses += tally.cache_misses;
    }
}
