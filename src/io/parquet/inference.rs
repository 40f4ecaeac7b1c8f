//! The row type of a table of Parquet files, from their footers.

use std::sync::Arc;

use hashbrown::HashMap;
use rayon::prelude::*;

use super::evolution::{Fields, merge_fields, merge_types};
use super::file::{Footer, ParquetFile};
use super::schema::infer_columns;
use crate::inference::suggest_type;
use crate::reader::Reading;
use crate::table_files::TableFiles;
use crate::{columns_differ, io_error};
use rdd_builtins::formats::same_name;
use rdd_core::data::{Kind, Type};
use rdd_core::errors::{Error, Result};
use rdd_core::message;

pub fn read_footer(reading: Reading) -> Result<Arc<Footer>> {
    Ok(ParquetFile::open(reading, None)?.footer)
}

/// Calls `read` on the files in parallel. An error is that of the first file that fails.
fn map_files<T: Send>(table: &TableFiles, read: impl Fn(&ParquetFile) -> Result<T> + Sync) -> Result<Vec<T>> {
    let read_file = |index| table.read_file(index, |reading| read(&ParquetFile::open(reading, None)?));
    (0..table.files.len()).into_par_iter().map(read_file).collect::<Vec<_>>().into_iter().collect()
}

pub fn infer_row_type(table: &TableFiles) -> Result<Type> {
    let read_schema = |file: &ParquetFile| Ok((infer_columns(file, table.files.len())?, file.footer.zones.clone()));
    let (schemas, zones): (Vec<Fields>, Vec<_>) = map_files(table, read_schema)?.into_iter().unzip();
    check_zones_agree(table, &zones)?;

    let mut merged = schemas[0].clone();
    for (index, schema) in schemas.iter().enumerate().skip(1) {
        merged = merge_fields(merged, schema.clone(), |name, known, other| {
            let is_overridden = table.options.types.iter().any(|(overridden, _)| same_name(overridden, name));
            let keep_nullability = || if other.kind == Kind::Option { other } else { known }.clone();
            let merged = merge_types(known, other).or_else(|| is_overridden.then(keep_nullability));
            merged.ok_or_else(|| create_type_conflict_error(table, &schemas, name, (index, other)))
        })?;
    }
    check_one_file_has_all_columns(table, &schemas, merged.len())?;
    Ok(Type::named_tuple(merged.into_iter().map(|(name, ty)| (name, replace_null_type(&ty)))))
}

/// `own` is the type of the column `name` in the file at `index`.
fn create_type_conflict_error(
    table: &TableFiles,
    schemas: &[Fields],
    name: &str,
    (index, own): (usize, &Type),
) -> Error {
    let earlier =
        schemas.iter().zip(&table.files).flat_map(|(schema, file)| schema.iter().map(move |field| (field, file)));
    let mut conflicts = earlier.filter(|((other, ty), _)| same_name(other, name) && merge_types(ty, own).is_none());
    let (ty, first) = conflicts.next().map_or((own, &table.files[0]), |((_, ty), file)| (ty, file));
    io_error(message!(
        "the column `{name}` is {ty} in {first}, but {own} in {other}",
        name,
        ty,
        first = first.name,
        own,
        other = table.files[index].name
    ))
    .help(suggest_type(name, &Type::STR))
}

/// If each file lacks a column of another, one may have been renamed, and merging would split its values in two.
fn check_one_file_has_all_columns(table: &TableFiles, schemas: &[Fields], column_count: usize) -> Result<()> {
    let widest = (0..schemas.len()).rev().max_by_key(|&index| schemas[index].len()).unwrap_or(0);
    if schemas[widest].len() == column_count {
        return Ok(());
    }
    let list_names = |index: usize| schemas[index].iter().map(|(name, _)| name.clone()).collect::<Vec<_>>();
    let widest_names = list_names(widest);
    let is_extra = |(name, _): &(String, Type)| !widest_names.iter().any(|known| same_name(known, name));
    let other = schemas.iter().position(|schema| schema.iter().any(is_extra)).unwrap_or(0);
    Err(columns_differ((&table.files[widest].name, &widest_names), (&table.files[other].name, &list_names(other))))
}

/// A column of only nulls may have no type. It is read as String.
fn replace_null_type(ty: &Type) -> Type {
    if ty.kind == Kind::Unit { Type::STR } else { ty.map_args(replace_null_type) }
}

/// Fails if `element` has a timestamp, and the files name different time zones for one column.
pub fn check_time_zones(table: &TableFiles, element: &Type) -> Result<()> {
    if table.files.len() == 1 || table.options.read.zone.is_some() || !element.contains(&Type::is_date_or_time) {
        return Ok(());
    }
    check_zones_agree(table, &map_files(table, |file| Ok(file.footer.zones.clone()))?)
}

/// Local times of different zones cannot be compared. `zones` has the [`Footer::zones`] of each file.
fn check_zones_agree(table: &TableFiles, zones: &[Vec<(String, String)>]) -> Result<()> {
    let mut first_seen = HashMap::new();
    for (file, columns) in table.files.iter().zip(zones) {
        for (name, zone) in columns {
            let (first_zone, first_file) = *first_seen.entry(name).or_insert((zone, file));
            if first_zone != zone {
                return Err(io_error(message!(
                    "the column `{name}` has the time zone {first_zone} in {first_file}, but {zone} in {file}",
                    name,
                    first_zone,
                    first_file = first_file.name,
                    zone,
                    file = file.name
                ))
                .help(message!("name the time zone to use, as in `zone = \"UTC\"`")));
            }
        }
    }
    Ok(())
}
