//! A column of tries is two columns of options: the results, and the failures.
//!
//! Catching is left to the row forms: if a function fails here, so does the batch.

use super::super::tries::success_has_no_failure;
use super::Outcome;
use super::calls::mapped;
use super::options::{self, Split, some};
use crate::{ColumnHost, named};
use rdd_core::data::{Class, Column, Value};

fn tries(results: Column, failures: Column) -> Outcome {
    let len = results.len();
    Ok(Column::record(Class::TRY, [results, failures], len))
}

pub fn success(args: &mut [Column], _: &mut dyn ColumnHost) -> Outcome {
    let [this] = named(args);
    tries(some(this), Column::Const(Value::NONE, this.len()))
}

pub fn failure(args: &mut [Column], _: &mut dyn ColumnHost) -> Outcome {
    let [this] = named(args);
    tries(Column::Const(Value::NONE, this.len()), some(this))
}

pub fn failed(args: &mut [Column], _: &mut dyn ColumnHost) -> Outcome {
    let [this] = named(args);
    let results = this.field(0).lists();
    let complaints = Column::Const(success_has_no_failure(), results.total_items());
    tries(this.field(1), Column::Option(results.with_items(complaints)))
}

pub fn map(args: &mut [Column], host: &mut dyn ColumnHost) -> Outcome {
    let [this, f] = named(args);
    tries(Column::Option(mapped(&this.field(0), f, host)?), this.field(1))
}

pub fn flat_map(args: &mut [Column], host: &mut dyn ColumnHost) -> Outcome {
    let [this, f] = named(args);
    let split = Split::new(&this.field(0));
    Ok(split.merge(split.apply(f, host)?, this.take(&split.empty)))
}

pub fn or_else(args: &mut [Column], host: &mut dyn ColumnHost) -> Outcome {
    let [this, other] = named(args);
    options::or_else(this, &this.field(0), other, host)
}
