//! Comparing and hashing a column's rows as their values would be, without boxing them.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use rdd_core::data::{Buffer, Column, Strings, Value, compare_doubles, compare_text, deciding_columns};

pub enum Keys {
    Ints(Buffer<i64>),
    Doubles(Buffer<f64>),
    Text(Strings),
    Fields(Vec<Keys>),
    Boxed(Vec<Value>),
}

impl Keys {
    /// Columns of one type give the same variant, unless they are empty.
    pub fn new(column: &Column) -> Keys {
        match column {
            Column::Int(_) | Column::Const(Value::Int(_), _) => Keys::Ints(column.ints()),
            Column::Double(_) | Column::Const(Value::Double(_), _) => Keys::Doubles(column.doubles()),
            Column::Str(_) | Column::Const(Value::Str(_), _) => Keys::Text(column.strings()),
            _ if let Some(fields) = deciding_columns(column) => Keys::Fields(fields.iter().map(Keys::new).collect()),
            _ => Keys::Boxed(column.values().collect()),
        }
    }

    #[inline]
    pub fn at(&self, row: usize) -> Key<'_> {
        Key { keys: self, row }
    }
}

/// One row.
#[derive(Clone, Copy)]
pub struct Key<'a> {
    keys: &'a Keys,
    row: usize,
}

#[inline]
fn bytes(strings: &Strings, row: usize) -> &[u8] {
    &strings.text.as_bytes()[strings.extents[row].range()]
}

impl Key<'_> {
    /// As [`Value::compare`].
    #[inline]
    pub fn compare(self, other: Key) -> Ordering {
        let (i, j) = (self.row, other.row);
        match (self.keys, other.keys) {
            (Keys::Ints(a), Keys::Ints(b)) => a[i].cmp(&b[j]),
            (Keys::Doubles(a), Keys::Doubles(b)) => compare_doubles(a[i], b[j]),
            (Keys::Text(a), Keys::Text(b)) => compare_text(bytes(a, i), bytes(b, j)),
            (Keys::Fields(a), Keys::Fields(b)) => {
                let mut parts = a.iter().zip(b).map(|(a, b)| a.at(i).compare(b.at(j)));
                parts.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
            }
            (Keys::Boxed(a), Keys::Boxed(b)) => a[i].compare(&b[j]),
            _ => unreachable!("the checker promised keys of one type"),
        }
    }
}

impl PartialEq for Key<'_> {
    #[inline(always)]
    fn eq(&self, other: &Key) -> bool {
        let (i, j) = (self.row, other.row);
        match (self.keys, other.keys) {
            (Keys::Ints(a), Keys::Ints(b)) => a[i] == b[j],
            (Keys::Text(a), Keys::Text(b)) => bytes(a, i) == bytes(b, j),
            (Keys::Fields(a), Keys::Fields(b)) => fields_equal(a, i, b, j),
            (Keys::Doubles(a), Keys::Doubles(b)) => a[i] == b[j] || (a[i].is_nan() && b[j].is_nan()),
            (Keys::Boxed(a), Keys::Boxed(b)) => a[i] == b[j],
            _ => false,
        }
    }
}

/// Apart from `eq`, so that the simple cases can be inlined.
#[inline(never)]
fn fields_equal(a: &[Keys], i: usize, b: &[Keys], j: usize) -> bool {
    a.iter().zip(b).all(|(a, b)| a.at(i) == b.at(j))
}

impl Eq for Key<'_> {}

impl Hash for Key<'_> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.keys {
            Keys::Ints(numbers) => numbers[self.row].hash(state),
            Keys::Doubles(numbers) => Value::Double(numbers[self.row]).hash(state),
            Keys::Text(strings) => strings.get(self.row).hash(state),
            Keys::Fields(columns) => columns.iter().for_each(|column| column.at(self.row).hash(state)),
            Keys::Boxed(values) => values[self.row].hash(state),
        }
    }
}
