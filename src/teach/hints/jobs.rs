//! The hints that come from what jobs did: work done twice, a cache never read, skew and idle cores.

use std::sync::{Arc, Weak};

use hashbrown::{HashMap, HashSet};

use super::{Notes, Rule, sizes};
use crate::interpret::{Call, Driver};
use crate::teach::stats::keys::{can_be_hot, hottest};
use crate::teach::wording::finding;
use crate::teach::wording::literal;
use rdd_core::errors::Span;
use rdd_core::language::{Message, grouped};
use rdd_core::message;
use rdd_engine::{Action, Event, Goal, Job, Tally};
use rdd_ir::{Code, closures};
use rdd_plan::{Catalog, Checkpoint, Dependency, Node, Op, Partitioner, Rdd, Role};

#[derive(Default)]
pub struct Jobs {
    /// Those of the running job.
    stages: Vec<StageRun>,
    /// Whether that is a table's stage. Those read only some columns, so a cache of them all would often be slower.
    is_derived: bool,
    stages_reviewed: u32,
    /// By an RDD's id.
    histories: Vec<History>,
    /// The shuffles that have been written. A second writing is a recovery, which no cache would have spared.
    shuffles: HashSet<u32>,
    /// By an RDD's id, where it was asked to be cached, and to be checkpointed.
    cached_at: HashMap<u32, Span>,
    checkpointed_at: HashMap<u32, Span>,
    /// For each call of `cache` that has stored something, whether any of it was read again.
    is_reused: HashMap<Span, bool>,
    /// The calls of `cache` that this input has undone.
    dropped: HashSet<Span>,
    told_of_idle_cores: bool,
}

#[derive(Default)]
struct StageRun {
    rdd: Weak<Node>,
    /// Whether it ran on the first partition, and on all of them.
    has_first: bool,
    has_all: bool,
    /// Whether it was only to look at a few records, to recover, or to make a histogram's second pass.
    is_incidental: bool,
    ends_job: bool,
    has_cache_hits: bool,
    rows_read: u64,
    rows_from_shuffle: u64,
    /// How many tasks got shuffled records, and the most that one got, with its partition.
    fed_tasks: u64,
    fullest: (u64, usize),
}

#[derive(Clone, Copy, Default)]
struct History {
    first_computed: bool,
    all_computed: bool,
    was_cached: bool,
    /// The last stage that reached it.
    visit: u32,
}

impl Jobs {
    pub fn take_in(&mut self, event: &Event) {
        match event {
            Event::JobStarted(Job { origin, .. }) => {
                self.stages.clear();
                self.is_derived = origin.is_derived;
            }
            Event::StageStarted { rdd, stage, partitions } => self.stages.push(StageRun {
                rdd: Arc::downgrade(rdd),
                has_first: partitions.first() == Some(&0),
                has_all: partitions.len() == rdd.partitions,
                is_incidental: match &stage.goal {
                    Goal::Shuffle(shuffle) => !self.shuffles.insert(shuffle.id),
                    Goal::Action(action) => {
                        matches!(action, Action::Take(_) | Action::Sample { .. } | Action::Histogram(_))
                    }
                },
                ends_job: matches!(stage.goal, Goal::Action(_)),
                ..StageRun::default()
            }),
            Event::TaskEnded { partition, tally } => {
                self.stages.last_mut().into_iter().for_each(|stage| stage.add(*partition, tally));
            }
            _ => {}
        }
    }

    pub fn note_storage(&mut self, call: &Call) {
        let places = match call.origin.nature.role {
            Role::Caches => &mut self.cached_at,
            Role::Checkpoints => &mut self.checkpointed_at,
            Role::Uncaches => return self.dropped.extend(self.cached_at.remove(&call.this().id)),
            _ => return,
        };
        places.entry(call.this().id).or_insert(call.site.span);
    }

    pub fn review(&mut self, driver: &Driver, notes: &mut Notes) {
        for stage in std::mem::take(&mut self.stages) {
            if let Some(rdd) = stage.rdd.upgrade() {
                self.stages_reviewed += 1;
                self.review_stage(&stage, &rdd, driver, notes);
                self.idle_cores(&rdd, driver, notes);
            }
        }
    }

    /// Spark's default parallelism grows with the cluster. rdd's does not, so that a script's output stays the same.
    fn idle_cores(&mut self, last: &Node, driver: &Driver, notes: &mut Notes) {
        let (tasks, slots) = (last.partitions, driver.engine.executors().task_slots().unwrap_or(0));
        if tasks == driver.parallelism && tasks < slots && !std::mem::replace(&mut self.told_of_idle_cores, true) {
            let problem =
                finding!("{code} ran as {tasks} tasks, on a cluster that can run {slots} at once", tasks, slots);
            let rewrite = message!("to use every core, run with `--partitions {slots}` or more", slots);
            notes.add(Rule::IdleCores, last.origin.span, problem, rewrite);
        }
    }

    /// Walks up from the stage's last RDD through all that it computed.
    fn review_stage(&mut self, stage: &StageRun, last: &Rdd, driver: &Driver, notes: &mut Notes) {
        let (catalog, hints_before) = (&driver.engine.catalog, notes.waiting.len());
        // With each RDD goes whether one below it already answers for its being computed again.
        let (mut pending, mut repeated) = (
            vec![(last.clone(), !stage.has_all || stage.is_incidental || self.is_derived || last.origin.is_derived)],
            Vec::new(),
        );
        while let Some((node, is_excused)) = &pending.pop() {
            let Some(before) = self.visit(node, last, stage, catalog) else { continue };
            if before.first_computed && stage.computes_first(node, last) {
                notes.examine(Rule::CountedTwice, node.origin.span, || counted_twice(node, &driver.engine.code));
            }
            let facts = catalog.get(node);
            let is_excused = *is_excused || before.was_cached || facts.level.is_stored() || facts.checkpoint.is_some();
            let is_repeated = !is_excused && before.all_computed && node.element.is_some();
            repeated.extend(is_repeated.then(|| node.clone()));
            pending.extend(narrow_parents(node).map(|parent| (parent, is_excused || is_repeated)));
            self.uncached_checkpoint(node, catalog, notes);
            if stage.is_lopsided() && node.partitions == last.partitions && node.parents().iter().any(is_hashed_whole) {
                notes.examine(Rule::Skew, node.origin.span, || skew(node, stage, driver));
            }
        }
        // The hint about an accumulator already asks for a cache.
        if !notes.waiting[hints_before..].iter().any(|hint| hint.rule == Rule::CountedTwice) {
            // An action may add steps of its own, which have no type.
            let mut below = std::iter::successors(Some(last.clone()), |node| narrow_parents(node).next());
            let acted_on = below.find(|node| node.element.is_some()).filter(|_| stage.ends_job).map(|node| node.id);
            for node in repeated.iter().filter(|node| stage.is_large() || acted_on == Some(node.id)) {
                notes.examine(Rule::ComputedTwice, node.origin.span, || computed_twice(node, stage, catalog));
            }
        }
    }

    /// Notes that a stage reached an RDD. If it had to compute it, this returns what had happened to it before.
    fn visit(&mut self, node: &Node, last: &Node, stage: &StageRun, catalog: &Catalog) -> Option<History> {
        self.histories.resize(self.histories.len().max(node.id as usize + 1), History::default());
        let (history, facts) = (&mut self.histories[node.id as usize], catalog.get(node));
        let (before, is_cached) = (*history, facts.level.is_stored());
        history.visit = self.stages_reviewed;
        history.was_cached |= is_cached;
        history.first_computed |= stage.computes_first(node, last);
        history.all_computed |= stage.has_all && !stage.is_incidental;
        if is_cached && let Some(&span) = self.cached_at.get(&node.id) {
            *self.is_reused.entry(span).or_default() |= stage.has_cache_hits || facts.checkpoint.is_some();
        }
        let is_kept = (is_cached && before.was_cached) || catalog.is_checkpointed(node);
        (before.visit != self.stages_reviewed && !is_kept).then_some(before)
    }

    fn uncached_checkpoint(&self, node: &Node, catalog: &Catalog, notes: &mut Notes) {
        let facts = catalog.get(node);
        let is_listed = matches!(node.op, Op::Items(_));
        if matches!(facts.checkpoint, Some(Checkpoint::Asked(Some(_))))
            && !(facts.level.is_stored() || is_listed)
            && let Some(&span) = self.checkpointed_at.get(&node.id)
        {
            let problem = finding!("{code} computes this RDD a second time to write it, since it is not cached");
            notes.add(Rule::CheckpointUncached, span, problem, message!("call `cache` on it first"));
        }
    }

    /// In the REPL a later input may yet read a cache, unless it is dropped.
    pub fn dropped_unused(&mut self, notes: &mut Notes) {
        let dropped = std::mem::take(&mut self.dropped).into_iter();
        dropped.filter(|span| self.is_reused.get(span) == Some(&false)).for_each(|span| cache_unused(span, notes));
    }

    pub fn never_used(&self, notes: &mut Notes) {
        self.is_reused.iter().filter(|(_, is_reused)| !**is_reused).for_each(|(&span, _)| cache_unused(span, notes));
    }
}

fn cache_unused(span: Span, notes: &mut Notes) {
    let rewrite = message!("remove it: a cache pays only when a second job or stage reads it");
    notes.add(Rule::CacheUnused, span, finding!("{code} kept an RDD that nothing read again"), rewrite);
}

impl StageRun {
    fn add(&mut self, partition: usize, tally: &Tally) {
        self.has_cache_hits |= tally.cache_hits > 0;
        self.rows_read += tally.rows_read;
        self.rows_from_shuffle += tally.rows_from_shuffle;
        self.fed_tasks += u64::from(tally.rows_from_shuffle > 0);
        self.fullest = self.fullest.max((tally.rows_from_shuffle, partition));
    }

    /// Under a `union`, the stage's first partition need not be this RDD's.
    fn computes_first(&self, node: &Node, last: &Node) -> bool {
        self.has_all || (self.has_first && node.partitions == last.partitions)
    }

    /// How many records make a task a straggler: several times what the others got, and more than a toy has.
    fn too_many(&self) -> u64 {
        const TIMES: u64 = 4;
        const LEAST: u64 = 500;
        let usual = (self.rows_from_shuffle - self.fullest.0) / self.fed_tasks.saturating_sub(1).max(1);
        (TIMES * usual).max(LEAST)
    }

    /// Whether it has more records than a toy. Reading a shuffle again is cheap, so that takes more.
    fn is_large(&self) -> bool {
        self.rows_read >= 100 || self.rows_from_shuffle >= 10_000
    }

    fn is_lopsided(&self) -> bool {
        self.has_all && self.fullest.0 >= self.too_many()
    }
}

fn narrow_parents(node: &Node) -> impl Iterator<Item = Rdd> + use<> {
    node.parents().into_iter().filter(|parent| parent.shuffle.is_none()).map(|parent| parent.rdd)
}

fn is_hashed_whole(Dependency { rdd, shuffle }: &Dependency) -> bool {
    shuffle.as_ref().is_some_and(|own| matches!(own.partitioner, Partitioner::Hash(2..)) && can_be_hot(rdd, own))
}

fn skew(node: &Rdd, stage: &StageRun, driver: &Driver) -> Option<(Message, Message)> {
    const SAMPLE: usize = 4096;
    if sizes::is_from_tiny_files(node) {
        return None;
    }
    let shuffles = node.parents().into_iter().filter(is_hashed_whole).flat_map(|parent| parent.shuffle);
    let held = shuffles.filter_map(|shuffle| driver.engine.store.outputs.sent_to(shuffle.id, stage.fullest.1).ok());
    let hot = hottest(&held.flat_map(|held| held.0).collect::<Vec<_>>(), SAMPLE);
    let (key, count) = hot.keys.first().filter(|(_, count)| *count >= stage.too_many())?;
    let (share, all) = (100 * count / stage.rows_from_shuffle, grouped(stage.rows_from_shuffle));
    let share = if hot.is_exact { message!("{share}%", share) } else { message!("about {share}%", share) };
    let problem = finding!(
        "{code} is skewed: the key {key} brings {share} of {all} records to one task",
        key = literal(key),
        share,
        all
    );
    let rewrite = match node.op {
        Op::Join(_) => message!("`broadcast` the small side, or salt the key with a small number"),
        _ => message!("combine first, as `reduceByKey` does, or salt the key with a small number"),
    };
    Some((problem, rewrite))
}

/// Only where there is work to save: a function or a join, on many records or on a file.
fn computed_twice(rdd: &Rdd, stage: &StageRun, catalog: &Catalog) -> Option<(Message, Message)> {
    const MAX_LOOKED_AT: usize = 1000;
    let (mut does_work, mut is_large) = (false, stage.is_large());
    let mut pending = vec![rdd.clone()];
    for _ in 0..MAX_LOOKED_AT {
        let Some(node) = &pending.pop() else { break };
        if !catalog.get(node).level.is_stored() && !catalog.is_checkpointed(node) {
            does_work |= matches!(node.op, Op::Join(_) | Op::Pipe(_) | Op::Partitions { .. })
                || matches!(&node.op, Op::Step(step) if step.function().is_some());
            is_large |= matches!(node.op, Op::Read(_));
            pending.extend(narrow_parents(node));
        }
    }
    let rewrite = message!("call `cache` on its result before the first action");
    (does_work && is_large).then(|| (finding!("{code} was computed twice, with the steps before it"), rewrite))
}

fn counted_twice(node: &Node, code: &Code) -> Option<(Message, Message)> {
    let problem = finding!("{code} ran twice, so it added to its accumulator twice");
    let rewrite = message!("`cache` its result, or add in an action such as `foreach`");
    node.op
        .functions()
        .into_iter()
        .any(|function| closures::behaviour(code, function).adds_to_accumulator)
        .then_some((problem, rewrite))
}
