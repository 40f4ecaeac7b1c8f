//! Which few records to follow when there are too many to draw, and what to ask of the next run for their sake.

use std::collections::BTreeSet;

use super::ancestry::Link;
use super::ranks::{By, Key};
use super::recording::{At, Recording};
use crate::teach::outline::in_order;
use rdd_engine::tracing::Place;
use rdd_plan::{Granularity, Op};

/// How many records of a partition are followed for their own sake, and how many with the ancestors of others.
const CHOSEN: usize = 2;
const MOST: usize = 8;
/// In how many partitions of a step records are chosen, and from how many senders.
const PARTITIONS: usize = 6;

impl Recording {
    /// The parts, from the job's end back to its sources.
    fn backwards(&self) -> Vec<u32> {
        let mut ids = Vec::new();
        for (run, stage) in self.stages.iter().filter_map(|run| Some((run, run.stage.as_ref()?))) {
            for node in in_order(stage) {
                ids.extend(
                    self.parts[&node.id].parents.iter().filter(|parent| self.parts[*parent].arrives_by.is_some()),
                );
                ids.push(node.id);
            }
            ids.extend(run.shuffle.as_ref().filter(|shuffle| shuffle.combiner.is_some()).map(|shuffle| shuffle.id));
        }
        ids.reverse();
        ids
    }

    /// Chooses from the end backwards, so that what survives a rare filter or finds a match in a join is followed
    /// from its source.
    pub fn followed(&self) -> BTreeSet<At> {
        let mut followed: BTreeSet<At> = self.way_to_failure();
        for id in self.backwards() {
            let mut cells: Vec<_> = self.parts[&id].cells.iter().filter(|(_, cell)| cell.count > 0).collect();
            cells.sort_by_key(|&(&partition, _)| within(&followed, (id, partition)).next().is_none());
            for (&partition, cell) in cells.into_iter().take(PARTITIONS) {
                for &row in cell.kept.keys().take(CHOSEN) {
                    if within(&followed, (id, partition)).count() < CHOSEN {
                        self.follow(((id, partition), row), &mut followed);
                    }
                }
            }
        }
        followed
    }

    pub fn way_to_failure(&self) -> BTreeSet<At> {
        let mut way = BTreeSet::new();
        self.culprit.into_iter().for_each(|culprit| self.follow(culprit, &mut way));
        way
    }

    fn follow(&self, at: At, followed: &mut BTreeSet<At>) {
        let mut pending = vec![at];
        while let Some(at) = pending.pop() {
            if within(followed, at.0).count() < MOST && followed.insert(at) {
                pending.extend(self.links(at).into_iter().flat_map(|link| self.one_from_each_sender(link)).rev());
            }
        }
    }

    /// Where no shuffle has brought them, all the records count as one sender's.
    fn one_from_each_sender(&self, link: Link) -> Vec<At> {
        let mut records = self.kept(link);
        records.dedup_by_key(|&mut (place, row)| self.cell(place).and_then(|cell| cell.sender(row)));
        records.truncate(PARTITIONS);
        records
    }

    /// Asks the next run for the sources that the followed records lack.
    pub fn want_ancestors(&mut self) {
        let links: Vec<Link> = self.followed().into_iter().flat_map(|at| self.links(at)).collect();
        for link in links {
            let is_lacking = self.total(link).is_none_or(|total| total > 0 && self.kept(link).is_empty());
            match link {
                _ if !is_lacking => {}
                Link::Row(at) if at.1 < self.count(at.0) => self.want_row(at),
                Link::Key(place, key) | Link::Uncounted(place, key) => self.want_key(place, key),
                Link::Ranked(place, rank) => {
                    self.is_wanting |= self.cell_mut(place).wanted_ranks.insert(rank);
                    self.want_key(place, rank.key);
                }
                Link::Row(_) | Link::All(_) | Link::Unknown => {}
            }
        }
    }

    /// Also asks further up, as far as keys stay the same, which saves a run for each step.
    fn want_key(&mut self, place: Place, key: Key) {
        let mut pending: Vec<u32> =
            self.cell(place).filter(|cell| !cell.is_whole()).map(|_| place.0).into_iter().collect();
        while let Some(id) = pending.pop() {
            let part = self.part(id);
            if part.wanted_keys.insert(key) {
                part.wanted_keys.extend(part.arrives_by.as_ref().map(|_| key.by(By::KeyAndSender)));
                let keeps_keys = matches!(part.op, Op::Same) || part.op.get_granularity() == Granularity::Key;
                pending.extend(part.parents.iter().filter(|_| keeps_keys));
                self.is_wanting = true;
            }
        }
    }
}

/// The records of one place.
pub fn within(records: &BTreeSet<At>, place: Place) -> impl Iterator<Item = u64> {
    records.range((place, 0)..=(place, u64::MAX)).map(|(_, row)| *row)
}
