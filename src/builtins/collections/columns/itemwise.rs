//! Changing, keeping or dropping the items of all rows at once.

use hashbrown::HashSet;

use super::calls::{FEW_ROWS, map_items, mapped, on_items};
use super::keys::Keys;
use super::{Outcome, like, lists, marked_counts, packed};
use crate::{ColumnHost, Stop, flatten, named};
use rdd_core::data::{Column, Extent, Lists};

pub fn map(args: &mut [Column], host: &mut dyn ColumnHost) -> Outcome {
    let [this, f] = named(args);
    Ok(match map_items(this, f, host)? {
        Column::List(lists) if lists.len() >= FEW_ROWS => Column::of_lists(lists),
        other => other,
    })
}

/// Also `collect`, whose function gives options.
pub fn flat_map(args: &mut [Column], host: &mut dyn ColumnHost) -> Outcome {
    let [this, f] = named(args);
    Ok(like(this, joined(&mapped(this, f, host)?)?))
}

pub fn flatten_lists(args: &mut [Column], _: &mut dyn ColumnHost) -> Outcome {
    let [this] = named(args);
    Ok(like(this, joined(&packed(this)?)?))
}

fn joined(outer: &Lists) -> Outcome<Lists> {
    // A function has been called by now, so it is too late to decline.
    let inner = lists(&outer.items).map_err(|_| Stop::TooLarge)?;
    let items = flatten(&inner)?;
    let length = |extent: &Extent| inner.extents[extent.range()].iter().map(|part| part.len()).sum();
    Ok(Lists::packed(outer.extents.iter().map(length), items))
}

/// The items whose mark is `wanted`. The lists are packed.
pub(super) fn marked(lists: &Lists, marks: &[bool], wanted: bool) -> Lists {
    let counts = marked_counts(lists, marks).into_iter().zip(lists.lengths());
    let lengths = counts.map(|(count, len)| if wanted { count } else { len - count });
    Lists::packed(lengths, lists.items.take(&Column::rows_where(marks, wanted)))
}

/// `filter` and `filterNot`.
pub fn keep(args: &[Column], wanted: bool, host: &mut dyn ColumnHost) -> Outcome {
    let [this, test] = named(args);
    let lists = packed(this)?;
    let marks = on_items(host, test, &lists, Column::clone(&lists.items))?.bools();
    Ok(like(this, marked(&lists, &marks, wanted)))
}

pub fn partition(args: &mut [Column], host: &mut dyn ColumnHost) -> Outcome {
    let [this, test] = named(args);
    let lists = packed(this)?;
    let marks = on_items(host, test, &lists, Column::clone(&lists.items))?.bools();
    Ok(Column::pair(Column::List(marked(&lists, &marks, true)), Column::List(marked(&lists, &marks, false))))
}

/// Both `distinct` and `distinctBy`.
pub fn distinct(args: &mut [Column], host: &mut dyn ColumnHost) -> Outcome {
    let [this] = named(args);
    let lists = packed(this)?;
    let keys = args.get(1).map(|function| on_items(host, function, &lists, Column::clone(&lists.items))).transpose()?;
    Ok(Column::List(distinct_by(&lists, keys.as_ref().unwrap_or(&lists.items))))
}

/// The first item with each key, given a key for each item of packed lists.
pub fn distinct_by(lists: &Lists, keys: &Column) -> Lists {
    /// Up to this length, comparing each item with those before it is quicker than hashing.
    const SHORT: usize = 12;
    let (keys, mut is_first, mut seen) = (Keys::new(keys), Vec::with_capacity(lists.items.len()), HashSet::new());
    for run in lists.extents.iter().map(|extent| extent.range()) {
        match &keys {
            Keys::Ints(numbers) if run.len() <= 4 * SHORT => {
                let own = &numbers[run];
                is_first.extend(
                    own.iter()
                        .enumerate()
                        .map(|(at, number)| own[..at].iter().fold(true, |is_new, other| is_new & (other != number))),
                );
            }
            _ if run.len() <= SHORT => {
                is_first.extend(run.clone().map(|item| (run.start..item).all(|other| keys.at(other) != keys.at(item))))
            }
            _ => {
                seen.clear();
                seen.shrink_to(2 * run.len());
                is_first.extend(run.map(|item| seen.insert(keys.at(item))));
            }
        }
    }
    marked(lists, &is_first, true)
}
