//! In Scala mode, keys leave a combine, a group or a join in the order of the hash table that Spark would have used.
//!
//! That order follows from the keys alone, in the order first seen. So it is one more step after the work is done.
//! Rows too many for memory keep their order, as Spark's is not repeatable there either.

use crate::flow::{Flow, Halt, Sink, Source};
use crate::targets::targets;
use crate::{Held, Task};
use rdd_core::data::keys::{KeyTable, rows_by_id};
use rdd_core::data::{BATCH_ROWS, Class, Column, java_hashes, table_order};
use rdd_plan::Shuffle;

#[derive(Clone, Copy)]
pub enum Table<'a> {
    /// Its rows are pairs, or with `are_pairs` false, the keys alone.
    AppendOnly { are_pairs: bool },
    /// The one before a shuffle, whose keys are (partition, key).
    Partitioned(&'a Shuffle),
    /// Java's HashMap, which `subtract` uses.
    Java,
}

/// `inputs` are the pairs whose keys went into the table, unless all those keys are among the rows.
pub fn in_table_order(
    task: &Task,
    table: Table,
    has_long_keys: bool,
    inputs: &[Held],
    rows: Source,
    sink: Sink,
) -> Flow {
    if !task.stage.settings.is_scala {
        return rows(sink);
    }
    let held = task.hold(rows)?;
    let bytes: usize = inputs.iter().chain([&held]).map(Held::bytes).sum();
    if held.rows() == 0 || bytes > task.around.memory().budget.for_work(0) {
        return held.each(sink);
    }

    let rows = held.whole()?;
    let mut seen = KeyTable::new(usize::MAX, 0);
    for input in inputs {
        input.each(&mut |pairs| {
            seen.assign(&pairs.field(0));
            Ok(())
        })?;
    }
    let keys = if let Table::AppendOnly { are_pairs: false } = table { rows.clone() } else { rows.field(0) };
    let ids: Vec<u32> = keys.batches().flat_map(|keys| seen.assign(&keys).ids).collect();

    let order = order_of(task, table, has_long_keys, seen.into_keys())?;
    let mut ranks = vec![0; order.len()];
    order.iter().zip(0..).for_each(|(&id, rank)| ranks[id as usize] = rank);
    let (sorted, _) = rows_by_id(&ids.iter().map(|&id| ranks[id as usize]).collect::<Vec<_>>(), ranks.len());
    sorted.chunks(BATCH_ROWS).try_for_each(|batch| sink(rows.take(batch))).map_err(Halt::without_row)
}

fn order_of(task: &Task, table: Table, has_long_keys: bool, keys: Column) -> Flow<Vec<u32>> {
    let hashed = as_hashed(keys.clone(), has_long_keys);
    Ok(match table {
        Table::AppendOnly { .. } => {
            // The table keeps a null key apart, and gives it first.
            let mut order = table_order::append_only_map(&java_hashes(&hashed));
            if let Some(null_index) = keys.find_null() {
                order.sort_by_key(|&key| key as usize != null_index);
            }
            order
        }
        Table::Java => table_order::chained(&java_hashes(&hashed), table_order::slots_for(keys.len()), false),
        Table::Partitioned(shuffle) => {
            let partitions = targets(shuffle, &keys, &mut task.machine(shuffle.id, task.partition), false)?;
            let partitions = Column::Int(partitions.into_iter().map(i64::from).collect());
            let mut order = table_order::append_only_map(&java_hashes(&Column::pair(partitions, keys)));
            // Spark sorts this table by the keys' hash codes before it writes it.
            let hashes = java_hashes(&hashed);
            order.sort_by_key(|&key| hashes[key as usize] as i32);
            order
        }
    })
}

/// Keys in a form that has the right hash code.
pub fn as_hashed(keys: Column, are_long: bool) -> Column {
    let len = keys.len();
    if are_long && matches!(keys.variant(), Column::Int(_)) { Column::record(Class::LONG, [keys], len) } else { keys }
}
