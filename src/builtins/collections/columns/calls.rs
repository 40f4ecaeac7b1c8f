//! Calling a function on the items of every row's list.

use super::{Outcome, like, lists};
use crate::{ColumnHost, MAX_BATCH_ITEMS, Rows, flatten};
use rdd_core::data::{Column, List, Lists, Value};

/// With fewer rows than this in each call, interpreting the function costs more than columns save.
pub const FEW_ROWS: usize = 8;

/// Calls a function on `items`, which has one row for each item of [`Lists::flatten`].
pub fn on_items(host: &mut dyn ColumnHost, function: &Column, lists: &Lists, items: Column) -> Outcome {
    if items.is_empty() { Ok(Column::EMPTY) } else { host.call(function, vec![items], Rows::Items(lists.clone())) }
}

/// Calls a function for some of the `len` rows, which come in rising order.
pub fn on_rows(host: &mut dyn ColumnHost, function: &Column, args: Vec<Column>, rows: &[u32], len: usize) -> Outcome {
    match rows.len() {
        0 => Ok(Column::EMPTY),
        count if count == len => host.call(function, args, Rows::Same),
        _ => host.call(function, args, Rows::Picked(rows.to_vec().into())),
    }
}

/// Calls a function for every row with one and the same item. The variables around it need no copying, and what
/// depends on the item alone is computed once.
pub fn on_constant(host: &mut dyn ColumnHost, function: &Column, item: Value, len: usize) -> Outcome {
    host.call(function, vec![Column::Const(item, len)], Rows::Same)
}

/// The list that all rows have, if there are enough of them to go through it position by position.
pub fn shared_list(column: &Column) -> Option<&List> {
    match column {
        Column::Const(Value::List(list), rows) if *rows >= FEW_ROWS && !list.is_empty() => Some(list),
        _ => None,
    }
}

/// A column for each position, if the lists are kept that way or all rows have the same one.
pub fn positions(column: &Column) -> Option<Vec<Column>> {
    match shared_list(column) {
        Some(list) if list.len() <= column.len() && list.len() * column.len() <= MAX_BATCH_ITEMS => {
            Some(list.iter().map(|item| Column::Const(item, column.len())).collect())
        }
        _ => column.positions().map(<[Column]>::to_vec),
    }
}

/// For each row, the list of the function's result for each item.
pub fn map_items(receiver: &Column, function: &Column, host: &mut dyn ColumnHost) -> Outcome {
    if let Some(positions) = positions(receiver) {
        let results = positions.into_iter().map(|position| host.call(function, vec![position], Rows::Same));
        return Ok(Column::of_positions(results.collect::<Outcome<_>>()?, receiver.len()));
    }
    let lists = lists(receiver)?;
    let results = on_items(host, function, &lists, flatten(&lists)?)?;
    Ok(like(receiver, lists.with_items(results)))
}

/// The same lists, laid end to end.
pub fn mapped(receiver: &Column, function: &Column, host: &mut dyn ColumnHost) -> Outcome<Lists> {
    let results = map_items(receiver, function, host)?.lists();
    Ok(results.with_items(flatten(&results)?))
}
