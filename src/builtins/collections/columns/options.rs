//! What options have and lists lack: a default for the rows without a value.

use super::calls::on_rows;
use super::{Outcome, lists};
use crate::{ColumnHost, named};
use rdd_core::data::{Buffer, Column, Extent, Lists};

pub fn some(values: &Column) -> Column {
    Column::Option(Lists::new(
        (0..values.len()).map(|row| Extent::new(row, row + 1)).collect::<Buffer<_>>(),
        values.clone(),
    ))
}

/// Options that are defined in the rows whose flag is `wanted`, given the values of those rows.
pub fn some_where(flags: &[bool], wanted: bool, values: Column) -> Column {
    Column::Option(Lists::packed(flags.iter().map(|&flag| usize::from(flag == wanted)), values))
}

pub fn to_list(args: &mut [Column], _: &mut dyn ColumnHost) -> Outcome {
    let [this] = named(args);
    lists(this).map(Column::List)
}

pub fn when(args: &[Column], wanted: bool, host: &mut dyn ColumnHost) -> Outcome {
    let [condition, x] = named(args);
    let flags = condition.bools();
    let values = on_rows(host, x, Vec::new(), &Column::rows_where(&flags, wanted), flags.len())?;
    Ok(some_where(&flags, wanted, values))
}

/// The rows of a column of options, split by whether they have a value.
pub struct Split {
    pub defined: Vec<u32>,
    pub empty: Vec<u32>,
    /// One for each row in `defined`.
    pub values: Column,
}

impl Split {
    pub fn new(options: &Column) -> Split {
        let options = options.lists();
        let flags: Vec<bool> = options.lengths().map(|len| len > 0).collect();
        let (defined, empty) = (Column::rows_where(&flags, true), Column::rows_where(&flags, false));
        let places: Vec<u32> = defined.iter().map(|&row| options.extents[row as usize].start).collect();
        Split { defined, empty, values: options.items.take(&places) }
    }

    fn len(&self) -> usize {
        self.defined.len() + self.empty.len()
    }

    /// Calls a function on the values.
    pub fn apply(&self, function: &Column, host: &mut dyn ColumnHost) -> Outcome {
        on_rows(host, function, vec![self.values.clone()], &self.defined, self.len())
    }

    pub fn merge(&self, for_defined: Column, for_empty: Column) -> Column {
        match (self.defined.is_empty(), self.empty.is_empty()) {
            (true, _) => for_empty,
            (_, true) => for_defined,
            _ => Column::merge(self.len(), &[(&self.defined, for_defined), (&self.empty, for_empty)]),
        }
    }

    /// Fills the empty rows by calling `default`.
    pub fn or(&self, for_defined: Column, default: &Column, host: &mut dyn ColumnHost) -> Outcome {
        Ok(self.merge(for_defined, on_rows(host, default, Vec::new(), &self.empty, self.len())?))
    }
}

pub fn get_or_else(options: &Column, default: &Column, host: &mut dyn ColumnHost) -> Outcome {
    let split = Split::new(options);
    split.or(split.values.clone(), default, host)
}

/// The receiver in the rows where `options` is defined, and the result of `other` in the rest.
pub fn or_else(receiver: &Column, options: &Column, other: &Column, host: &mut dyn ColumnHost) -> Outcome {
    let split = Split::new(options);
    split.or(receiver.take(&split.defined), other, host)
}

pub fn fold(args: &mut [Column], host: &mut dyn ColumnHost) -> Outcome {
    let [this, if_empty, f] = named(args);
    let split = Split::new(this);
    split.or(split.apply(f, host)?, if_empty, host)
}
