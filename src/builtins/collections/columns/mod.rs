//! Collection methods on a batch of rows. Each gives what its row form gives, or stops and leaves the batch to it.
//!
//! A method works in one of three ways:
//! - by extents alone, touching no items: `size`, `take`, `sliding`;
//! - on the items of all rows at once: `map`, `filter`, `sum`, `sorted`;
//! - position by position, with one call for the k-th item of every row: `foldLeft`, and whatever goes through a list
//!   that is the same for all rows.
//!
//! An option is a list of at most one item, and shares these forms.

mod calls;
pub mod combinations;
pub mod combine;
pub mod extents;
pub mod itemwise;
mod keys;
pub mod lookups;
pub mod options;
pub mod ranges;
pub mod search;
pub mod sort_with;
pub mod sorting;
pub mod steps;
pub mod tables;
pub mod totals;
pub mod tries;

use crate::{Stop, flatten};
use rdd_core::data::{Column, Lists, Value};

type Outcome<T = Column> = Result<T, Stop>;

/// Every row's list or option. A long constant range is left to the row form, which does not store it.
fn lists(column: &Column) -> Outcome<Lists> {
    const LONGEST_RANGE: usize = 1 << 16;
    match column.constant() {
        Some(Value::List(list)) if list.len() > LONGEST_RANGE && list.as_range().is_some() => Err(Stop::ByRows),
        _ => Ok(column.lists()),
    }
}

/// Every row's list, laid end to end over items that hold nothing else.
fn packed(column: &Column) -> Outcome<Lists> {
    let lists = lists(column)?;
    Ok(lists.with_items(flatten(&lists)?))
}

/// A column of options if the receiver is one, or else of lists.
fn like(receiver: &Column, lists: Lists) -> Column {
    match receiver {
        Column::Option(_) | Column::Const(Value::Option(_), _) => Column::Option(lists),
        _ => Column::List(lists),
    }
}

/// An argument that has a column form only if it is the same for all rows.
fn constant(column: &Column) -> Outcome<&Value> {
    column.constant().ok_or(Stop::ByRows)
}

/// Names the rows that fail, given a flag for each row.
fn failing(fails: impl Iterator<Item = bool>) -> Stop {
    Stop::Failed(fails.zip(0..).filter_map(|(fails, row)| fails.then_some(row)).collect())
}

/// Fails on the rows whose list is empty.
fn require_items(lists: &Lists) -> Outcome<()> {
    let any_empty = lists.lengths().fold(false, |any, len| any | (len == 0));
    if any_empty { Err(failing(lists.lengths().map(|len| len == 0))) } else { Ok(()) }
}

/// How many of each row's items are marked, given a flag for each item of [`Lists::flatten`].
fn marked_counts(lists: &Lists, marks: &[bool]) -> Vec<usize> {
    // Differences of a running total need no inner loop, whose length the processor could not predict.
    let mut total = 0;
    let before: Vec<u32> = (std::iter::once(0).chain(marks.iter().map(|&mark| {
        total += u32::from(mark);
        total
    })))
    .collect();
    let mut end = 0;
    let count = |len: usize| {
        end += len;
        (before[end] - before[end - len]) as usize
    };
    lists.lengths().map(count).collect()
}
