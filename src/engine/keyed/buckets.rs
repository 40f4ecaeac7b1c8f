//! Runs an operation by key on more than fits in memory.
//!
//! The pairs are dealt into buckets by a hash of their keys, and the operation runs on each bucket by itself. Each
//! result is tagged with the place where its key was first seen, and merging by that tag restores the order.

use super::split;
use crate::flow::{Flow, Sink};
use crate::held::Holder;
use crate::{Held, Task, mixed, sort};
use rdd_core::data::keys::{KeyTable, key_hashes};
use rdd_core::data::{BATCH_ROWS, Builder, Column};

/// Given one bucket of each input, and whether it has only one key. Its results must be keyed, in first-seen order.
pub type Operation<'a> = &'a dyn Fn(Vec<Held>, bool, Sink) -> Flow;

/// `need` is about how much memory the operation would take on all of it.
pub fn in_buckets(task: &Task, inputs: Vec<Held>, need: usize, depth: usize, operation: Operation, sink: Sink) -> Flow {
    let (memory, limit) = (task.around.memory(), task.around.memory().budget.for_work(depth));
    let count = if limit == 0 { 3 } else { (3 * need / (2 * limit) + 1).clamp(2, 128) };
    let holders = || (0..count).map(|_| Holder::temporary(memory)).collect::<Vec<_>>();
    let (mut buckets, mut sightings, mut place) = (vec![Vec::new(); count], holders(), 0);
    for input in inputs {
        let (mut pairs, mut pending) = (holders(), Builder::default());
        let mut deal = |batch: Column| -> Flow {
            let (keys, end) = (batch.field(0), place + batch.len() as i64);
            let targets: Vec<u32> =
                key_hashes(&keys).into_iter().map(|hash| (mixed([hash, depth as u64]) % count as u64) as u32).collect();
            let tagged = Column::pair(Column::Int((std::mem::replace(&mut place, end)..end).collect()), batch);
            split(&tagged, &targets, count).into_iter().try_for_each(|(bucket, tagged)| {
                sightings[bucket].push(Column::pair(tagged.field(1).field(0), tagged.field(0)))?;
                pairs[bucket].push(tagged.field(1))
            })
        };
        input.each(&mut |batch| {
            pending.push(&batch);
            if pending.rows() >= 8 * BATCH_ROWS || pending.bytes() >= 1 << 20 { deal(pending.take()) } else { Ok(()) }
        })?;
        if pending.rows() > 0 {
            deal(pending.take())?;
        }
        buckets
            .iter_mut()
            .zip(pairs)
            .try_for_each(|(bucket, pairs)| task.finish(pairs).map(|held| bucket.push(held)))?;
    }
    let runs = buckets
        .into_iter()
        .zip(sightings)
        .map(|(bucket, sightings)| run_tagged(task, bucket, &task.finish(sightings)?, limit, operation));
    sort::merge(task, &runs.collect::<Flow<Vec<_>>>()?, true, &mut |tagged| sink(tagged.field(1)))
}

/// `sightings` has each row's (key, place).
fn run_tagged(task: &Task, bucket: Vec<Held>, sightings: &Held, limit: usize, operation: Operation) -> Flow<Held> {
    let (mut table, mut first_places) = (KeyTable::new(limit / 4, 0), Vec::new());
    sightings.each(&mut |batch| {
        first_places.extend_from_slice(&batch.field(1).ints().take(&table.assign(&batch.field(0)).firsts));
        Ok(())
    })?;
    let mut results = Holder::temporary(task.around.memory());
    operation(bucket, first_places.len() == 1, &mut |batch| {
        let places = table.find(&batch.field(0)).into_iter().map(|id| first_places[id as usize]).collect();
        results.push(Column::pair(Column::Int(places), batch))
    })?;
    task.finish(results)
}
