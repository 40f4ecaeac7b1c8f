//! Short lists of numbers that all have one length, such as points, are kept as a column for each position. Indexing
//! and zipping them then move no data, and arithmetic on them is arithmetic on plain columns.

use super::{Column, Lists, Value};

/// Longer lists are kept end to end, since picking rows copies every position.
const MAX_POSITIONS: usize = 16;

impl Column {
    /// For each of `len` rows, the list of that row of each column.
    pub fn of_positions(positions: Vec<Column>, len: usize) -> Column {
        if let Some(list) = positions.iter().map(|position| position.constant().cloned()).collect::<Option<Value>>() {
            Column::Const(list, len)
        } else if positions.len() <= MAX_POSITIONS && positions.iter().all(Column::is_numeric) {
            Column::Vectors(positions.into_iter().collect())
        } else {
            Column::List(Lists::interleaved(&positions, len))
        }
    }

    /// The lists, by position if they suit that.
    pub fn of_lists(lists: Lists) -> Column {
        match lists.items.is_numeric().then(|| lists.common_len()).flatten() {
            Some(width @ 1..=MAX_POSITIONS) => {
                Column::of_positions((0..width).map(|index| lists.nth(index)).collect(), lists.len())
            }
            _ => Column::List(lists),
        }
    }

    fn is_numeric(&self) -> bool {
        match self {
            Column::Int(_) | Column::Double(_) | Column::Vectors(_) => true,
            Column::Const(value, _) => matches!(value, Value::Int(_) | Value::Double(_)),
            Column::Record(_, fields) => {
                fields.iter().all(|field| !matches!(field, Column::Record(..)) && field.is_numeric())
            }
            _ => false,
        }
    }

    pub fn positions(&self) -> Option<&[Column]> {
        if let Column::Vectors(positions) = self { Some(positions) } else { None }
    }

    /// The length that all the lists have, if they have one.
    pub fn common_len(&self) -> Option<usize> {
        self.positions().map_or_else(|| self.lists().common_len(), |positions| Some(positions.len()))
    }

    /// The item at an index of each list, which they all must have.
    pub fn item(&self, index: usize) -> Column {
        self.positions().map_or_else(|| self.lists().nth(index), |positions| positions[index].clone())
    }
}
