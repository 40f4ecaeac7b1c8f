//! A range for each row. Ranges that rise by one are windows on one run of numbers.

use super::super::ranges::length;
use super::calls::on_constant;
use super::{Outcome, constant, lists};
use crate::{ColumnHost, MAX_BATCH_ITEMS, Rows, Stop, named};
use rdd_core::data::{Buffer, Column, Extent, List, Lists, Value};

pub fn indices(args: &mut [Column], _: &mut dyn ColumnHost) -> Outcome {
    let [this] = named(args);
    if let Some(len) = this.common_len() {
        return Ok(Column::Const(List::range(0, 1, len).into(), this.len()));
    }
    let lists = lists(this)?;
    let numbers = List::range(0, 1, lists.lengths().max().unwrap_or(0)).column();
    Ok(Column::List(Lists::new(lists.lengths().map(|len| Extent::new(0, len)).collect::<Buffer<_>>(), numbers)))
}

/// A size that is the same for all rows, and small enough to make one call for each index.
fn few(size: &Column) -> Outcome<std::ops::Range<i64>> {
    const MOST: i64 = 64;
    Some(constant(size)?.int()).filter(|size| (1..=MOST).contains(size)).map(|size| 0..size).ok_or(Stop::ByRows)
}

pub fn tabulate(args: &mut [Column], host: &mut dyn ColumnHost) -> Outcome {
    let [n, f] = named(args);
    let items = few(n)?.map(|index| on_constant(host, f, index.into(), n.len()));
    Ok(Column::of_positions(items.collect::<Outcome<_>>()?, n.len()))
}

pub fn tabulate_table(args: &mut [Column], host: &mut dyn ColumnHost) -> Outcome {
    let [height, width, f] = named(args);
    let (rows, columns, len) = (few(height)?, few(width)?, height.len());
    let mut table = Vec::new();
    for row in rows {
        let cell =
            |column: i64| host.call(f, [row, column].map(|index| Column::Const(index.into(), len)).into(), Rows::Same);
        table.push(Column::of_positions(columns.clone().map(cell).collect::<Outcome<_>>()?, len));
    }
    Ok(Column::of_positions(table, len))
}

/// `to` and `until`.
pub fn between(args: &[Column], inclusive: bool) -> Outcome {
    let [start_given, end_given, step_given] = named(args);
    let step = constant(step_given)?.given().map_or(1, Value::int);
    if step == 0 {
        return Err(Stop::ByRows);
    }
    let (starts, ends) = (start_given.ints(), end_given.ints());
    let length = |(&start, &end)| length(start, end, step, inclusive).min(MAX_BATCH_ITEMS as u64 + 1) as usize;
    let lengths: Vec<usize> = starts.iter().zip(ends.iter()).map(length).collect();
    let total: usize = lengths.iter().sum();
    if step == 1
        && let Some(lists) = overlapping(&starts, &lengths, total.min(MAX_BATCH_ITEMS))
    {
        return Ok(Column::List(lists));
    }
    if total > MAX_BATCH_ITEMS {
        return Err(Stop::TooLarge);
    }
    let mut numbers = Vec::with_capacity(total);
    for (&start, &len) in starts.iter().zip(&lengths) {
        numbers.extend((0..len as i64).map(|index| start.wrapping_add(index.wrapping_mul(step))));
    }
    Ok(Column::List(Lists::packed(lengths, Column::Int(numbers.into()))))
}

/// The ranges as windows on one run of numbers, if that is no longer than `limit`.
fn overlapping(starts: &[i64], lengths: &[usize], limit: usize) -> Option<Lists> {
    let least = *starts.iter().min()?;
    let offsets = || starts.iter().map(|start| start.abs_diff(least) as usize).zip(lengths);
    let span = offsets().map(|(offset, &len)| offset.saturating_add(len)).max().filter(|&span| span <= limit)?;
    let extents: Buffer<Extent> = offsets().map(|(offset, len)| Extent::new(offset, offset + len)).collect();
    Some(Lists::new(extents, List::range(least, 1, span).column()))
}
