//! Sets and maps that differ from row to row, stored as lists with no item, or no key, twice.

use super::calls::{mapped, on_items};
use super::{Outcome, combine, extents, itemwise, lookups, packed};
use crate::{ColumnHost, Stop, named};
use rdd_core::data::keys::{KeyTable, rows_by_id};
use rdd_core::data::{BATCH_ROWS, Column, Lists, Value};

/// Each row's set as a list, or map as a list of pairs, unless they are boxed.
fn entries(tables: &Column) -> Outcome {
    match tables {
        Column::Set(lists) | Column::Map(lists) => Ok(Column::List(lists.clone())),
        Column::Const(Value::Set(set), rows) if set.len() <= Column::SMALL_TABLE => {
            Ok(Column::Const(tables.get(0).entries(), *rows))
        }
        _ => Err(Stop::ByRows),
    }
}

/// The keys or the values of each row's map.
fn halves(maps: &Column, half: usize) -> Outcome<Lists> {
    let pairs = entries(maps)?.lists();
    Ok(Lists::new(pairs.extents, pairs.items.field(half)))
}

pub fn to_list(args: &mut [Column], _: &mut dyn ColumnHost) -> Outcome {
    let [this] = named(args);
    entries(this)
}

pub fn size(args: &mut [Column], host: &mut dyn ColumnHost) -> Outcome {
    let [this] = named(args);
    extents::size(&mut [entries(this)?], host)
}

pub fn to_set(args: &mut [Column], host: &mut dyn ColumnHost) -> Outcome {
    let [this] = named(args);
    Ok(Column::tables(Column::Set, itemwise::distinct(&mut [this.clone()], host)?.lists()))
}

pub fn include(args: &mut [Column], host: &mut dyn ColumnHost) -> Outcome {
    let [this, item] = named(args);
    to_set(&mut [combine::append(&mut [entries(this)?, item.clone()], host)?], host)
}

pub fn union(args: &mut [Column], host: &mut dyn ColumnHost) -> Outcome {
    let [this, other] = named(args);
    to_set(&mut [combine::join(&entries(this)?, &entries(other)?)?], host)
}

/// The items of each row's set that are in the other set, or that are not.
pub fn overlap(args: &[Column], wanted: bool, host: &mut dyn ColumnHost) -> Outcome {
    let [this, other] = named(args);
    let own = packed(&entries(this)?)?;
    // Other items may be equal and yet print differently, so that it matters which set they are taken from.
    let are_plain = matches!(own.items.variant(), Column::Int(_) | Column::Str(_));
    if !are_plain || !matches!(other, Column::Set(_) | Column::Const(Value::Set(_), _)) {
        return Err(Stop::ByRows);
    }
    let marks = lookups::contains(&mut [other.take(&own.owners()), Column::clone(&own.items)], host)?.bools();
    Ok(Column::Set(itemwise::marked(&own, &marks, wanted)))
}

/// An empty map with one pair added.
pub fn first_entry(maps: &Column, pairs: Column) -> Outcome {
    if !super::constant(maps)?.map().is_empty() {
        return Err(Stop::ByRows);
    }
    Ok(Column::Map(Lists::packed(std::iter::repeat_n(1, pairs.len()), pairs)))
}

/// For each row, one map of the sums by key of all its maps. `each` has one for each item of [`Lists::flatten`].
pub fn add_up(lists: &Lists, each: &Column) -> Outcome {
    let each = each.lists();
    let (pairs, sizes) = (each.flatten(), lists.with_items(Column::EMPTY));
    let counts = sizes.extents.iter().map(|maps| each.extents[maps.range()].iter().map(|map| map.len()).sum());
    let (ids, keys) = number(&Lists::packed(counts, Column::EMPTY), &pairs.field(0));
    let sums = match pairs.field(1).variant() {
        Column::Double(_) => {
            let mut sums = vec![-0.0; keys.items.len()];
            ids.iter().zip(pairs.field(1).doubles().iter()).for_each(|(&id, amount)| sums[id as usize] += amount);
            Column::Double(sums.into())
        }
        _ => {
            let mut sums = vec![0i64; keys.items.len()];
            let add =
                |(&id, &amount): (&u32, &i64)| sums[id as usize].checked_add(amount).map(|sum| sums[id as usize] = sum);
            ids.iter().zip(pairs.field(1).ints().iter()).try_for_each(add).ok_or(Stop::Failed(Vec::new()))?;
            Column::Int(sums.into())
        }
    };
    Ok(maps(&keys, sums))
}

pub fn keys(args: &mut [Column], _: &mut dyn ColumnHost) -> Outcome {
    let [this] = named(args);
    halves(this, 0).map(Column::Set)
}

pub fn values(args: &mut [Column], _: &mut dyn ColumnHost) -> Outcome {
    let [this] = named(args);
    halves(this, 1).map(Column::List)
}

pub fn map_values(args: &mut [Column], host: &mut dyn ColumnHost) -> Outcome {
    let [this, f] = named(args);
    let (keys, values) = (halves(this, 0)?, mapped(&Column::List(halves(this, 1)?), f, host)?);
    Ok(Column::Map(values.with_items(Column::pair(keys.flatten(), values.flatten()))))
}

/// An id for each (row, key), given a key for each item of packed lists; and each row's distinct keys, in id order.
fn number(lists: &Lists, keys: &Column) -> (Vec<u32>, Lists) {
    let (mut table, mut ids, mut counts) =
        (KeyTable::new(usize::MAX, keys.len()), Vec::with_capacity(keys.len()), vec![0; lists.len()]);
    let owners = if lists.len() == 1 { Vec::new() } else { lists.owners() };
    for (batch, start) in keys.clone().batches().zip((0..).step_by(BATCH_ROWS)) {
        // One row is a whole partition, in `mapPartitions`, and its keys need no owner. As a field, -0.0 is 0.0.
        let owned = match owners.get(start..start + batch.len()) {
            Some(owners) => Column::pair(Column::Int(owners.iter().map(|&row| row.into()).collect()), batch),
            None => Column::pair(Column::Const(Value::Unit, batch.len()), batch),
        };
        let assigned = table.assign(&owned);
        assigned
            .firsts
            .iter()
            .for_each(|&first| counts[owners.get(start + first as usize).map_or(0, |&row| row as usize)] += 1);
        ids.extend(assigned.ids);
    }
    (ids, Lists::packed(counts, table.into_keys().field(1)))
}

fn maps(keys: &Lists, values: Column) -> Column {
    Column::tables(Column::Map, keys.with_items(Column::pair(keys.flatten(), values)))
}

/// `groupBy` and `groupMap`.
pub fn group(args: &mut [Column], host: &mut dyn ColumnHost) -> Outcome {
    let [this] = named(args);
    let lists = packed(this)?;
    let mut results = args[1..].iter().map(|function| on_items(host, function, &lists, Column::clone(&lists.items)));
    let (ids, keys) = number(&lists, &results.next().expect("there is a key function")?);
    let (order, groups) = rows_by_id(&ids, keys.items.len());
    let items = results.next().unwrap_or_else(|| Ok(Column::clone(&lists.items)))?;
    Ok(maps(&keys, Column::List(Lists::new(groups, items.take(&order)))))
}

pub fn to_map(args: &mut [Column], _: &mut dyn ColumnHost) -> Outcome {
    let [pairs_given] = named(args);
    let pairs = packed(pairs_given)?;
    if pairs.common_len() == Some(1) {
        return Ok(Column::Map(pairs));
    }
    let (ids, keys) = number(&pairs, &pairs.items.field(0));
    let mut last = vec![0; keys.items.len()];
    ids.into_iter().zip(0..).for_each(|(id, pair)| last[id as usize] = pair);
    Ok(maps(&keys, pairs.items.field(1).take(&last)))
}

/// For each row, the place of its key among the entries of its own small set or map, if it is there.
pub fn search(tables: &Column, wanted: &Column) -> Outcome<(Vec<Option<u32>>, Column)> {
    let lists = entries(tables)?.lists();
    let (keys, values) = match tables {
        Column::Map(_) => (lists.items.field(0), lists.items.field(1)),
        _ => (Column::clone(&lists.items), Column::EMPTY),
    };
    if keys.len() > 16 * lists.total_items() + BATCH_ROWS {
        return Err(Stop::ByRows);
    }
    let (keys, wanted) = (super::keys::Keys::new(&keys), super::keys::Keys::new(wanted));
    let find = |(row, extent): (usize, &rdd_core::data::Extent)| {
        (extent.start..extent.end).find(|&entry| keys.at(entry as usize) == wanted.at(row))
    };
    Ok((lists.extents.iter().enumerate().map(find).collect(), values))
}
