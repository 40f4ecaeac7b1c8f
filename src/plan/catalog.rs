//! What can change about an RDD after it is made: its name, storage level, checkpoint and hosts.

use std::sync::{Arc, Weak};

use hashbrown::HashMap;

use super::{Dependency, Level, Node, Rdd};

#[derive(Clone, Default)]
pub struct Facts {
    pub name: Option<String>,
    pub level: Level,
    /// The `val` that it was given to as it was cached. A trace calls a cache hit by that.
    pub variable: Option<ecow::EcoString>,
    pub checkpoint: Option<Checkpoint>,
    /// The hosts that each partition prefers.
    pub hosts: Option<Arc<[Vec<String>]>>,
}

#[derive(Clone)]
pub enum Checkpoint {
    /// To be written after the next action: to this folder, or with none, to the cache.
    Asked(Option<String>),
    /// From now on, this is the RDD's only parent.
    Written { parent: Dependency, folder: Option<String> },
}

#[derive(Clone, Default)]
pub struct Catalog {
    facts: HashMap<u32, (Weak<Node>, Facts)>,
}

static NO_FACTS: Facts = Facts { name: None, variable: None, level: Level::NONE, checkpoint: None, hosts: None };

impl Catalog {
    pub fn get(&self, node: &Node) -> &Facts {
        self.facts.get(&node.id).map_or(&NO_FACTS, |(_, facts)| facts)
    }

    pub fn edit(&mut self, rdd: &Rdd) -> &mut Facts {
        &mut self.facts.entry(rdd.id).or_insert_with(|| (Arc::downgrade(rdd), Facts::default())).1
    }

    /// A node's parents as they are now: a checkpoint cuts the lineage.
    pub fn parents(&self, node: &Node) -> Vec<Dependency> {
        match &self.get(node).checkpoint {
            Some(Checkpoint::Written { parent, .. }) => vec![parent.clone()],
            _ => node.parents(),
        }
    }

    pub fn is_checkpointed(&self, node: &Node) -> bool {
        matches!(self.get(node).checkpoint, Some(Checkpoint::Written { .. }))
    }

    /// The RDDs that something is known about, and that can still be reached.
    pub fn rdds(&self) -> impl Iterator<Item = (Rdd, &Facts)> {
        self.facts.values().filter_map(|(node, facts)| Some((node.upgrade()?, facts)))
    }

    /// Forgets the RDDs that nothing can reach, and returns their ids.
    pub fn sweep(&mut self) -> Vec<u32> {
        self.facts.extract_if(|_, (node, _)| node.strong_count() == 0).map(|(id, _)| id).collect()
    }

    /// An RDD and all that it is computed from, each once.
    pub fn lineage(&self, rdd: &Rdd) -> Vec<Rdd> {
        self.ancestors(rdd, |_| true)
    }

    /// Walks up the lineage, depth first, through the nodes that `goes_on`.
    fn ancestors(&self, rdd: &Rdd, goes_on: impl Fn(&Node) -> bool) -> Vec<Rdd> {
        let (mut found, mut seen, mut pending) = (Vec::new(), hashbrown::HashSet::new(), vec![rdd.clone()]);
        while let Some(rdd) = pending.pop() {
            if seen.insert(rdd.id) {
                found.push(rdd.clone());
                pending.extend(self.parents(&rdd).into_iter().rev().filter(|_| goes_on(&rdd)).map(|parent| parent.rdd));
            }
        }
        found
    }

    /// The RDDs to checkpoint after an action on this one: the nearest that asked, on each path up the lineage.
    pub fn due_checkpoints(&self, rdd: &Rdd) -> Vec<Rdd> {
        let is_due = |node: &Node| matches!(self.get(node).checkpoint, Some(Checkpoint::Asked(_)));
        self.ancestors(rdd, |node| !is_due(node)).into_iter().filter(|rdd| is_due(rdd)).collect()
    }
}
