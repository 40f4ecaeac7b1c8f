//! What the map tasks of each shuffle wrote, and which of them have run. In Spark this is the MapOutputTracker, with
//! the shuffle files that it points to.

use std::sync::{Arc, Weak};

use hashbrown::HashMap;
use parking_lot::Mutex;
use rayon::prelude::*;

use super::flow::{Flow, Halt};
use super::held::{Held, Piece};
use super::memory::Memory;
use super::shuffle::{deal, rows_worth_dealing};
use rdd_core::data::Builder;
use rdd_core::errors::Error;
use rdd_core::message;
use rdd_plan::Shuffle;

/// Rows that a map task wrote.
pub enum Sent {
    /// For this target partition.
    To(usize, Piece),
    /// Too few to be worth dealing by themselves, as (target, row). Ten thousand small tasks would otherwise make a
    /// hundred million pieces of a row or two.
    Mixed(Piece),
}

impl Sent {
    pub fn piece(&self) -> &Piece {
        let (Sent::To(_, piece) | Sent::Mixed(piece)) = self;
        piece
    }
}

pub struct MapOutputs {
    memory: Arc<Memory>,
    shuffles: Mutex<HashMap<u32, Output>>,
    /// The large outputs that have been read and are still in memory, oldest first, with their sizes.
    idle: Mutex<Vec<(u32, usize)>>,
}

#[derive(Clone)]
struct Output {
    owner: Weak<Shuffle>,
    /// For each map task, whether its output is here.
    written: Vec<bool>,
    /// For each target partition, its pieces and the map task of each, in map order.
    targets: Vec<Vec<(usize, Arc<Piece>)>>,
    /// Whether some pieces hold the rows of several map tasks. Such a piece is filed under the first.
    is_pooled: bool,
}

/// Neighbouring output, with its first map task.
enum Stretch {
    Dealt(usize, usize, Piece),
    Mixed(usize, Vec<Piece>),
}

impl MapOutputs {
    pub fn new(memory: Arc<Memory>) -> MapOutputs {
        MapOutputs { memory, shuffles: Mutex::default(), idle: Mutex::default() }
    }

    /// Starts with those of another engine's outputs that `keeps`. No rows are copied.
    pub fn share(&self, other: &MapOutputs, keeps: &dyn Fn(u32) -> bool) {
        let mut shuffles = other.shuffles.lock().clone();
        shuffles.retain(|&id, _| keeps(id));
        *self.shuffles.lock() = shuffles;
    }

    /// Which of a shuffle's map tasks have no output here.
    pub fn missing(&self, shuffle: &Shuffle, maps: usize) -> Vec<usize> {
        let shuffles = self.shuffles.lock();
        (0..maps).filter(|&map| shuffles.get(&shuffle.id).is_none_or(|output| !output.written[map])).collect()
    }

    /// `outputs` has each map task that ran, in order, with what it wrote.
    pub fn register(&self, shuffle: &Arc<Shuffle>, maps: usize, outputs: Vec<(usize, Vec<Sent>)>) -> Flow {
        let targets = shuffle.partitioner.partitions();
        let ran: Vec<usize> = outputs.iter().map(|(map, _)| *map).collect();
        let stretches = self.stretches(outputs, targets);
        let is_pooled =
            stretches.iter().any(|stretch| matches!(stretch, Stretch::Mixed(_, pieces) if pieces.len() > 1));
        let context = rdd_core::data::context::get_current();
        let deal = |stretch| {
            let _entered = context.enter();
            self.dealt(stretch, targets)
        };
        let dealt = stretches.into_par_iter().map(deal).collect::<Flow<Vec<_>>>()?;

        let mut shuffles = self.shuffles.lock();
        let output = shuffles.entry(shuffle.id).or_insert_with(|| Output {
            owner: Arc::downgrade(shuffle),
            written: vec![false; maps],
            targets: vec![Vec::new(); targets],
            is_pooled: false,
        });
        output.is_pooled |= is_pooled;
        for map in ran {
            output.written[map] = true;
        }
        for (map, target, piece) in dealt.into_iter().flatten() {
            output.targets[target].push((map, Arc::new(piece)));
        }
        output.targets.iter_mut().for_each(|pieces| pieces.sort_by_key(|(map, _)| *map));
        Ok(())
    }

    /// Gathers the mixed pieces of neighbouring map tasks, until there are enough rows to deal.
    fn stretches(&self, outputs: Vec<(usize, Vec<Sent>)>, targets: usize) -> Vec<Stretch> {
        let max_bytes = self.memory.budget.for_running_ahead();
        let mut stretches = Vec::new();
        let (mut rows, mut bytes) = (0, 0);
        let mut next_map = 0;
        for (map, output) in outputs {
            // A map task that did not run now has its place between the two.
            let mut is_neighbour = map == next_map;
            next_map = map + 1;
            for sent in output {
                let has_room = is_neighbour && rows < 4 * rows_worth_dealing(targets) && bytes < max_bytes;
                is_neighbour = true;
                match (sent, stretches.last_mut()) {
                    (Sent::To(target, piece), _) => stretches.push(Stretch::Dealt(map, target, piece)),
                    (Sent::Mixed(piece), Some(Stretch::Mixed(_, pieces))) if has_room => {
                        (rows, bytes) = (rows + piece.rows, bytes + piece.bytes);
                        pieces.push(piece);
                    }
                    (Sent::Mixed(piece), _) => {
                        (rows, bytes) = (piece.rows, piece.bytes);
                        stretches.push(Stretch::Mixed(map, vec![piece]));
                    }
                }
            }
            if !is_neighbour {
                bytes = max_bytes;
            }
        }
        stretches
    }

    /// As (map task, target, piece).
    fn dealt(&self, stretch: Stretch, targets: usize) -> Flow<Vec<(usize, usize, Piece)>> {
        let (map, pieces) = match stretch {
            Stretch::Dealt(map, target, piece) => return Ok(vec![(map, target, piece)]),
            Stretch::Mixed(map, pieces) => (map, pieces),
        };
        let mut all = Builder::default();
        for piece in pieces {
            all.push(&piece.load()?);
        }
        let all = all.take();
        let places: Vec<u32> = all.field(0).ints().iter().map(|&target| target as u32).collect();
        let dealt = deal(&all.field(1), &places, targets, &self.memory)?;
        Ok(dealt.into_iter().map(|(target, piece)| (map, target, piece)).collect())
    }

    /// What all the map tasks sent to a partition, in their order.
    pub fn sent_to(&self, shuffle: u32, partition: usize) -> Flow<Held> {
        let shuffles = self.shuffles.lock();
        let output = shuffles
            .get(&shuffle)
            .ok_or_else(|| Halt::Lost(Error::new(message!("the output of a shuffle is gone"))))?;
        Ok(Held(output.targets[partition].iter().map(|(_, piece)| piece.clone()).collect()))
    }

    /// What each map task sent to a partition, if it sent anything.
    pub fn sent_by_each(&self, shuffle: u32, partition: usize) -> Vec<(usize, Held)> {
        let shuffles = self.shuffles.lock();
        let pieces = shuffles.get(&shuffle).map_or(&[][..], |output| &output.targets[partition]);
        let held = |run: &[(usize, Arc<Piece>)]| (run[0].0, Held(run.iter().map(|(_, piece)| piece.clone()).collect()));
        pieces.chunk_by(|a, b| a.0 == b.0).map(held).collect()
    }

    /// All of a shuffle's output that is here, by target partition.
    pub fn pieces(&self, shuffle: u32) -> Vec<Arc<Piece>> {
        self.shuffles.lock().get(&shuffle).into_iter().flat_map(Output::pieces).cloned().collect()
    }

    /// Called as a stage that reads these shuffles starts. A loop leaves an output behind in every round, which will
    /// probably never be read again, so past a modest size such outputs move to disk.
    pub fn shelve_all_but(&self, wanted: &[u32]) {
        const KEPT_BYTES: usize = 32 << 20;
        /// Smaller outputs are not worth a write.
        const LARGE_BYTES: usize = 1 << 20;
        let mut shuffles = self.shuffles.lock();
        let mut idle = self.idle.lock();
        idle.retain(|(id, _)| !wanted.contains(id) && shuffles.contains_key(id));

        while idle.iter().map(|(_, bytes)| bytes).sum::<usize>() > KEPT_BYTES {
            let (oldest, _) = idle.remove(0);
            for (_, piece) in shuffles.get_mut(&oldest).into_iter().flat_map(|output| &mut output.targets).flatten() {
                if let Some(on_disk) = piece.spilled(&self.memory) {
                    *piece = Arc::new(on_disk);
                }
            }
        }

        for id in wanted {
            let in_memory = shuffles.get(id).into_iter().flat_map(Output::pieces).filter(|piece| !piece.is_on_disk());
            let bytes = in_memory.map(|piece| piece.stored_bytes()).sum();
            if bytes > LARGE_BYTES {
                idle.push((*id, bytes));
            }
        }
    }

    /// Drops one map task's output. Returns whether it was here.
    pub fn lose(&self, shuffle: u32, map: usize) -> bool {
        self.shuffles.lock().get_mut(&shuffle).is_some_and(|output| output.lose(map))
    }

    /// Drops the output of shuffles that no RDD can reach.
    pub fn sweep(&self) {
        self.shuffles.lock().retain(|_, output| output.owner.strong_count() > 0);
    }

    /// Drops the output of each map task of which some cannot be read.
    pub fn drop_damaged(&self) {
        for output in self.shuffles.lock().values_mut() {
            let damaged = output.targets.iter().flatten().filter(|(_, piece)| piece.is_damaged());
            for map in damaged.map(|(map, _)| *map).collect::<Vec<_>>() {
                output.lose(map);
            }
        }
    }
}

impl Output {
    fn pieces(&self) -> impl Iterator<Item = &Arc<Piece>> {
        self.targets.iter().flatten().map(|(_, piece)| piece)
    }

    /// The rows of pooled tasks cannot be told apart, so those are lost together.
    fn lose(&mut self, map: usize) -> bool {
        let was_here = self.written.get(map) == Some(&true);
        if was_here {
            let lost = if self.is_pooled { 0..self.written.len() } else { map..map + 1 };
            self.targets.iter_mut().for_each(|pieces| pieces.retain(|(own, _)| !lost.contains(own)));
            self.written[lost].fill(false);
        }
        was_here
    }
}
