//! The reasons why columns of a session's tables stayed text, by the index in their `Flavour::InferredText`.

use std::sync::{Arc, OnceLock};

use super::Table;
use crate::inference::TextReason;
use crate::io_error;
use rdd_builtins::formats::excerpt;
use rdd_core::data::{Flavour, Type, Value};
use rdd_core::errors::{Error, Result};
use rdd_core::language::Message;
use rdd_core::message;
use rdd_core::platform::Platform;

pub(super) struct TableReason {
    table: Arc<Table>,
    reason: TextReason,
    /// Inference does not count lines, so the cell's `file:line` is searched for when an error first needs it.
    location: OnceLock<Result<Option<Message>>>,
}

impl TableReason {
    pub fn new(table: Arc<Table>, reason: TextReason) -> TableReason {
        TableReason { table, reason, location: OnceLock::new() }
    }

    pub fn create_error(&self, platform: &Platform) -> Error {
        let location = match self.location.get_or_init(|| self.find_location(platform)).clone() {
            Ok(location) => location,
            Err(error) => return error,
        };
        io_error(message!(
            "{location}: the column `{column}` was read as text: {problem}",
            location = location.unwrap_or_else(|| Message::verbatim(&self.table.files[0].name)),
            column = excerpt(self.reason.path.get_name()),
            problem = self.reason.problem
        ))
        .help(self.reason.help.clone())
    }

    /// Fails if the column cannot be read as far as the cell.
    fn find_location(&self, platform: &Platform) -> Result<Option<Message>> {
        let names = self.table.element.field_names();
        let projection: Vec<bool> = names.iter().map(|name| Some(name) == self.reason.path.fields.first()).collect();
        let column = projection.iter().position(|&is_read| is_read);
        let has_cell =
            |row: Value| contains_text(column.map_or(&row, |column| &row.fields()[column]), &self.reason.cell);

        let input = self.table.input(1);
        for partition in 0..input.partitions() {
            for chunk in input.chunks(platform, partition, column.map(|_| &projection[..])) {
                let chunk = chunk?;
                let decoded = chunk.decode();
                if let Some(row) = decoded.rows.values().position(has_cell) {
                    return Ok(chunk.place(row));
                }
                decoded.error.map_or(Ok(()), Err)?;
            }
        }
        Ok(None)
    }
}

fn contains_text(value: &Value, text: &str) -> bool {
    match value {
        Value::Str(own) => own.trim() == text.trim(),
        Value::Option(Some(content)) => contains_text(content, text),
        Value::Record(_, fields) => fields.iter().any(|field| contains_text(field, text)),
        Value::List(items) => items.iter().any(|item| contains_text(&item, text)),
        Value::Map(map) => map.values().any(|item| contains_text(item, text)),
        _ => false,
    }
}

/// Adds `offset` to the index of each reason in `ty`, which turns a table's own indices into the session's.
pub(super) fn offset_indices(ty: &Type, offset: usize) -> Type {
    match ty.flavour {
        Flavour::InferredText(kind, index) => ty.clone().flavoured(Flavour::InferredText(kind, index + offset as u32)),
        _ => ty.map_args(|argument| offset_indices(argument, offset)),
    }
}
