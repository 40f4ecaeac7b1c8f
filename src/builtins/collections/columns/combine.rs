//! Putting each row's lists together, end to end or side by side.

use super::calls::positions;
use super::extents::narrowed;
use super::options::some;
use super::{Outcome, like, lists, packed, ranges};
use crate::{ColumnHost, flatten, named};
use rdd_core::data::{Class, Column, Lists};

pub fn prepend(args: &mut [Column], _: &mut dyn ColumnHost) -> Outcome {
    let [this, item] = named(args);
    join(&some(item), this)
}

pub fn append(args: &mut [Column], _: &mut dyn ColumnHost) -> Outcome {
    let [this, item] = named(args);
    join(this, &some(item))
}

/// Each side is a column of lists or of options.
pub fn join(front: &Column, back: &Column) -> Outcome {
    let (front, back) = (packed(front)?, packed(back)?);
    let offset = front.items.len() as u32;
    let mut places = Vec::with_capacity(front.items.len() + back.items.len());
    for (first, second) in front.extents.iter().zip(back.extents.iter()) {
        places.extend(first.start..first.end);
        places.extend(offset + second.start..offset + second.end);
    }
    let items = Column::concat(&[Column::clone(&front.items), Column::clone(&back.items)]).take(&places);
    Ok(Column::List(Lists::packed(front.lengths().zip(back.lengths()).map(|(a, b)| a + b), items)))
}

pub fn zip(args: &mut [Column], _: &mut dyn ColumnHost) -> Outcome {
    let [this, other_given] = named(args);
    if this.positions().or(other_given.positions()).is_some()
        && let (Some(left), Some(right)) = (positions(this), positions(other_given))
    {
        let pairs = left.into_iter().zip(right).map(|(left, right)| Column::pair(left, right));
        return Ok(Column::of_positions(pairs.collect(), this.len()));
    }
    let (left, right) = (lists(this)?, lists(other_given)?);
    let cut_to = |own: &Lists, other: &Lists| narrowed(own, |row, _| (0, other.extents[row].len()));
    let are_alike = left.common_len().is_some_and(|len| right.common_len() == Some(len));
    let (left, right) = if are_alike { (left, right) } else { (cut_to(&left, &right), cut_to(&right, &left)) };
    Ok(like(this, left.with_items(Column::pair(flatten(&left)?, flatten(&right)?))))
}

pub fn zip_with_index(args: &mut [Column], host: &mut dyn ColumnHost) -> Outcome {
    let indices = ranges::indices(args, host)?;
    zip(&mut [args[0].clone(), indices], host)
}

pub fn unzip(args: &[Column], arity: usize) -> Outcome {
    let [this] = named(args);
    let lists = lists(this)?;
    let part = |index| Column::List(Lists::new(lists.extents.clone(), lists.items.field(index)));
    Ok(Column::record(Class::TUPLE, (0..arity).map(part), lists.len()))
}
