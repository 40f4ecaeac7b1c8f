//! What a trace keeps of a run: every count, but only the first records of each partition and those that it asks for.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use super::ranks::{By, Key, Rank};
use rdd_core::data::Value;
use rdd_engine::tracing::Place;
use rdd_engine::{Input, Stage};
use rdd_plan::{Op, Rdd, Shuffle};

/// A partition with no more records than this is drawn whole.
pub const WHOLE: u64 = 20;

/// A record: its place, and its number there.
pub type At = (Place, u64);

#[derive(Default)]
pub struct Recording {
    pub stages: Vec<StageRun>,
    /// By the id of their place.
    pub parts: HashMap<u32, Part>,
    /// The record that a function failed on.
    pub culprit: Option<At>,
    /// The stage and partition of the latest task.
    pub running: (usize, usize),
    /// Whether something has been asked for that only another run can supply.
    pub is_wanting: bool,
    pub rows_seen: u64,
}

pub struct StageRun {
    pub rdd: Rdd,
    pub shuffle: Option<Shuffle>,
    /// A stage that was skipped has none.
    pub stage: Option<Stage>,
    pub computed: HashSet<Place>,
    pub from_cache: HashSet<Place>,
}

/// An RDD, or one side of a shuffle.
pub struct Part {
    pub op: Op,
    pub parents: Vec<u32>,
    pub partitions: usize,
    /// The shuffle, if this is where its records arrive.
    pub arrives_by: Option<Shuffle>,
    pub cells: BTreeMap<usize, Cell>,
    /// Keys whose records are to be counted, and the first of them kept.
    pub wanted_keys: HashSet<Key>,
}

/// One partition of a part.
#[derive(Default)]
pub struct Cell {
    pub count: u64,
    pub kept: BTreeMap<u64, Record>,
    /// For each key, the kept records' numbers by their ranks.
    pub ranked: HashMap<Key, BTreeMap<u64, u64>>,
    /// How many records have each key that was wanted.
    pub totals: HashMap<Key, u64>,
    pub folds: Vec<Fold>,
    /// Where a shuffle's records arrive: each map task that sent any, and the number of its first.
    pub senders: Vec<(usize, u64)>,
    pub wanted_rows: BTreeSet<u64>,
    pub wanted_ranks: HashSet<Rank>,
    /// If not, this job found it in the cache.
    pub is_computed: bool,
}

pub struct Record {
    /// Shortened.
    pub value: Value,
    /// For a narrow step, the number of the record that it was made from.
    pub parent: Option<u64>,
    pub ranks: SmallVec<[Rank; 2]>,
    /// Its key's `hashCode`, if that is what sent it here.
    pub hash_code: Option<i32>,
}

/// One value going into a total. A partition's nth fold is that of its nth record.
pub struct Fold {
    /// Which total.
    pub number: u32,
    pub value: Value,
    pub total: Value,
}

impl Record {
    pub fn rank(&self, by: By) -> Option<Rank> {
        self.ranks.iter().copied().find(|rank| rank.key.0 == by)
    }
}

impl StageRun {
    /// Whether any task of the stage computed this node, or took it from the cache.
    pub fn reached(&self, id: u32) -> bool {
        self.computes(id) || self.from_cache.iter().any(|place| place.0 == id)
    }

    pub fn computes(&self, id: u32) -> bool {
        self.computed.iter().any(|place| place.0 == id)
    }

    /// The shuffles that its tasks really read. One behind a cache hit is not.
    pub fn shuffles_read(&self) -> impl Iterator<Item = u32> {
        let nodes = self.stage.iter().flat_map(|stage| &stage.nodes);
        let inputs = nodes.flat_map(|node| node.inputs.iter().map(move |input| (node.id, input)));
        inputs.filter_map(|(id, input)| {
            if let Input::Shuffle(shuffle) = *input { self.computes(id).then_some(shuffle) } else { None }
        })
    }
}

impl Cell {
    pub fn is_whole(&self) -> bool {
        self.kept.len() as u64 == self.count
    }

    pub fn sender(&self, row: u64) -> Option<usize> {
        self.senders[..self.senders.partition_point(|&(_, first)| first <= row)].last().map(|&(map, _)| map)
    }

    /// The numbers of the kept records that have this key.
    pub fn with_key(&self, key: Key) -> impl Iterator<Item = u64> {
        self.ranked.get(&key).into_iter().flat_map(BTreeMap::values).copied()
    }

    /// How many have it in all, if that is known.
    pub fn total(&self, key: Key) -> Option<u64> {
        if self.is_whole() { Some(self.with_key(key).count() as u64) } else { self.totals.get(&key).copied() }
    }
}

impl Recording {
    pub fn cell(&self, (id, partition): Place) -> Option<&Cell> {
        self.parts.get(&id)?.cells.get(&partition)
    }

    pub fn count(&self, place: Place) -> u64 {
        self.cell(place).map_or(0, |cell| cell.count)
    }

    pub fn record(&self, (place, row): At) -> Option<&Record> {
        self.cell(place)?.kept.get(&row)
    }

    pub fn part(&mut self, id: u32) -> &mut Part {
        self.parts.get_mut(&id).expect("a stage's parts are made when it starts")
    }

    pub fn cell_mut(&mut self, (id, partition): Place) -> &mut Cell {
        self.part(id).cells.entry(partition).or_default()
    }

    pub fn want_row(&mut self, (place, row): At) {
        self.is_wanting |= self.cell_mut(place).wanted_rows.insert(row);
    }
}
