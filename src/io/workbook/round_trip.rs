//! Reads the workbooks that rdd saved back with the same rows and types, from their [`SavedSchema`].

use super::saved_schema::SavedSchema;
use crate::Format;
use crate::table_files::TableFiles;
use rdd_core::data::{Kind, Type};

/// One entry for each file. It must be called before the files' contents are replaced by CSV.
pub fn read_saved_schemas(table: &TableFiles) -> Vec<Option<SavedSchema>> {
    (0..table.files.len()).map(|index| table.read_file(index, SavedSchema::read)).collect()
}

/// Adjusts the files' CSV contents and the default options. The script's own options take precedence.
pub fn apply_saved_schemas(table: &mut TableFiles, schemas: &[Option<SavedSchema>]) {
    for (file, schema) in table.files.iter_mut().zip(schemas) {
        if let (Some(schema), Some(csv)) = (schema, &file.contents) {
            file.hold(schema.restore_null_rows(csv));
        }
    }
    let csv = &mut table.options.csv;
    if schemas.iter().any(Option::is_none) || csv.header == Some(false) || csv.skip > 0 {
        return;
    }
    csv.header = Some(true);
    csv.footer.get_or_insert(0);
    if let Some(columns) = merge_columns(table, schemas) {
        table.options.types.splice(..0, columns);
    }
}

/// The columns that have a unique name, if all files agree on them except in nullability.
fn merge_columns(table: &TableFiles, schemas: &[Option<SavedSchema>]) -> Option<Vec<(String, Type)>> {
    let read_names =
        |index| table.read_file(index, |reading| Format::CSV.read_column_names(reading, &table.options.csv));
    let (names, mut types) = (read_names(0)?, schemas[0].as_ref()?.types.clone());
    for (index, schema) in schemas.iter().enumerate().skip(1) {
        let others = &schema.as_ref()?.types;
        if read_names(index)? != names || !types.iter().map(Type::content).eq(others.iter().map(Type::content)) {
            return None;
        }
        let nullable = types.iter_mut().zip(others).filter(|(_, other)| other.kind == Kind::Option);
        nullable.for_each(|(ty, other)| *ty = other.clone());
    }
    let is_unique = |name: &String| names.iter().filter(|other| *other == name).count() == 1;
    (names.len() == types.len()).then(|| names.iter().cloned().zip(types).filter(|(name, _)| is_unique(name)).collect())
}
