//! One number, or one string, from each row's list.

use super::super::convert::Punctuation;
use super::{Outcome, constant, failing, lists, packed};
use crate::{ColumnHost, Stop, named};
use rdd_core::data::{Buffer, Column, Lists, RowPrinter, StringsBuilder, Value};

/// The lists and their numbers, which are copied only if they are one constant that must be spelled out.
fn numbers<T>(column: &Column, unbox: fn(&Column) -> Buffer<T>) -> Outcome<(Lists, Buffer<T>)> {
    let lists = lists(column)?;
    let lists = if lists.items.constant().is_some() { packed(column)? } else { lists };
    let numbers = unbox(&lists.items);
    Ok((lists, numbers))
}

/// `total` gives None where the result overflows.
fn ints(column: &Column, total: impl Fn(&[i64]) -> Option<i64>) -> Outcome {
    let (lists, numbers) = numbers(column, Column::ints)?;
    let totals = || lists.extents.iter().map(|extent| total(&numbers[extent.range()]));
    let mut overflowed = false;
    let results = totals().inspect(|total| overflowed |= total.is_none()).map(Option::unwrap_or_default).collect();
    if overflowed { Err(failing(totals().map(|total| total.is_none()))) } else { Ok(Column::Int(results)) }
}

fn doubles(column: &Column, zero: f64, merge: impl Fn(f64, &f64) -> f64) -> Outcome {
    if let Some(positions) = column.positions() {
        let mut totals = vec![zero; column.len()];
        for position in positions {
            totals.iter_mut().zip(position.doubles().iter()).for_each(|(total, number)| *total = merge(*total, number));
        }
        return Ok(Column::Double(totals.into()));
    }
    let (lists, numbers) = numbers(column, Column::doubles)?;
    Ok(Column::Double(lists.extents.iter().map(|extent| numbers[extent.range()].iter().fold(zero, &merge)).collect()))
}

pub fn sum_ints(args: &mut [Column], _: &mut dyn ColumnHost) -> Outcome {
    let [this] = named(args);
    ints(this, |run| run.iter().map(|&number| i128::from(number)).sum::<i128>().try_into().ok())
}

/// For a sum that would wrap past `limit`. Lists that could come near it are left to the row form.
pub fn sum_ints_below(limit: i64, args: &[Column]) -> Outcome {
    let [this] = named(args);
    let is_safe =
        |run: &[i64]| run.iter().map(|number| u128::from(number.unsigned_abs())).sum::<u128>() <= limit as u128;
    ints(this, |run| is_safe(run).then(|| run.iter().sum())).map_err(|_| Stop::ByRows)
}

pub fn multiply_ints(args: &mut [Column], _: &mut dyn ColumnHost) -> Outcome {
    let [this] = named(args);
    ints(this, |run| run.iter().try_fold(1, |product: i64, &number| product.checked_mul(number)))
}

pub fn sum_doubles(args: &mut [Column], _: &mut dyn ColumnHost) -> Outcome {
    let [this] = named(args);
    doubles(this, 0.0, |sum, number| sum + number)
}

pub fn multiply_doubles(args: &mut [Column], _: &mut dyn ColumnHost) -> Outcome {
    let [this] = named(args);
    doubles(this, 1.0, |product, number| product * number)
}

pub fn mk_string(args: &mut [Column], _: &mut dyn ColumnHost) -> Outcome {
    let [this] = named(args);
    /// A column's text must stay far below 4 GiB.
    const MAX_TEXT_BYTES: usize = 1 << 30;
    let marks = args[1..].iter().map(|mark| constant(mark).cloned()).collect::<Outcome<Vec<Value>>>()?;
    let (punctuation, lists) = (Punctuation::new(&marks), packed(this)?);
    let (printer, mut rows) = (RowPrinter::new(&lists.items), StringsBuilder::default());
    for extent in lists.extents.iter() {
        punctuation.write(extent.range(), &mut rows.text, |item, out| printer.print(item, out));
        if rows.text.len() > MAX_TEXT_BYTES {
            return Err(Stop::TooLarge);
        }
        rows.end_row();
    }
    Ok(Column::Str(rows.finish()))
}
