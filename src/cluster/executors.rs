//! Runs each of the engine's stages as one Spark job. Spark holds the shuffles and caches, and this side remembers
//! which ones there are.

use std::sync::{Arc, Weak};

use hashbrown::{HashMap, HashSet};
use parking_lot::Mutex;

use super::Bridge;
use super::broadcasts::Broadcasts;
use super::frame::{Frame, Tag};
use super::link::Link;
use super::reads::reached;
use super::report::{Report, Slot, encode};
use super::work::{Work, encode_slices, encode_stage};
use rdd_builtins::Stream;
use rdd_core::data::cancellation;
use rdd_core::errors::{Error, Result};
use rdd_core::language::Message;
use rdd_core::message;
use rdd_engine::{
    Action, Budget, CacheSize, ClusterManager, Engine, Event, Executors, Flow, Goal, Halt, Outcome, Sent, Stage,
    StageNode,
};
use rdd_plan::{Level, Node, Rdd, Shuffle};

/// One session's use of a bridge.
struct Cluster {
    bridge: Arc<Bridge>,
    /// Added to an id, it gives a key that no other session on the bridge has.
    first_key: u64,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    shuffles: HashMap<u32, MapStage>,
    /// The cached RDDs, and which of their partitions have ever been computed.
    caches: HashMap<u32, HashSet<usize>>,
    broadcasts: Broadcasts,
    task_slots: Option<usize>,
}

/// A shuffle's map stage that has run, or that a loss has cut short.
struct MapStage {
    shuffle: Weak<Shuffle>,
    /// How many of its tasks, from the first, have printed and counted.
    counted: usize,
    /// Whether Spark has all of its output.
    is_there: bool,
}

impl Known {
    fn was_filled(&self, (rdd, partition): Slot) -> bool {
        self.caches.get(&rdd).is_some_and(|filled| filled.contains(&partition))
    }
}

impl ClusterManager for Bridge {
    fn executors(self: Arc<Bridge>) -> Box<dyn Executors> {
        Box::new(Cluster { first_key: self.fresh_keys(), bridge: self, known: Mutex::default() })
    }
}

impl Cluster {
    fn key(&self, id: u32) -> u64 {
        self.first_key + u64::from(id)
    }

    fn forget(&self, keys: impl IntoIterator<Item = u64>) {
        let keys = Vec::from_iter(keys);
        if !keys.is_empty() {
            // If Spark has stopped, the next job says so.
            let _ = self.bridge.link.lock().ask(Tag::Forget, &keys, &[]);
        }
    }

    fn persist(&self, node: &StageNode) -> Flow {
        if !self.known.lock().caches.contains_key(&node.id) {
            let Level { disk, memory, off_heap, deserialized, replicas } = node.level;
            let level = [disk, memory, off_heap, deserialized].map(u64::from);
            let numbers = [&[self.key(node.id), node.partitions as u64], &level[..], &[replicas.into()]].concat();
            self.bridge.ask(Tag::Persist, &numbers)?;
            self.known.lock().caches.insert(node.id, HashSet::new());
        }
        Ok(())
    }

    /// The numbers of a [`Tag::Run`].
    fn layout(&self, stage: &Stage, partitions: &[usize]) -> Vec<u64> {
        let mut shape = vec![stage.nodes[0].partitions as u64];
        if let Goal::Shuffle(shuffle) = &stage.goal {
            shape.extend([self.key(shuffle.id), shuffle.partitioner.partitions().max(1) as u64]);
        }
        let shuffles = stage.shuffles_read();
        let inputs = cached_nodes(stage).map(|node| node.id).chain(shuffles).map(|id| self.key(id)).collect();
        let nearby = partitions.iter().flat_map(|&own| {
            let read = reached(stage, (0, own), is_cached).into_iter().filter(|(node, _)| is_cached(node));
            read.flat_map(move |(node, partition)| [self.key(node.id), own as u64, partition as u64])
        });
        let lists = [shape, partitions.iter().map(|&partition| partition as u64).collect(), inputs, nearby.collect()];
        lists.into_iter().flat_map(|list| [list.len() as u64].into_iter().chain(list)).collect()
    }

    fn work(&self, job: &Job) -> Flow<Work> {
        let (stage, used) = encode_stage(job.stage)?;
        let given = &mut self.known.lock().broadcasts;
        Ok(Work {
            stage,
            broadcasts: used.into_iter().map(|broadcast| given.key_of(broadcast, &self.bridge)).collect::<Flow<_>>()?,
            live_broadcasts: given.keys(),
            first_key: self.first_key,
            budget: Budget { bytes: self.bridge.config.task_bytes, ..job.engine.store.memory.budget },
            folder: std::env::current_dir().ok(),
            added_files: job.engine.platform.added_files.clone(),
        })
    }

    fn run_job(&self, job: &mut Job, last: &Rdd) -> Flow {
        let Job { stage, partitions, engine: Engine { catalog, .. }, .. } = *job;
        check_shared(stage)?;
        cached_nodes(stage).try_for_each(|node| self.persist(node))?;
        let work = encode(&self.work(job)?)?;
        let slices = partitions.iter().map(|&partition| encode_slices(stage, partition)).collect::<Result<Vec<_>>>()?;

        let mut link = self.bridge.link.lock();
        let answer = link.ask_by(|link| {
            let has_locations = catalog.has_locations();
            for (&partition, slices) in partitions.iter().zip(slices) {
                link.send_blocks(&[partition as u64], &slices)?;
                if has_locations {
                    let hosts = catalog.task_locations(last, partition).join("\n");
                    link.send(Tag::Hosts, &[partition as u64], &[hosts.as_bytes()])?;
                }
            }
            link.send(Tag::Run, &self.layout(stage, partitions), &[&work])
        });
        let followed = self.bridge.checked(answer).and_then(|frame| self.follow(&mut link, job, frame));
        followed.inspect_err(|_| link.cancel())
    }

    /// Reports come in any order, and twice if Spark had to run a task again.
    fn follow(&self, link: &mut Link, job: &mut Job, mut frame: Frame) -> Flow {
        let (mut arriving, mut early, mut seen) = (Report::new(), HashMap::new(), HashSet::new());
        while frame.tag != Tag::Done {
            cancellation::check()?;
            match frame.tag {
                Tag::Block => arriving.append(&frame.bytes)?,
                Tag::Waiting => job.engine.console.print(Stream::Err, &(WAITING.said() + "\n"))?,
                _ => {
                    let (partition, report) =
                        (frame.numbers[0] as usize, std::mem::replace(&mut arriving, Report::new()));
                    if seen.insert(partition) {
                        early.insert(partition, report);
                    } else {
                        // Its shuffle output has replaced the first run's, so it must have succeeded too.
                        report.open(|_, _, _| Ok(()))?;
                    }
                }
            }
            while let Some(report) = job.partitions.get(job.outcomes.len()).and_then(|next| early.remove(next)) {
                job.take(report, &mut self.known.lock())?;
            }
            frame = self.bridge.checked(link.receive())?;
        }
        cancellation::check()?;
        self.known.lock().task_slots = Some(frame.numbers[0] as usize);
        let is_whole = job.outcomes.len() == job.partitions.len();
        if is_whole {
            Ok(())
        } else {
            Err(Halt::Lost(Error::new(message!("Spark ended a job without all of its results"))))
        }
    }
}

const WAITING: Message = message!(
    "still waiting for an executor: check that the cluster has workers with free cores, and with \
                       the memory that `spark.executor.memory` asks for"
);

/// A stage that is running.
struct Job<'a> {
    engine: &'a Engine,
    stage: &'a Stage,
    partitions: &'a [usize],
    /// How many of its tasks have run before, and run now only because their output was lost.
    repeats: usize,
    outcomes: Vec<Outcome>,
    collected: usize,
}

impl Job<'_> {
    /// Takes the next partition's report. What was computed again after a loss neither prints nor counts again.
    fn take(&mut self, report: Report, known: &mut Known) -> Flow {
        let is_repeat = self.outcomes.len() < self.repeats;
        let (mut outcome, filled) = report.open(|stream, filling, text| {
            let is_repeat = filling.map_or(is_repeat, |slot| known.was_filled(slot));
            cancellation::check()
                .and_then(|()| if is_repeat { Ok(()) } else { self.engine.console.print(stream, text) })
        })?;
        for (rdd, partition) in filled {
            if !known.caches.entry(rdd).or_default().insert(partition) {
                self.drop_adds(&mut outcome, (rdd, partition));
            }
        }
        if is_repeat {
            (outcome.adds, outcome.skipped) = Default::default();
        }
        if matches!(self.stage.goal, Goal::Action(Action::Collect | Action::Take(_))) {
            self.collected += outcome.result.bytes();
            self.stage.check_collected(self.engine.store.memory.budget, self.collected)?;
        }
        let (partition, tally) = (self.partitions[self.outcomes.len()], &outcome.tally);
        self.engine.tell(Event::Progress { rows: tally.rows_read + tally.rows_from_shuffle, bytes: tally.bytes_read });
        self.engine.tell(Event::TaskEnded { partition, tally });
        self.outcomes.push(outcome);
        Ok(())
    }

    /// Takes back what computing a cached partition added to accumulators.
    fn drop_adds(&self, outcome: &mut Outcome, (rdd, partition): Slot) {
        let start =
            self.stage.nodes.iter().position(|node| node.id == rdd).expect("a task fills its own stage's caches");
        let is_other_cache = |node: &StageNode| is_cached(node) && node.id != rdd;
        for (node, partition) in reached(self.stage, (start, partition), is_other_cache) {
            let own = outcome.adds.iter().position(|(slot, _)| *slot == (node.id, partition));
            if let Some(index) = own.filter(|_| !is_other_cache(node)) {
                outcome.adds.remove(index);
            }
        }
    }
}

impl Executors for Cluster {
    fn run(&self, engine: &Engine, last: &Rdd, stage: &Stage, partitions: &[usize]) -> Vec<Flow<Outcome>> {
        let repeats = match &stage.goal {
            Goal::Shuffle(shuffle) => self.known.lock().shuffles.get(&shuffle.id).map_or(0, |stage| stage.counted),
            Goal::Action(_) if partitions.is_empty() => return Vec::new(),
            Goal::Action(_) => 0,
        };
        let mut job = Job { engine, stage, partitions, repeats, outcomes: Vec::new(), collected: 0 };
        let failure = self.run_job(&mut job, last).err();
        job.outcomes.into_iter().map(Ok).chain(failure.map(Err)).collect()
    }

    /// Once a map stage has run, Spark itself replaces whatever is lost of its output.
    fn missing_maps(&self, shuffle: &Shuffle, maps: usize) -> Vec<usize> {
        let is_there = self.known.lock().shuffles.get(&shuffle.id).is_some_and(|stage| stage.is_there);
        (0..if is_there { 0 } else { maps }).collect()
    }

    fn add_maps(&self, shuffle: &Arc<Shuffle>, maps: usize, outputs: Vec<(usize, Vec<Sent>)>) -> Flow {
        let known = &mut self.known.lock().shuffles;
        let counted = known.get(&shuffle.id).map_or(0, |stage| stage.counted).max(outputs.len());
        known.insert(
            shuffle.id,
            MapStage { shuffle: Arc::downgrade(shuffle), counted, is_there: outputs.len() == maps },
        );
        Ok(())
    }

    /// Spark may run a stage again at any time, when the cache is no longer there.
    fn can_start_from(&self, _: &Node) -> bool {
        false
    }

    fn cache_sizes(&self, rdd: u32) -> Result<Vec<CacheSize>> {
        if !self.known.lock().caches.contains_key(&rdd) {
            return Ok(Vec::new());
        }
        let numbers = match self.bridge.ask(Tag::Sizes, &[self.key(rdd)]) {
            Ok(answer) => answer.numbers,
            Err(Halt::Failed { error, .. } | Halt::Lost(error)) => return Err(error),
            Err(Halt::Enough) => unreachable!("only a sink says enough"),
        };
        let sizes = numbers.as_chunks().0.iter().map(|size: &[u64; 3]| size.map(|number| number as usize));
        Ok(sizes.map(|[partition, memory, disk]| CacheSize { partition, memory, disk }).collect())
    }

    fn uncache(&self, rdd: u32) {
        let was_known = self.known.lock().caches.remove(&rdd).is_some();
        self.forget(was_known.then_some(self.key(rdd)));
    }

    fn sweep(&self) {
        let dead: Vec<_> =
            self.known.lock().shuffles.extract_if(|_, stage| stage.shuffle.strong_count() == 0).collect();
        let broadcasts = self.known.lock().broadcasts.sweep();
        self.forget(dead.into_iter().map(|(id, _)| self.key(id)).chain(broadcasts));
    }

    /// Spark could not recover, so every map stage starts over, from the lineage as it is now.
    fn drop_damaged(&self) {
        self.known.lock().shuffles.values_mut().for_each(|stage| stage.is_there = false);
    }

    fn task_slots(&self) -> Option<usize> {
        self.known.lock().task_slots
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        let Known { shuffles, caches, broadcasts, .. } = std::mem::take(self.known.get_mut());
        self.forget(shuffles.into_keys().chain(caches.into_keys()).map(|id| self.key(id)).chain(broadcasts.keys()));
    }
}

fn is_cached(node: &StageNode) -> bool {
    node.level.is_stored()
}

fn cached_nodes(stage: &Stage) -> impl Iterator<Item = &StageNode> {
    stage.nodes.iter().filter(|node| is_cached(node))
}

/// A pipe belongs to this process, and could not be read again after a loss.
fn check_shared(stage: &Stage) -> Result<()> {
    stage.nodes.iter().find(|node| node.op.reads_pipe()).map_or(Ok(()), |node| {
        Err(Error::new(message!("executors cannot read this machine's standard input or pipes"))
            .help(message!("write the data to a file that they can see, or run without `--master`"))
            .at(node.span))
    })
}
