//! Methods that need only where each row's list starts and ends.

use super::super::access::Bounds;
use super::super::groups::Windows;
use super::super::items::clamped;
use super::{Outcome, constant, failing, lists, packed, require_items};
use crate::{ColumnHost, MAX_BATCH_ITEMS, Stop, named};
use rdd_core::data::{Buffer, Column, Extent, Lists, Value};

pub fn size(args: &mut [Column], _: &mut dyn ColumnHost) -> Outcome {
    let [this] = named(args);
    // A constant makes whatever is computed from it cheap: a loop over vectors' indices goes position by position.
    if let Some(len) = this.common_len() {
        return Ok(Column::Const(len.into(), this.len()));
    }
    Ok(Column::Int(lists(this)?.lengths().map(|len| len as i64).collect()))
}

pub fn is_empty(args: &mut [Column], _: &mut dyn ColumnHost) -> Outcome {
    let [this] = named(args);
    Ok(Column::Bool(lists(this)?.lengths().map(|len| len == 0).collect()))
}

pub fn non_empty(args: &mut [Column], _: &mut dyn ColumnHost) -> Outcome {
    let [this] = named(args);
    Ok(Column::Bool(lists(this)?.lengths().map(|len| len > 0).collect()))
}

pub fn item_at(args: &mut [Column], _: &mut dyn ColumnHost) -> Outcome {
    let [this, index_given] = named(args);
    if let Some(index) = index_given.constant() {
        return nth(this, u32::try_from(index.int()).unwrap_or(u32::MAX));
    }
    let lists = lists(this)?;
    let indices = index_given.ints();
    let rows = || lists.extents.iter().zip(indices.iter());
    // A negative index turns into a huge one.
    let outside = || rows().map(|(extent, &index)| index as u64 >= extent.len() as u64);
    if outside().fold(false, |any, outside| any | outside) {
        return Err(failing(outside()));
    }
    Ok(lists.items.take(&rows().map(|(extent, &index)| extent.start + index as u32).collect::<Vec<_>>()))
}

fn nth(column: &Column, index: u32) -> Outcome {
    if let Some(position) = column.positions().and_then(|positions| positions.get(index as usize)) {
        return Ok(position.clone());
    }
    let lists = lists(column)?;
    let extents: &[Extent] = &lists.extents;
    let outside = || extents.iter().map(|extent| extent.end - extent.start <= index);
    if outside().fold(false, |any, outside| any | outside) {
        return Err(failing(outside()));
    }
    Ok(lists.nth(index as usize))
}

pub fn head(args: &mut [Column], _: &mut dyn ColumnHost) -> Outcome {
    let [this] = named(args);
    nth(this, 0)
}

pub fn last(args: &mut [Column], _: &mut dyn ColumnHost) -> Outcome {
    let [this] = named(args);
    if let Some([.., last]) = this.positions() {
        return Ok(last.clone());
    }
    let lists = lists(this)?;
    require_items(&lists)?;
    Ok(lists.items.take(&lists.extents.iter().map(|extent| extent.end - 1).collect::<Vec<_>>()))
}

/// A slice of each row's list. `bounds` gets the row and the list's length, and its result is cut to fit.
#[inline]
pub fn narrowed(lists: &Lists, bounds: impl Fn(usize, usize) -> Bounds) -> Lists {
    let slice = |(row, extent): (usize, &Extent)| {
        let (from, until) = bounds(row, extent.len());
        let until = until.min(extent.len());
        Extent::new(extent.start as usize + from.min(until), extent.start as usize + until)
    };
    lists.with_extents(lists.extents.iter().enumerate().map(slice).collect::<Buffer<_>>())
}

pub fn head_option(args: &mut [Column], _: &mut dyn ColumnHost) -> Outcome {
    let [this] = named(args);
    Ok(Column::Option(narrowed(&lists(this)?, |_, _| (0, 1))))
}

pub fn last_option(args: &mut [Column], _: &mut dyn ColumnHost) -> Outcome {
    let [this] = named(args);
    Ok(Column::Option(narrowed(&lists(this)?, |_, len| (len.saturating_sub(1), len))))
}

pub fn lift(args: &mut [Column], _: &mut dyn ColumnHost) -> Outcome {
    let indices = args[1].ints();
    let bounds = |row: usize, _| (clamped(indices[row]), clamped(indices[row].saturating_add(1)));
    Ok(Column::Option(narrowed(&lists(&args[0])?, bounds)))
}

fn trim(column: &Column, front: usize, back: usize) -> Outcome {
    if let Some(positions) = column.positions() {
        return Ok(Column::of_positions(positions[front..positions.len() - back].to_vec(), column.len()));
    }
    let lists = lists(column)?;
    require_items(&lists)?;
    Ok(Column::List(narrowed(&lists, |_, len| (front, len - back))))
}

pub fn tail(args: &mut [Column], _: &mut dyn ColumnHost) -> Outcome {
    let [this] = named(args);
    trim(this, 1, 0)
}

pub fn init(args: &mut [Column], _: &mut dyn ColumnHost) -> Outcome {
    let [this] = named(args);
    trim(this, 0, 1)
}

/// `take`, `drop` and their kin.
pub fn cut(args: &[Column], bounds: impl Fn(usize, usize) -> Bounds) -> Outcome {
    let [this, n] = named(args);
    let counts = n.ints();
    Ok(Column::List(narrowed(&lists(this)?, |row, len| bounds(len, clamped(counts[row]).min(len)))))
}

pub fn slice(args: &mut [Column], _: &mut dyn ColumnHost) -> Outcome {
    let [this, from_given, until_given] = named(args);
    let (from, until) = (from_given.ints(), until_given.ints());
    Ok(Column::List(narrowed(&lists(this)?, |row, _| (clamped(from[row]), clamped(until[row])))))
}

pub fn reverse(args: &mut [Column], _: &mut dyn ColumnHost) -> Outcome {
    let [this] = named(args);
    let lists = packed(this)?;
    let mut places = Vec::with_capacity(lists.items.len());
    lists.extents.iter().for_each(|extent| places.extend((extent.start..extent.end).rev()));
    Ok(Column::List(Lists::new(lists.extents.clone(), lists.items.take(&places))))
}

/// Where every row's table has rows of one width.
pub fn transpose(args: &mut [Column], _: &mut dyn ColumnHost) -> Outcome {
    let [this] = named(args);
    let tables = packed(this)?;
    let rows = lists(&tables.items)?;
    let width = rows
        .common_len()
        .filter(|width| width * rows.len() <= MAX_BATCH_ITEMS.max(rows.items.len()))
        .ok_or(Stop::ByRows)?;
    let (mut places, mut heights) = (Vec::with_capacity(width * rows.len()), Vec::new());
    for table in tables.extents.iter().filter(|table| !table.is_empty()) {
        (0..width as u32)
            .for_each(|across| places.extend(rows.extents[table.range()].iter().map(|row| row.start + across)));
        heights.extend(std::iter::repeat_n(table.len(), width));
    }
    let columns = Column::List(Lists::packed(heights, rows.items.take(&places)));
    Ok(Column::List(Lists::packed(tables.lengths().map(|height| width * height.min(1)), columns)))
}

/// `sliding` and `grouped`. The windows share the items.
pub fn windows(receiver: &Column, size: &Column, step: &Column) -> Outcome {
    let (size, step): (&Value, &Value) = (constant(size)?, constant(step)?);
    let (windows, lists) = (Windows::new(size, step).map_err(|_| Stop::ByRows)?, lists(receiver)?);
    let counts: Vec<usize> = lists.lengths().map(|len| windows.over(len).len()).collect();
    let total = counts.iter().sum();
    if total > MAX_BATCH_ITEMS.max(lists.items.len()) {
        return Err(Stop::TooLarge);
    }
    let mut inner = Vec::with_capacity(total);
    for extent in lists.extents.iter() {
        let start = extent.start as usize;
        inner.extend(windows.over(extent.len()).map(|(from, until)| Extent::new(start + from, start + until)));
    }
    Ok(Column::List(Lists::packed(counts, Column::List(lists.with_extents(inner)))))
}
