//! The type of a table's rows, from what each of its files shows and what the script says.

use super::{Opened, folders};
use crate::table_files::TableFiles;
use rdd_builtins::formats::find_column;
use rdd_core::data::{Flavour, Kind, Type};
use rdd_core::errors::{Error, Result};
use rdd_core::message;

type Columns = Vec<(String, Type)>;

impl Opened<'_> {
    pub(super) fn infer(&mut self) -> Result<Type> {
        let records = self.format.infer_schema(&mut self.table)?;
        if !records.is_named_tuple() {
            return Ok(records);
        }
        let mut columns: Columns = records.field_names().iter().cloned().zip(records.args).collect();
        let mut from_folders = folders::infer_columns(&mut self.table);
        from_folders.retain(|(name, _)| columns.iter().all(|(own, _)| own != name));
        self.folder_columns =
            from_folders.iter().zip(columns.len()..).map(|((name, _), at)| (at, name.clone())).collect();
        columns.extend(from_folders);

        for (name, ty) in self.table.options.types.clone() {
            self.retype(&mut columns, name, ty)?;
        }
        Ok(Type::named_tuple(columns))
    }

    /// The first file's own columns. A fault in it is left for the job to report.
    pub(super) fn own_names(&self) -> Vec<String> {
        let TableFiles { files, options, .. } = &self.table;
        // A pipe can be read only once.
        let read_names = |_| self.table.read_file(0, |reading| self.format.read_column_names(reading, &options.csv));
        files[0].size().and_then(read_names).unwrap_or_default()
    }

    /// Applies one entry of the `types` option. A column with nulls keeps them, whatever the type of its values.
    fn retype(&mut self, columns: &mut Columns, name: String, ty: Type) -> Result<()> {
        let is_text_file = self.table.options.csv.inferred.is_some();
        if !ty.is_plain_data() || ty.contains(&Type::is_unknown) || is_text_file && matches!(ty.kind, Kind::Record(_)) {
            return Err(Error::new(message!("a column cannot be read as {ty}", ty)));
        }
        let names: Vec<&String> = columns.iter().map(|(name, _)| name).collect();
        let index = match find_column(&names, &name) {
            Err(_)
                if self.format.has_sparse_columns() && columns.iter_mut().any(|own| retype_nested(own, &name, &ty)) =>
            {
                return Ok(());
            }
            Err(_) if self.format.has_sparse_columns() && ty.kind == Kind::Option => {
                columns.push((name, ty.flavoured(Flavour::Gaps)));
                return Ok(());
            }
            found => found?,
        };

        let is_nullable = match self.table.options.csv.inferred.as_mut().and_then(|own| own.columns.get_mut(index)) {
            // In a text file, an empty cell is a String too.
            Some(rule) => {
                rule.relax();
                ty.kind != Kind::Str && rule.has_nulls(ty.content())
            }
            None => columns[index].1.kind == Kind::Option && !(is_text_file && ty.kind == Kind::Str),
        };
        columns[index].1 =
            if is_nullable || ty.kind == Kind::Option { Type::with_gaps(ty.content().clone()) } else { ty };
        Ok(())
    }
}

/// If `path` names a field inside `column`, as `address.zip` does, gives that field the type `ty` and returns true.
fn retype_nested((name, column): &mut (String, Type), path: &str, ty: &Type) -> bool {
    fn replace_field(parent: &mut Type, path: &str, ty: &Type) -> bool {
        if !parent.is_named_tuple() {
            return parent.args.make_mut().last_mut().is_some_and(|content| replace_field(content, path, ty));
        }
        parent.field_names().iter().zip(parent.args.make_mut()).any(|(name, field)| match path.strip_prefix(name) {
            Some("") => {
                let is_nullable = field.kind == Kind::Option || ty.kind == Kind::Option;
                *field = if is_nullable { Type::with_gaps(ty.content().clone()) } else { ty.clone() };
                true
            }
            rest => rest.and_then(|rest| rest.strip_prefix('.')).is_some_and(|rest| replace_field(field, rest, ty)),
        })
    }
    path.strip_prefix(&format!("{name}.")).is_some_and(|rest| replace_field(column, rest, ty))
}
